"""Definite integrals: the range is cut at its sharp landmarks, and each piece is integrated from its ends."""

from functools import partial
from itertools import pairwise

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import (
    INFINITY,
    ONE,
    ZERO,
    Exact,
    Imprecise,
    Infinite,
    Value,
    is_exact,
    magnitude,
    midpoint,
    two_to,
)
from finetti.numeric.calculus import double_exponential
from finetti.numeric.calculus.body import MAX_DEPTH, Body, Constant, Scale, exponents
from finetti.numeric.calculus.certified import certified_integral
from finetti.numeric.calculus.landmarks import Survey
from finetti.numeric.calculus.oscillation import oscillating_tail, steady_part, turning_point
from finetti.numeric.calculus.quadrature import Quadrature
from finetti.numeric.calculus.rays import End, Ray
from finetti.numeric.calculus.reach import reach
from finetti.symbolic.errors import OutOfReach, Undefined

_MAX_NESTED_CUTS = 8
_MAX_RADIANS = 20_000  # how much oscillation is integrated directly

# Probes avoid simple fractions of the range, where a formula's own special points like to lie.
_JITTER = fmpq(1021, 1024)


def integral(A: Arithmetic, body: Body, lower: Constant, upper: Constant) -> Value:
    low, high = lower(A), upper(A)
    if any(isinstance(end, Infinite) and not end.sign for end in (low, high)):
        raise Undefined("a limit of integration has no value")
    if isinstance(low, Infinite) and isinstance(high, Infinite) and low.sign == high.sign:
        return ZERO
    order = A.sign(A.add(high, A.neg(low)))
    if order <= 0:
        return A.neg(integral(A, body, upper, lower)) if order else ZERO
    if isinstance(low, Infinite):
        left = integral(
            A, body.reflected(), lambda B: ZERO if isinstance(high, Infinite) else B.neg(upper(B)), _infinity
        )
        return joined(A, left, integral(A, body, lambda _: ZERO, upper)) if isinstance(high, Infinite) else left
    if not isinstance(high, Infinite) and (value := certified_integral(A, body, low, high)) is not None:
        return value
    A.estimate()
    scale = body.scale(A, *(end for end in (low, high) if not is_exact(end) or end.height_bits() < 64 or abs(end) > 1))
    with A.probing(None):
        if body.waves and (value := _unwound(A, body, lower, upper)) is not None:
            return value
        ends = End(lower), None if isinstance(high, Infinite) else End(upper)
        return _Range(A, body, _deepened(A, body, scale, *ends)).total(*ends)


def _deepened(A: Arithmetic, body: Body, scale: Scale, lower: End, upper: End | None) -> Scale:
    unit = ONE if upper is None else two_to(min(0, magnitude(upper.compute(A) - lower.compute(A)) - 2))
    points = [
        lambda e: lower.rounded(A, e + 64) + unit * two_to(-e),
        (lambda e: upper.rounded(A, e + 64) - unit * two_to(-e))
        if upper
        else (lambda e: lower.rounded(A, 64) + two_to(e)),
    ]
    depths = (
        reach(A, body.envelope, point, scale.depth, bool(i) and not upper, MAX_DEPTH) for i, point in enumerate(points)
    )
    return scale.reaching(max(depths))


def _infinity(_: Arithmetic) -> Value:
    return INFINITY


def joined(A: Arithmetic, *parts: Value) -> Value:
    """The sum of the integrals over adjacent ranges. It diverges if one of them does."""
    infinite = [part for part in parts if isinstance(part, Infinite)]
    if len(infinite) > 1 and {part.sign for part in infinite} not in ({1}, {-1}):
        return Infinite(0, infinite[0].reason, False)
    return A.add(*parts)


