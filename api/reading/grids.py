"""Columns as a two-way grid of counts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from finetti.reading.columns import Column, Columns
from finetti.reading.crosstabs import Choices, Crosstab, Place, numbered, within_limit
from finetti.reading.numerals import decimal_mark
from finetti.reading.vocabulary import TWO_NAMES, is_missing, is_only_total, is_share, label, plain_name, says_total
from finetti.symbolic.errors import BadInput

Line = Sequence[int | None]  # a row or a column, with None where it is empty


def grid_of(table: Columns, has_labels: bool, choices: Choices) -> Crosstab:
    side, columns = (table.columns[0], table.columns[1:]) if has_labels else (None, table.columns)
    if not columns:
        raise BadInput("it has labels, and no counts")
    rows = columns[0].rows
    within_limit((len(rows), len(columns)))
    down = counted_down(columns)
    row_labels = [*map(label, side.cells)] if side else None
    column_labels = None if columns[0].name is None else [label(column.name or "") for column in columns]
    row_names, column_names = [f"row {row}" for row in rows], [f"column {column}" for column in columns]
    guess = choices.totals if table.is_typed or choices.totals else False
    kept_rows, kept_columns = without_totals(down, row_labels, column_labels, row_names, column_names, guess)
    if choices.totals is None:
        refuse_summaries([*zip(*down, strict=True)], kept_rows, row_labels, row_names)
        refuse_summaries(down, kept_columns, column_labels, column_names)
    totals = [name for place, name in enumerate(row_names) if place not in kept_rows]
    totals += [name for place, name in enumerate(column_names) if place not in kept_columns]
    counts: dict[Place, int] = {}
    gaps: dict[Place, str] = {}
    for i, row in enumerate(kept_rows):
        for j, column in enumerate(kept_columns):
            if (count := down[column][row]) is not None:
                counts[i, j] = count
            else:
                gaps[i, j] = gap(columns[column], row)
    labels = _labels(row_labels, kept_rows, row_names), _labels(column_labels, kept_columns, column_names)
    corner = (side and side.name) or "row"
    variables = (
        (names[1], names[2]) if (names := TWO_NAMES.fullmatch(corner)) else (corner, "".join(table.across) or "column")
    )
    return Crosstab(
        variables if variables[0] != variables[1] else ("row", "column"),
        labels,
        counts,
        f"a grid of {len(kept_rows)} rows and {len(kept_columns)} columns",
        bool(row_labels and column_labels),
        gaps,
        table.notes + (f"Left out as totals: {', '.join(totals)}.",) * bool(totals),
    )


def refuse_summaries(lines: Sequence[Line], kept: dict[int, None], labels: list[str] | None, names: list[str]) -> None:
    for place in kept if labels else ():
        name = (labels or [])[place]
        is_size = plain_name(name) in ("n", "size", "sample size") and len(kept) > 1
        if is_size and _is_largest(lines[place], (lines[other] for other in kept)):
            raise BadInput(
                f"{names[place]} may be the size of each group; replace it by the count of the other outcome, "
                "or give --no-totals if it is a level"
            )
        if is_share(name):
            raise BadInput(f"{names[place]} seems to hold percentages; remove it, or give --no-totals if it is a level")


def counted_down(columns: Sequence[Column]) -> list[Line]:
    """They share one decimal mark."""
    distinct = [{*column.cells} for column in columns]
    mark = columns[0].mark or decimal_mark(set().union(*distinct), columns[0].delimiter)
    down: list[Line] = []
    for column, cells in zip(columns, distinct, strict=True):
        if gaps := {*filter(is_missing, cells)}:
            known = replace(column, mark=mark, cells=tuple(0 if cell in gaps else cell for cell in column.cells))
            down.append([None if cell in gaps else n for cell, n in zip(column.cells, known.counts(), strict=True)])
        else:
            down.append(replace(column, mark=mark).counts())
    return down


def gap(column: Column, place: int) -> str:
    cell = column.cells[place]
    fault = "the count is missing, or the row is too short" if cell == "" else f"{cell!r} is not a count"
    return f"row {column.rows[place]}, column {column}: {fault}; write 0 for none"


def _labels(labels: list[str] | None, kept: dict[int, None], names: list[str]) -> tuple[str, ...]:
    if labels is None:
        return numbered(len(kept))
    times = Counter(labels[place] for place in kept)
    for place in reversed(kept):
        if not labels[place]:
            raise BadInput(f"{names[place]} has no label")
        if times[labels[place]] > 1:
            raise BadInput(f"{names[place]}: the label {labels[place]!r} comes twice, and a grid has each once")
    return tuple(labels[place] for place in kept)


def without_totals(
    down: Sequence[Line],
    row_labels: list[str] | None,
    column_labels: list[str] | None,
    row_names: list[str],
    column_names: list[str],
    unlabelled: bool | None,
    has_rows: bool = True,
) -> tuple[dict[int, None], dict[int, None]]:
    """The places of the other rows and columns, in order. `unlabelled` tells if a last sum is a total unannounced.

    Without `has_rows`, only the columns are looked at.
    """
    across = [*zip(*down, strict=True)] if has_rows else []
    sides = (across, row_labels, row_names), (down, column_labels, column_names)
    found = [_totals(lines, labels or [], names) for lines, labels, names in sides]
    for (lines, _, names), totals in zip(sides, found, strict=True):
        if totals or unlabelled is False or not lines[2:]:
            continue
        if (end := len(lines) - 1 if is_sum(lines[-1], lines[:-1]) else 0) == 0 and not is_sum(lines[0], lines[1:]):
            continue
        if unlabelled is None:
            raise BadInput(
                f"{names[end]} is the sum of the others; give --totals if it is a total, or else --no-totals"
            )
        totals.add(end)
    if unlabelled and not any(found):
        raise BadInput("no first or last row or column is the sum of the others; leave out --totals")
    rows, columns = (
        dict.fromkeys(place for place in range(len(lines)) if place not in totals)
        for lines, totals in zip((across, down), found, strict=True)
    )
    return rows, columns


def is_sum(line: Line, others: Sequence[Line]) -> bool:
    sums = (sum(other[place] or 0 for other in others) for place in range(len(line)))
    return bool(others) and any(line) and all(value in (None, total) for value, total in zip(line, sums, strict=True))


def _totals(lines: Sequence[Line], labels: list[str], names: list[str]) -> set[int]:
    """Totals and subtotals that are labelled so, or not at all. A level such as "total loss" is told by its counts."""
    called = {place for place, name in enumerate(labels) if says_total(name) or name in ("", "Σ", "∑")}
    plain = [line for place, line in enumerate(lines) if place not in called]
    whole = [[sum(filter(None, cells)) for cells in zip(*plain, strict=True)]] if called and plain else []
    largest = [[max(cell or 0 for cell in cells) for cells in zip(*plain, strict=True)]] if whole else []
    found, start = set(), 0
    for place in sorted(called):
        line = lines[place]
        if is_sum(line, whole) or _ends_part(line, lines, start, place) or not any(map(_is_given, line)):
            found.add(place)
            start = place + 1
        elif labels[place] and (is_only_total(labels[place]) or _is_largest(line, largest)):
            raise BadInput(
                f"{names[place]} seems to be a total, but it is not the sum of the others; "
                "mend or remove it, or rename it if it is a level"
            )
    return found


def _ends_part(line: Line, lines: Sequence[Line], start: int, end: int) -> bool:
    """Whether it is the sum of those from `start` to `end`. It stops once they exceed it, so the cost stays linear."""
    rest = [*line]
    for other in map(lines.__getitem__, range(end - 1, start - 1, -1)):
        rest = [None if value is None else value - (part or 0) for value, part in zip(rest, other, strict=True)]
        if any(value and value < 0 for value in rest):
            return False
    return start < end and any(line) and not any(rest)


def _is_given(count: int | None) -> bool:
    return count is not None


def _is_largest(line: Line, others: Iterable[Line]) -> bool:
    return all((mine or 0) >= (theirs or 0) for other in others for mine, theirs in zip(line, other, strict=True))
