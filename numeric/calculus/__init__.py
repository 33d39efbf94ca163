"""Sums, integrals, limits and derivatives, in either arithmetic."""