def _unwound(A: Arithmetic, body: Body, lower: Constant, upper: Constant) -> Value | None:
    """If the integrand oscillates without end at a finite limit, as sin(1/x) does at 0, send that limit to infinity."""
    low, high = lower(A), upper(A)
    half = ONE if isinstance(high, Infinite) else two_to(magnitude(high - low) - 3)
    for end, direction in ((lower, 1), (upper, -1))[: 1 if isinstance(high, Infinite) else 2]:

        def point(B: Arithmetic, t: Value, end: Constant = end, direction: int = direction) -> Value:
            return B.add(end(B), B.div(fmpq(direction), t))

        far = body.changed(point, lambda B, t: B.pow(t, fmpq(-2)))
        with A.at(A.prec + 300):
            drifts = [w.phase(A, two_to(256) / half) - w.phase(A, two_to(128) / half) for w in far.waves]
        if any(abs(drift) > 8 for drift in drifts):
            inner = partial(point, t=1 / half)
            rest = integral(A, body, *((inner, upper) if direction > 0 else (lower, inner)))
            return joined(A, integral(A, far, lambda _: 1 / half, _infinity), rest)
    return None


class _Range:
    def __init__(self, A: Arithmetic, body: Body, scale: Scale) -> None:
        self.A, self.body, self.scale = A, body, scale
        self.quadrature = Quadrature(A)
        self.fine = scale.depth + 5 * A.prec

    def total(self, lower: End, upper: End | None) -> Value:
        if upper is None:
            self._to_infinity(lower, 0)
        else:
            self._finite(lower, upper, 0)
        return self.quadrature.total()

    def _survey(self, ends: tuple[Exact, ...], points: list[Exact], depth: int) -> Survey:
        if depth > _MAX_NESTED_CUTS:
            raise OutOfReach("the integrand has more fine structure than can be resolved")

        def watch(B: Arithmetic, x: Exact) -> Value:
            value = self.body.envelope(B, x)
            if len(ends) == 1:
                B.mul(value, x - ends[0])  # the integrand on a logarithmic scale must also be seen to fall
            return value

        survey = Survey(self.A, watch, ends, self.fine, follow_phases=len(ends) == 2)
        survey.scan(points, ends[0] + two_to(self.scale.depth - 1) if len(ends) == 1 else None)
        for first, second in pairwise(survey.probes):
            if first.singular and second.singular and min(abs(first.x - end) for end in ends) > 0:
                raise first.error or Undefined(f"the integrand is infinite ({first.value.reason})")
        if sum(probe.value is None for probe in survey.probes) * 2 > len(survey.probes):
            raise next(probe.error for probe in survey.probes if probe.error)
        return survey

    def _ray(self, end: End, direction: int, start: Exact, survey: Survey) -> Ray:
        marks = [direction * (mark - start) for mark in survey.marks]
        probes = [(direction * (p.x - start), None if self.body.waves else p.value) for p in survey.probes]
        return Ray(self.A, self.body.f, end, direction, self.scale, self.quadrature, marks, probes[::direction])

    def _offsets(self, end: End, length: Exact) -> list[Exact]:
        offsets = (length * two_to(-e) * _JITTER for e in exponents(5, self.scale.depth + max(0, magnitude(length))))
        return [offset for offset in offsets if offset > end.slack * two_to(self.A.prec)]

    def _finite(self, lower: End, upper: End, depth: int) -> None:
        A, bits = self.A, self.fine
        while not (low := lower.rounded(A, bits)) + two_to(self.fine - bits - 64) < (high := upper.rounded(A, bits)):
            if (bits := 2 * bits) > 1 << 20:
                raise Imprecise("the limits of an integral cannot be told apart")
        length = high - low
        points = [low + offset for offset in self._offsets(lower, length)]
        points += [low + length * _JITTER * i / 16 for i in range(1, 16)]
        points += [high - offset for offset in self._offsets(upper, length)]
        survey = self._survey((low, high), sorted(points), depth)
        if survey.cuts:
            ends = [lower, *(End.at(x, survey.cuts[x]) for x in sorted(survey.cuts)), upper]
            for first, second in pairwise(ends):
                self._finite(first, second, depth + 1)
            return
        left, right = self._ray(lower, 1, low, survey), self._ray(upper, -1, high, survey)
        if length.height_bits() > 2 * A.prec:
            with A.at(2 * A.prec):
                length = midpoint(A.ball(length))

        def from_the_ends() -> None:
            if not double_exponential.between(left, right, length):
                # The halves meet at a short rational, and not where the second opinion has them meet.
                grain = two_to(magnitude(length) - 12)
                half = (length * fmpq(29 if A.second_opinion else 33, 64) / grain).floor() * grain
                left.inward(half)
                right.inward(length - half)

        if left.marks_within(length / 64, length * 63 / 64):
            left.across(length, from_the_ends, right)
        else:
            from_the_ends()

    def _to_infinity(self, lower: End, depth: int) -> None:
        A = self.A
        low = lower.rounded(A, self.fine)
        points = [*self._offsets(lower, fmpq(32)), *(two_to(e) * _JITTER for e in exponents(1, self.scale.depth))]
        survey = self._survey((low,), [low + offset for offset in sorted(points)], depth)
        if (survey.rough or self.body.waves) and self._oscillating(lower, low, survey):
            return
        if not survey.complete and survey.negligible_from(self._tolerance(low, survey)) is None:
            raise OutOfReach("the integrand cannot be followed far enough towards infinity")
        if survey.cuts:
            ends = [lower, *(End.at(x, survey.cuts[x]) for x in sorted(survey.cuts))]
            for first, second in pairwise(ends):
                self._finite(first, second, depth + 1)
            self._to_infinity(ends[-1], depth + 1)
            return
        ray = self._ray(lower, 1, low, survey)
        # The two logarithmic scales meet where the mass is.
        known = [p for p in survey.probes if p.value is not None and p.x in survey.marks]
        middle = max(known, key=lambda p: (A.ball(p.value) * (p.x - low)).abs_upper()).x - low if known else ONE
        middle = two_to(magnitude(middle) - 1)
        stop = survey.negligible_from(self._tolerance(low, survey))
        if not double_exponential.outward(ray, middle, stop is None or stop - low > 1024 * middle):
            ray.inward(middle)
            ray.to_the_limit(middle, 1)

    def _tolerance(self, low: Exact, survey: Survey) -> Value:
        probes = (p for p in survey.probes if p.value is not None and not p.singular)
        sizes = (
            (self.A.ball(p.value) * (p.x - low)).abs_lower() for p in probes if p.x >= low + 1 or not self.body.majorant
        )
        return max(sizes, default=self.A.ball(0)) * two_to(-self.A.prec)

    def _oscillating(self, lower: End, low: Exact, survey: Survey) -> bool:
        """Integrate to infinity if the integrand oscillates all the way; False if it settles down."""
        A, body, quadrature = self.A, self.body, self.quadrature
        last = survey.probes[-1].x
        steady, moving = steady_part(A, body, last)
        if not survey.rough and not moving:
            return False
        bounds = survey
        if survey.rough:
            bounds = _Range(A, body.bound(), self.scale)._survey((low,), [probe.x for probe in survey.probes], 0)
        tolerance = self._tolerance(low, bounds)
        stop = bounds.negligible_from(tolerance)
        if stop is not None and all(abs(w.phase(A, stop) - w.phase(A, low + 1)) < _MAX_RADIANS for w in moving):
            self._finite(lower, End.at(stop), 1)
            quadrature.rest = A.add(quadrature.rest, A.plus_minus(ZERO, 1024 * tolerance))
            return True
        if survey.rough or not survey.complete:
            raise OutOfReach(
                "the integrand oscillates for ever, and is no sum of sines and cosines with smooth factors"
            )
        start = turning_point(A, moving, survey, low)
        self._finite(lower, End.at(start), 1)
        tails = [oscillating_tail(A, wave, start, self.scale) for wave in moving]
        if steady:
            tails.append(integral(A, steady, lambda _: start, _infinity))
        if sum(isinstance(tail, Infinite) for tail in tails) > 1:
            raise OutOfReach("several parts of the integrand diverge, and they might cancel")
        quadrature.rest = joined(A, quadrature.rest, *tails)
        return True
