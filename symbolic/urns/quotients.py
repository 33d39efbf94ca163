"""Rational functions on FLINT, where SymPy's take minutes. Unlike the prover's, they have no limit on their size."""

from collections.abc import Sequence
from typing import Any

import sympy
from flint import fmpz_mpoly_ctx
from sympy.polys.fields import sfield

from finetti.symbolic.formula.nodes import Formula


class Quotient:
    """In lowest terms. The `atoms` count as independent, so quotients that differ may still have equal values."""

    def __init__(self, top: Any, bottom: Any, atoms: Sequence[Formula]) -> None:
        common = top.gcd(bottom) * (1 if bottom.leading_coefficient() > 0 else -1)
        self.top, self.bottom, self.atoms = top / common, bottom / common, atoms

    def __hash__(self) -> int:
        return hash((str(self.top), str(self.bottom)))

    def __eq__(self, other: Any) -> bool:
        top, bottom = _parts(other)
        return bool((self.top - top).is_zero() and (self.bottom - bottom).is_zero())

    def __add__(self, other: Any) -> "Quotient":
        top, bottom = _parts(other)
        return Quotient(self.top * bottom + top * self.bottom, self.bottom * bottom, self.atoms)

    def __mul__(self, other: Any) -> "Quotient":
        top, bottom = _parts(other)
        return Quotient(self.top * top, self.bottom * bottom, self.atoms)

    def __truediv__(self, other: Any) -> "Quotient":
        top, bottom = _parts(other)
        return Quotient(self.top * bottom, self.bottom * top, self.atoms)

    def __rtruediv__(self, other: int) -> "Quotient":
        return Quotient(self.bottom * other, self.top, self.atoms)

    def __sub__(self, other: Any) -> "Quotient":
        return self.__add__(other * -1)

    def __rsub__(self, other: int) -> "Quotient":
        return self * -1 + other

    def __pow__(self, exponent: int) -> "Quotient":
        return Quotient(self.top**exponent, self.bottom**exponent, self.atoms)

    __radd__, __rmul__ = __add__, __mul__

    def _expanded(self, polynomial: Any) -> Formula:
        terms = ((int(c), zip(self.atoms, map(int, powers), strict=False)) for powers, c in polynomial.terms())
        return sympy.Add(*(sympy.Mul(c, *(atom**power for atom, power in pairs)) for c, pairs in terms))

    def as_expr(self) -> Formula:
        """Factored."""
        (above, upper), (below, lower) = self.top.factor(), self.bottom.factor()
        factors = [self._expanded(p) ** (sign * int(m)) for sign, part in ((1, upper), (-1, lower)) for p, m in part]
        return sympy.Mul(sympy.Rational(int(above), int(below)), *factors)


def _parts(number: Any) -> tuple[Any, Any]:
    return (number.top, number.bottom) if isinstance(number, Quotient) else (number, 1)


def quotients(values: Sequence[Formula]) -> list[Quotient]:
    field, fractions = sfield([*values], domain=sympy.ZZ)
    ring = fmpz_mpoly_ctx.get(("x", len(field.symbols)), "lex")

    def converted(polynomial: Any) -> Any:
        return ring.from_dict({powers: int(c) for powers, c in polynomial.items()})

    return [Quotient(converted(part.numer), converted(part.denom), field.symbols) for part in fractions]
