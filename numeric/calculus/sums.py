"""Finite sums and products. A very long sum drops what is negligible and integrates what is smooth."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from operator import is_

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import INFINITY, ONE, ZERO, Ball, Exact, Imprecise, Infinite, Value, two_to
from finetti.numeric.calculus.body import Body, exponents
from finetti.numeric.calculus.extrapolation import alternating_sum, end_correction
from finetti.numeric.calculus.integrals import integral
from finetti.numeric.calculus.landmarks import Survey
from finetti.numeric.calculus.ratios import stepped
from finetti.symbolic.errors import OutOfReach, Undefined

MAX_TERMS = 10**8
_FEWEST_STEPS = 4  # for which it pays to find the ratio of the terms


def _fold(A: Arithmetic, body: Body, low: int, high: int, combine: Callable[..., Value], total: Value) -> Value:
    """Goes on from the last call at this site if it can, so that a sum of partial sums is not quadratic."""
    key, first = (body.site, low, A.prec), low
    kept = A.remembered.get(body.site)
    if kept and kept[0] == key and kept[2] <= high and all(map(is_, kept[1], body.inputs)):
        first, total = kept[2] + 1, kept[3]
    A.afford(high - low, "a sum or product of so many terms", MAX_TERMS)
    if combine == A.add and high - first >= _FEWEST_STEPS and (ratio := body.ratio(A)):
        total = A.tamed(A.add(total, stepped(A, ratio, partial(body.f, A), first, high + 1)))
    else:
        for j in range(first, high + 1):
            A.tick()
            total = A.tamed(combine(total, body.f(A, fmpq(j))))
    if body.site is not None and high >= low:
        A.remembered[body.site] = (key, body.inputs, high, total)
    return total


def added(A: Arithmetic, body: Body, low: int, high: int) -> Value:
    return _fold(A, body, low, high, A.add, ZERO)


def multiplied(A: Arithmetic, body: Body, low: int, high: int) -> Value:
    return _fold(A, body, low, high, A.mul, ONE)


def finite_sum(A: Arithmetic, body: Body, low: int, high: int) -> Value:
    # A sum whose limit moves with an outer variable mostly goes on from the last one.
    if high - low <= A.direct_terms * (1 if body.fixed else 20) or A.patience is not None:
        return added(A, body, low, high)
    A.estimate()
    half = (high - low) // 2
    near = offsets(exponents(17, max(18, half.bit_length())), half)
    last = high - 1 - (high - 1 - low) % 2
    survey = surveyed(A, body, (fmpq(low), fmpq(last)), sorted({*(low + d for d in near), *(last - d for d in near)}))
    return surveyed_sum(A, body, survey, low, high)


def offsets(powers: Iterable[int], limit: int | None = None) -> list[int]:
    """Even offsets, dense at first, and with no pattern in their low bits."""
    spread = [int(8 * 1.25**i) for i in range(40)] + [(3 << e) // 5 + 7 * e for e in powers]
    return [d for d in sorted({0, 2, 4, 6, *(d - d % 2 for d in spread)}) if limit is None or d <= limit]


def surveyed(A: Arithmetic, body: Body, ends: tuple[Exact, ...], points: list[int], far: Exact | None = None) -> Survey:
    """Terms are watched in pairs, so that signs that alternate look steady."""

    def watch(B: Arithmetic, j: Exact) -> Value:
        pair = body.envelope(B, j), body.envelope(B, j + 1)
        infinite = [term for term in pair if isinstance(term, Infinite)]
        return infinite[0] if infinite else B.mul(A.ball(abs(pair[0])) + abs(pair[1]))

    survey = Survey(A, watch, ends, 0, spacing=2)
    survey.scan([fmpq(j) for j in points], far)
    return survey


def largest_term(A: Arithmetic, survey: Survey) -> Ball:
    values = (probe.value for probe in survey.probes if probe.value is not None and not probe.singular)
    return max((A.ball(value).abs_lower() for value in values), default=A.ball(0))


def surveyed_sum(A: Arithmetic, body: Body, survey: Survey, low: int, high: int) -> Value:
    """The terms from `low` to `high`, in runs between landmarks."""
    scale = largest_term(A, survey)
    tolerance = scale * two_to(-A.prec - 8)
    breaks = {int(x.p) for x in (*survey.cuts, *survey.marks)} | {low, high + 1}
    skipped = {}
    for start, stop, bound in survey.cells():
        calm = survey.is_calm_from(start)
        if calm and bound is not None and bound <= tolerance and stop - start > 64 and stop <= high + 1:
            skipped[int(start.p) + 16] = bound
            breaks = breaks | {int(start.p) + 16, int(stop.p)}
    total: Value = ZERO
    with A.at(A.prec, 2 * A.prec):
        for start, stop in pairwise(sorted(b for b in breaks if low <= b <= high + 1)):
            if start in skipped:
                part = A.plus_minus(ZERO, 1024 * skipped[start])
            else:
                smooth = not body.waves and survey.is_calm_from(start)
                part = _run(A, body, start, stop - 1, scale, smooth)
            total = A.tamed(A.add(total, part))
    return total


def _run(A: Arithmetic, body: Body, low: int, high: int, scale: Ball, smooth: bool) -> Value:
    margin = 2 * A.prec
    if smooth and high - low > 16 * margin:
        try:
            alternates = A.sign(A.mul(*(body.f(A, fmpq(low + margin + i)) for i in (0, 1)))) < 0
            middle = (_alternating if alternates else integrated)(A, body, low + margin, high - margin, scale)
        except (OutOfReach, Undefined, Imprecise):
            pass
        else:
            return A.add(added(A, body, low, low + margin - 1), middle, added(A, body, high - margin + 1, high))
    return added(A, body, low, high)


def _alternating(A: Arithmetic, body: Body, low: int, high: int, scale: Ball) -> Value:
    """Between its ends, a sum of smooth terms with alternating signs cancels: it is the difference of two tails."""
    tails = (alternating_sum(A, lambda j: body.f(A, fmpq(j)), start) for start in (low, high + 1))
    # A part that does not alternate and is too small to be noticed still adds up over the whole range.
    return A.plus_minus(next(tails) - next(tails), scale * two_to(-A.prec) * (high - low))


def integrated(A: Arithmetic, body: Body, low: int, high: int | None, scale: Ball) -> Value:
    """A sum of smooth terms as their integral and a correction at each finite end."""
    ends = [(low, 1)] if high is None else [(low, 1), (high, -1)]
    corrections = [end_correction(A, lambda x: body.f(A, x), end, way, scale) for end, way in ends]
    top = INFINITY if high is None else fmpq(high)
    return A.add(integral(A, replace(body, waves=()), lambda _: fmpq(low), lambda _: top), *corrections)
