"""Exact rationals and balls, on mpmath or on Arb."""
