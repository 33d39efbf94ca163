"""Which kind of contingency table a file or a container holds. What is ambiguous is asked, not guessed."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from math import prod
from string import ascii_uppercase
from typing import Any

from finetti.reading.columns import Column, Columns, table_from
from finetti.reading.crosstabs import Choices, Crosstab, numbered, within_limit
from finetti.reading.frames import columns_of, native, sheet_of
from finetti.reading.grid_headers import CLASS, header_of, is_monotone
from finetti.reading.grids import grid_of
from finetti.reading.headers import headed, is_timeline
from finetti.reading.numerals import count, is_number
from finetti.reading.sheets import Sheet, cleaned, listed
from finetti.reading.sources import Source
from finetti.reading.tallies import tally_of
from finetti.reading.vocabulary import COUNTED, TWO_NAMES, are_years, is_missing, is_share
from finetti.reading.wide import carried_down, may_be_level, stub_of, wide_of
from finetti.symbolic.errors import BadInput

_FEW = 12  # rows, which are too few to be one observation each
_REMARK = re.compile(r"notes?|comments?|remarks?")


def read_table(source: Source, choices: Choices) -> Crosstab:
    if source.is_file:
        return from_sheet(source.cells(), choices)
    data = source.data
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
        return from_sheet(sheet_of(rows), choices)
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
    table = columns_of(frame)
    if frame.columns.nlevels > 1 or frame.index.nlevels > 1:
        return from_columns(table, choices)
    has_index = len(table.columns) > frame.shape[1]
    is_crosstab = has_index and frame.index.name is not None and frame.columns.name is not None
    if choices.layout is None and (is_crosstab or type(frame.columns).__name__ == "RangeIndex"):
        choices = replace(choices, layout="grid" if all(c.is_numeric for c in table.columns[has_index:]) else None)
    if choices.row_labels is None and (has_index or table.columns[0].is_numeric):
        choices = replace(choices, row_labels=has_index or (False if choices.layout == "grid" else None))
    found = from_columns(table, choices)
    if is_crosstab and len(found.variables) == 2 and frame.index.name != frame.columns.name:
        return replace(found, variables=(str(frame.index.name), str(frame.columns.name)))
    return found


def from_sheet(sheet: Sheet, choices: Choices) -> Crosstab:
    sheet = sheet if choices.header is False else headed(sheet)
    start, has_header = (0, True) if sheet.heading else header_of(sheet.rows, choices.header)
    return from_columns(table_from(sheet, start, has_header), choices)


def from_columns(table: Columns, choices: Choices) -> Crosstab:
    table = carried_down(table)
    chosen = None if choices.column is None else table.named(choices.column)
    variables = [table.named(name) for name in choices.variables]
    if chosen in variables or (choices.layout == "grid" and (chosen or variables)):
        raise BadInput("--column and --variable name different columns, and neither goes with a grid")
    table = _without(table, [c for c in table.columns[1:] if _is_aside(c) and c not in (chosen, *variables)])
    table = _labels_first(table) if not (chosen or variables or choices.layout == "columns") else table
    first, *rest = table.columns
    if rest and _only_numbers_rows(first) and not rest[0].is_numeric and first not in (chosen, *variables):
        table = _without(table, [first])
    if not (chosen or variables or choices.layout == "columns") and (size := stub_of(table, choices)):
        _refuse_labels(table, size, choices)
        return wide_of(table, size, choices)
    if choices.layout == "grid" or not (choices.layout or chosen or variables or _is_long(table, choices)):
        _refuse_labels(table, 1, choices)
        return grid_of(table, _has_row_labels(table) if choices.row_labels is None else choices.row_labels, choices)
    others = [column for column in table.columns if column not in variables]
    counted = chosen or _count_column(others, choices.layout is not None or bool(variables))
    if variables:
        return tally_of(table, variables, counted)
    table = _without(table, [column for column in others if column is not counted and _only_numbers_rows(column)])
    variables = [column for column in table.columns if column is not counted]
    if counted and counted.cells[3:] and counted.is_consecutive and counted is table.columns[0] and not chosen:
        raise BadInput(f"column {counted} runs 1, 2, 3, ..., and may only number the rows; remove it, or give --column")
    for place, column in enumerate(variables):
        if column.is_numeric and is_share(column.name or ""):
            raise BadInput(f"column {column} seems to hold percentages; name the variables, each with --variable")
        if column.is_numeric and counted and place > 1 and not choices.layout and _tell_apart(variables[:place]):
            raise BadInput(
                f"column {column} may hold counts, as column {counted} does; give --layout grid if it does, "
                "or else name the variables, each with --variable"
            )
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


def _refuse_labels(table: Columns, stub: int, choices: Choices) -> None:
    """Row numbers and years, among what would be the counts of a grid."""
    values = table.columns[stub:]
    for column in values if choices.layout is None else ():
        if column.plain == "no" and any(other.plain == "yes" for other in table.columns):
            continue
        if column.plain and column.is_index and column.is_consecutive and column.cells[1:]:
            raise BadInput(f"column {column} seems to number the rows; remove it, or give --layout grid")
        if column.holds_years and table.is_typed and not all(other.holds_years for other in values):
            raise BadInput(f"column {column} seems to hold years; remove it, or give --layout grid if it counts")


def _tell_apart(columns: list[Column]) -> bool:
    """Whether no two rows have the same labels in them, so that a further variable would say nothing."""
    return len({*zip(*(column.cells for column in columns), strict=True)}) == len(columns[0].cells)


def _without(table: Columns, columns: list[Column]) -> Columns:
    notes = (f"Left out: column {listed(columns)}.",) * bool(columns)
    kept = tuple(column for column in table.columns if column not in columns)
    return replace(table, columns=kept, notes=table.notes + notes) if kept else table


def _labels_first(table: Columns) -> Columns:
    """A grid may have its labels on the right."""
    *numeric, last = table.columns
    is_labels = last.is_distinct and not any(is_number(cell) or is_missing(cell) for cell in last.cells)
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


def _only_numbers_rows(column: Column) -> bool:
    is_index = column.is_index or (column.name == "" and column.place == 1 and column.is_numeric)
    return is_index and column.is_distinct and bool(column.cells[1:])


def _is_counted(column: Column) -> bool:
    return bool(COUNTED.fullmatch(column.plain)) and any(map(is_number, column.cells))


def _is_long(table: Columns, choices: Choices) -> bool:
    first, *rest = table.columns
    if rest[1:] and rest[-2].is_stub:
        return True
    texts = [column for column in rest if column.has_words]
    counted = [column for column in table.columns if _is_counted(column)]
    surely = [column for column in counted if column.plain not in ("n", "total")]
    if rest[1:] and not first.is_numeric and first.is_distinct and all(column.is_numeric for column in rest):
        return False  # in long form the first variable would repeat
    if not rest or (surely and len(counted) == 1):
        return bool(rest) or not first.is_numeric
    if texts:  # in a grid, they are faulty counts
        return not (first.is_distinct and len(rest) > len(texts) + 1 and not counted and not first.is_index)
    if not first.is_numeric:
        return not rest[1:] or (len(counted) == 1 and not first.is_distinct)
    keys = [*zip(*(column.cells for column in table.columns[:-1]), strict=True)]
    sizes = [len({*column.cells}) for column in table.columns[:-1]]
    if len(counted) == 1 and not first.is_distinct:
        return True
    is_crossed = sizes[1:] and min(sizes) > 1 and prod(sizes) == len({*keys}) == len(keys)
    if not is_crossed and rest[2:] and first.name and choices.row_labels is None and may_be_level(table.columns, 1):
        raise BadInput(
            f"the columns {first} and {rest[0]} may be labels or counts; give --row-labels if they are labels, "
            "or else --no-row-labels"
        )
    is_tall = len(keys) > 2 * len(table.columns) and not first.is_distinct and first.name is not None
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
    if not first.is_numeric or first.is_stub or first.name == "" or TWO_NAMES.fullmatch(first.name or ""):
        return True
    others = [cell for column in table.columns[1:] for cell in column.cells[:1]]
    years = [*filter(is_number, first.cells)]
    is_dated = bool(first.name) and is_timeline(years) and is_monotone(first.cells) and not are_years(others[:1])
    if first.plain in ("year", "row labels") or (is_dated and years[2:]):
        return True
    if first.name is not None and words and all(map(CLASS.fullmatch, words)):
        return True
    if first.name is not None and table.columns[2:] and all(is_number(c.name or "") for c in table.columns[1:-1]):
        return not is_number(first.name)
    may_be = first.is_distinct if first.name is not None else first.is_consecutive and bool(first.cells[2:])
    is_ordered = (is_dated and years[1:]) or (first.cells[2:] and first.name and is_monotone(first.cells))
    if may_be and (table.columns[2:] or is_ordered):
        raise BadInput(
            f"column {first} may be labels or counts; give --row-labels if it is labels, or else --no-row-labels"
        )
    return False


def _count_column(columns: list[Column], is_stated: bool) -> Column | None:
    named = [column for column in columns if _is_counted(column)]
    if named[1:]:
        raise BadInput(f"the columns {listed(named)} may all hold the counts; choose one with --column")
    numeric = [column for column in columns if column.is_numeric and not (column.is_stub or _only_numbers_rows(column))]
    if named or not numeric or is_stated:
        return next(iter(named), None)
    if numeric == columns[-1:] and (not columns[1:] or _tell_apart(columns[:-1])):
        return numeric[0]
    raise BadInput(
        f"column {listed(numeric)} may hold counts or levels; name the counts with --column, "
        "or give --layout columns if each row is one observation" + ", or --layout grid" * bool(numeric[1:])
    )
