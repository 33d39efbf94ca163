"""Markov bases of table models, and tests on their fibers."""
