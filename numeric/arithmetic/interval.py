"""Balls for the mpmath back end: mpmath's interval arithmetic under the method names of python-flint's `arb`."""

from collections.abc import Callable
from typing import Any

import mpmath
from flint import fmpq, fmpz
from mpmath import libmp
from mpmath.libmp import fzero, libmpi, round_ceiling, round_floor

from finetti.numeric.arithmetic.values import Imprecise

# Our own context, so that the caller's `mp.dps` is never touched. Its precision is that of every interval.
CONTEXT = mpmath.MPContext()

_LARGEST_ARGUMENT = 1 << 16  # log2 of the largest argument of exp or sin: reducing it takes that many bits
_TOO_LARGE = "too large (the limit is 10^19000)"


def _bits(x: Any) -> int:
    return int(x[2] + x[3]) if x[1] else 0


def _binary(operation: Callable[..., Any], reflected: bool = False) -> Callable[["Interval", Any], "Interval"]:
    def method(self: "Interval", other: Any) -> Any:
        if not isinstance(other, _REAL):
            return NotImplemented
        first, second = self.ends, Interval.of(other).ends
        return Interval(operation(*((second, first) if reflected else (first, second)), CONTEXT.prec))

    return method


def _divide(top: Any, bottom: Any, prec: int) -> Any:
    if libmp.mpf_sign(bottom[0]) * libmp.mpf_sign(bottom[1]) <= 0:
        raise Imprecise("a divisor cannot be told from 0")
    return libmpi.mpi_div(top, bottom, prec)


def _exp(x: Any, prec: int) -> Any:
    """mpmath raises e to a large whole exponent by squaring. Taking out a power of 2 first is far quicker."""
    if _bits(x) < 20:
        return libmp.mpf_exp(x, prec)
    wide = prec + _bits(x) + 20
    twos = int(libmp.to_int(libmp.mpf_div(x, libmp.mpf_ln2(wide), wide)))
    rest = libmp.mpf_sub(x, libmp.mpf_mul_int(libmp.mpf_ln2(wide), twos, wide), wide)
    return libmp.mpf_shift(libmp.mpf_exp(rest, prec), twos)


def _rational(p: int, q: int, prec: int) -> tuple[Any, Any]:
    shift = prec + q.bit_length() - p.bit_length()
    whole, rest = divmod(libmp.MPZ(p) << shift, q) if shift >= 0 else divmod(p, libmp.MPZ(q) << -shift)
    low = libmp.from_man_exp(whole, -shift)
    return low, libmp.from_man_exp(whole + 1, -shift) if rest else low


