"""The parser's child processes, which can be killed."""
