"""The diffusion limit of a one-step rule, with the checker's verdict on each of its parts."""

from collections.abc import Callable
from dataclasses import dataclass

from finetti.numeric.checker.verdict import decide
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.isolation import last_within
from finetti.numeric.layout import Grid, Report
from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.result import Result, Verdict, weakest
from finetti.symbolic.errors import OutOfReach
from finetti.symbolic.rescaled.diffusion import Diffusion
from finetti.symbolic.rescaled.inputs import Expr
from finetti.symbolic.shown import typeset


@dataclass(frozen=True, repr=False)
class DiffusionLimit(Report):
    """`checks` are the limits of the first, second and fourth moments of a step, each over `time_step`."""

    diffusion: Diffusion
    time_step: Expr
    checks: tuple[Result, ...]

    @property
    def verdict(self) -> Verdict:
        """The weakest of the checks."""
        return weakest(self.checks)

    def _headline(self) -> tuple[str, list[str]]:
        doubts = [f"{check.claim.label}: {check.reason}" for check in self.checks if check.verdict is Verdict.UNDECIDED]
        where = [typeset("where: {}", domain)] if (domain := self.diffusion.domain).conditions else []
        lines = [typeset("time of a step: {}", self.time_step), *where, *doubts]
        return f"{self.verdict}: the generator of a diffusion limit", lines

    def _sections(self) -> list[tuple[str, Grid]]:
        rows = [(check.claim.label, typeset("{}", check.claim.rhs), str(check.verdict)) for check in self.checks]
        return [("The moments of a step, per unit of time:", [("part", "limit", "verdict"), *rows])]

    def _repr_latex_(self) -> str:
        return f"{self.diffusion._repr_latex_()} ({self.verdict})"


def checked_limit(propose: Callable[[], tuple[Diffusion, Expr, list[Claim]]], settings: Settings) -> DiffusionLimit:
    diffusion, time_step, claims = last_within(settings.timeout, lambda: [propose()])
    checks = []
    for stated in claims:
        checks.append(result := decide(stated, settings))
        if result.verdict is Verdict.REFUTED:
            raise OutOfReach(f"the expansion does not hold for every state; narrow them with `given`.\n{result}")
    return DiffusionLimit(diffusion, time_step, tuple(checks))
