"""A minimal Markov basis of any integer matrix."""

import operator
from collections.abc import Callable, Sequence

import numpy as np

from finetti.numeric.markov.cones import bounded_columns, positive_vector
from finetti.numeric.markov.lattice import Integers, basis_through, height, narrowed, split
from finetti.numeric.markov.lifting import Lifting
from finetti.numeric.markov.limits import Limits
from finetti.symbolic.errors import BadInput, OutOfReach

_LATTICE_BYTES = 200  # for each entry of the square matrices behind the kernel, in Python and in FLINT


def minimal_basis(
    matrix: Sequence[Sequence[int]],
    *,
    timeout: float | None = None,
    memory: int | None = None,
    progress: Callable[[int, int, int], None] | None = None,
) -> Integers:
    """As few moves as can connect every fiber {x >= 0 : matrix @ x = b}, one a row and one of each pair v, -v.

    Each move starts with a positive entry. They are sorted by degree (the larger of the sums of the positive and of
    the negative entries), then in falling lexicographic order. The type is int64, or object where that is too narrow.

    Past `timeout` seconds this raises TimedOut, and past `memory` bytes (2 GB by default) OutOfReach.
    `progress(lifts done, lifts in all, vectors)` is called a few times a second.

    >>> minimal_basis([[3, 2, 1, 0], [0, 1, 2, 3]]).tolist()
    [[1, -1, -1, 1], [1, -2, 1, 0], [0, 1, -2, 1]]
    """
    limits = Limits(timeout, memory, progress)
    rows = _integers(matrix)
    columns = rows.shape[1]
    limits.tick()
    limits.claim(_LATTICE_BYTES * columns * (columns + len(rows)))
    try:
        _, kernel = limits.guard(split, np.identity(columns, dtype=object), rows.T)
        if not len(kernel):
            return np.zeros((0, columns), dtype=np.int64)
        lifting = Lifting(kernel, limits)
        moves = lifting.minimal_moves(bounded_columns(kernel, limits))
        moves = _in_order(np.vstack([moves, narrowed(_unbounded_moves(lifting.hidden, limits))]), limits)
    except MemoryError:
        raise OutOfReach(
            "the machine ran out of memory before the Markov basis was complete; "
            "take a smaller model, or a larger machine"
        ) from None
    limits.vectors = len(moves)
    limits.report()
    return moves


def _integers(matrix: Sequence[Sequence[int]]) -> Integers:
    if not len(matrix) and np.ndim(matrix) != 2:
        raise BadInput("the matrix has no rows, so its number of columns is unknown; give one row, if only of zeros")
    rows = np.zeros((len(matrix), len(matrix[0]) if len(matrix) else np.shape(matrix)[1]), dtype=object)
    for i, row in enumerate(matrix):
        if len(row) != rows.shape[1]:
            raise BadInput(f"row {i + 1} of the matrix has {len(row)} entries, but row 1 has {rows.shape[1]}")
        for j, entry in enumerate(row):
            try:
                rows[i, j] = operator.index(entry)
            except TypeError:
                raise BadInput(f"row {i + 1}, column {j + 1} of the matrix is {entry!r}, not an integer") from None
    return rows


def _unbounded_moves(basis: Integers, limits: Limits) -> Integers:
    """A lattice basis whose non-negative members cover its support: they lead as far from the walls as is needed."""
    one_signed = (basis >= 0).all(axis=1) | (basis <= 0).all(axis=1)
    if np.array_equal((basis[one_signed] != 0).any(axis=0), (basis != 0).any(axis=0)):
        return basis
    return limits.guard(basis_through, positive_vector(basis, limits), basis)


def _in_order(moves: Integers, limits: Limits) -> Integers:
    limits.claim(4 * 8 * moves.size)
    moves = moves * np.sign(moves[np.arange(len(moves)), (moves != 0).argmax(axis=1)])[:, None]
    summable = moves.astype(object) if height(moves) * moves.shape[1] >= 2**63 else moves
    degrees = np.maximum(summable.clip(min=0).sum(axis=1), -summable.clip(max=0).sum(axis=1))
    order = np.lexsort([*-moves.T[::-1], degrees])
    return np.asarray(moves[order], dtype=object if moves.dtype == object else np.int64)
