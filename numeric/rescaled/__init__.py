"""Digits, simulation and fitting for the rescaled Polya urn and the Wright-Fisher diffusion."""
