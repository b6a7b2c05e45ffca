"""A page's tables."""
