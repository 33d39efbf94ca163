"""Sums and products over any range. A series is surveyed first, so that late mass and divergence are seen."""

from collections.abc import Callable
from functools import partial

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import (
    ONE,
    ZERO,
    Ball,
    Exact,
    Imprecise,
    Infinite,
    Value,
    is_zero,
    two_to,
)
from finetti.numeric.calculus.body import Body, Scale, Wave
from finetti.numeric.calculus.extrapolation import Term, euler_sum, finite_term, levin_sidi, wynn
from finetti.numeric.calculus.growth import Growth, growth
from finetti.numeric.calculus.landmarks import Survey
from finetti.numeric.calculus.oscillation import steady_part
from finetti.numeric.calculus.sums import (
    MAX_TERMS,
    finite_sum,
    integrated,
    largest_term,
    multiplied,
    offsets,
    surveyed,
    surveyed_sum,
)
from finetti.numeric.functions.elementary import Abs, exp, integer, log
from finetti.symbolic.errors import OutOfReach, Undefined

_UNSETTLED = Infinite(0, "the terms of the series do not tend to 0", False)


def _limits(lower: Value, upper: Value) -> tuple[int | None, int | None]:
    """None for an infinite limit."""
    if any(isinstance(end, Infinite) and not end.sign for end in (lower, upper)):
        raise Undefined("a limit of a sum or product has no value")
    if (isinstance(lower, Infinite) and lower.sign > 0) or (isinstance(upper, Infinite) and upper.sign < 0):
        return 1, 0
    low, high = (
        None if isinstance(end, Infinite) else integer(end, "a limit of a sum or product")
        for end in (lower, upper)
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
    scale = body.scale(A)
    survey = _survey(A, body, low, scale)

    def positive(j: Exact) -> bool:
        return bool(A.accurately(lambda: body.f(A, j), 16, A.prec + 4 * j.height_bits()) > 0)

    inside = (probe for probe in survey.probes if high is None or probe.x < high)
    doubtful = [int(p.x.p) + 2 for p in inside if p.singular or not (positive(p.x) and positive(p.x + 1))]
    first = max(doubtful, default=low - 2) + 2
    head = multiplied(A, body, low, first - 1 if high is None else min(first - 1, high))
    logs = Body(lambda B, j: B.call(log, body.f(B, j)), body.constants + body.factors, closed=body.closed)
    return A.mul(head, A.call(exp, summation(A, logs, fmpq(first), upper)))


def _survey(A: Arithmetic, body: Body, low: int, scale: Scale) -> Survey:
    """Where far terms are too costly, as with an inner sum, probe until they have fallen for a good while."""
    patience = max(1024, 8 * scale.count)
    while True:
        with A.probing(patience):
            survey = surveyed(
                A,
                body,
                (fmpq(low),),
                [low + d for d in offsets(scale.outward(17))],
                low + two_to(scale.depth),
            )
        if survey.complete or any(probe.singular for probe in survey.probes):
            return survey
        *_, before, last = survey.probes
        if last.value is None or before.value is None:
            raise last.error or before.error or OutOfReach("the terms of the series cannot be evaluated")
        horizon = max([*survey.cuts, *survey.marks], default=low) - low
        if not last.value > before.value and last.x - low >= max(4 * horizon, 2 * scale.count, 24):
            if survey.negligible_from(largest_term(A, survey) * two_to(-A.prec)) is not None or not _steepens(
                A, survey
            ):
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
    A.estimate()
    with A.probing(None):
        scale = body.scale(A, fmpq(low))
        survey = _survey(A, body, low, scale)
        if singular := [int(probe.x.p) for probe in survey.probes if probe.singular]:
            infinite = A.add(*(body.f(A, fmpq(j + i)) for j in singular for i in (0, 1)))
            if isinstance(infinite, Infinite):
                return infinite
        tolerance = largest_term(A, survey) * two_to(-A.prec)
        stop = survey.negligible_from(tolerance)
        # Past the horizon nothing happens that matters.
        horizon = max(
            (int(x.p) for x in (*survey.cuts, *survey.marks) if stop is None or x < stop), default=low
        )
        first = max(horizon + (horizon - low), 0) + 32
        if stop is None or stop - first > (8 * A.prec if survey.complete else 200_000):
            try:
                if survey.rough:
                    raise OutOfReach("the series converges slowly, and its terms are not smooth")
                if (tail := _Tail(A, body, survey, scale, first).total()) is not None:
                    return (
                        tail
                        if isinstance(tail, Infinite)
                        else A.add(surveyed_sum(A, body, survey, low, first - 1), tail)
                    )
            except OutOfReach:
                if stop is None or stop - low > MAX_TERMS:
                    raise
        last = int(stop.p) + (64 if A.second_opinion else 16)
        total = surveyed_sum(A, body, survey, low, last)
        if isinstance(total, Infinite) or all(
            is_zero(p.value) or p.value.is_zero() for p in survey.probes if p.x >= stop
        ):
            return total
        return A.plus_minus(total, 1024 * tolerance)


class _Tail:
    """The terms from `first` on, which fall slowly if at all."""

    def __init__(self, A: Arithmetic, body: Body, survey: Survey, scale: Scale, first: int) -> None:
        self.A, self.body, self.survey, self.scale, self.first = A, body, survey, scale, first
        self.size = largest_term(A, survey)

    def total(self) -> Value:
        A = self.A
        steady, moving = steady_part(A, self.body, self.survey.probes[-1].x)
        parts = [self._wave(wave) for wave in moving] if moving else [self._plain(self.body)]
        if moving and steady:
            parts.append(self._plain(steady))
        if sum(isinstance(part, Infinite) for part in parts) > 1:
            raise OutOfReach("several parts of the series diverge, and they might cancel")
        return A.add(*parts)

    def _term(self, f: Callable[[Arithmetic, Value], Value]) -> Term:
        return lambda j: f(self.A, fmpq(j))

    def _alternates(self, term: Term) -> bool | None:
        """True if signs alternate, False if they are steady, None if neither."""
        values = [finite_term(self.A, term, self.first + 2 * self.A.prec + i, 40) for i in range(4)]
        signs = [values[i] * values[i + 1] for i in range(3)]
        return True if all(s < 0 for s in signs) else False if all(s > 0 for s in signs) else None

    def _growth(self, term: Term, weight: int) -> tuple[Growth, int]:
        """The growth of j^weight term(j), at even j."""
        A = self.A
        if self.survey.complete:
            return growth(
                A, lambda u: A.mul(term(1 << u), two_to(weight * u)), self.first.bit_length(), self.scale
            )
        # Only near terms can be had. Trust a power of j that is clearly negative and not on its way to 0.
        last = int(self.survey.probes[-1].x.p) // 8 * 8
        a, b, c = (abs(finite_term(A, term, last >> i, 60)) * (last >> i) ** weight for i in (2, 1, 0))
        if c > 0 and b > 0 and 20 * c < 19 * b and (c * a * 50 < b * b * 51):
            return Growth.SUMMABLE, 0
        return Growth.UNKNOWN, 0

    def _vanishes(self, term: Term) -> bool:
        verdict, _ = self._growth(term, 0)
        if verdict is Growth.UNKNOWN:
            raise OutOfReach("it cannot be told whether the series converges")
        return verdict in (Growth.SLOW, Growth.SUMMABLE)

    def _wave(self, wave: Wave) -> Value:
        A, amplitude, phase = self.A, self._term(wave.amplitude), self._term(wave.phase)
        far = int(self.survey.probes[-1].x.p)
        with A.at(A.prec + 2 * far.bit_length()):
            bends = (
                A.ball(phase(j + 1) - phase(j) - phase(self.first + 1) + phase(self.first))
                for j in (self.first + 7, far)
            )
            if any(abs(bend) > 0 for bend in bends):
                raise OutOfReach(
                    "the series converges slowly, and oscillates with a phase that is not linear"
                )
        alternates = self._alternates(amplitude)
        if alternates is None and is_zero(amplitude(self.first)) and is_zero(amplitude(self.first + 1)):
            return ZERO

        def angles() -> tuple[Value, Value]:
            step, pi = phase(self.first + 1) - phase(self.first), A.constant("pi")
            return phase(self.first) - step * self.first - (pi / 2 if wave.sine else 0), step + (
                pi if alternates else 0
            )

        def smooth(j: int) -> Value:
            return A.neg(amplitude(j)) if alternates and j % 2 else amplitude(j)

        start, step = map(A.ball, angles())
        if (
            not abs((step / 2).sin()) > 0
        ):  # whole turns, as far as can be told: safe only if the sum is absolute
            total = None if alternates else self._plain(Body(wave.amplitude, self.body.constants))
            if total is None or isinstance(total, Infinite):
                raise OutOfReach("it cannot be told whether the series oscillates")
            return total * start.cos()
        if not self._vanishes(smooth):
            if not any(abs((start + step * j).cos()) > 0 for j in (0, 1)):
                raise OutOfReach("it cannot be told whether the terms of the series vanish")
            return _UNSETTLED
        return euler_sum(A, smooth, angles, self.first)

    def _plain(self, body: Body) -> Value:
        A, first, term = self.A, self.first, self._term(body.f)
        alternates = self._alternates(term)
        if alternates is False:
            methods = [partial(self._integrated, body), partial(self._extrapolated, term, first)]
            pairs = self._term(lambda B, j: B.add(body.f(B, j), body.f(B, j + 1)))
            value = self._convergent(pairs, methods, partial(wynn, A, term, first), last_resort=False)
            if value is not None:
                return value
        elif not self._vanishes(
            self._term(lambda B, j: B.add(B.call(Abs, body.f(B, j)), B.call(Abs, body.f(B, j + 1))))
        ):
            return _UNSETTLED
        if alternates and not A.second_opinion:
            try:
                return euler_sum(
                    A, lambda j: A.mul(term(j), fmpq(1 - j % 2 * 2)), lambda: (ZERO, A.constant("pi")), first
                )
            except OutOfReach:
                pass  # even and odd terms follow different laws

        def pair(i: int) -> Value:
            return A.add(term(2 * i + first % 2), term(2 * i + first % 2 + 1))

        methods = [partial(self._extrapolated, pair, first // 2)]
        return self._convergent(
            lambda j: pair(j // 2),
            methods * (1 + bool(alternates)),
            partial(wynn, A, pair, first // 2),
            last_resort=True,
        )

    def _convergent(
        self, term: Term, methods: list[Callable[[], Value]], rough: Callable[[], Ball], last_resort: bool
    ) -> Value:
        """The first of the methods that works; for a second opinion, the one after it."""
        verdict, sign = self._growth(term, 1)
        if verdict.diverges:
            return Infinite(sign, "the series diverges", bool(sign))
        if verdict is Growth.UNKNOWN and not self.survey.complete:
            raise OutOfReach("it cannot be told whether the series converges")
        if verdict is Growth.UNKNOWN:
            methods = methods[:1] if not last_resort else []
        failure = OutOfReach("it cannot be told whether the series converges")
        worked = 0
        for method in methods:
            try:
                value = method()
            except (OutOfReach, Imprecise) as error:
                failure = OutOfReach(str(error))
                continue
            if (worked := worked + 1) > self.A.second_opinion:
                return value
        if worked and verdict is Growth.SUMMABLE:
            return rough()
        if last_resort or verdict is Growth.UNKNOWN:
            raise failure
        return None

    def _integrated(self, body: Body) -> Value:
        A = self.A
        if not self.survey.complete:
            raise OutOfReach("far terms of the series cannot be evaluated")
        start = self.first + 2 * A.prec
        try:
            tail = integrated(A, body, start, None, self.size)
        except Undefined as error:
            raise OutOfReach("the terms of the series have no continuation between the integers") from error
        if isinstance(tail, Infinite):
            return Infinite(tail.sign, "the series diverges", tail.invertible)
        with A.at(A.prec, 2 * A.prec):
            return A.add(tail, finite_sum(A, body, self.first, start - 1))

    def _extrapolated(self, term: Term, start: int) -> Value:
        for order in (1, 2, 3):
            try:
                return levin_sidi(self.A, term, start, order)
            except OutOfReach:
                pass
        return levin_sidi(self.A, term, start, 4)
