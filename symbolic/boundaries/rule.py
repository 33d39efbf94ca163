"""When to stop: a condition on the successes c and the failures d, or a set of points."""

import operator
from collections.abc import Iterable, Mapping
from typing import Any

import sympy

from finetti.symbolic.claims.domain import as_conditions
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import text

c, d, p = sympy.symbols("c d p")

Point = tuple[int, int]
Rule = Formula | frozenset[Point]


def as_point(pair: Any) -> Point:
    try:
        successes, failures = (-1 if isinstance(count, bool) else operator.index(count) for count in pair)
    except (TypeError, ValueError):
        successes = failures = -1
    if min(successes, failures) < 0:
        raise BadInput(f"a point is two whole numbers from 0, the successes and the failures, not {pair!r}")
    return successes, failures


def as_rule(stop: Any, successes: Any, failures: Any) -> Rule:
    """A condition comes back in c and d, whatever the user called them."""
    if isinstance(stop, Iterable) and not isinstance(stop, str | Mapping):
        items = [*stop]
        if any(isinstance(item, str | sympy.core.relational.Relational) for item in items):
            raise BadInput("give one condition: join several by | if any of them stops the trials, or by & if all must")
        if (0, 0) in (points := frozenset(map(as_point, items))):
            raise BadInput("(0, 0) cannot be on a boundary, since at least one trial is made")
        return points
    names = as_formula(successes), as_formula(failures)
    if not all(name.is_Symbol for name in names) or names[0] == names[1]:
        raise BadInput("the successes and the failures are named by two different symbols")
    conditions = as_conditions(stop) if isinstance(stop, str) else (as_formula(stop),)
    if len(conditions) != 1 or not isinstance(conditions[0], nodes.Condition):
        raise BadInput("give one condition: join several by | if any of them stops the trials, or by & if all must")
    if others := (conditions[0].free_symbols - {*names}) | nodes.families(conditions[0]):
        raise BadInput(
            f"the condition is on the successes {names[0]} and the failures {names[1]}, but it has "
            f"{', '.join(sorted(map(text, others)))}; put in numbers, or give the names as successes= and failures="
        )
    return nodes.substitute(conditions[0], dict(zip(names, (c, d), strict=True)))
