"""The NGG weights V(n, k) for a range of k, with proved errors.

With w = b e^t, V(n, k) is sigma^(k - 1) b^k / gamma(n) times the integral over t > 0 of exp(psi(t)), where
psi(t) = k t - b (e^t - 1) + (n - 1) log(1 - exp(-t/sigma)) is concave. Neighbouring k share the nodes of one
Gauss-Legendre rule. Every bound on its error is log-convex in k, so it is found at the two ends and interpolated.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import isqrt
from operator import mul

from flint import arb, ctx

from finetti.numeric.arithmetic.values import Ball

_RHO = 3  # of the Bernstein ellipse, whose half-axes are 5/3 and 4/3 of the panel's half-width
_LIFT = 25  # how far psi may rise above its real values inside the ellipse


@dataclass(frozen=True)
class _Phase:
    n: int
    k: int
    sigma: Ball
    b: Ball

    def __call__(self, t: Ball) -> Ball:
        return self.k * t - self.b * t.expm1() + (self.n - 1) * (-(-t / self.sigma).expm1()).log()

    def slope(self, t: Ball) -> Ball:
        return self.k - self.b * t.exp() + (self.n - 1) / (self.sigma * (t / self.sigma).expm1())

    def lift(self, centre: Ball, half: Ball) -> Ball:
        """A bound on Re psi(x + iy) - psi(x) in the ellipse, which lies right of 0."""
        left, right, height = centre - half * 5 / 3, centre + half * 5 / 3, half * 4 / 3
        wave = (height / (2 * self.sigma)).min(1) / (left / (2 * self.sigma)).sinh()
        return self.b * right.exp() * height**2 / 2 + (self.n - 1) * (wave**2).log1p() / 2

    def peak(self) -> tuple[Ball, Ball]:
        """A point near the mode, and an upper bound on psi from the tangent there."""
        low = high = arb(1)
        while not self.slope(low) > 0:
            low /= 2
        while not self.slope(high) < 0:
            high *= 2
        for _ in range(ctx.prec):
            if self.slope(low) * (high - low) < 1 / 4:
                break
            slope = self.slope(middle := (low * high).sqrt().mid())
            low, high = (middle if slope > 0 else low), (middle if slope < 0 else high)
        return low, (self(low) + self.slope(low) * (high - low)).upper()

    def tail(self, t: Ball, way: int) -> Ball:
        """A bound on the integral from t outwards; infinite unless psi falls that way."""
        fall = -way * self.slope(t)
        return (self(t).exp() / fall).upper() if fall > 0 else arb("inf")


@lru_cache(maxsize=4)
def _rule(prec: int) -> list[tuple[Ball, Ball]]:
    size = (prec * 7 // 10 + _LIFT) * 5 // 11 + 2
    return [arb.legendre_p_root(size, i, weight=True) for i in range(size)]


def _panels(phase: _Phase, start: Ball, way: int, top: Ball, tick: Callable[[], None]) -> Iterator[tuple[Ball, Ball]]:
    """Centres and half-widths, from `start` until the tail is negligible. Their ends are exact."""
    half, negligible = start / 8, None
    while negligible is None or not phase.tail(start, way) < negligible:
        tick()
        half *= 2
        while not (start + way * half > 2 * half and phase.lift(start + way * half, half) < _LIFT):
            half = (half * 3 / 4).mid()
        end = (start + 2 * way * half).mid()
        yield (start + end) / 2, abs(end - start) / 2
        start = end
        if negligible is None:
            negligible = top.exp() * half * arb(2) ** -ctx.prec


def _integrals(first: _Phase, last: _Phase, tick: Callable[[], None]) -> list[Ball]:
    (mode, top), (_, other_top) = first.peak(), last.peak()
    below, above = [*_panels(first, mode, -1, top, tick)], [*_panels(last, mode, 1, other_top, tick)]
    rule = _rule(ctx.prec)
    nodes = [(centre + half * x, half * weight) for centre, half in below + above for x, weight in rule]
    # Trefethen's bound for Gauss quadrature of a function that is analytic in a Bernstein ellipse.
    widths = sum(half for _, half in below + above)
    blur = widths * arb(_LIFT).exp() * 64 / (15 * (_RHO**2 - 1)) * arb(_RHO) ** (2 - 2 * len(rule))
    left, right = below[-1][0] - below[-1][1], above[-1][0] + above[-1][1]
    error, last_error = (
        blur * peak.exp() + phase.tail(left, -1) + phase.tail(right, 1)
        for phase, peak in ((first, top), (last, other_top))
    )
    growth = (last_error / error) ** (arb(1) / max(last.k - first.k, 1))
    terms, steps = [weight * first(t).exp() for t, weight in nodes], [t.exp() for t, _ in nodes]
    found = []
    for _ in range(first.k, last.k + 1):
        tick()
        found.append(sum(terms) + error.union(-error))
        terms, error = [*map(mul, terms, steps)], error * growth
    return found


def ngg_row(n: int, low: int, high: int, sigma: Ball, b: Ball, tick: Callable[[], None]) -> list[Ball]:
    if n == 1:
        return [arb(1)]
    found: list[Ball] = []
    while (k := low + len(found)) <= high:
        found += _integrals(_Phase(n, k, sigma, b), _Phase(n, min(high, k + 6 * isqrt(k)), sigma, b), tick)
    scale = 1 / (sigma * arb(n).gamma())
    return [integral * (sigma * b) ** k * scale for k, integral in enumerate(found, low)]
