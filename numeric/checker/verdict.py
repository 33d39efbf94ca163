"""From a proof attempt and a hunt to a verdict."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from finetti.numeric.checker.compare import Finding, shown
from finetti.numeric.checker.hunt import Hunt
from finetti.numeric.checker.sampler import Sample
from finetti.numeric.checker.typos import hint
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.isolation import last_within
from finetti.symbolic.claims.claim import Claim, Relation
from finetti.symbolic.claims.result import Counterexample, Result, Verdict, point_text
from finetti.symbolic.errors import BadInput, InternalError, OutOfReach, TimedOut
from finetti.symbolic.formula import nodes
from finetti.symbolic.proof import account
from finetti.symbolic.proof.certificate import Certificate, accepts
from finetti.symbolic.proof.exclusions import exclusions
from finetti.symbolic.proof.goal import is_empty
from finetti.symbolic.search.prover import prove

_FEWEST_POINTS = 6  # for `verified`, unless the domain offered no more
_ORDERED = ("rf", "ff", "binomial")  # their second argument is mostly meant to be whole
_HINT_SECONDS = 3.0


def decide(claim: Claim, settings: Settings, known_false: bool = False) -> Result:
    """If the author knows that the claim is false, only a short search is made for the typo."""
    hint_seconds = _HINT_SECONDS / 3 if known_false else _HINT_SECONDS
    return _in_time(claim, settings, partial(_afresh, claim, settings, hint_seconds))


def _afresh(claim: Claim, settings: Settings, hint_seconds: float) -> Iterator[Result]:
    return results(claim.spelled_out(), settings, None, hint_seconds=hint_seconds)


def replayed(claim: Claim, certificate: Certificate, settings: Settings) -> Result:
    """Without any search: `proved` if the checker accepts the certificate, and never `verified`."""

    def work() -> Iterator[Result]:
        tick = settings.arithmetics()[0](time.monotonic() + (settings.timeout or 1e6)).tick
        accepted = accepts(claim, certificate, tick)
        for result in results(claim.spelled_out(), settings, certificate if accepted else None, search=False):
            rejected = Result(claim, Verdict.UNDECIDED, "", "the checker rejects the certificate")
            yield result if accepted or result.verdict is Verdict.REFUTED else rejected

    return _in_time(claim, settings, work)


def _in_time(claim: Claim, settings: Settings, work: Callable[[], Iterator[Result]]) -> Result:
    try:
        return replace(last_within(settings.timeout, work), claim=claim)
    except (OutOfReach, TimedOut) as error:
        advice = "; try a longer timeout or fewer digits" if isinstance(error, TimedOut) else ""
        return Result(claim, Verdict.UNDECIDED, "", f"{error}{advice}")


def results(
    claim: Claim,
    settings: Settings,
    known: Certificate | None,
    search: bool = True,
    hint_seconds: float = _HINT_SECONDS,
) -> Iterator[Result]:
    """Ever better results. The last one before the time limit stands."""
    seconds = settings.timeout or 1e6
    start = time.monotonic()
    tick = settings.arithmetics()[0](start + seconds / 3).tick
    refuse_empty(claim, tick)
    if claim.relation is Relation.ASYMPTOTIC:
        from finetti.numeric.checker.expansions import expansion_results  # it brings all of Laplace's method

        yield from expansion_results(claim, settings, start + seconds)
        return
    hunt = Hunt(claim, settings, start + seconds)
    certificate, excluded = known, exclusions(claim, lambda: None) if known else ()
    if search:
        certificate, excluded = _proof(claim, tick, quick=True)
    if hunt.sampler.is_empty():
        raise _empty(claim)
    reported = time.monotonic()
    with suppress(TimedOut):
        if not certificate:
            hunt.glance()  # most false claims end here, and are spared a search that cannot succeed
        if search and not (certificate or hunt.refutation or hunt.suspect):
            yield _unrefuted(hunt, None, (), interrupted=True)
            deadline = min(time.monotonic() + seconds / 3, start + 0.6 * seconds)
            certificate, excluded = _proof(claim, settings.arithmetics()[0](deadline).tick, quick=False)
        for _ in hunt.run(proved=certificate is not None):
            if time.monotonic() > reported + 0.5 and not hunt.refutation:
                reported = time.monotonic()
                yield _unrefuted(hunt, certificate, excluded, interrupted=True)
        if not hunt.refutation:
            yield _unrefuted(hunt, certificate, excluded, interrupted=False)
            return
    with suppress(TimedOut):
        hunt.shrink()
    if not (refutation := hunt.refutation):
        yield _unrefuted(hunt, certificate, excluded, interrupted=True)
        return
    counterexample = Counterexample(refutation.sample.point, *shown(refutation.outcome))
    if certificate and not refutation.outcome.diverges:
        raise InternalError(f"{claim} was proved, and yet it fails: {counterexample}. Please report this.")
    result = Result(claim, Verdict.REFUTED, refutation.method, refutation.outcome.reason, counterexample)
    yield result
    with suppress(TimedOut):
        yield replace(result, hint=hint(hunt, refutation, min(hunt.deadline, time.monotonic() + hint_seconds)))


def _proof(claim: Claim, tick: Callable[[], None], quick: bool) -> tuple[Certificate | None, tuple[nodes.Formula, ...]]:
    with suppress(Exception):  # the search is not trusted: however it fails, the hunt still gives a verdict
        if found := prove(claim, tick, quick):
            return found, exclusions(claim, tick)
    return None, ()


def refuse_empty(claim: Claim, tick: Callable[[], None]) -> None:
    with suppress(TimedOut):
        if is_empty(claim.domain, tick):
            raise _empty(claim)


def _empty(claim: Claim) -> BadInput:
    assumed = "; what counts terms is taken to be an integer" * bool(claim.domain.assumed)
    return BadInput(f"no point satisfies the conditions {claim.domain}{assumed}")


def _at(sample: Sample) -> str:
    return f"at {point_text(sample.point)}, " if sample.point else ""


def _doubt(hunt: Hunt, proved: bool, interrupted: bool) -> str:
    """Why the points tried are not enough for a positive verdict; empty if they are."""
    if hunt.suspect and not proved:
        sample, why = hunt.suspect
        return f"{_at(sample)}the claim seems to fail, but a second method did not confirm that ({why})"
    missed = {finding: [(s, o) for s, o in hunt.missed if o.finding is finding] for finding in Finding}
    ordinary = sum(not sample.special for sample in hunt.held)
    narrower = "if such points are not meant, add a condition that leaves them out"
    if missed[Finding.NOT_REAL]:
        sample, outcome = missed[Finding.NOT_REAL][0]
        return f"{_at(sample)}a side is not real ({outcome.reason}); {narrower}"
    without_value = [pair for pair in missed[Finding.NO_VALUE] if not pair[0].special or not hunt.held]
    if without_value and (not hunt.held or (not proved and 2 * len(without_value) > ordinary)):
        sample, outcome = without_value[0]
        return f"{_at(sample)}there is no value to compare: {outcome.reason}" + (
            f"; {narrower}" if sample.point else ""
        )
    slow = missed[Finding.TIMED_OUT]
    enough = len(hunt.held) >= (1 if proved or not (interrupted or slow or hunt.cut_short) else _FEWEST_POINTS)
    unknown = missed[Finding.UNKNOWN]
    if unknown and (
        not hunt.held or (not proved and (8 * len(unknown) > len(hunt.held) or "strict" in unknown[0][1].reason))
    ):
        sample, outcome = unknown[0]
        return f"{_at(sample)}{outcome.reason}; try a narrower domain, or another form of that side"
    if not enough and (interrupted or slow or hunt.held):
        return f"the time limit passed after {len(hunt.held)} points; try a longer timeout or fewer digits"
    return "" if enough else "no point of the domain was found; try simpler conditions, or solve one for a symbol"


def _unrefuted(
    hunt: Hunt, certificate: Certificate | None, excluded: tuple[nodes.Formula, ...], interrupted: bool
) -> Result:
    claim, points = hunt.claim, tuple(dict.fromkeys(sample.point for sample in hunt.held))
    if certificate and hunt.suspect:
        raise InternalError(f"{claim} was proved, and yet it seems to fail {_at(hunt.suspect[0])}Please report this.")
    if doubt := _doubt(hunt, certificate is not None, interrupted):
        return Result(claim, Verdict.UNDECIDED, "", doubt, points=points, digits=hunt.digits)
    if certificate:
        method = account.method(claim, certificate)
        return Result(claim, Verdict.PROVED, method, "", None, None, points, hunt.digits, excluded, certificate)
    how = "in exact arithmetic" if hunt.digits is None else f"to {hunt.digits} digits"
    method = f"holds at {len(points)} point{'s' * (len(points) != 1)}, {how}" if points != ((),) else f"holds {how}"
    undefined = [sample.point for sample, outcome in hunt.missed if outcome.finding is Finding.NO_VALUE]
    unreached = [(sample, outcome) for sample, outcome in hunt.missed if outcome.finding is not Finding.NO_VALUE]
    orders = {
        s for call in claim.statement.atoms(nodes.Call) if call.name in _ORDERED for s in call.operands[1].free_symbols
    }
    free = orders & claim.statement.free_symbols - {s for fact in claim.domain.conditions for s in fact.free_symbols}
    notes = [f"{name} was taken to be real; if it counts, add {name} in Naturals0" for name in sorted(map(str, free))]
    if interrupted or hunt.cut_short:
        notes.append("a longer timeout would reach more of the planned points")
    if undefined:
        notes.append(f"a side has no value at {len(undefined)} more, such as {point_text(undefined[0])}")
    if unreached:
        sample, outcome = unreached[0]
        notes.append(f"{len(unreached)} more could not be evaluated ({_at(sample)}{outcome.reason})")
    return Result(claim, Verdict.VERIFIED, method, "; ".join(notes), points=points, digits=hunt.digits)
