"""The generator that a one-step rule tends to, by expanding the moments of a step in a small parameter.

This only proposes. The claims that come with the proposal are for the checker.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from math import prod
from typing import Any

import sympy

from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.laplace.field import Field
from finetti.symbolic.laplace.series import Cancelled, Expander, Series, in_a_root
from finetti.symbolic.rescaled.diffusion import Diffusion, entries, variables
from finetti.symbolic.rescaled.inputs import Expr, Vector, decided, exact, known, listed, requiring
from finetti.symbolic.rescaled.noise import Noise

_LENGTHS = (4, 8, 16)


@dataclass(frozen=True)
class _Signs:
    domain: Domain

    def is_positive(self, expression: Expr) -> bool:
        return bool(decided(expression, ">", 0, self.domain))

    def sign(self, expression: Expr) -> int:
        return 0 if sympy.expand(expression) == 0 else -1 if self.is_positive(-expression) else 1


@dataclass(frozen=True)
class Approach:
    """A parameter that tends to a point. `side` matters if that is finite."""

    parameter: Expr
    point: Expr
    side: str
    domain: Domain

    @property
    def distance(self) -> Expr:
        if self.point.is_infinite:
            return sympy.sign(self.point) / self.parameter
        return self.parameter - self.point if self.side == "+" else self.point - self.parameter

    def leading(self, expression: Expr, past: Expr = sympy.oo) -> tuple[Expr, Expr]:
        """The first coefficient in powers of the distance, and its power. The coefficient is 0 if that is `past`."""
        if sympy.cancel(expression) == 0:
            return sympy.S.Zero, sympy.oo
        t = sympy.Dummy("distance", positive=True)

        def work(root: int) -> tuple[Expr, Expr]:
            near = self.point + (t**root if self.side == "+" else -(t**root))
            moved = expression.subs(
                self.parameter, sympy.sign(self.point) / t**root if self.point.is_infinite else near
            )
            for length in _LENGTHS:
                field = Field(_Signs(self.domain), len(expression.free_symbols))
                with suppress(Cancelled):
                    series = Expander(field, {t: Series.monomial(field, field.one, 1, length * root)})(
                        moved, length * root
                    )
                    if not series.offset.is_Rational:
                        raise OutOfReach(f"the order of a step depends on {series.offset}; give that a value")
                    if series.offset / root > past:
                        return sympy.S.Zero, series.offset / root
                    return sympy.factor(field.expression(field.reduced(series.first))), series.offset / root
            raise OutOfReach(f"too many terms cancel in the expansion of {expression}")

        return in_a_root(work)

    def tends(self, expression: Expr, value: Expr, label: str) -> Claim:
        side = "+" if self.point.is_infinite else self.side
        limit = nodes.Limit(as_formula(expression), self.parameter, as_formula(self.point), side)
        others = [fact for fact in self.domain.facts() if self.parameter not in fact.free_symbols]
        return claim((limit, as_formula(value)), others, label=label)


def approach(parameter: Any, to: Any, side: str | None, domain: Domain) -> Approach:
    symbol, point = exact(parameter, "the parameter"), as_formula(to)
    point = point.doit() if nodes.is_infinite(point) else exact(to, "the point")
    if not symbol.is_Symbol or symbol in point.free_symbols or side not in (None, "+", "-"):
        raise BadInput("the parameter is a symbol that tends to a point, from the side '+' or '-'")
    return Approach(symbol, point, side or ("-" if point == 1 else "+"), domain)


def _outcomes(rule: Any, size: int) -> list[tuple[Expr, Vector]]:
    pairs = listed(rule, "the rule")
    if not pairs or not all(isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs):
        raise BadInput("a rule is a list of pairs: a chance, and the state that follows")
    return [(exact(chance, "a chance"), entries(after, "the next state", size)) for chance, after in pairs]


def proposed_limit(
    state: Any,
    rule: Any,
    parameter: Any,
    to: Any,
    side: str | None,
    time_step: Any,
    noise: Mapping[Any, Any],
    given: Any,
) -> tuple[Diffusion, Expr, list[Claim]]:
    """The diffusion, the time that one step takes, and the claims that make it the limit."""
    x, domain = variables(state), known(given, state, rule, parameter)
    outcomes, near, noises = _outcomes(rule, len(x)), approach(parameter, to, side, domain), Noise(noise)
    if near.parameter in x or noises.symbols & {*x, near.parameter}:
        raise BadInput("the state, the parameter and the noise need different names")

    def mean(f: Callable[[list[Expr]], Expr]) -> Expr:
        steps = ((chance, [new - old for new, old in zip(after, x, strict=True)]) for chance, after in outcomes)
        return sum(noises.mean(chance * f(step)) for chance, step in steps)

    chances = [(noises.mean(chance), f"the chance {chance} is negative near the limit") for chance, _ in outcomes]
    valid = Domain(tuple(fact for fact in domain.facts() if near.parameter not in fact.free_symbols))
    for bound, complaint in (*noises.not_negative, *chances):
        if not bound.free_symbols & noises.symbols:
            valid = requiring(valid, near.leading(bound)[0], ">=", 0, complaint)
    total = mean(lambda _: sympy.S.One)
    if sympy.simplify(total - 1) != 0:
        raise BadInput(
            f"the chances add up to {sympy.factor(total)}, not to 1; list every step, also the one that stays put"
        )

    def product(*places: int) -> Expr:
        return mean(lambda step: prod(step[i] for i in places))

    size = range(len(x))
    moments = {(i,): product(i) for i in size} | {(j, i): product(j, i) for i in size for j in range(i + 1)}
    if time_step is None:
        order = min(near.leading(moment)[1] for moment in moments.values())
        if not 0 < order < sympy.oo:
            raise BadInput(f"as {near.parameter} tends to {near.point} the steps do not shrink, or there are none")
        time = near.distance**order
    else:
        scale, order = near.leading(time := exact(time_step, "the time step"))
        if not 0 < order < sympy.oo or decided(scale, "<", 0, domain) or time.has(*x):
            raise BadInput(f"the time step {time} must be positive, free of the state, and tend to 0")
    limits, claims = {}, [claim((total, 1), domain, label="chances")] if total != 1 else []
    for places, moment in (moments | {(i,) * 4: product(i, i, i, i) for i in size}).items():
        value, power = near.leading(moment / time, past=0)
        kind, names = {1: "drift", 2: "covariance", 4: "jumps"}[len(places)], [str(x[i]) for i in places[:2]]
        if len(places) == 4 and value != 0:
            raise BadInput(f"the limit is no diffusion: {names[0]} keeps jumps, as its steps' fourth moment shows")
        if power < 0:
            raise BadInput(
                f"with the time step {time}, the {kind} of {names[0]} grows without bound, like "
                f"{value * near.distance**power}; leave the time step out to have it found"
            )
        limits[places] = value
        claims.append(near.tends(moment / time, value, "-".join([kind, *dict.fromkeys(names)])))
    covariance = [[limits[min(i, j), max(i, j)] for j in size] for i in size]
    return Diffusion(x, [limits[(i,)] for i in size], covariance, valid), time, claims
