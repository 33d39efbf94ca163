"""The normal form at a typical point, and the vector spaces in which the search does its linear algebra."""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple, TypeAlias

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Call, Formula, shifted
from finetti.symbolic.proof.facts import HALF
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.region import Region
from finetti.symbolic.proof.scope import Split
from finetti.symbolic.proof.terms import Form, Powers
from finetti.symbolic.search.writer import Writer

_INDEX = sympy.Dummy("m")
_FAR = 20


def usual_sign(region: Region, ratio: Ratio) -> int:
    """That of the larger part of the domain."""
    far = [sign for sign in (1, -1) if 1 in region.signs(ratio * sign - _FAR)]
    return (far or sorted(region.signs(ratio) - {0}, reverse=True) or [0])[0]


class Sketch(Writer):
    """It assumes each sign that it needs, and takes every sum to have a value."""

    def __init__(self, goal: Goal, *formulas: Formula) -> None:
        self._first: dict[object, Formula] = {}
        super().__init__([goal.difference, *formulas], goal.domain, goal.tick)

    def decide(self, ratio: Ratio, signs: set[int]) -> bool:
        for _ in range(8):
            try:
                return super().decide(ratio, signs)
            except Split as split:
                self.region.assume(split.ratio, {usual_sign(self.region, split.ratio)})
        raise Stuck("a sign stays open")

    def is_pole(self, z: Ratio) -> bool:
        if self.region.is_integer(z) and 1 in self.region.signs(z - _FAR):
            return False
        for slope in self.slopes(z) if not self.varies(z) else ():
            self.decide(slope, {0})
        return super().is_pole(z)

    def sin_pi(self, x: Ratio) -> Form:
        """An unknown, where the checker has complex exponentials."""
        whole = self.whole_terms(x)
        way = 1 if (x - whole).top.leading_coefficient() > 0 else -1
        x = (x - whole) * way
        turns = x.offset.floor()
        known = x.constant is not None and x.constant.q in (1, 2, 3, 4, 6)
        sine = super().sin_pi(x - turns) if known else self.form(self.unknown(("sine", x - turns), [x]))
        return self.power(self.form(-1), whole + turns) * sine * self.form(way)

    def name(self, index: int) -> Formula:
        kind, *arguments = self.keys.get(index, ("",))
        if kind != "sine":
            return super().name(index)
        cosine = arguments[0].offset == HALF
        return Call("cos" if cosine else "sin", self.spelled((arguments[0] - HALF * int(cosine)) * self.pi))

    def finite_sum(self, node: Formula) -> Form:
        """Sums whose limits differ by numbers are the first of them, and a few terms."""
        lower, upper = self.rational(node.lower), self.rational(node.upper)
        key = ("inner sum", nodes.body_at(node, _INDEX), lower - lower.offset, upper - upper.offset)
        first: Formula = self._first.setdefault(key, node)
        symbols = [self.generator(i) for i, symbol in enumerate(self.symbols) if symbol in node.free_symbols]
        unknown = self.unknown(key, symbols)
        self.sources[min(unknown.generators)] = first
        total = self.form(unknown)
        for start, end in ((node.lower, first.lower), (shifted(first.upper, 1), shifted(node.upper, 1))):
            count = int((self.rational(end) - self.rational(start)).constant.p)
            terms = self.total(
                self.of(nodes.body_at(node, shifted(start, i))) for i in range(min(count, 0), max(count, 0))
            )
            total += terms if count > 0 else -terms
        return total


class Element(NamedTuple):
    powers: Powers
    monomial: Ratio  # in unknowns


Vector: TypeAlias = dict[Element, Ratio]


def combined(pairs: Iterable[tuple[Ratio, Vector]]) -> Vector:
    total: Vector = {}
    for weight, vector in pairs:
        for element, c in vector.items() if weight else ():
            total[element] = total[element] + weight * c if element in total else weight * c
    return {element: c for element, c in total.items() if c}


