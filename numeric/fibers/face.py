"""The facial set: the cells that are positive in some real table with the same sufficient statistics.

A linear program in floats proposes the set, and its primal and dual solutions are then made exact and checked.
"""

from typing import Any

import numpy as np
from flint import fmpz_mat
from scipy import sparse

from finetti.numeric.clock import Clock
from finetti.symbolic.errors import OutOfReach

MAX_STATISTICS = 2500
_GRID = 2.0**40  # a float solution is rounded to multiples of its inverse


class RowSpace:
    """Of a sparse integer matrix, through its Gram matrix, which has the same relations among its rows."""

    def __init__(self, matrix: Any) -> None:
        _within_reach(matrix)
        self.matrix, self._gram = matrix, (matrix @ matrix.T).toarray()
        reduced, self._scale, rank = fmpz_mat(self._gram.tolist()).rref()
        self._reduced = np.array(reduced.tolist()[:rank], object).reshape(rank, matrix.shape[0])
        self.independent = [int(np.flatnonzero(row)[0]) for row in self._reduced]

    def move_near(self, vector: Any) -> Any:
        """A positive multiple of a vector close by that the matrix takes to 0."""
        rows, vector = self.matrix[self.independent], _integers(vector)
        gram = fmpz_mat(self._gram[np.ix_(self.independent, self.independent)].tolist())
        solution, scale = gram.solve(fmpz_mat([[entry] for entry in _times(rows, vector)])).numer_denom()
        return vector * int(scale) - _times(rows.T, np.array([*map(int, solution.entries())], object))

    def relation_near(self, vector: Any) -> Any:
        """A positive multiple of a vector close by that combines the rows to 0."""
        vector = _integers(vector)
        found = vector * self._scale
        found[self.independent] -= self._reduced @ vector
        return found if self._scale > 0 else -found


def _within_reach(matrix: Any) -> None:
    if matrix.shape[0] > MAX_STATISTICS:
        raise OutOfReach(
            f"a model with no closed form is fitted with up to {MAX_STATISTICS:,} statistics; "
            "merge levels, or test a decomposable model"
        )


def _integers(vector: Any) -> Any:
    return np.array([round(entry * _GRID) for entry in vector.tolist()], object)


def _times(matrix: Any, vector: Any) -> Any:
    """In integers of any size."""
    entries, found = matrix.tocoo(), np.zeros(matrix.shape[0], object)
    np.add.at(found, entries.row, entries.data.astype(object) * vector[entries.col])
    return found


def unsigned_rows(matrix: Any) -> Any:
    return matrix[np.flatnonzero((matrix < 0).sum(axis=1) == 0)]


def facial_set(matrix: Any, is_positive: Any, clock: Clock) -> Any:
    """A mask of the cells, for a table that is positive in those given."""
    unsigned = unsigned_rows(matrix)
    empty = unsigned[np.flatnonzero(unsigned @ is_positive.astype(np.int64) == 0)]
    face = empty.sum(axis=0) == 0
    if not is_positive[face].all():
        face[np.flatnonzero(face)] = _by_program(matrix[:, np.flatnonzero(face)], is_positive[face], clock)
    return face


def _by_program(matrix: Any, is_positive: Any, clock: Clock) -> Any:
    """The move that raises most empty cells and lowers none. It adds up to 1 to each, and then any surplus."""
    from scipy.optimize import linprog

    _within_reach(matrix)
    empty, size = np.flatnonzero(~is_positive), len(is_positive)
    bounds = [(None if known else 0, None) for known in is_positive] + [(0, 1)] * len(empty)
    gains = np.repeat([0.0, -1.0], [size, len(empty)])
    equations = sparse.hstack([matrix, matrix[:, empty]])
    options = {"time_limit": clock.left()}
    found = linprog(gains, A_eq=equations, b_eq=np.zeros(matrix.shape[0]), bounds=bounds, options=options)
    clock.left()
    if found.success:
        face, move = is_positive.copy(), found.x[:size].copy()
        move[empty] += found.x[size:]
        face[empty] = found.x[size:] > 0.5
        space = RowSpace(matrix[:, np.flatnonzero(face)])
        raised = face & ~is_positive
        is_reached = not raised.any() or (space.move_near(move[face])[raised[face]] > 0).all()
        # A statistic that is 0 on the face and positive off it keeps the other cells empty.
        if is_reached and (_times(matrix.T, space.relation_near(-found.eqlin.marginals))[~face] > 0).all():
            return face
    raise OutOfReach("the cells whose fitted values are 0 could not be told with certainty")
