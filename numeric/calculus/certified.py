"""What Arb can prove about integrals and derivatives of a function that is analytic near the real line."""

from typing import Any

from flint import acb, arb, fmpq, fmpz

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.on_arb import AnalyticArithmetic, ArbArithmetic, enclosure
from finetti.numeric.arithmetic.values import Ball, Exact, Value, magnitude, two_to
from finetti.numeric.calculus.body import Body


def _analytic(A: Arithmetic, body: Body) -> AnalyticArithmetic | None:
    usable = type(A) is ArbArithmetic and body.closed and not A.second_opinion
    return AnalyticArithmetic(A) if usable else None


def _box(centre: Value, radius: Value) -> Any:
    spread = arb(0, arb(radius).abs_upper())
    return acb(spread + centre, spread)


def certified_integral(A: Arithmetic, body: Body, lower: Value, upper: Value) -> Ball | None:
    """A proved enclosure; None if an end is singular, or Arb does not reach a useful one."""
    with A.at(A.prec, 2 * A.prec):
        if not (analytic := _analytic(A, body)):
            return None
        width = A.ball(upper - lower)
        if not all(analytic.bound(body.f, _box(end, width * two_to(-40))).is_finite() for end in (lower, upper)):
            return None

        def integrand(z: Any, must_be_analytic: bool) -> Any:
            # Arb asks for plain values only on the path. Ignoring the flag would give a wrong ball.
            return analytic.bound(body.f, z) if must_be_analytic else enclosure(lambda: body.f(A, z.real))

        samples = [integrand(acb(lower + width * fmpq(2 * i + 1, 18)), False) for i in range(9)]
        if not all(sample.is_finite() for sample in samples):
            return None
        # The default absolute tolerance is 2^-prec, which would leave a tiny integral with no right digit.
        size = sum(sample.abs_upper() for sample in samples) * width
        tolerance = (size * two_to(-A.prec)).abs_upper()
        value = acb.integral(integrand, lower, upper, abs_tol=tolerance, eval_limit=100 * A.prec, use_heap=True).real
    A.tick()
    if not value.is_finite():
        return None
    reached = max(size.abs_upper(), value.abs_lower())
    return value if value.rad() <= reached * two_to(-A.prec // 2) else None


def difference_error(A: Arithmetic, body: Body, x: Exact, order: int, step: Exact) -> Ball | None:
    """By Cauchy's estimate, how far f^(order) moves within `order` steps of x; None if no box around x will do."""
    if not (analytic := _analytic(A, body)):
        return None
    for bits in (4, 16, 48):
        radius = two_to(min(0, magnitude(x)) - bits)
        if 2 * order * step < radius and (values := analytic.bound(body.f, _box(x, radius))).is_finite():
            return values.abs_upper() * fmpz.fac_ui(order + 1) * (2 / radius) ** (order + 1) * order * step
    return None
