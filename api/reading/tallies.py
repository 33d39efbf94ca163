"""Columns as one variable each, with a row for each observation or for each cell and its count."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from string import ascii_uppercase

from finetti.reading.columns import Column, Columns
from finetti.reading.crosstabs import Crosstab, within_limit
from finetti.reading.headers import starts_alone
from finetti.reading.sheets import listed
from finetti.reading.vocabulary import is_missing, is_only_total, label, lookalikes, says_total
from finetti.symbolic.errors import BadInput

Record = tuple[str, ...]

_FEW = 5  # observations, among which a level comes once by chance


def tally_of(table: Columns, variables: Sequence[Column], counted: Column | None) -> Crosstab:
    if not variables:
        raise BadInput("it has counts, and no variable")
    rows = variables[0].rows
    records = [*zip(*map(_labelled, variables), strict=True)]
    counts = counted.counts() if counted else [1] * len(records)
    header = tuple(column.name for column in variables)
    skipped = _totals(records, counts, rows) if counted else set()
    places_of_totals = listed(sorted({rows[place] for place in skipped}))
    notes = [f"Left out: totals in row {places_of_totals}."] * bool(skipped)
    tally: Counter[Record] = Counter()
    for place, (record, count) in enumerate(zip(records, counts, strict=True)):
        if place not in skipped:
            if "" in record:
                raise BadInput(f"row {rows[place]}, column {variables[record.index('')]}: the level is missing")
            if record == header or (not counted and record[1:] and place == len(rows) - 1 and is_only_total(record[0])):
                raise BadInput(f"row {rows[place]} seems to be a header or a total, and not data; remove it")
            tally[record] += count
    if counted and (repeats := len(records) - len(skipped) - len(tally)):
        notes.append(f"Rows of the same cell were added up ({repeats} repeats).")
    labels = tuple(_levels(column, [record[axis] for record in tally]) for axis, column in enumerate(variables))
    if header[1:] and all(name in levels for name, levels in zip(header, labels, strict=True)):
        raise BadInput("each header is also a level below it; if the first row is data, give --no-header")
    if (
        header[1:]
        and header[0] is not None
        and not counted
        and len(records) > _FEW
        and all(starts_alone(column.cells) for column in variables)
    ):
        raise BadInput(f"row {rows[0]} may be a second header; remove one, or move it down if it is data")
    within_limit([*map(len, labels)])
    for column, levels in zip(variables, labels, strict=True):
        if gap := next(filter(is_missing, set(levels) - {"None", "none"}), None):
            notes.append(f"{gap} is a level of column {column}. Remove those rows if it marks a gap.")
    names = tuple(column.name or letter for column, letter in zip(variables, ascii_uppercase, strict=False))
    if len({*names}) < len(names):
        raise BadInput(f"two of the columns {listed(variables)} have the same name")
    places = [{level: place for place, level in enumerate(levels)} for levels in labels]
    cells = {tuple(map(dict.__getitem__, places, record)): count for record, count in tally.items()}
    each = f"counts in column {counted}" if counted else "a row for each observation"
    return Crosstab(
        names, labels, cells, f"the variables {listed(variables)}, with {each}", notes=(*table.notes, *notes)
    )


def _labelled(column: Column) -> list[str]:
    known = {cell: label(cell) for cell in {*column.cells}}
    return [known[cell] for cell in column.cells]


def _levels(column: Column, seen: list[str]) -> tuple[str, ...]:
    """Numbers in rising order, and words in the order in which they come."""
    levels = dict.fromkeys(seen)
    if alike := lookalikes(levels):
        raise BadInput(
            f"column {column} has both {alike[0]!r} and {alike[1]!r}; spell them alike, or further apart if they differ"
        )
    are_numbers = all(re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", level) for level in levels)
    return tuple(sorted(levels, key=Decimal) if are_numbers else levels)


def _totals(records: Sequence[Record], counts: Sequence[int], rows: Sequence[int]) -> set[int]:
    """A total has the sum of the rows that share its other labels, or of those since the last total."""
    words = {name for name in {name for record in records for name in record} if says_total(name)}
    called = {place for place, record in enumerate(records) if not words.isdisjoint(record) or not any(record)}
    plain = [(record, counts[place]) for place, record in enumerate(records) if place not in called]
    levels = [{record[axis] for record, _ in plain} for axis in range(len(records[0]))] if called else []
    margins: dict[tuple[int, ...], Counter[Record]] = {}
    found, start = set(), 0
    for place in sorted(called):
        # A pivot table calls the subtotal of the level North "North Total".
        parts = (name.rpartition(" ")[0] if name in words else "" for name in records[place])
        record = tuple(
            part if part and part in known else name
            for part, name, known in zip(parts, records[place], levels, strict=True)
        )
        record = record if "" in record else records[place]
        axes = tuple(axis for axis, name in enumerate(record) if name and name not in words)
        if axes not in margins:
            margins[axes] = Counter()
            for other, count in plain:
                margins[axes][tuple(other[axis] for axis in axes)] += count
        expected = margins[axes][tuple(record[axis] for axis in axes)]
        if counts[place] == expected or ("" in record and counts[place] == sum(counts[start:place])):
            found.add(place)
        elif "" in record or any(map(is_only_total, record)):
            raise BadInput(f"row {rows[place]} seems to be a total, but the others add up to {expected}")
        start = place + 1
    kept = {name for place in called - found for name in records[place]} & words  # such as "total loss"
    return {place for place in found if kept.isdisjoint(records[place])}
