"""One file per search backend: build a request, parse a reply. No I/O."""
