"""Sums and series recognised as values of pFq, and of its derivatives in a parameter."""

from collections.abc import Iterator
from dataclasses import replace

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Call, Formula, body_at, plus, shifted, times
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.search.matching import parameters
from finetti.symbolic.search.shortest import shortest
from finetti.symbolic.search.sketch import Element, Sketch, Space, product_of

_MAX_SKIPPED = 6


def as_hyper(goal: Goal, node: Formula, earlier: int) -> Formula:
    """With so many terms added in front and taken away again.

    Raises `Stuck` if the quotient of successive terms is not a rational function with linear factors.
    """
    j = nodes.fresh(node.variable.name, goal.symbols)
    sketch = Sketch(goal.within(body_at(node, j), j, node.lower, node.upper, True), j)
    space = Space(sketch, j)
    form = sketch.settled(body_at(node, j))
    vector = space.vector(replace(form, top={powers: sketch.polygammas(c) for powers, c in form.top.items()}))
    term = sketch.written(space.form(vector))
    parts = [nodes.minus(nodes.substitute(term, {j: shifted(node.lower, -i - 1)})) for i in range(earlier)]
    node = nodes.Sum(node.body, node.variable, shifted(node.lower, -earlier), node.upper)
    for element, coefficient in vector.items():
        for piece in _with_linear_factors(space, coefficient):
            parts += _recognised(goal, space, element, piece, node)
    return plus(*parts)


def _with_linear_factors(space: Space, ratio: Ratio) -> Iterator[Ratio]:
    """A polynomial factor that does not split is taken apart into falling factorials."""
    sketch = space.sketch
    j, curved = (
        sketch.generator(space.x),
        {p: m for p, m in space.moving_factors(ratio).items() if p.degree(space.x) > 1 and m > 0},
    )
    polynomial = product_of(curved, sketch.one)
    basis, i = ratio / polynomial, 0
    while polynomial:
        if value := polynomial.at(space.x, sketch.one * i):
            yield basis * value
        polynomial, basis, i = (polynomial - value) / (j - i), basis * (j - i), i + 1


def _recognised(goal: Goal, space: Space, element: Element, coefficient: Ratio, node: Formula) -> list[Formula]:
    sketch, one = space.sketch, space.sketch.one
    plain = Element(element.powers, one)
    if list(step := space.step(plain)) != [plain]:
        raise Stuck("the quotient of successive terms is not rational")
    quotient = step[plain] * space.next(coefficient) / coefficient
    term = sketch.written(space.form({plain: coefficient}))
    # The terms may be 0 until a factor such as 1/(j - k)! lets them start.
    late = [-b + 1 for b in parameters(space, quotient)[1] if b.constant is None and sketch.region.is_integer(b)]
    starts = [shifted(node.lower, i) for i in range(_MAX_SKIPPED)] + [*map(sketch.spelled, late)]
    start, first = _first_term(goal, space, term, starts)
    upper, lower, z = parameters(space, quotient.at(space.x, sketch.generator(space.x) + sketch.rational(start)))
    lower.remove(one) if one in lower else upper.append(one)
    if node.upper != sympy.oo:
        stop = sketch.rational(start) - sketch.rational(node.upper)
        gaps = ((a * m - stop).constant for a in upper for m in (1, 2, 3) if sketch.region.is_integer(a * m))
        if not any(gap is not None and gap >= 0 for gap in gaps):  # else the series stops by itself
            upper, lower = [stop, *upper], [*lower, stop]
    upper.sort(key=lambda a: not (sketch.region.is_integer(a) and sketch.region.signs(a) <= {-1, 0}))
    function = Call("hyper", *([*map(sketch.spelled, row)] for row in (upper, lower)), sketch.spelled(z))
    if element.monomial == 1:
        return [times(first, function)]
    kind, *arguments = sketch.keys[min(element.monomial.generators)]
    if (
        kind != "polygamma"
        or arguments[0]
        or element.monomial.top.total_degree() > 1
        or arguments[1].derivative(space.x) != 1
    ):
        raise Stuck("a term holds a function that is no derivative of a rising factorial")
    c = arguments[1].at(space.x, sketch.rational(start))
    a = nodes.fresh("a", goal.symbols | function.free_symbols)
    rows = [a, *(sketch.spelled(x) for x in upper)], [sketch.spelled(x) for x in lower]
    rows[0].remove(sketch.spelled(c)) if c in upper else rows[1].append(sketch.spelled(c))
    derivative = nodes.Derivative(Call("hyper", *rows, sketch.spelled(z)), a, 1, sketch.spelled(c))
    return [times(first, derivative), times(first, Call("digamma", sketch.spelled(c)), function)]


def _first_term(goal: Goal, space: Space, term: Formula, starts: list[Formula]) -> tuple[Formula, Formula]:
    for start in starts:
        value = nodes.substitute(term, {space.variable: start})
        if (first := next(iter(shortest(goal, value)), value)) != 0:
            return start, first
    raise Stuck("the first terms are all 0")
