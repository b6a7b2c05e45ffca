"""`web_fetch`: its arguments, its fan-out and its reply."""
