"""Which search results come first. No I/O."""
