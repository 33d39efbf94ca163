"""Rational functions over Q, in lowest terms."""

import re
import zlib
from collections.abc import Callable
from functools import cache, cached_property, lru_cache, reduce
from typing import Any, TypeAlias

from flint import fmpq

Polynomial: TypeAlias = Any  # flint.fmpq_mpoly

_MAX_WORK = 2_000_000  # products of two monomials in one multiplication
_SHORT = 40  # terms, up to which a function is remembered
_MOST_REMEMBERED = 20_000


class Stuck(Exception):
    """The normal form does not reach this formula."""


def _product(first: Polynomial, second: Polynomial) -> Polynomial:
    if len(first) * len(second) > _MAX_WORK:
        raise Stuck("the polynomials grow too large")
    return first * second


@cache
def _one(ring: Any) -> Polynomial:
    return ring.constant(1)


@lru_cache(maxsize=2000)
def _number(ring: Any, p: int, q: int = 1) -> "Ratio":
    return Ratio(_one(ring) * fmpq(p, q))


@lru_cache(maxsize=_MOST_REMEMBERED)
def _shared(ring: Any, key: str) -> list["Ratio"]:
    """A place for the first function with this key, which then stands for those that equal it."""
    return []


def _remembered(operation: Callable[["Ratio", "Ratio"], "Ratio"]) -> Callable[["Ratio", Any], "Ratio"]:
    """Each goal has a normal form of its own, so the same short sums and products come up again and again."""
    known: dict[tuple[int, int], tuple[Ratio, Ratio, Ratio]] = {}  # with the operands, so that no other gets their id

    def applied(first: "Ratio", second: Any) -> "Ratio":
        if type(second) is not Ratio:
            second = _number(first.ring, int(second.numerator), int(second.denominator))
        if found := known.get(operands := (id(first), id(second))):
            return found[0]
        result = operation(first, second)
        if first.is_short and second.is_short and result.is_short:
            if len(known) > _MOST_REMEMBERED:
                known.clear()
            place = _shared(result.ring, result.key)
            place += [] if place else [result]
            known[operands] = (result := place[0]), first, second
        return result

    return applied


class Ratio:
    """Arithmetic mixes with ints and `fmpq`. Equal functions have equal `key`s."""

    def __init__(self, top: Polynomial, bottom: Polynomial = None) -> None:
        self.ring = top.context()
        if bottom is None:
            bottom = _one(self.ring)
        elif not bottom.is_one():
            common = top.gcd(bottom)
            common *= (bottom / common).leading_coefficient()
            top, bottom = top / common, bottom / common
        self.top, self.bottom = top, bottom
        self.is_short = len(top) + len(bottom) <= _SHORT

    @cached_property
    def key(self) -> str:
        return f"({self.top})/({self.bottom})"

    @cached_property
    def _hash(self) -> int:
        return zlib.crc32(self.key.encode())  # unlike that of a string, the same in every run, and so is each proof

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Ratio):
            return self is other or (self.ring is other.ring and self.top == other.top and self.bottom == other.bottom)
        return isinstance(other, int | fmpq) and self.constant == other

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    @property
    def numerator(self) -> "Ratio":
        return self if self.bottom.is_one() else Ratio(self.top)

    @property
    def denominator(self) -> "Ratio":
        return _number(self.ring, 1) if self.bottom.is_one() else Ratio(self.bottom)

    def __neg__(self) -> "Ratio":
        return self * -1

    @_remembered
    def __add__(self, other: "Ratio") -> "Ratio":
        if not (self and other):
            return self if self else other
        if self.bottom == other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        top = _product(self.top, other.bottom) + _product(other.top, self.bottom)
        return Ratio(top, _product(self.bottom, other.bottom))

    def __sub__(self, other: Any) -> "Ratio":
        negated: Ratio | int = -other
        return self + negated

    @_remembered
    def __mul__(self, other: "Ratio") -> "Ratio":
        if self.top.is_one() and self.bottom.is_one():
            return other
        return Ratio(_product(self.top, other.top), _product(self.bottom, other.bottom))

    @_remembered
    def __truediv__(self, other: "Ratio") -> "Ratio":
        return self * Ratio(other.bottom, other.top)

    def __pow__(self, exponent: int) -> "Ratio":
        if exponent < 0:
            return (_number(self.ring, 1) / self) ** -exponent
        if exponent < 2:
            return self if exponent else _number(self.ring, 1)
        sizes = (max(c.height_bits() - 1, p.total_degree() * 100) for p in (self.top, self.bottom) for c in p.coeffs())
        if exponent * max(sizes) > 200_000:
            raise Stuck("a power is too large")
        root = self ** (exponent // 2)
        return root * root * self ** (exponent % 2)

    @cached_property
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

    @lru_cache(maxsize=2000)  # noqa: B019
    def derivative(self, generator: int) -> "Ratio":
        top = self.top.derivative(generator) * self.bottom - self.top * self.bottom.derivative(generator)
        return Ratio(top, self.bottom * self.bottom)

    def coefficients(self, generator: int) -> list["Ratio"]:
        """Those of the numerator as a polynomial in one generator, from the constant up, each over the denominator."""
        x, rest, found = self.ring.gen(generator), self.top, []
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
