"""The tail of an oscillating integral, as an alternating series of half periods."""

from collections.abc import Sequence

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import (
    Exact,
    Infinite,
    Value,
    magnitude,
    midpoint,
    simplest_between,
    two_to,
)
from finetti.numeric.calculus.body import Body, Scale, Wave
from finetti.numeric.calculus.extrapolation import alternating_sum
from finetti.numeric.calculus.growth import Growth, growth
from finetti.numeric.calculus.landmarks import Survey
from finetti.numeric.calculus.quadrature import Panel, Quadrature
from finetti.symbolic.errors import OutOfReach


def steady_part(A: Arithmetic, body: Body, far: Exact) -> tuple[Body | None, list[Wave]]:
    """The sum of the waves whose phase comes to rest, and the waves whose phase runs on."""
    steady: list[Wave] = []
    moving: list[Wave] = []
    for wave in body.waves:
        with A.at(A.prec + 4 * far.height_bits()):
            runs = abs(wave.phase(A, far * far) - wave.phase(A, far)) > 1
        (moving if runs else steady).append(wave)
    if not steady:
        return None, moving
    return Body(lambda B, x: B.add(*(wave(B, x) for wave in steady)), body.constants), moving


def turning_point(A: Arithmetic, waves: Sequence[Wave], survey: Survey, low: Exact) -> Exact:
    """A point past which the phases are monotone, and the amplitudes smooth on the scale of a period."""
    first = survey.probes[0].x
    turned = (p.x for p in survey.probes if any(abs(wave.phase(A, p.x) - wave.phase(A, first)) > 4 for wave in waves))
    start = max([next(turned, low + 1), *survey.cuts])
    later = [probe.x for probe in survey.probes if probe.x >= start]
    for wave in waves:
        phases = [wave.phase(A, x) for x in later]
        rising = phases[-1] > phases[-2]
        turns = [later[i + 1] for i in range(len(later) - 1) if rising != (phases[i + 1] > phases[i])]
        near = [x for x in survey.marks if x > start and abs(wave.phase(A, x) - phases[0]) < 32 * A.prec]
        start = max([start, *turns, *near])
    return simplest_between(low + 2 * (start - low), low + 3 * (start - low))


def oscillating_tail(A: Arithmetic, wave: Wave, start: Exact, scale: Scale) -> Value:
    def half_period_area(u: int) -> Value:
        x = two_to(u)
        return A.div(A.mul(wave.amplitude(A, x), x), wave.phase(A, 2 * x) - wave.phase(A, x))

    verdict, _ = growth(A, half_period_area, magnitude(start), scale)
    if verdict in (Growth.UNBOUNDED, Growth.STEADY):
        return Infinite(0, "the integral oscillates without settling", False)
    if verdict is Growth.UNKNOWN and not A.ball(half_period_area(scale.depth)).abs_upper() <= 0:
        raise OutOfReach("it cannot be told whether the oscillating integral converges")
    edges = [start]

    def area(k: int) -> Value:
        while len(edges) < k + 2:
            edges.append(_advanced(A, wave, edges, len(edges)))
        quadrature = Quadrature(A)
        bits = quadrature.bits + 8
        quadrature.add(
            Panel(lambda x, enough: A.accurately(lambda: wave(A, x), bits, 4 * bits, enough), edges[k], edges[k + 1])
        )
        return quadrature.total()

    return alternating_sum(A, area, 0)


def _advanced(A: Arithmetic, wave: Wave, edges: list[Exact], count: int) -> Exact:
    """The point where the phase has moved `count` times pi from the first edge, by the secant method."""
    bits = A.prec + 16
    with A.at(bits + 64 + 2 * max(0, magnitude(edges[-1])) + max(0, magnitude(wave.phase(A, edges[-1])))):
        origin = wave.phase(A, edges[0])

        def excess(x: Exact) -> Exact:
            return midpoint(A.ball(abs(wave.phase(A, x) - origin)) - A.constant("pi") * count)

        low = edges[-1]
        high = 2 * low - edges[-2] if count > 1 else low + abs(low or 1) * two_to(-20)
        before, after = excess(low), excess(high)
        for _ in range(200):
            if before == after or abs(after) < two_to(-bits):
                break
            low, high = high, max(edges[-1], midpoint(A.ball(high - after * (high - low) / (after - before))))
            before, after = after, excess(high)
    if not abs(after) < two_to(-bits):
        raise OutOfReach("the zeros of an oscillating integrand cannot be located")
    return high
