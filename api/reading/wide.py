"""A grid of three or more variables: several columns of labels, several rows of them, or both."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from math import prod

from finetti.reading.columns import Column, Columns
from finetti.reading.crosstabs import Choices, Crosstab
from finetti.reading.grids import Line, counted_down, gap, grid_of, refuse_summaries, without_totals
from finetti.reading.headers import labelling
from finetti.reading.numerals import Cell, is_number
from finetti.reading.sheets import MAX_CELLS, listed, within
from finetti.reading.tallies import tally_of
from finetti.reading.vocabulary import COUNTED, is_missing, label, says_total
from finetti.symbolic.errors import BadInput


def carried_down(table: Columns) -> Columns:
    """A label that is written once for each group of rows, as in a pivot table, belongs to each row of the group.

    That is so only if no group comes twice, and no two rows then have the same labels. Else the gap is a fault.
    """
    size = _words(table.columns)
    size += size < 2 and may_be_level(table.columns, size)
    stub = table.columns[:size]
    if size < 2 or size == len(table.columns) or not any("" in column.cells for column in stub[:-1]):
        return table
    records: list[tuple[object, ...]] = []
    groups: set[tuple[object, ...]] = set()
    for record in zip(*(column.cells for column in stub), strict=True):
        depth = next((place for place, cell in enumerate(record) if cell != ""), 0)
        if depth and not records:
            return table
        records.append((*records[-1][:depth], *record[depth:]) if depth else record)
        if (group := records[-1][: depth + 1]) in groups and not any(map(says_total, record)):
            return table
        groups.update(records[-1][: place + 1] for place in range(len(group) - 1, size))
    columns = [replace(column, cells=cells) for column, cells in zip(stub, zip(*records, strict=True), strict=True)]
    return replace(table, columns=(*columns, *table.columns[size:]))


def _words(columns: Sequence[Column]) -> int:
    """How many columns surely hold labels: by the header's shape, by their words, or by numbers over all the others."""
    if known := sum(column.is_stub for column in columns):
        return known
    named = next((place for place, column in enumerate(columns) if is_number(column.name or "")), len(columns))
    if columns[named + 1 :] and all(is_number(c.name or "") or says_total(c.name or "") for c in columns[named:]):
        return labelling([c.name or "" for c in columns[:named]], [c.cells for c in columns[:named]])
    return max((place + 1 for place, column in enumerate(columns) if column.has_words), default=0)


def may_be_level(columns: Sequence[Column], size: int) -> bool:
    """Whether the first column of numbers takes the same few values in each group of the labels before it."""
    if not size or not columns[size + 1 :]:
        return False
    groups = {cell for cell in columns[size - 1].cells if cell != "" and not says_total(cell)}
    levels = [cell for cell in columns[size].cells if is_number(cell)]
    above: Iterator[Cell] = accumulate(columns[size - 1].cells, lambda group, cell: group if cell == "" else cell)
    pairs = {pair for pair in zip(above, columns[size].cells, strict=True) if is_number(pair[1])}
    return min(len(groups), len({*levels})) > 1 and len(groups) * len({*levels}) == len(levels) == len(pairs)


def stub_of(table: Columns, choices: Choices) -> int:
    """How many columns label the rows of a wide table, and 0 for any other table."""
    columns, size = table.columns, _words(table.columns) or int(bool(choices.row_labels))
    if any(column.levels for column in columns):
        return size
    size += size == 1 and not columns[0].is_stub and may_be_level(columns, size)
    stub, values = columns[:size], columns[size:]
    if size < 2 or not values[1:] or not all(column.is_numeric for column in values):
        return 0
    is_sure = choices.layout == "grid" or bool(choices.row_labels) or stub[-1].is_stub
    if not is_sure and any(COUNTED.fullmatch(column.plain) and column.plain != "total" for column in values):
        return 0
    records = [record for record in zip(*(column.cells for column in stub), strict=True) if "" not in record]
    if len({*records}) < len(records) or not records:
        return 0
    sizes = [len({*cells}) for cells in zip(*records, strict=True)]
    if is_sure or sizes[0] == 1 or (max(sizes) < len(records) and prod(sizes) <= 2 * len(records)):
        if stub[0].name is None and choices.header is None:
            raise BadInput(f"row {stub[0].rows[0]} may be labels or data; give --header, or else --no-header")
        return size
    return 0


