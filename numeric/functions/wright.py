"""Wright's function, and the two densities that are cases of it.

Where the series is long or cancels, Hankel's integral for 1/gamma is used. With s = exp(w) it makes the function 1/pi
times the imaginary part of the integral of exp(phi), from any real point to oo + i pi, and phi is entire.
"""

from dataclasses import dataclass

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import (
    HALF,
    ONE,
    ZERO,
    Ball,
    Imprecise,
    Value,
    accuracy,
    is_integer,
    is_zero,
    magnitude,
    midpoint,
)
from finetti.numeric.calculus.paths import along, tolerance, width
from finetti.numeric.functions.elementary import exp, oscillating, steep_at
from finetti.numeric.functions.gamma import gamma, reciprocal_gamma
from finetti.numeric.functions.gamma_series import gamma_series
from finetti.symbolic.errors import OutOfReach, Undefined


def spare_bits(A: Arithmetic) -> int:
    """The most that a function adds to the precision by itself, to make up for a huge exponent."""
    return 4 * A.prec + 64


def _near_one(alpha: Value, gap: Value) -> Value:
    """As alpha tends to 1, the stable law closes in on the point 1, and probes below that give no sign."""
    return gap if alpha * 200 > 199 else ONE


def require_index(A: Arithmetic, alpha: Value, what: str) -> None:
    if A.sign(alpha) <= 0 or A.sign(1 - alpha) <= 0:
        raise Undefined(f"{what} must lie strictly between 0 and 1")


@steep_at(lambda x, alpha: _near_one(alpha, x - 1))
def stable_pdf(A: Arithmetic, x: Value, alpha: Value) -> Value:
    require_index(A, alpha, "the second argument of stable_pdf")
    if A.sign(x) <= 0:
        return ZERO
    with A.at(A.prec + spare_bits(A) + _guard(-alpha), 0):
        y, sigma = -A.pow(x, -alpha), -alpha
    return wright(A, sigma, ZERO, y) / x


@steep_at(lambda s, alpha, theta: _near_one(alpha, s - 1))
def mittag_leffler_pdf(A: Arithmetic, s: Value, alpha: Value, theta: Value) -> Value:
    require_index(A, alpha, "the second argument of mittag_leffler_pdf")
    if A.sign(theta + alpha) <= 0:
        raise Undefined("mittag_leffler_pdf(s, alpha, theta) needs theta > -alpha")
    if (side := A.sign(s)) < 0:
        return ZERO
    with A.at(A.prec + max(0, magnitude(theta / alpha)) + 8, A.exact_bits):
        tilt = A.mul(A.pow(s, theta / alpha), gamma(A, theta + 1) / gamma(A, theta / alpha + 1))
    return A.mul(tilt, wright(A, -alpha, ZERO, -s) / (alpha * s) if side else 1 / gamma(A, 1 - alpha))


def _phase(A: Arithmetic, sigma: Value, tau: Value, y: Value) -> Value | None:
    return 2 * A.pow(-sigma * y, 1 / (1 + sigma)) if sigma > 0 and y < 0 else None


@oscillating(_phase)
@steep_at(lambda sigma, tau, y: _near_one(-sigma, y + 1))
def wright(A: Arithmetic, sigma: Value, tau: Value, y: Value) -> Value:
    if A.sign(sigma + 1) <= 0:
        raise Undefined("the first argument of wright must be above -1")
    if is_zero(sigma) or A.ball(y).abs_upper().is_zero():
        return A.mul(exp(A, y), reciprocal_gamma(A, tau))
    bits = A.prec + _guard(sigma)
    thin = is_zero(tau) and A.on_the_line() is A and sigma < 0 and y < 0
    if thin and A.hasty and y * sigma > 1 and A.ball(sigma * y).log() > (1 + sigma) * (4 - A.ball(1 + sigma).log()):
        A.hurried += 1
        return _thin_tail(A, -sigma, -y)
    if (value := gamma_series(A, sigma, tau, y, True, bits)) is not None:
        return value
    real = A.on_the_line(y)
    if min(accuracy(sigma), accuracy(y)) < 20:
        raise Imprecise("an argument of wright is not known well enough")
    if is_zero(sigma + HALF) and is_integer(2 * tau) and tau < 1 and y > 0:  # every other term is 0
        return wright(A, sigma, tau, -y) * (1 if tau.q == 2 else -1)
    with real.at(64 + _guard(sigma)):
        size = int(midpoint(abs(real.ball(sigma * y)).log() / (1 + sigma) / real.ball(2).log()).ceil())
    extra = 0 if (sigma * 20 < -9 and y > 0) or size > spare_bits(A) else max(size, 0)
    with real.at(bits + extra + _guard(sigma) + max(0, magnitude(tau)) + max(0, magnitude(y)).bit_length() + 40):
        if thin and size > bits + 8:
            return _thin_tail(real, -sigma, -y)
        return _Hankel(real, *map(real.ball, (sigma, tau, y))).integral(bits)


def _thin_tail(A: Arithmetic, alpha: Value, x: Value) -> Ball:
    """Laplace's method on Zolotarev's integral of a(u) exp(-z a(u)), where a(u) - 1 - alpha u^2/2 is never negative,
    and is below alpha u^4 up to u = 1."""
    saddle = A.ball(A.pow(alpha * x, 1 / (1 - alpha)))
    sharpness = saddle * (1 - alpha)
    size = saddle / A.pow(2 * A.constant("pi") * sharpness, HALF) * exp(A, -sharpness / alpha)
    return size * A.plus_minus(ONE, 5 / sharpness)


