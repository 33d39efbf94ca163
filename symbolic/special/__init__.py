"""Special functions that SymPy lacks."""
