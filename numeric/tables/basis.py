"""A minimal Markov basis, which need not be listed. NumPy is imported only once one is made."""

import math
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from finetti.numeric.clock import Clock
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.latex.moves import classes_latex
from finetti.symbolic.tables.model import TableModel
from finetti.symbolic.tables.moves import Move, MoveClass, binomial

if TYPE_CHECKING:
    from finetti.numeric.tables.families import Family

MAX_ENTRIES = 200_000_000  # of a basis that is written out
_MOST_COUNTED = 30_000_000

Array = Any
Progress = Callable[[int, int, int], None]


class MarkovBasis:
    """One of each pair of opposite moves. A move is a tuple with an entry for each cell, in row-major order.

    Iterating makes the moves as they are needed.
    """

    def __init__(self, model: TableModel, moves: "Family | Array", method: str) -> None:
        self.model, self.method = model, method
        self._family: Family | None = None if hasattr(moves, "dtype") else moves
        self._rows: Array = moves
        self._degrees: dict[int, int] | None = None

    def __repr__(self) -> str:
        return f"<Markov basis of {str(self.model)[1:-1]}, by {self.method}>"

    def _blocks(self) -> Iterator[Array]:
        import numpy

        if self._family is None:
            yield self._rows
            return
        step = max(1, 2**22 // self.model.size)
        for cells in self._family.blocks():
            degree = cells.shape[1] // 2
            for start in range(0, len(cells), step):
                part = cells[start : start + step]
                moves = numpy.zeros((len(part), self.model.size), "i1" if degree < 128 else "i4")
                for place, column in enumerate(part.T):
                    moves[numpy.arange(len(part)), column] += 1 if place < degree else -1
                yield moves

    def __iter__(self) -> Iterator[Move]:
        for block in self._blocks():
            yield from map(tuple, block.tolist())

    def count_within(self, seconds: float) -> int:
        """A glued basis is counted by listing it, which may take long."""
        if self._degrees is None:
            clock = Clock(seconds, "the time limit passed before the moves were counted")
            if self._family is None:
                found = Counter(sum(entry for entry in move if entry > 0) for move in self)
            elif (known := self._family.degrees()) is not None:
                found = known
            else:
                found = Counter()
                for cells in self._family.blocks():
                    found[cells.shape[1] // 2] += len(cells)
                    clock.tick()
                    if found.total() > _MOST_COUNTED:
                        raise OutOfReach(
                            f"the basis has more than {_MOST_COUNTED:,} moves, and they are not counted; "
                            "draw from it instead"
                        )
            self._degrees = {degree: found[degree] for degree in sorted(found) if found[degree]}
        return sum(self._degrees.values())

    @property
    def count(self) -> int:
        return self.count_within(math.inf)

    @property
    def degrees(self) -> dict[int, int]:
        """The number of moves of each degree, which is the sum of a move's positive entries."""
        return dict(self._degrees or {}) if self.count else {}

    def __len__(self) -> int:
        if self.count > sys.maxsize:
            raise OutOfReach("the basis has too many moves for len; its count has the number")
        return self.count

    def __bool__(self) -> bool:
        return bool(len(self._rows) if self._family is None else self._family.weight)

    def array(self) -> Array:
        """A row for each move. The type is as narrow as the moves allow, so widen it before any arithmetic."""
        import numpy

        if self.count * self.model.size > MAX_ENTRIES:
            raise OutOfReach(
                f"{self.count:,} moves on {self.model.size:,} cells are too many to be written out; "
                "loop over the basis, or draw from it"
            )
        return numpy.concatenate([numpy.zeros((0, self.model.size), "i1"), *self._blocks()])

    def draw(self, random: Any, count: int) -> tuple[Array, Array]:
        """Independent random moves with random signs, as int64 arrays `cells` and `steps` with a row for each.

        A row adds each step to its cell of the flattened table. Steps of 0 fill it up. A cell may occur several
        times, but never with both signs. The moves that can be drawn connect every fiber.
        """
        import numpy

        if not self:
            raise BadInput("the model has no moves")
        signs = random.choice([-1, 1], (count, 1))
        if self._family is None:
            cells, steps = self._sparse
            chosen = random.integers(len(cells), size=count)
            return cells[chosen], steps[chosen] * signs
        blocks = [*self._family.draw(random, count)]
        cells, steps = numpy.zeros((2, count, max((block.shape[1] for block in blocks), default=2)), numpy.int64)
        order = random.permutation(count)
        for block in blocks:
            rows, order, width = order[: len(block)], order[len(block) :], block.shape[1]
            cells[rows, :width], steps[rows, :width] = block, signs[rows] * numpy.repeat([1, -1], width // 2)
        return cells, steps

    @cached_property
    def _sparse(self) -> tuple[Array, Array]:
        import numpy

        if max(abs(int(self._rows.max())), abs(int(self._rows.min()))) >= 2**62:
            raise OutOfReach("the moves are too large for a walk in 64-bit integers")
        cells = (self._rows == 0).argsort(1, kind="stable")[:, : (self._rows != 0).sum(1).max()]
        return cells, numpy.take_along_axis(self._rows, cells, 1).astype(numpy.int64)

    def binomials(self, name: str = "p") -> list[Any]:
        """The generators of the toric ideal, as SymPy polynomials in `model.symbols(name)`."""
        symbols = self.model.symbols(name)
        return [binomial(move, symbols) for move in self.array().tolist()]

    @cached_property
    def classes(self) -> tuple[MoveClass, ...]:
        """The moves, grouped by the permutations of levels and variables that keep the model."""
        from finetti.numeric.tables.symmetry import classes

        return classes(self.model, self.array())

    def _repr_latex_(self) -> str | None:
        small = self.model.size <= 100 and self.count <= 20_000
        return f"$\\displaystyle {classes_latex(self.model, self.classes)}$" if small else None


def basis_of(
    model: TableModel,
    *,
    timeout: float | None = None,
    memory: int | None = None,
    structure: bool = True,
    progress: Progress | None = None,
) -> MarkovBasis:
    import numpy

    from finetti.numeric.tables.structure import Structure

    clock = Clock(timeout, "the time limit passed before the basis was whole")

    def complete(part: TableModel) -> Array:
        from finetti.numeric.markov.engine import minimal_basis

        left = None if timeout is None else max(clock.left(), 1e-3)
        return minimal_basis(part.rows, timeout=left, memory=memory, progress=progress)

    search = Structure(complete, clock.tick)
    if structure and (family := search.family(model)) is not None:
        return MarkovBasis(model, family, " and ".join(search.methods) or "its having no moves")
    found = complete(model)
    moves = numpy.zeros((len(found), model.size), found.dtype)
    moves[:, model.places] = found
    return MarkovBasis(model, moves, "project-and-lift")
