"""What a compiled formula computes with.

A value is an exact rational (`fmpq`), a ball that contains a real number, or an `Infinite`. The balls of both
back ends have the methods of python-flint's `arb`, so an algorithm is written once. Comparing two balls gives
True only when that holds for all their points.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

from flint import fmpq, fmpz

Ball: TypeAlias = Any
Value: TypeAlias = Any
Exact: TypeAlias = Any

ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)


class Imprecise(ArithmeticError):
    """A ball is too wide for the next step. More precision may help."""


@dataclass(frozen=True)
class Infinite:
    """A pole or a divergence. `sign` is 0 unless it runs off to one side.

    Dividing by it gives 0 only if it is `invertible`: 1/gamma(0) is 0, but 1/(1/0) has no value.
    """

    sign: int
    reason: str
    invertible: bool


INFINITY = Infinite(1, "oo is not a number", True)


def is_exact(x: Value) -> bool:
    return type(x) is fmpq


def is_integer(x: Value) -> bool:
    return type(x) is fmpq and x.q == 1


def is_nonpositive_integer(x: Value) -> bool:
    return type(x) is fmpq and x.q == 1 and bool(x.p <= 0)


def is_zero(x: Value) -> bool:
    return type(x) is fmpq and not x


def flattened(args: tuple[Any, ...]) -> list[Value]:
    """The arguments of a library function, with the parameter lists of `hyper` spread out."""
    return [x for arg in args for x in (arg if isinstance(arg, list) else [arg])]


def two_to(exponent: int) -> Exact:
    if abs(exponent) > 1 << 24:
        raise Imprecise("a number is too large or too small to be written out")
    return (_kept_power if abs(exponent) < 4096 else _power)(exponent)


def _power(exponent: int) -> Exact:
    return fmpq(fmpz(1) << exponent) if exponent >= 0 else fmpq(1, fmpz(1) << -exponent)


_kept_power = lru_cache(maxsize=None)(_power)


def midpoint(x: Value) -> Exact:
    if is_exact(x):
        return x
    mantissa, exponent = x.mid().man_exp()
    return mantissa * two_to(int(exponent))


def magnitude(x: Value) -> int:
    """About log2 |x|, from above; 0 for 0."""
    if type(x) is fmpq:
        return int(x.p.bit_length() - x.q.bit_length() + 1) if x else 0
    mantissa, exponent = x.abs_upper().man_exp()
    return int(mantissa.bit_length() + exponent)


def accuracy(x: Value) -> int:
    """How many leading bits are known; huge for an exact value, and 0 if the sign may be open."""
    bits: int = 1 << 40 if type(x) is fmpq else x.rel_accuracy_bits()
    return 0 if bits < 0 else bits if bits < 1 << 40 else 1 << 40


def simplest_between(low: Exact, high: Exact) -> Exact:
    """The rational of least denominator in [low, high], by continued fractions."""
    if low <= 0 <= high:
        return ZERO
    if high < 0:
        return -simplest_between(-high, -low)
    p, q, p_before, q_before = fmpz(1), fmpz(0), fmpz(0), fmpz(1)
    while low.ceil() > high:
        whole = low.floor()
        p, q, p_before, q_before = whole * p + p_before, whole * q + q_before, p, q
        low, high = 1 / (high - whole), 1 / (low - whole)
    return fmpq(low.ceil() * p + p_before, low.ceil() * q + q_before)
