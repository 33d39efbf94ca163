"""Averages over the largest jump, given the counts of the features of a sample."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from finetti.symbolic.features.jumps import ONE, ZERO, Jumps, LargestJump
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill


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

    def _moments(self) -> list[Formula]:
        counted = Counter(self.counts).items()
        return [_power(fill(self.jumps.moment, n=self.size, m=count), times) for count, times in counted]

    def _likelihood(self) -> Formula:
        """Its factors that hold the largest jump."""
        if self.jumps.is_entangled:
            return nodes.times(_damping(self.seen), *self._moments())
        scale = self.jumps.scale
        damping = ONE if self.size == 0 else _damping(nodes.times(self.seen, scale))
        return nodes.times(_power(scale, len(self.counts)), damping)

    def _mass(self, largest: LargestJump, more: Any = 0, rate: Formula = ZERO) -> Formula:
        if largest.transform is None:
            return largest.integral(self._likelihood())
        return fill(largest.transform, k=fill("k + y", k=len(self.counts), y=more), Phi=nodes.plus(self.seen, rate))

    def density(self, largest: LargestJump) -> Formula:
        return _over(nodes.times(self._likelihood(), largest.density), self._mass(largest))

    def average(self, rate: Formula, power: Any, *, damped: bool = False, factor: Formula = ONE) -> Formula:
        """The mean of factor R^power, times exp(-R) if `damped`, where R is the rate with its scale."""
        largest, plain = self.jumps.largest, nodes.times(factor, _power(rate, power))
        if largest is None or self.jumps.is_random_measure:
            return nodes.times(plain, _damping(rate if damped else ZERO))
        if self.jumps.is_entangled:
            weighed = largest.integral(plain, _damping(rate if damped else ZERO), self._likelihood())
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
