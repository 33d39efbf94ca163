"""Laws of the weight that the drawn colour gains."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import sympy

from finetti.symbolic.claims.domain import assumptions
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.partitions.parameters import is_impossible
from finetti.symbolic.shown import Shown

# u and v are uniform on (0, 1): u is drawn at every step, and v once for the whole urn. x is the drawn value.
u, v, x = sympy.symbols("u v x")
_MOST_CASES = 12
Stable = sympy.Function("Stable")  # a positive stable variable of this index, drawn at every step

Values = tuple[tuple[Formula, Formula], ...]  # pairs of a chance and an amount


@dataclass(frozen=True)
class UrnWeights(Shown):
    """What `weights_by_colour`, `exchangeable_weights` and `stable_weights` return, for an urn to read."""

    kind: str
    parts: tuple[Any, ...]

    def __repr__(self) -> str:
        if self.kind == "stable":
            return "stable_weights({}, scale={})".format(*self.parts)
        if self.kind == "by colour":
            return f"weights_by_colour({dict(self.parts)})"
        return f"exchangeable_weights({[*self.parts]})"


def weights_by_colour(laws: Mapping[Any, Any]) -> UrnWeights:
    """Each colour has its own law of weights."""
    if not isinstance(laws, Mapping):
        raise BadInput("weights_by_colour takes a mapping from each colour to the law of its weights")
    return UrnWeights("by colour", tuple(laws.items()))


def exchangeable_weights(mixture: Iterable[tuple[Any, Any]]) -> UrnWeights:
    """Pairs of a chance and a law. One law is picked before the first draw, and all the weights come from it."""
    if not is_mixture(pairs := listed(mixture)):
        raise BadInput("exchangeable_weights takes a list of pairs, each a chance and a law of weights")
    return UrnWeights("exchangeable", tuple(map(tuple, pairs)))


def stable_weights(alpha: Any, scale: Any = 1) -> UrnWeights:
    """Weights with the Laplace transform `exp(-(scale*t)^alpha)`, for 0 < alpha < 1. Their mean is infinite."""
    return UrnWeights("stable", (alpha, scale))


def is_list(thing: Any) -> bool:
    return isinstance(thing, Iterable) and not isinstance(thing, str | Mapping) and getattr(thing, "ndim", 1) > 0


def listed(thing: Any) -> list[Any]:
    return [*(thing.tolist() if hasattr(thing, "tolist") else thing)] if is_list(thing) else []


def is_mixture(items: list[Any]) -> bool:
    return bool(items) and all(isinstance(item, tuple | list) and len(item) == 2 for item in items)


def is_drawn(amount: Formula) -> bool:
    """Whether it changes from step to step."""
    return bool(amount.has(u, Stable))


def _by_cases(step: Formula) -> Formula:
    """A floor or ceiling of a line in u, as a few cases. They differ from it at single points, which have no mass."""
    start, slope = step.args[0].xreplace({u: sympy.S.Zero}), step.args[0].diff(u)
    if not (start.is_Rational and slope.is_Rational and 0 < abs(slope) <= _MOST_CASES):
        return step
    low, high = sorted((start, start + slope))
    ends = sorted([0, 1, *((level - start) / slope for level in range(sympy.floor(low) + 1, sympy.ceiling(high)))])
    cases = [(step.xreplace({u: sympy.S(a + b) / 2}), u < b if b < 1 else True) for a, b in pairwise(ends)]
    return sympy.Piecewise(*cases)


class Reader:
    """Turns a user's numbers into SymPy's, and gathers the conditions on their symbols."""

    def __init__(self, given: Iterable[Formula], variables: Iterable[Formula]) -> None:
        self.given, self.variables = dict.fromkeys(given), set(variables)
        if any(condition.free_symbols & {u, v, x} for condition in self.given):
            raise BadInput("conditions are on parameters, and u, v and x stand for random variables")
        self.unsigned: dict[Formula, str] = {}  # random amounts, whose sign is left to the checker

    def value(self, thing: Any, name: str, random: bool = False) -> Formula:
        stated = as_formula(thing)
        if isinstance(stated, nodes.Condition) or not isinstance(stated, sympy.Expr):
            raise BadInput(f"{name} is a number or a formula, and {thing} is neither")
        self.given |= dict.fromkeys(assumptions(thing))
        value = as_sympy(stated)
        if value.has(sympy.nan, sympy.zoo) or value.is_infinite or value.is_extended_real is False:
            raise BadInput(f"{name} is {thing}, which is not a finite real number")
        if x in value.free_symbols - self.variables:
            raise BadInput(f"{name} depends on the drawn value x; that needs a ContinuumUrn, or weights_by_colour")
        if not random and value.free_symbols & {u, v, x}:
            raise BadInput(f"{name} cannot be random, but u, v and x stand for random variables")
        for symbol in value.free_symbols:
            if symbol.name in ("n", "P", "F", "L", "T", "V") or symbol.name[:2] in ("u_", "z_", "P_"):
                raise BadInput(f"{symbol} stands for a quantity of the urn, so a parameter needs another name")
        return value.replace(lambda node: isinstance(node, sympy.floor | sympy.ceiling), _by_cases)

    def amount(self, thing: Any, name: str, random: bool = False) -> Formula:
        """An amount that holds parameters only is taken to be positive."""
        value = self.value(thing, name, random)
        if value.free_symbols & {u, v, x}:
            self.unsigned.setdefault(value, name)
        elif value.is_negative or (value.free_symbols and not self._allows(value)):
            verb = "is negative" if value.is_negative else "is negative or 0 under the conditions"
            raise BadInput(f"{name} {verb}: {value}. Masses, weights and chances cannot be negative")
        elif value.is_number and not value.is_nonnegative:
            self.unsigned.setdefault(value, name)
        return value

    def _allows(self, positive: Formula) -> bool:
        condition = nodes.Compare(">", as_formula(positive), 0)
        if condition in self.given:
            return True
        self.given[condition] = None
        return not is_impossible([*self.given])

    def mixture(self, pairs: Iterable[Any], name: str) -> list[tuple[Formula, Any]]:
        chances = [(self.amount(chance, f"a chance of {name}"), thing) for chance, thing in pairs]
        if (total := sympy.cancel(sum(chance for chance, _ in chances))) != 1:
            raise BadInput(f"the chances of {name} add up to {total}, not to 1")
        return [pair for pair in chances if pair[0] != 0]

    def regimes(self, law: Any) -> list[tuple[Formula, Any]]:
        if isinstance(law, UrnWeights) and law.kind == "exchangeable":
            return self.mixture(law.parts, "the laws of the weights")
        return [(sympy.S.One, law)]

    def values(self, law: Any, name: str = "a weight") -> Values:
        if isinstance(law, UrnWeights):
            if law.kind != "stable":
                raise BadInput("exchangeable_weights goes outermost, and weights_by_colour next, on named colours")
            return ((sympy.S.One, self._stable(*law.parts)),)
        if isinstance(law, Mapping):
            pairs = self.mixture([(chance, amount) for amount, chance in law.items()], "a mapping's weights")
        else:
            amounts = listed(law) if is_list(law) else [law]
            pairs = [(sympy.Rational(1, len(amounts)), amount) for amount in amounts]
        merged: dict[Formula, Formula] = {}
        for chance, thing in pairs:
            amount = self.amount(thing, name, random=True)
            merged[amount] = merged.get(amount, 0) + chance
        if not merged:
            raise BadInput("the list of weights is empty")
        return tuple((chance, amount) for amount, chance in merged.items())

    def _stable(self, alpha: Any, scale: Any) -> Formula:
        index = self.value(alpha, "alpha")
        if not all(self._allows(side) if side.free_symbols else side.is_positive for side in (index, 1 - index)):
            raise BadInput(
                f"stable weights need 0 < alpha < 1, not {index}: from 1 up, a stable law has negative values"
            )
        return self.amount(scale, "the scale of the weights", random=True) * Stable(index)
