"""`view: site`: finds the index that a site ships, and ranks its pages for a question."""
