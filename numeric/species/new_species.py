"""The posterior law of the number of new species in m further draws, for a model of Gibbs type.

P(j new) is V(n + m, k + j)/V(n, k) times m!/j! times the coefficient of t^m in (1 - t)^(k sigma - n) g(t)^j.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from flint import arb

from finetti.numeric.species.coefficients import Array, log_coefficients
from finetti.numeric.species.fitting import Model
from finetti.numeric.species.sums import pieces, summed
from finetti.symbolic.errors import OutOfReach

_LEFT_OUT = 1e-15  # of the mass, in a tail that is not followed


@dataclass(frozen=True)
class Quantile:
    """The true quantile is within `slack` of `value`."""

    value: int
    slack: int


class NewSpecies:
    """Build it at a working precision. `mean` need only be near the truth."""

    def __init__(self, model: Model, n: int, k: int, further: int, mean: float) -> None:
        self._model, self._n, self._k, self._further = model, n, k, further
        self._scale = arb(further + 1).lgamma() - model.log_weight(n, k)
        centre = min(round(mean), further)
        step = 16 + math.ceil(3 * math.sqrt(centre * (further - centre) / further))
        self._low, self._high = max(centre - step, 0), min(centre + step, further)
        self._parts = [*pieces(self._log_chances, self._low, self._high)]
        while self._low > 0 and self._matters(self._low):
            end, self._low = self._low - 1, max(2 * self._low - centre, 0)
            self._parts += pieces(self._log_chances, self._low, end)
        while self._high < further and self._matters(self._high):
            start, self._high = self._high + 1, min(2 * self._high - centre, further)
            self._parts += pieces(self._log_chances, start, self._high)
        total, error = self.chance(0, further)
        if not abs(total - 1) <= error < 0.1:
            raise OutOfReach("its law does not add up to 1 within the rounding errors")

    def _log_chances(self, new: Array) -> tuple[Array, float]:
        n, k, sigma = self._n, self._k, self._model.discount
        logs, error = log_coefficients(self._further, new, float(n - k * sigma), float(sigma))
        factors = (self._model.log_weight(n + self._further, k + j) - arb(j + 1).lgamma() for j in new.tolist())
        whole = [float(self._scale + factor + log) for factor, log in zip(factors, logs.tolist(), strict=True)]
        return np.array(whole), error

    def _matters(self, end: int) -> bool:
        return summed(self._parts, end, end)[0] * (self._high - self._low) > _LEFT_OUT

    def chance(self, low: int, high: int) -> tuple[float, float]:
        """That the number lies in this range, with its error."""
        found, error = summed(self._parts, low, high)
        return found, error + 10 * _LEFT_OUT

    def interval(self, tail: float) -> tuple[Quantile, Quantile]:
        """The least numbers at which the distribution function reaches `tail` and 1 - `tail`."""

        def lower(j: int, doubt: int) -> bool:
            below, error = self.chance(0, j)
            return below + doubt * error >= tail

        def upper(j: int, doubt: int) -> bool:
            above, error = self.chance(j + 1, self._further)
            return above - doubt * error <= tail

        return self._quantile(lower), self._quantile(upper)

    def _quantile(self, reached: Callable[[int, int], bool]) -> Quantile:
        def first(doubt: int) -> int:
            return self._low + bisect_left(range(self._low, self._high), True, key=lambda j: reached(j, doubt))

        value = first(0)
        is_sure = reached(value, -1) and not reached(value - 1, 1)
        return Quantile(value, 0 if is_sure else max(value - first(1), first(-1) - value))
