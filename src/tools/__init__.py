"""What a call does, whether a host, the command line or a Python program made it."""
