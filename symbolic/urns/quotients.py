"""Rational functions on FLINT, where SymPy's take minutes. Unlike the prover's, they have no limit on their size."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any, NamedTuple

import sympy
from flint import fmpz_mpoly_ctx

from finetti.symbolic.formula.nodes import Formula


class _Field(NamedTuple):
    atoms: Sequence[Formula]
    lines: dict[str, Any]


class Quotient:
    """In lowest terms. The atoms count as independent, so quotients that differ may still have equal values."""

    def __init__(self, top: Any, bottom: Any, field: _Field) -> None:
        common = top.gcd(bottom) * (1 if bottom.leading_coefficient() > 0 else -1)
        self.top, self.bottom, self.field = top / common, bottom / common, field

    def __hash__(self) -> int:
        return hash((str(self.top), str(self.bottom)))

    def __eq__(self, other: Any) -> bool:
        top, bottom = _parts(other)
        return bool((self.top - top).is_zero() and (self.bottom - bottom).is_zero())

    def __add__(self, other: Any) -> "Quotient":
        top, bottom = _parts(other)
        common = self.bottom.gcd(self.bottom * 0 + bottom)  # the terms of a law share most of their denominators
        own, rest = self.bottom / common, (self.bottom * 0 + bottom) / common
        return Quotient(self.top * rest + top * own, self.bottom * rest, self.field)

    def __mul__(self, other: Any) -> "Quotient":
        top, bottom = _parts(other)
        return Quotient(self.top * top, self.bottom * bottom, self.field)

    def __truediv__(self, other: Any) -> "Quotient":
        top, bottom = _parts(other)
        for polynomial in (self.top, self.top * 0 + top):
            if polynomial.total_degree() == 1:
                line = polynomial.factor()[1][0][0]
                self.field.lines[str(line)] = line
        return Quotient(self.top * bottom, self.bottom * top, self.field)

    def __rtruediv__(self, other: int) -> "Quotient":
        return Quotient(self.bottom * other, self.top, self.field)

    def __sub__(self, other: Any) -> "Quotient":
        return self.__add__(other * -1)

    def __rsub__(self, other: int) -> "Quotient":
        return self * -1 + other

    def __pow__(self, exponent: int) -> "Quotient":
        return Quotient(self.top**exponent, self.bottom**exponent, self.field)

    __radd__, __rmul__ = __add__, __mul__

    def _expanded(self, polynomial: Any) -> Formula:
        terms = ((int(c), zip(self.field.atoms, map(int, powers), strict=False)) for powers, c in polynomial.terms())
        return sympy.Add(*(sympy.Mul(c, *(atom**power for atom, power in pairs)) for c, pairs in terms))

    def _factored(self, polynomial: Any) -> list[Formula]:
        """The linear factors that were met go first: FLINT takes exponential time over a product of dozens."""
        found = []
        for line in self.field.lines.values():
            while not polynomial.is_constant() and (polynomial % line).is_zero():
                polynomial /= line
                found.append(self._expanded(line))
        content, rest = polynomial.factor()
        return [sympy.Integer(int(content)), *found, *(self._expanded(p) ** int(m) for p, m in rest)]

    def as_expr(self) -> Formula:
        return sympy.Mul(*self._factored(self.top), *(1 / factor for factor in self._factored(self.bottom)))


def _parts(number: Any) -> tuple[Any, Any]:
    return (number.top, number.bottom) if isinstance(number, Quotient) else (number, 1)


def _atoms(value: Formula) -> Iterator[Formula]:
    if value.is_Add or value.is_Mul or (value.is_Pow and value.exp.is_Integer):
        for part in value.args:
            yield from _atoms(part)
    elif not value.is_Rational:
        yield value


def quotients(values: Sequence[Formula]) -> list[Quotient]:
    atoms = sorted({atom for value in values for atom in _atoms(value)}, key=str)
    ring = fmpz_mpoly_ctx.get(("x", len(atoms) or 1), "lex")
    field = _Field(atoms, {})

    def converted(value: Formula) -> Any:
        if value.is_Rational:
            return Quotient(ring.constant(value.p), ring.constant(value.q), field)
        if value in atoms:
            return Quotient(ring.gen(atoms.index(value)), ring.constant(1), field)
        if value.is_Pow:
            power = converted(value.base) ** abs(int(value.exp))
            return power if value.exp > 0 else 1 / power
        parts = map(converted, value.args)
        return sum(parts) if value.is_Add else prod(parts)

    return [*map(converted, values)]
