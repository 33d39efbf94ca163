"""Derivatives: by the compiled symbolic one where there is one, else by differences at a raised precision."""

from flint import fmpq, fmpz

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import Ball, Exact, Infinite, Value, is_exact, magnitude, midpoint, two_to
from finetti.numeric.calculus.body import Body, Constant, Function
from finetti.numeric.calculus.certified import difference_error
from finetti.numeric.functions.elementary import integer
from finetti.symbolic.errors import OutOfReach, Undefined

MAX_ORDER = 1000


def derivative(A: Arithmetic, body: Body, point: Constant, order: Value, by_rules: Function | None) -> Value:
    count, x = integer(order, "the order of a derivative"), point(A)
    if count < 0 or isinstance(x, Infinite):
        raise Undefined("a derivative of negative order, or at an infinite point")
    value = body.f(A, x)
    if count == 0:
        return value
    if isinstance(value, Infinite):
        raise Undefined(f"a derivative at a point where the function is infinite ({value.reason})")
    if by_rules:
        try:
            if not isinstance(result := by_rules(A, x), Infinite):
                return result
        except Undefined:
            pass  # a rule such as n x^(n - 1) can fail where the derivative exists
    A.afford(count, "a derivative of so high an order", MAX_ORDER)
    return _by_differences(A, body, point, count)


def _by_differences(A: Arithmetic, body: Body, point: Constant, order: int) -> Ball:
    fine = A.prec + 16 + min(body.scale(A, point(A)).bits, 4096) + 2 * order.bit_length()
    with A.at((order + 1) * (fine + 16) + 32):
        x = point(A)
        exact_point, x = is_exact(x), midpoint(x)
        step = two_to(min(0, magnitude(x)) - fine) if abs(magnitude(x)) < fine else two_to(-fine)

        def quotient(first: Exact, step: Exact) -> Ball:
            values = (body.f(A, x + (first + k) * step) for k in range(order + 1))
            total = A.add(
                *(A.mul(fmpq((-1) ** (order - k) * fmpz.bin_uiui(order, k)), v) for k, v in enumerate(values))
            )
            if isinstance(total, Infinite):
                raise Undefined(f"the function is infinite beside the point ({total.reason})")
            return A.ball(total) / step**order

        central = quotient(fmpq(-order, 2), step)
        with A.at(64 + fine):
            error = difference_error(A, body, x, order, step) if exact_point else None
        if error is not None:
            return A.plus_minus(central, error)
        # One-sided quotients show a kink, and a shorter step shows what the step itself contributes.
        A.estimate()
        others = [quotient(fmpq(first), h) for h in (step, step / 256) for first in (0, -order)]
        spread = A.add(*(abs(other - central) for other in others))
        gap, later = others[0] - others[1], others[2] - others[3]
        if abs(gap) > 0 and abs(later) >= abs(gap) * (1 - two_to(-A.prec // 2)):
            raise Undefined("the function is not differentiable at the point")
        if abs(later) * 2 > abs(gap):
            raise OutOfReach("the difference quotients settle too slowly")
        return A.plus_minus(central, 2 * spread)
