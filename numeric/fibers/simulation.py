"""Monte Carlo p-values, with their standard errors."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from finetti.numeric.fibers.fitting import Fit
from finetti.numeric.fibers.junction import links
from finetti.numeric.fibers.limits import Clock
from finetti.numeric.fibers.sampling import Walk, independent
from finetti.numeric.fibers.terms import Observed, Term, summed

_BATCHES = 50
_ENOUGH = 10 * _BATCHES  # independent tables that a walk must be worth, so that its batches are nearly independent
_MOST_STEPS = 60_000_000  # up to which a slow walk is lengthened


@dataclass(frozen=True)
class Estimate:
    """`values` are the simulated statistics, which are `worth` so many independent ones."""

    values: Any
    hits: int
    worth: float
    sampler: str
    doubt: str | None = None

    @property
    def p_value(self) -> float:
        """The observed table counts as one of the sample, so this is never 0."""
        return (self.hits + 1) / (len(self.values) + 1)

    @property
    def standard_error(self) -> float:
        share = (self.hits + 1) / (len(self.values) + 2)
        return math.sqrt(share * (1 - share) / self.worth)


def simulated(fit: Fit, statistic: Term, is_uniform: bool, random: Any, count: int, clock: Clock) -> Estimate:
    threshold = Observed.of(statistic, fit).threshold
    if not is_uniform and (chain := links(fit.model)) is not None:
        blocks = independent(fit, chain, random, count, clock)
        values = np.concatenate([summed(statistic, block, fit.means) for block in blocks])
        return Estimate(values, int((values >= threshold).sum()), count, f"{count:,} independent tables")
    walk, spacing, length = Walk(fit, is_uniform, random, clock), len(fit.cells), -(-count // _BATCHES)
    while True:
        for _ in walk.tables(count // 10, spacing):  # to forget the start
            pass
        values, slowest = _batches(walk, fit, statistic, length, spacing)
        is_extreme = values >= threshold
        worth = _worth(is_extreme.mean(1), is_extreme.var(), values.size) if is_extreme.var() else slowest
        slowest = min(slowest, worth, walk.accepted)
        if slowest >= _ENOUGH or 5 * walk.steps > _MOST_STEPS:
            break
        spacing *= 4
    sampler = f"{values.size:,} tables from {walk.steps:,} Metropolis steps, of which {walk.accepted:,} moved"
    doubt = (
        f"The walk cannot be trusted, and nor can its p-value or standard error: it is worth about {slowest:.0f} "
        f"independent tables or fewer, and {_ENOUGH} are needed. Ask for more samples."
    )
    return Estimate(values.ravel(), int(is_extreme.sum()), worth, sampler, doubt if slowest < _ENOUGH else None)


def _batches(walk: Walk, fit: Fit, statistic: Term, length: int, spacing: int) -> tuple[Any, float]:
    """A row of statistics for each batch, and the least worth of the walk for the statistic or for any cell."""
    values, means, squares = [], np.zeros((_BATCHES, len(fit.cells))), np.zeros(len(fit.cells))
    for batch in means:
        for block in walk.tables(length, spacing):
            values.append(summed(statistic, block, fit.means))
            changes = (block - fit.counts).astype(float)
            batch += changes.sum(0) / length
            squares += (changes**2).sum(0) / (length * _BATCHES)
    found = np.concatenate(values).reshape(_BATCHES, length)
    cells = _worth(means, squares - means.mean(0) ** 2, found.size)
    return found, min(cells, _worth(found.mean(1), found.var(), found.size))


def _worth(means: Any, variance: Any, count: int) -> float:
    """The independent draws whose mean would vary as that of these batch means does, in the worst column."""
    between = np.atleast_1d(means.var(0, ddof=1) / _BATCHES)
    varies = between > 0
    return max(float((np.atleast_1d(variance)[varies] / between[varies]).min(initial=count)), 1.0)
