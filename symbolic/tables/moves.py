"""A move as a binomial, and as a small table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import sympy

from finetti.symbolic.shown import Shown
from finetti.symbolic.tables.model import TableModel

Move = tuple[int, ...]


@dataclass(frozen=True)
class MoveClass(Shown):
    """`count` moves of a basis are images of `move` under the model's symmetries."""

    move: Move
    count: int

    @property
    def degree(self) -> int:
        return sum(entry for entry in self.move if entry > 0)

    def __repr__(self) -> str:
        cells = ", ".join(f"{entry:+} at {place}" for place, entry in enumerate(self.move) if entry)
        return f"<{self.count} of degree {self.degree}, such as {cells}>"


def binomial(move: Sequence[int], symbols: Sequence[Any]) -> Any:
    powers = [(symbol, entry) for symbol, entry in zip(symbols, move, strict=True) if entry]
    gains, losses = (sympy.Mul(*(p ** abs(e) for p, e in powers if (e > 0) == side)) for side in (True, False))
    return gains - losses


@dataclass(frozen=True)
class Slice:
    """The last two variables at fixed levels of the others. Levels count from 0, and a structural zero is None."""

    at: tuple[int, ...]
    rows: tuple[int, ...]
    columns: tuple[int, ...]
    entries: tuple[tuple[int | None, ...], ...]


def slices(model: TableModel, move: Move) -> Iterator[Slice]:
    """Only the levels that the move touches."""
    entries = {cell: move[place] for cell, place in zip(model.cells, model.places, strict=True)}
    flat = len(model.levels) == 1
    touched = [(0, *cell) if flat else cell for cell, entry in entries.items() if entry]
    *others, rows, columns = (tuple(sorted({*levels})) for levels in zip(*touched, strict=True))
    for at in product(*others):
        grid = tuple(tuple(entries.get((j,) if flat else (*at, i, j)) for j in columns) for i in rows)
        if any(map(any, grid)):
            yield Slice(at, rows, columns, grid)
