"""Derive, evaluate, check and typeset the formulas of Bayesian predictive inference."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
