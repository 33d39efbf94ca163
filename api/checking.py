"""Checking claims, derivations and prediction rules."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from finetti.numeric.checker.verdict import decide
from finetti.numeric.compiler.precision import Backend, Settings
from finetti.numeric.partitions.exchangeability import Exchangeability, exchangeability
from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.derivation import Derivation, Step, Table
from finetti.symbolic.claims.result import CheckedDerivation, CheckedStep, Result
from finetti.symbolic.errors import BadInput
from finetti.symbolic.partitions.eppf import PredictionRule

DIGITS = 50
TIMEOUT = 20.0

# Told of each claim as its turn comes: how many came before it, how many there are, and the claim.
Progress = Callable[[int, int, Claim], None]


def check(
    statement: Any, given: Any = (), *, digits: int = DIGITS, timeout: float | None = TIMEOUT, backend: Backend = "auto"
) -> Result:
    """Prove a claim, or hunt for a counterexample, on the domain that `given` describes.

    The statement is text, a SymPy relation, a pair of equal sides or a `Claim`.

    >>> check("gamma(x + 1) = x*gamma(x)", given=["x > 0"]).verdict
    'proved'
    """
    return decide(claim(statement, given), Settings(digits, timeout, backend))


def check_derivation(
    derivation: Derivation,
    given: Any = (),
    *,
    digits: int = DIGITS,
    timeout: float | None = TIMEOUT,
    backend: Backend = "auto",
    progress: Progress | None = None,
) -> CheckedDerivation:
    """Check each claim in turn, each under its own time limit. `given` is added to every domain."""
    settings = Settings(digits, timeout, backend)
    total = sum(isinstance(step, Step) for step in derivation.steps)
    steps: list[CheckedStep | Table] = []
    done = 0
    for step in derivation.steps:
        if isinstance(step, Table):
            steps.append(step)
            continue
        stated = replace(claim(step.claim, given), label=step.claim.label or str(done + 1))
        if progress:
            progress(done, total, stated)
        try:
            steps.append(CheckedStep(step.prose, decide(stated, settings), step.expected))
        except BadInput as error:
            raise BadInput(f"claim {stated.label}: {error}") from None
        done += 1
    return CheckedDerivation(str(derivation.title), str(derivation.source), tuple(steps))


def exchangeable(rule: PredictionRule, up_to: int = 6) -> Exchangeability:
    """Decide whether the rule gives every order of arrival the same probability, for samples up to a size."""
    return exchangeability(rule, up_to, Settings(DIGITS, TIMEOUT, "auto"))
