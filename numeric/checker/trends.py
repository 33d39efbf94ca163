"""What a sequence of positive numbers does, judged from its last values at rapidly growing sizes.

Sizes and values are given by their logarithms to base 2. None is a value too small to be told from 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import mpmath

_SHRINKING = 0.8  # log(log(n)) must not pass for convergent
_STEADY = 1e-3


@dataclass(frozen=True)
class Trend:
    sizes: Sequence[Any]
    values: Sequence[Any]
    noise: Any  # the error of a value's logarithm

    def _slopes(self, sizes: Sequence[Any]) -> list[Any]:
        steps = zip(pairwise(sizes[-5:]), pairwise(self.values[-5:]), strict=True)
        return [(b - a) / (n - m) for (m, n), (a, b) in steps]

    def _settles(self, values: Sequence[Any]) -> bool:
        gaps = [abs(b - a) for a, b in pairwise(values[-4:])]
        return all(b <= _SHRINKING * a + 16 * self.noise for a, b in pairwise(gaps))

    def _limit(self, values: Sequence[Any]) -> Any:
        """The last value, if they have come to rest away from 0."""
        at_rest = self._settles(values) and abs(values[-1] - values[-2]) + 8 * self.noise < _STEADY * abs(values[-1])
        return values[-1] if at_rest else None

    @property
    def is_seen(self) -> bool:
        return None not in self.values[-5:]

    def power(self) -> Any:
        """The p for which it goes like size^p, if that is plain and p is not 0."""
        return self._limit(self._slopes(self.sizes)) if self.is_seen else None

    def power_of_log(self) -> Any:
        return self._limit(self._slopes([mpmath.log(size, 2) for size in self.sizes])) if self.is_seen else None

    def explodes(self) -> bool:
        """Faster than any power."""
        return self.is_seen and all(1 < a < b / 1.25 for a, b in pairwise(self._slopes(self.sizes)))

    def levels_off(self) -> bool:
        """At a limit other than 0."""
        if not self.is_seen:
            return False
        steps = [b - a for a, b in pairwise(self.values[-5:])]  # these also pass through 0 where a sequence turns
        return self._settles(self.values) and self._settles(steps[1:]) and abs(steps[-1]) < 0.05

    def vanishes(self) -> bool:
        if self.values[-1] is None or not self.is_seen:
            return self.values[-1] is None
        drops = [a - b for a, b in pairwise(self.values[-4:])]
        first, second = (a - b for a, b in pairwise(drops))  # a small power may be gaining on a logarithm
        gaining = second > max(1.5 * first, 0.01)
        return all(drop > 0.1 for drop in drops) and drops[-1] > 0.7 * drops[-2] and not gaining

    def stays_within(self, factor: float) -> bool:
        return self.is_seen and max(self.values[-2:]) - min(self.values[-5:-2]) < mpmath.log(factor, 2)
