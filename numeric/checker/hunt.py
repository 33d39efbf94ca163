"""The hunt for a counterexample."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from flint import fmpq

from finetti.numeric.arithmetic.values import Infinite, Value, is_zero, midpoint
from finetti.numeric.checker.compare import Comparison, Finding, Outcome
from finetti.numeric.checker.points import Sample, Sampler
from finetti.numeric.compiler.precision import LOCK, Settings
from finetti.symbolic.claims.claim import Claim, Relation
from finetti.symbolic.claims.result import Point

_QUICK = 0.02  # seconds a point; quicker claims get more points
_LOW_DIGITS = 15
_SUSPICION = 24  # bits at which a counterexample is first confirmed


@dataclass
class Refutation:
    sample: Sample
    outcome: Outcome
    method: str


@dataclass
class Hunt:
    claim: Claim
    settings: Settings
    deadline: float
    held: list[Sample] = field(default_factory=list)
    missed: list[tuple[Sample, Outcome]] = field(default_factory=list)
    refutation: Refutation | None = None
    suspect: tuple[Sample, str] | None = None  # a failure that no second method confirmed
    digits: int | None = None  # the fewest to which the sides were compared; None while all was exact
    cut_short: bool = False  # whether some points were left out for lack of time

    def __post_init__(self) -> None:
        self.sampler = Sampler(self.claim, self.settings.arithmetics()[0](self.deadline))
        self.comparison = Comparison(self.claim, self.sampler.symbols, self.settings)
        self._seen: set[Point] = set()
        self._digits = self.settings.digits
        self._margins: list[tuple[Value, Sample]] = []

    def run(self, thorough: bool) -> Iterator[None]:
        """Yields now and then, so that the caller can record how things stand."""
        started = time.monotonic()
        budget = (self.deadline - started) * 0.8
        if not self.sampler.symbols:
            for sample in filter(None, [self.sampler.sample(lambda _: self.sampler.edge)]):
                self._try(sample, budget)
        else:
            early = self.sampler.early()
            yield from self._stage(islice(early, 25), started + 0.7 * budget, budget / 6)
            quick = time.monotonic() - started < 25 * _QUICK
            yield from self._stage(self.sampler.named(), started + 0.8 * budget, budget / 10)
            yield from self._stage(
                self.sampler.large(), min(time.monotonic() + 0.25 * budget, started + budget), budget / 10
            )
            more = (400 if quick else 14) if thorough else 14
            spare = min(budget / 10, 1.0) if quick else budget / 10
            yield from self._stage(
                islice(early, more), min(time.monotonic() + spare, started + budget), budget / 10
            )
            if self.claim.relation is not Relation.EQUAL:
                yield from self._stage(
                    self._descent(), min(time.monotonic() + spare, started + budget), budget / 10
                )
        if thorough and not self.refutation and self.digits == self.settings.digits:
            self._magnify(min(budget / 10, 1.0))

    def _stage(self, samples: Iterator[Sample | None], end: float, each: float) -> Iterator[None]:
        if self.refutation:
            return
        for sample in samples:
            if sample and (self.sampler.families or sample.point not in self._seen):
                self._seen.add(sample.point)
                self._try(sample, min(each, self.deadline - time.monotonic()))
                yield
            if self.refutation or time.monotonic() > end:
                self.cut_short = True
                return

    def _try(self, sample: Sample, seconds: float) -> None:
        started = time.monotonic()
        outcome = self.comparison.at(
            sample.values, _bits(self._digits), started + seconds * (0.6 if self._digits > _LOW_DIGITS else 1)
        )
        # More points are worth more than more digits.
        if self._digits > _LOW_DIGITS and time.monotonic() - started > seconds / 4 and len(self.held) < 8:
            retry = outcome.finding is Finding.TIMED_OUT
            self.digits = self.digits if retry else self._digits
            self._digits = _LOW_DIGITS
            if retry:
                outcome = self.comparison.at(
                    sample.values, _bits(_LOW_DIGITS), min(time.monotonic() + seconds, self.deadline)
                )
            elif outcome.finding is Finding.HOLDS:
                self.held.append(sample)
                return
        if outcome.finding is Finding.HOLDS:
            self.held.append(sample)
            self.digits = self.digits if outcome.exact else self._digits
            self._note_margin(sample, outcome)
        elif outcome.finding is Finding.FAILS:
            self._confirm(sample, outcome, _bits(self._digits))
        else:
            self.missed.append((sample, outcome))

    def _confirm(self, sample: Sample, first: Outcome, bits: int) -> None:
        """Exact arithmetic and proved balls refute by themselves. An estimate needs a second, independent one."""
        if first.exact or (not first.A.estimated and (first.A.rigorous or first.diverges)):
            method = (
                "exact arithmetic" if first.exact else "a pole" if first.diverges else "disjoint Arb balls"
            )
            self.refutation = Refutation(sample, first, method)
            return
        second = self.comparison.at(sample.values, bits + _SUSPICION, self.deadline, second_opinion=True)
        if (
            second.finding is Finding.FAILS
            and _alike(first.left, second.left)
            and _alike(first.right, second.right)
        ):
            method = (
                "two independent methods at rising precision"
                if first.A.estimated
                else "disjoint mpmath intervals"
            )
            self.refutation = Refutation(
                sample, first, "growth measured at two scales" if first.diverges else method
            )
        else:
            why = (
                second.reason
                if second.finding not in (Finding.FAILS, Finding.HOLDS)
                else "it gave other values"
            )
            self.suspect = self.suspect or (sample, why)

    def _magnify(self, seconds: float) -> None:
        """A few points at far more digits, for identities that are only nearly true."""
        end, bits = min(time.monotonic() + seconds, self.deadline), 4 * self.settings.bits + 200
        for sample in (
            self.held[:: max(1, len(self.held) // 6)][:3] + sorted(self.held, key=lambda s: not s.special)[:3]
        ):
            outcome = self.comparison.at(sample.values, bits, end)
            if outcome.finding is Finding.FAILS:
                self._confirm(sample, outcome, bits)
                return

    def _note_margin(self, sample: Sample, outcome: Outcome) -> None:
        if self.claim.relation is not Relation.EQUAL and not outcome.diverges:
            with LOCK.held, outcome.A.at(64):
                left, right = outcome.A.ball(outcome.left), outcome.A.ball(outcome.right)
                gap, size = (
                    abs(outcome.left - outcome.right),
                    abs(left) + abs(right) + (is_zero(outcome.right) or is_zero(outcome.left)),
                )
                if gap > 0 and size > 0:
                    self._margins.append((midpoint(outcome.A.ball(gap / size).log()), sample))

    def _descent(self) -> Iterator[Sample | None]:
        """From each of the points where an inequality was tightest, steps towards where it is tighter still."""
        sampler = self.sampler
        for start in sorted(self._margins, key=lambda pair: pair[0])[:12:3]:
            best, step = start, fmpq(1, 2)
            for _ in range(120):
                moved = {}
                for symbol, x in zip(best[1].symbols, best[1].values, strict=True):
                    if symbol not in sampler.families:
                        size = 1 if symbol in sampler.integers else step * (abs(x).floor() + 1)
                        moved[symbol] = sampler.among([x + size * sampler.random.choice((-1, 0, 1))])
                tried = len(self._margins)
                sample = sampler.sample(lambda symbol: moved[symbol], True)  # noqa: B023
                yield sample
                if len(self._margins) > tried and self._margins[-1][0] < best[0]:
                    best = self._margins[-1]
                elif sampler.random.random() < 0.25:
                    step /= 2


def _bits(digits: int) -> int:
    return math.ceil(digits * math.log2(10))


def _alike(first: Value, second: Value) -> bool:
    if isinstance(first, Infinite) or isinstance(second, Infinite):
        return isinstance(first, Infinite) and isinstance(second, Infinite)
    if type(first) is not type(second) and fmpq not in (type(first), type(second)):
        return False
    return not (first < second or first > second)
