"""The quantiles of a count with one peak, from the logs of its chances, at a cost that barely grows with its size."""

import math
from bisect import bisect_left
from collections.abc import Callable

from finetti.numeric.species.sample import Interval
from finetti.numeric.species.sums import LogTerms, pieces, summed
from finetti.symbolic.errors import OutOfReach

_LEFT_OUT = 1e-15  # of the mass, in a tail that is not followed


class CountLaw:
    """A law on 0, ..., `largest`. `centre` need only be near its mean, and `spread` near its standard deviation."""

    def __init__(self, log_chances: LogTerms, centre: int, spread: float, largest: int) -> None:
        step = 16 + math.ceil(3 * spread)
        self._low, self._high = max(centre - step, 0), min(centre + step, largest)
        self._parts = [*pieces(log_chances, self._low, self._high)]
        while self._low > 0 and self._matters(self._low):
            end, self._low = self._low - 1, max(2 * self._low - centre, 0)
            self._parts += pieces(log_chances, self._low, end)
        while self._high < largest and self._matters(self._high):
            start, self._high = self._high + 1, min(2 * self._high - centre, largest)
            self._parts += pieces(log_chances, start, self._high)
        total, error = self.chance(0, largest)
        if not abs(total - 1) <= error < 0.1:
            raise OutOfReach("its law does not add up to 1 within the rounding errors")

    def _matters(self, end: int) -> bool:
        return summed(self._parts, end, end)[0] * (self._high - self._low) > _LEFT_OUT

    def chance(self, low: int, high: int) -> tuple[float, float]:
        """That the number lies in this range, with its error."""
        found, error = summed(self._parts, low, high)
        return found, error + 10 * _LEFT_OUT

    def central(self, level: float) -> tuple[Interval, int]:
        """The ends of the central interval, and how far the true quantiles may be from them."""
        tail = (1 - level) / 2

        def lower(j: int, doubt: int) -> bool:
            below, error = self.chance(0, j)
            return below + doubt * error >= tail

        def upper(j: int, doubt: int) -> bool:
            above, error = self.chance(j + 1, self._high)
            return above - doubt * error <= tail

        (low, low_slack), (high, high_slack) = self._quantile(lower), self._quantile(upper)
        return (low, high), max(low_slack, high_slack)

    def _quantile(self, reached: Callable[[int, int], bool]) -> tuple[int, int]:
        def first(doubt: int) -> int:
            return self._low + bisect_left(range(self._low, self._high), True, key=lambda j: reached(j, doubt))

        value = first(0)
        is_sure = reached(value, -1) and not reached(value - 1, 1)
        return value, 0 if is_sure else max(value - first(1), first(-1) - value)
