"""Which individuals have which features: a matrix, a list of pairs, or counts with the number of individuals."""

import itertools
import re
from collections import Counter
from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from statistics import median_low
from typing import Any

from finetti.numeric.incidence.result import Layout
from finetti.numeric.species.spectrum import LARGEST, Spectrum
from finetti.reading import abundances
from finetti.reading.columns import Column, Columns, table_from, table_of
from finetti.reading.frames import columns_of, native, sheet_of
from finetti.reading.headers import HEAD
from finetti.reading.numerals import Cell, is_number
from finetti.reading.presences import (
    FEATURE,
    INDIVIDUAL,
    Choices,
    Incidence,
    from_matrix,
    has_zero,
    is_binary,
    names_rows,
    padded,
)
from finetti.reading.sheets import MAX_CELLS, Row, Sheet, listed
from finetti.reading.sources import Source
from finetti.reading.vocabulary import is_missing, is_only_total, label, slips
from finetti.symbolic.errors import BadInput

_HEADER = re.compile("|".join(f"({names.pattern})" for names in (abundances.HEADER, INDIVIDUAL, FEATURE)) + "|id")
_PRESENT = ("true", "yes", "y", "present", "x", "+", "✓", "wahr", "vrai", "verdadero", "ja", "oui")
_ABSENT = ("false", "no", "n", "absent", "falsch", "faux", "falso", "nein", "non")
_MARKS = dict.fromkeys(_PRESENT, 1) | dict.fromkeys(_ABSENT, 0)


def read_features(source: Source, choices: Choices) -> Incidence:
    with source.named():
        try:
            found = _from_sheet(source.cells(), choices) if source.is_file else _from_python(source.data, choices)
        except BadInput as error:
            raise BadInput(_reworded(str(error))) from None
        if not found.spectrum.k:
            raise BadInput("no individual has any feature, so there is no sample")
        if (most := found.spectrum.pairs[-1][0]) > found.n:
            raise BadInput(f"the count {most} is above the number of individuals, {found.n}")
        if found.spectrum.k > LARGEST:
            raise BadInput(f"the sample has {found.spectrum.k} features, and the limit is 10^12")
    return found


def _reworded(text: str) -> str:
    """The reader of counts speaks of species. A user's own header is in quotation marks, and stays."""
    return re.sub(r"\b(of|many) species\b", r"\1 features", re.sub(r"\b(a|the|per) species\b", r"\1 feature", text))


def _from_python(data: Any, choices: Choices) -> Incidence:
    if hasattr(data, "toarray"):
        if data.shape[0] * data.shape[-1] > MAX_CELLS:
            raise BadInput(f"it has more than {MAX_CELLS:,} cells, which is the limit; give the count of each feature")
        data = data.toarray()
    entries = [*data.values()] if isinstance(data, Mapping) else data if isinstance(data, list | tuple) else []
    if entries and all(isinstance(entry, Set) for entry in entries):
        spectrum = Spectrum.of_counts(Counter(itertools.chain(*entries)).values())
        return padded(Incidence(len(entries), spectrum, "a set of features for each individual"), choices.individuals)
    if any(isinstance(entry, Set) for entry in entries):
        raise BadInput("some of its entries are sets, and some are not; give a set of features for each individual")
    are_rows = [isinstance(native(entry), list | tuple) for entry in entries]
    if isinstance(data, Mapping):
        if not any(are_rows) and choices.layout in (None, "counts"):
            return _counted(abundances.from_python(data, _for_counts(choices, "counts")), choices)
    elif entries[1:] and all(are_rows) and all(isinstance(cell, str) for cell in entries[0]):  # it may be a header
        return _from_sheet(sheet_of(entries), choices)
    table = columns_of(data)
    columns = (replace(column, cells=_as_numbers(column.cells, 0, len(table.columns))) for column in table.columns)
    return _from_table(replace(table, columns=tuple(columns)), choices)


def _as_numbers(cells: Sequence[Cell], above: int, width: int) -> tuple[Cell, ...]:
    """A column of marks such as yes and no, as 1 and 0. Its first `above` cells may be titles and a header."""
    marks = {cell: _MARKS[cell.casefold()] for cell in {*cells} if isinstance(cell, str) and cell.casefold() in _MARKS}
    if not marks or (width < 3 and not any(mark[1:] for mark in marks)):  # in a list of pairs, x is a label
        return tuple(cells)
    words = [place for place, cell in enumerate(cells) if not (cell in marks or is_missing(cell) or is_number(cell))]
    marked = [place for place, cell in enumerate(cells) if cell in marks]
    is_header = bool(above) and not marked[1:] and any(is_number(cell) for cell in cells[marked[0] + 1 :])
    is_labels = len({*cells}) == len(cells) > 2 and not any(map(is_missing, cells))
    if is_header or is_labels or (words and words[-1] >= min(above, marked[0])):
        return tuple(cells)
    return tuple(marks.get(cell, cell) if isinstance(cell, str) else cell for cell in cells)


