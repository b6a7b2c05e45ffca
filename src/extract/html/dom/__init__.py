"""Parsing a page, deciding what is visible, and cutting it into blocks."""
