"""The tail of a series whose terms fall slowly, if at all: whether it converges, and then to what."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import ZERO, Imprecise, Infinite, Value, is_zero, magnitude, two_to
from finetti.numeric.calculus.body import Body, Function, Scale, Wave
from finetti.numeric.calculus.extrapolation import (
    Term,
    alternating_sum,
    euler_sum,
    finite_term,
    levin_sidi,
    unsigned,
    wynn,
)
from finetti.numeric.calculus.growth import Growth, growth
from finetti.numeric.calculus.landmarks import Survey
from finetti.numeric.calculus.oscillation import steady_part
from finetti.numeric.calculus.sums import finite_sum, integrated, largest_term
from finetti.symbolic.errors import OutOfReach, Undefined

_UNSETTLED = Infinite(0, "the terms of the series do not tend to 0", False)
_CANNOT_TELL = "it cannot be told whether the series converges"


class Tail:
    """The terms from `first` on, which is even and past every landmark."""

    def __init__(self, A: Arithmetic, body: Body, survey: Survey, scale: Scale, first: int) -> None:
        self.A, self.body, self.survey, self.scale, self.first = A, body, survey, scale, first
        self.last_probe = int(survey.probes[-1].x.p)

    def total(self) -> Value:
        if self.survey.rough:
            raise OutOfReach("the series converges slowly, and its terms are not smooth")
        steady, moving = steady_part(self.A, self.body, fmpq(self.last_probe))
        if not moving:
            return self._plain(self.body)
        parts = [*map(self._wave, moving), *([self._plain(steady)] if steady else [])]
        if sum(isinstance(part, Infinite) for part in parts) > 1:
            raise OutOfReach("several parts of the series diverge, and they might cancel")
        return self.A.add(*parts)

    def _term(self, f: Function) -> Term:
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
            return growth(A, lambda u: A.mul(term(1 << u), two_to(weight * u)), self.first.bit_length(), self.scale)
        # Only near terms can be had. Trust a power of j that is clearly negative and not on its way to 0.
        indices = [self.last_probe // 8 * step for step in (2, 4, 8)]
        a, b, c = (abs(finite_term(A, term, j, 60)) * j**weight for j in indices)
        falls = c > 0 and 20 * c < 19 * b and 50 * a * c < 51 * b * b
        return Growth.SUMMABLE if falls else Growth.UNKNOWN, 0

    def _vanishes(self, term: Term) -> bool:
        verdict, _ = self._growth(term, 0)
        if verdict is Growth.UNKNOWN:
            raise OutOfReach(_CANNOT_TELL)
        return verdict in (Growth.SLOW, Growth.SUMMABLE)

    def _wave(self, wave: Wave) -> Value:
        A, first = self.A, self.first
        amplitude, phase = self._term(wave.amplitude), self._term(wave.phase)
        with A.at(A.prec + 2 * self.last_probe.bit_length()):
            steps = [A.ball(phase(j + 1) - phase(j)) for j in (first, first + 7, self.last_probe)]
            if any(abs(step - steps[0]) > 0 for step in steps):
                raise OutOfReach("the series converges slowly, and its phase is not linear")
        if is_zero(amplitude(first)) and is_zero(amplitude(first + 1)):
            return ZERO
        alternates = bool(self._alternates(amplitude))

        def angles() -> tuple[Value, Value]:
            """The wave is a smooth term times the cosine of the first plus j times the second."""
            step, pi = phase(first + 1) - phase(first), A.constant("pi")
            return phase(first) - step * first - pi * int(wave.sine) / 2, step + pi * int(alternates)

        start, step = angles()
        if not abs((step / 2).sin()) > 0:
            # Whole turns, as far as can be told. Only an absolutely convergent sum is continuous there.
            total = None if alternates else self._plain(Body(wave.amplitude, self.body.constants))
            if total is None or isinstance(total, Infinite):
                raise OutOfReach("it cannot be told whether the series oscillates")
            # The cosine is 1 to half the precision up to `far`. Past that, the terms may count for anything.
            far = 1 << -magnitude((step / 2).sin()) // 2
            near, later = (abs(finite_term(A, amplitude, j, 40)) * j for j in (far, 2 * far))
            if not near > later:
                raise Imprecise("it cannot be told whether the series oscillates")
            return A.plus_minus(total * start.cos(), 8 * near * near / (near - later) + abs(total) / far)
        smooth = unsigned(A, amplitude) if alternates else amplitude
        if self._vanishes(smooth):
            return euler_sum(A, smooth, angles, first)
        if not any(abs((start + step * j).cos()) > 0 for j in (0, 1)):
            raise OutOfReach(_CANNOT_TELL)
        return _UNSETTLED

    def _plain(self, body: Body) -> Value:
        A, first, term = self.A, self.first, self._term(body.f)

        def pair(i: int) -> Value:
            return A.add(term(2 * i), term(2 * i + 1))

        alternates = self._alternates(term)
        if alternates is not False and not self._vanishes(lambda j: abs(term(j)) + abs(term(j + 1))):
            return _UNSETTLED
        verdict, sign = self._growth(lambda j: pair(j // 2), 1)
        if verdict.diverges:
            if len({A.sign(finite_term(A, pair, first + i, 40)) for i in range(12)}) > 1:
                raise OutOfReach("the series converges slowly at best, and its signs follow no simple pattern")
            return Infinite(sign, "the series diverges", bool(sign))
        # The first two methods see for themselves whether the series converges; extrapolation does not.
        methods: list[Callable[[], Value]] = []
        if alternates:
            methods.append(partial(alternating_sum, A, term, first))
        if alternates is False and self.survey.complete:
            methods.append(partial(self._integrated, body))
        if verdict is Growth.SUMMABLE:
            sequences = [(term, first)] * (alternates is False) + [(pair, first // 2)]
            # Extrapolation needs the fewest terms, which counts where each is an integral or a series.
            methods.insert(len(methods) if body.closed or alternates else 0, partial(self._extrapolated, sequences))
        failure, passed_over = _CANNOT_TELL, False
        for method in methods:
            try:
                value = method()
            except (OutOfReach, Imprecise) as error:
                failure = str(error)
                continue
            if passed_over or not A.second_opinion:
                return value
            passed_over = True  # the first method that works gave the first opinion
        if passed_over and verdict is Growth.SUMMABLE:
            return wynn(A, pair, first // 2)
        raise OutOfReach(failure)

    def _integrated(self, body: Body) -> Value:
        A, start = self.A, self.first + 2 * self.A.prec
        try:
            tail = integrated(A, body, start, None, largest_term(A, self.survey))
        except Undefined as error:
            raise OutOfReach("the terms of the series have no continuation between the integers") from error
        if isinstance(tail, Infinite):
            return Infinite(tail.sign, "the series diverges", tail.invertible)
        with A.at(A.prec, 2 * A.prec):
            return A.add(tail, finite_sum(A, body, self.first, start - 1))

    def _extrapolated(self, sequences: list[tuple[Term, int]]) -> Value:
        for order in range(1, 5):
            for term, start in sequences:
                with suppress(OutOfReach):
                    return levin_sidi(self.A, term, start, order)
        raise OutOfReach("the series converges too slowly, and no extrapolation fits its terms")
