"""The browser's child process, and the server's link to it."""
