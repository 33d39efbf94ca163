"""The statistics, and the weight of a table. Each is a sum over the cells of a term that is never negative."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from finetti.numeric.fibers.fitting import Fit

Term = Callable[[Any, Any], Any]


def pearson(counts: Any, means: Any) -> Any:
    return (counts - means) ** 2 / means


def deviance(counts: Any, means: Any) -> Any:
    gap = counts - means
    ratio = gap / (counts + means)
    # log(x/m) is 2 atanh(ratio), whose series spares the cancellation near x = m.
    square = ratio * ratio
    series = gap * ratio + 2 * counts * ratio * square * np.polyval(1 / np.arange(17, 1, -2), square)
    direct = np.where(2 * counts < means, xlogy(counts, counts / means), xlog1py(counts, gap / means)) - gap
    return 2 * np.where(square < 0.01, series, direct)


def surprise(counts: Any, means: Any) -> Any:
    """Minus the log of the Poisson probability. On a fiber, its sum is that of log x! but for a constant."""
    large = np.maximum(counts, 30.0)
    stirling = np.log(2 * np.pi * large) / 2 + np.polyval([-1 / 1680, 1 / 1260, -1 / 360, 1 / 12], large**-2) / large
    small = gammaln(counts + 1.0) - xlogy(counts, counts) + counts
    return deviance(counts, means) / 2 + np.where(counts < 30, small, stirling)


def flat(counts: Any, means: Any) -> Any:
    return np.zeros(np.shape(counts))


STATISTICS: dict[str, Term] = {"pearson": pearson, "deviance": deviance, "probability": surprise}
LAWS: dict[str, Term] = {"hypergeometric": surprise, "uniform": flat}  # minus the log of a cell's weight


def summed(term: Term, tables: Any, means: Any) -> Any:
    """For each row of `tables`. Where values repeat, each cell's terms are computed once."""
    if not tables.size:
        return np.zeros(len(tables))
    if tables.shape[1] < 16:  # NumPy is slow along short rows
        tables = np.asfortranarray(tables)
    if term is pearson:  # quicker to compute than to look up
        gaps = tables - means
        return np.einsum("ij,j->i", np.square(gaps, out=gaps), 1 / means)
    low = tables.min(0)
    spans = tables.max(0) - low + 1
    if 2 * spans.sum(dtype=float) > tables.size:
        return term(tables, means).sum(1)
    shifts = spans.cumsum() - spans - low
    known = term(np.arange(spans.sum()) - shifts.repeat(spans), means.repeat(spans))
    return known[tables + shifts].sum(1)


@dataclass(frozen=True)
class Observed:
    """A statistic of the table, and an allowance for rounding in it and in the fit. Values that close are ties."""

    value: float
    error: float

    @classmethod
    def of(cls, term: Term, fit: Fit) -> "Observed":
        value, gaps = float(term(fit.counts, fit.means).sum()), float(abs(fit.counts - fit.means).sum())
        return cls(value, 1e-12 * value + 1e-13 * gaps + 1e-26 * float(fit.means.sum()))

    @property
    def threshold(self) -> float:
        """A table is as extreme as the observed one if its statistic is at least this."""
        return self.value - self.error
