"""Incomplete gamma and beta functions. Where a library gives up, they are integrated from their definitions."""

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import (
    HALF,
    INFINITY,
    ONE,
    ZERO,
    Infinite,
    Value,
    is_exact,
    is_integer,
    is_zero,
    magnitude,
)
from finetti.numeric.calculus.body import Body, known
from finetti.numeric.calculus.integrals import integral
from finetti.numeric.functions.elementary import exp, takes_infinity
from finetti.numeric.functions.gamma import at_pole, beta, gamma
from finetti.numeric.functions.hypergeometric import hyper
from finetti.symbolic.errors import NotReal, OutOfReach, Undefined


def _integrated(A: Arithmetic, body: Body, lower: Value, upper: Value) -> Value:
    return integral(A, body, lambda _: lower, lambda _: upper)


def _lower_series(A: Arithmetic, a: Value, x: Value) -> Value:
    """x^a exp(-x) times the sum of x^j / (a)_(j + 1)."""
    if not _far_below(x, a):
        return A.mul(A.pow(x, a), exp(A, -x), 1 / a, hyper(A, 1, ONE, a + 1, x))
    total = term = A.ball(1 / a)
    for j in range(1, A.prec // max(1, magnitude(a / x) - 2) + 2):
        term = term * x / (a + j)
        total = total + term
    # Each term is below half the last, so the last one bounds the rest.
    return A.mul(A.pow(x, a), exp(A, -x), A.plus_minus(total, term))


def _far_below(x: Value, a: Value) -> bool:
    return is_exact(a) and is_exact(x) and x > 0 and a > 2 * x + 100


def _incomplete_gamma(A: Arithmetic, name: str, a: Value, x: Value) -> Value:
    if isinstance(a, Infinite) or (isinstance(x, Infinite) and x.sign < 0):
        raise Undefined("an incomplete gamma function at an infinite argument")
    upper = name == "gamma_upper"
    if isinstance(x, Infinite):
        return ZERO if upper else gamma(A, a)
    if not upper and at_pole(A, a):
        return gamma(A, a)
    if (side := A.sign(x)) == 0:
        if A.sign(a) <= 0:
            return Infinite(int(upper), "an incomplete gamma function diverges at 0", False)
        return gamma(A, a) if upper else ZERO
    if side < 0:
        if not (is_integer(a) and a > 0):
            raise NotReal("an incomplete gamma function of a negative number")
        lower = _lower_series(A, a, x)
        return gamma(A, a) - lower if upper else lower
    if _far_below(x, a):
        lower = _lower_series(A, a, x)
        return gamma(A, a) - lower if upper else lower
    try:
        return A.primitive(name, a, x)
    except OutOfReach:
        if not upper and A.sign(a) < 0:  # the integral diverges, and its continuation is this series
            return _lower_series(A, a, x)
    body = Body(lambda B, t: B.mul(B.pow(t, a - 1), B.call(exp, B.neg(t))), known(a, x))
    return _integrated(A, body, *((x, INFINITY) if upper else (ZERO, x)))


@takes_infinity
def uppergamma(A: Arithmetic, a: Value, x: Value) -> Value:
    return _incomplete_gamma(A, "gamma_upper", a, x)


@takes_infinity
def lowergamma(A: Arithmetic, a: Value, x: Value) -> Value:
    return _incomplete_gamma(A, "gamma_lower", a, x)


def _from_zero(A: Arithmetic, a: Value, b: Value, x: Value) -> Value:
    """The integral from 0 to x <= 1 by DLMF 8.17.8, whose terms are positive and fall off up to the mean."""
    if is_zero(x):
        return ZERO
    if A.sign(x * (a + b + 2) - a - 1 - HALF**30 * (1 - x)) > 0:
        return beta(A, a, b) - _from_zero(A, b, a, 1 - x)
    return A.mul(A.pow(x, a), A.pow(1 - x, b), 1 / a, hyper(A, 2, a + b, ONE, a + 1, x))


def betainc(A: Arithmetic, a: Value, b: Value, lower: Value, upper: Value) -> Value:
    """The integral of t^(a-1) (1-t)^(b-1) from `lower` to `upper`."""
    if all(A.sign(x) > 0 for x in (a, b)) and all(A.sign(x) >= 0 for x in (lower, upper, 1 - lower, 1 - upper)):
        if is_zero(lower - upper):
            return ZERO
        try:
            if is_zero(1 - upper) or (not is_zero(lower) and A.sign(lower * (a + b) - a + HALF**30) > 0):
                return _from_zero(A, b, a, 1 - lower) - _from_zero(A, b, a, 1 - upper)
            return _from_zero(A, a, b, upper) - _from_zero(A, a, b, lower)
        except OutOfReach:
            pass
    body = Body(lambda B, t: B.mul(B.pow(t, a - 1), B.pow(B.add(ONE, B.neg(t)), b - 1)), known(a, b))
    return _integrated(A, body, lower, upper)


def betainc_regularized(A: Arithmetic, a: Value, b: Value, lower: Value, upper: Value) -> Value:
    return A.div(betainc(A, a, b, lower, upper), beta(A, a, b))
