"""From a text to what a reply shows: windows, passages and phrases. No I/O."""