def _guard(sigma: Value) -> int:
    """Near -1 and near 0, every term of the series may lie close to a zero of 1/gamma."""
    return min(max(0, -magnitude(sigma), -magnitude(1 + sigma)), 1 << 14) // 16 * 16


@dataclass(frozen=True)
class _Hankel:
    """phi(w) = exp(w) + y exp(-sigma w) + (1 - tau) w."""

    A: Arithmetic
    sigma: Ball
    tau: Ball
    y: Ball

    def __call__(self, w: Ball) -> Ball:
        return w.exp() + (w * -self.sigma).exp() * self.y + w * (1 - self.tau)

    def slope(self, w: Ball) -> Ball:
        return w.exp() - (w * -self.sigma).exp() * (self.sigma * self.y) + (1 - self.tau)

    def bend(self, w: Ball) -> Ball:
        scale = self.sigma * self.sigma * self.y
        if self.sigma * 2 < -1:  # the two terms move together, and may all but cancel
            return w.exp() * ((w * -(1 + self.sigma)).exp() * scale + 1)
        return w.exp() + (w * -self.sigma).exp() * scale

    def integral(self, bits: int) -> Ball:
        A = self.A
        points = self._path(bits)
        floor, stride = tolerance(A, self, points, bits), HALF
        while not self._ends_at(points[-1], floor):
            points.append(points[-1] + stride)
            floor = max(floor, tolerance(A, self, points[-1:], bits)) if self(points[-1]).real > floor else floor
            if (stride := stride * 5 / 4) > 1 << 16:
                raise OutOfReach("no good path is known for the integral that gives wright")
        value, error = along(A, self, points, floor, bits)
        return A.plus_minus(value.imag, error + floor.exp()) / A.constant("pi")

    def _ends_at(self, w: Ball, floor: Ball) -> bool:
        """Whether the horizontal ray from w adds less than exp(floor). Along it the real part of
        phi' - (1 - tau), over exp(x), moves steadily towards the cosine of the height."""
        steepest = ((self.slope(w).real - (1 - self.tau)).upper(), w.exp().real.upper())
        rate = -max(steepest) - (1 - self.tau)
        return bool(all(x < 0 for x in steepest) and rate > 0 and self(w).real - rate.log() < floor)

    def _path(self, bits: int) -> list[Ball]:
        A, sigma, pi = self.A, self.sigma, self.A.constant("pi")
        level = (abs(sigma * self.y).log() / (1 + sigma)).mid()
        pull = max((self.tau - 1).mid(), A.ball(1))
        if sigma * self.y < 0 and sigma.mid() * 20 > -9 and level + 1 > pull.log():
            return self._over_complex_saddle(level, pull, bits)
        x = self._real_saddle(level, pull)
        reach = min(width(A, self, x, bits), (pi / 4).mid())
        start = [A.complex(x, 0), A.complex(x, reach)]
        if sigma < 0 and self.y < 0:  # Zolotarev's curve, on which the integrand is real
            for angle in (pi / 2, pi * 3 / 4):
                shift = ((sigma * angle).sin() / (sigma * angle.sin())).log() / (1 + sigma)
                start.append(A.complex((x + shift).mid(), angle.mid()))
            return start
        # For sigma near -1/2 and below, the valley that both terms of phi share.
        return [*start, A.complex(x, (pi if sigma.mid() * 20 > -9 else pi * (3 - 1 / sigma) / 4).mid())]

    def _real_saddle(self, level: Ball, pull: Ball) -> Ball:
        """Newton's method for exp(x) - sigma y exp(-sigma x) = pull, in logarithms, where it is monotone."""
        A, sigma, inward = self.A, self.sigma.mid(), self.sigma * self.y > 0
        x = max(level, pull.log().mid()) if inward else pull.log().mid()
        for _ in range(A.prec):
            first, second = x.exp(), ((-sigma * x).exp() * sigma * self.y).mid()
            if inward:
                step = (x - (pull + second).log()) / (1 + sigma * second / (pull + second))
            else:
                step = ((first - second) / pull).log() * (first - second) / (first + sigma * second)
            x = (x - step).mid()
            if not abs(step) * 16 > 1 and not abs(step * step * self.bend(x)) * 16 > 1:
                break
        return x

    def _over_complex_saddle(self, level: Ball, pull: Ball, bits: int) -> list[Ball]:
        """A straight line in the direction of steepest descent, from the real axis or from the plain on the left."""
        A, sigma, pi = self.A, self.sigma, self.A.constant("pi")
        angle = pi / (1 + sigma)
        across, up = (angle / 2).sin(), (angle / 2).cos()

        def at(distance: Ball) -> Ball:
            return A.complex((level + distance * across).mid(), (angle + distance * up).mid())

        forward, reach = ((pi - angle) / up).mid(), width(A, self, at(ZERO), bits)
        if sigma > 0:
            back = (angle / up).mid()
            start = [A.complex(at(-back).real, 0)]
        else:
            x = min(self._real_saddle(level, pull), (level - 2).mid())
            back = min(((pi / sigma + angle) / up).mid(), ((level - x) / across).mid())
            start = [A.complex(x, 0), A.complex(x, at(-back).imag), at(-back)]
        return [*start, at(-min(reach, back / 2)), at(ZERO), at(min(reach, forward / 2)), at(forward)]
