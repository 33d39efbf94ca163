"""Random tables of a fiber that is too large for a network. Each source gives rows of counts on the facial set."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from scipy.special import gammaln

from finetti.numeric.clock import Clock
from finetti.numeric.fibers import kernels
from finetti.numeric.fibers.fitting import Fit
from finetti.numeric.fibers.junction import Link, margin
from finetti.numeric.tables.basis import MarkovBasis, basis_of
from finetti.symbolic.errors import OutOfReach, TimedOut

_BLOCK = 1 << 16  # counts made at once
_MOVES = 1 << 14  # drawn at once
_SPARSE = 8  # observations that are dealt in the time of one hypergeometric draw
_FACTORIALS = 200_000  # whose logs are looked up; beyond, their differences lose digits


def independent(fit: Fit, chain: list[Link], random: Any, count: int, clock: Clock) -> Iterator[Any]:
    """Under the hypergeometric law. Given its separator, each facet is paired at random with the table so far."""
    table = fit.table.reshape(fit.model.levels)
    logs = gammaln(np.arange(min(int(table.sum()), _FACTORIALS) + 1) + 1.0)
    margins, block = [margin(table, link.facet)[None] for link in chain], max(1, _BLOCK // table.size)
    for start in range(0, count, block):
        clock.left()
        tables = margins[0].repeat(min(block, count - start), 0)
        for link, sums in zip(chain[1:], margins[1:], strict=True):
            tables = _joined(tables, sums, link, random, logs)
        for axis, size in enumerate(table.shape, 1):
            if tables.shape[axis] < size:  # the model does not name this variable, so its levels are equally likely
                tables = np.moveaxis(random.multinomial(tables.squeeze(axis), [1 / size] * size), -1, axis)
        tables = tables.reshape(len(tables), -1)
        yield tables if len(fit.cells) == table.size else tables[:, fit.cells]


def _joined(tables: Any, sums: Any, link: Link, random: Any, logs: Any) -> Any:
    """Axis 0 runs over the draws, and a variable that is not yet drawn has length 1."""
    shared, new = ([axis + 1 for axis in sorted(axes)] for axes in (link.separator, link.facet - link.separator))
    order = [0, *shared, *(axis for axis in range(1, tables.ndim) if axis - 1 not in link.facet), *new]
    layers = prod(sums.shape[axis] for axis in shared)
    rows = np.ascontiguousarray(tables.transpose(order).reshape(len(tables), layers, -1))
    columns = np.ascontiguousarray(sums.transpose(order).reshape(layers, -1))
    found = np.zeros((*rows.shape, columns.shape[1]), np.int64)
    if columns.sum() < _SPARSE * layers * (rows.shape[2] - 1) * (columns.shape[1] - 1):
        cards = np.tile(np.arange(columns.shape[1]), layers).repeat(columns.ravel())
        kernels.deal(random, rows, columns, found, cards)
    else:
        kernels.pair_off(random, logs, rows, columns, found, columns[0].copy())
    return found.reshape(np.maximum(tables.shape, sums.shape)[order]).transpose(np.argsort(order))


@dataclass
class Chain:
    """Where a walk stands. A refused move counts as a step."""

    table: Any
    random: Any
    steps: int = 0
    accepted: int = 0


class Walk:
    """Metropolis on the Markov basis. It holds nothing that changes, so any number of chains may share it."""

    def __init__(self, fit: Fit, is_uniform: bool, clock: Clock, basis: MarkovBasis | None = None) -> None:
        try:
            self._basis = basis or basis_of(fit.model, timeout=clock.left())
        except TimedOut:
            raise OutOfReach(
                "a walk on this fiber needs the model's Markov basis, which was not found within the time limit; "
                "allow more time, merge levels, or test a decomposable model"
            ) from None
        self.fit, self._is_uniform, self._means = fit, is_uniform, np.zeros(len(fit.table))
        self._means[fit.cells] = fit.means

    def tables(self, chain: Chain, count: int, spacing: int, clock: Clock) -> Iterator[Any]:
        """Move the chain on, and give its table after every `spacing` steps."""
        for start in range(0, count * spacing, _MOVES):
            clock.left()
            size = min(_MOVES, count * spacing - start)
            marks = np.arange((-start - 1) % spacing, size, spacing)
            seen = np.empty((len(marks), len(chain.table)), np.int64)
            cells, steps = map(np.ascontiguousarray, self._basis.draw(chain.random, size))
            chain.accepted += kernels.walk(
                chain.random, chain.table, self._means, self._is_uniform, cells, steps, marks, seen
            )
            chain.steps += size
            yield seen[:, self.fit.cells]
