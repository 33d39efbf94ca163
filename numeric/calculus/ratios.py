"""Sums of hypergeometric terms, stepped by their ratio in integers, with a proved bound on the tail of a series.

A step from j is taken only if the term there is finite and not 0, and none of the ratio's linear factors vanishes at j.
Then no argument of a gamma function passes into or out of its poles, and the ratio holds under all our conventions.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from itertools import repeat
from operator import mul
from typing import Any

from flint import fmpq, fmpz

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import (
    ONE,
    ZERO,
    Ball,
    Exact,
    Imprecise,
    Infinite,
    Value,
    is_exact,
    is_integer,
    is_zero,
    magnitude,
)
from finetti.symbolic.errors import OutOfReach, Undefined

_STEEPEST = 64  # slope of the argument of a gamma function
_LEAF = 160  # steps that are multiplied out one by one
_products: Callable[[Any, range], Any] = partial(map, mul)


class Ratio:
    """term(j + 1) / term(j): z, times j + a for each upper shift a, over j + b for each lower one."""

    def __init__(self, z: Value, upper: Sequence[Exact], lower: Sequence[Exact]) -> None:
        self.z = z
        self.upper = [(int(a.p), int(a.q)) for a in sorted(upper)]
        self.lower = [(int(b.p), int(b.q)) for b in sorted(lower)]
        self.top: Any = (int(z.p) if is_exact(z) else z) * math.prod([q for _, q in self.lower])
        self.bottom: int = (int(z.q) if is_exact(z) else 1) * math.prod([q for _, q in self.upper])

    def next_root(self, j: int, stop: int) -> int:
        """Where, from j on, a linear factor first vanishes; at most `stop`."""
        return min([stop, *(-p for p, q in self.upper + self.lower if q == 1 and -p >= j)])

    def past_the_roots(self, j: int) -> int:
        """From where on, at least j, all linear factors are positive."""
        return max([j, *(-p // q + 1 for p, q in self.upper + self.lower)])

    def bound(self, j: int) -> tuple[int, int]:
        """Past the roots: a fraction above the ratio, without z, at j and ever after. No upper shift may be spare."""
        top = bottom = 1
        for (p, q), (r, s) in zip(self.upper, self.lower, strict=False):
            if p * s > r * q:  # otherwise this quotient rises to 1
                top, bottom = top * (q * j + p) * s, bottom * (s * j + r) * q
        for r, s in self.lower[len(self.upper) :]:
            top, bottom = top * s, bottom * (s * j + r)
        return top, bottom

    def _split(self, low: int, stop: int) -> tuple[Any, Any, Any]:
        """S, P and Q, where S/Q is the sum of the terms before `stop` and P/Q the term there, if the first is 1."""
        if stop - low > _LEAF:
            middle = (low + stop) // 2
            (s, p, q), (t, u, v) = self._split(low, middle), self._split(middle, stop)
            return s * v + p * t, p * u, q * v
        tops = reduce(_products, [range(p + q * low, p + q * stop, q) for p, q in self.upper], repeat(self.top))
        bottoms = reduce(
            _products, [range(p + q * low, p + q * stop, q) for p, q in self.lower], repeat(self.bottom, stop - low)
        )
        s, p, q = 0, 1, 1
        for top, bottom in zip(tops, bottoms, strict=False):
            s = (s + p) * bottom
            p *= top
            q *= bottom
        return (fmpz(s), fmpz(p), fmpz(q)) if type(p) is int else (s, p, fmpz(q))

    def advance(self, A: Arithmetic, term: Value, low: int, stop: int) -> tuple[Value, Value]:
        """From the term at `low`: the sum of the terms before `stop`, and the term there. No divisor may vanish."""
        reach = max(abs(low), abs(stop))
        bits = self.bottom.bit_length() + sum([(abs(p) + q * reach).bit_length() for p, q in self.upper + self.lower])
        size = 16 * A.prec // bits + 32
        total = ZERO
        for first in range(low, stop, size):
            A.tick()
            s, p, q = self._split(first, min(first + size, stop))
            term = term / q
            total, term = A.tamed(total + term * s), A.tamed(term * p)
        return total, term


def ratio_of(factors: Callable[[Arithmetic], Iterable[tuple[str, int, Value, Value]]], A: Arithmetic) -> Ratio | None:
    """From the values of a term's `hypergeometric_factors`; None unless its shifts are rational and z is real."""
    z = ONE
    shifts: dict[bool, list[Exact]] = {True: [], False: []}
    try:
        for kind, power, slope, rest in factors(A):
            if is_zero(slope):
                continue
            if isinstance(slope, Infinite) or isinstance(rest, Infinite):
                return None
            if kind == "geometric":
                if not A.on_the_line(slope, rest).sign(rest):
                    return None
                z = z * A.pow(A.pow(rest, slope), fmpq(power))  # every term must be real, not just its power
                continue
            if not (is_exact(slope) and is_exact(rest)) or (shift := rest / slope).height_bits() > 4 * A.prec:
                return None
            if kind == "linear":
                above, below = [shift + 1], [shift]
            elif is_integer(slope) and abs(slope) <= _STEEPEST:
                m = int(slope.p)
                above, below = [shift + fmpq(i, m) for i in range(m)], [shift + fmpq(i, m) for i in range(m, 0)]
                z = z * slope ** (m * power)
            else:
                return None
            shifts[power > 0] += above * abs(power)
            shifts[power < 0] += below * abs(power)
    except (Undefined, OutOfReach, Imprecise):  # the terms themselves will say what is wrong
        return None
    return Ratio(A.ball(z) if is_exact(z) and z.height_bits() > 4 * A.prec else z, shifts[True], shifts[False])


