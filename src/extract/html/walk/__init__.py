"""One pass over the tree, which cuts the visible page into blocks."""
