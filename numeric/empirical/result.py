"""What is found from a table of claim counts, as data that prints."""

from dataclasses import dataclass

from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.layout import Grid, Report

_MOST_SHOWN = 60


@dataclass(frozen=True)
class ClaimClass:
    """The policies with so many claims, and each estimate of the claims of one of them in the next period.

    `robbins` is None if the class is empty. `fitted` is the number of policies that the gamma fit expects in it.
    """

    claims: int
    policies: int
    robbins: Evaluation | None
    gamma: Evaluation
    exponential: Evaluation
    fitted: Evaluation


@dataclass(frozen=True, repr=False)
class EmpiricalBayes(Report):
    """If the likelihood has no maximum, `shape` is oo, `scale` is 0, and the gamma column holds its Poisson limit."""

    policies: int
    claims: int
    mean: Evaluation
    variance: Evaluation
    classes: tuple[ClaimClass, ...]
    has_gamma_fit: bool
    shape: Evaluation
    scale: Evaluation
    log_likelihood: Evaluation
    _totals: tuple[Evaluation, Evaluation, Evaluation]
    read_as: str
    notes: tuple[str, ...]

    @property
    def counts(self) -> dict[int, int]:
        return {group.claims: group.policies for group in self.classes}

    @property
    def robbins(self) -> dict[int, Evaluation]:
        """By number of claims, for the classes that hold a policy."""
        return {group.claims: group.robbins for group in self.classes if group.robbins is not None}

    @property
    def gamma(self) -> dict[int, Evaluation]:
        return {group.claims: group.gamma for group in self.classes}

    @property
    def exponential(self) -> dict[int, Evaluation]:
        return {group.claims: group.exponential for group in self.classes}

    @property
    def totals(self) -> dict[str, Evaluation]:
        """The claims of all the policies in the next period, by each estimator."""
        return dict(zip(("robbins", "gamma", "exponential"), self._totals, strict=True))

    def _headline(self) -> tuple[str, list[str]]:
        fit = f"shape {self.shape}, scale {self.scale}, log-likelihood {self.log_likelihood}"
        totals = (f"{name} {x.exact if (x.exact or '').isdigit() else x}" for name, x in self.totals.items())
        return f"{self.policies} policies with {self.claims} claims", [
            f"read as: {self.read_as}",
            f"mean {self.mean}, variance {self.variance}",
            f"gamma fit: {fit if self.has_gamma_fit else 'none exists'}",
            f"predicted total: {', '.join(totals)}",
        ]

    def _sections(self) -> list[tuple[str, Grid]]:
        rows: Grid = [
            tuple(map(str, (g.claims, g.policies, g.robbins or "-", g.gamma, g.exponential, g.fitted)))
            for g in self.classes[:_MOST_SHOWN]
        ]
        title = "Expected claims of a policy in the next period"
        title += f", for the first {_MOST_SHOWN} classes:" if self.classes[_MOST_SHOWN:] else ":"
        header = ("claims", "policies", "robbins", "gamma", "exponential", "fitted policies")
        return [(title, [header, *rows]), *((note, []) for note in self.notes)]
