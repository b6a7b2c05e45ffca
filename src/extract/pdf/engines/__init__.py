"""The PDF libraries, behind one interface."""
