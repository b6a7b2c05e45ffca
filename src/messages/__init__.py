"""Frozen requests, replies and failures. Imports only the standard library."""
