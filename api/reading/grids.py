"""Columns as a two-way grid of counts."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from finetti.reading.columns import Column, Columns, is_missing, plain_name, says_total
from finetti.reading.crosstabs import Choices, Crosstab, Place, label, numbered, within_limit
from finetti.reading.numerals import decimal_mark
from finetti.symbolic.errors import BadInput

Line = Sequence[int | None]  # a row or a column, with None where it is empty

_SHARE = re.compile(r"(.* )?(percent|percentage|pct|share|proportion|prop)( .*)?")
TWO_NAMES = re.compile(r"(.*[^\W\d].*?) ?(?:[\\/×]| by | vs\.? ) ?(.*[^\W\d].*)")  # as in Hair \ Eye


def grid_of(table: Columns, has_labels: bool, choices: Choices) -> Crosstab:
    side, columns = (table.columns[0], table.columns[1:]) if has_labels else (None, table.columns)
    if not columns:
        raise BadInput("it has labels, and no counts")
    rows = columns[0].rows
    within_limit((len(rows), len(columns)))
    mark = columns[0].mark or decimal_mark([cell for column in columns for cell in column.cells], columns[0].delimiter)
    down = [counts_or_gaps(replace(column, mark=mark)) for column in columns]
    row_labels = [*map(label, side.cells)] if side else None
    column_labels = None if columns[0].name is None else [label(column.name or "") for column in columns]
    row_names, column_names = [f"row {row}" for row in rows], [f"column {column}" for column in columns]
    guess = choices.totals if table.is_typed or choices.totals else False
    kept_rows, kept_columns = without_totals(down, row_labels, column_labels, row_names, column_names, guess)
    if choices.totals is None:
        _refuse_summaries([*zip(*down, strict=True)], kept_rows, row_labels, row_names)
        _refuse_summaries(down, kept_columns, column_labels, column_names)
    totals = [name for place, name in enumerate(row_names) if place not in kept_rows]
    totals += [name for place, name in enumerate(column_names) if place not in kept_columns]
    counts: dict[Place, int] = {}
    gaps: dict[Place, str] = {}
    for i, row in enumerate(kept_rows):
        for j, column in enumerate(kept_columns):
            if (count := down[column][row]) is not None:
                counts[i, j] = count
            else:
                cell = columns[column].cells[row]
                fault = "the count is missing, or the row is too short" if cell == "" else f"{cell!r} is not a count"
                gaps[i, j] = f"{row_names[row]}, {column_names[column]}: {fault}; write 0 for none"
    labels = _labels(row_labels, kept_rows, row_names), _labels(column_labels, kept_columns, column_names)
    corner = (side and side.name) or "row"
    variables = (names[1], names[2]) if (names := TWO_NAMES.fullmatch(corner)) else (corner, "column")
    return Crosstab(
        variables if variables[0] != variables[1] else ("row", "column"),
        labels,
        counts,
        f"a grid of {len(kept_rows)} rows and {len(kept_columns)} columns",
        bool(row_labels and column_labels),
        gaps,
        table.notes + (f"Left out as totals: {', '.join(totals)}.",) * bool(totals),
    )


def _refuse_summaries(lines: Sequence[Line], kept: dict[int, None], labels: list[str] | None, names: list[str]) -> None:
    for place in kept if labels else ():
        name, others = (labels or [])[place], [lines[other] for other in kept if other != place]
        if plain_name(name) in ("n", "size", "sample size") and others and _is_largest(lines[place], others):
            raise BadInput(
                f"{names[place]} may be the size of each group; replace it by the count of the other outcome, "
                "or give --no-totals if it is a level"
            )
        if is_share(name):
            raise BadInput(f"{names[place]} seems to hold percentages; remove it, or give --no-totals if it is a level")


def is_share(name: str) -> bool:
    """A level such as 5% or <10 % has a number in it."""
    return not re.search(r"\d", name) and ("%" in name or bool(_SHARE.fullmatch(plain_name(name))))


def counts_or_gaps(column: Column) -> Line:
    known = replace(column, cells=tuple(0 if is_missing(cell) else cell for cell in column.cells)).counts()
    return [None if is_missing(cell) else count for cell, count in zip(column.cells, known, strict=True)]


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
) -> tuple[dict[int, None], dict[int, None]]:
    """The places of the other rows and columns, in order. `unlabelled` tells if a last sum is a total unannounced."""
    across = [*zip(*down, strict=True)]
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
    found, start = set(), 0
    for place in sorted(called):
        line = lines[place]
        if is_sum(line, plain) or is_sum(line, lines[start:place]) or not any(map(_is_given, line)):
            found.add(place)
            start = place + 1
        elif labels[place] and (is_only_total(labels[place]) or _is_largest(line, plain)):
            raise BadInput(
                f"{names[place]} seems to be a total, but it is not the sum of the others; "
                "mend or remove it, or rename it if it is a level"
            )
    return found


def _is_given(count: int | None) -> bool:
    return count is not None


def _is_largest(line: Line, others: Sequence[Line]) -> bool:
    return all((mine or 0) >= (theirs or 0) for other in others for mine, theirs in zip(line, other, strict=True))


def is_only_total(name: str) -> bool:
    return bool(re.fullmatch(r"(grand |row |column |sub ?)?(totals?|sum)", plain_name(name)))
