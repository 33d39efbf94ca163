"""Sums of a smooth positive function over more integers than can be visited."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial import Chebyshev

from finetti.numeric.species.coefficients import Array

LogTerms = Callable[[Array], tuple[Array, float]]  # the logs of the terms at these integers, and their error

_DIRECT = 32
_DEGREE = 16
_GAUSS_NODES = 64
_TOLERANCE = 1e-10
_NEGLIGIBLE = 1e-16
_INTERPOLATION = 3  # bounds how much it magnifies the errors of its data


def _gauss(low: int, high: int) -> tuple[Array, Array]:
    """Gauss's rule for the counting measure, from the recurrence of the discrete Chebyshev polynomials."""
    count = high - low + 1
    if count <= _GAUSS_NODES:
        return np.arange(low, high + 1), np.ones(count)
    i = np.arange(1.0, _GAUSS_NODES)
    nodes, vectors = np.linalg.eigh(np.diag(i / 2 * np.sqrt((float(count) ** 2 - i**2) / (4 * i**2 - 1)), -1))
    return (low + high) / 2 + nodes, count * vectors[0] ** 2


@dataclass(frozen=True)
class Piece:
    """The terms from `low` to `high`, with their relative error."""

    low: int
    high: int
    log_terms: Callable[[Array], Array]  # of the distance from `low`, which doubles hold better than the place
    error: float

    def _sum(self, low: int, high: int) -> float:
        nodes, weights = _gauss(low - self.low, high - self.low)
        return float(weights @ np.exp(self.log_terms(nodes)))

    @cached_property
    def total(self) -> float:
        return self._sum(self.low, self.high)

    def between(self, low: int, high: int) -> float:
        low, high = max(low, self.low), min(high, self.high)
        return 0.0 if low > high else self.total if (low, high) == (self.low, self.high) else self._sum(low, high)


def pieces(log_terms: LogTerms, low: int, high: int) -> Iterator[Piece]:
    """Halve the range until the logs of the terms are a polynomial on each part, or the part is short."""
    if high - low < _DIRECT:
        logs, error = log_terms(np.arange(low, high + 1))
        yield Piece(low, high, lambda at: logs[at], error)
        return
    places = low + np.unique(np.round((high - low) * np.sin(np.linspace(0, np.pi / 2, _DEGREE + 1)) ** 2).astype(int))
    logs, error = log_terms(places)
    fitted = Chebyshev.fit(places - low, logs, len(places) - 1)
    tail = float(np.abs(fitted.coef[-2:]).sum())
    if tail < _TOLERANCE + error or (tail < 1 and tail * np.exp(logs.max()) * (high - low) < _NEGLIGIBLE):
        yield Piece(low, high, fitted, 2 * tail + _INTERPOLATION * error)
    else:
        middle = (low + high) // 2
        yield from pieces(log_terms, low, middle)
        yield from pieces(log_terms, middle + 1, high)


def summed(parts: list[Piece], low: int, high: int) -> tuple[float, float]:
    """The sum of the terms in that range, and its error."""
    sums = [part.between(low, high) for part in parts]
    return sum(sums), sum(found * (part.error + 1e-13) for found, part in zip(sums, parts, strict=True))
