"""Continuous laws as checked formulas, and the fiducial argument."""
