"""The command line, `doctor` and the snippets for hosts."""

BAD_USAGE = 2  # the exit code for a bad argument or setting
