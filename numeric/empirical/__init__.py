"""Empirical Bayes estimates from a table of claim counts."""
