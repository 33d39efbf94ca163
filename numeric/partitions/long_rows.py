"""The triangle of generalized Stirling numbers in a compiled loop, with a proved bound on its rounding.

With d = m - j, the factor shift + m - j sigma is shift + d + j (1 - sigma), a sum of terms that are never negative.
Scaled, and rounded down if need be, it is an integer. An entry is a float of several limbs, lowest first, whose top
limb is not 0 and whose exponent counts limbs. Nothing is subtracted and every rounding is down, by less than twice
2^(28 (1 - limbs)) of the entry. So after n steps the relative error is at most about n times that.
"""

from collections.abc import Callable
from typing import Any

import numpy
from flint import arb, ctx, fmpq
from numpy import uint64

from finetti.numeric.arithmetic.values import Ball, Value, is_exact
from finetti.numeric.jit import entry, inner

_BITS = 28
_MASK = (1 << _BITS) - 1
_WIDEST = 20  # limbs of a factor, beyond which Arb is as fast
_ZERO = -(1 << 60)  # the exponent of an entry that is 0
_AT_ONCE = 1 << 20  # entries between two looks at the clock


@inner
def _factor(terms: Any, d: int, j: int, factor: Any) -> int:
    """Fill in the limbs, and return how many count."""
    carry = size = 0
    for place in range(len(factor)):
        carry += terms[0, place] + d * terms[1, place] + j * terms[2, place]
        factor[place] = carry & _MASK
        size = place + 1 if carry else size
        carry >>= _BITS
    return size


@entry
def _advance(start: int, stop: int, terms: Any, row: Any, exponents: Any, factor: Any, total: Any) -> None:
    """Entry j is at place j + 1, after a 0. `total` has four limbs more than an entry, so little falls below it."""
    limbs = row.shape[1]
    for m in range(start, stop):
        for at in range(min(m + 2, len(row) - 1), 0, -1):
            size = _factor(terms, m + 1 - at, at - 1, factor) if exponents[at] != _ZERO else 0
            own, left = exponents[at] if size else _ZERO, exponents[at - 1]
            if own == left == _ZERO:
                exponents[at] = _ZERO
                continue
            low = max(own + size, left) + limbs + 1 - len(total)
            for place in range(len(total)):
                source = place + low - left
                total[place] = row[at - 1, uint64(source)] if 0 <= source < limbs else 0
            for i in range(size):
                for place in range(max(0, low - own - i), limbs):
                    total[uint64(own + i + place - low)] += factor[i] * row[at, uint64(place)]
            carry = top = 0
            for place in range(len(total)):
                carry += total[place]
                total[place] = carry & _MASK
                top = place + 1 if carry else top
                carry >>= _BITS
            for place in range(limbs):
                row[at, place] = total[uint64(top - limbs + place)]
            exponents[at] = low + top - limbs


def _scaled(shift: Value, step: Value) -> tuple[list[int], Ball] | None:
    """The three terms of a factor as integers, of which the second is the scale, and how far short they may fall."""
    if is_exact(shift) and is_exact(step):
        scale = fmpq(shift).q.lcm(fmpq(step).q)
        if scale.bit_length() <= ctx.prec:
            return [int((term * fmpq(scale)).p) for term in (shift, 1, step)], arb(0)
    balls = [arb(term) for term in (shift, 1, step)]
    if not all(ball.is_zero() or ball > 2.0**-200 for ball in balls):
        return None
    smallest = min(float(ball) for ball in balls if not ball.is_zero())
    balls = [ball * 2 ** (ctx.prec + int(1 / smallest).bit_length()) for ball in balls]
    with ctx.workprec(ctx.prec + _WIDEST * _BITS):
        floors = [ball.lower().floor().unique_fmpz() for ball in balls]
        if None in floors or any(floor < 1 and not ball.is_zero() for floor, ball in zip(floors, balls, strict=True)):
            return None
        gaps = ((ball.upper() - floor) / floor for floor, ball in zip(floors, balls, strict=True) if floor)
        return [*map(int, floors)], sum(gaps, arb(0))


def long_row(n: int, sigma: Value, shift: Value, last: int, tick: Callable[[], None]) -> list[Ball] | None:
    """As `stirling_row`. None if the numbers are too long, or too vague, for this method."""
    limbs = 1 - -ctx.prec // _BITS
    if limbs > _WIDEST or (scaled := _scaled(shift, 1 - sigma)) is None:
        return None
    terms, shortfall = scaled
    width, error = (
        -(-(max(terms) * (n + 1)).bit_length() // _BITS),
        n * (shortfall + 2 * arb(2) ** (_BITS * (1 - limbs))),
    )
    if width > _WIDEST or not error < 0.5:
        return None
    split = numpy.array([[term >> _BITS * place & _MASK for place in range(width)] for term in terms], numpy.int64)
    row, exponents = numpy.zeros((last + 2, limbs), numpy.int64), numpy.full(last + 2, _ZERO, numpy.int64)
    row[1, -1], exponents[1] = 1, 1 - limbs
    room, stride = [numpy.zeros(size, numpy.int64) for size in (width, limbs + 4)], 1 + _AT_ONCE // len(row)
    for start in range(0, n, stride):
        tick()
        _advance(start, min(n, start + stride), split, row, exponents, *room)
    found, blur = [], arb(1, (2 * error).upper())
    for j, (digits, exponent) in enumerate(zip(row[1:].tolist(), exponents[1:].tolist(), strict=True)):
        whole = sum(digit << _BITS * place for place, digit in enumerate(digits))
        found.append(arb(0) if exponent == _ZERO else arb((whole, _BITS * exponent)) * blur / arb(terms[1]) ** (n - j))
    return found
