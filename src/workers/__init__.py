"""The pool of parser processes, and the code that runs in them."""
