"""What a recursive predictive says about mu(f), and what its simulation found."""

import math
from dataclasses import dataclass
from typing import Any

from finetti.numeric.layout import Grid, Report
from finetti.numeric.replicates import in_mean
from finetti.numeric.runs import frozen
from finetti.symbolic.claims.result import Measured
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.shown import typeset


def _constant(value: Any) -> tuple[Formula, float]:
    from finetti.numeric.recursive.floats import number

    formula = as_formula(getattr(value, "text", value))
    return formula, number(formula)


@dataclass(frozen=True, repr=False)
class PredictiveInterval(Report):
    """`estimate` is a_n(f), the mean of mu(f) given the data. `variance` is that of alpha(x)(f) under a_n."""

    n: int
    level: float
    method: str
    estimate: float
    variance: float
    standard_error: float
    lower: float
    upper: float
    notes: tuple[str, ...] = ()

    def _headline(self) -> tuple[str, list[str]]:
        size = max(abs(self.lower), abs(self.upper), 1e-300)
        digits = min(10, 3 + max(0, math.floor(math.log10(size / (self.standard_error or size)))))
        low, high, mean = (f"{value:#.{digits}g}" for value in (self.lower, self.upper, self.estimate))
        how = "the normal limit" if self.method == "normal" else "Chebyshev's inequality, which holds at every n"
        lines = [f"a_n(f) = {mean} after {self.n} observations", f"standard error {self.standard_error:#.3g}, by {how}"]
        return f"{100 * self.level:g}% interval for mu(f): {low} to {high}", [*lines, *self.notes]


@dataclass(frozen=True, repr=False)
class PredictiveCovariance(Report):
    """The covariance Sigma of the limit, which is random since mu is.

    With `cells`, `matrix` is Sigma in their masses mu[1], mu[2], ... Otherwise it is None, and Sigma is
    the covariance under mu of the formulas `smoothed`. `estimate` has a_n for mu, if there are no parameters.
    """

    cells: tuple[tuple[str, str], ...]
    smoothed: tuple[Any, ...]
    matrix: tuple[tuple[Formula, ...], ...] | None
    n: int
    estimate: tuple[tuple[float, ...], ...] | None

    def _headline(self) -> tuple[str, list[str]]:
        lines = [f"mu[{j}] is the mass of {cell}" for j, cell in self.cells]
        return "Covariance of the limit", lines or [
            typeset("g{}(x) = {}", str(j), g) for j, g in enumerate(self.smoothed, 1)
        ]

    def _sections(self) -> list[tuple[str, Grid]]:
        rows: Grid = [("Entry", "Formula", f"At a_{self.n}" * bool(self.estimate))]
        for i in range(len(self.smoothed)):
            for j in range(i, len(self.smoothed)):
                entry = self.matrix[i][j] if self.matrix else f"mu(g{i + 1}*g{j + 1}) - mu(g{i + 1})*mu(g{j + 1})"
                rows.append(
                    (f"{i + 1}, {j + 1}", typeset("{}", entry), f"{self.estimate[i][j]:.6g}" if self.estimate else "")
                )
        return [("Sigma is the covariance of the functions alpha(x)(f) under mu.", rows)]


@dataclass(frozen=True, repr=False, eq=False)
class PredictiveRuns(Report):
    """`means[run, i]` is a_n(f) at n = `steps[i]`, and `variances` are those of alpha(x)(f) under a_n."""

    steps: tuple[int, ...]
    means: Any
    variances: Any
    seed: int | None
    bounds: tuple[float, float] | None

    def __post_init__(self) -> None:
        frozen(self.means)
        frozen(self.variances)

    def has_moment(self, order: int, value: Any) -> Measured:
        """`simulated` if the runs agree that this is the mean of a_n(f)^order, at the last n."""
        order = counted(order, "the order", 1)
        formula, expected = _constant(value)
        top = self.bounds and max(map(abs, self.bounds)) ** order * (1 + 1e-9)
        within = None if top is None else (-top if order % 2 else 0.0, top)
        stated = nodes.Compare("=", as_formula(f"m[{order}]"), formula)
        return in_mean(stated, self.means[:, -1] ** order, expected, self.seed, within, 0)

    def _headline(self) -> tuple[str, list[str]]:
        return f"{len(self.means)} runs of a_n(f){f', seed {self.seed}' * (self.seed is not None)}", []

    def _sections(self) -> list[tuple[str, Grid]]:
        columns = zip(self.steps, self.means.mean(axis=0), self.means.std(axis=0), strict=True)
        rows: Grid = [(str(n), f"{mean:.4g}", f"{spread:.4g}") for n, mean, spread in columns]
        return [("Over the runs:", [("n", "Mean", "Standard deviation"), *rows])]


@dataclass(frozen=True, repr=False)
class PredictiveCoverage(Report):
    """Each run goes on to the `horizon`. A normal draw stands for the rest, the share `beyond` of 1/d_n^2."""

    n: int
    level: float
    covered: int
    runs: int
    seed: int | None
    horizon: int
    beyond: float

    @property
    def share(self) -> float:
        return self.covered / self.runs

    @property
    def standard_error(self) -> float:
        return math.sqrt(self.share * (1 - self.share) / self.runs)

    def agrees_with(self, chance: Any, slack: float = 0) -> Measured:
        """`simulated` if the coverage may be within `slack` of this chance. A finite n misses its limit a little."""
        formula, expected = _constant(chance)
        if not 0 <= expected <= 1 or not 0 <= slack < 1:
            raise BadInput("a chance and its slack are numbers from 0 to 1")
        draws = [1.0] * self.covered + [0.0] * (self.runs - self.covered)
        return in_mean(nodes.Compare("=", as_formula("coverage"), formula), draws, expected, self.seed, (0, 1), slack)

    def _headline(self) -> tuple[str, list[str]]:
        share = f"{100 * self.share:.1f}% ± {100 * self.standard_error:.1f}%"
        return f"The {100 * self.level:g}% interval at n = {self.n} holds mu(f) in {share} of {self.runs} runs", [
            f"each went on to step {self.horizon}{f', seed {self.seed}' * (self.seed is not None)}",
            f"a normal draw stands for the later steps, which carry {100 * self.beyond:.1f}% of the variance",
        ]
