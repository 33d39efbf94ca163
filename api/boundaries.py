"""Trials with two outcomes that go on until they reach a boundary."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import sympy

from finetti.numeric.arithmetic.values import ZERO, is_exact
from finetti.numeric.boundaries import lattice
from finetti.numeric.boundaries.results import BoundaryEscape, BoundaryForecast, EndPoint
from finetti.numeric.boundaries.weights import Weights, fraction
from finetti.numeric.clock import Clock
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.species.digits import rounded, working
from finetti.symbolic.boundaries.prior import Density, as_belief
from finetti.symbolic.boundaries.rule import Point, Rule, as_point, as_rule, p
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.formula.text import text
from finetti.symbolic.shown import Line, Shown, abridged

DIGITS = 15
TIMEOUT = 60.0


@dataclass(frozen=True, init=False, repr=False)
class StoppingBoundary(Shown):
    """Stop as soon as a condition on the successes c and failures d holds, or at one of a set of points (c, d).

    The rule is first applied after one trial. In the methods, `prior` is the pair of a beta law's parameters, a density
    in p, or a mapping from chances to weights; it is uniform by default. `chance` gives a known p instead. `seen` are
    the successes and failures of earlier trials, which change the prior and do not count toward the boundary.

    >>> match = StoppingBoundary("(c >= 2) | (d >= 2)")
    >>> match.points()
    {(0, 2): 1, (2, 0): 1, (1, 2): 2, (2, 1): 2}
    >>> match.probability(2, 1, seen=(3, 2))
    5/21
    """

    rule: Rule
    timeout: float | None

    def __init__(
        self, stop: Any, *, successes: Any = "c", failures: Any = "d", timeout: float | None = TIMEOUT
    ) -> None:
        object.__setattr__(self, "rule", as_rule(stop, successes, failures))
        object.__setattr__(self, "timeout", Settings(DIGITS, timeout, "auto").timeout)

    def __repr__(self) -> str:
        return f"StoppingBoundary({sorted(self.rule) if isinstance(self.rule, frozenset) else text(self.rule)})"

    def _shown(self) -> list[Line]:
        if isinstance(self.rule, frozenset):
            return ["Stopping boundary", *abridged([f"{c} successes, {d} failures" for c, d in sorted(self.rule)])]
        return ["Stopping boundary", ("stop when", self.rule)]

    def _rows(self, last: int | None, corner: Point | None = None) -> Iterator[lattice.Row]:
        if last is None and isinstance(self.rule, frozenset):
            last = max(map(sum, self.rule), default=1)
        if last is not None:
            counted(last, "the number of trials", 1, lattice.MAX_TRIALS)
        stops = lattice.tester(self.rule, Settings(DIGITS, self.timeout, "auto").deadline())
        return lattice.rows(stops, Clock(self.timeout), last, corner)

    def _ends(self, trials: int | None) -> tuple[dict[Point, int], lattice.Row]:
        ends: dict[Point, int] = {}
        for row in self._rows(trials):
            ends |= sorted(row.stopped.items())
        if row.running and trials is None and not isinstance(self.rule, frozenset):
            raise BadInput(f"some paths still run after {row.trials} trials; say how many to follow, with trials=")
        return ends, row

    def paths(self, successes: int, failures: int) -> int:
        """The number of sequences that stop at this point."""
        point = as_point((successes, failures))
        return sum(row.stopped.get(point, 0) for row in self._rows(sum(point) or 1, point))

    def points(self, trials: int | None = None) -> dict[Point, int]:
        """The number of sequences that stop at each point, within so many trials if the boundary has no end."""
        return self._ends(trials)[0]

    def polynomial(self, trials: int | None = None) -> Formula:
        """The probability of stopping, as a sum over the points of multiples of p^c (1 - p)^d."""
        return nodes.plus(*(_monomial(paths, *point) for point, paths in self.points(trials).items()))

    def probability(
        self, successes: int, failures: int, *, prior: Any = None, seen: Any = (0, 0), chance: Any = None
    ) -> Formula:
        """The probability of stopping at this point: a fraction, or else a formula. The prior may have symbols."""
        belief = as_belief(prior, chance, seen)
        if isinstance(belief, Density) and belief.density.free_symbols == {p}:
            with working(53, 1):  # refuses a prior that is negative or of infinite mass
                Weights(belief, Settings(DIGITS, self.timeout, "auto"), Clock(self.timeout))
        found = nodes.times(sympy.Integer(self.paths(successes, failures)), belief.path(successes, failures))
        return found if (exact := fraction(found)) is None else sympy.Rational(int(exact.p), int(exact.q))

    def predict(
        self,
        trials: int | None = None,
        *,
        prior: Any = None,
        seen: Any = (0, 0),
        chance: Any = None,
        digits: int = DIGITS,
    ) -> BoundaryForecast:
        """The probability of each end point, and of going on beyond so many trials."""
        settings, belief = Settings(digits, self.timeout, "auto"), as_belief(prior, chance, seen)
        points, last = self._ends(trials)
        with working(settings.bits, 1):
            weights = Weights(belief, settings, Clock(self.timeout))
            masses = {point: paths * weights.path(point) for point, paths in points.items()}
            exact = {point: Fraction(int(x.p), int(x.q)) for point, x in masses.items() if is_exact(x)}
            ends = (EndPoint(*at, points[at], rounded(mass, digits), exact.get(at)) for at, mass in masses.items())
            running = weights.of(last.running)
            mean = sum((sum(point) * mass for point, mass in masses.items()), ZERO)
            return BoundaryForecast(
                tuple(ends),
                last.trials,
                rounded(1 - running if running == 0 else sum(masses.values(), ZERO), digits),
                rounded(running, digits),
                rounded(mean, digits) if running == 0 else None,
            )

    def escape(
        self,
        trials: int | None = None,
        *,
        prior: Any = None,
        seen: Any = (0, 0),
        chance: Any = None,
        digits: int = DIGITS,
    ) -> BoundaryEscape:
        """Whether the trials stop with probability 1, and the probability that they never do.

        Where only bounds are known, following more `trials` makes them closer.
        """
        from finetti.numeric.boundaries.escape import escape  # here, so that `import finetti` is no slower

        settings, belief = Settings(digits, self.timeout, "auto"), as_belief(prior, chance, seen)
        triangle = self._rows(None if isinstance(self.rule, frozenset) else trials)
        with working(settings.bits + 256, 1):
            return escape(self.rule, triangle, Weights(belief, settings, Clock(self.timeout)), digits)


def _monomial(paths: int, successes: int, failures: int) -> Formula:
    powers = (fill(f"{base}^k", k=k) for base, k in (("p", successes), ("(1 - p)", failures)) if k)
    return nodes.times(sympy.Integer(paths), *powers)
