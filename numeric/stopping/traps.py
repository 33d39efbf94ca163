"""The z-strategies of one state, and the best of them."""

import math
from collections.abc import Callable
from itertools import accumulate, pairwise
from operator import mul
from typing import NamedTuple

from flint import arb, arb_poly, fmpq

from finetti.numeric.arithmetic.values import Ball, Exact, Imprecise, Value, midpoint, two_to
from finetti.numeric.roots import narrowed
from finetti.numeric.stopping.actions import is_sure, mixed, next_success
from finetti.numeric.stopping.sequences import Posterior, up_to
from finetti.symbolic.errors import OutOfReach

_MOST_TERMS = 1 << 15  # one composition then takes seconds, and cannot be interrupted


class Trap(NamedTuple):
    """The chances of one success in the trap and of none, and z times the derivative of the first in z."""

    chance: Ball
    empty: Ball
    pull: Ball


class Traps:
    """Past the last sure success, s_0 and s_1 of trials i + 1, ..., j are made of a product and a sum up to i and up
    to j. So the double sum over the i trials skipped and the j in all is a polynomial in j, taken at 1 - z + z u, where
    the power of u counts i.
    """

    def __init__(self, posterior: Posterior, tick: Callable[[], None]) -> None:
        self.posterior, self.tick = posterior, tick
        self.size = len(chances := posterior.chances)
        if self.size > _MOST_TERMS:
            raise OutOfReach(
                f"a z-strategy needs more than {_MOST_TERMS} terms here for these digits; "
                "ask for fewer, or take a smaller x"
            )
        self.sure = max((j for j, p in enumerate(chances) if is_sure(p)), default=0)
        usable = [arb(0) if j <= self.sure else arb(p) for j, p in enumerate(chances)]
        self.failures = [*accumulate((1 - p for p in usable), mul)]
        self.odds = [*accumulate(p / (1 - p) for p in usable)]
        plain = [*map(mul, posterior.masses, self.failures)]
        self.polynomials = arb_poly(plain), arb_poly([*map(mul, plain, self.odds)])
        # By `Profile.concavity`, on the trials that matter.
        self.concave = all(a - 2 * a * b - b <= 0 and a * b - a + b <= 0 for a, b in pairwise(chances[1:]))
        self._known: dict[Exact, Trap] = {}

    def at(self, z: Value) -> Trap:
        self.tick()
        masses, chances, tail = self.posterior.masses, self.posterior.chances, self.posterior.tail
        skip, keep = arb(z), arb(1 - z)
        plain, with_odds = (polynomial(arb_poly([keep, skip])) for polynomial in self.polynomials)
        chance, empty, pull = up_to(tail), up_to(tail), up_to(tail * z)
        for i in range(self.size):
            if i < self.sure:
                self.tick()
                row = [masses[j] * arb.bin_uiui(j, i) * skip**i * keep ** (j - i) for j in range(i, self.size)]
                none, one, _ = mixed(row, chances[i + 1 :])
            else:
                none = plain[i] / self.failures[i]
                one = with_odds[i] / self.failures[i] - none * self.odds[i]
            chance, empty, pull = chance + one, empty + none, pull + (one - none) * chances[i] * i
        return Trap(chance, empty, pull)

    def _at(self, z: Exact) -> Trap:
        if z not in self._known:
            self._known[z] = self.at(z)
        return self._known[z]

    def _slope(self, z: Exact) -> Ball:
        return self._at(z).pull / z

    def _around_the_only_peak(self) -> tuple[Exact, Exact] | None:
        """Found cheaply from the bulk of a posterior with a long tail."""
        masses, chances = self.posterior.masses, self.posterior.chances
        bulk = 1 + sum(not mass > 1 - 2**-7 for mass in accumulate(masses))
        if not self.concave or self.size < max(256, 3 * bulk):
            return None
        z, _ = Traps(Posterior(masses[:bulk], chances[:bulk], arb(0)), self.tick).peaks(24, 14)[0]
        low, high = midpoint(z) - two_to(-10), midpoint(z) + two_to(-10)
        return (low, high) if 0 < low < high < 1 and self._slope(low) > 0 > self._slope(high) else None

    def _cells(self, edge: Exact) -> list[tuple[Exact, Exact]]:
        """Those of a grid that may hold the maximum. The finest feature in z is the standard deviation of a binomial
        share, and spans about two cells. Within a cell the chance gains no more than that of an empty trap does, as
        the chance of at most one success only grows with z.
        """
        count = 2 if self.concave else 8 + 6 * math.isqrt(self.size)
        inner = (math.sin(math.pi / 2 * step / count) ** 2 for step in range(1, count))
        grid = [edge, *(fmpq(*z.as_integer_ratio()) for z in inner), 1 - edge]
        spans = [(0, count)]
        while any(last - first > 1 for first, last in spans):
            cuts = (sorted({first, (first + last) // 2, last}) for first, last in spans)
            ends = {span: [self._at(grid[place]) for place in span] for cut in cuts for span in pairwise(cut)}
            floor = max(trap.chance.lower() for trap in self._known.values())
            spans = [span for span, (low, high) in ends.items() if not high.chance + high.empty - low.empty < floor]
        return [(grid[first], grid[last]) for first, last in spans]

    def peaks(self, bits: int, z_bits: int) -> list[tuple[Ball, Ball]]:
        """The z and the chance of each local maximum that may be the highest. A z of exactly 0 is surely there."""
        edge = two_to(-bits) / self.size**2
        cells = [near] if (near := self._around_the_only_peak()) else self._cells(edge)
        found = []
        # From 0 to the edge, the slope changes by less than what is added to it here.
        if not near and not (opening := self._slope(edge) + up_to(arb(two_to(1 - bits)))) > 0:
            z, gain = (arb(0), arb(0)) if opening < 0 else (up_to(arb(1)), up_to(opening))
            found.append((z, next_success(self.posterior) + gain + up_to(arb(two_to(-bits)))))
        for low, high in cells:
            if self._slope(low) > 0 and not self._slope(high) > 0:
                low, high = narrowed(self._slope, (low, self._slope(low)), (high, self._slope(high)), two_to(-z_bits))
                found.append((arb(low).union(arb(high)), self._at(low).chance + up_to(self._slope(low) * (high - low))))
        floor = max((trap.chance.lower() for trap in self._known.values()), default=0)
        if all(chance < floor for _, chance in found):
            raise Imprecise("the best z could not be singled out")
        return found

    def best(self, bits: int) -> Ball:
        """The chance of the best. A maximum is flat, so half the bits of its place are enough."""
        values = [value for _, value in self.peaks(bits, bits // 2 + 4)]
        return max(value.lower() for value in values).union(max(value.upper() for value in values))

    def best_z(self, bits: int) -> Ball:
        peaks = self.peaks(bits, bits - 4)
        floor = max(value.lower() for _, value in peaks)
        first, *rivals = (z for z, value in peaks if not value < floor)
        if rivals:
            raise Imprecise("two values of z cannot be told apart in their chance of winning")
        return first
