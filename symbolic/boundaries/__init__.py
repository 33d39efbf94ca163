"""Stopping boundaries for trials with two outcomes: their rules, and priors on the chance."""
