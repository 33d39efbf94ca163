"""Maximum likelihood for any model of a table, extended by zeros where the estimate does not exist."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from finetti.numeric.clock import Clock
from finetti.numeric.fibers.face import RowSpace, facial_set
from finetti.numeric.fibers.junction import Link, links, margin
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.tables.model import TableModel

MAX_ENTRY = 10**6  # of a design matrix, so that its Gram matrix fits in 64 bits
_ITERATIONS = 500
_SETTLED = 1e-13  # the relative size of Newton's last step


@dataclass(frozen=True)
class Fit:
    """`table` is flat. `cells` are the places in it of the facial set, and `means` the fitted values there."""

    model: TableModel
    table: Any
    cells: Any
    means: Any
    df: int

    @property
    def counts(self) -> Any:
        return self.table[self.cells]

    def whole(self, tables: Any) -> Any:
        """Rows of counts on the facial set as tables, with the other cells as observed."""
        found = np.tile(self.table, (len(tables), 1))
        found[:, self.cells] = tables
        return found.reshape(-1, *self.model.levels)


def design(model: TableModel) -> Any:
    """As a sparse matrix with a column for every cell of the table."""
    columns = zip(model.places, model.columns, strict=True)
    entries = [(row, place, value) for place, column in columns for row, value in column]
    if any(abs(value) > MAX_ENTRY for _, _, value in entries):
        raise OutOfReach(f"a test takes a matrix whose entries are at most {MAX_ENTRY:,} in size")
    rows, places, values = np.array(entries, np.int64).reshape(-1, 3).T
    return sparse.csr_array((values, (rows, places)), shape=(model.row_count, model.size))


def fitted(model: TableModel, table: Any, clock: Clock) -> Fit:
    if (chain := links(model)) is not None:
        means, rank = _by_margins(chain, table.reshape(model.levels))
        cells = np.flatnonzero(means)
        return Fit(model, table, cells, means[cells], len(cells) - rank)
    places = np.array(model.places)
    matrix = design(model)[:, places]
    if facial_set(matrix, np.zeros(len(places), bool), clock).any():
        raise BadInput("infinitely many tables share these statistics; add a row of ones to the matrix")
    if model.kind == "symmetry":
        totals = matrix @ table[places]
        means = matrix.T @ (totals / matrix.sum(axis=1))
        return Fit(model, table, places[means > 0], means[means > 0], int((means > 0).sum() - (totals > 0).sum()))
    face = np.flatnonzero(facial_set(matrix, table[places] > 0, clock))
    matrix, cells = matrix[:, face], places[face]
    rows = RowSpace(matrix).independent
    counts, df = table[cells].astype(float), len(cells) - len(rows)
    return Fit(model, table, cells, _by_newton(matrix[rows].astype(float), counts, clock) if df else counts, df)


def _by_margins(chain: list[Link], table: Any) -> tuple[Any, int]:
    """The fitted values, and the rank of the model on the cells where they are positive."""
    means, rank = np.full(table.shape, float(table.sum())), int(table.any())
    for link in chain:
        above, below = margin(table, link.facet), margin(table, link.separator)
        means *= above / np.maximum(below, 1)
        rank += int(np.count_nonzero(above) - np.count_nonzero(below))
    named = frozenset().union(*(link.facet for link in chain))
    return means.ravel() / (table.size // margin(table, named).size), rank


def _by_newton(matrix: Any, counts: Any, clock: Clock) -> Any:
    def step(weights: Any, totals: Any) -> Any:
        curvature = ((matrix * weights) @ matrix.T).toarray()
        scale = np.sqrt(curvature.diagonal())
        return matrix.T @ (np.linalg.solve(curvature / scale / scale[:, None], totals / scale) / scale)

    try:
        means = np.exp(step(np.ones(len(counts)), matrix @ np.log(counts + 0.5)))
        for _ in range(_ITERATIONS):
            clock.left()
            # Summed without rounding, so that large cells do not drown small ones.
            parts = np.stack([counts[matrix.indices], -means[matrix.indices]], 1) * matrix.data[:, None]
            gaps = [math.fsum(parts[start:end].ravel().tolist()) for start, end in pairwise(matrix.indptr)]
            change = step(means, np.array(gaps))
            size = abs(change).max()
            means = means * np.exp(change / max(size, 1))  # a step of at most 1 always raises the likelihood
            if size < _SETTLED and means.all():
                return means
    except np.linalg.LinAlgError:
        pass
    raise OutOfReach("the fitted values differ too much in size to be found to full precision; merge the rarest levels")
