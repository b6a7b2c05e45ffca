"""What each kind of element becomes. `openers` visits them, and `writer` writes the result."""
