"""Recursive predictive distributions: the hypotheses of their limit theorem, intervals and simulation."""
