"""One generalized Stirling number with k sigma > n, by Cauchy's formula.

It is a multiple of the coefficient of t^n in (1 - (1 - t)^sigma)^k. With t = 1 - exp(w), the path may leave the unit
disc, in which `powering` needs the saddle point to lie.
"""

from dataclasses import dataclass

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import HALF, Ball, Exact, Value, midpoint
from finetti.numeric.calculus.paths import along, tolerance
from finetti.numeric.functions.gamma import gamma


def by_circuit(A: Arithmetic, n: int, k: int, sigma: Value, bits: int) -> Ball:
    phi, pi = _Coefficient(n, k, A.ball(sigma)), A.constant("pi")
    low, high = A.ball(HALF), A.ball(n.bit_length() + 1)
    for _ in range(n.bit_length() + 8):
        middle = ((low + high) / 2).mid()
        low, high = (middle, high) if phi.slope(middle) < 0 else (low, middle)
    # Just below pi, between two zeros of the integrand, and where neither logarithm keeps to its cut.
    height, left = pi * _height(midpoint(sigma)), -n.bit_length()
    points = [A.complex(low, 0), A.complex(low, height), A.complex(left, height), A.complex(left, 0)]
    value, error = along(A, phi, points, tolerance(A, phi, points, bits), bits)
    scale = gamma(A, fmpq(n + 1)) / (gamma(A, fmpq(k + 1)) * A.pow(sigma, fmpq(k)) * pi)
    return A.plus_minus(value.imag, error) * scale * (-1) ** (n - k)


def _height(sigma: Exact) -> Exact:
    def clearance(height: Exact) -> Exact:
        return abs(sigma * height - (sigma * height + HALF).floor())

    return max((1 - 1 / (16 * sigma), 1 - 3 / (16 * sigma)), key=clearance)


@dataclass(frozen=True)
class _Coefficient:
    """phi(w) = k log(exp(sigma w) - 1) - (n + 1) log(exp(w) - 1) + w. The branches do not matter to exp(phi)."""

    n: int
    k: int
    sigma: Ball

    def __call__(self, w: Ball) -> Ball:
        return ((w * self.sigma).exp() - 1).log() * self.k - (w.exp() - 1).log() * (self.n + 1) + w

    def slope(self, w: Ball) -> Ball:
        return _share(w * self.sigma) * (self.k * self.sigma) - _share(w) * (self.n + 1) + 1

    def bend(self, w: Ball) -> Ball:
        first, second = _share(w * self.sigma), _share(w)
        return first * (1 - first) * (self.k * self.sigma * self.sigma) - second * (1 - second) * (self.n + 1)


def _share(w: Ball) -> Ball:
    """exp(w) / (exp(w) - 1), in the form that is tight on a box."""
    return 1 / (1 - (-w).exp()) if w.real.mid() > 0 else 1 - 1 / (1 - w.exp())
