"""The process's outside: settings, stdio, the two tools and the command line."""
