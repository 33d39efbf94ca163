"""Laplace's method in numbers: where the phase is least, and cubature around those points."""