class Interval:
    __slots__ = ("ends",)

    def __init__(self, ends: tuple[Any, Any]) -> None:
        self.ends = ends

    @staticmethod
    def of(x: Any) -> "Interval":
        if type(x) is Interval:
            return x
        if type(x) is fmpq:
            return Interval(_rational(int(x.p), int(x.q), CONTEXT.prec))
        return Interval.point(libmp.from_int(int(x)))

    @staticmethod
    def point(x: Any) -> "Interval":
        return Interval((x, x))

    __add__ = __radd__ = _binary(libmpi.mpi_add)
    __mul__ = __rmul__ = _binary(libmpi.mpi_mul)
    __sub__, __rsub__ = _binary(libmpi.mpi_sub), _binary(libmpi.mpi_sub, reflected=True)
    __truediv__, __rtruediv__ = _binary(_divide), _binary(_divide, reflected=True)

    def __pow__(self, exponent: int) -> "Interval":
        return Interval(libmpi.mpi_pow_int(self.ends, exponent, CONTEXT.prec))

    def __neg__(self) -> "Interval":
        return Interval(libmpi.mpi_neg(self.ends))

    def __abs__(self) -> "Interval":
        return Interval(libmpi.mpi_abs(self.ends))

    def __lt__(self, other: Any) -> bool:
        return bool(libmp.mpf_lt(self.ends[1], Interval.of(other).ends[0]))

    def __le__(self, other: Any) -> bool:
        return bool(libmp.mpf_le(self.ends[1], Interval.of(other).ends[0]))

    def __gt__(self, other: Any) -> bool:
        return Interval.of(other) < self

    def __ge__(self, other: Any) -> bool:
        return Interval.of(other) <= self

    def __float__(self) -> float:
        return float(libmp.to_float(self.mid().ends[0]))

    def __repr__(self) -> str:
        return str(libmpi.mpi_str(self.ends, 60))

    @property
    def real(self) -> "Interval":
        return self

    def mid(self) -> "Interval":
        if self.is_exact():
            return self
        return Interval.point(libmp.mpf_shift(libmp.mpf_add(*self.ends, self._width() + 4), -1))

    def rad(self) -> "Interval":
        """Slightly more than half the width, to cover the rounding of `mid`."""
        width = libmp.mpf_sub(self.ends[1], self.ends[0], 30, round_ceiling)
        return Interval.point(libmp.mpf_mul(width, libmp.from_man_exp(5, -3), 30, round_ceiling))

    def _width(self) -> int:
        """Bits enough to tell the two ends apart."""
        low, high = self.ends
        size = max(_bits(end) for end in (low, high) if end[1])
        return max(30, size - _bits(libmp.mpf_sub(high, low, 30)) + 4)

    def lower(self) -> "Interval":
        return Interval.point(self.ends[0])

    def upper(self) -> "Interval":
        return Interval.point(self.ends[1])

    def abs_lower(self) -> "Interval":
        return abs(self).lower()

    def abs_upper(self) -> "Interval":
        return abs(self).upper()

    def man_exp(self) -> tuple[Any, int]:
        sign, mantissa, exponent, _ = self.ends[0]
        return fmpz(int(-mantissa if sign else mantissa)), int(exponent)

    def rel_accuracy_bits(self) -> int:
        low, high = self.ends
        if low == high:
            return 1 << 40
        return min(_bits(low), _bits(high)) - _bits(libmp.mpf_sub(high, low, 30)) - 1 if low[1] and high[1] else 0

    def is_exact(self) -> bool:
        return bool(self.ends[0] == self.ends[1])

    def is_zero(self) -> bool:
        return self.ends == (fzero, fzero)

    def contains_integer(self) -> bool:
        return bool(libmp.mpf_le(libmp.mpf_ceil(self.ends[0]), self.ends[1]))

    def union(self, other: "Interval") -> "Interval":
        return Interval(libmpi.mpf_min_max([*self.ends, *other.ends]))

    def _moderate(self) -> "Interval":
        if max(map(_bits, self.ends)) > _LARGEST_ARGUMENT:
            raise Imprecise(f"the argument of an exponential or a sine is {_TOO_LARGE}")
        return self

    def _through(self, function: Callable[..., Any], slope: Callable[[Any, Any], Any]) -> "Interval":
        """The function at the lower end, widened by the width times a bound on the slope, and by a few last bits."""
        low, high = self.ends
        value = function(low, CONTEXT.prec + 10)
        error = libmp.mpf_shift(libmp.mpf_abs(value), -CONTEXT.prec)
        if low != high:
            spread = libmp.mpf_mul(libmp.mpf_sub(high, low, 30, round_ceiling), slope(low, value), 30, round_ceiling)
            error = libmp.mpf_add(error, spread, 30, round_ceiling)
        prec = CONTEXT.prec + 10
        return Interval(
            (libmp.mpf_sub(value, error, prec, round_floor), libmp.mpf_add(value, error, prec, round_ceiling))
        )

    def _ends(self) -> tuple["Interval", "Interval"] | None:
        """Both ends of an interval so wide that a monotone function is better taken at each."""
        if self.is_exact() or _bits(libmp.mpf_sub(self.ends[1], self.ends[0], 30)) < -8:
            return None
        return self.lower(), self.upper()

    def exp(self) -> "Interval":
        limit = min(_LARGEST_ARGUMENT - 1, 2 * CONTEXT.prec)
        if _bits(self.ends[1]) > limit:
            if not self < 0:
                raise Imprecise(f"the logarithm of a number is {_TOO_LARGE}")
            return Interval((fzero, libmp.from_man_exp(1, -(1 << limit))))
        if ends := self._ends():
            return ends[0].exp().union(ends[1].exp())
        return self._moderate()._through(_exp, lambda _, value: libmp.mpf_shift(value, 1))

    def log(self) -> "Interval":
        if not self > 0:
            raise Imprecise("the argument of a logarithm cannot be told from 0")
        if self.rel_accuracy_bits() < 8:
            return self.lower().log().union(self.upper().log())
        return self._through(libmp.mpf_log, lambda low, _: libmp.mpf_div(libmp.fone, low, 30, round_ceiling))

    def sin(self) -> "Interval":
        return self._moderate()._through(libmp.mpf_sin, lambda *_: libmp.fone)

    def cos(self) -> "Interval":
        return self._moderate()._through(libmp.mpf_cos, lambda *_: libmp.fone)


_REAL = (Interval, fmpq, int, fmpz, type(libmp.MPZ(0)))
