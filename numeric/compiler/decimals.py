"""Values as decimal text in which every digit is right."""

import math
from typing import Any

from flint import arb, fmpz
from mpmath import libmp

from finetti.numeric.arithmetic.values import Exact, Value, is_exact, magnitude, midpoint

_LONGEST_FRACTION = 60


def binary(x: Value, bits: int) -> Any:
    """A rational, or the middle of a ball, as mpmath's raw number of that many bits."""
    if is_exact(x):
        return libmp.from_rational(int(x.p), int(x.q), bits, "n")
    mantissa, exponent = x.mid().man_exp()
    return libmp.from_man_exp(int(mantissa), int(exponent), bits, "n")


def formatted(negative: bool, figures: str, exponent: int) -> str:
    """`figures` times 10^exponent, where the point comes after the first figure."""
    sign = "-" if negative else ""
    if -5 <= exponent < 0:
        return f"{sign}0.{'0' * (-exponent - 1)}{figures}"
    point, suffix = (
        (exponent + 1, "") if 0 <= exponent < len(figures) else (1, f"e{'+' * (exponent > 0)}{fmpz(exponent)}")
    )
    return f"{sign}{figures[:point]}{'.' * (point < len(figures))}{figures[point:]}{suffix}"


def _nearest(x: Exact) -> Any:
    """Ties go to the even integer. `fmpq.round` takes quadratic time, in Python's own gcd."""
    whole, rest = divmod(2 * x.p + x.q, 2 * x.q)
    return whole if rest else whole - whole % 2


def _rounded_rational(x: Exact, digits: int) -> str:
    size = abs(x)
    exponent = math.floor((magnitude(x) - 2) * math.log10(2)) - 1
    while True:
        shift = digits - 1 - exponent
        figures = str(_nearest(size * fmpz(10) ** shift if shift >= 0 else size / fmpz(10) ** -shift))
        if len(figures) <= digits:
            return formatted(x < 0, figures, exponent)
        exponent += 1


def _rounded_binary(raw: Any, digits: int) -> str:
    """Any exponent, however large: the power of 10 is divided out with ample guard bits."""
    negative, _, exponent, bits = raw
    wide = 4 * digits + bits + 2 * int(exponent).bit_length() + 64
    ln10, size = libmp.mpf_ln10(wide), libmp.mpf_abs(raw)
    tens = int(libmp.to_int(libmp.mpf_div(libmp.mpf_log(size, wide), ln10, wide), "f")) - 1
    while True:
        power = libmp.mpf_exp(libmp.mpf_mul(libmp.from_int(digits - 1 - tens), ln10, wide), wide)
        figures = str(fmpz(int(libmp.to_int(libmp.mpf_mul(size, power, wide), "n"))))
        if len(figures) <= digits:
            return formatted(bool(negative), figures, tens)
        tens += 1


def decimal(x: Value, digits: int) -> str:
    """A rational, or the middle of a ball, rounded to that many significant digits."""
    if is_exact(x) or abs(magnitude(x.mid())) < 1 << 20:
        return _rounded_rational(middle, digits) if (middle := midpoint(x)) else "0"
    return _rounded_binary(binary(x, 4 * digits + 200), digits)


def rounds_alike(x: Value, digits: int) -> bool:
    """Whether every point of the ball has the same decimal. Call it at the precision that made the ball."""
    return is_exact(x) or _plainly_alike(x, digits) or decimal(x.lower(), digits) == decimal(x.upper(), digits)


def _plainly_alike(x: Value, digits: int) -> bool:
    """Without writing a decimal out. Balls decide it; the float only proposes where the first figure stands."""
    if type(x) is not arb or not 1e-300 < (size := abs(float(x))) < 1e300:
        return False
    share = abs(x) / arb(10) ** math.floor(math.log10(size))
    return bool(1 < share < 10 and (share * arb(10) ** (digits - 1) + 0.5).floor().is_exact())


def power_of_ten_above(x: Value) -> str:
    return f"1e{fmpz(-(-magnitude(x) * (30103 if magnitude(x) > 0 else 30102) // 100000))}"


def fraction(x: Value) -> str | None:
    """An exact value as text, if that is short enough to read."""
    return str(x) if is_exact(x) and x.height_bits() < 2 * _LONGEST_FRACTION else None
