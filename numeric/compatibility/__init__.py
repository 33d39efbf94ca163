"""Checked quantities of a one-parameter model, and the numbers of those that have no closed form."""
