"""Averages over the largest jump, given the counts of the features of a sample."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from finetti.symbolic.features.jumps import ONE, ZERO, Jumps, LargestJump
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill

# Places among the features, each with a 1 if the next individual shows it and a 0 if not.
Marks = Sequence[tuple[int, int]]


def _power(base: Formula, exponent: Any) -> Formula:
    return ONE if exponent == 0 or base == 1 else fill("b^e", b=base, e=exponent)


def _damping(rate: Formula) -> Formula:
    return ONE if rate == 0 else nodes.Call("exp", nodes.minus(rate))


def _over(top: Formula, bottom: Formula) -> Formula:
    return top if bottom == 1 else nodes.Over(top, bottom)


@dataclass(frozen=True)
class Observed:
    """With no individuals, its averages are those of the prior."""

    jumps: Jumps
    size: Formula
    counts: tuple[Formula, ...]

    @property
    def seen(self) -> Formula:
        return self.jumps.gained(0, self.size)

    @property
    def shape(self) -> Formula | None:
        """That of the posterior, if the scale has a gamma prior."""
        largest = self.jumps.largest
        return fill("c + k", c=largest.shape, k=len(self.counts)) if largest and largest.shape is not None else None

    def _moments(self, marks: Marks = ()) -> list[Formula]:
        """A marked feature has been seen by one more individual."""
        states, later = [(self.size, count) for count in self.counts], fill("n + 1", n=self.size)
        for place, mark in marks:
            states[place] = later, fill("m + x", m=self.counts[place], x=mark)
        return [_power(fill(self.jumps.moment, n=n, m=m), times) for (n, m), times in Counter(states).items()]

    def _chance(self, place: int, mark: int) -> Formula:
        chance = fill(self.jumps.old, n=self.size, m=self.counts[place])
        return chance if mark else nodes.difference(ONE, chance)

    def _likelihood(self, marks: Marks = ()) -> Formula:
        """Its factors that hold the largest jump."""
        if self.jumps.is_entangled:
            return nodes.times(_damping(self.seen), *self._moments(marks))
        scale = self.jumps.scale
        damping = ONE if self.size == 0 else _damping(nodes.times(self.seen, scale))
        return nodes.times(_power(scale, len(self.counts)), damping)

    def _mass(self, largest: LargestJump, more: Any = 0, rate: Formula = ZERO) -> Formula:
        if largest.transform is None:
            return largest.integral(self._likelihood())
        return fill(largest.transform, k=fill("k + y", k=len(self.counts), y=more), Phi=nodes.plus(self.seen, rate))

    def density(self, largest: LargestJump) -> Formula:
        return _over(nodes.times(self._likelihood(), largest.density), self._mass(largest))

    def average(self, rate: Formula, power: Any, *, damped: bool = False, marks: Marks = ()) -> Formula:
        """The mean of R^power times the chance of the marks, and exp(-R) if `damped`. R is the rate with its scale."""
        largest = self.jumps.largest
        plain = nodes.times(*(self._chance(*mark) for mark in marks), _power(rate, power))
        if largest is None or self.jumps.is_random_measure:
            return nodes.times(plain, _damping(rate if damped else ZERO))
        if self.jumps.is_entangled:
            weighed = largest.integral(_power(rate, power), _damping(rate if damped else ZERO), self._likelihood(marks))
            return _over(weighed, self._mass(largest))
        if power == 0 and not damped:
            return plain
        if self.shape is None:
            return nodes.times(plain, _over(self._mass(largest, power, rate if damped else ZERO), self._mass(largest)))
        spent = nodes.plus(largest.rate, self.seen)
        mixed = "rf(c, y)*(b/(b + r))^c/(b + r)^y" if damped else "rf(c, y)/b^y"
        return fill("f*M", f=plain, M=fill(mixed, c=self.shape, y=power, b=spent, r=rate))

    def probability(self) -> Formula:
        """Of one matrix with these column sums, when its columns are put in a random order."""
        largest, orders = self.jumps.largest, fill("factorial(k)", k=len(self.counts))
        if largest is None or self.jumps.is_random_measure:
            return _over(nodes.times(_damping(self.seen), *self._moments()), orders)
        whole = Observed(self.jumps, ZERO, ())._mass(largest)
        outside = [] if self.jumps.is_entangled else self._moments()
        return _over(nodes.times(*outside, self._mass(largest)), nodes.times(orders, whole))
