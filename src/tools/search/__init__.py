"""`web_search`: its arguments, its fan-out and its reply."""