class Space:
    """Vectors over the rational functions of the symbols, and of all that is constant in the `moving` ones."""

    def __init__(self, sketch: Sketch, variable: Formula, moving: Sequence[Formula] = ()) -> None:
        self.sketch, self.variable = sketch, variable
        self.x = sketch.symbols.index(variable)
        self.discrete = self.x in sketch.region.integers
        self._moving = {sketch.symbols.index(symbol) for symbol in (variable, *moving)}
        self.step = cache(self._step)

    def _moves(self, *ratios: Ratio) -> bool:
        return bool(self.sketch.inputs(*ratios) & self._moving)

    def vectors(self, formulas: Sequence[Formula]) -> list[Vector]:
        return [*map(self.vector, self.sketch.repeated(lambda: [*map(self.sketch.of, formulas)]))]

    def vector(self, form: Form) -> Vector:
        form = self.sketch.raised(form)
        top, bottom = (combined(self._term(c, p) for p, c in terms.items()) for terms in (form.top, form.bottom))
        if list(bottom) != [Element(frozenset(), self.sketch.one)]:
            raise Stuck("a denominator is not rational")
        return combined([(next(iter(bottom.values())) ** -1, top)])

    def _term(self, coefficient: Ratio, powers: Powers) -> tuple[Ratio, Vector]:
        sketch, moving, scale = self.sketch, {}, self.sketch.one
        for atom, exponent in powers:
            fixed = self._fixed_part(exponent) * (not self._moves(atom.argument))
            scale *= sketch.lowered(atom, fixed)
            if exponent != fixed:
                moving[atom] = exponent - fixed
        return scale, {Element(frozenset(moving.items()), m): c for m, c in self._monomials(coefficient, sketch.one)}

    def _fixed_part(self, exponent: Ratio) -> Ratio:
        whole = Ratio(exponent.top // exponent.bottom) if self._moves(exponent.denominator) else exponent
        for i in whole.generators:
            whole = whole.at(i, whole * 0) if self._moves(self.sketch.generator(i)) else whole
        return whole

    def _monomials(self, ratio: Ratio, monomial: Ratio) -> list[tuple[Ratio, Ratio]]:
        sketch = self.sketch
        i = next((i for i in ratio.generators if i in sketch.keys and self._moves(sketch.generator(i))), None)
        if i is None:
            return [(monomial, ratio)] if ratio else []
        if ratio.bottom.degrees()[i]:
            raise Stuck("a denominator is not rational")
        parts = enumerate(ratio.coefficients(i))
        return [pair for e, c in parts for pair in self._monomials(c, monomial * sketch.generator(i) ** e)]

    def form(self, vector: Vector) -> Form:
        return self.sketch.total(self.sketch.form(c * e.monomial, dict(e.powers)) for e, c in vector.items())

    def _step(self, element: Element) -> Vector:
        """The element at the next integer, or its derivative."""
        sketch, x = self.sketch, self.variable
        factors = [sketch.written(sketch.form(1, {atom: exponent})) for atom, exponent in element.powers]
        formula = nodes.times(*factors, sketch.formula(element.monomial))
        moved = nodes.substitute(formula, {x: shifted(x, 1)}) if self.discrete else nodes.Derivative(formula, x, 1, x)
        return self.vector(sketch.with_value(moved))

    def next(self, ratio: Ratio, steps: int = 1) -> Ratio:
        return ratio.at(self.x, self.sketch.generator(self.x) + steps)

    def change(self, vector: Vector) -> Vector:
        """The forward difference, or the derivative."""
        if self.discrete:
            return combined([*((self.next(c), self.step(e)) for e, c in vector.items()), (-self.sketch.one, vector)])
        direct = {e: c.derivative(self.x) for e, c in vector.items()}
        return combined([*((c, self.step(e)) for e, c in vector.items()), (self.sketch.one, direct)])

    def moving_factors(self, ratio: Ratio) -> dict[Ratio, int]:
        """Its irreducible factors in the variable, with their signed multiplicities."""
        return {p: m for p, m in ratio.factors()[1] if self.x in p.generators}


def common_denominator(ratios: Sequence[Ratio], one: Ratio) -> Ratio:
    total = one
    for ratio in ratios:
        total *= Ratio((ratio * total).bottom)
    return total


def product_of(factors: dict[Ratio, int], one: Ratio) -> Ratio:
    return math.prod((p**m for p, m in factors.items()), start=one)