def stepped(A: Arithmetic, ratio: Ratio, term_at: Callable[[Exact], Value], low: int, stop: int) -> Value:
    """The sum of the terms from `low` up to, but without, `stop`."""
    total = ZERO
    while low < stop:
        A.tick()
        part, root = term_at(fmpq(low)), ratio.next_root(low, stop)
        if root <= low + 1 or is_zero(part) or isinstance(part, Infinite):
            low += 1
        else:
            part, low = ratio.advance(A, part, low, root)[0], root
        total = A.tamed(A.add(total, part))
    return total


def bounded_series(A: Arithmetic, ratio: Ratio, term_at: Callable[[Exact], Value], low: int) -> Value | None:
    """The sum from `low` on, if its terms soon fall geometrically or vanish; else None."""
    most = 64 * A.prec + 4000
    j = ratio.past_the_roots(low)
    if j - low > most:
        return None
    term = term_at(fmpq(j))
    if is_zero(term):  # and so are all later ones
        return stepped(A, ratio, term_at, low, j)
    if isinstance(term, Infinite) or len(ratio.upper) > len(ratio.lower):
        return None
    size = A.on_the_line(term).ball(ratio.z).abs_upper()

    def fall(j: int) -> tuple[Ball, float]:
        """A bound on the ratio from j on, and about how many bits each term then gains."""
        top, bottom = ratio.bound(j)
        bound = size * top / bottom
        return bound, -math.log2(max(float(bound), 1e-300)) if bound < 1 else 0.0

    if (rate := fall(j + most)[1]) * most < 2 * A.prec:
        return None
    if isinstance(total := stepped(A, ratio, term_at, low, j), Infinite):
        return total
    term, scale, steps = A.ball(term), A.ball(total).abs_upper(), int(A.prec / rate) + 1
    while j - low < 4 * most:
        part, term = ratio.advance(A, term, j, j + steps)
        total, j = total + part, j + steps
        scale, (bound, rate) = max(scale, total.abs_upper()), fall(j)
        if not rate:
            steps = j - low
        elif (missing := magnitude(tail := term.abs_upper() / (1 - bound)) - magnitude(scale) + A.prec - 8) > 0:
            steps = min(int(missing / rate) + 4, j - low + 16)
        else:
            return A.plus_minus(total, tail)
    return None
