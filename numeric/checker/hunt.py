"""The hunt for a counterexample."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, takewhile

from flint import fmpq

from finetti.numeric.arithmetic.values import Infinite, Value, is_zero, midpoint
from finetti.numeric.checker import plans
from finetti.numeric.checker.compare import Comparison, Finding, Outcome
from finetti.numeric.checker.sampler import Sample, Sampler
from finetti.numeric.compiler.precision import LOCK, Settings, bits_for
from finetti.symbolic.claims.claim import Claim, Relation
from finetti.symbolic.claims.result import Point
from finetti.symbolic.formula import nodes

_FIRST_POINTS = 25
_QUICK = 0.02  # seconds a point; quicker claims get more points
_LOW_DIGITS = 15
_SIDE_SHARE = 1 / 200  # of the time limit, for each thing that is done only if it is cheap

# Functions whose cost grows with the size of their arguments.
_COSTLY = {"hyper", "uppergamma", "lowergamma", "betainc", "betainc_regularized", "zeta", "polygamma", "trigamma"}
_COSTLY |= {"gfc", "gstirling", "stirling1", "stirling2"}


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
        self._spare = min(self.settings.timeout or math.inf, 200) * _SIDE_SHARE
        self._early = plans.early(self.sampler)
        self._first: plans.Points = islice(self._early, _FIRST_POINTS)
        self._spent = 0.0  # on comparing the sides
        self._patience = math.inf  # seconds for one point at full digits
        self._longest = math.inf  # seconds for any one point; with a proof, a slow one is passed over
        self._hurried: list[Sample] = []  # those that the glance compared to fewer digits
        self._margins: list[tuple[Value, Sample]] = []

    def _within(self, seconds: float) -> float:
        return min(time.monotonic() + seconds, self.deadline)

    def glance(self) -> None:
        """The first points, for a moment. A slow one is compared to few digits, which will do if a proof follows."""
        each = 0.8 * (self.deadline - time.monotonic()) / 6
        if self.sampler.symbols:
            self._patience = 3 * self._spare
            try:
                list(self._stage(self._first, 3 * self._spare, each, whole=False))
            finally:
                self._patience = math.inf

    def _take_back(self) -> None:
        """Without a proof, the points that were hurried get their full time and digits."""
        again, self._hurried, self._digits = self._hurried, [], self.settings.digits
        self.held = [sample for sample in self.held if sample not in again]
        self.missed = [pair for pair in self.missed if pair[0] not in again]
        self._seen -= {sample.point for sample in again}
        self._first, self.digits = chain(again, self._first), self.digits and self._digits

    def run(self, proved: bool, thorough: bool = True) -> Iterator[None]:
        """Yields after each point, so that the caller can record how things stand. A proof needs only a few."""
        sampler, started = self.sampler, time.monotonic()
        budget = 0.8 * (self.deadline - started)
        if self._hurried and not (proved or self.refutation or self.suspect):
            self._take_back()

        def left(share: float) -> float:
            seconds = min(share * budget, started + budget - time.monotonic())
            return min(seconds, self._spare) if proved and self.held else seconds

        if not sampler.symbols:
            yield from self._stage(islice(plans.smallest(sampler), 1), math.inf, budget)
        else:
            if proved and not self.held:
                yield from self._stage(takewhile(lambda _: not self.held, self._first), left(0.7), budget / 6)
            self._longest = 10 * self._spare if proved and self.held else math.inf
            yield from self._stage(self._first, left(0.7), budget / 6)
            quick = self._spent < _FIRST_POINTS * _QUICK and not self.cut_short
            if quick or not proved:
                if not proved:
                    yield from self._stage(plans.corners(sampler), left(0.1), budget / 20, optional=True)
                yield from self._stage(plans.thresholds(sampler, self.claim), left(0.15), budget / 10)
                yield from self._stage(
                    plans.large(sampler, plans.LARGE), left(0.2), self._spare if proved else budget / 10
                )
                yield from self._stage(islice(self._early, 14), left(0.1), budget / 10)
            if self.held and thorough and not proved:
                yield from self._further(self._early, quick)
        if thorough and not proved and self.digits == self.settings.digits:
            self._magnify()

    def _further(self, early: plans.Points, quick: bool) -> Iterator[None]:
        """Inequalities more often fail only far out or in a small region, and so get more time."""
        statement, equality = self.claim.statement, self.claim.relation is Relation.EQUAL
        seconds = self._spare if equality else 8 * self._spare
        if quick:
            yield from self._stage(islice(early, 300), seconds, 8 * self._spare, optional=True)
        if quick and not self.sampler.draws_slowly:
            yield from self._stage(plans.large(self.sampler, plans.LARGER), seconds / 2, seconds / 2, optional=True)
        if not statement.has(nodes.Binder) and not _COSTLY & {call.name for call in statement.atoms(nodes.Call)}:
            yield from self._stage(plans.extreme(self.sampler), 4 * seconds, seconds, optional=True)
        if not equality:
            yield from self._stage(self._descent(), 2 * seconds, seconds, optional=True)

    def _stage(
        self, samples: Iterable[Sample | None], seconds: float, each: float, optional: bool = False, whole: bool = True
    ) -> Iterator[None]:
        """At an `optional` point, only a failure counts. Unless `whole`, the other samples will be tried later."""
        end = self._within(seconds)
        for sample in samples:
            if self.refutation or self.suspect:
                return
            if sample and (self.sampler.families or sample.point not in self._seen):
                self._seen.add(sample.point)
                started = time.monotonic()
                outcome = self._compared(sample, each, not optional)
                self._spent += time.monotonic() - started
                if outcome.finding is Finding.FAILS:
                    self._confirm(sample, outcome)
                elif outcome.finding is Finding.HOLDS:
                    self.held.append(sample)
                    self._note_margin(sample, outcome)
                elif not optional:
                    self.missed.append((sample, outcome))
                yield
            if time.monotonic() > end:
                self.cut_short |= whole and not optional
                return

    def _compared(self, sample: Sample, seconds: float, may_lower: bool) -> Outcome:
        """If the first points are slow, the digits are lowered: more points are worth more than more digits."""
        started, digits = time.monotonic(), self._digits
        if self._longest < seconds:
            seconds, may_lower = self._longest, False
        may_lower = may_lower and digits > _LOW_DIGITS and len(self.held) < 8
        limit = min(0.6 * seconds, self._patience) if may_lower else seconds
        outcome = self.comparison.at(sample.values, bits_for(digits), self._within(limit))
        hurried = may_lower and limit == self._patience and outcome.finding is Finding.TIMED_OUT
        self._hurried += [sample] * hurried
        if hurried or (may_lower and time.monotonic() - started > seconds / 4):
            self._digits = _LOW_DIGITS
            if outcome.finding is Finding.TIMED_OUT:
                return self._compared(sample, seconds, False)
        if outcome.finding is Finding.HOLDS and not outcome.exact:
            self.digits = digits
        return outcome

    def _confirm(self, sample: Sample, first: Outcome) -> None:
        """Exact arithmetic and proved balls refute by themselves. An estimate needs a second, independent one."""
        if not sample.entries.are_allowed():
            return
        if first.exact or (not first.A.estimated and (first.A.rigorous or first.diverges)):
            method = "exact arithmetic" if first.exact else "a pole" if first.diverges else "disjoint Arb balls"
            self.refutation = Refutation(sample, first, method)
            return
        second = self.comparison.at(sample.values, first.shared_bits + 16, self.deadline, second_opinion=True)
        if second.finding is Finding.FAILS and _alike(first.left, second.left) and _alike(first.right, second.right):
            method = "two independent methods, at two precisions" if first.A.estimated else "disjoint mpmath intervals"
            self.refutation = Refutation(sample, first, "growth measured at two scales" if first.diverges else method)
        else:
            why = second.reason if second.finding not in (Finding.FAILS, Finding.HOLDS) else "it gave other values"
            self.suspect = self.suspect or (sample, why)

    def _magnify(self) -> None:
        """A few points at far more digits, for identities that are only nearly true."""
        end, bits = self._within(self._spare), self.settings.bits
        chosen = self.held[:: max(1, len(self.held) // 6)][:3] + [s for s in self.held if s.special][:3]
        costly = self.claim.statement.has(nodes.Integral, nodes.Limit)
        for finer, shares in [(2 * bits, 5)] if costly else [(4 * bits + 200, 5), (8000, 1)]:
            for sample in chosen:
                if self.refutation or self.suspect or time.monotonic() > end:
                    return
                outcome = self.comparison.at(sample.values, finer, self._within(shares * self._spare))
                if outcome.finding is Finding.FAILS:
                    self._confirm(sample, outcome)

    def shrink(self) -> None:
        """Move the integers of the counterexample towards 0, by bisection, while the claim still plainly fails."""
        end = self._within(4 * self._spare)
        for position, symbol in enumerate(self.sampler.integers):  # they come first among the symbols
            holds = fmpq(0)
            while (
                (found := self.refutation)
                and abs((fails := found.sample.values[position]) - holds) > 1
                and abs(fails) > 8
            ):
                middle = fmpq(((holds + fails) / 2).floor())
                sample = self.sampler.moved(found.sample, {symbol: middle})
                outcome = sample and self.comparison.at(sample.values, bits_for(self._digits), end)
                if sample and outcome and outcome.finding is Finding.FAILS and not outcome.A.estimated:
                    self._confirm(sample, outcome)
                holds = middle if self.refutation is found else holds

    def _note_margin(self, sample: Sample, outcome: Outcome) -> None:
        if self.claim.relation is not Relation.EQUAL and not outcome.diverges:
            A, left, right = outcome.A, outcome.left, outcome.right
            with LOCK.held, A.at(64):
                gap, size = (
                    A.ball(abs(left - right)),
                    A.ball(abs(left) + abs(right) + int(is_zero(left) or is_zero(right))),
                )
                if gap > 0 and size > 0:
                    self._margins.append((midpoint((gap / size).log()), sample))

    def _descent(self) -> Iterator[Sample | None]:
        """From each of the points where an inequality was tightest, steps towards where it is tighter still."""
        sampler = self.sampler
        for margin, best in sorted(self._margins, key=lambda pair: pair[0])[:12:3]:
            step = fmpq(1, 2)
            for _ in range(120):
                changes = {
                    symbol: x
                    + sampler.picks.random.choice((-1, 0, 1))
                    * (1 if symbol in sampler.integers else step * (abs(x).floor() + 1))
                    for symbol, x in zip(best.symbols, best.values, strict=True)
                    if symbol not in sampler.families
                }
                tried = len(self._margins)
                yield sampler.moved(best, changes)
                if len(self._margins) > tried and self._margins[-1][0] < margin:
                    margin, best = self._margins[-1]
                elif sampler.picks.random.random() < 0.25:
                    step /= 2


def _alike(first: Value, second: Value) -> bool:
    if isinstance(first, Infinite) or isinstance(second, Infinite):
        return isinstance(first, Infinite) and isinstance(second, Infinite)
    if type(first) is not type(second) and fmpq not in (type(first), type(second)):
        return False
    return not (first < second or first > second)
