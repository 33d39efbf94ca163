"""LaTeX mathematics, read as formulas and claims."""
