"""pFq: the terminating polynomial if there is one, and else the continuation of the series along the real line."""

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import ONE, Infinite, Value, is_exact, is_nonpositive_integer, is_zero
from finetti.numeric.calculus.body import Body, known
from finetti.numeric.calculus.extrapolation import alternating_sum
from finetti.numeric.calculus.ratios import Ratio, bounded_series, ratio_of
from finetti.numeric.calculus.series import series
from finetti.numeric.calculus.sums import finite_sum
from finetti.numeric.functions.elementary import exp
from finetti.numeric.functions.gamma import at_pole, gamma, rf
from finetti.symbolic.errors import NotReal, OutOfReach, Undefined

_NEAR = fmpq(3, 4)


def hyper(A: Arithmetic, p: int, *args: Value) -> Value:
    """The first p arguments are the upper parameters, the last is the variable, and the rest are the lower ones."""
    upper, lower, z = list(args[:p]), list(args[p:-1]), args[-1]
    degree = min((-a for a in upper if is_nonpositive_integer(a)), default=None)
    poles = [b for b in lower if at_pole(A, b)]
    if poles and (degree is None or degree > -max(poles)):
        raise Undefined(f"hyper has the lower parameter {max(poles)}, and its series does not stop before that")
    if is_zero(z):
        return ONE
    if degree is not None:
        return _polynomial(A, upper, lower, z, int(degree.p))
    for a in [a for a in upper if is_exact(a)]:
        if twins := [i for i, b in enumerate(lower) if is_zero(a - b)]:
            del lower[twins[0]], upper[next(i for i, other in enumerate(upper) if other is a)]
    if len(upper) > len(lower) + 1:
        raise OutOfReach(f"the series of {len(upper)}F{len(lower)} diverges, and so has no continuation")
    if len(upper) == len(lower) == 1 and is_nonpositive_integer(gap := lower[0] - upper[0]) and gap > -64:
        # After Kummer's transformation the series stops, so that a rational root gives exactly 0.
        return A.mul(A.call(exp, z), hyper(A, 1, gap, lower[0], -z))
    if len(upper) <= len(lower):
        return _library_or_series(A, upper, lower, z, True)
    if not lower:
        return A.pow(1 - z, -upper[0])
    return _with_cut(A, upper, lower, z)


def _polynomial(A: Arithmetic, upper: list[Value], lower: list[Value], z: Value, degree: int) -> Value:
    if degree > 5000:
        return finite_sum(A, _terms(upper, lower, z), 0, degree)
    if degree > 3 and (ratio := _ratio(A, upper, lower, z)):
        return A.add(*ratio.advance(A, ONE, 0, degree))
    total = term = ONE
    for j in range(degree):
        A.tick()
        term = A.tamed(A.div(A.mul(term, z, *(a + j for a in upper)), A.mul(fmpq(j + 1), *(b + j for b in lower))))
        total = A.tamed(total + term)
    return total


def _with_cut(A: Arithmetic, upper: list[Value], lower: list[Value], z: Value) -> Value:
    """The case p = q + 1, whose cut runs from 1 to oo."""
    excess = A.add(*lower, *map(A.neg, upper))
    side = A.sign(z - 1)
    if len(upper) == 2:
        (a, b), (c,) = upper, lower
        if any(is_nonpositive_integer(x) and (side > 0 or x > -64) for x in (c - a, c - b)):
            # After Euler's transformation the series stops.
            return A.mul(A.pow(1 - z, excess), hyper(A, 2, c - a, c - b, c, z))
    if side > 0:
        raise NotReal("hyper lies on its branch cut, past 1")
    if side == 0 and A.sign(excess) <= 0:
        for a in upper:
            at_pole(A, a)  # a ball around one would hide a series that stops
        return Infinite(0, "the series of hyper diverges at 1", False)
    if len(upper) == 2 and side == 0:
        return A.div(A.mul(gamma(A, c), gamma(A, excess)), A.mul(gamma(A, c - a), gamma(A, c - b)))
    # For 3F2 and up near the unit circle, Arb gives NaN and mpmath extrapolates with no control of the error.
    if len(upper) == 2 or A.sign(fmpq(81, 100) - z * z) > 0 or A.sign(z + fmpq(3, 2)) < 0:
        return _library_or_series(A, upper, lower, z, A.sign(z + 1) > 0)
    if side == 0 or A.sign(z + 1) > 0:
        return series(A, _terms(upper, lower, z), 0)
    term = _terms(upper, lower, z).f
    return alternating_sum(A, lambda j: term(A, fmpq(j)), 0)


def _library_or_series(A: Arithmetic, upper: list[Value], lower: list[Value], z: Value, converges: bool) -> Value:
    # Arb rounds rational arguments, and then multiplies long numbers where short integers would do.
    short = all(is_exact(x) and x.height_bits() * 4 < A.prec for x in (*upper, *lower, z))
    if short and A.rigorous and abs(z) < (_NEAR if len(upper) > len(lower) else 16):
        ratio = Ratio(z, upper, [ONE, *lower])
        if (
            total := bounded_series(A, ratio, lambda j: ratio.advance(A, ONE, 0, int(j.p))[1] if j else ONE, 0)
        ) is not None:
            return total
    try:
        return A.primitive("hyper", upper, lower, z)
    except OutOfReach:
        if not converges and len(upper) > 2:
            raise
    if not converges:  # Pfaff's transformation brings the argument between 0 and 1
        (a, b), (c,) = upper, lower
        return A.mul(A.pow(1 - z, -a), hyper(A, 2, a, c - b, c, z / (z - 1)))
    return series(A, _terms(upper, lower, z), 0)


def _terms(upper: list[Value], lower: list[Value], z: Value) -> Body:
    def term(B: Arithmetic, j: Value) -> Value:
        top = B.mul(B.pow(z, j), *(B.call(rf, a, j) for a in upper))
        return B.div(top, B.mul(*(B.call(rf, b, j) for b in (ONE, *lower))))

    return Body(term, known(*upper, *lower, z), ratio=lambda B: _ratio(B, upper, lower, z))


def _ratio(A: Arithmetic, upper: list[Value], lower: list[Value], z: Value) -> Ratio | None:
    gammas = [("gamma", power, ONE, x) for power, row in ((1, upper), (-1, [ONE, *lower])) for x in row]
    return ratio_of(lambda _: [("geometric", 1, ONE, z), *gammas], A)
