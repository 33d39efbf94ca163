"""The last-success game: its winning probabilities, critical points and simulation."""
