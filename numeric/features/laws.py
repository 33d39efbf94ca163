"""Laws of numbers of features, and predictions. Each quantity is an exact formula; printing evaluates it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy
from sympy.functions.combinatorial.numbers import stirling

from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.features.values import plain, shown
from finetti.numeric.layout import Grid, Report
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput
from finetti.symbolic.features.jumps import ZERO, refuse_reserved
from finetti.symbolic.features.posterior import Marks, Observed
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.shown import typeset

MAX_MOMENT = 100
MAX_CHANCES = 10**5
_ROWS = 12


def whole(value: Any, name: str, least: int = 0) -> Formula:
    """A whole number, or a formula that stands for one."""
    formula = as_formula(value)
    if not formula.free_symbols and not (formula.is_Integer and formula >= least):
        raise BadInput(f"{name} is a whole number from {least} up, not {value!r}")
    refuse_reserved(formula, *sympy.symbols("n m k"))
    return formula


def _poisson(observed: Observed, rate: Formula, value: Any, marks: Marks = ()) -> Formula:
    y = whole(value, "a number of features")
    weight = observed.average(rate, y, damped=True, marks=marks)
    return plain(weight if y in (0, 1) else nodes.Over(weight, nodes.Call("factorial", y)))


@dataclass(frozen=True, repr=False)
class FeatureCount(Report):
    """A number of features. It is Poisson given the largest jump, and so a Poisson mixture."""

    name: str
    _observed: Observed
    _rate: Formula

    def factorial_moment(self, order: Any) -> Formula:
        """The mean of Y (Y - 1) ... (Y - order + 1)."""
        return plain(self._observed.average(self._rate, whole(order, "an order")))

    def moment(self, order: int) -> Formula:
        """The mean of Y^order."""
        order = counted(order, "the order of a moment", 1, MAX_MOMENT)
        terms = (nodes.times(stirling(order, i), self.factorial_moment(i)) for i in range(1, order + 1))
        return plain(nodes.plus(*terms))

    @cached_property
    def mean(self) -> Formula:
        return self.factorial_moment(1)

    @cached_property
    def variance(self) -> Formula:
        if self._observed.jumps.is_random_measure:
            return self.mean
        if (shape := self._observed.shape) is not None:
            return plain(fill("u + u^2/c", u=self.mean, c=shape))
        return plain(nodes.Plus(self.mean, self.factorial_moment(2), nodes.Minus(nodes.Power(self.mean, 2))))

    def chance(self, value: Any) -> Formula:
        """That it takes this value, which may be a symbol."""
        return _poisson(self._observed, self._rate, value)

    def chances(self, up_to: int, digits: int = 15, *, timeout: float | None = 60.0) -> dict[int, Any]:
        """The chances of 0, 1, ..., up_to as mpmath numbers. The time limit is that of each."""
        up_to = counted(up_to, "up_to", 0, MAX_CHANCES)
        y = nodes.fresh("y", self.chance(1).atoms(sympy.Symbol))
        function = Evaluator(self.chance(y), [y], Settings(digits, timeout, "auto"))
        return {value: function(value) for value in range(up_to + 1)}

    def _headline(self) -> tuple[str, list[str]]:
        lines = {"mean": self.mean, "variance": self.variance, "chance of none": self.chance(0)}
        return self.name, [typeset("{}: {}", name, shown(value)) for name, value in lines.items()]


@dataclass(frozen=True, repr=False)
class FeaturePrediction(Report):
    """What follows a sample. `new` counts the features that the further individuals are the first to show."""

    new: FeatureCount
    _observed: Observed

    @cached_property
    def old(self) -> tuple[Formula, ...]:
        """For each feature of the sample, the chance that the next individual shows it."""
        observed = self._observed
        places = {count: place for place, count in enumerate(observed.counts)}
        chances = {count: plain(observed.average(ZERO, 0, marks=[(place, 1)])) for count, place in places.items()}
        return tuple(chances[count] for count in observed.counts)

    @property
    def posterior(self) -> Formula:
        """The density of the largest jump `a`, on the support of its prior."""
        if (largest := self._observed.jumps.largest) is None:
            raise BadInput("only a scaled process has a largest jump to learn about")
        return plain(self._observed.density(largest))

    def probability(self, new: Any, old: Iterable[Any]) -> Formula:
        """That the next individual has so many new features, and of the old ones those marked 1."""
        observed, marks = self._observed, list(old)
        if len(marks) != len(observed.counts) or any(mark not in (0, 1) for mark in marks):
            raise BadInput(f"give a 0 or a 1 for each of the {len(observed.counts)} features of the sample")
        return _poisson(observed, observed.jumps.gained(observed.size, 1), new, [*enumerate(map(int, marks))])

    def _headline(self) -> tuple[str, list[str]]:
        return self.new._headline()

    def _sections(self) -> list[tuple[str, Grid]]:
        chances = dict(zip(self._observed.counts, self.old, strict=True))
        counts = sorted(chances, key=sympy.default_sort_key)
        rows = [(str(count), shown(chances[count])) for count in counts[:_ROWS]] + [("...", "")] * (len(counts) > _ROWS)
        return [("The next individual shows an old feature:", [("seen", "chance"), *rows])] if rows else []
