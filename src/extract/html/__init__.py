"""HTML to Markdown, and which part of a page is its main content."""
