"""The one Markdown writer, which every reader uses."""
