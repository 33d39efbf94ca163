"""Monte Carlo p-values, with their standard errors."""

import math
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from finetti.numeric.clock import Clock
from finetti.numeric.fibers.fitting import Fit, design
from finetti.numeric.fibers.junction import Link, links
from finetti.numeric.fibers.sampling import Chain, Walk, independent
from finetti.numeric.fibers.terms import Observed, Term, summed
from finetti.numeric.replicates import in_short_blocks, streams
from finetti.numeric.tables.basis import basis_of
from finetti.numeric.workers import mapped, or_threads
from finetti.symbolic.errors import TimedOut
from finetti.symbolic.tables.model import TableModel

_BATCHES = 50
_ENOUGH = 10 * _BATCHES  # independent tables that a walk must be worth, so that its batches are nearly independent
_MOST_CROSSED = 400  # cells whose covariances are kept
_RARE = 200  # an empty cell is rare if the sample should fill it fewer times than this
_PATIENCE = 30.0  # seconds for the basis of a facial set
_MOST_STEPS = 60_000_000  # up to which a slow walk is lengthened
_ALONE = 1 << 22  # counts drawn, or steps walked, that are not worth sharing out
_CHAINS = 10  # that share a longer walk
_LEG = 1 << 20  # steps that a worker takes at once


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


def simulated(
    fit: Fit, statistic: Term, is_uniform: bool, random: Any, count: int, clock: Clock, executor: Executor | None
) -> Estimate:
    if not is_uniform and (chain := links(fit.model)) is not None:
        light = replace(fit, model=replace(fit.model))  # without the lists of cells that the model has kept
        most = max(1, _ALONE // len(fit.table))
        values = in_short_blocks(
            _drawn, count, most, random, light, chain, statistic, executor=executor, tick=clock.tick
        )
        hits = int((values >= Observed.of(statistic, fit).threshold).sum())
        return Estimate(values, hits, count, f"{count:,} independent tables")
    found = _walked(Walk(fit, is_uniform, clock), statistic, random, count, clock, executor)
    if found.doubt and len(fit.cells) < len(fit.model.cells):
        # Most moves of the model then leave the facial set. Its own basis costs a completion, but has none of those.
        with suppress(TimedOut):
            basis = basis_of(_on_face(fit), timeout=min(clock.left() / 2, _PATIENCE))
            return _walked(Walk(fit, is_uniform, clock, basis), statistic, random, count, clock, executor)
    return found


def _drawn(random: Any, count: int, fit: Fit, chain: list[Link], statistic: Term) -> Any:
    blocks = independent(fit, chain, random, count, Clock(None))
    return np.concatenate([summed(statistic, block, fit.means) for block in blocks])


def _on_face(fit: Fit) -> TableModel:
    inside = set(fit.cells.tolist())
    outside = (cell for cell, place in zip(fit.model.cells, fit.model.places, strict=True) if place not in inside)
    return replace(fit.model, zeros=fit.model.zeros.union(outside))


def _walked(walk: Walk, statistic: Term, random: Any, count: int, clock: Clock, executor: Executor | None) -> Estimate:
    """One chain forgets the observed table. A long walk then branches, into chains that fill the batches together."""
    fit, chain = walk.fit, Chain(walk.fit.table.copy(), random)
    threshold, spacing, length = Observed.of(statistic, fit).threshold, len(fit.cells), -(-count // _BATCHES)
    while True:
        for _ in walk.tables(chain, count // 10, spacing, clock):
            pass
        if count * spacing <= _ALONE:
            values, slowest = _batches(walk, [chain], statistic, length, spacing, clock, None)
        else:
            branches = [Chain(chain.table.copy(), stream) for stream in islice(streams(random), _CHAINS)]
            with or_threads(executor) as pool:
                values, slowest = _batches(walk, branches, statistic, length, spacing, clock, pool)
            chain.table = branches[0].table.copy()
            chain.steps += sum(branch.steps for branch in branches)
            chain.accepted += sum(branch.accepted for branch in branches)
        is_extreme = values >= threshold
        worth = _worth(is_extreme.mean(1), is_extreme.var(), values.size) if is_extreme.var() else slowest
        slowest = min(slowest, worth, chain.accepted)
        if slowest >= _ENOUGH or 5 * chain.steps > _MOST_STEPS:
            break
        spacing *= 4
    sampler = f"{values.size:,} tables from {chain.steps:,} Metropolis steps, of which {chain.accepted:,} moved"
    doubt = (
        f"The walk cannot be trusted, and nor can its p-value or standard error: it is worth about {slowest:.0f} "
        f"independent tables or fewer, and {_ENOUGH} are needed. Ask for more samples."
    )
    return Estimate(values.ravel(), int(is_extreme.sum()), worth, sampler, doubt if slowest < _ENOUGH else None)


@dataclass(frozen=True)
class _Leg:
    """The chain at the end of some tables, their statistics, and the sums of their changes from the observed one."""

    chain: Chain
    values: Any
    changes: Any
    squares: Any
    products: Any


def _leg(walk: Walk, statistic: Term, count: int, spacing: int, chain: Chain) -> _Leg:
    fit, cells = walk.fit, len(walk.fit.cells)
    values, (sums, squares), observed = [], np.zeros((2, cells)), fit.counts
    products = np.zeros((cells, cells) if cells <= _MOST_CROSSED else 0)
    for block in walk.tables(chain, count, spacing, Clock(None)):
        values.append(summed(statistic, block, fit.means))
        changes = (block - observed).astype(float)
        sums += changes.sum(0)
        squares += (changes**2).sum(0)
        if products.size:
            products += np.einsum("ij,ik->jk", changes, changes)  # BLAS would keep every core spinning
    return _Leg(chain, np.concatenate(values), sums, squares, products)


def _batches(
    walk: Walk, chains: list[Chain], statistic: Term, length: int, spacing: int, clock: Clock, pool: Executor | None
) -> tuple[Any, float]:
    """A row of statistics for each batch, and the least worth of the walk for the statistic or for any cell.

    A worker takes a chain a short leg further and hands it back, so little is lost with a worker, or left running.
    """
    fit, most = walk.fit, max(1, _LEG // spacing)
    found, means = np.empty((_BATCHES, length)), np.zeros((_BATCHES, len(fit.cells)))
    squares: Any = 0
    products: Any = 0
    for first in range(0, _BATCHES, len(chains)):
        for done in range(0, length, most):
            clock.tick()
            legs = mapped(partial(_leg, walk, statistic, min(most, length - done), spacing), chains, pool, clock.tick)
            for place, leg in enumerate(legs):
                chains[place], found[first + place, done : done + most] = leg.chain, leg.values
                means[first + place] += leg.changes / length
                squares, products = squares + leg.squares / found.size, products + leg.products / found.size
    if _misses_a_direction(fit, found.size, squares, products):
        return found, 1.0
    cells = _worth(means, squares - means.mean(0) ** 2, found.size)
    return found, min(cells, _worth(found.mean(1), found.var(), found.size))


def _misses_a_direction(fit: Fit, count: int, squares: Any, products: Any) -> bool:
    """Whether the cells that are not rare could change in a way that the walk never took, which no variance shows."""
    common = (fit.counts > 0) | (fit.means * count > _RARE)
    matrix = design(fit.model)[:, fit.cells[common]].astype(float)
    if not products.size:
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
