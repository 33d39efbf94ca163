"""The gamma family."""

from flint import fmpq, fmpz

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import (
    HALF,
    ONE,
    ZERO,
    Imprecise,
    Infinite,
    Value,
    is_exact,
    is_integer,
    is_nonpositive_integer,
    is_zero,
    magnitude,
    midpoint,
    two_to,
)
from finetti.numeric.functions.elementary import integer, sin_pi, takes_infinity, within_unit
from finetti.symbolic.errors import NotReal, OutOfReach, Undefined


def at_pole(A: Arithmetic, x: Value) -> bool:
    """Whether x is 0, -1, -2, ..."""
    if is_exact(x):
        return is_nonpositive_integer(x)
    if x.contains_integer() and A.sign(x) < 1:
        raise Imprecise("an argument cannot be told from a pole of the gamma function")
    return False


def gamma(A: Arithmetic, x: Value) -> Value:
    if at_pole(A, x):
        return Infinite(0, f"gamma has a pole at {x}", True)
    if is_integer(x) and x * magnitude(x) <= A.exact_bits:
        return fmpq(fmpz.fac_ui(int(x.p) - 1))
    return A.primitive("gamma", x)


def reciprocal_gamma(A: Arithmetic, x: Value) -> Value:
    """Also on a ball around a pole."""
    if x * 4 > 1:
        return 1 / gamma(A, x)
    return A.mul(sin_pi(A, x), gamma(A, 1 - x) / A.constant("pi"))


def factorial(A: Arithmetic, x: Value) -> Value:
    return gamma(A, x + 1)


def loggamma(A: Arithmetic, x: Value) -> Value:
    if at_pole(A, x):
        return Infinite(1, f"loggamma has a pole at {x}", False)
    if A.sign(x) < 0:
        raise NotReal("loggamma of a negative number")
    return ZERO if is_exact(x) and x in (1, 2) else A.primitive("lgamma", x)


def beta(A: Arithmetic, a: Value, b: Value) -> Value:
    for first, second in ((a, b), (b, a)):
        if is_integer(second) and second > 0 and not at_pole(A, first):
            return A.div(gamma(A, second), rf(A, first, second))
    return A.div(A.mul(gamma(A, a), gamma(A, b)), gamma(A, a + b))


def progression(start: int, step: int, count: int) -> Value:
    """start (start + step) ... with `count` integer factors, by binary splitting."""
    if count > 16:
        half = count // 2
        return progression(start, step, half) * progression(start + half * step, step, count - half)
    product = 1
    for i in range(count):
        product *= start + i * step
    return fmpz(product)


def rf(A: Arithmetic, x: Value, k: Value) -> Value:
    if not is_integer(k):
        return A.div(gamma(A, x + k), gamma(A, x))
    if k < 0:
        return A.div(ONE, rf(A, x + k, -k))
    count = int(k.p)
    if is_nonpositive_integer(x):
        return ZERO if k > -x else A.mul(fmpq(-1) ** (count % 2), rf(A, 1 - x - k, k)) if count else ONE
    if is_exact(x) and count * (x.height_bits() + count.bit_length()) <= A.exact_bits:
        return fmpq(progression(int(x.p), int(x.q), count), x.q**count)
    if count <= 8 or (not is_exact(x) and count < 10_000 and x.contains_integer()):
        return A.mul(ONE, *(x + i for i in range(count)))
    return A.div(gamma(A, x + k), gamma(A, x))


def ff(A: Arithmetic, x: Value, k: Value) -> Value:
    return rf(A, x - k + 1, k)


def binomial(A: Arithmetic, x: Value, k: Value) -> Value:
    if is_integer(k):
        if is_integer(x) and x >= 0:
            k = min(k, x - k)
            if k >= 0 and x < 1 << 60 and min(x, k * magnitude(x)) <= A.exact_bits:
                return fmpq(fmpz.bin_uiui(int(x.p), int(k.p)))
        return ZERO if k < 0 else A.div(ff(A, x, k), factorial(A, k))
    return A.div(gamma(A, x + 1), A.mul(gamma(A, k + 1), gamma(A, x - k + 1)))


