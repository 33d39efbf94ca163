"""Which combination of some terms is a forward difference or a derivative: Zeilberger's problem (1991).

The terms may hold logarithms, harmonic numbers, inner sums and the like. A step takes each of these to itself and
simpler ones, so one scalar equation is solved after another, as in Karr (1981).
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from finetti.symbolic.proof.normal_form import FAILURES
from finetti.symbolic.proof.ratio import Ratio
from finetti.symbolic.search.linear import first_order, nullspace, offset_in_class
from finetti.symbolic.search.sketch import Element, Space, Vector, combined, common_denominator

_MAX_ELEMENTS = 40
_DEPTH = 4


class Row(NamedTuple):
    """The weighted terms are the change of `primitive`, and `rest`."""

    weights: list[Ratio]
    primitive: Vector
    rest: Vector


def telescoper(space: Space, terms: Sequence[Vector], incomplete: bool = False) -> tuple[list[Ratio], Vector] | None:
    """Weights, of which the first is 1, and the vector of which the weighted terms are the change."""
    one, zero = space.sketch.one, space.sketch.one * 0
    rows = [
        Row([zero] * len(terms), g, combined([(-one, space.change(g))]))
        for g in _new_functions(space, terms, incomplete)
    ]
    rows += [Row([one * (i == j) for j in range(len(terms))], {}, terms[i]) for i in (*range(1, len(terms)), 0)]
    for element, usable in _ordered(space, [e for row in rows for e in row.rest]):
        sides = [row.rest.get(element, zero) for row in rows]
        rate = space.step(element).get(element, zero) if usable else zero
        if not usable:
            scale = common_denominator(sides, one)
            columns = [(side * scale).coefficients(space.x) for side in sides]
            solutions = [(weights, zero) for weights in nullspace(columns, one, space.sketch.tick)]
        elif space.discrete and not rate:
            solutions = [([one * (i == j) for j in range(len(rows))], -side) for i, side in enumerate(sides)]
        else:
            solutions = first_order(space, rate, sides)
        rows = [_mixed(space, rows, weights, {element: g} if g else {}) for weights, g in solutions]
        if not any(row.weights[0] for row in rows):
            return None
    row = next(row for row in rows if row.weights[0])
    return [w / row.weights[0] for w in row.weights], combined([(row.weights[0] ** -1, row.primitive)])


def _mixed(space: Space, rows: Sequence[Row], weights: Sequence[Ratio], g: Vector) -> Row:
    one, used = space.sketch.one, [(w, row) for w, row in zip(weights, rows, strict=True) if w]
    return Row(
        [sum((w * row.weights[i] for w, row in used), one * 0) for i in range(len(rows[0].weights))],
        combined([*((w, row.primitive) for w, row in used), (one, g)]),
        combined([*((w, row.rest) for w, row in used), (-one, space.change(g))]),
    )


def _ordered(space: Space, elements: Sequence[Element]) -> Iterator[tuple[Element, bool]]:
    """Each before those that a step takes it to, and whether the primitive may hold it."""
    present, leads = dict.fromkeys(elements, 0), {}
    queue = list(present)
    for element in queue:
        with suppress(*FAILURES):
            step = space.step(element)
            closes = (element in step or not space.discrete) and present[element] < _DEPTH
            for other in step if closes and len(present) < _MAX_ELEMENTS else ():
                if other not in present:
                    present[other] = present[element] + 1
                    queue.append(other)
            leads[element] = set(step) - {element}
    leads = {element: others for element, others in leads.items() if others <= present.keys()}
    while queue:
        reached = {other for element in queue for other in leads.get(element, ())}
        if first := next((element for element in queue if element not in reached), None):
            queue.remove(first)
            yield first, first in leads
        else:  # a cycle
            del leads[next(element for element in queue if leads.get(element))]


def _new_functions(space: Space, terms: Sequence[Vector], incomplete: bool) -> list[Vector]:
    """The logarithms and polygammas that a rational term can bring in; and, if asked, the partial sums of exp."""
    sketch, found = space.sketch, {}
    plain = [(e.monomial, c) for term in terms for e, c in term.items() if not e.powers]
    for p, multiplicity in space.moving_factors(common_denominator([c for _, c in plain], sketch.one)).items():
        with suppress(*FAILURES):
            if not space.discrete:
                new = [sketch.log(sketch.form(p * sketch.sign(p)))]
                if p.degree(space.x) == 2:
                    new.append(_arctangent(space, p))
            elif p.degree(space.x) == 1:
                z = offset_in_class(space, p)[0] * (sketch.sign(p) * sketch.sign(p.leading(space.x)))
                orders = range(multiplicity + any(monomial != 1 for monomial, _ in plain))
                new = [sketch.polygamma(sketch.one * r, _positive(space, z)) for r in orders]
            else:
                continue
            for function in new:
                for monomial in {sketch.one, *(monomial for monomial, _ in plain)}:
                    found[function * monomial] = space.vector(sketch.form(function * monomial))
    ordered = [found[key] for key in sorted(found, key=lambda ratio: (ratio.top.total_degree(), ratio.key))]
    for element in dict.fromkeys(e for e in terms[0] if space.discrete and incomplete and e.monomial == 1):
        with suppress(*FAILURES):
            if (quotient := space.step(element).get(element)) and (inverse := quotient**-1).degree(space.x) == 1:
                x = inverse.leading(space.x) ** -1
                if space.x not in (z := inverse * x).denominator.generators:
                    ordered.append(space.vector(sketch.uppergamma(z, x) * sketch.reciprocal_gamma(z)))
    return ordered


def _positive(space: Space, z: Ratio) -> Ratio:
    return next((z + i for i in range(8) if space.sketch.never_pole(z + i)), z)


def _arctangent(space: Space, p: Ratio) -> Ratio:
    sketch = space.sketch
    c, b, a = p.coefficients(space.x)
    if sketch.sign(a * c * 4 - b * b) <= 0:
        return sketch.one
    root = sketch.ratio(sketch.power(sketch.form(a * c * 4 - b * b), sketch.one / 2))
    return sketch.odd("atan", p.derivative(space.x) / root)
