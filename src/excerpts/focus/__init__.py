"""`focus`: the passages that answer a question."""
