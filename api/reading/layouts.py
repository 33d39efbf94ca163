"""Which kind of contingency table a file or a container holds. What is ambiguous is asked, not guessed."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, product
from math import prod
from string import ascii_uppercase
from typing import Any

from finetti.reading.columns import COUNTED, YEAR, Column, Columns, is_missing, listed, outline, says_total, table_from
from finetti.reading.crosstabs import Choices, Crosstab, label, numbered, within_limit
from finetti.reading.frames import columns_of, native
from finetti.reading.grids import TWO_NAMES, grid_of, is_share
from finetti.reading.numerals import Cell, count, is_number
from finetti.reading.sheets import Row, Sheet, as_rows, cleaned, read_sheet
from finetti.reading.tallies import tally_of
from finetti.symbolic.errors import BadInput

_HEAD = 30  # rows among which the header is sought
_FEW = 12  # rows, which are too few to be one observation each
_RULE = re.compile(r"[-=:+_ ]*[-=_]{3}[-=:+_ ]*")
_CLASS = re.compile(r"[<>≤≥].*|.*\d ?\+|\d.* ?(-|–|to|/) ?\d.*|\d+ \D+|\D{3,}")  # a level among numbers, as 3+ is
_REMARK = re.compile(r"notes?|comments?|remarks?")


def read_table(
    data: Any, choices: Choices, sheet: str | None, delimiter: str | None, decimal: str | None, encoding: str | None
) -> Crosstab:
    if isinstance(data, str | os.PathLike):
        return from_sheet(read_sheet(data, sheet=sheet, delimiter=delimiter, encoding=encoding), choices, decimal)
    if hasattr(data, "to_frame") and hasattr(data, "index"):
        data = data.rename("count").reset_index() if data.index.nlevels > 1 else data
    if hasattr(data, "itertuples"):
        return _from_frame(data, choices)
    if isinstance(data, Mapping) and all(isinstance(key, tuple) for key in data):
        table = columns_of([(*key, value) for key, value in data.items()])
        return tally_of(table, table.columns[:-1], table.columns[-1])
    within_limit(getattr(data, "shape", ()))
    if not isinstance(data := native(data), list | tuple):
        return from_columns(columns_of(data), choices)
    rows = [*map(native, data)]
    has_words = any(isinstance(row, list | tuple) and any(isinstance(cell, str) for cell in row) for row in rows)
    is_deep = any(
        isinstance(native(cell), list | tuple) for row in rows if isinstance(row, list | tuple) for cell in row
    )
    if (
        (has_words or (choices != Choices() and not is_deep))
        and all(isinstance(row, list | tuple) for row in rows)
        and any(rows)
    ):
        return from_sheet(Sheet(as_rows(enumerate(([*map(native, row)] for row in rows), 1)), None), choices)
    return _from_array(rows)


def _from_array(data: Any) -> Crosstab:
    """Nested lists of any depth. Nothing in them is a label or a total."""
    shape: list[int] = []
    parts = [data]
    while isinstance(parts[0], list | tuple):
        if not parts[0]:
            raise BadInput("it holds no data")
        for place, part in zip(product(*map(range, shape)), parts, strict=True):
            if not isinstance(part, list | tuple) or len(part) != len(parts[0]):
                has = f"has {len(part)} entries" if isinstance(part, list | tuple) else "is no list"
                raise BadInput(f"{_named(place, len(shape) + 1)} {has}, where the first has {len(parts[0])}")
        shape.append(len(parts[0]))
        within_limit(shape)
        parts = [native(entry) for part in parts for entry in part]
    counts, gaps = {}, {}
    for place, entry in zip(product(*map(range, shape)), parts, strict=True):
        try:
            counts[place] = count(cleaned(entry), ".")
        except BadInput as error:
            gaps[place] = f"{_named(place, len(shape))}: {error}"
            if cleaned(entry) != "":
                raise BadInput(gaps[place]) from None
    variables = tuple(ascii_uppercase[: len(shape)])
    return Crosstab(variables, tuple(map(numbered, shape)), counts, "", False, gaps)


def _named(place: tuple[int, ...], depth: int) -> str:
    if depth == 2:
        return ", ".join(f"{word} {level + 1}" for word, level in zip(("row", "column"), place, strict=False))
    return "the entry " + "".join(f"[{level}]" for level in place)


def _from_frame(frame: Any, choices: Choices) -> Crosstab:
    if frame.columns.nlevels > 1 or (frame.index.nlevels > 1 and frame.shape[1] > 1):
        raise BadInput("its rows or columns have several levels; stack() it into one column of counts")
    table = columns_of(frame.reset_index() if frame.index.nlevels > 1 else frame)
    has_index = frame.index.nlevels == 1 and len(table.columns) > frame.shape[1]
    is_crosstab = has_index and frame.index.name is not None and frame.columns.name is not None
    if choices.layout is None and (is_crosstab or type(frame.columns).__name__ == "RangeIndex"):
        choices = replace(choices, layout="grid" if all(c.is_numeric for c in table.columns[has_index:]) else None)
    if choices.row_labels is None and (has_index or table.columns[0].is_numeric):
        choices = replace(choices, row_labels=has_index or (False if choices.layout == "grid" else None))
    found = from_columns(table, choices)
    if is_crosstab and len(found.variables) == 2 and frame.index.name != frame.columns.name:
        return replace(found, variables=(str(frame.index.name), str(frame.columns.name)))
    return found


def from_sheet(sheet: Sheet, choices: Choices, mark: str | None = None) -> Crosstab:
    rows = [row for row in sheet.rows if not _is_rule(row)]
    if not rows:
        raise BadInput("it holds no data")
    if sheet.delimiter == " " and (size := len(rows[0].cells)) > 2:
        # The reader keeps the words of a name together, but here the header may show that each is a level.
        split = [Row(row.number, tuple(word for cell in row.cells for word in str(cell).split())) for row in rows]
        rows = split if all(len(row.cells) == size for row in split) else rows
    start, has_header = _start(rows, choices)
    if sheet.delimiter == " " and has_header and rows[start + 2 :] and not rows[start + 1].cells[1:]:
        # pandas prints the name of the rows on a line of its own, under that of the columns.
        (number, (across, *labels)), (down,) = rows[start], rows[start + 1].cells
        rows[start : start + 2] = [Row(number, (f"{down}\\{across}", *labels))]
    table = table_from(replace(sheet, rows=tuple(rows)), start, has_header, mark)
    return from_columns(table, choices)


def _is_rule(row: Row) -> bool:
    first = next(cell for cell in row.cells if cell != "")
    return isinstance(first, str) and first[0] in "-=:+_" and bool(_RULE.fullmatch("".join(map(str, row.cells))))


def _start(rows: Sequence[Row], choices: Choices) -> tuple[int, bool]:
    """The first row of the table, and whether it is a header."""
    (width, numeric), head = outline(rows), rows[:_HEAD]
    full = [place for place, row in enumerate(head) if len(row.cells) >= width and row.filled()[width > 1 :]]
    data = next((place for place in full if any(is_number(head[place].at(column)) for column in numeric)), None)
    worded = [
        place
        for place, row in enumerate(head[:data] if data else ())
        if len(row.cells) >= width - 1
        and len(row.filled()) >= max(len(head[data or 0].filled()) - 1, 2)
        and not any(map(is_number, row.cells))
    ]

    def merit(place: int) -> tuple[int, bool]:
        """Among equals the first is the header, since a later one may be data with faulty counts."""
        row = head[place]
        return len(row.filled()) + (row.at(0) == ""), head[place + 1].number == row.number + 1

    if worded and choices.header is not False:
        return max(worded, key=merit), True

    def is_title(place: int) -> bool:
        cells = head[place].filled()
        is_set_off = any(b.number > a.number + 1 for a, b in pairwise(head[place : min(full, default=0) + 1]))
        is_remark = not cells[1:] or not numeric or is_set_off or str(cells[0]).endswith(":")
        return len(cells) < max(width - 1, 2) + (not numeric) and not is_number(cells[0]) and is_remark

    start = next((place for place in range(len(head)) if place in full or not is_title(place)), 0)
    if choices.header is not None:
        return start, choices.header
    return start, (_heads_numbers if numeric else _heads_words)(rows[start], rows[start + 1 :], width, numeric)


def _ask_header(row: Row) -> BadInput:
    return BadInput(f"row {row.number} may be labels or data; give --header if it is labels, or else --no-header")


def _heads_words(top: Row, body: Sequence[Row], width: int, numeric: list[int]) -> bool:
    """The name of a variable is not one of its levels."""
    recurs = [
        any(row.at(place) == cell for row in body if row.cells != top.cells) for place, cell in enumerate(top.cells)
    ]
    if any(recurs) and not all(recurs):
        raise _ask_header(top)
    return not any(recurs)


def _heads_numbers(top: Row, body: Sequence[Row], width: int, numeric: list[int]) -> bool:
    """Whether a first row with numbers in it is a row of labels, such as years or grades."""
    if not body:
        return False
    left = min(next(place for place, cell in enumerate(row.cells) if cell != "") for row in body[:_HEAD])
    corner, is_short = top.at(left), len(top.cells) == width - 1
    names = [cell for cell in top.cells[left + (not is_short) :] if not says_total(cell)]
    if left not in numeric and is_short and is_number(corner):
        return True
    if any(isinstance(cell, str) and not is_missing(cell) and _CLASS.fullmatch(cell) for cell in map(top.at, numeric)):
        if corner != "" and str(top.at(width - 1))[:1] in "<≤" and is_number(top.at(width - 2)):
            raise _ask_header(top)  # classes rise, so this may be a suppressed count
        return True
    if left in numeric and corner == "" and not _is_monotone([row.at(left) for row in body]):
        raise _ask_header(top)  # it may be an empty cell of a diagonal
    if corner == "" or "\\" in str(corner) or (_is_monotone(names) and TWO_NAMES.fullmatch(str(corner))):
        return True
    if left in numeric and not is_number(corner) and not is_missing(corner) and _is_monotone(names):
        raise _ask_header(top)
    if left in numeric and body[1:] and _numbers_columns(top.cells, body[0].cells):
        raise _ask_header(top)
    if left in numeric or numeric != [*range(left + 1, width)] or not numeric[1:]:
        return False
    are_years = [
        all(YEAR.fullmatch(label(cell)) for cell in cells) for cells in (names, body[0].cells[left + 1 : left + 2])
    ]
    if _is_monotone(names) and are_years == [True, False]:
        return True
    if len({*names}) == len(names) and body[1:]:
        raise _ask_header(top)
    return False


def _numbers_columns(top: Sequence[Cell], below: Sequence[Cell]) -> bool:
    """Whether a row of a bare grid is years, or the 0, 1, ... that pandas writes over columns without names."""
    years = [all(YEAR.fullmatch(label(cell)) for cell in cells) for cells in (top, below)]
    return bool(top[1:]) and (years == [True, False] or [*map(label, top)] == [*map(str, range(len(top)))])


def _is_monotone(cells: Sequence[Cell]) -> bool:
    try:
        values = [float(str(cell).replace(",", ".")) for cell in cells if not says_total(cell) and cell != ""]
    except ValueError:
        return False
    return values in (sorted({*values}), sorted({*values}, reverse=True))


def from_columns(table: Columns, choices: Choices) -> Crosstab:
    chosen = None if choices.column is None else table.named(choices.column)
    variables = [table.named(name) for name in choices.variables]
    if chosen in variables or (choices.layout == "grid" and (chosen or variables)):
        raise BadInput("--column and --variable name different columns, and neither goes with a grid")
    table = _without(table, [c for c in table.columns[1:] if _is_aside(c) and c not in (chosen, *variables)])
    table = _labels_first(table) if not (chosen or variables or choices.layout == "columns") else table
    first, *rest = table.columns
    if rest and _only_numbers_rows(first) and not rest[0].is_numeric and first not in (chosen, *variables):
        table = _without(table, [first])
    if choices.layout == "grid" or not (choices.layout or chosen or variables or _is_long(table, choices)):
        for column in table.columns[1:] if choices.layout is None else ():
            if column.plain and column.is_index and column.is_consecutive and column.cells[1:]:
                raise BadInput(f"column {column} seems to number the rows; remove it, or give --layout grid")
        return grid_of(table, _has_row_labels(table) if choices.row_labels is None else choices.row_labels, choices)
    others = [column for column in table.columns if column not in variables]
    counted = chosen or _count_column(others, choices.layout is not None or bool(variables))
    if variables:
        return tally_of(table, variables, counted)
    table = _without(table, [column for column in others if column is not counted and _only_numbers_rows(column)])
    variables = [column for column in table.columns if column is not counted]
    if counted and counted.cells[3:] and counted.is_consecutive and counted is table.columns[0] and not chosen:
        raise BadInput(f"column {counted} runs 1, 2, 3, ..., and may only number the rows; remove it, or give --column")
    for column in variables:
        if column.is_numeric and is_share(column.name or ""):
            raise BadInput(f"column {column} seems to hold percentages; name the variables, each with --variable")
        if len({*column.cells}) < len(column.cells) or not variables[1:]:
            continue
        if not counted and not choices.layout:
            raise BadInput(
                f"no column holds plain counts, and column {column} differs in every row; give --layout grid to see "
                "which count is at fault, or, if a row is one observation, name the variables, each with --variable"
            )
        if variables[2:] and column.cells[4:]:
            raise BadInput(f"column {column} differs in every row; name the variables, each with --variable")
    return tally_of(table, variables, counted)


def _without(table: Columns, columns: list[Column]) -> Columns:
    notes = (f"Left out: column {listed(columns)}.",) * bool(columns)
    kept = tuple(column for column in table.columns if column not in columns)
    return replace(table, columns=kept, notes=table.notes + notes) if kept else table


def _labels_first(table: Columns) -> Columns:
    """A grid may have its labels on the right."""
    *numeric, last = table.columns
    is_labels = _is_distinct(last) and not any(is_number(cell) or is_missing(cell) for cell in last.cells)
    if is_labels and numeric[1:] and all(c.is_numeric and not c.is_index and not _is_counted(c) for c in numeric):
        return replace(table, columns=(last, *numeric))
    return table


def _is_aside(column: Column) -> bool:
    """Remarks or percentages."""
    filled = [str(cell) for cell in column.cells if cell != ""]
    if is_share(column.name or ""):
        return all(is_number(cell.rstrip(" %")) for cell in filled) and not all(map(str.isdigit, filled))
    if column.name:
        return bool(_REMARK.fullmatch(column.plain)) and not column.is_numeric
    return not column.is_numeric and 2 * len(filled) < len(column.cells) and not all(map(is_missing, filled))


def _is_distinct(column: Column) -> bool:
    filled = [cell for cell in column.cells if cell != ""]
    return len({*filled}) == len(filled)


def _only_numbers_rows(column: Column) -> bool:
    return column.is_index and _is_distinct(column) and bool(column.cells[1:])


def _is_counted(column: Column) -> bool:
    return bool(COUNTED.fullmatch(column.plain)) and any(map(is_number, column.cells))


def _is_long(table: Columns, choices: Choices) -> bool:
    first, *rest = table.columns
    texts = [column for column in rest if not column.is_numeric and not all(map(is_missing, column.cells))]
    counted = [column for column in table.columns if _is_counted(column)]
    surely = [column for column in counted if column.plain not in ("n", "total")]
    if rest[1:] and not first.is_numeric and _is_distinct(first) and all(column.is_numeric for column in rest):
        return False  # in long form the first variable would repeat
    if not rest or (surely and len(counted) == 1):
        return bool(rest) or not first.is_numeric
    if texts:  # in a grid, they are faulty counts
        return not (_is_distinct(first) and len(rest) > len(texts) + 1 and not counted and not first.is_index)
    if not first.is_numeric:
        return not rest[1:] or (len(counted) == 1 and not _is_distinct(first))
    keys = [*zip(*(column.cells for column in table.columns[:-1]), strict=True)]
    sizes = [len({*column.cells}) for column in table.columns[:-1]]
    if len(counted) == 1 and not _is_distinct(first):
        return True
    is_crossed = sizes[1:] and min(sizes) > 1 and prod(sizes) == len({*keys}) == len(keys)
    is_tall = len(keys) > 2 * len(table.columns) and not _is_distinct(first) and first.name is not None
    is_tall = is_tall or (len(keys) > len(sizes) + 2 and all(2 * len({*c.cells}) <= len(keys) for c in table.columns))
    if is_crossed or is_tall or (len(keys) > _FEW and first.is_index and first.name and choices.row_labels is None):
        raise BadInput(
            "it holds only numbers, which can be read in two ways; give --layout grid if they are counts, or "
            "--layout columns if each column is a variable, with --column for a column of counts"
        )
    return False


def _has_row_labels(table: Columns) -> bool:
    first = table.columns[0]
    words = [str(cell) for cell in first.cells if not is_number(cell) and not is_missing(cell)]
    if not first.is_numeric or first.name == "" or first.plain == "year" or TWO_NAMES.fullmatch(first.name or ""):
        return True
    if first.name is not None and words and all(map(_CLASS.fullmatch, words)):
        return True
    if first.name is not None and table.columns[2:] and all(is_number(c.name or "") for c in table.columns[1:-1]):
        return not is_number(first.name)
    may_be = _is_distinct(first) if first.name is not None else first.is_consecutive and bool(first.cells[2:])
    if may_be and (table.columns[2:] or (first.cells[2:] and first.name and _is_monotone(first.cells))):
        raise BadInput(
            f"column {first} may be labels or counts; give --row-labels if it is labels, or else --no-row-labels"
        )
    return False


def _count_column(columns: list[Column], is_stated: bool) -> Column | None:
    named = [column for column in columns if _is_counted(column)]
    if named[1:]:
        raise BadInput(f"the columns {listed(named)} may all hold the counts; choose one with --column")
    numeric = [column for column in columns if column.is_numeric and not _only_numbers_rows(column)]
    if named or not numeric or is_stated:
        return next(iter(named), None)
    keys = [*zip(*(column.cells for column in columns if not column.is_numeric), strict=True)]
    if numeric == columns[-1:] and len({*keys}) == len(keys):
        return numeric[0]
    raise BadInput(
        f"column {listed(numeric)} may hold counts or levels; name the counts with --column, "
        "or give --layout columns if each row is one observation"
    )