def digamma(A: Arithmetic, x: Value) -> Value:
    return Infinite(0, f"digamma has a pole at {x}", False) if at_pole(A, x) else A.primitive("digamma", x)


def polygamma(A: Arithmetic, order: Value, x: Value) -> Value:
    if (count := integer(order, "the order of polygamma")) < 0:
        raise Undefined("the order of polygamma must not be negative")
    if at_pole(A, x):
        return Infinite(0, f"polygamma has a pole at {x}", False)
    return A.primitive("polygamma", fmpq(count), x) if count else digamma(A, x)


def trigamma(A: Arithmetic, x: Value) -> Value:
    return polygamma(A, ONE, x)


def zeta(A: Arithmetic, s: Value, a: Value = ONE) -> Value:
    if is_zero(s - 1):
        return Infinite(0, "zeta has a pole at 1", False)
    A.div(ONE, s - 1)  # a ball must keep off that pole too
    if A.sign(a) <= 0:
        if not (is_integer(s) and s > 1):
            raise OutOfReach("the Hurwitz zeta function at a second argument below 0 needs a whole first one")
        return A.div(A.mul(A.pow(-ONE, s), polygamma(A, s - 1, a)), gamma(A, s))
    if is_nonpositive_integer(s) and s > -200 and is_exact(a):
        degree = 1 - int(s.p)
        terms = (fmpz.bin_uiui(degree, j) * fmpq.bernoulli(j) * a ** (degree - j) for j in range(degree + 1))
        return -sum(terms, ZERO) / degree
    return A.primitive("zeta", s, a)


def harmonic(A: Arithmetic, n: Value, order: Value = ONE) -> Value:
    first_order = is_zero(order - 1)
    if is_integer(n) and n >= 0 and is_integer(order) and 2 * n * (abs(order) + 1) <= A.exact_bits:
        count = int(n.p)
        return fmpq.harmonic(count) if first_order else sum((fmpq(j + 1) ** -int(order.p) for j in range(count)), ZERO)
    if first_order:
        return A.add(digamma(A, n + 1), A.constant("euler"))
    return ZERO if is_zero(n) else A.add(zeta(A, order), A.neg(zeta(A, order, n + 1)))


@takes_infinity
def erf(A: Arithmetic, x: Value) -> Value:
    return fmpq(x.sign) if isinstance(x, Infinite) else ZERO if is_zero(x) else A.primitive("erf", x)


@takes_infinity
def erfc(A: Arithmetic, x: Value) -> Value:
    return 1 - erf(A, x) if isinstance(x, Infinite) or is_zero(x) else A.primitive("erfc", x)


def erfinv(A: Arithmetic, x: Value) -> Value:
    """Newton's method finds a point, and the values of erf on both sides of it enclose the answer."""
    if is_zero(x):
        return ZERO
    if not within_unit(A, x, "erfinv"):
        return Infinite(A.sign(x), "erfinv at 1 or -1", False)
    A = A.on_the_line(x)
    if x < -HALF:
        return -erfinv(A, -x)
    tail, scale = x > HALF, 2 / A.primitive("pow", A.primitive("pi"), HALF)

    def excess(y: Value) -> Value:
        """It rises with y. In the tail it is a logarithm, on which the steps do not creep."""
        return A.primitive("log", A.ball(1 - x) / A.primitive("erfc", y)) if tail else A.primitive("erf", y) - x

    y = midpoint(A.primitive("pow", -A.primitive("log", 1 - x), HALF) if tail else A.ball(x) / scale)
    for _ in range(A.prec):
        step = excess(y) * (A.primitive("erfc", y) if tail else 1) * A.primitive("exp", A.ball(y) ** 2) / scale
        if not abs(step) > abs(y) * two_to(4 - A.prec):
            radius = 4 * midpoint(step.abs_upper()) + abs(y) * two_to(8 - A.prec)
            if excess(y - radius) < 0 < excess(y + radius):
                return A.plus_minus(A.ball(y), A.ball(radius))
            break
        y = midpoint(y - step)
    raise Imprecise("the argument of erfinv is not known well enough")
