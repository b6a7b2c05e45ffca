"""Writing elements and blocks as Markdown."""
