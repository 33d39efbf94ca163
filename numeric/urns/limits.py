"""The limits of an urn that reinforces only what was drawn: Theorems 2 to 5 of Fortini, Petrone and Sariev (2021)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import sympy

from finetti.numeric.layout import Grid, Report
from finetti.numeric.urns.judge import HOLDS, compared, is_bounded, is_evidently_positive, moment
from finetti.symbolic.claims.result import Result
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.shown import typeset
from finetti.symbolic.urns.scheme import Outcome, Rows, Scheme
from finetti.symbolic.urns.weights import Stable, v

P, V = sympy.symbols("P V")
_TITLES = {
    "mean_weight": "largest mean weight",
    "distinct_rate": "limit of L/log(n)",
    "frequency_variance": "U, the variance of sqrt(n) (prediction - frequency)",
    "limit_variance": "V, the variance of sqrt(n) (prediction - limit)",
}


@dataclass(frozen=True)
class Regime:
    """The limits given one law of the weights. `missing` says why a formula is not among those `found`."""

    chance: Formula
    dominant: tuple[Any, ...]
    means: tuple[tuple[Any, Formula], ...]
    found: tuple[tuple[str, Formula], ...]
    missing: tuple[tuple[str, str], ...]
    notes: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class UrnLimits(Report):
    """In the formulas P is the limit share of the `chosen` colours, and P_i that of the i-th colour, from 1.

    Under exchangeable weights they depend on v, or on the number V of the law that was picked. A formula whose theorem
    does not apply raises OutOfReach with the reason. `evidence` holds the checks of the moments and of their order.
    """

    chosen: tuple[Any, ...]
    regimes: tuple[Regime, ...]
    evidence: tuple[Result, ...] = field(default=(), compare=False)

    def _formula(self, name: str) -> Formula:
        for regime in self.regimes:
            if why := dict(regime.missing).get(name):
                raise OutOfReach(why)
        values = [dict(regime.found)[name] for regime in self.regimes]
        cases = [(value, sympy.Eq(V, number)) for number, value in enumerate(values[:-1], 1)]
        return sympy.Piecewise(*cases, (values[-1], True)) if len(set(values)) > 1 else values[0]

    @property
    def dominant(self) -> tuple[Any, ...]:
        """The colours of the largest mean weight, among those that the urn holds."""
        if len({regime.dominant for regime in self.regimes}) > 1:
            raise BadInput("the dominant colours depend on the law that is picked; see each of `regimes`")
        return self.regimes[0].dominant

    @property
    def mean_weight(self) -> Formula:
        return self._formula("mean_weight")

    @property
    def distinct_rate(self) -> Formula:
        """The almost sure limit of the number of distinct values over log(n)."""
        return self._formula("distinct_rate")

    @property
    def frequency_variance(self) -> Formula:
        """U(A): the variance of the stable normal limit of sqrt(n) times the prediction less the frequency."""
        return self._formula("frequency_variance")

    @property
    def limit_variance(self) -> Formula:
        """V(A): the variance of the conditional normal limit of sqrt(n) times the prediction less its limit."""
        return self._formula("limit_variance")

    def _headline(self) -> tuple[str, list[str]]:
        lines = [f"{result.verdict}: {result.claim}" for result in self.evidence]
        return f"Limits of the urn; P is the limit share of {', '.join(map(str, self.chosen))}", lines

    def _sections(self) -> list[tuple[str, Grid]]:
        sections: list[tuple[str, Grid]] = []
        for number, regime in enumerate(self.regimes, 1):
            given = f"Given law V = {number}, of chance {regime.chance}. " * (len(self.regimes) > 1)
            prose = " ".join((f"{given}Dominant: {', '.join(map(str, regime.dominant))}.", *regime.notes))
            cells = {name: typeset("{}", value) for name, value in (*regime.found, *regime.missing)}
            sections.append((prose, [("quantity", "value"), *((title, cells[key]) for key, title in _TITLES.items())]))
        return sections


def limits(scheme: Scheme, chosen: Sequence[int]) -> UrnLimits:
    if not all(scheme.is_diagonal(rows) for _, rows in scheme.regimes):
        raise OutOfReach("these limits are for urns that reinforce only the value that was drawn; simulate this one")
    evidence: list[Result] = []
    regimes = tuple(replace(_regime(scheme, rows, chosen, evidence), chance=c) for c, rows in scheme.regimes)
    return UrnLimits(tuple(scheme.colours[i] for i in chosen), regimes, tuple(dict.fromkeys(evidence)))


def _regime(scheme: Scheme, rows: Rows, chosen: Sequence[int], evidence: list[Result]) -> Regime:
    @cache
    def mean(row: tuple[Outcome, ...], order: int) -> Formula:
        parts = [(outcome.chance, moment(outcome.own, order, scheme.given, evidence)) for outcome in row]
        return sympy.oo if any(m is sympy.oo for _, m in parts) else sympy.factor(sum(c * m for c, m in parts))

    @cache
    def holds(left: Formula, relation: str, right: Formula) -> bool:
        if left == right or all(side.is_Rational or side is sympy.oo for side in (left, right)):
            return bool(left == right if relation == "=" else left != right and left > right)
        if sympy.oo in (left, right):
            return relation == ">" and left is sympy.oo
        if relation == ">" and is_evidently_positive(left - right):
            return True
        result = compared(left, relation, right, scheme.given)
        evidence.extend([result] * (result.verdict in HOLDS))
        return result.verdict in HOLDS

    colours = scheme.reachable(rows)
    means = {i: mean(rows[i], 1) for i in colours}
    levels = [*dict.fromkeys(means.values())]
    top = levels[0]
    for level in levels[1:]:
        top = level if holds(level, ">", top) else top
    lower = [level for level in levels if holds(top, ">", level)]
    for level in (level for level in levels if level not in lower and not holds(top, "=", level)):
        advice = "it may change with v, so fix v or simulate" if sympy.Tuple(top, level).has(v) else "add a condition"
        raise OutOfReach(f"which of the mean weights {top} and {level} is larger is not known; {advice}")
    dominant = [i for i in colours if means[i] not in lower]
    free = scheme.is_colour_free(rows)
    found, missing, notes = {"mean_weight": top}, {}, []

    doubt = ""
    if not free and not all(is_bounded(outcome.own) for i in colours for outcome in rows[i]):
        doubt = "the theorem for colour-dependent weights needs them bounded, and these are not known to be"
    elif top is not sympy.oo and not holds(top, ">", sympy.S.Zero):
        doubt = "the theorem needs a positive mean weight, and " + ("it is 0" if top == 0 else f"{top} may be 0")
    elif top is sympy.oo and any(
        outcome.own.has(v) and not _scales(outcome.own, holds) for outcome in rows[colours[0]]
    ):
        doubt = "the mean weight may be infinite for some v only"
    if lower and not doubt:
        notes.append("The limit of the predictions, and of the frequencies, gives the other colours no mass.")
    if not scheme.diffuse:
        found["distinct_rate"] = sympy.S.Zero
    elif doubt:
        missing["distinct_rate"] = doubt
    else:
        found["distinct_rate"] = sympy.S.Zero if top is sympy.oo else sympy.factor(sum(scheme.masses) / top)
        if all(outcome.own.has(Stable) for outcome in rows[colours[0]]):
            notes.append("The number of distinct values stays finite.")

    if not doubt and not all(holds(top, ">", 2 * level) for level in lower):
        doubt = "the theorem needs the largest mean weight to be more than twice the next"
    for name, order in (("frequency_variance", 2), ("limit_variance", 4)):
        if not doubt and free and not all(is_bounded(outcome.own) for outcome in rows[colours[0]]):
            try:
                doubt = f"the theorem needs E W^{order} to be finite" * (mean(rows[colours[0]], order) is sympy.oo)
            except OutOfReach as error:
                doubt = str(error)
        if doubt:
            missing[name] = doubt
        else:
            squares = {i: mean(rows[i], 2) / top**2 - int(order == 2) for i in dominant}
            found[name] = _variance(squares, set(chosen))
    names = scheme.colours
    shown = tuple((names[i], value) for i, value in means.items())
    return Regime(1, tuple(names[i] for i in dominant), shown, (*found.items(),), (*missing.items(),), tuple(notes))


def _scales(weight: Formula, holds: Any) -> bool:
    """Whether v only scales the weight, by a positive factor."""
    factor, rest = weight.as_independent(sympy.Symbol("u"), Stable, as_Add=False)
    return not rest.has(v) and bool(holds(factor, ">", sympy.S.Zero))


def _variance(factors: dict[int, Formula], chosen: set[int]) -> Formula:
    """(1 - P)^2 q(A) + P^2 q(not A), where q sums the factors of the dominant colours against their limit shares."""
    sides = []
    for share, side in ((P, factors.keys() & chosen), (1 - P, factors.keys() - chosen)):
        if not side:
            return sympy.S.Zero
        single = len(values := {sympy.factor(factors[i]) for i in side}) == 1
        sides.append(
            sympy.Mul(values.pop(), share, evaluate=False)
            if single
            else sum(factors[i] * sympy.Symbol(f"P_{i + 1}") for i in side)
        )
    if len(values := {sympy.factor(factor) for factor in factors.values()}) == 1:
        return P * (1 - P) * values.pop()
    return (1 - P) ** 2 * sides[0] + P**2 * sides[1]
