"""What an exact conditional test finds, as data that prints."""

import textwrap
from dataclasses import dataclass
from typing import Any, Literal

import mpmath

from finetti.symbolic.shown import Shown
from finetti.symbolic.tables.model import TableModel

Statistic = Literal["pearson", "deviance", "probability"]
FiberLaw = Literal["hypergeometric", "uniform"]
Method = Literal["auto", "exact", "monte-carlo"]

NAMES: dict[Statistic, str] = {
    "pearson": "Pearson's X²",
    "deviance": "the deviance G²",
    "probability": "-log Poisson probability",
}


def written(probability: Any) -> str | None:
    """Its own digits, whatever mpmath's precision is."""
    return None if probability is None else str(mpmath.nstr(probability, 12))


@dataclass(frozen=True)
class NullLaw:
    """The chance of each value of the statistic; with a `width`, of the bin around it."""

    values: tuple[float, ...]
    chances: tuple[float, ...]
    width: float = 0.0


@dataclass(frozen=True, repr=False)
class TableTest(Shown):
    """Numbers are rounded to the digits that are right. Probabilities are mpmath numbers, which never underflow.

    `counts` and `fitted` are flat, in row-major order. `df` is counted on the cells with positive fitted values.
    """

    model: TableModel
    counts: tuple[int, ...]
    ordering: Statistic
    law: FiberLaw
    statistic: float
    df: int
    p_value: Any
    method: Literal["exact", "monte-carlo"]
    standard_error: float
    fiber_size: int | None
    pearson: float
    deviance: float
    fitted: tuple[float, ...]
    mle_exists: bool
    asymptotic_p_value: Any = None
    table_probability: Any = None
    sampler: str | None = None
    is_trusted: bool = True
    null_law: NullLaw | None = None  # of a simulation
    labels: tuple[tuple[str, ...], ...] = ()
    read_as: str | None = None
    notes: tuple[str, ...] = ()

    def _lines(self) -> list[tuple[str, str]]:
        if self.method == "exact":
            found = f"{written(self.p_value)}, exact"
        else:
            found = f"{written(self.p_value)} ± {self.standard_error:g} (standard error), by Monte Carlo"
        basis = "G²" if self.ordering == "deviance" else "X²"
        lines = [
            ("read as", self.read_as),
            ("observations", f"{sum(self.counts):,}"),
            ("statistic", f"{NAMES[self.ordering]} = {self.statistic:.10g}"),
            ("degrees of freedom", str(self.df)),
            ("p-value", found + ", NOT TO BE TRUSTED" * (not self.is_trusted)),
            ("chi-squared p-value", self.asymptotic_p_value and f"{written(self.asymptotic_p_value)}, from {basis}"),
            ("tables in the fiber", self.fiber_size and f"{self.fiber_size:,}"),
            ("simulated", self.sampler),
        ]
        return [(name, text) for name, text in lines if text]

    @property
    def _title(self) -> str:
        return f"Test of {str(self.model)[1:-1]}, under the {self.law} law"

    def __str__(self) -> str:
        lines = "\n".join([self._title, *(f"  {name:21}{text}" for name, text in self._lines())])
        return "\n\n".join([lines, *(textwrap.fill(note, 110) for note in self.notes)])

    __repr__ = __str__

    def _shown(self) -> list[str]:
        return [self._title, *(f"{name}: {text}" for name, text in self._lines()), *self.notes]
