"""Logarithms of gamma and beta variables, and rejection over arrays.

A gamma variable of shape 0.001 is below the smallest float half of the time, so the samplers work with logarithms.
"""

from collections.abc import Callable
from typing import Any

import numpy
from numpy.random import Generator
from numpy.typing import NDArray

Floats = NDArray[numpy.float64]


def log_gamma(random: Generator, shape: Any, size: Any) -> Any:
    """By G(a) = G(a + 1) U^(1/a). The shape 0 gives the constant 0."""
    with numpy.errstate(divide="ignore", over="ignore"):
        return numpy.log(random.standard_gamma(shape + 1, size)) - random.standard_exponential(size) / shape


def log_beta(random: Generator, a: Any, b: Any, size: Any) -> tuple[Any, Any]:
    """The logarithms of B and of 1 - B."""
    odds = log_gamma(random, a, size) - log_gamma(random, b, size)
    return -numpy.logaddexp(0, -odds), -numpy.logaddexp(0, odds)


def by_rejection(random: Generator, size: int, propose: Callable[[Any], tuple[Any, Any]]) -> Floats:
    """`propose` takes the places still open. It gives a candidate for each, and minus the log of its chance."""
    draws, pending = numpy.empty(size), numpy.arange(size)
    while pending.size:
        with numpy.errstate(all="ignore"):  # a candidate outside the support costs inf or nan, and is not kept
            candidates, cost = propose(pending)
            kept = cost <= random.standard_exponential(pending.size)
        draws[pending[kept]] = candidates[kept]
        pending = pending[~kept]
    return draws