def _unmarked(rows: tuple[Row, ...]) -> tuple[Row, ...]:
    """With numbers for marks. A header, which has more words than a row of data, keeps a name such as x."""
    distinct = {*itertools.chain.from_iterable(row.cells for row in rows)}
    if not any(isinstance(cell, str) and cell.casefold() in _MARKS for cell in distinct):
        return rows

    def words(row: Row) -> int:
        return sum(not (is_missing(cell) or is_number(cell) or str(cell).casefold() in _MARKS) for cell in row.cells)

    start = next((place for place, row in enumerate(rows[:HEAD]) if row.filled()[1:]), 0) + 1
    usual = max(1, median_low(map(words, rows[start:][-HEAD:] or rows)))
    start *= words(rows[start - 1]) > usual
    while start and rows[start + 1 :] and words(rows[start]) == len(rows[start].filled()) > usual + 1:
        start += 1
    down = [*itertools.zip_longest(*(row.cells for row in rows[start:]), fillvalue="")]
    lines = zip(*(_as_numbers(cells, 0 if start else HEAD, len(down)) for cells in down), strict=True)
    body = (Row(row.number, cells[: len(row.cells)]) for row, cells in zip(rows[start:], lines, strict=True))
    return (*rows[:start], *body)


def _from_sheet(sheet: Sheet, choices: Choices) -> Incidence:
    is_counts = choices.layout == "counts" or (choices.layout is None and (choices.individuals or 0) > 1)
    if is_counts and choices.column is None and (across := abundances.across_of(sheet)):
        layout = "counts" if across.columns[0].name is None else "spectrum"
        return _counted(abundances.from_table(across, _for_counts(choices, layout)), choices)
    sheet = replace(sheet, rows=(rows := _unmarked(sheet.rows)))
    asked = [name for name in (choices.column, *choices.label, *choices.by) if name is not None]
    table = table_of(sheet, _HEADER, asked)
    if table.columns[0].name is None and _is_numbered(table.columns):
        start = next(place for place, row in enumerate(rows) if row.number == table.columns[0].rows[0])
        table = table_from(sheet, start, True)
        table = replace(table, notes=(*table.notes, f"Row {rows[start].number} was read as a header."))
    return _from_table(table, choices)


def _is_numbered(columns: Sequence[Column]) -> bool:
    """Whether a matrix's first row numbers its columns: 1, 2, 3, ..., or other distinct numbers above 0s and 1s."""
    first, *rest = columns
    if not rest[1:] or not first.cells[1:]:
        return False
    if (
        first.is_numeric
        and not is_number(first.cells[0])
        and (first.cells[0] != "" or len({*first.cells}) == len(first.cells) > 3)
    ):
        return len({column.cells[0] for column in rest}) == len(rest)
    numbered = [column for column in columns if column.is_numeric]
    top = Column(None, 0, tuple(column.cells[0] for column in numbered), ())
    if len({*top.cells} - {""}) < max(len(top.cells), 3):
        return False
    return (top.is_consecutive and bool(top.cells[3:])) or all(is_binary(column.cells[1:]) for column in numbered)


def _from_table(table: Columns, choices: Choices) -> Incidence:
    layout = choices.layout or _layout(table, choices)
    if layout == "counts" or layout == "spectrum":
        return _counted(abundances.from_table(table, _for_counts(choices, layout)), choices)
    if layout == "pairs":
        return _from_pairs(table, choices)
    if choices.column is not None:
        raise BadInput("--column chooses a column of counts, and a matrix has none")
    return from_matrix(table, choices)


def _layout(table: Columns, choices: Choices) -> Layout | None:
    """None for a matrix, whichever way round."""
    chosen = None if choices.column is None else table.named(choices.column)
    stated = [table.named(name) for name in (*choices.label, *choices.by)]
    sides = [column for column in table.columns if column in stated or names_rows(column)]
    values = [column for column in table.columns if column not in sides]
    has_individuals = bool(choices.by) or any(INDIVIDUAL.fullmatch(column.plain) for column in sides)
    has_features = bool(choices.label) or any(FEATURE.fullmatch(column.plain) for column in sides)
    if sides[1:] and (not values or (has_individuals and (has_features or chosen or not values[1:]))):
        return "pairs"
    if chosen and not chosen.is_numeric:
        raise BadInput(f"column {chosen} holds labels; choose a column of counts, or give --layout pairs")
    if not values and not chosen:
        raise BadInput("it holds only labels; give a column of individuals beside the features, or a column of counts")
    numeric = [column for column in table.columns if column.is_numeric]
    if len(numeric) == 2 and not has_individuals and all(map(abundances.HEADER.fullmatch, (c.plain for c in numeric))):
        with suppress(BadInput):
            if abundances.layout_of(table, chosen, stated) == "spectrum":
                return "spectrum"
    if len(table.columns) == len(numeric) == 2:
        if all(is_binary(column.cells) for column in values) and values[1:] and not chosen:
            return None
        try:
            return "spectrum" if abundances.layout_of(table, chosen, stated) == "spectrum" else "counts"
        except BadInput:
            if not chosen and (not sides or (has_features and not stated)):
                raise BadInput(
                    "it holds two columns of numbers, which can be read in more than one way; give --layout pairs, "
                    "counts, spectrum, individual-rows or feature-rows"
                ) from None
    return None if not chosen and (values[1:] or has_individuals) else "counts"


