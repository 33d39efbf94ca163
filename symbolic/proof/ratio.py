"""Rational functions over Q, in lowest terms."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeAlias

from flint import fmpq

Polynomial: TypeAlias = Any  # flint.fmpq_mpoly

_MAX_WORK = 2_000_000  # products of two monomials in one multiplication


class Stuck(Exception):
    """The normal form does not reach this formula."""


def _product(first: Polynomial, second: Polynomial) -> Polynomial:
    if len(first) * len(second) > _MAX_WORK:
        raise Stuck("the polynomials grow too large")
    return first * second


class Ratio:
    """Arithmetic mixes with ints and `fmpq`. Equal functions have equal `key`s."""

    def __init__(self, top: Polynomial, bottom: Polynomial = None) -> None:
        if bottom is None:
            bottom = top.context().constant(1)
        elif not bottom.is_one():
            common = top.gcd(bottom)
            common *= (bottom / common).leading_coefficient()
            top, bottom = top / common, bottom / common
        self.top, self.bottom = top, bottom

    @cached_property
    def key(self) -> str:
        return f"({self.top})/({self.bottom})"

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        other = self._lift(other)
        return bool(self.top == other.top and self.bottom == other.bottom)

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def _lift(self, other: Any) -> "Ratio":
        return other if isinstance(other, Ratio) else Ratio(self.top.context().constant(other))

    def __neg__(self) -> "Ratio":
        return Ratio(-self.top, self.bottom)

    def __add__(self, other: Any) -> "Ratio":
        other = self._lift(other)
        if self.bottom == other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        top = _product(self.top, other.bottom) + _product(other.top, self.bottom)
        return Ratio(top, _product(self.bottom, other.bottom))

    def __sub__(self, other: Any) -> "Ratio":
        return self + -self._lift(other)

    def __mul__(self, other: Any) -> "Ratio":
        other = self._lift(other)
        return Ratio(_product(self.top, other.top), _product(self.bottom, other.bottom))

    def __truediv__(self, other: Any) -> "Ratio":
        other = self._lift(other)
        return self * Ratio(other.bottom, other.top)

    def __pow__(self, exponent: int) -> "Ratio":
        if exponent < 0:
            return Ratio(self.bottom, self.top) ** -exponent
        if exponent < 2:
            return self if exponent else self._lift(1)
        sizes = (max(c.height_bits() - 1, p.total_degree() * 100) for p in (self.top, self.bottom) for c in p.coeffs())
        if exponent * max(sizes) > 200_000:
            raise Stuck("a power is too large")
        root = self ** (exponent // 2)
        return root * root * self ** (exponent % 2)

    @property
    def constant(self) -> Any:
        """The value as an `fmpq`, or None if it depends on a generator."""
        return self.offset if self.top.is_constant() and self.bottom.is_one() else None

    @property
    def offset(self) -> Any:
        """The constant term of the polynomial part. It is linear, and adding 1 to the function adds 1 to it."""
        whole = self.top // self.bottom
        return fmpq(whole[(0,) * whole.context().nvars()])

    @property
    def generators(self) -> set[int]:
        return {i for p in (self.top, self.bottom) for i, degree in enumerate(p.degrees()) if degree > 0}

    def derivative(self, generator: int) -> "Ratio":
        top = self.top.derivative(generator) * self.bottom - self.top * self.bottom.derivative(generator)
        return Ratio(top, self.bottom * self.bottom)

    def factors(self) -> tuple[Any, Iterator[tuple["Ratio", int]]]:
        """The rational content, and the irreducible factors with their signed multiplicities."""
        (above, upper), (below, lower) = self.top.factor(), self.bottom.factor()
        signed = [*((p, int(m)) for p, m in upper), *((p, -int(m)) for p, m in lower)]
        return above / below, ((Ratio(p), m) for p, m in signed)
