"""A fiber as a layered network, in which each table is one path.

A stage chooses the multiple of one move, and that settles some cells. Partial tables that agree in the cells still
open have the same completions, and share a node.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from finetti.numeric.clock import Clock
from finetti.numeric.fibers.fitting import Fit, design
from finetti.numeric.fibers.lattice import bounds, echelon_moves
from finetti.numeric.fibers.limits import TooLarge
from finetti.numeric.fibers.terms import Term, summed

MAX_CELLS = 600
_MAX_EDGES = 12_000_000  # in all stages but the last, whose edges are not stored
_MAX_WEIGHED = 20_000_000  # edges, for independent draws
_MAX_ENTRIES = 40_000_000  # that describe the nodes of all stages
_MAX_PRODUCTS = 5_000_000_000  # spent on bounds
_BLOCK = 1 << 16


def spread(lengths: Any, block: int = _BLOCK) -> Iterator[tuple[Any, Any]]:
    """The pairs (i, k) with k below `lengths[i]`, in order and in blocks."""
    ends = lengths.cumsum()
    starts = ends - lengths
    for low in range(0, int(lengths.sum()), block):
        high = min(low + block, int(ends[-1]))
        first, last = ends.searchsorted([low, high - 1], "right")
        span = slice(first, last + 1)
        owners = np.arange(first, last + 1).repeat(ends[span].clip(None, high) - starts[span].clip(low))
        yield owners, np.arange(low, high) - starts[owners]


def all_pairs(lengths: Any) -> tuple[Any, Any]:
    owners = np.arange(len(lengths)).repeat(lengths)
    return owners, np.arange(len(owners)) - (lengths.cumsum() - lengths)[owners]


@dataclass(frozen=True)
class Stage:
    """Edge k of a node gives `cells` the values `first[node] + k * steps`. The last stage has no `targets`."""

    cells: Any
    means: Any
    steps: Any
    first: Any
    lengths: Any
    targets: Any

    @cached_property
    def _starts(self) -> Any:
        return self.lengths.cumsum() - self.lengths

    def values(self, nodes: Any, edges: Any) -> Any:
        return (self.first.T.take(nodes, 1) + self.steps[:, None] * edges).T  # a cell's values lie together

    def total(self, term: Term, nodes: Any, edges: Any) -> Any:
        return summed(term, self.values(nodes, edges), self.means)

    def target(self, nodes: Any, edges: Any) -> Any:
        return np.zeros(len(nodes), np.intp) if self.targets is None else self.targets[self._starts[nodes] + edges]

    def within(self, lowest: Any, highest: Any) -> "Stage":
        """Without the edges that take a cell out of its bounds."""
        skipped, end = np.zeros_like(self.lengths), self.lengths
        for first, step, cell in zip(self.first.T, self.steps, self.cells, strict=True):
            near, far = (lowest[cell], highest[cell]) if step > 0 else (highest[cell], lowest[cell])
            skipped, end = np.maximum(skipped, -((first - near) // step)), np.minimum(end, (far - first) // step + 1)
        lengths, targets = np.maximum(end - skipped, 0), None
        if self.targets is not None:
            nodes, edges = all_pairs(lengths)
            targets = self.target(nodes, edges + skipped[nodes])
        first = np.asfortranarray(self.first + skipped[:, None] * self.steps)
        return replace(self, first=first, lengths=lengths, targets=targets)

    def gathered(self, ahead: Any) -> Any:
        """For each node, the sum over its edges of a number given for each node of the next stage."""
        if self.targets is None:
            return self.lengths.astype(ahead.dtype) * ahead[0]
        found, used = np.zeros(len(self.lengths), ahead.dtype), self.lengths > 0
        found[used] = np.add.reduceat(ahead[self.targets], self._starts[used])
        return found


class Network:
    def __init__(self, fit: Fit, clock: Clock) -> None:
        if fit.df and len(fit.cells) > MAX_CELLS:
            raise TooLarge(f"an exact count takes at most {MAX_CELLS} cells with positive fitted values")
        self.counts, self.stages = fit.counts, [*_stages(fit, clock)] if fit.df else []

    @cached_property
    def _ways(self) -> list[Any]:
        """The number of paths from each node to the end."""
        found = [np.ones(1, np.int64)]
        for stage in reversed(self.stages):
            may_overflow = int(found[-1].max()) * int(stage.lengths.max()) >= 2**63
            found.append(stage.gathered(found[-1].astype(object) if may_overflow else found[-1]))
        return found[::-1]

    @property
    def size(self) -> int:
        return int(self._ways[0][0])

    def tables(self) -> Any:
        """All of them, in lexicographic order, as rows of counts on the facial set."""
        tables, nodes = self.counts[None].copy(), np.zeros(1, np.intp)
        for stage, ways in zip(self.stages, self._ways[1:], strict=True):
            owners, edges = all_pairs(stage.lengths[nodes])
            is_live = ways[stage.target(nodes[owners], edges)] > 0
            tables, nodes, edges = tables[owners[is_live]], nodes[owners[is_live]], edges[is_live]
            tables[:, stage.cells], nodes = stage.values(nodes, edges), stage.target(nodes, edges)
        return tables[np.lexsort(tables.T[::-1])] if self.stages else tables

    def _ahead(self, law: Term, clock: Clock) -> list[Any]:
        """For each stage, the log of the weight of all that can follow each of its targets."""
        found = [np.zeros(1)]
        for stage in self.stages[:0:-1]:
            weights = np.full(len(stage.lengths), -np.inf)
            for nodes, edges in spread(stage.lengths):
                clock.left()
                np.logaddexp.at(weights, nodes, found[-1][stage.target(nodes, edges)] - stage.total(law, nodes, edges))
            found.append(weights)
        return found[::-1][: len(self.stages)]

    @property
    def can_draw(self) -> bool:
        return bool(sum(stage.lengths.sum(dtype=float) for stage in self.stages) <= _MAX_WEIGHED)

    def draws(self, law: Term, random: Any, count: int, clock: Clock) -> Any:
        """Independent tables, as rows of counts on the facial set."""
        tables, nodes = np.tile(self.counts, (count, 1)), np.zeros(count, np.intp)
        for stage, ahead in zip(self.stages, self._ahead(law, clock), strict=True):
            edges, order = np.zeros(count, np.int64), nodes.argsort(kind="stable")
            work = (stage.lengths[nodes[order]] * (np.diff(nodes[order], prepend=-1) > 0)).cumsum()
            for part in np.split(order, np.flatnonzero(np.diff(work // _BLOCK)) + 1):
                clock.left()
                edges[part] = _chosen(stage, law, ahead, nodes[part], random.random(len(part)))
            tables[:, stage.cells], nodes = stage.values(nodes, edges), stage.target(nodes, edges)
        return tables


def _chosen(stage: Stage, law: Term, ahead: Any, nodes: Any, uniforms: Any) -> Any:
    """An edge from each of `nodes`, by inverting the distribution function."""
    distinct, which = np.unique(nodes, return_inverse=True)
    lengths = stage.lengths[distinct]
    (owners, edges), starts = all_pairs(lengths), lengths.cumsum() - lengths
    weights = ahead[stage.target(distinct[owners], edges)] - stage.total(law, distinct[owners], edges)
    sums = np.append(0, np.exp(weights - np.maximum.reduceat(weights, starts)[owners]).cumsum())
    low, high = sums[starts][which], sums[starts + lengths][which]
    points = np.minimum(low + uniforms * (high - low), np.nextafter(high, 0))
    return edges[sums.searchsorted(points, "right") - 1]


def _stages(fit: Fit, clock: Clock) -> Iterator[Stage]:
    matrix, counts = design(fit.model)[:, fit.cells].toarray(), fit.counts
    matrix = matrix[matrix.any(1)]
    moves = echelon_moves(matrix, counts)
    # A row of `changes` is a node: what has been added to each cell that is touched and still open.
    changes, touched = np.zeros((1, 0), np.int64), np.zeros(0, np.intp)
    edges = entries = products = 0.0
    for number, (move, sums) in enumerate(zip(moves, bounds(matrix, moves, clock), strict=True), 1):
        cells = np.append(touched, np.setdiff1d(np.flatnonzero(move), touched))
        changes = np.pad(changes, ((0, 0), (0, len(cells) - len(touched))))
        if (products := products + len(changes) * (np.count_nonzero(sums[:, cells]) + 10 * len(sums))) > _MAX_PRODUCTS:
            raise TooLarge("the fiber is too large for an exact count")
        low, lengths = _ranges(sums, move, counts, cells, changes, clock)
        changes += low[:, None] * move[cells]
        is_open, is_last = moves[number:, cells].any(0), number == len(moves)
        settled, touched = cells[~is_open], cells[is_open]
        edges += 0 if is_last else lengths.sum(dtype=float)
        if edges > _MAX_EDGES or lengths.sum(dtype=float) > 2.0**61:
            raise TooLarge("the fiber is too large for an exact count")
        first, targets = np.asfortranarray(counts[settled] + changes[:, ~is_open]), None
        if not is_last:
            owners, steps = all_pairs(lengths)
            changes = changes[:, is_open]
            targets, examples = _merged(changes, move[touched], lengths, owners, steps, clock)
            if (entries := entries + len(examples) * (len(touched) + 4)) > _MAX_ENTRIES:
                raise TooLarge("the fiber is too large for an exact count")
            changes = changes[owners[examples]] + steps[examples, None] * move[touched]
        yield Stage(settled, fit.means[settled], move[settled], first, lengths, targets)


def _ranges(sums: Any, move: Any, counts: Any, cells: Any, changes: Any, clock: Clock) -> tuple[Any, Any]:
    """For each node, the least multiple of the move that keeps every sum from 0 up, and the number that do."""
    slopes, sizes = sums @ move, counts.astype(float)
    sizes[cells] += abs(changes).max(0)
    if (sums @ sizes).max() * abs(move).max() > 2.0**61 or not slopes.min() < 0 < slopes.max():
        raise TooLarge("the fiber cannot be bounded in 64-bit integers")
    weights, bases, block = sparse.csr_array(sums[:, cells]), sums @ counts, max(1, 16 * _BLOCK // len(sums))
    low, high = np.empty((2, len(changes)), np.int64)
    for start in range(0, len(changes), block):
        clock.left()
        part = slice(start, start + block)
        room = (weights @ changes[part].T + bases[:, None]) // abs(slopes[:, None])
        low[part], high[part] = -room[slopes > 0].min(0), room[slopes < 0].min(0)
    return np.where(low <= high, low, 0), np.maximum(high - low + 1, 0)


def _merged(changes: Any, move: Any, lengths: Any, owners: Any, steps: Any, clock: Clock) -> tuple[Any, Any]:
    """The node to which each edge leads, and an edge that leads to each node.

    The open cells are the digits of a key. When the key is full, it gives way to its rank.
    """
    keys, size = np.zeros(len(owners), np.int64), 1
    starts, stride, scale = np.zeros(len(changes), np.int64), 0, 1  # the digits that are not yet in `keys`
    for column, step in zip(changes.T, move.tolist(), strict=True):
        ends = np.append(column, column + (lengths - 1).clip(0) * step)
        low, span = int(ends.min()), int(ends.max() - ends.min()) + 1
        if size * scale * span >= 2**62:
            clock.left()
            keys = np.unique(keys * scale + starts[owners] + steps * stride, return_inverse=True)[1]
            size, starts, stride, scale = int(keys.max()) + 1, np.zeros_like(starts), 0, 1
            if size * span >= 2**62:
                raise TooLarge("the fiber cannot be bounded in 64-bit integers")
        if span > 1:
            starts, stride, scale = starts * span + column - low, stride * span + step, scale * span
    distinct, targets = np.unique(keys * scale + starts[owners] + steps * stride, return_inverse=True)
    examples = np.empty(len(distinct), np.intp)
    examples[targets] = np.arange(len(targets))
    return targets.astype(np.int32), examples
