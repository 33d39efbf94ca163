"""Minimal Markov bases of integer matrices, by project-and-lift."""
