"""Ranges and candidate formulas for continuous laws and the fiducial argument."""
