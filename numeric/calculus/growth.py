"""How a positive quantity behaves as u grows, read off its logarithm at u, 2u, 4u, 8u and 16u.

For exp(a u) u^m, with any corrections that die out, the first differences are m log 2 + a u 2^i and the second
are a u 2^i. A pattern that fits neither is not judged.
"""

from collections.abc import Callable
from enum import Enum
from functools import partial
from itertools import pairwise

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import Ball, Imprecise, Infinite, Value, two_to
from finetti.numeric.calculus.body import MAX_DEPTH, MAX_SCALE, Scale
from finetti.symbolic.errors import OutOfReach, Undefined


class Growth(Enum):
    UNBOUNDED = "tends to infinity"
    STEADY = "tends to a constant other than 0"
    SLOW = "tends to 0, no faster than 1/u"
    SUMMABLE = "tends to 0 fast enough to be integrable in u"
    UNKNOWN = "cannot be told"

    @property
    def diverges(self) -> bool:
        return self in (Growth.UNBOUNDED, Growth.STEADY, Growth.SLOW)


def growth(A: Arithmetic, g: Callable[[int], Value], start: int, scale: Scale) -> tuple[Growth, int]:
    """The growth of |g(u)| from u = `start` on, and the sign of g (0 if it varies)."""
    u = max(start, scale.final, min(scale.bits, MAX_SCALE) + 8, 64) * (3 if A.second_opinion else 2) // 2
    verdict, sign = _from(A, g, u, scale)
    return _from(A, g, 4 * u, scale) if verdict is Growth.UNKNOWN and u < 1024 else (verdict, sign)


def _from(A: Arithmetic, g: Callable[[int], Value], u: int, scale: Scale) -> tuple[Growth, int]:
    if u > MAX_DEPTH:
        return Growth.UNKNOWN, 0
    finest = 12 + 2 * scale.height
    try:
        values = [A.accurately(partial(g, u << i), 128 + 2 * finest, 1000 + 64 * u + 8 * finest) for i in range(5)]
        if any(isinstance(value, Infinite) for value in values):
            return Growth.UNKNOWN, 0
        signs = {A.sign(value) for value in values}
        with A.at(200 + 2 * finest):
            verdict = _pattern(A, [A.ball(abs(value)).log() for value in values], u, two_to(-finest))
    except (Imprecise, Undefined, OutOfReach):
        return Growth.UNKNOWN, 0
    if 0 in signs or (verdict.diverges and scale.bits > MAX_SCALE):
        return Growth.UNKNOWN, 0
    return verdict, signs.pop() if len(signs) == 1 else 0


def _pattern(A: Arithmetic, logs: list[Ball], u: int, tiny: Value) -> Growth:
    first = [after - before for before, after in pairwise(logs)]
    second = [after - before for before, after in pairwise(first)]
    bends = [after - 2 * before for before, after in pairwise(second)]
    if second[2] < 0 and 2 * second[2] <= 3 * second[1] and first[3] < 0 and second[1] < 0:
        return Growth.SUMMABLE
    if bends[1] < 0 and abs(bends[1]) > abs(bends[0]):  # something that will bend it down is on the rise
        return Growth.UNKNOWN
    if second[2] > 0 and 2 * second[2] >= 3 * second[1] > 0 and first[3] > 0 and first[2] > 0:
        return Growth.UNBOUNDED
    # With corrections in 1/u removed, what is left of the rate must be below what the constants can express.
    rate = (8 * second[2] - 6 * second[1] + second[0]) / 21
    if not abs(rate) < tiny * u:
        return Growth.UNKNOWN
    power = first[3] / A.ball(2).log()
    doubt = 8 * abs(second[2]) + tiny
    if abs(power) < doubt:
        return Growth.STEADY if doubt < 2 * tiny else Growth.UNKNOWN
    if power > doubt:
        return Growth.UNBOUNDED
    if power < -1 - doubt:
        return Growth.SUMMABLE
    return Growth.SLOW if power > doubt - 1 or doubt < 2 * tiny else Growth.UNKNOWN
