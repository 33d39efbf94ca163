"""The Gibbs weights of the normalized generalized gamma process.

With w = b (1 + exp(t))^sigma the defining integral runs over the whole line, and its integrand has one peak.
"""

from dataclasses import dataclass

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import ONE, Ball, Imprecise, Value, accuracy, magnitude
from finetti.numeric.calculus.paths import along, tolerance
from finetti.numeric.functions.elementary import integer
from finetti.numeric.functions.gamma import gamma
from finetti.numeric.functions.wright import require_index
from finetti.symbolic.errors import Undefined


def ngg_weight(A: Arithmetic, n: Value, k: Value, sigma: Value, b: Value) -> Value:
    A, bits = A.on_the_line(n, k, sigma, b), A.prec
    size, blocks = integer(n, "the first argument of ngg_weight"), integer(k, "the second argument of ngg_weight")
    require_index(A, sigma, "the third argument of ngg_weight")
    if size < 1 or (side := A.sign(b)) < 0 or (side == 0 and blocks < 1):
        raise Undefined("ngg_weight(n, k, sigma, b) needs n >= 1 and b > 0, or b = 0 and k >= 1")
    n, k = fmpq(size), fmpq(blocks)
    if side == 0:
        return A.mul(A.pow(sigma, k - 1), gamma(A, k) / gamma(A, n))
    if size == blocks == 1:
        return ONE
    if min(accuracy(sigma), accuracy(b)) < 20:
        raise Imprecise("an argument of ngg_weight is not known well enough")
    with A.at(bits + max(magnitude(n), magnitude(k), magnitude(b)) - magnitude(sigma) + 40, 0):
        return _Weight(A, size, blocks, A.ball(sigma), A.ball(b)).integral(bits) * A.pow(sigma * b, k) / gamma(A, n)


@dataclass(frozen=True)
class _Weight:
    """phi(t) = n log(p) + k sigma L - b (exp(sigma L) - 1), where L = log(1 + exp(t)) and p = L'."""

    A: Arithmetic
    n: int
    k: int
    sigma: Ball
    b: Ball

    def _parts(self, t: Ball) -> tuple[Ball, Ball, Ball]:
        """L, p and 1 - p, in the form that keeps a large box off the cuts."""
        right = t.real.mid() > 0
        small = (-t if right else t).exp()
        if not (whole := 1 + small).real > 0:
            raise Imprecise("a box touches a branch cut")
        log, share = whole.log(), 1 / whole
        return (t + log, share, small * share) if right else (log, small * share, share)

    def __call__(self, t: Ball) -> Ball:
        log = (1 + t.exp()).log() if t < 0 else t + (1 + (-t).exp()).log()
        power = self.sigma * log
        return (t - log) * self.n + power * self.k - self.b * (power.exp() - 1)

    def slope(self, t: Ball) -> Ball:
        log, p, q = self._parts(t)
        return q * self.n + p * self.sigma * (self.k - self.b * (self.sigma * log).exp())

    def bend(self, t: Ball) -> Ball:
        log, p, q = self._parts(t)
        w = (log * self.sigma).exp() * (self.b * self.sigma)
        return p * (q * (self.sigma * self.k - self.n) - w * (q + p * self.sigma))

    def integral(self, bits: int) -> Ball:
        A = self.A
        peak, step = self._peak()
        floor = tolerance(A, self, [peak], bits)
        left, right = (self._end(peak, way * step, floor) for way in (-1, 1))
        value, error = along(A, self, [left, peak, right], floor, bits)
        return A.plus_minus(value, error + 2 * floor.exp())

    def _peak(self) -> tuple[Ball, Ball]:
        """Bisection, until phi is nearly level across the bracket."""
        way = 1 if self.slope(self.A.ball(0)).mid() > 0 else -1
        near, far = self.A.ball(0), self.A.ball(way)
        while self.slope(far) * way > 0:
            near, far = far, 2 * far
        slopes = [self.slope(near), self.slope(far)]
        while abs((slopes[0] - slopes[1]) * (far - near)) > 1:
            self.A.tick()
            middle = ((near + far) / 2).mid()
            if (slope := self.slope(middle)) * way > 0:
                near, slopes[0] = middle, slope
            else:
                far, slopes[1] = middle, slope
        return near, abs(far - near).mid()

    def _end(self, peak: Ball, step: Ball, floor: Ball) -> Ball:
        """A point past which the integral is below exp(floor).

        phi' is a mean of n and of a falling function, with weights 1 - p and p. So where it is below n it falls.
        """
        for _ in range(self.A.prec):
            t = (peak + step).mid()
            fall = (self.slope(t) * (-1 if step > 0 else 1)).lower()
            if fall > 0 and self(t) - min(fall, self.A.ball(self.n)).log() < floor:
                return t
            step = step * 3 / 2
        raise Imprecise("an argument of ngg_weight is not known well enough")
