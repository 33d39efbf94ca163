"""The sums of y^j / gamma(sigma j + tau), with or without a j! below, where they are short and cancel little.

Floats choose the number of terms and the precision. The tail is then bounded in ball arithmetic.
"""

import math
from collections.abc import Hashable

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import HALF, ONE, ZERO, Ball, Value, accuracy, is_exact, magnitude, midpoint
from finetti.numeric.functions.gamma import gamma, reciprocal_gamma

_TERMS_PER_BIT = 4  # past this, an integral is quicker
_KEPT = 32  # lists of coefficients; an integrand asks for the same few at every node
_LARGEST = 900  # log2 of what floats can plan for


def gamma_series(A: Arithmetic, sigma: Value, tau: Value, y: Value, factorial: bool, bits: int) -> Ball | None:
    """To about so many bits, or None. Only y may be a complex box. Without the factorial, sigma and tau are above 0."""
    real = A.on_the_line(sigma, tau)
    if max(magnitude(sigma), magnitude(tau)) > _LARGEST:
        return None
    with real.at(64):
        size = A.ball(y).abs_upper()
        if magnitude(log := size.log()) > _LARGEST:
            return None
    positive = bool(sigma > 0 and A.ball(y).real > 0)
    if not (plan := _plan(_float(sigma), _float(tau), _float(log), factorial, positive, bits)):
        return None
    count, lost = plan
    if lost > max(32, min(2 * bits, min(map(accuracy, (sigma, tau, y))) // 2)):
        return None
    with real.at(64):
        tail = _tail(real, sigma, tau, size, factorial, count)
    if tail is None:
        return None
    with real.at((bits + lost + count.bit_length() + 16) // 64 * 64 + 64, 0):
        total, y = A.ball(0), A.ball(y)
        for coefficient in _coefficients(real, sigma, tau, factorial, count)[count - 1 :: -1]:
            total = total * y + coefficient
        error = real.plus_minus(ZERO, tail)
        return total + (error if A is real else A.complex(error, error))


def _float(x: Value) -> float:
    return 0.0 if magnitude(x) < -_LARGEST else float(midpoint(x))


def _plan(sigma: float, tau: float, log: float, factorial: bool, positive: bool, bits: int) -> tuple[int, int] | None:
    """How many terms are needed, and how many bits cancel if the sum falls as far as the terms rise."""

    def power(j: int) -> float:
        return j * log - factorial * math.lgamma(j + 1)

    def term(j: int) -> float:
        z = sigma * j + tau
        return power(j) + (-math.lgamma(z) if z > 0.5 else math.lgamma(1 - z))

    def bound(j: int) -> float:
        rising = sigma > 0 and sigma * j + tau > 1
        return term(j) if rising else power(j) + math.lgamma(max(1 - tau, 2) + max(-sigma, 0) * j)

    first = peak = term(0) if tau > 0 or tau % 1 else term(1)
    j = 2
    while j <= _TERMS_PER_BIT * bits:
        peak = max(peak, term(j - 1))
        least = peak if positive else 2 * first - peak
        if bound(j) < least - 0.7 * bits - 16 and bound(j + 1) < bound(j) - 0.02:
            return j, int((peak - least) / math.log(2))
        j += 1 + j // 8
    return None


def _tail(A: Arithmetic, sigma: Value, tau: Value, size: Ball, factorial: bool, j: int) -> Ball | None:
    """The terms from the j-th on are below a sequence whose quotients fall."""
    z, quotient = sigma * j + tau, size / (j + 1 if factorial else 1)
    if sigma > 0 and z > 1:  # log gamma is convex, and its slope at z is above log(z - 1/2)
        term = 2 / A.ball(gamma(A, fmpq(max(midpoint(A.ball(z).lower()).floor(), 1))))
        quotient *= (-sigma * A.ball(z - HALF).log()).exp()
    elif factorial:  # |1/gamma(z)| <= 2 gamma(a) for a >= max(1 - z, 2), and gamma(a + alpha) <= gamma(a) a^alpha
        alpha = ZERO if sigma > 0 else midpoint(A.ball(sigma).abs_upper())
        if alpha > 1:
            return None
        a = max(midpoint(A.ball(1 - tau).upper()), 2 * ONE) + alpha * j
        term, quotient = 2 * A.ball(gamma(A, fmpq(a.ceil()))), quotient * (alpha * A.ball(a).log()).exp()
    else:  # 1/gamma is below 2 on the positive axis
        term = A.ball(2)
    if not quotient < 1:
        return None
    return term * size**j / (gamma(A, fmpq(j + 1)) if factorial else 1) / (1 - quotient)


def _key(x: Value) -> Hashable:
    return x if is_exact(x) else tuple(int(part) for end in (x.mid(), x.rad()) for part in end.man_exp())


def _coefficients(A: Arithmetic, sigma: Value, tau: Value, factorial: bool, count: int) -> list[Ball]:
    (kept,) = A.remembered.setdefault(gamma_series, ({},))
    if len(kept) > _KEPT:
        kept.clear()
    found: list[Ball] = kept.setdefault((_key(sigma), _key(tau), factorial, A.prec), [])
    if len(found) < count:
        scale = A.ball(gamma(A, fmpq(len(found) + 1)) if factorial else 1)
        for j in range(len(found), count):
            A.tick()
            found.append(A.ball(reciprocal_gamma(A, A.add(A.mul(sigma, fmpq(j)), tau))) / scale)
            scale = scale * (j + 1 if factorial else 1)
    return found
