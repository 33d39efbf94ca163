"""A discrete exponential family on the cells of a table, given by an integer matrix."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations, product
from math import prod
from typing import Any, Literal

import sympy
from flint import fmpz_mat

from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.shown import Shown

MAX_CELLS = 1_000_000
_MAX_DENSE = 20_000_000  # entries of a design matrix that is written out

Cell = tuple[int, ...]
Column = tuple[tuple[int, int], ...]
Kind = Literal["hierarchical", "symmetry", "quasi-symmetry", "matrix"]


@dataclass(frozen=True, repr=False)
class TableModel(Shown):
    """Cells are in row-major order, and levels count from 0. Build one with `loglinear` or its kin.

    A cell among `zeros` is outside the model: it has no column in the design matrix, and no move touches it.
    """

    kind: Kind
    variables: tuple[str, ...]
    levels: tuple[int, ...]
    facets: tuple[tuple[int, ...], ...] = ()  # of a hierarchical model, as places among the variables
    zeros: frozenset[Cell] = frozenset()
    given_rows: tuple[tuple[int, ...], ...] = ()  # of a matrix model, with an entry for every cell

    def __repr__(self) -> str:
        terms = ("*".join(self.variables[place] for place in facet) or "1" for facet in self.facets)
        name = " + ".join(terms) if self.kind == "hierarchical" else self.kind
        outside = f", less {len(self.zeros)} structural zero{'s' * (len(self.zeros) > 1)}" * bool(self.zeros)
        return f"<{name} on {' x '.join(map(str, self.levels))} cells{outside}>"

    @property
    def size(self) -> int:
        """The number of cells, structural zeros included."""
        return prod(self.levels)

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        """Those in the model."""
        return tuple(cell for cell in product(*map(range, self.levels)) if cell not in self.zeros)

    @cached_property
    def places(self) -> tuple[int, ...]:
        """Where each of `cells` is in the flattened table."""
        return tuple(place for place, cell in enumerate(product(*map(range, self.levels))) if cell not in self.zeros)

    def _counted_in(self, cell: Cell, place: int) -> Iterable[tuple[Any, int]]:
        """The statistics that a cell counts in, each by a key that sorts, and how much."""
        if self.kind == "matrix":
            return (((number,), row[place]) for number, row in enumerate(self.given_rows) if row[place])
        if self.kind == "hierarchical":
            return (((number, *(cell[axis] for axis in facet)), 1) for number, facet in enumerate(self.facets))
        margins = [((1, cell[0]), 1), ((2, cell[1]), 1)] if self.kind == "quasi-symmetry" else []
        return [((0, *sorted(cell)), 1), *margins]

    @cached_property
    def _sparse(self) -> tuple[int, tuple[Column, ...]]:
        columns = [[*self._counted_in(*pair)] for pair in zip(self.cells, self.places, strict=True)]
        keys = {key for column in columns for key, _ in column} | {(row,) for row in range(len(self.given_rows))}
        rows = {key: row for row, key in enumerate(sorted(keys))}
        return len(rows), tuple(tuple((rows[key], value) for key, value in column) for column in columns)

    @property
    def row_count(self) -> int:
        return self._sparse[0]

    @property
    def columns(self) -> tuple[Column, ...]:
        """For each of `cells`, the rows of the design matrix in which it is not 0, with its entries there."""
        return self._sparse[1]

    @cached_property
    def rows(self) -> tuple[tuple[int, ...], ...]:
        """The design matrix."""
        if self.row_count * len(self.cells) > _MAX_DENSE:
            raise OutOfReach(
                f"the design matrix has more than {_MAX_DENSE:,} entries; "
                "use sufficient_statistics, which does not build it"
            )
        rows = [[0] * len(self.cells) for _ in range(self.row_count)]
        for place, column in enumerate(self.columns):
            for row, value in column:
                rows[row][place] = value
        return tuple(map(tuple, rows))

    @property
    def design_matrix(self) -> Any:
        return sympy.ImmutableMatrix(self.rows)

    @cached_property
    def rank(self) -> int:
        if self.kind == "hierarchical" and not self.zeros and sum(2 ** len(f) for f in self.facets) < MAX_CELLS:
            sizes = ((facet, size) for facet in self.facets for size in range(len(facet) + 1))
            faces = {*chain.from_iterable(combinations(facet, size) for facet, size in sizes)}
            return sum(prod(self.levels[axis] - 1 for axis in face) for face in faces)
        return int(fmpz_mat([*map(list, self.rows)]).rank())

    @property
    def df(self) -> int:
        """The nominal degrees of freedom: the dimension of the lattice of moves."""
        return len(self.cells) - self.rank

    def symbols(self, name: str = "p") -> tuple[Any, ...]:
        """One for each cell, such as p_121."""
        cells = product(*map(range, self.levels))
        return tuple(sympy.Symbol(f"{name}_{label(cell, self.levels)}") for cell in cells)

    def flattened(self, table: Any) -> list[Any]:
        """The entries of nested lists or an array of the model's shape, or of one that is flat already."""
        entries = table.tolist() if hasattr(table, "tolist") else table
        if _is_row(entries, self.size) and not any(isinstance(entry, list | tuple) for entry in entries):
            return [*entries]
        parts = [entries]
        for size in self.levels:
            if not all(_is_row(part, size) for part in parts):
                raise BadInput(f"the table must have {' x '.join(map(str, self.levels))} cells")
            parts = [entry for part in parts for entry in part]
        return parts

    def sufficient_statistics(self, table: Any) -> tuple[Any, ...]:
        """The design matrix times the table, whose entries may be symbols."""
        entries, totals = self.flattened(table), [0] * self.row_count
        for place, column in zip(self.places, self.columns, strict=True):
            for row, value in column:
                totals[row] += value * entries[place]
        return tuple(totals)


def label(cell: Cell, levels: Sequence[int]) -> str:
    """Its levels, from 1. They are joined by _ if some level passes 9."""
    return ("_" * (max(levels) > 9)).join(str(level + 1) for level in cell)


def _is_row(thing: Any, size: int) -> bool:
    return isinstance(thing, list | tuple) and len(thing) == size
