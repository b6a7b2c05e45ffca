"""What each kind of element becomes: code, tables, lists, formulas and the rest."""
