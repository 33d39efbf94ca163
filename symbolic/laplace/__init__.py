"""Laplace's method in exact arithmetic."""
