"""Rational functions over Q, in lowest terms."""

import re
import zlib
from functools import cache, cached_property, lru_cache, reduce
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


@cache
def _one(ring: Any) -> Polynomial:
    return ring.constant(1)


class Ratio:
    """Arithmetic mixes with ints and `fmpq`. Equal functions have equal `key`s."""

    def __init__(self, top: Polynomial, bottom: Polynomial = None) -> None:
        if bottom is None:
            bottom = _one(top.context())
        elif not bottom.is_one():
            common = top.gcd(bottom)
            common *= (bottom / common).leading_coefficient()
            top, bottom = top / common, bottom / common
        self.top, self.bottom = top, bottom

    @cached_property
    def key(self) -> str:
        return f"({self.top})/({self.bottom})"

    def __hash__(self) -> int:
        return zlib.crc32(self.key.encode())  # unlike that of a string, the same in every run, and so is each proof

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Ratio):
            return bool(
                self.top.context() is other.top.context() and self.top == other.top and self.bottom == other.bottom
            )
        return isinstance(other, int | fmpq) and self.constant == other

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def _lift(self, other: Any) -> "Ratio":
        return other if isinstance(other, Ratio) else Ratio(_one(self.top.context()) * other)

    @property
    def numerator(self) -> "Ratio":
        return self if self.bottom.is_one() else Ratio(self.top)

    @property
    def denominator(self) -> "Ratio":
        return Ratio(self.bottom)

    def __neg__(self) -> "Ratio":
        return Ratio(-self.top, self.bottom)

    def __add__(self, other: Any) -> "Ratio":
        other = self._lift(other)
        if not (self and other):
            return self if self else self._lift(other)
        if self.bottom == other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        top = _product(self.top, other.bottom) + _product(other.top, self.bottom)
        return Ratio(top, _product(self.bottom, other.bottom))

    def __sub__(self, other: Any) -> "Ratio":
        return self + -self._lift(other)

    def __mul__(self, other: Any) -> "Ratio":
        if self.top.is_one() and self.bottom.is_one():
            return self._lift(other)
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
        return self.top.leading_coefficient() if self.top.is_constant() and self.bottom.is_one() else None

    @cached_property
    def offset(self) -> Any:
        """The constant term of the polynomial part. It is linear, and adding 1 to the function adds 1 to it."""
        whole = self.top if self.bottom.is_one() else self.top // self.bottom
        return fmpq(whole[(0,) * whole.context().nvars()])

    @cached_property
    def generators(self) -> set[int]:
        return set(map(int, re.findall(r"x(\d+)", self.key)))  # much faster than asking for every degree

    def derivative(self, generator: int) -> "Ratio":
        top = self.top.derivative(generator) * self.bottom - self.top * self.bottom.derivative(generator)
        return Ratio(top, self.bottom * self.bottom)

    def coefficients(self, generator: int) -> list["Ratio"]:
        """Those of the numerator as a polynomial in one generator, from the constant up, each over the denominator."""
        x, rest, found = self.top.context().gen(generator), self.top, []
        while not rest.is_zero():
            rest, low = divmod(rest, x)
            found.append(Ratio(low, self.bottom))
        return found

    def degree(self, generator: int) -> int:
        return int(self.top.degrees()[generator] - self.bottom.degrees()[generator])

    def leading(self, generator: int) -> "Ratio":
        """The coefficient of the power that it grows like."""
        return self.numerator.coefficients(generator)[-1] / self.denominator.coefficients(generator)[-1]

    def at(self, generator: int, value: "Ratio") -> "Ratio":
        top, bottom = (
            reduce(lambda total, c: total * value + c, reversed(Ratio(p).coefficients(generator)), value * 0)
            for p in (self.top, self.bottom)
        )
        if not bottom:
            raise Stuck("a value is put at a pole")
        return top / bottom

    @lru_cache(maxsize=20_000)  # noqa: B019
    def factors(self) -> tuple[Any, list[tuple["Ratio", int]]]:
        """The rational content, and the irreducible factors with their signed multiplicities."""
        (above, upper), (below, lower) = self.top.factor(), self.bottom.factor()
        return above / below, [*((Ratio(p), int(m)) for p, m in upper), *((Ratio(p), -int(m)) for p, m in lower)]
