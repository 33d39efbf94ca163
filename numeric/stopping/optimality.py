"""The optimality equations, solved backwards from the end of the time.

At a moment s of the remaining time, `state[:, j]` holds three chances that exactly j more trials come by then: with
nothing else, with no success after s, and with a win by playing on after s. Going back by the share `step` of s turns
some of those j into later trials, and that is a polynomial in the step with positive coefficients. It is linear while
no level changes its mind about stopping, so a step ends where one does. Each does so once: the ratio of playing on to
stopping grows with the time left, by induction on j and the monotone form of l'Hopital's rule.

Every shortcut loses a probability that can be bounded, and the bounds are added up.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gmpy2
from flint import arb, fmpq

from finetti.numeric.arithmetic.values import Ball, Value, midpoint
from finetti.numeric.stopping.sequences import Posterior, up_to

FLOAT_BITS = 46  # up to here machine floats serve, and are a hundred times as fast
_TRIALS_PER_STEP = 8
ALL, STOP, PLAY = range(3)


@dataclass(frozen=True)
class Solution:
    """The j-th trial from now is accepted, if it succeeds, from the fraction `cutoffs[j]` of the remaining time on."""

    value: Ball
    cutoffs: list[float]


def solve(posterior: Posterior, bits: int, tick: Callable[[], None], myopic: bool = False) -> Solution:
    """If `myopic`, playing on means taking the next success, and only the cutoffs are of use."""
    precision = 53 if bits <= FLOAT_BITS else bits + 32
    with gmpy2.context(precision=precision):
        number: Callable[[Any], Any] = float if precision == 53 else gmpy2.mpfr

        def rounded(x: Value) -> Any:
            exact = midpoint(x)
            return number(gmpy2.mpq(int(exact.p), int(exact.q)))

        march = _March([*map(rounded, posterior.masses)], [*map(rounded, posterior.chances)], number, bits, myopic)
        while march.state.shape[1] > 1:
            tick()
            march.advance()
        value, lost = (arb(fmpq(*map(int, x.as_integer_ratio()))) for x in (march.state[PLAY, 0], number(march.lost)))
    # All terms are positive, so a path of j trials meets a few roundings for each of them and for each step.
    trials = sum((j * mass for j, mass in enumerate(posterior.masses)), arb(1))
    blur = sum(arb(x).rad() for x in (*posterior.masses, *posterior.chances))
    rounding = (10 * trials + 4 * march.steps) * arb((1, -precision))
    return Solution(value + up_to(lost + posterior.tail + blur + rounding), march.cutoffs)


class _March:
    def __init__(self, masses: list[Any], chances: list[Any], number: Callable[[Any], Any], bits: int, myopic: bool):
        import numpy

        self.number, self.myopic = number, myopic
        self.tolerance = number(2) ** -bits / (16 + len(masses))
        self.state = numpy.array([masses, masses, [number(0)] * len(masses)])
        self.chances = numpy.array(chances)
        self.counts = numpy.array([*map(number, range(len(masses)))])
        self.stops = numpy.ones(len(masses), dtype=bool)
        self.settled = ~self.stops  # levels whose change of mind was found, so that rounding cannot undo it
        self.cutoffs = [0.0] * len(masses)
        self.moment, self.stride, self.lost, self.steps = 1.0, 1.0, number(0), 0

    def advance(self) -> None:
        size = self.state.shape[1]
        trial = min(self.stride, _TRIALS_PER_STEP / size)
        terms = self._terms(trial)
        share, ended = self.number(1), sum(terms[-2::-1], terms[-1])
        found: list[int] = []
        while True:
            lead = ended[PLAY] - ended[STOP]
            wrong = ((lead > 0) == self.stops[:size]) & ~self.settled[:size] & (lead != 0)
            wrong[found] = False
            levels = wrong.nonzero()[0]
            losses = abs(lead[levels]) * self.chances[levels] * self.counts[levels] * (trial * share)
            urgent = levels[(losses > self.tolerance) & self.stops[levels]]
            if not len(urgent):
                break
            start = abs(self.state[PLAY, urgent] - self.state[STOP, urgent])
            level = urgent[(start / lead[urgent]).argmin()]
            share = _crossing([term[PLAY, level] - term[STOP, level] for term in terms], share, self.tolerance)
            ended, found = _horner(terms, share), [*found, level]
        step = trial * share
        self.moment *= float(1 - step)
        self.lost += losses.sum() + 2 * self.tolerance
        self.steps += 1
        self.stride = min(1.0, max(3 * float(step), trial / 2))
        self.settled[found[-1:]] = True
        # A level that was passed over for an earlier one changes its mind here only if the two all but coincide.
        for level in (*levels, *found[-1:], *(other for other in found[:-1] if lead[other] > 0)):
            self.stops[level] = not self.stops[level]
            self.cutoffs[level] = 0.0 if self.stops[level] else self.moment
        self._keep(ended * self._survival(step, size))

    def _terms(self, step: float) -> list[Any]:
        """The coefficients of the powers of a share of this step, apart from the factor (1 - step)^j."""
        import numpy

        size = self.state.shape[1]
        p, counts = self.chances[1:size], self.counts[1:size]
        accepted = p if self.myopic else p * self.stops[1:size]
        passing, winning = numpy.array([counts, counts * (1 - p), counts * (1 - accepted)]), counts * accepted
        terms = [self.state]
        for order in range(1, min(size - 1, _order(step * size, self.tolerance)) + 1):
            term = numpy.zeros_like(self.state)
            term[:, :-1] = terms[-1][:, 1:] * passing
            term[PLAY, :-1] += terms[-1][STOP, 1:] * winning
            terms.append(term * (self.number(step) / order))
        return terms

    def _survival(self, step: Any, size: int) -> Any:
        import numpy

        if self.number is float and step < 0.5:  # 1 - step would be rounded before it is raised to the j-th power
            return numpy.exp(self.counts[:size] * math.log1p(-step))
        return (1 - step) ** self.counts[:size]

    def _keep(self, state: Any) -> None:
        """Drop the levels that are all but never reached this early."""
        beyond = state[ALL, :0:-1].cumsum()
        dropped = int((beyond <= self.tolerance).sum())
        self.lost += beyond[dropped - 1] if dropped else 0
        self.state = state[:, : state.shape[1] - dropped]


def _order(mean: float, tolerance: Any) -> int:
    """A number that a binomial count of this mean passes with less than that chance, by Chernoff's bound."""
    limit, order = float(gmpy2.log(tolerance)), math.ceil(mean)
    while order * (1 + math.log(mean / order)) - mean > limit:
        order += 1
    return order - 1 or 1


def _horner(coefficients: list[Any], x: Any) -> Any:
    value = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        value = value * x + coefficient
    return value


def _crossing(coefficients: list[Any], high: Any, tolerance: Any) -> Any:
    """Where a polynomial that is positive at `high` turns so: Newton's method, kept inside a bracket."""
    low, x = 0 * high, high
    if coefficients[0] > 0:
        return low
    slopes = [order * coefficient for order, coefficient in enumerate(coefficients)][1:]
    while True:
        value, slope = _horner(coefficients, x), _horner(slopes, x)
        low, high = (low, x) if value > 0 else (x, high)
        following = x - value / slope if slope > 0 else low
        following = following if low < following < high else (low + high) / 2
        if not low < following < high or (slope > 0 and abs(value) * _TRIALS_PER_STEP <= tolerance / 2):
            return x
        x = following
