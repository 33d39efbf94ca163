"""Ways to choose one exact value between two bounds."""

import random
from collections.abc import Callable, Sequence

from flint import fmpq

from finetti.numeric.arithmetic.values import ONE, ZERO, Exact, simplest_between

# From the two bounds (None where there is none), and whether the value must be an integer.
Pick = Callable[[Exact | None, Exact | None, bool], Exact]


def nth(i: int) -> Pick:
    """The integers of a range, from the one nearest to 0 outward."""

    def pick(low: Exact | None, high: Exact | None, whole: bool) -> Exact:
        if low is not None and low >= 0:
            return low + i
        if high is not None and high <= 0:
            return high - i
        order = (fmpq(way * step) for step in range(i + 1) for way in ((1, -1) if step else (1,)))
        inside = [x for x in order if _inside(x, low, high)]
        return inside[min(i, len(inside) - 1)]

    return pick


def _inside(x: Exact, low: Exact | None, high: Exact | None) -> bool:
    return (low is None or x >= low) and (high is None or x <= high)


class Picks:
    """Seeded, so that a claim meets the same points in the same order on every run."""

    def __init__(self) -> None:
        self.random = random.Random(0)

    def _between(self, low: Exact | None, high: Exact | None, share: Exact, distance: Exact) -> Exact:
        """A share of the way across a bounded range, or at a distance from the one end or from 0."""
        if low is not None and high is not None:
            return low + share * (high - low)
        if low is None and high is None:
            return distance * self.random.choice((1, 1, -1))
        return high - distance if low is None else low + distance

    def ordinary(self, size: int, scale: Exact = ONE) -> Pick:
        """Integers up to `size` from their edge, and reals that are short fractions but no special ones."""

        def pick(low: Exact | None, high: Exact | None, whole: bool) -> Exact:
            if whole:
                reach = size if low is None or high is None else min(size, int((high - low).p))
                return nth(self.random.randint(0, reach))(low, high, whole)
            q = self.random.choice((3, 5, 7, 11, 13)[: max(size, 3)])
            share = fmpq(self.random.randint(1, q - 1), q)
            rough = self._between(low, high, share * scale, (share + self.random.choice((0, 0, 1, 2, 4))) * scale)
            room = min(abs(rough - end) for end in (low, high, rough + 1) if end is not None)
            return rough if rough.q <= q else simplest_between(rough - room / 12, rough + room / 12)

        return pick

    def at_distance(self, distance: Exact) -> Pick:
        """That far from an end; across a bounded range, a large distance leads close to the other end."""

        def pick(low: Exact | None, high: Exact | None, whole: bool) -> Exact:
            value = self._between(low, high, distance / (1 + distance), distance)
            return fmpq(value.floor()) if whole else value

        return pick

    def spread(self, low: Exact | None, high: Exact | None, whole: bool) -> Exact:
        """Anywhere, over several orders of magnitude."""
        distance = fmpq(self.random.randint(100, 999), 101) * fmpq(10) ** self.random.randint(-3, 1)
        value = self._between(low, high, fmpq(self.random.randint(1, 100), 101), distance)
        return fmpq(value.floor()) if whole else value

    def edge(self, low: Exact | None, high: Exact | None, whole: bool) -> Exact:
        """On or beside an end of the range; without one, on either side of 0."""
        ends = [(end, way) for end, way in ((low, 1), (high, -1)) if end is not None] or [(ZERO, 1), (ZERO, -1)]
        end, way = self.random.choice(ends)
        if whole:
            return end + way * self.random.choice((0, 0, 1))
        width = min(ONE, high - low) if low is not None and high is not None else ONE
        return end + way * width * self.random.choice((ZERO, fmpq(1, 10), fmpq(1, 100), fmpq(1, 1000)))

    def among(self, values: Sequence[Exact]) -> Pick:
        def pick(low: Exact | None, high: Exact | None, whole: bool) -> Exact:
            inside = [x for x in values if _inside(x, low, high) and (x.q == 1 or not whole)]
            return self.random.choice(inside) if inside else self.ordinary(8)(low, high, whole)

        return pick
