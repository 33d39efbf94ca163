"""Truncated series t^offset (c_0 + c_1 t + ...) for small t > 0, and the series of an expression."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import sympy

from finetti.symbolic.errors import OutOfReach
from finetti.symbolic.laplace.field import Expr, Field
from finetti.symbolic.proof.ratio import Ratio

T = TypeVar("T")

_MAX_ROOT = 60


class Ramified(Exception):
    """Two powers differ by a fraction. The work is to be done again in a root of t."""

    def __init__(self, degree: int) -> None:
        self.degree = degree


class Cancelled(Exception):
    """No term of a series is left where the first is needed. The work is to be done again with more terms."""


def in_a_root(work: Callable[[int], T]) -> T:
    """The work in t^(1/degree), for the least degree in which it succeeds."""
    degree = 1
    while degree <= _MAX_ROOT:
        try:
            return work(degree)
        except Ramified as more:
            degree *= more.degree
    raise OutOfReach(f"the fractional powers have no common denominator up to {_MAX_ROOT}")


@dataclass(frozen=True)
class Series:
    """The first coefficient is not 0. Without any, the series is only known to be O(t^offset)."""

    field: Field
    offset: Expr
    terms: tuple[Ratio, ...]

    @staticmethod
    def of(field: Field, offset: Expr, terms: list[Ratio]) -> "Series":
        skipped = next((i for i, term in enumerate(terms) if not field.vanishes(term)), len(terms))
        return Series(field, sympy.expand(offset + skipped), tuple(terms[skipped:]))

    @staticmethod
    def monomial(field: Field, value: Ratio, offset: Expr, length: int) -> "Series":
        return Series.of(field, sympy.S(offset), [value] + [field.zero] * (length - 1))

    @property
    def first(self) -> Ratio:
        if not self.terms:
            raise Cancelled
        return self.terms[0]

    def __add__(self, other: "Series") -> "Series":
        gap = sympy.expand(other.offset - self.offset)
        if not gap.is_Rational:
            raise OutOfReach(
                f"powers whose exponents differ by {gap} do not fit into one series; expand each by itself"
            )
        if not gap.is_Integer:
            raise Ramified(gap.q)
        if gap < 0:
            return other + self
        late = [self.field.zero] * min(int(gap), len(self.terms)) + list(other.terms)
        return Series.of(self.field, self.offset, [a + b for a, b in zip(self.terms, late, strict=False)])

    def __mul__(self, other: "Series") -> "Series":
        a, b = self.terms, other.terms
        terms = (
            sum((a[i] * b[k - i] for i in range(k + 1) if a[i] and b[k - i]), self.field.zero)
            for k in range(min(len(a), len(b)))
        )
        return Series(self.field, sympy.expand(self.offset + other.offset), tuple(terms))

    def scaled(self, factor: Ratio) -> "Series":
        return Series(self.field, self.offset, tuple(term * factor for term in self.terms))

    def unit_power(self, exponent: Expr, length: int) -> list[Ratio]:
        """The first terms of (1 + c_1/c_0 t + ...)^exponent, by J. C. P. Miller's recurrence."""
        field = self.field
        raised, unit = field.of(exponent + 1), [term / self.first for term in self.terms[:length]]
        terms = [field.one]
        for k in range(1, len(unit)):
            terms.append(
                sum(((raised * i - k) * unit[i] * terms[k - i] for i in range(1, k + 1) if unit[i]), field.zero) / k
            )
        return terms

    def __pow__(self, exponent: Expr) -> "Series":
        if exponent.is_Integer and exponent > 0:
            half = self if exponent == 1 else (self * self) ** (exponent // 2)
            return half * self if exponent % 2 and exponent > 1 else half
        if not exponent.is_Integer and self.field.sign(self.first) < 0:
            raise OutOfReach("the integrand is not real there")
        terms = tuple(self.unit_power(exponent, len(self.terms)))
        return Series(self.field, sympy.expand(self.offset * exponent), terms).scaled(
            self.field.power(self.first, exponent)
        )

    def stretched(self, factor: int) -> "Series":
        """In the root of t of that degree."""
        terms = (part for term in self.terms for part in (term, *[self.field.zero] * (factor - 1)))
        return Series(self.field, sympy.expand(self.offset * factor), tuple(terms))

    def derivative(self) -> "Series":
        terms = [term * self.field.of(self.offset + i) for i, term in enumerate(self.terms)]
        return Series.of(self.field, self.offset - 1, terms)

    def integral(self) -> "Series":
        terms = (term / self.field.of(self.offset + i + 1) for i, term in enumerate(self.terms))
        return Series(self.field, self.offset + 1, tuple(terms))

    def limit(self) -> Expr | None:
        """The value as t falls to 0, or None if there is none."""
        if self.offset == 0:
            return self.field.expression(self.field.reduced(self.first))
        if self.field.signs.sign(self.offset) < 0 and not self.terms:
            raise Cancelled
        return sympy.S.Zero if self.field.signs.sign(self.offset) > 0 else None


class Expander:
    """The series of expressions in symbols whose own series are given."""

    def __init__(self, field: Field, leaves: Mapping[Expr, Series]) -> None:
        self.field, self.leaves = field, leaves
        self.length = max(len(leaf.terms) for leaf in leaves.values())
        self._known: dict[tuple[Expr, int], Series] = {}

    def __call__(self, e: Expr, length: int) -> Series:
        """Functions get that many terms, less those that cancel."""
        if (e, length) not in self._known:
            self._known[e, length] = self._series(e, length)
        return self._known[e, length]

    def _series(self, e: Expr, length: int) -> Series:
        if e in self.leaves:
            return self.leaves[e]
        if not e.has(*self.leaves):
            return Series.monomial(self.field, self.field.of(e), 0, self.length)
        if e.is_Add or e.is_Mul:
            total, *others = (self(arg, length) for arg in e.args)
            for other in others:
                total = total + other if e.is_Add else total * other
            return total
        if e.is_Pow:
            if e.exp.has(*self.leaves):
                return self._function(sympy.exp(e.exp * sympy.log(e.base), evaluate=False), length)
            power: Series = self(e.base, length) ** e.exp
            return power
        if isinstance(e, sympy.Abs | sympy.sign):
            return self(
                self._sign(e.args[0], length) * (e.args[0] if isinstance(e, sympy.Abs) else sympy.S.One), length
            )
        if isinstance(e, sympy.Min | sympy.Max):
            return self(e.rewrite(sympy.Piecewise), length)
        if isinstance(e, sympy.Piecewise):
            return self(self._case(e, length), length)
        return self._function(e, length)

    def _sign(self, e: Expr, length: int) -> int:
        return self.field.sign(self(e, length).first)

    def _case(self, e: Expr, length: int) -> Expr:
        for value, test in e.args:
            relations = test.atoms(sympy.core.relational.Relational)
            if test.xreplace({r: r.func(self._sign(r.lhs - r.rhs, length), 0) for r in relations}) == sympy.true:
                return value
        raise OutOfReach(f"no case of {e} applies there")

    def _function(self, e: Expr, length: int) -> Series:
        """f(u) is f(u(0)) plus the integral of f'(u) u', for which one term less will do."""
        moving = [i for i, arg in enumerate(e.args) if arg.has(*self.leaves)]
        if not e.is_Function or isinstance(e, sympy.floor | sympy.ceiling):
            raise OutOfReach(f"{e} has no power series that is known")
        inner = {i: self(e.args[i], self.length) for i in moving if isinstance(e.args[i], sympy.Expr)}
        starts = {i: series.limit() for i, series in inner.items()}
        if len(inner) < len(moving) or None in starts.values():
            raise OutOfReach(f"{e} has no power series there")
        value = e.func(*(starts.get(i, arg) for i, arg in enumerate(e.args)))
        if value.has(sympy.zoo, sympy.oo, -sympy.oo, sympy.nan):
            return self(_without_pole(e), length)
        start = Series.monomial(self.field, self.field.of(value), 0, max(length, 1))
        if length <= 1 and start.terms:
            return start
        if length <= 0:
            return Series(self.field, sympy.S.Zero, ())
        parts = [start] * bool(start.terms)
        for i, series in inner.items():
            if (slope := e.fdiff(i + 1)).has(sympy.Derivative, sympy.Subs, sympy.meijerg):
                raise OutOfReach(f"the derivative of {e} is not known")
            parts.append((self(slope, length - 1) * series.derivative()).integral())
        return sum(parts[1:], parts[0])


def _without_pole(e: Expr) -> Expr:
    z = e.args[-1]
    if isinstance(e, sympy.gamma):
        return sympy.gamma(z + 1) / z
    if isinstance(e, sympy.tan | sympy.cot | sympy.sec | sympy.csc):
        above, below = {sympy.tan: (sympy.sin(z), sympy.cos(z)), sympy.cot: (sympy.cos(z), sympy.sin(z))}.get(
            e.func, (1, sympy.cos(z) if isinstance(e, sympy.sec) else sympy.sin(z))
        )
        return above / below
    raise OutOfReach(f"{e} is singular there, and only powers of the distance are expanded, no logarithms")
