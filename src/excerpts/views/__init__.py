"""Windows, listings, links and differences."""
