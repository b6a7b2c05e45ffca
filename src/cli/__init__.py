"""The command line, `doctor` and the snippets for hosts."""
