"""Partial exchangeability: what a model of a table says about sequences of observations."""
