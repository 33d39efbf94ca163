"""Quadrature rules on [0, 1], as ladders of rising order. Nodes and weights are exact dyadic rationals."""

import math
from functools import lru_cache
from typing import Any, TypeAlias

import gmpy2
from flint import fmpq

from finetti.numeric.arithmetic.values import Exact

Rule: TypeAlias = tuple[tuple[Exact, Exact], ...]

LEVELS = 6


def rule(level: int, bits: int, second_opinion: bool) -> Rule:
    """Gauss and Lobatto rules alternate, so of any two in a row one sees a feature that hugs an end."""
    bits = -(-bits // 32) * 32
    size = max(4, bits // 28) * (4, 7, 12, 18, 26, 38)[level] // 4
    return _clenshaw_curtis(2 * size, bits) if second_opinion else _legendre(size, level % 2 == 0, bits)


def exact(x: Any) -> Exact:
    numerator, denominator = x.as_integer_ratio()
    return fmpq(int(numerator), int(denominator))


def _legendre_pair(n: int, x: Any) -> tuple[Any, Any]:
    """P_n(x) and its derivative."""
    before, current = 1, x
    for k in range(2, n + 1):
        before, current = current, ((2 * k - 1) * x * current - (k - 1) * before) / k
    return current, n * (x * current - before) / (x * x - 1)


@lru_cache(maxsize=256)
def _legendre(n: int, lobatto: bool, bits: int) -> Rule:
    """The n roots of P_n; or, for Lobatto's rule, both ends and the n - 1 roots of its derivative."""
    nodes = [(fmpq(end), fmpq(1, n * (n + 1))) for end in (0, 1)] if lobatto else []
    count = n - lobatto
    with gmpy2.context(precision=bits + 32):
        for i in range(1, (count + 1) // 2 + 1):
            x = gmpy2.mpfr(math.cos(math.pi * (i + (0.25 if lobatto else -0.25)) / (n + 0.5)))
            step = gmpy2.mpfr(1)
            while abs(step) > gmpy2.exp2(-bits - 8):
                p, slope = _legendre_pair(n, x)
                step = slope * (1 - x * x) / (2 * x * slope - n * (n + 1) * p) if lobatto else p / slope
                x -= step
            weight = exact(1 / (n * (n + 1) * p * p) if lobatto else 1 / ((1 - x * x) * slope * slope))
            node = exact((1 - x) / 2)
            nodes += [(fmpq(1, 2), weight)] if 2 * i - 1 == count else [(node, weight), (1 - node, weight)]
    return tuple(nodes)


@lru_cache(maxsize=64)
def _clenshaw_curtis(n: int, bits: int) -> Rule:
    """For even n, the n + 1 extrema of the Chebyshev polynomial T_n."""
    with gmpy2.context(precision=bits + 32):
        cosines = [gmpy2.cos(gmpy2.const_pi() * i / n) for i in range(2 * n)]
        nodes = []
        for i in range(n + 1):
            terms = ((1 + (2 * j < n)) * cosines[2 * i * j % (2 * n)] / (4 * j * j - 1) for j in range(1, n // 2 + 1))
            nodes.append((exact((1 - cosines[i]) / 2), exact((1 - sum(terms)) / (n if 0 < i < n else 2 * n))))
    return tuple(nodes)
