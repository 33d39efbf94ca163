"""Ratios of gamma functions over arrays of doubles, written so that large arguments do not cancel."""

import itertools
from collections.abc import Iterable

import numpy as np
from numpy.polynomial import chebyshev, legendre

from finetti.numeric.species.coefficients import Array

_SHIFT = 8  # from which Stirling's series is used
_POINTS = 20  # of an interpolation over an octave, which is then right to rounding
_NODES, _WEIGHTS = legendre.leggauss(4)


def _stirling_rest(x: Array) -> Array:
    square = 1 / (x * x)
    return (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680))) / x


def log_rising(x: Array, count: Array) -> Array:
    """log gamma(x + count) - log gamma(x), for any real count that leaves the argument positive."""
    end, shifted = x + count, 1.0
    if min(np.min(x), np.min(end)) < _SHIFT:
        for _ in range(_SHIFT):
            shifted, x, end = shifted * (x / end), x + 1, end + 1
    main = (x - 0.5) * np.sign(count) * np.log1p(np.abs(count) / np.minimum(x, end)) + count * (np.log(end) - 1)
    return main + (_stirling_rest(end) - _stirling_rest(x)) + np.log(shifted)


def log_growth(x: Array, count: int, step: Array) -> Array:
    """The sum of log(1 + step/(x + i)) over i < count, for a step from 0 to 1, with a small relative error."""
    found = sum(np.log1p(step / (x + i)) for i in range(min(count, _SHIFT)))
    if (rest := count - _SHIFT) > 0:
        for node, weight in zip(_NODES, _WEIGHTS, strict=True):  # the integral of a difference of digammas
            y = x + _SHIFT + step * (node + 1) / 2
            p, q = 1 / y, 1 / (y + rest)
            series = 1 / 2 + (p + q) * (1 / 12 - (p * p + q * q) / 120)
            found = found + step * weight / 2 * (np.log1p(rest * p) + rest * p * q * series)
    return found


def condensed(pairs: Iterable[tuple[int, int]], beyond: int) -> tuple[Array, Array]:
    """A few places and weights that sum a function as the pairs (place, weight) do, which come by rising place.

    The function must be smooth but for singularities up to 0 and from `beyond` on.
    """
    parts = []
    for _, octave in itertools.groupby(pairs, lambda pair: (pair[0].bit_length(), (beyond - pair[0]).bit_length())):
        places, weights = np.array([*octave], float).T
        if len(places) > _POINTS:
            middle, half, nodes = (places[0] + places[-1]) / 2, np.ptp(places) / 2, chebyshev.chebpts1(_POINTS)
            moments = weights @ chebyshev.chebvander((places - middle) / half, _POINTS - 1)
            places, weights = (
                middle + half * nodes,
                np.linalg.solve(chebyshev.chebvander(nodes, _POINTS - 1).T, moments),
            )
        parts.append((places, weights))
    places, weights = map(np.concatenate, zip(*parts, strict=True))
    return places, weights
