"""Workbooks: a reader for each format fills the same `Sheet`, which is laid out once."""
