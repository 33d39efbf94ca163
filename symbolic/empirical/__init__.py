"""The formulas of empirical Bayes for Poisson counts."""
