"""Paths to a stopping boundary, their probabilities, and the mass that escapes."""
