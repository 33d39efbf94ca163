"""Where something happens along a range: the guard against a peak, a kink or a pole that sampling would miss.

A function may hide a feature between two probes, but its parts cannot all do so: in 1 + exp(-10^9 (x - c)^2) the
part x - c changes sign, and the exponential rises and then falls. So every intermediate value is watched, and
each change of sign or of direction is located. Between landmarks, all parts are monotone as far as probes can tell.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import (
    Ball,
    Exact,
    Imprecise,
    Infinite,
    Value,
    is_exact,
    is_zero,
    magnitude,
    midpoint,
    simplest_between,
    two_to,
)
from finetti.numeric.calculus.body import Function
from finetti.numeric.calculus.tracing import Step, Tracer
from finetti.symbolic.errors import NotReal, OutOfReach, Undefined

_MAX_PROBES = 20_000
_SHARP = 32  # a peak is sharp if it is this many times narrower than its distance from an end


@dataclass
class Probe:
    x: Exact
    trace: Tracer
    value: Value = None  # None where there is no value, and then `error` says why
    error: ArithmeticError | None = None

    @property
    def singular(self) -> bool:
        return isinstance(self.value, Infinite) or isinstance(self.error, Undefined)


@dataclass
class Survey:
    """`cuts` are the sharp landmarks, each mapped to how far off it may be. `marks` are the mild ones."""

    A: Arithmetic
    watch: Function
    ends: tuple[Exact, ...]  # what distances are measured from
    fine: int  # bits to which a root is located
    spacing: int = 0  # if not 0, only the first end plus multiples of this are probed
    probes: list[Probe] = field(default_factory=list)
    cuts: dict[Exact, Exact] = field(default_factory=dict)
    marks: list[Exact] = field(default_factory=list)
    complete: bool = True  # whether the probes went as far out as asked
    rough: bool = False  # whether the argument of some sine or floor keeps moving, to the end of the range
    restless: Exact | None = None  # if not, up to where one did
    follow_phases: bool = False

    def probe(self, x: Exact, bits: int = 40) -> Probe:
        probes = []

        def traced() -> Value:
            probes.append(Probe(x, Tracer(self.A, x, self.follow_phases)))
            return self.watch(probes[-1].trace, x)

        try:
            value = self.A.accurately(traced, bits, most=2 * bits + self.A.prec + 64 + 3 * x.height_bits())
        except NotReal:
            raise
        except (Undefined, OutOfReach, Imprecise) as error:
            probes[-1].error = error
        else:
            probes[-1].value = value
        return probes[-1]

    def scan(self, points: list[Exact], far: Exact | None = None) -> None:
        """Probe the sorted points and locate what lies between them.

        A scan towards infinity stops where it fails, and is complete if that is past `far`.
        """
        for x in points:
            probe = self.probe(x)
            if probe.value is None and not probe.singular and far is not None and len(self.probes) > 2:
                self.complete = x > far
                break
            self.probes.append(probe)
        turning = [second.x for first, second in pairwise(self.probes) if self._turns(first, second)]
        self.rough = bool(turning) and (far is None or turning[-1] > self.probes[-1].x / 256 or turning[-1] > far)
        if turning and not self.rough:  # the phases come to rest
            self.cuts[turning[-1]], self.restless = fmpq(0), turning[-1]
        if self.follow_phases:
            self._resolve_phases()
        for first, second in pairwise(self.probes):
            if any(second.trace.leaders.get(step, term) != term for step, term in first.trace.leaders.items()):
                self.marks += [] if self._is_level(first, second) else [first.x, second.x]
        self.cuts.update((probe.x, fmpq(0)) for probe in self.probes if probe.singular)
        found: list[Probe] = []
        for step in sorted({step for probe in self.probes for step in probe.trace.values}):
            for seen, run in groupby(self.probes, key=lambda probe: step in probe.trace.values):
                if seen:
                    found += self._events(step, list(run))
        self.probes = sorted({probe.x: probe for probe in self.probes + found}.values(), key=lambda probe: probe.x)

    def _is_level(self, first: Probe, second: Probe) -> bool:
        """Where an integrand barely moves close to an end, a change of its leading term is at most a plain step."""
        if self.spacing or first.singular or second.singular or first.value is None or second.value is None:
            return False
        close = self._distance(second.x) * 64 < (self.ends[-1] - self.ends[0] or 1)
        return close and bool(abs(first.value - second.value) * 4 < abs(first.value))

    def _turns(self, first: Probe, second: Probe) -> bool:
        later = second.trace.phases
        return any(abs(later[step] - phase) * 4 > 1 for step, phase in first.trace.phases.items() if step in later)

    def _resolve_phases(self) -> None:
        done, waiting = self.probes[:1], self.probes[:0:-1]
        while waiting:
            if self._turns(done[-1], waiting[-1]) and (x := self._between(done[-1].x, waiting[-1].x)) is not None:
                waiting.append(self.probe(x))
            else:
                done.append(waiting.pop())
            if len(done) + len(waiting) > _MAX_PROBES:
                raise OutOfReach("the integrand oscillates too often")
        self.probes = done

    def _distance(self, x: Exact) -> Exact:
        return min(abs(x - end) for end in self.ends)

    def _between(self, low: Exact, high: Exact) -> Exact | None:
        """A point inside, on a logarithmic scale where the two differ much in their distance from an end."""
        end = min(self.ends, key=lambda end: abs(low - end))
        near, far = sorted((abs(low - end), abs(high - end)))
        x = (low + high) / 2
        if near and far > 16 * near:
            offset = two_to((magnitude(near) + magnitude(far)) // 2 - 1)
            x = end + offset if low > end else end - offset
        if self.spacing:
            x = self.ends[0] + ((x - self.ends[0]) / self.spacing).floor() * self.spacing
        elif magnitude(high - low) < magnitude(far) - self.fine:
            return None
        return x if low < x < high else None

    def _sign(self, value: Value) -> int | None:
        if value is None:
            return None
        return 1 if value > 0 else -1 if value < 0 else 0 if self.spacing and is_zero(value) else None

    def _explained(self, low: Probe, high: Probe) -> bool:
        """An integral is split at a cut and both sides are scanned again, so one cut to a cell is enough."""
        return not self.spacing and any(low.x <= cut <= high.x for cut in self.cuts)

    def _events(self, step: Step, run: list[Probe]) -> Iterator[Probe]:
        signed = [(sign, probe) for probe in run if (sign := self._sign(probe.trace.values[step])) is not None]
        for (before, low), (after, high) in pairwise(signed):
            if before != after and not self._explained(low, high):
                yield from self._root(step, low, high)
        for _, group in groupby(signed, key=lambda pair: pair[0]):
            probes = [probe for _, probe in group]
            start = turn = probes[0]
            rising = None
            for probe in probes[1:]:
                size, last = abs(probe.trace.values[step]), abs(turn.trace.values[step])
                if size > last or size < last:
                    if rising is (size < last) and not self._explained(start, probe):
                        yield self._extremum(step, start, turn, probe, bool(rising))
                    start, turn, rising = turn, probe, bool(size > last)

    def _exact_hit(self, step: Step, low: Exact, high: Exact) -> Probe | None:
        """The simplest rational in a narrow bracket, if it is the root or the pole."""
        probe = self.probe(simplest_between(low, high), self.fine)
        if probe.singular or isinstance(probe.error, Imprecise) or _vanishes(probe.trace.values.get(step)):
            self.cuts[probe.x] = fmpq(0) if probe.singular or probe.value is not None else self._slack(probe.x)
            return probe
        return None

    def _slack(self, x: Exact) -> Exact:
        return self._distance(x) * two_to(8 - self.fine)

    def _root(self, step: Step, low: Probe, high: Probe) -> Iterator[Probe]:
        """Secant steps, with a bisection whenever they fail to halve."""
        side = self._sign(low.trace.values[step])
        latest, stride, tried = (low, high), high.x - low.x, False
        while (x := self._between(low.x, high.x)) is not None:
            scale = self._distance(x)
            if not self.spacing:
                guess = _secant(step, *latest)
                if guess is not None and low.x <= guess <= high.x and 2 * abs(guess - latest[1].x) <= stride:
                    x = guess
                stride = abs(x - latest[1].x) if latest[1] is not high or x != guess else high.x - low.x
                if not tried and stride < scale * two_to(-48):
                    tried = True
                    if hit := self._exact_hit(step, x - 4 * stride, x + 4 * stride):
                        yield hit
                        return
            known = 0 if self.spacing else magnitude(scale) - magnitude(stride or scale)
            probe = self.probe(x, 40 if self.spacing else min(self.fine, 100 + 4 * max(known, 0)))
            value = probe.trace.values.get(step)
            if not self.spacing and (value is None or self._sign(value) is None or stride < self._slack(x) / 256):
                if value is not None and not is_exact(value) and known < self.fine // 4:
                    probe = self.probe(x, self.fine)
                    value = probe.trace.values.get(step)
                if self._sign(value) is None or stride < self._slack(x) / 256:
                    self.cuts[x] = fmpq(0) if is_zero(value) or probe.singular else self._slack(x)
                    yield probe
                    return
            low, high = (probe, high) if self._sign(value) == side else (low, probe)
            latest = (latest[1], probe) if value is not None else (low, high)
        self.cuts[high.x] = self._slack(high.x)
        yield from (low, high)

    def _extremum(self, step: Step, low: Probe, best: Probe, high: Probe, peak: bool) -> Probe:
        """Narrow the bracket until the value varies by less than a factor 2 across it."""

        # Among the hundreds of terms of a mixture, a peak that its neighbours see this well needs no closer look.
        ratio = 2 if len(best.trace.values) < 400 or self.spacing else 1 << 16

        def size(probe: Probe) -> Ball:
            return self.A.ball(abs(probe.trace.values[step]))

        def level(probe: Probe) -> bool:
            return not (size(best) > ratio * size(probe) or size(probe) > ratio * size(best))

        tried, slack = False, fmpq(0)
        while not (level(low) and level(high)):
            depth = magnitude(self._distance(best.x)) - magnitude(high.x - low.x)
            if not self.spacing and not tried and depth > 48:
                tried = True
                if hit := self._exact_hit(step, low.x, high.x):
                    return hit
            sides = sorted([(low.x, best.x), (best.x, high.x)], key=lambda s: (s[0] - s[1]) / self._reach(*s))
            x = next((x for side in sides if (x := self._between(*side)) is not None), None)
            probe = None if x is None else self.probe(x, 60 + 2 * max(depth, 0))
            if probe is None or self._sign(probe.trace.values.get(step)) != self._sign(best.trace.values[step]):
                best, slack = probe or best, high.x - low.x if probe is None else fmpq(0)
                self.cuts[best.x] = slack
                return best
            if size(probe) > size(best) if peak else size(probe) < size(best):
                low, best, high = (low, probe, best) if probe.x < best.x else (best, probe, high)
            else:
                low, high = (probe, high) if probe.x < best.x else (low, probe)
        if (high.x - low.x) * _SHARP < self._distance(best.x) or self.spacing:
            self.cuts[best.x] = slack
        else:
            self.marks.append(best.x)
        return best

    def _reach(self, low: Exact, high: Exact) -> Exact:
        return min(self._distance(low), self._distance(high)) + self.spacing

    def is_calm_from(self, x: Exact) -> bool:
        """Whether no sine or floor keeps moving past x, so that probes speak for the points between them."""
        return not self.rough and (self.restless is None or x >= self.restless)

    def cells(self) -> list[tuple[Exact, Exact, Ball | None]]:
        """Each stretch between two probes, with a bound on what it contributes if the probes give one."""

        def bound(first: Probe, second: Probe) -> Ball | None:
            if any(probe.value is None or probe.singular for probe in (first, second)):
                return None
            return (self.A.ball(abs(first.value) + abs(second.value)) * (second.x - first.x)).abs_upper()

        return [(first.x, second.x, bound(first, second)) for first, second in pairwise(self.probes)]

    def negligible_from(self, tolerance: Ball) -> Exact | None:
        """The first probe past which everything, out to infinity, adds up to less than the tolerance."""
        last = self.probes[-1]
        if last.value is None or last.singular:
            return None
        total, start = self.A.ball(abs(last.value)) * self._distance(last.x) * 1024, None
        for low, _, bound in reversed(self.cells()):
            if bound is None or not (total := total + bound) <= tolerance:
                break
            start = low
        return start


def _vanishes(value: Value) -> bool:
    return value is not None and not value > 0 and not value < 0


def _secant(step: Step, first: Probe, second: Probe) -> Exact | None:
    before, after = (probe.trace.values[step] for probe in (first, second))
    if max(abs(magnitude(before)), abs(magnitude(after))) > 1 << 20:
        return None
    slope = midpoint(after) - midpoint(before)
    if not slope:
        return None
    move = midpoint(after) * (second.x - first.x) / slope
    if is_exact(after) and is_exact(before) and move.height_bits() < 64 + 2 * second.x.height_bits():
        root = second.x - move
        if root.height_bits() < 1024:  # the exact root of a linear part; others must not grow without bound
            return root
    grain = two_to(magnitude(move) - 64 - 2 * max(0, magnitude(second.x or move) - magnitude(move)))
    return ((second.x - move) / grain).floor() * grain
