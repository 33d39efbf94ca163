"""Monte Carlo p-values, with their standard errors."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from finetti.numeric.clock import Clock
from finetti.numeric.fibers.fitting import Fit, design
from finetti.numeric.fibers.junction import links
from finetti.numeric.fibers.sampling import Walk, independent
from finetti.numeric.fibers.terms import Observed, Term, summed
from finetti.numeric.tables.basis import basis_of
from finetti.symbolic.errors import TimedOut
from finetti.symbolic.tables.model import TableModel

_BATCHES = 50
_ENOUGH = 10 * _BATCHES  # independent tables that a walk must be worth, so that its batches are nearly independent
_MOST_CROSSED = 400  # cells whose covariances are kept
_RARE = 200  # an empty cell is rare if the sample should fill it fewer times than this
_PATIENCE = 30.0  # seconds for the basis of a facial set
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
    if not is_uniform and (chain := links(fit.model)) is not None:
        threshold = Observed.of(statistic, fit).threshold
        blocks = independent(fit, chain, random, count, clock)
        values = np.concatenate([summed(statistic, block, fit.means) for block in blocks])
        return Estimate(values, int((values >= threshold).sum()), count, f"{count:,} independent tables")
    found = _walked(Walk(fit, is_uniform, random, clock), fit, statistic, count)
    if found.doubt and len(fit.cells) < len(fit.model.cells):
        # Most moves of the model then leave the facial set. Its own basis costs a completion, but has none of those.
        with suppress(TimedOut):
            basis = basis_of(_on_face(fit), timeout=min(clock.left() / 2, _PATIENCE))
            return _walked(Walk(fit, is_uniform, random, clock, basis), fit, statistic, count)
    return found


def _on_face(fit: Fit) -> TableModel:
    inside = set(fit.cells.tolist())
    outside = (cell for cell, place in zip(fit.model.cells, fit.model.places, strict=True) if place not in inside)
    return replace(fit.model, zeros=fit.model.zeros.union(outside))


def _walked(walk: Walk, fit: Fit, statistic: Term, count: int) -> Estimate:
    threshold, spacing, length = Observed.of(statistic, fit).threshold, len(fit.cells), -(-count // _BATCHES)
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
    products = np.zeros((len(fit.cells),) * 2) if len(fit.cells) <= _MOST_CROSSED else None
    for batch in means:
        for block in walk.tables(length, spacing):
            values.append(summed(statistic, block, fit.means))
            changes = (block - fit.counts).astype(float)
            batch += changes.sum(0) / length
            squares += (changes**2).sum(0) / (length * _BATCHES)
            if products is not None:
                products += changes.T @ changes / (length * _BATCHES)
    found = np.concatenate(values).reshape(_BATCHES, length)
    if _misses_a_direction(fit, found.size, squares, products):
        return found, 1.0
    cells = _worth(means, squares - means.mean(0) ** 2, found.size)
    return found, min(cells, _worth(found.mean(1), found.var(), found.size))


def _misses_a_direction(fit: Fit, count: int, squares: Any, products: Any) -> bool:
    """Whether the cells that are not rare could change in a way that the walk never took, which no variance shows."""
    common = (fit.counts > 0) | (fit.means * count > _RARE)
    matrix = design(fit.model)[:, fit.cells[common]].astype(float)
    if products is None:
        pinned = abs(matrix[(matrix != 0).sum(axis=1) == 1]).sum(axis=0) > 0
        return bool(((squares[common] == 0) & ~pinned).any())
    scale = np.sqrt(fit.means[common])
    rows = matrix.toarray() * scale
    rows = rows[rows.any(1)]
    rows /= np.linalg.norm(rows, axis=1)[:, None]
    seen = products[np.ix_(common, common)] / np.outer(scale, scale)
    return bool(np.linalg.eigvalsh(rows.T @ rows + seen / max(seen.max(), 1))[0] < 1e-12)


def _worth(means: Any, variance: Any, count: int) -> float:
    """The independent draws whose mean would vary as that of these batch means does, in the worst column."""
    between = np.atleast_1d(means.var(0, ddof=1) / _BATCHES)
    varies = between > 0
    return max(float((np.atleast_1d(variance)[varies] / between[varies]).min(initial=count)), 1.0)
