"""The Mittag-Leffler function: its series, or else Hankel's integral and the residues to the right of the path."""

from dataclasses import dataclass

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import (
    HALF,
    ONE,
    ZERO,
    Ball,
    Exact,
    Imprecise,
    Value,
    accuracy,
    is_integer,
    is_zero,
    magnitude,
    midpoint,
)
from finetti.numeric.calculus.paths import along, tolerance
from finetti.numeric.functions.elementary import cos, cos_pi, exp, oscillating, sin_pi
from finetti.numeric.functions.gamma_series import gamma_series
from finetti.numeric.functions.wright import spare_bits
from finetti.symbolic.errors import Undefined


@oscillating(lambda A, alpha, z: A.pow(-z, 1 / alpha) if alpha >= 2 and z < 0 else None)
def mittag_leffler(A: Arithmetic, alpha: Value, z: Value) -> Value:
    if A.sign(alpha) <= 0:
        raise Undefined("the first argument of mittag_leffler must be above 0")
    if is_zero(alpha - 1) or A.ball(z).abs_upper().is_zero():
        return exp(A, z)
    bits = A.prec
    if (value := gamma_series(A, alpha, ONE, z, False, bits)) is not None:
        return value
    real = A.on_the_line(z)
    if min(accuracy(alpha), accuracy(z)) < 20:
        raise Imprecise("an argument of mittag_leffler is not known well enough")
    extra = min(int((max(0, magnitude(z)) / midpoint(alpha)).ceil()), spare_bits(A))
    with real.at(bits + extra + abs(magnitude(alpha)) + 40):
        return _Hankel(real, alpha, z, int(z < 0)).total(bits)


@dataclass(frozen=True)
class _Hankel:
    """exp(phi(w)) = exp(exp(w) + alpha w) / (exp(alpha w) - z). Its poles all have the real part log|z| / alpha, and
    the imaginary parts pi (turn + 2 m) / alpha."""

    A: Arithmetic
    alpha: Value
    z: Value
    turn: int  # the argument of z, over pi

    def __call__(self, w: Ball) -> Ball:
        return w.exp() - (1 - self._quotient(w)).log()

    def slope(self, w: Ball) -> Ball:
        return w.exp() + self._share(w) * self.alpha

    def bend(self, w: Ball) -> Ball:
        share = self._share(w)
        return w.exp() + share * (share - 1) * (self.alpha * self.alpha)

    def _quotient(self, w: Ball) -> Ball:
        return (w * -self.alpha).exp() * self.z

    def _share(self, w: Ball) -> Ball:
        return 1 / (1 - (w * self.alpha).exp() / self.z)

    def _clearance(self, height: Exact) -> Value:
        """The angle between z and exp(alpha w), over pi, where w has the imaginary part pi times this height."""
        angle = self.alpha * height - self.turn
        return abs(angle - 2 * ((midpoint(angle) + 1) / 2).floor())

    def total(self, bits: int) -> Ball:
        A, alpha = self.A, self.alpha
        level = abs(A.ball(self.z)).log() / alpha
        if is_integer(alpha):  # there is no cut, and so no integral
            return self._residues(level, ONE)
        height = max(
            (ONE, 1 - HALF / max(midpoint(alpha), 2)), key=lambda h: min(midpoint(self._clearance(h)), HALF / 2)
        )
        if not self._clearance(height) > 0 or not level.rad() * 4 < 1 + abs(level) / 4:
            raise Imprecise("a pole cannot be told from the path of an integral")
        start = 2 if abs(level.mid()) < 1 else 0
        residues = self._residues(level, height) if A.sign(level - start) > 0 else A.ball(0)
        points = [A.complex(start, 0), A.complex(start, A.constant("pi") * height)]
        floor = tolerance(A, self, points, bits)
        if residues.abs_lower() > 0:
            floor = max(floor, (residues.abs_lower().log() - bits).mid())
        while not self._ends_at(points[-1].real, height, floor):
            points.append(points[-1] + 1)
        value, error = along(A, self, points, floor, bits)
        return residues + A.plus_minus(value.imag, error + floor.exp()) / A.constant("pi")

    def _residues(self, level: Ball, height: Exact) -> Ball:
        A, radius, total = self.A, level.exp(), self.A.ball(0)
        last = int(midpoint(self.alpha * height).floor())
        A.afford(last, "mittag_leffler with so large a first argument", 10**6)
        for m in range(self.turn, last + 1, 2):
            A.tick()
            angle = A.div(fmpq(m), self.alpha)
            size = exp(A, A.mul(radius, cos_pi(A, angle))) / (2 if is_integer(angle) else 1)  # a real pole has no twin
            phase = A.mul(radius, sin_pi(A, angle))
            total += A.mul(size, cos(A, phase)) if magnitude(phase) < A.prec else A.plus_minus(ZERO, size)
        return 2 * total / self.alpha

    def _ends_at(self, x: Ball, height: Exact, floor: Ball) -> bool:
        """Whether the horizontal ray from x on adds less than exp(floor)."""
        A, clearance = self.A, self._clearance(height)
        gap = abs(A.ball(self.z)) * (ONE if clearance > HALF else sin_pi(A, clearance))  # from z to exp(alpha w)
        fall = -x.exp() * cos_pi(A, fmpq(height))
        if fall > self.alpha and self.alpha * x - fall - (gap * (fall - self.alpha)).log() < floor:
            return True
        return bool(-fall - (gap * fall / abs(self.z)).log() < floor)
