"""The integral of exp(phi) along a polygon, with a proved error.

Any polygon gives a true ball, so the choice of one needs no proof; a poor one only costs time or digits. phi is bounded
by Taylor's formula, since its own value on a box is useless when large terms cancel in it.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Protocol

from flint import arb, ctx, fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import ZERO, Ball, Exact, Imprecise, magnitude, midpoint
from finetti.symbolic.errors import OutOfReach

_MAX_PIECES = 20_000
_NATS = fmpq(7, 10)  # in a bit, from above


class Exponent(Protocol):
    """phi and its first two derivatives. `bend` must fail, or be infinite, on a box where phi is not analytic."""

    def __call__(self, w: Ball, /) -> Ball: ...

    def slope(self, w: Ball, /) -> Ball: ...

    def bend(self, w: Ball, /) -> Ball: ...


class _Point(NamedTuple):
    w: Ball
    height: Ball
    slope: Ball


def tolerance(A: Arithmetic, phi: Exponent, points: Sequence[Ball], bits: int) -> Ball:
    """The logarithm of an error that leaves so many bits of what the highest of the points contributes."""
    height, top = max(((phi(w).real, w) for w in points), key=lambda pair: pair[0].upper())
    if not height.rad() * 4 < 1:  # no bit can be had, but the size can be bounded
        if not height.rad() * 256 < abs(height):
            raise Imprecise("the argument of a special function is not known well enough")
        return (height + abs(height) / 4).mid()
    steepness = max(0, magnitude(phi.slope(top)), magnitude(phi.bend(top)) // 2)
    known = bits if height.is_exact() else min(bits, 8 - magnitude(height.rad()))
    return (height - (known + steepness + 8) * _NATS).mid()


def width(A: Arithmetic, phi: Exponent, saddle: Ball, bits: int) -> Ball:
    """About how far from a saddle point the integrand has lost so many bits."""
    return ((2 * (bits + 16) / phi.bend(saddle).abs_upper()).log() / 2).exp().mid()


def along(A: Arithmetic, phi: Exponent, points: Sequence[Ball], floor: Ball, bits: int) -> tuple[Ball, Ball]:
    """The integral, and a bound on its error: exp(floor) for each piece. The points are all real or all complex."""

    def point(w: Ball) -> _Point:
        return _Point(w, phi(w).real, phi.slope(w))

    total, waiting = points[0] * 0, [*pairwise(map(point, points))]
    top, ln2 = max(end.height.upper() for piece in waiting for end in piece), A.ball(2).log()
    for pieces in range(1, _MAX_PIECES):
        A.tick()
        a, b = waiting.pop(max(range(len(waiting)), key=lambda i: max(end.height.upper() for end in waiting[i])))
        allowed = floor - ln2 * magnitude(b.w - a.w)
        if not _stays_below(phi, a, b, allowed):
            centre, half = point((a.w + b.w) / 2), (b.w - a.w) / 2
            if centre.height > top + 1:  # the path climbs between its corners, and the error may rise with it
                top, floor = centre.height.upper(), max(floor, tolerance(A, phi, [centre.w], bits))
            if count := _nodes_needed(A, phi, centre, half, allowed, bits):
                rule = _gauss(type(A), count, A.prec // 64 * 64 + 64)
                total += half * sum(weight * phi(centre.w + half * x).exp() for x, weight in rule)
            else:
                waiting += [(a, centre), (centre, b)]
        if not waiting:
            return total, floor.exp() * pieces
    raise OutOfReach("no good path is known for the integral that gives this special function")


def _stays_below(phi: Exponent, a: _Point, b: _Point, allowed: Ball) -> bool:
    if a.height < allowed and b.height < allowed:
        with suppress(Imprecise):
            step = b.w - a.w
            curve = (phi.bend(a.w.union(b.w)) * (step * step)).real / 2
            for end, way in ((a, step), (b, -step)):
                tangent = end.height + (end.slope * way).real
                if tangent < allowed and tangent + curve < allowed:
                    return True
    return False


def _nodes_needed(A: Arithmetic, phi: Exponent, centre: _Point, half: Ball, allowed: Ball, bits: int) -> int:
    """0 if too many.

    On [-1, 1] Gauss's rule of m nodes errs by less than 6 M / rho^(2 m), if rho >= 2 and the
    integrand is analytic and below M in the ellipse with foci -1 and 1 whose semi-axes add up to rho.
    """
    most, counts = 12 + 2 * bits // 5, []
    for rho in (4, 8):
        radius = half.abs_upper() * fmpq(rho * rho + 1, 2 * rho)
        spread = A.plus_minus(ZERO, radius)
        try:
            bend = phi.bend(centre.w + A.complex(spread, spread)).abs_upper()
        except Imprecise:
            break
        excess = centre.height + (centre.slope.abs_upper() + bend * radius / 2) * radius - allowed + 2
        if not excess < most * 2 * int(math.log(rho) * 100) // 100:
            break
        counts.append(
            math.ceil((int(midpoint(excess.upper()).ceil()) + 1) / math.log(rho * rho)) if excess.upper() > 1 else 1
        )
    if not counts:
        return 0
    grain = max(4, 1 << min(counts).bit_length() >> 3)  # few different rules
    return -(-min(counts) // grain) * grain


@lru_cache(maxsize=64)
def _roots(count: int, prec: int) -> list[tuple[Exact, Exact]]:
    """FLINT's proved nodes and weights of the positive half, within 2^-prec."""
    with ctx.workprec(prec + 32):
        pairs = [arb.legendre_p_root(count, i, weight=True) for i in range(count // 2)]
        if not all(x.rad() < arb((1, -prec)) for pair in pairs for x in pair):
            raise Imprecise("the nodes of a quadrature are not known well enough")
        return [(midpoint(x), midpoint(weight)) for x, weight in pairs]


@lru_cache(maxsize=128)
def _gauss(kind: type[Arithmetic], count: int, prec: int) -> list[tuple[Ball, Ball]]:
    with (A := kind()).at(prec):
        error = A.power_of_two(-prec)
        half = [(A.plus_minus(x, error), A.plus_minus(weight, error)) for x, weight in _roots(count, prec)]
        return [*half, *((-x, weight) for x, weight in half)]
