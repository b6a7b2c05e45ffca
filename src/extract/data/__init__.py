"""Documents that are text already: Markdown, feeds and data."""
