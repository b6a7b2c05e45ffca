"""The child processes, which can be killed: parsing and the browser."""
