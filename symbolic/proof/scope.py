"""The generators of a normal form, and what is known of their signs.

Why a zero normal form proves an identity: fix the integer symbols. Each formula is given a form that is a meromorphic
function of all symbols, and that at almost all values of the real ones is continuous and has the formula's value. So
the sides agree almost everywhere near a point, and being continuous where they have a value, they agree at the point.
A side condition that the domain does not settle raises `Split`.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeAlias, TypeVar

import sympy
from flint import fmpq, fmpq_mpoly_ctx

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.region import Region
from finetti.symbolic.proof.terms import Algebra

T = TypeVar("T")
Key: TypeAlias = tuple[Any, ...]  # what an unknown stands for: its kind, then its arguments

_SPARE_GENERATORS = 48


@cache
def _generator(ring: Any, index: int) -> Ratio:
    return Ratio(ring.gen(index))


class Split(Exception):
    """The sign of `ratio` is needed, and the domain leaves it open."""

    def __init__(self, ratio: Ratio, scope: "Scope", relation: str = "") -> None:
        self.ratio, self.scope = ratio, scope
        self.relation = relation  # ">=" or "<=", if it is enough to know whether that holds

    @property
    def formula(self) -> Formula:
        return self.scope.formula(self.ratio)


class Scope:
    """The generators are the symbols, then pi, then values such as log(x) that are treated as unknowns."""

    def __init__(self, symbols: Sequence[Formula], integers: set[Formula]) -> None:
        self.symbols = list(symbols)
        self._ring = fmpq_mpoly_ctx.get(("x", (len(symbols) + _SPARE_GENERATORS) // 8 * 8), "degrevlex")
        self.one, self.pi = Ratio(self._ring.constant(1)), self.generator(len(symbols))
        self.region = Region({i for i, symbol in enumerate(symbols) if symbol in integers}, {})
        self.region.assume(self.pi - fmpq(314159, 100000), {1})
        self.region.assume(self.pi - fmpq(314160, 100000), {-1})
        self.algebra = Algebra(self.one, self.region.integers)
        self.form = self.algebra.form
        self.unknowns: dict[Key, int] = {}
        self.keys: dict[int, Key] = {}
        self.singular: set[int] = set()  # unknowns that may have a pole where the formula has none
        self.swept: frozenset[int] = frozenset()  # a side condition on these must hold at every point, not almost
        self._choices: dict[Hashable, Any] = {}
        self._revised = False
        self.wanted: list[Split] = []  # signs that were not needed, but may help

    def generator(self, index: int) -> Ratio:
        return _generator(self._ring, index)

    def unknown(self, key: Key, inputs: Iterable[Ratio] = (), singular: bool = False) -> Ratio:
        index = self.unknowns.setdefault(key, len(self.symbols) + 1 + len(self.unknowns))
        if index >= self._ring.nvars():
            raise Stuck("there are too many different functions")
        self.keys[index], self.region.inputs[index] = key, self.inputs(*inputs)
        if singular:
            self.singular.add(index)
        return self.generator(index)

    def inputs(self, *ratios: Ratio) -> set[int]:
        """The symbols that they depend on, also through unknowns."""
        generators = {i for ratio in ratios for i in ratio.generators} - {len(self.symbols)}
        return {j for i in generators for j in self.region.inputs.get(i, {i})}

    def note(self, unknown: Ratio, excess: Ratio, signs: Iterable[int]) -> None:
        """A bound on an unknown that follows from what it stands for."""
        if not unknown.generators <= self.region.noted:
            self.region.noted |= unknown.generators
            self.region.assume(excess, set(signs))

    def choose(self, family: Hashable, offer: T, better: Callable[[T, T], T]) -> T:
        """The member of a family of functions that the others are reduced to."""
        before = self._choices.get(family, offer)
        choice = self._choices[family] = better(before, offer)
        self._revised |= choice != before
        return choice

    def repeated(self, work: Callable[[], T]) -> T:
        """The result of the work, once no choice was changed in the course of it."""
        while True:
            self._revised = False
            result = work()
            if not self._revised:
                return result

    def has_unknown(self, ratio: Ratio) -> bool:
        return any(i in self.keys for i in ratio.generators)

    @contextmanager
    def setting(self, **values: Any) -> Iterator[None]:
        before = {name: getattr(self, name) for name in values}
        vars(self).update(values)
        try:
            yield
        finally:
            vars(self).update(before)

    def sign(self, ratio: Ratio) -> int:
        return self.decide(ratio, {1}) or -self.decide(ratio, {-1})

    def decide(self, ratio: Ratio, signs: set[int]) -> bool:
        """Whether the sign is one of these."""
        possible = self.region.signs(ratio)
        if not possible and not self.region.is_empty():
            raise Stuck("a denominator vanishes")
        if possible <= signs or not possible & signs:
            return possible <= signs
        factor = next((factor for factor, _ in ratio.factors()[1] if len(self.region.signs(factor)) > 1), ratio)
        if self.has_unknown(factor):
            raise Stuck("the sign of a special function is needed")
        if self.region.large in factor.generators:
            self.sign(factor.leading(self.region.large))
            raise Stuck("a leading coefficient vanishes")
        if (scale := (ratio / factor).constant) and factor.generators <= self.region.integers:
            alike = [way for way in (1, -1) if (way in signs) == (0 in signs)]
            raise Split(factor, self, "" if len(alike) != 1 else ">=" if alike[0] * scale > 0 else "<=")
        raise Split(factor, self)

    def slopes(self, ratio: Ratio) -> list[Ratio]:
        """The derivatives in the real symbols; none if they cannot be relied on."""
        hidden = self.inputs(*(self.generator(i) for i in ratio.generators if i in self.keys))
        if self.inputs(ratio) & self.swept or hidden - self.region.integers or ratio.generators & self.singular:
            return []
        return [ratio.derivative(i) for i in sorted(self.inputs(ratio) - self.region.integers)]

    def varies(self, ratio: Ratio) -> bool:
        """Whether it moves with a real symbol, whatever the integer symbols are."""
        slopes = self.slopes(ratio)
        if any(slope.constant or (slope and 0 not in self.region.signs(slope)) for slope in slopes):
            return True
        return bool(ratio.bottom.is_one()) and any(map(self.varies, slopes))  # a slope that varies is not always 0

    def whole_terms(self, z: Ratio) -> Ratio:
        """The terms of a polynomial that hold a symbol and take integer values only."""
        terms = (Ratio(self._ring.from_dict({powers: c})) for powers, c in z.top.terms()) if z.bottom.is_one() else ()
        return sum((term for term in terms if term.generators and self.region.is_integer(term)), z * 0)

    def never_integer(self, z: Ratio) -> bool:
        if self.region.is_integer(z - z.offset):
            return bool(z.offset.q != 1)
        z -= self.whole_terms(z)
        floors = (z.offset.floor() + i for i in (0, -1, 1)) if len(z.generators) == 1 and z.bottom.is_one() else ()
        return any(self.region.signs(z - i) == {1} and self.region.signs(z - i - 1) == {-1} for i in floors)

    def never_pole(self, z: Ratio) -> bool:
        return self.region.signs(z) <= {1} or self.never_integer(z)

    def is_pole(self, z: Ratio) -> bool:
        """True if z is always one of 0, -1, -2, ...; False if it is almost never."""
        if self.varies(z) or self.never_pole(z):
            return False
        for slope in self.slopes(z):
            self.decide(slope, {0})
        if (positive := self.decide(z, {1})) or self.region.is_integer(z):
            return not positive
        raise Stuck("an argument of the gamma function may be a pole")

    def name(self, index: int) -> Formula:
        if index in self.keys:
            raise Stuck("an unknown has no formula")
        return self.symbols[index] if index < len(self.symbols) else sympy.pi

    def formula(self, ratio: Ratio) -> Formula:
        """The numerator, with a positive term first."""
        terms, ordered, used = [], [*ratio.top.terms()], sorted(ratio.generators)
        first = next((i for i, (_, c) in enumerate(ordered) if c > 0), 0)
        for monomial, c in (*ordered[first : first + 1], *ordered[:first], *ordered[first + 1 :]):
            powers = ((self.name(i), int(e)) for i in used if (e := monomial[i]))
            size = nodes.times(sympy.Integer(abs(int(c.p))), *(nodes.Power(x, e) if e > 1 else x for x, e in powers))
            size = nodes.Over(size, int(c.q)) if c.q > 1 else size
            terms.append(nodes.Minus(size) if c < 0 else size)
        return nodes.plus(*terms)
