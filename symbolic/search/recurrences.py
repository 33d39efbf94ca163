"""Linear recurrences and differential equations that a goal, or a sum in it, satisfies."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula, shifted
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.normal_form import FAILURES
from finetti.symbolic.proof.ratio import Ratio
from finetti.symbolic.search.linear import nullspace
from finetti.symbolic.search.parts import Group, exposed, groups, open_ranges
from finetti.symbolic.search.sketch import Sketch, Space, Vector, common_denominator
from finetti.symbolic.search.telescoping import telescoper

Steps: TypeAlias = dict[Formula, int]  # by how much each symbol is lowered
Recurrence: TypeAlias = list[tuple[Formula, Steps]]  # the value is the weighted sum of earlier ones

MAX_ORDER = 4
TRIANGLES = ("gfc", "gstirling", "stirling1", "stirling2")


def lowered(formula: Formula, steps: Steps) -> Formula:
    return nodes.substitute(formula, {symbol: shifted(symbol, -step) for symbol, step in steps.items()})


def supports(goal: Goal, n: Formula, order: int) -> Iterator[list[Steps]]:
    """The earlier values to try. The recurrence of a triangle also lowers the column."""
    line = [{n: i + 1} for i in range(order)]
    yield line
    columns = {
        s for call in goal.difference.atoms(nodes.Call) if call.name in TRIANGLES for s in call.operands[1].free_symbols
    }
    for k in sorted(columns & goal.difference.free_symbols - {n}, key=str):
        if order < 3:
            yield [*line, *({n: i + 1, k: j + 1} for i in range(order) for j in range(i + 1))]


def counters(goal: Goal) -> list[Formula]:
    """The integer symbols of its sums and triangles, those in a row or a limit first."""
    parts = open_ranges(goal) + [n for n in exposed(goal.difference, nodes.Sum, nodes.Product) if nodes.families(n)]
    triangles = [
        call for call in nodes.walk(goal.difference) if isinstance(call, nodes.Call) and call.name in TRIANGLES
    ]
    places = [*(call.operands[0] for call in triangles), *(end for part in parts for end in part.args[:1:-1]), *parts]
    seen = dict.fromkeys(s for place in places for s in sorted(place.free_symbols, key=str))
    return [n for n in seen if n in goal.integers and n in goal.difference.free_symbols]


def _recurrence(sketch: Sketch, weights: Sequence[Ratio], support: Sequence[Steps]) -> Recurrence:
    return [(sketch.written(sketch.form(-w)), steps) for w, steps in zip(weights, support, strict=True) if w]


def of_group(group: Group, support: Sequence[Steps]) -> Recurrence | None:
    """One that its sums satisfy, but for the terms at the ends."""
    space = group.space(*{symbol for steps in support for symbol in steps})
    found = telescoper(space, space.vectors([group.term, *(lowered(group.term, steps) for steps in support)]))
    return found and _recurrence(space.sketch, found[0][1:], support)


def dependence(space: Space, vectors: Sequence[Vector]) -> list[Ratio] | None:
    """Weights that cancel, with 1 on the last vector."""
    elements, one = {element for vector in vectors for element in vector}, space.sketch.one
    columns = [[vector.get(element, one * 0) for element in elements] for vector in vectors]
    return next((weights for weights in nullspace(columns, one, space.sketch.tick) if weights[-1]), None)


def of_formula(goal: Goal, support: Sequence[Steps], exact: bool = True) -> Recurrence | None:
    n, *others = dict.fromkeys(symbol for steps in support for symbol in steps)
    space = Space(Sketch(goal), n, others)
    vectors = space.vectors([*(lowered(goal.difference, steps) for steps in support), goal.difference])
    if not exact and any(element.monomial != 1 for element in vectors[-1]):  # elementary terms may be left over
        vectors = [{element: c for element, c in vector.items() if element.monomial != 1} for vector in vectors]
    weights = dependence(space, vectors)
    return _recurrence(space.sketch, weights[:-1], support) if weights else None


def joint(goal: Goal, support: Sequence[Steps]) -> Recurrence | None:
    """For a goal with at most one group of sums."""
    with suppress(*FAILURES):
        if not open_ranges(goal):
            return of_formula(goal, support, exact=False)
        if len(found := groups(goal)) == 1:
            return of_group(found[0], support)
    return None


def differential_equation(goal: Goal, x: Formula) -> tuple[Formula, ...] | None:
    """Its polynomial coefficients, from order 0 up."""
    space = Space(sketch := Sketch(goal), x)
    for order in range(1, MAX_ORDER + 1):
        derivatives = [nodes.Derivative(goal.difference, x, i + 1, x) for i in range(order)]
        if weights := dependence(space, space.vectors([goal.difference, *derivatives])):
            scale = common_denominator(weights, sketch.one)
            return tuple(sketch.written(sketch.form(w * scale)) if w else sympy.S.Zero for w in weights)
    return None