def wide_of(table: Columns, size: int, choices: Choices) -> Crosstab:
    """Each count becomes a row of a long table, where totals and subtotals of any variable are known."""
    stub, values = [*table.columns[:size]], table.columns[size:]
    if not stub or not values:
        raise BadInput("a table with several rows of labels needs a column of labels too, and counts")
    within(len(values) * len(values[0].cells), MAX_CELLS // 5, "counts")
    notes = []
    if stub[1:] and len({cell for cell in stub[0].cells if cell != "" and not says_total(cell)}) == 1:
        first, second, *rest = stub  # as SPSS writes the name of the rows
        cells = tuple(own if own != "" else name for own, name in zip(second.cells, first.cells, strict=True))
        stub = [replace(second, name=second.name or str(first.cells[0]), cells=cells), *rest]
        notes.append(f"Left out: column {first}.")
    elif stub[1:] and (own := [column for column in stub if column.is_distinct and "" not in column.cells[:-1]]):
        notes.append(f"Left out: column {listed([column for column in stub if column is not own[-1]])}.")
        stub = own[-1:]
    table = replace(table, notes=(*table.notes, *notes))
    if not stub[1:] and not values[0].levels:
        return grid_of(replace(table, columns=(*stub, *values)), True, choices)
    down, names = counted_down(values), [f"column {column}" for column in values]
    if not values[0].levels:
        labels, rows = [label(column.name or "") for column in values], [f"row {row}" for row in values[0].rows]
        guess = choices.totals if table.is_typed or choices.totals else False
        kept = without_totals(down, None, labels if values[0].name is not None else None, rows, names, guess, False)[1]
        if choices.totals is None:
            refuse_summaries(down, kept, labels, names)
        totals = ", ".join(name for place, name in enumerate(names) if place not in kept)
        table = replace(table, notes=table.notes + (f"Left out as totals: {totals}.",) * bool(totals))
        values, down = tuple(values[place] for place in kept), [down[place] for place in kept]
    return _melted(table, stub, values, down)


def _melted(table: Columns, stub: Sequence[Column], values: Sequence[Column], down: Sequence[Line]) -> Crosstab:
    levels = [column.levels or (label(column.name or column.place),) for column in values]
    across = [*table.across] if len(table.across) == len(levels[0]) else [""]
    across = [name or ("column" + f" {axis + 1}" * bool(across[1:])) for axis, name in enumerate(across)]
    cells = [(i, j) for i in range(len(stub[0].cells)) for j in range(len(values))]
    rows = tuple(stub[0].rows[i] for i, _ in cells)
    variables = [replace(column, cells=tuple(column.cells[i] for i, _ in cells), rows=rows) for column in stub]
    variables += [Column(name, 0, tuple(levels[j][axis] for _, j in cells), rows) for axis, name in enumerate(across)]
    found = tally_of(table, variables, Column("count", 0, tuple(down[j][i] or 0 for i, j in cells), rows))
    gaps, places = {}, [{name: place for place, name in enumerate(labels)} for labels in found.labels]
    for i, j in cells:
        if down[j][i] is None and is_missing(values[j].cells[i]):
            record = (*(label(column.cells[i]) for column in stub), *levels[j])
            if all(name in known for name, known in zip(record, places, strict=True)):
                gaps[tuple(map(dict.__getitem__, places, record))] = gap(values[j], i)
    description = f"a grid with {listed(variables[: len(stub)])} down and {listed(variables[len(stub) :])} across"
    return replace(found, description=description, gaps=gaps)
