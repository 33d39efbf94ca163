"""Where independent runs of an urn, or of its diffusion, ended."""

from dataclasses import dataclass
from typing import Any

import sympy

from finetti.numeric.layout import Grid, Report
from finetti.numeric.replicates import in_mean
from finetti.numeric.rescaled.balls import numbers
from finetti.symbolic.claims.result import Measured
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.rescaled.inputs import Colours, exact

_MOST_WORK, _MOST_KEPT = 10**11, 10**8


def afford(work: int, kept: int) -> None:
    if work > _MOST_WORK:
        raise OutOfReach("a simulation is limited to 10^11 draws times colours, up to 128 of them; take fewer draws")
    if kept > _MOST_KEPT:
        raise OutOfReach("a simulation is limited to 10^8 numbers kept; take fewer runs, or a shorter path")


@dataclass(frozen=True, repr=False, eq=False)
class ShareRuns(Report):
    """`shares` has a row for each run and a column for each colour."""

    title: str
    colours: Colours
    shares: Any
    seed: int | None

    def agrees_with(self, powers: Any, value: Any) -> Measured:
        """Test that this product of powers of the shares has the mean `value`."""
        orders, (expected,) = self.colours.powers(powers), numbers(exact(getattr(value, "text", value), "the value"))
        draws = (self.shares[:, list(orders)] ** list(orders.values())).prod(axis=1)
        shown = as_formula(expected if len(str(expected)) < 80 else expected.evalf(15))
        return in_mean((sympy.Symbol("mean"), shown), draws, float(expected), self.seed, (0, 1), 0)

    def _headline(self) -> tuple[str, list[str]]:
        return self.title, [f"runs: {len(self.shares)}" + f", seed {self.seed}" * (self.seed is not None)]

    def _sections(self) -> list[tuple[str, Grid]]:
        columns = zip(self.colours.labels[:20], self.shares.T, strict=False)
        rows = [(str(label), f"{column.mean():.4f}", f"{column.std():.4f}") for label, column in columns]
        return [("The shares at the end, over these runs:", [("colour", "mean", "standard deviation"), *rows])]


@dataclass(frozen=True, repr=False, eq=False)
class RescaledUrnRuns(ShareRuns):
    """The shares are the predictive means, and `counts` the numbers of draws of each colour."""

    counts: Any
    p: tuple[float, ...]

    @property
    def chi_squared(self) -> Any:
        """Pearson's statistic of each run against p."""
        expected = self.counts.sum(axis=1, keepdims=True) * self.p
        if not expected.all():
            raise BadInput("Pearson's statistic needs a draw, and a positive weight in b for every colour")
        return ((self.counts - expected) ** 2 / expected).sum(axis=1)
