"""Limits, by going so far out that the values stop changing."""

from collections.abc import Callable

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import ONE, ZERO, Ball, Imprecise, Infinite, Value, accuracy, two_to
from finetti.numeric.calculus.body import MAX_SCALE, Body, Constant, Scale
from finetti.numeric.calculus.growth import Growth, growth
from finetti.numeric.calculus.reach import reach
from finetti.numeric.calculus.tracing import Tracer
from finetti.symbolic.errors import OutOfReach, Undefined

_WRITTEN_OUT = 1 << 16  # up to 2^this, points are exact rationals


def limit(A: Arithmetic, body: Body, point: Constant, side: str) -> Value:
    A.estimate()
    target = point(A)
    scale = body.scale(A, target)
    if isinstance(target, Infinite):
        return _at_infinity(A, body if A.sign(target) > 0 else body.reflected(), scale)
    values = [
        _at_infinity(A, body.changed(lambda B, t, way=way: B.add(point(B), B.div(way, t))), scale)  # type: ignore[misc]
        for way in (ONE, -ONE)
        if ("+" if way > 0 else "-") in side
    ]
    first, last = values[0], values[-1]
    if isinstance(first, Infinite) or isinstance(last, Infinite):
        same = isinstance(first, Infinite) and isinstance(last, Infinite) and first.sign == last.sign
        return first if same else Infinite(0, "the limits from the two sides differ", False)
    if abs(first - last) > 0:
        return Infinite(0, "the limits from the two sides differ", False)
    return first.union(last)


def _at_infinity(A: Arithmetic, body: Body, scale: Scale) -> Value:
    if scale.bits > MAX_SCALE:
        raise OutOfReach("the constants in the limit are too large or too small")
    bits = A.prec

    def point(u: int, offset: Value = ZERO) -> Value:
        return A.power_of_two(u) if u > _WRITTEN_OUT else (fmpq(5, 4) if A.second_opinion else ONE) * two_to(u) + offset

    def value(u: int, offset: Value = ZERO) -> Value:
        with A.probing(None):
            found = A.accurately(
                lambda: body.f(A, point(u, offset)),
                bits + 16 + min(scale.height, 4096),
                4 * bits + (8 * u if u <= _WRITTEN_OUT else 4 * u.bit_length()),
            )
        if isinstance(found, Infinite):
            raise Undefined(f"the expression is infinite on the way to the limit ({found.reason})")
        with A.at(bits + 40 + min(scale.height, 4096)):  # a fraction, too, must be finer than the test of settling
            return A.ball(found)

    with A.probing(None):
        scale = scale.reaching(reach(A, body.f, point, scale.depth, True, 1 << 64))
    u = max(scale.depth, bits + 16)
    before, current, judged = value(u), value(2 * u), False
    u *= 2
    try:
        while u.bit_length() < 8 * bits:
            u = 2 * u if u < _WRITTEN_OUT else u * u
            older, before, current = before, current, value(u)
            with A.at(bits + 32 + min(scale.height, 4096)):
                change, earlier = abs(current - before), abs(before - older)
                shrinking = not change * 8 > earlier
            if shrinking and change <= abs(current) * two_to(-bits):
                return _agreed(A, current, change, value, u)
            if (
                abs(current) * 2 < abs(before)
                and abs(before) * 2 < abs(older)
                and abs(current) < two_to(-bits) * abs(older)
            ):
                return _agreed(A, A.ball(0), abs(before), value, u)
            if accuracy(current) <= 0:
                if not abs(current) + abs(before) < two_to(-bits):
                    break
                return _agreed(A, current, change + abs(before), value, u)
            if not judged and not shrinking and u <= _WRITTEN_OUT and not _winds(A, body, u):
                judged = True
                verdict, sign = growth(A, value, u // 16, scale)
                if verdict is Growth.UNBOUNDED:
                    return Infinite(sign, "the limit is infinite", bool(sign))
    except (Imprecise, OutOfReach):
        pass
    raise OutOfReach("the values do not settle; the limit may not exist, or is approached too slowly")


def _winds(A: Arithmetic, body: Body, u: int) -> bool:
    """Whether the argument of some sine or floor runs on for ever."""
    traces = [Tracer(A, two_to(v), False) for v in (u // 2, u)]
    with A.at(A.prec + 2 * u):
        for v, trace in zip((u // 2, u), traces, strict=True):
            body.f(trace, two_to(v))
        return any(abs(traces[1].phases.get(step, phase) - phase) > 1 for step, phase in traces[0].phases.items())


def _agreed(A: Arithmetic, centre: Ball, error: Ball, value: Callable[[int, Value], Value], u: int) -> Ball:
    """Powers of 2 could flatter a formula that oscillates. Points near and far, whole or not, must agree."""
    result = A.plus_minus(centre, 2 * error + abs(centre) * two_to(-A.prec))
    u = min(u, _WRITTEN_OUT)
    reference = value(u, ZERO)
    for offset in (ONE, fmpq(2), fmpq(3), fmpq(3**u % (1 << u - 1) + (1 << u - 2)), fmpq(38_197, 100_003)):
        try:
            nearby = value(u, offset)
        except Undefined:
            if offset.q == 1:
                raise
            continue  # it is a sequence
        if abs(nearby - reference) > 1024 * result.rad() + abs(reference - centre):
            raise OutOfReach("the values oscillate")
    return result
