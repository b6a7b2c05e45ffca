"""Reads ZIP and tar archives, in memory."""