def _for_counts(choices: Choices, layout: Any) -> abundances.Choices:
    if choices.individuals is None:
        raise BadInput(
            "it seems to hold a count for each feature, which does not tell the number of individuals; give that with "
            "--individuals, or say with --layout that it holds something else"
        )
    return abundances.Choices(layout, choices.column, choices.label, choices.individuals)


def _counted(reading: abundances.Reading, choices: Choices) -> Incidence:
    return Incidence(choices.individuals or 0, reading.spectrum, _reworded(reading.description), reading.notes)


def _from_pairs(table: Columns, choices: Choices) -> Incidence:
    chosen = None if choices.column is None else table.named(choices.column)
    who, what = ([table.named(name) for name in names] for names in (choices.by, choices.label))
    if chosen and names_rows(chosen) and not what:
        what, chosen = [chosen], None
    free = [column for column in table.columns if column not in (*who, *what, chosen)]
    sides = free if len(free) + bool(who) + bool(what) == 2 else [*filter(names_rows, free)]
    who = who or [column for column in sides if INDIVIDUAL.fullmatch(column.plain)]
    what = what or [column for column in sides if FEATURE.fullmatch(column.plain)]
    rest, notes = [column for column in sides if column not in (*who, *what)], [*table.notes]
    if not (who or what) and len(rest) == 2:
        who, what, remarks = _unnamed_pair(rest[0], rest[1], choices.individuals)
        notes += remarks
    elif len(rest) == 1:
        who, what = who or rest, what or rest
    is_split = not choices.label and any(column.plain == "genus" for column in rest if column not in what)
    if (
        not (who and what)
        or {*who} & {*what}
        or is_split
        or (who[1:] and not choices.by)
        or (what[1:] and not choices.label)
    ):
        raise BadInput(
            f"say which of the columns {listed(table.columns)} name the individual, with --by, "
            "and which the feature, with --label"
        )
    doubtful = [
        column for column in free if column not in (*sides, *who, *what) and column.is_numeric and has_zero(column)
    ]
    if not chosen and doubtful[1:]:
        raise BadInput(f"a 0 in the columns {listed(doubtful)} may mark an absence; choose the counts with --column")
    counted = chosen or next(iter(doubtful), None)
    counts = counted.counts() if counted else [1] * len(who[0].cells)
    individuals, features = ([*zip(*([*map(label, c.cells)] for c in side), strict=True)] for side in (who, what))
    header = tuple(column.name for column in (*who, *what))
    for row, individual, feature in zip(who[0].rows, individuals, features, strict=True):
        if (*individual, *feature) == header or (row == who[0].rows[-1] and _is_total(individual, feature)):
            raise BadInput(f"row {row} seems to be a header or a total, and not data; remove it")
        if not any(individual):
            raise BadInput(f"row {row}, column {listed(who)}: the individual is missing; name it in every row")
    present = [pair for pair, count in zip(zip(individuals, features, strict=True), counts, strict=True) if count]
    named = [pair for pair in present if any(name not in ("", "NA") for name in pair[1])]
    pairs, n = {*named}, len({*individuals})
    if blanks := len(present) - len(named):
        notes.append(f"Rows whose feature is empty or NA only name an individual ({blanks} rows).")
    if repeats := len(named) - len(pairs):
        notes.append(f"A pair that comes more than once is one presence ({repeats} repeats).")
    notes += [note for column in (*who, *what) for note in slips(dict.fromkeys(map(label, column.cells)))]
    if max(counts) > 1:
        notes.append("Counts above 1 were read as presences.")
    if choices.individuals is None:
        notes.append(f"It lists {n} individuals. If others had no feature, give the number of individuals.")
    description = f"pairs, with the individual in column {listed(who)} and the feature in column {listed(what)}"
    description += f", present unless column {counted} is 0" * bool(counted)
    spectrum = Spectrum.of_counts(Counter(feature for _, feature in pairs).values())
    return padded(Incidence(n, spectrum, description, tuple(notes)), choices.individuals)


def _is_total(individual: tuple[str, ...], feature: tuple[str, ...]) -> bool:
    return is_only_total(individual[0]) or (not any(individual) and is_only_total(feature[0]))


def _unnamed_pair(first: Column, second: Column, n: int | None) -> tuple[list[Column], list[Column], list[str]]:
    notes = []
    if first.name is None and not (first.is_numeric or second.is_numeric) and first.cells.count(first.cells[0]) == 1:
        notes.append(f"Row {first.rows[0]} is counted. If it is a header, name its columns as by and label.")
    if n == len({*second.cells}) != len({*first.cells}):
        return [second], [first], notes
    note = f"Nothing shows which column names the individuals, so {first} was taken. If {second} does, give it as by."
    return [first], [second], notes + [note] * (n != len({*first.cells}) or n == len({*second.cells}))
