"""Which blocks are the main content, and whether the page is whole."""
