"""A Markov basis, which need not be listed."""

from typing import Any

import numpy

from finetti.symbolic.tables.model import TableModel


class MarkovBasis:
    def __init__(self, model: TableModel, moves: Any) -> None:
        self.model, self._moves = model, moves

    def array(self) -> Any:
        """A row for each move, and a column for each cell of the flattened table."""
        return self._moves

    def draw(self, random: Any, count: int) -> tuple[Any, Any]:
        """Independent random moves with random signs, as int64 arrays `cells` and `steps` with a row for each.

        A row adds each step to its cell of the flattened table. Steps of 0 fill it up. A cell may occur several
        times, but never with both signs. The moves that can be drawn connect every fiber.
        """
        moves = self._moves[random.integers(len(self._moves), size=count)] * random.choice([-1, 1], (count, 1))
        cells = (moves == 0).argsort(1, kind="stable")[:, : (self._moves != 0).sum(1).max()]
        return cells, numpy.take_along_axis(moves, cells, 1).astype(numpy.int64)


def basis_of(model: TableModel, *, timeout: float | None = None, memory: int | None = None) -> MarkovBasis:
    from finetti.numeric.markov.engine import minimal_basis

    found = minimal_basis(model.rows, timeout=timeout, memory=memory)
    moves = numpy.zeros((len(found), model.size), found.dtype)
    moves[:, model.places] = found
    return MarkovBasis(model, moves)
