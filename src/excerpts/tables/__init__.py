"""A document's tables as typed columns, for `sql` and the outline."""
