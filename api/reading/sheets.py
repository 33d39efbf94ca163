"""The cells of a data file, with their row numbers."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from finetti.reading.numerals import Cell
from finetti.symbolic.errors import BadInput

MAX_BYTES = 50_000_000  # for a workbook, once unpacked
MAX_ROWS = 2_000_000
MAX_CELLS = 10_000_000

_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | dict.fromkeys((0xAD, 0x200B, 0x2060, 0xFEFF))
_RULE = re.compile(r"[-=:+_ ]*(---|===|___|:-+:)[-=:+_ ]*")


class Row(NamedTuple):
    """`number` is what an editor or a spreadsheet shows. An empty cell is "", and none ends the row."""

    number: int
    cells: tuple[Cell, ...]

    def at(self, place: int) -> Cell:
        return self.cells[place] if place < len(self.cells) else ""

    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell != ""]

    @property
    def indent(self) -> int:
        return next(place for place, cell in enumerate(self.cells) if cell != "")


@dataclass(frozen=True)
class Heading:
    """The first `stub` places hold labels. Each other has `levels`, one for each of the variables that run `across`."""

    stub: int = 0
    across: tuple[str, ...] = ()
    levels: Mapping[int, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Sheet:
    """The rows that are not blank. With a `heading`, the first is known to be the header.

    `delimiter` is None for a workbook. `mark` is the decimal mark, if the user gave it.
    """

    rows: tuple[Row, ...]
    delimiter: str | None
    notes: tuple[str, ...] = ()
    mark: str | None = None
    heading: Heading | None = None


def cleaned(value: Any) -> Cell:
    """A number as it is, and anything else as text in one normal form."""
    if type(value) in (int, float):
        return value if value == value else ""  # NaN is how an array leaves a cell empty
    return "" if value is None else cleaned_text(str(value))


@lru_cache(maxsize=4096)  # cells that repeat then share their memory
def cleaned_text(text: str) -> str:
    return " ".join((text if text.isascii() else unicodedata.normalize("NFC", text).translate(_NARROW)).split())


def as_rows(records: Iterable[tuple[int, Sequence[Any]]], clean: Callable[[Any], Cell] = cleaned) -> tuple[Row, ...]:
    rows, count = [], 0
    for seen, (number, values) in enumerate(records, 1):
        count += len(values)
        if seen > MAX_ROWS or count > MAX_CELLS:
            within(seen, MAX_ROWS, "rows")
            within(count, MAX_CELLS, "cells")
        cells = [*map(clean, values)]
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            rows.append(Row(number, tuple(cells)))
    return tuple(rows)


def without_rules(rows: Sequence[Row]) -> tuple[Row, ...]:
    """Lines drawn across a table. One dash in each cell is none, since it may be a row of absences."""
    return tuple(
        row
        for row in rows
        if str(row.cells[-1])[-1] not in "-=:+_" or not _RULE.fullmatch(" ".join(map(str, row.cells)))
    )


def within(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise BadInput(f"it has more than {limit:,} {unit}, which is the limit; total the data first")


def listed(names: Sequence[object], joint: str = ", ") -> str:
    return joint.join([*map(str, names[:12]), *["..."] * (len(names) > 12)])


def span(rows: Sequence[Row]) -> str:
    return f"rows {rows[0].number} to {rows[-1].number}" if rows[1:] else f"row {rows[0].number}"
