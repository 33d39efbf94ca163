"""One generalized Stirling number far down the triangle, as a coefficient of a power.

S(n, k) is n!/k! times the coefficient of t^(n - k) in g(t)^k, where g is the sum of (1 - sigma)_j t^j / (j + 1)!. With
t scaled to the saddle point, that coefficient is among the largest, so integers of a fixed size carry it.
"""

import math
from typing import NamedTuple

from flint import fmpq, fmpz_poly

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import Ball, Exact, Value, magnitude, midpoint, two_to
from finetti.numeric.functions.gamma import gamma


class _Series(NamedTuple):
    """2^shift times a polynomial. `norm` is the sum of the sizes of its coefficients, and `error` of their errors."""

    poly: fmpz_poly
    shift: int
    norm: int
    error: int

    def times(self, other: "_Series", length: int, bits: int) -> "_Series":
        product = [*map(int, (self.poly * other.poly).coeffs()[:length])]
        error = self.norm * other.error + self.error * (other.norm + other.error)
        dropped = max(0, max(map(int.bit_length, product), default=0) - bits, error.bit_length() - bits)
        coefficients = [c >> dropped for c in product]
        return _series(coefficients, self.shift + other.shift + dropped, (error >> dropped) + 1 + len(coefficients))


def _series(coefficients: list[int], shift: int, error: int) -> _Series:
    return _Series(fmpz_poly(coefficients), shift, sum(map(abs, coefficients)), error)


def saddle(n: int, k: int, sigma: Value) -> Exact | None:
    """About |t| at the saddle point t = 1 - exp(-u); None if it is not in the unit disc, as can be for sigma > 1."""
    scale = two_to(max(0, magnitude(sigma)))  # u is measured in units of 1/scale, so that floats reach any sigma
    rate, unit = float(midpoint(sigma) / scale), float(1 / scale)
    way = -1 if sigma > 1 else 1

    def mean(u: float) -> float:
        return _growth(unit * u) / _growth(min(rate * u, 600))

    low, high = 1e-9, 40 / max(unit, 1e-9) if way > 0 else math.log(2) / max(unit, 1e-9)
    if way < 0 and mean(-high) * k < n:
        return None
    for _ in range(50):
        middle = math.sqrt(low * high)
        low, high = (middle, high) if mean(way * middle) * k < n else (low, middle)
    return fmpq(*(low * _growth(-way * unit * low)).as_integer_ratio()) / scale


def _growth(x: float) -> float:
    return math.expm1(x) / x if x else 1.0


def by_powering(A: Arithmetic, n: int, k: int, sigma: Value, tilt: Exact) -> Ball:
    length, bits = n - k + 1, A.prec + 2 * n.bit_length() + max(0, -magnitude(1 - sigma))
    with A.at(bits + 32, 0):
        term, step, error, coefficients = A.power_of_two(bits), A.ball(tilt), A.ball(length), []
        for j in range(length):
            A.tick()
            small = magnitude(term) < 0
            coefficients.append(0 if small else int(midpoint(term).floor()))
            error += term.rad()
            term = term * step * (j + 1 - sigma) / (j + 2)
        power = base = _series(coefficients, -bits, int(midpoint(error.upper()).ceil()))
        for digit in f"{k:b}"[1:]:
            A.tick()
            power = power.times(power, length, bits)
            power = power.times(base, length, bits) if digit == "1" else power
        coefficient = A.plus_minus(power.poly[n - k], power.error) * A.power_of_two(power.shift)
        return coefficient / step ** (n - k) * gamma(A, fmpq(n + 1)) / gamma(A, fmpq(k + 1))
