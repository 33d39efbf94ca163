"""A whole row of generalized Stirling numbers as Arb balls, in memory for a few rows.

The row is that of the non-central numbers: S(m + 1, j) = (shift + m - j sigma) S(m, j) + S(m, j - 1), S(0, 0) = 1. They
are the coefficients of B(y) = (E + shift)_n applied to 1, with the operator E = y - sigma y d/dy.
"""

from collections.abc import Callable, Iterator

from flint import arb, arb_poly, ctx, fmpq, fmpq_poly, fmpz

from finetti.numeric.arithmetic.values import Ball, Exact, Value, is_exact

TWO_LIMBS = 128  # Arb is twice as fast up to this precision
_HIGHEST_ORDER = 80  # beyond it, the recurrence in j is no faster than the triangle
_LONG = 2800**2  # steps times entries, from which on a compiled triangle repays the loading of Numba
_INDEX = fmpq_poly([0, 1])

# An operator on coefficients: entry j of its result is the sum over s of polynomial s, at j, times entry j + s.
Operator = dict[int, fmpq_poly]


def has_short_recurrence(sigma: Value, length: int) -> bool:
    return is_exact(sigma) and bool(abs(sigma.p) + sigma.q <= min(_HIGHEST_ORDER, length // 8))


def stirling_row(n: int, sigma: Value, shift: Value, last: int, tick: Callable[[], None]) -> list[Ball]:
    """Entries 0 to `last` of row n, for sigma < 1 and shift >= 0."""
    if is_exact(sigma) and not sigma:
        return _padded(_rising(arb(shift), n, last + 1, tick).coeffs(), last)
    if has_short_recurrence(sigma, last) and is_exact(shift) and (shift * sigma.q).q == 1:
        return [*_downwards(n, sigma, shift, tick)][::-1][: last + 1]
    if n * (last if sigma < 0 else n) >= _LONG * (2 if ctx.prec <= TWO_LIMBS else 1):
        from finetti.numeric.partitions.long_rows import long_row

        if row := long_row(n, sigma, shift, last, tick):
            return row
    return _triangle(n, arb(sigma), arb(shift), last, tick)


def _padded(entries: list[Ball], last: int) -> list[Ball]:
    return entries + [arb(0)] * (last + 1 - len(entries))


def _rising(start: Ball, n: int, length: int, tick: Callable[[], None]) -> arb_poly:
    tick()
    if n < 2:
        return arb_poly([start, 1] if n else [1]).truncate(length)
    return (_rising(start, n // 2, length, tick) * _rising(start + n // 2, n - n // 2, length, tick)).truncate(length)


def _triangle(n: int, sigma: Ball, shift: Ball, last: int, tick: Callable[[], None]) -> list[Ball]:
    """Each step is a few calls on the whole row. It is indexed so that nothing is subtracted, and radii stay small."""
    row = arb_poly([1])
    if sigma < 0:  # entry j is S(m, j) / (-sigma)^(m - j)
        for m in range(n):
            tick()
            row = row * arb_poly([(shift + m) / -sigma, 1]) + row.derivative().left_shift(1)
            row = row.truncate(last + 1) if m >= last else row
        return _padded([x * (-sigma) ** (n - j) for j, x in enumerate(row.coeffs())], last)
    for m in range(n):  # entry d is S(m, m - d) / sigma^d
        tick()
        row = row * arb_poly([1, (shift + m * (1 - sigma)) / sigma]) + row.derivative().left_shift(2)
    return _padded([x * sigma**d for d, x in enumerate(row.coeffs())], n)[::-1][: last + 1]


def _after(outer: Operator, inner: Operator) -> Operator:
    both: Operator = {}
    for s, first in outer.items():
        for t, second in inner.items():
            both[s + t] = both.get(s + t, 0) + first * second(_INDEX + s)
    return both


def _recurrence(n: int, sigma: Exact, shift: Exact) -> list[fmpq_poly]:
    """Polynomials c with the sum over t of c[t](j) S(n, j + t) equal to 0, for sigma = p/q.

    B(y) is exp(y/sigma) times the series with coefficients (shift - i sigma)_n (-1/sigma)^i / i!, and a step of q in i
    changes that rising factorial by |p| factors at each end. So, with G = 1 - sigma d/dy,
    (E + a)_|p| G^q B = (E + b)_|p| B, where (a, b) - shift is (n - p, -p) for p > 0 and (0, n) for p < 0.
    """
    p, q, one = int(sigma.p), int(sigma.q), _INDEX**0
    left: Operator = {0: one}
    right: Operator = {0: one}
    for _ in range(q):
        left = _after({0: one, 1: -sigma * (_INDEX + 1)}, left)
    a, b = (n - p, -p) if p > 0 else (0, n)
    for i in range(abs(p)):
        left = _after({-1: one, 0: shift + a + i - sigma * _INDEX}, left)
        right = _after({-1: one, 0: shift + b + i - sigma * _INDEX}, right)
    lowest = 1 - abs(p)  # the terms below it cancel
    return [(left[s] - right.get(s, 0))(_INDEX - lowest) for s in range(lowest, q + 1)]


def _downwards(n: int, sigma: Exact, shift: Exact, tick: Callable[[], None]) -> Iterator[Ball]:
    """From j = n to 0, in the integers S(n, j) q^(n - j): the recurrence cancels far too much for balls."""
    scaled = [c * fmpq(sigma.q) ** t for t, c in enumerate(_recurrence(n, sigma, shift))]
    denominator = fmpz(1)
    for c in scaled:
        denominator = denominator.lcm(c.denom())
    leading, *others = ((c * denominator).numer() for c in scaled)
    window = [fmpz(1)]
    yield arb(1)
    for j in range(n - 1, -1, -1):
        tick()
        total = sum(c(j) * entry for c, entry in zip(others, window, strict=False))
        window = [-total // leading(j), *window[: len(others) - 1]]
        yield _rounded(window[0]) / arb(sigma.q) ** (n - j)


def _rounded(whole: fmpz) -> Ball:
    """Cut down first: balls that are computed from the whole integers were measured to hold on to O(n^2) bytes."""
    cut = max(0, whole.bit_length() - 2 * ctx.prec)
    return arb((whole >> cut, cut), (1, cut)) if cut else arb(whole)
