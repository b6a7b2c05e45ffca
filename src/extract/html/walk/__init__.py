"""What a walk over the tree needs and leaves: what is visible, and the blocks that it makes."""
