"""The checker of proofs. It takes nothing on trust from the search: each step is checked against its own goal."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.normal_form import FAILURES
from finetti.symbolic.proof.steps import Step


@dataclass(frozen=True)
class Certificate:
    """A step, and a certificate for each goal that it leaves."""

    step: Step
    parts: tuple["Certificate", ...] = ()

    @property
    def steps(self) -> Iterator[Step]:
        yield self.step
        for part in self.parts:
            yield from part.steps


def accepts(claim: Claim, certificate: Certificate, tick: Callable[[], None] = lambda: None) -> bool:
    """Whether the certificate proves the claim at every point of its domain where both sides have a value."""
    return _accepts(Goal.of(claim, tick), certificate)


def _accepts(goal: Goal, certificate: Certificate) -> bool:
    variables = (getattr(certificate.step, name, None) for name in ("variable", "index", "symbol"))
    if not all(variable is None or variable.is_Symbol for variable in variables):
        return False
    try:
        goals = certificate.step.goals(goal)
    except FAILURES:
        return False
    return len(goals) == len(certificate.parts) and all(map(_accepts, goals, certificate.parts))
