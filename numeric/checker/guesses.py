"""From guesses at a form to the best one that checks: one with a proof, or else one that holds where it is tried."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from finetti.numeric.checker.verdict import refuse_empty, results
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.isolation import last_within
from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.derived import Derived
from finetti.symbolic.claims.result import Result, Verdict, point_text
from finetti.symbolic.errors import OutOfReach, TimedOut
from finetti.symbolic.proof.certificate import Certificate
from finetti.symbolic.search.deriving import Deriver, Guess
from finetti.symbolic.search.prover import prove


def best_guess(itself: Claim, guesses: Callable[[Deriver], Iterator[Guess]], settings: Settings) -> Derived:
    """`itself` says that the expression equals itself, and so carries the domain."""
    try:
        return last_within(settings.timeout, partial(_checked, itself, guesses, settings))
    except (OutOfReach, TimedOut) as error:
        advice = "; try a longer timeout" * isinstance(error, TimedOut)
        return Derived(itself, Verdict.UNDECIDED, "", f"{error}{advice}")


def _checked(itself: Claim, guesses: Callable[[Deriver], Iterator[Guess]], settings: Settings) -> Iterator[Derived]:
    seconds = settings.timeout or 1e6
    end = time.monotonic() + seconds
    tick = settings.arithmetics()[0](end - seconds / 3).tick
    refuse_empty(itself, tick)
    tried: dict[Guess, Certificate | None] = {}
    failure = Exception("nothing was found")
    try:
        for guess in guesses(Deriver(itself.lhs, itself.domain, tick)):
            if guess not in tried and (certificate := tried.setdefault(guess, None) or prove(guess.claim, tick)):
                tried = {other: None for other in tried if guess.poor and not other.poor} | {guess: certificate}
                break
    except (OutOfReach, TimedOut) as error:
        failure = error
    reason = f"{failure}{'; try a longer timeout' * isinstance(failure, TimedOut)}"
    for guess, certificate in tried.items():
        left, result = replace(settings, timeout=max(end - time.monotonic(), 0.1)), None
        with suppress(TimedOut):
            for result in results(guess.claim.spelled_out(), left, certificate, search=False):
                if result.verdict is Verdict.REFUTED:
                    break
                if result.verdict is not Verdict.UNDECIDED:
                    yield _derived(result, guess)
        if result is not None and result.verdict in (Verdict.PROVED, Verdict.VERIFIED):
            return
        if result is not None:
            reason = _why_not(result)
        yield Derived(itself, Verdict.UNDECIDED, "", reason)
    yield Derived(itself, Verdict.UNDECIDED, "", reason)


def _why_not(result: Result) -> str:
    if not (found := result.counterexample):
        return f"the form {result.claim.rhs} was found, but {result.reason}"
    if found.lhs == "diverges":
        where = f"at {point_text(found.point)} it diverges; add a condition that leaves such points out"
        return f"the form {result.claim.rhs} was found, but {where}"
    return "no form was found that holds on the whole domain; one may be, if conditions order the symbols"


def _derived(result: Result, guess: Guess) -> Derived:
    values = vars(replace(result, claim=guess.claim))
    return Derived(**values, recurrence=guess.recurrence, first_values=guess.first_values)
