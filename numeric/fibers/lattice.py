"""Coordinates on a fiber: its tables are the observed one plus integer combinations of moves in echelon form."""

from typing import Any

import numpy as np
from flint import fmpz_mat

from finetti.numeric.clock import Clock
from finetti.numeric.fibers.limits import TooLarge

_MOST_BOUNDS = 300  # kept at each step; with fewer, more partial tables come to a dead end
_MOST_PAIRS = 100_000  # of sums that are combined, in all steps together
_LARGEST = 2**24  # entry of a move or a bound


def _sweep(matrix: Any, counts: Any) -> list[int]:
    """An order of the cells that finishes statistics early, so that few are open at any time."""
    holds, order = (matrix != 0).astype(float), []
    totals, is_left, is_begun = holds @ counts, np.ones(len(counts), bool), np.zeros(len(matrix), bool)
    shared = holds @ holds.T  # cells that are left
    while is_left.any():
        left = shared.diagonal()
        is_open = (is_begun | (shared > 0)) & (shared < left)  # [i, j]: j is open once i is finished
        has_part = ((shared == left) & (left > 0) & (left < left[:, None])).any(1)
        row = np.lexsort((totals, left, is_open.sum(1), has_part, left == 0))[0]
        cells = np.flatnonzero(is_left & (holds[row] > 0))
        order += cells[counts[cells].argsort(kind="stable")].tolist()
        is_left[cells], is_begun = False, is_begun | (shared[row] > 0)
        shared = shared - holds[:, cells] @ holds[:, cells].T
    return order


def echelon_moves(matrix: Any, counts: Any) -> Any:
    """A basis of the lattice of moves. Each is the last to touch some cell."""
    order, height = _sweep(matrix, counts), len(matrix)
    joined = fmpz_mat(np.hstack([matrix[:, order].T, np.eye(len(order), dtype=np.int64)]).tolist()).hnf()
    rows = [[*map(int, row[height:])] for row in joined.tolist() if not any(row[:height])]
    if any(abs(entry) > _LARGEST for row in rows for entry in row):
        raise TooLarge("the moves are too long for an exact count")
    return np.array(rows, np.int64).reshape(-1, len(order))[:, np.argsort(order)]


def bounds(matrix: Any, moves: Any, clock: Clock) -> list[Any]:
    """For each move, sums of cells with weights from 0 up, which it changes and no later move does.

    Such a sum is never negative, and so bounds the multiple of the move. They come by Fourier-Motzkin elimination.
    """
    unsigned = matrix[(matrix >= 0).all(1)]
    sums, found = np.eye(moves.shape[1], dtype=np.int64), []
    is_open = np.zeros(moves.shape[1], bool)  # to a later move
    for move in moves[::-1]:
        clock.left()
        # Elimination is cut short on large models, so single cells and what is left of each margin are added.
        known = np.vstack([sums, np.diag(~is_open)[move != 0], unsigned * is_open])
        is_open |= move != 0
        found.append(np.unique(known[known @ move != 0], axis=0))
        sums = _eliminated(sums, sums @ move, _MOST_PAIRS // max(len(moves), 20))
    return found[::-1]


def _eliminated(sums: Any, slopes: Any, pairs: int) -> Any:
    rising, falling = (np.flatnonzero(side) for side in (slopes > 0, slopes < 0))
    up, down = (index.ravel() for index in np.meshgrid(rising, falling))
    support = (sums != 0).astype(np.float32)
    sizes = support.sum(1)
    joint = sizes[up] + sizes[down] - (support[falling] @ support[rising].T).ravel()
    chosen = joint.argsort(kind="stable")[:pairs]
    up, down = up[chosen], down[chosen]
    # A combination is redundant if its cells include those of a third sum.
    is_extreme = (np.maximum(support[up], support[down]) @ support.T == sizes).sum(1) <= 2
    up, down = up[is_extreme][:_MOST_BOUNDS], down[is_extreme][:_MOST_BOUNDS]
    is_small = (abs(slopes[up]) < _LARGEST) & (abs(slopes[down]) < _LARGEST)
    new = (sums[up] * -slopes[down, None] + sums[down] * slopes[up, None])[is_small]
    new //= np.gcd.reduce(new, axis=1, keepdims=True)
    kept = np.vstack([sums[slopes == 0], new[new.max(1) < _LARGEST]])
    return kept[(kept != 0).sum(1).argsort(kind="stable")[: sums.shape[1] + _MOST_BOUNDS]]
