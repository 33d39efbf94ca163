"""The trapezoidal rule after a double exponential change of variable: the cheapest way over a singular end.

It is tried first on a piece whose features are all on one scale. If it does not converge, panels take over.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import count
from typing import TypeAlias

import gmpy2
from flint import fmpq

from finetti.numeric.arithmetic.values import Ball, Exact, Infinite, magnitude, two_to
from finetti.numeric.calculus.rays import Ray
from finetti.numeric.calculus.rules import exact

# A node t gives the ray it lies on, its offset and its weight. It is a multiple of a power of 2, which a float holds.
Nodes: TypeAlias = Callable[[float], tuple[Ray, Exact, Exact]]

_FARTHEST = 8  # of t; the offset there is about 2^-7000


@lru_cache(maxsize=1 << 16)
def _tanh_sinh(t: float, bits: int) -> tuple[Exact, Exact]:
    with gmpy2.context(precision=bits):
        x = 1 / (1 + gmpy2.exp(gmpy2.const_pi() * gmpy2.sinh(t)))
        return exact(x), exact(gmpy2.const_pi() * gmpy2.cosh(t) * x * (1 - x))


@lru_cache(maxsize=1 << 16)
def _exp_exp(t: float, bits: int, algebraic: bool) -> tuple[Exact, Exact]:
    """An integrand that falls exponentially needs only a single exponential towards infinity."""
    with gmpy2.context(precision=bits):
        inward, outward = gmpy2.exp(-t), algebraic * gmpy2.exp(t)
        x = gmpy2.exp(gmpy2.mpfr(t) * (not algebraic) - inward + outward)
        return exact(x), exact(x * ((not algebraic) + inward + outward))


def _rounded(bits: int) -> int:
    return (bits // 32 + 3) * 32


def between(left: Ray, right: Ray, length: Exact) -> bool:
    """Add the integral from one end to the other to their quadrature, or return False."""
    bits = _rounded(left.quadrature.bits)

    def nodes(t: float) -> tuple[Ray, Exact, Exact]:
        x, weight = _tanh_sinh(abs(t), bits)
        return left if t < 0 else right, x * length, weight * length

    plain = all(ray.marks_within(length / 4096, 2 * length) for ray in (left, right))
    return plain and _trapezoid(left, nodes, {1: 2, -1: 2})


def outward(ray: Ray, middle: Exact, algebraic: bool) -> bool:
    """The same from an end to infinity, where most of the mass lies at offsets near `middle`."""
    bits = _rounded(ray.quadrature.bits)

    def nodes(t: float) -> tuple[Ray, Exact, Exact]:
        x, weight = _exp_exp(t, bits, algebraic)
        return ray, x * middle, weight * middle

    return ray.marks_within(middle / 4096, middle * 128) and _trapezoid(ray, nodes, {1: 3 if algebraic else 5, -1: 3})


def _trapezoid(first: Ray, nodes: Nodes, reach: dict[int, int]) -> bool:
    A, quadrature = first.A, first.quadrature
    if A.second_opinion:
        return False
    bits, size = quadrature.bits, A.ball(0)

    def tolerance() -> Ball:
        return (size * two_to(-bits - 4) + quadrature.tolerance).abs_lower()

    def term(t: float, enough: Ball) -> Ball | None:
        ray, offset, weight = nodes(t)
        if ray.end.slack and offset < ray.end.slack * two_to(bits + 1):
            return None
        value = ray.sample(offset, enough / weight)
        return None if isinstance(value, Infinite) else A.ball(value) * weight

    # The range of t is found at step 1/2: out to where the terms are negligible, and stay so.
    step, total, ends = fmpq(1, 2), A.ball(0), []
    for way in (1, -1):
        for i in count(way < 0):
            if i / 2 > _FARTHEST or (value := term(t := way * i / 2, tolerance() / 256)) is None:
                return False
            total, size = total + value, size + value.abs_upper() * step
            if i / 2 >= reach[way] and value.abs_lower() <= tolerance():
                ray, offset, _ = nodes(t)
                if (ray.is_quiet_above if way > 0 and ray is first else ray.is_quiet_below)(offset, tolerance()):
                    ends.append(t)
                    break
    for level in range(2, bits.bit_length()):
        before, step, enough = total * step, step / 2, tolerance() / 256
        for i in range(1, int((ends[0] - ends[1]) * 2**level), 2):
            if (value := term(ends[1] + i / 2**level, enough)) is None:
                return False
            total = total + value
        error = (total * step - before).abs_lower()
        if level > 2 and error <= tolerance():
            quadrature.include(A.plus_minus(total * step, 4 * (error + before.rad()) + 64 * tolerance()), size)
            return True
        # Each halving doubles the right bits at best.
        if level > 3 and (magnitude(size) - magnitude(error) + 4) << (bits.bit_length() - 1 - level) < magnitude(
            size
        ) - magnitude(tolerance()):
            return False
    return False
