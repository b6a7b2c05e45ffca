"""Loads a PDF's pages as a call needs them."""
