"""Ways to sum the slowly converging tail of a series. None of them can tell whether it converges."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, count, islice, pairwise
from typing import TypeAlias

import gmpy2
from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import ONE, ZERO, Ball, Exact, Infinite, Value, magnitude, midpoint, two_to
from finetti.numeric.calculus.rules import exact
from finetti.symbolic.errors import OutOfReach, Undefined

Term: TypeAlias = Callable[[int], Value]


def finite_term(A: Arithmetic, term: Term, j: int, bits: int) -> Ball:
    value = A.accurately(lambda: term(j), bits, 4 * bits + 4 * j.bit_length())
    if isinstance(value, Infinite):
        raise Undefined(f"a term of the series is infinite ({value.reason})")
    return A.ball(value)


def differences(values: Iterator[Ball]) -> Iterator[Ball]:
    """The first value, then its forward differences of order 1, 2, ..."""
    diagonal: list[Ball] = []
    for value in values:
        diagonal = list(accumulate(diagonal, lambda newer, older: newer - older, initial=value))
        yield diagonal[-1]


def until_negligible(A: Arithmetic, terms: Iterator[tuple[Ball, Ball]], scale: Ball, bits: int) -> Ball:
    """Sum an asymptotic series of (term, bound) until four bounds in a row are negligible, or mere noise."""
    total, small, error = A.ball(0), 0, A.ball(0)
    for term, bound in islice(terms, 2 * bits):
        total = total + term
        if not bound.abs_lower() > (abs(total) + scale) * two_to(-bits):
            small, error = small + 1, error + bound.abs_upper()
        else:
            small, error = 0, A.ball(0)
        if small == 4:
            return A.plus_minus(total, 16 * error)
    raise OutOfReach("the terms of the series are not smooth enough to be extrapolated")


def euler_sum(A: Arithmetic, term: Term, angles: Callable[[], tuple[Value, Value]], start: int) -> Value:
    """The sum from `start` on of term(j) cos(phase + j step), for smooth terms, by Euler's transformation.

    With z = exp(i step), the sum of g(j) z^j from N on is that of (Delta^k g)(N) z^(N + k) / (1 - z)^(k + 1).
    """
    A.estimate()
    bits = A.prec
    gap = abs(A.ball(angles()[1] / 2).sin()) * 2
    if not gap > fmpq(1, 2000):
        raise OutOfReach("the series oscillates too slowly to be extrapolated")
    alternating = gap > fmpq(19, 10)
    first = start + int(midpoint(bits / (2 * gap if alternating else gap)).ceil())
    spare = 0 if alternating else bits * (2 - magnitude(gap))
    with A.at(bits + spare + 2 * first.bit_length() + 16):
        phase, step = map(A.ball, angles())
        head = [finite_term(A, term, j, bits) for j in range(start, first)]
        total = A.add(*(value * (phase + step * j).cos() for j, value in enumerate(head, start)))
        turn, gap = (A.constant("pi") - step) / 2, (step / 2).sin() * 2
        sizes = (
            d / gap ** (k + 1)
            for k, d in enumerate(differences(finite_term(A, term, j, bits + spare) for j in count(first)))
        )
        terms = ((size * (phase + step * (first + k) + turn * (k + 1)).cos(), size) for k, size in enumerate(sizes))
        return total + until_negligible(A, terms, abs(total), bits)


def unsigned(A: Arithmetic, term: Term) -> Term:
    """The terms without their factor (-1)^j."""
    return lambda j: A.neg(term(j)) if j % 2 else term(j)


def alternating_sum(A: Arithmetic, term: Term, start: int) -> Value:
    """The sum from `start` on of terms that are smooth but for a factor (-1)^j."""
    return euler_sum(A, unsigned(A, term), lambda: (ZERO, A.constant("pi")), start)


@cache
def _gregory(k: int) -> Exact:
    """1, 1/2, -1/12, 1/24, ...: the coefficients of x / log(1 + x)."""
    return ONE if k == 0 else -sum((_gregory(i) * fmpq((-1) ** (k - i), k - i + 1) for i in range(k)), ZERO)


def end_correction(A: Arithmetic, term: Callable[[Exact], Value], end: int, way: int, scale: Ball) -> Ball:
    """What a sum has over its integral at one end, by Gregory's formula. `way` points into the range.

    Newton's series at a third of a step must give the term there: else the formula's own continuation
    between the integers is not the smooth one, and its integral would be of no use.
    """
    bits = A.prec
    with A.at(3 * bits):
        at = cache(lambda i: finite_term(A, lambda j: term(fmpq(j)), end + way * i, 2 * bits + 32))
        weights = accumulate(count(), lambda weight, k: weight * (fmpq(1, 3) - k) / (k + 1), initial=ONE)
        newton = ((w * d, d) for w, d in zip(weights, differences(map(at, count())), strict=False))
        between = finite_term(A, lambda j: term(j + fmpq(way, 3)), end, bits + 16)
        expected = until_negligible(A, newton, scale * two_to(-end.bit_length()), bits)
        if abs(between - expected) > (abs(between) + scale) * two_to(8 - bits):
            raise OutOfReach("the terms of the series have no smooth continuation between the integers")
        terms = ((d * _gregory(k + 1), d) for k, d in enumerate(differences(map(at, count()))))
        return until_negligible(A, terms, scale, bits)


def levin_sidi(A: Arithmetic, term: Term, start: int, order: int) -> Ball:
    """The tail from `start` > 0 on by the d-transformation, which needs the terms at integers only.

    It fits S_n = S + sum over k < order of n^(k + 1) (Delta^k f)(n) (b_k0 + b_k1 / n + ...). Eliminating one
    unknown after another gives a sequence of values of S.
    """
    bits = max(A.prec, 96)
    size = order * (bits // 4 + 8)
    working = 2 * bits + size * (2 + max(0, start.bit_length() - 5))
    if size > 600:
        raise OutOfReach("the series converges too slowly for this many digits")
    with A.at(working), gmpy2.context(precision=working):
        balls = [finite_term(A, term, j, working) for j in range(start, start + size + order + 1)]
        unit = balls[0].mid()
        if not abs(unit) > 0 or any(ball.rad() > abs(ball) * two_to(-working // 2) for ball in balls):
            raise OutOfReach("the terms of the series cannot be found precisely enough to be extrapolated")
        table = [[gmpy2.mpfr(gmpy2.mpq(int(x.p), int(x.q))) for x in (midpoint(ball / unit) for ball in balls)]]
        for _ in range(order - 1):
            table.append([after - before for before, after in pairwise(table[-1])])
        pivots: list[list[Value]] = []
        estimates: list[Value] = []
        for r, partial in enumerate(islice(accumulate(table[0], initial=gmpy2.mpfr(0)), size)):
            A.tick()
            n = gmpy2.mpfr(start + r)
            row = [table[c % order][r] * n ** (c % order + 1 - c // order) for c in range(size)] + [
                gmpy2.mpfr(1),
                partial,
            ]
            for pivot in pivots:
                factor = row[0] / pivot[0]
                row = [mine - factor * theirs for mine, theirs in zip(row[1:], pivot[1:], strict=True)]
            pivots.append(row)
            estimates.append(row[-1] / row[-2])
            spread = sum(abs(estimates[-1] - other) for other in estimates[-2 * order - 2 :])
            if r == size // 3 and spread > abs(estimates[-1]) * gmpy2.exp2(-bits // 12):
                break  # the model does not fit
            if r > 2 * order + 2 and spread < abs(estimates[-1]) * gmpy2.exp2(-bits):
                return A.plus_minus(exact(estimates[-1]), 16 * exact(spread) + two_to(-bits)) * unit
    raise OutOfReach("the series converges too slowly, and no extrapolation fits its terms")


def wynn(A: Arithmetic, term: Term, start: int) -> Ball:
    """The tail from `start` > 0 on, to a few digits, by the epsilon algorithm on sums up to start * 2^k."""
    sums, total = [], A.ball(0)
    for k in range(max(7, 15 - start.bit_length())):
        total = A.add(total, *(finite_term(A, term, j, A.prec) for j in range(start << k, start << k + 1)))
        sums.append(midpoint(total))
    columns = [[ZERO] * len(sums), sums]
    while len(columns[-1]) > 2 and all(a != b for a, b in pairwise(columns[-1])):
        pairs = zip(columns[-2][1:], pairwise(columns[-1]), strict=False)
        columns.append([midpoint(A.ball(older + 1 / (b - a))) for older, (a, b) in pairs])
    *_, before, best = columns[1::2] if len(columns) > 3 else [sums[:-1], sums]
    return A.plus_minus(best[-1], 10 * (abs(best[-1] - best[-2]) + abs(best[-1] - before[-1])) + total.rad())
