"""The last-success game: its formulas and claims."""
