"""From a page's words to its lines, paragraphs and reading order."""
