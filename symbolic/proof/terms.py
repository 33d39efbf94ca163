"""Quotients of sums of terms. A term is a rational function times powers of atoms, none of which is 0.

Only the laws of exponents are used, so a quotient whose numerator has no terms is 0 whatever the atoms are.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from finetti.symbolic.proof.ratio import Ratio, Stuck

_MAX_TERMS = 5000


class Atom(NamedTuple):
    """gamma(argument); or the argument itself as a base, where (-1)^x means exp(i pi x); or e."""

    kind: Literal["gamma", "base", "e"]
    argument: Ratio

    def __hash__(self) -> int:
        return hash(self.argument)


Powers: TypeAlias = frozenset[tuple[Atom, Ratio]]
Terms: TypeAlias = dict[Powers, Ratio]


class NoValue(Exception):
    """A side has no value anywhere in this case."""


@dataclass(frozen=True)
class Algebra:
    one: Ratio
    integers: set[int]  # the generators that take integer values only

    def term(self, coefficient: Ratio, powers: Mapping[Atom, Ratio]) -> Terms:
        """Whole powers of a base go into the coefficient, so that equal terms look alike."""
        kept = {}
        for atom, exponent in powers.items():
            if atom.kind == "base":
                whole = int(exponent.offset.floor())
                sign = atom.argument == -1
                coefficient *= atom.argument ** (whole % 2 if sign else whole)
                exponent = self._without_even_part(exponent - whole) if sign else exponent - whole
            if exponent:
                kept[atom] = exponent
        return {frozenset(kept.items()): coefficient} if coefficient else {}

    def _without_even_part(self, exponent: Ratio) -> Ratio:
        if exponent.constant is not None:
            return exponent
        ring = exponent.ring
        whole, used = exponent.top // exponent.bottom, exponent.generators
        even = {
            monomial: 2 * (c / 2).floor()
            for monomial, c in whole.terms()
            if any(monomial[i] for i in used) and all(i in self.integers for i in used if monomial[i])
        }
        return exponent - Ratio(ring.from_dict(even))

    def add(self, *sums: Terms) -> Terms:
        total: Terms = {}
        for terms in sums:
            for powers, coefficient in terms.items():
                total[powers] = total[powers] + coefficient if powers in total else coefficient
        return {powers: coefficient for powers, coefficient in total.items() if coefficient}

    def multiply(self, first: Terms, second: Terms) -> Terms:
        if len(first) * len(second) > _MAX_TERMS:
            raise Stuck("there are too many terms")
        for plain, other in ((first, second), (second, first)):
            if len(plain) == 1 and (factor := plain.get(frozenset())):
                return other if factor == 1 else {powers: factor * c for powers, c in other.items()}
        products = []
        for powers, coefficient in first.items():
            for other_powers, c in second.items():
                merged = dict(powers)
                for atom, exponent in other_powers:
                    merged[atom] = merged[atom] + exponent if atom in merged else exponent
                products.append(self.term(coefficient * c, merged))
        return self.add(*products)

    def form(self, coefficient: Ratio | int, powers: Mapping[Atom, Ratio] | None = None) -> "Form":
        return Form(self, self.term(self.one * coefficient, powers or {}), {frozenset(): self.one})


@dataclass(frozen=True)
class Form:
    algebra: Algebra
    top: Terms
    bottom: Terms

    def __bool__(self) -> bool:
        return bool(self.top)

    def parts(self, terms: Terms) -> list["Form"]:
        """The terms of the numerator or of the denominator, each as a form."""
        return [self.algebra.form(coefficient, dict(powers)) for powers, coefficient in terms.items()]

    @property
    def ratios(self) -> list[Ratio]:
        """Every coefficient, argument and exponent in it."""
        terms = [*self.top.items(), *self.bottom.items()]
        return [c for _, c in terms] + [r for powers, _ in terms for atom, e in powers for r in (atom.argument, e)]

    @property
    def rational(self) -> Ratio | None:
        single = self.single
        return single[0] if single and not single[1] else None

    def __add__(self, other: "Form") -> "Form":
        a = self.algebra
        if self.bottom == other.bottom:
            return Form(a, a.add(self.top, other.top), self.bottom)
        top = a.add(a.multiply(self.top, other.bottom), a.multiply(other.top, self.bottom))
        return Form(a, top, a.multiply(self.bottom, other.bottom))

    def __neg__(self) -> "Form":
        return Form(self.algebra, {powers: -c for powers, c in self.top.items()}, self.bottom)

    def __sub__(self, other: "Form") -> "Form":
        return self + -other

    def __mul__(self, other: "Form") -> "Form":
        a = self.algebra
        return Form(a, a.multiply(self.top, other.top), a.multiply(self.bottom, other.bottom))

    def __truediv__(self, other: "Form") -> "Form":
        return self * other**-1

    def __pow__(self, exponent: int) -> "Form":
        a = self.algebra
        if exponent < 0 and not self:
            raise NoValue
        plain: Terms = {frozenset(): a.one}
        if self.bottom != plain:
            top, bottom = (Form(a, terms, plain) ** abs(exponent) for terms in (self.top, self.bottom))
            return top * bottom**-1 if exponent >= 0 else bottom * top**-1
        if len(self.top) == 1:
            [(powers, coefficient)] = self.top.items()
            return a.form(coefficient**exponent, {atom: power * exponent for atom, power in powers})
        if exponent < 0:
            return Form(a, plain, (self**-exponent).top)
        if exponent < 2:
            return self if exponent else a.form(1)
        root = self ** (exponent // 2)
        return root * root * self ** (exponent % 2)

    @property
    def single(self) -> tuple[Ratio, Powers] | None:
        """The coefficient and the powers, if this is one term."""
        if len(self.top) > 1 or (self and self.bottom != {frozenset(): self.algebra.one}):
            return None
        return next(((c, powers) for powers, c in self.top.items()), (self.algebra.one * 0, frozenset()))

    @property
    def key(self) -> tuple[frozenset[tuple[Powers, Ratio]], ...]:
        return frozenset(self.top.items()), frozenset(self.bottom.items())
