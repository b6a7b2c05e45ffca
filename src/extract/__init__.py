"""Bytes to readable text. No I/O."""
