"""PDF files, read page by page."""
