"""Which results and which passages come first. No I/O."""
