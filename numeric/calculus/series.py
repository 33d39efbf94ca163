"""Sums and products over any range. A series is surveyed first, so that late mass and divergence are seen."""

from dataclasses import replace
from functools import partial

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import ONE, ZERO, Exact, Infinite, Value, two_to
from finetti.numeric.calculus.body import MAX_DEPTH, Body, Scale, exponents
from finetti.numeric.calculus.landmarks import Survey
from finetti.numeric.calculus.ratios import bounded_series
from finetti.numeric.calculus.reach import reach
from finetti.numeric.calculus.sums import (
    MAX_TERMS,
    finite_sum,
    largest_term,
    multiplied,
    offsets,
    surveyed,
    surveyed_sum,
)
from finetti.numeric.calculus.tails import Tail
from finetti.numeric.functions.elementary import exp, integer, log
from finetti.symbolic.errors import NotReal, OutOfReach, Undefined

_PATIENCE = 1024  # terms of an inner sum that a probe may add up, at first


def _limits(lower: Value, upper: Value) -> tuple[int | None, int | None]:
    """None for an infinite limit."""
    if any(isinstance(end, Infinite) and not end.sign for end in (lower, upper)):
        raise Undefined("a limit of a sum or product has no value")
    if (isinstance(lower, Infinite) and lower.sign > 0) or (isinstance(upper, Infinite) and upper.sign < 0):
        return 1, 0
    low, high = (
        None if isinstance(end, Infinite) else integer(end, "a limit of a sum or product") for end in (lower, upper)
    )
    return low, high


def summation(A: Arithmetic, body: Body, lower: Value, upper: Value) -> Value:
    low, high = _limits(lower, upper)
    if low is not None:
        return series(A, body, low) if high is None else finite_sum(A, body, low, high)
    if high is not None:
        return series(A, body.reflected(), -high)
    return A.add(series(A, body, 0), series(A, body.reflected(), 1))


def product(A: Arithmetic, body: Body, lower: Value, upper: Value) -> Value:
    low, high = _limits(lower, upper)
    if low is None:
        left = product(A, body.reflected(), ONE if high is None else fmpq(-high), A.neg(lower))
        return A.mul(left, product(A, body, ZERO, upper)) if high is None else left
    if high is not None and (high - low <= A.direct_terms or A.patience is not None):
        return multiplied(A, body, low, high)
    # Factors are multiplied out until their sign stays positive. The rest is the exponential of a sum.
    A.estimate()
    survey = _survey(A, body, low, _scale(A, body, low))
    if high is not None and (survey.rough or survey.restless):
        return multiplied(A, body, low, high)

    def positive(j: Exact) -> bool:
        return bool(A.accurately(lambda: body.f(A, j), 16, A.prec + 4 * j.height_bits()) > 0)

    inside = (probe for probe in survey.probes if high is None or probe.x < high)
    doubtful = [int(p.x.p) + 2 for p in inside if p.singular or not (positive(p.x) and positive(p.x + 1))]
    first = max(doubtful, default=low - 2) + 2
    head = multiplied(A, body, low, first - 1 if high is None else min(first - 1, high))
    logs = Body(lambda B, j: B.call(log, body.f(B, j)), body.constants + body.factors, closed=body.closed)
    try:
        return A.mul(head, A.call(exp, summation(A, logs, fmpq(first), upper)))
    except NotReal as error:
        raise OutOfReach("the factors of the product do not settle to positive values") from error


def _scale(A: Arithmetic, body: Body, low: int) -> Scale:
    scale = body.scale(A, fmpq(low))
    with A.probing(_PATIENCE):  # an inner sum up to such an index cannot be afforded
        return scale.reaching(reach(A, body.envelope, lambda e: low + two_to(e), scale.depth, True, MAX_DEPTH))


def _survey(A: Arithmetic, body: Body, low: int, scale: Scale) -> Survey:
    """Where far terms are too costly, as with an inner sum, probe until they have fallen for a good while."""
    patience = max(_PATIENCE, 8 * scale.largest)
    while True:
        with A.probing(patience):
            survey = surveyed(
                A,
                body,
                (fmpq(low),),
                [low + d for d in offsets(exponents(17, scale.depth))],
                low + two_to(scale.depth - 2),
            )
        if survey.complete or any(probe.singular for probe in survey.probes):
            return survey
        *_, before, last = survey.probes
        if last.value is None or before.value is None:
            raise last.error or before.error or OutOfReach("the terms of the series cannot be evaluated")
        horizon = max([*survey.cuts, *survey.marks], default=low) - low
        settled = not last.value > before.value and last.x - low >= max(4 * horizon, 2 * scale.largest, 24)
        spent = survey.negligible_from(largest_term(A, survey) * two_to(-A.prec)) is not None
        if settled and (spent or not _steepens(A, survey)):
            return survey
        if (patience := 4 * patience) > 1 << 20:
            raise OutOfReach("the terms of the series cannot be followed far enough")


def _steepens(A: Arithmetic, survey: Survey) -> bool:
    """Whether the last terms fall ever faster on a logarithmic scale, as geometric ones do and a power does not."""
    a, b, c = (survey.probes[i] for i in (-7, -4, -1)) if len(survey.probes) > 8 else survey.probes[-3:]
    if not all(probe.value is not None and probe.value > 0 and probe.x > 0 for probe in (a, b, c)):
        return False
    early, late = (A.ball(p.value / q.value).log() / A.ball(q.x / p.x).log() for p, q in ((a, b), (b, c)))
    return bool(late > early + fmpq(1, 5))


def series(A: Arithmetic, body: Body, low: int) -> Value:
    if (ratio := body.ratio(A)) and (total := bounded_series(A, ratio, partial(body.f, A), low)) is not None:
        return total
    A.estimate()
    with A.probing(None):
        scale = _scale(A, body, low)
        survey = _survey(A, body, low, scale)
        if singular := [int(probe.x.p) for probe in survey.probes if probe.singular]:
            infinite = A.add(*(body.f(A, fmpq(j + i)) for j in singular for i in (0, 1)))
            if isinstance(infinite, Infinite):
                return infinite
        if survey.rough:
            survey = replace(_survey(A, body.bound(), low, scale), rough=True)
        tolerance = largest_term(A, survey) * two_to(-A.prec)
        stop = survey.negligible_from(tolerance)
        stop = stop if stop is None else max(stop, survey.restless or stop)
        # Past the horizon nothing happens that matters.
        landmarks = (int(x.p) for x in (*survey.cuts, *survey.marks) if stop is None or x < stop)
        first = max(2 * max(landmarks, default=low) - low, 0) // 2 * 2 + 32
        if stop is None or stop - first > (2000 + 8 * A.prec if survey.complete else 200_000):
            try:
                tail = Tail(A, body, survey, scale, first).total()
                return (
                    tail if isinstance(tail, Infinite) else A.add(surveyed_sum(A, body, survey, low, first - 1), tail)
                )
            except OutOfReach:
                if stop is None or stop - low > MAX_TERMS:
                    raise
        assert stop is not None
        total = surveyed_sum(A, body, survey, low, int(stop.p) + (64 if A.second_opinion else 16))
        terminates = all(probe.value.is_zero() for probe in survey.probes if probe.x >= stop)
        return total if terminates or isinstance(total, Infinite) else A.plus_minus(total, 1024 * tolerance)
