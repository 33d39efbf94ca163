"""A table as counts per species, a frequency spectrum or a raw sequence. What is ambiguous is asked, not guessed."""

import itertools
import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from finetti.numeric.species.result import Layout
from finetti.numeric.species.spectrum import LARGEST, Spectrum
from finetti.reading.columns import Column, Columns, table_of, transposed
from finetti.reading.frames import columns_of, native
from finetti.reading.grids import counted_down, is_sum
from finetti.reading.headers import HEAD
from finetti.reading.numerals import Cell, count, is_number
from finetti.reading.sheets import Row, Sheet, cleaned, listed
from finetti.reading.sources import Source
from finetti.reading.vocabulary import (
    COUNT,
    COUNTED,
    INDEX,
    NAMING,
    is_only_total,
    is_share,
    plain_name,
    says_total,
    slips,
)
from finetti.symbolic.errors import BadInput

SPECIES = (
    "species|sp|spp|taxon|taxa|otus?|asvs?|words?|tokens?|types?|variants?|alleles?|haplotypes?|clones?|clonotypes?|"
    "k ?mers?|names?|labels?|items?|terms?|category|features?|art|arten|especes?|especies?|specie|soort"
)
# These match a header's plain name.
_LABEL = re.compile(rf"(scientific |common |latin )?({SPECIES})( name| id| code)?|row labels")
_SURELY_LABEL = re.compile(r"(species|taxon|otu|word|token)( name| id| code)?")
_TIMES = re.compile(rf"{COUNT}|r|m|j|k|times( seen| observed)?|size|multiplicity|(number|no|n) of (times|{COUNT})")
_HOW_MANY = re.compile(rf"((number|no|num|n|count)( of)? )?({SPECIES})( count)?|[mfnv] ?[rmjk]|number|counts?|n|f")
HEADER = re.compile("|".join(f"({names.pattern})" for names in (_LABEL, _TIMES, _HOW_MANY, COUNTED)) + "|observations?")
SUMMARY = re.compile(r"(?i:(number|no\.?|n) of .+|(species )?richness|(mean|average) \w+)|Mean|Average|MEAN|AVERAGE")
_SPECTRUM_ENTRY = re.compile(r"[fFQ]_?\(?\d+\)?")
_TALLY = re.compile(r".*\D\s*([:=])\s*\d+")
_SURE_TOTAL = 5  # rows whose sum is not equalled by chance


@dataclass(frozen=True)
class Choices:
    """`label` names the columns that tell the species apart; in a spectrum, the column of frequencies.

    With `individuals`, a count says how many of them hold a feature, so it has a ceiling and cannot be added to.
    """

    layout: Layout | None = None
    column: str | int | None = None
    label: tuple[str | int, ...] = ()
    individuals: int | None = None


@dataclass(frozen=True)
class Reading:
    spectrum: Spectrum
    description: str
    notes: tuple[str, ...] = ()


def read_species(source: Source, choices: Choices) -> Reading:
    with source.named():
        found = from_sheet(source.cells(), choices) if source.is_file else from_python(source.data, choices)
        if not found.spectrum.n:
            raise BadInput("every count is 0, so there is no sample")
        if found.spectrum.n > LARGEST:
            raise BadInput(f"the sample has {found.spectrum.n} observations, and the limit is 10^12")
    return found


def from_python(data: Any, choices: Choices) -> Reading:
    if isinstance(data, Mapping) and _is_tally(data, choices.layout):
        tally: Counter[int] = Counter()
        for value, species in Counter(data.values()).items():
            try:
                tally[count(cleaned(native(value)))] += species
            except BadInput as error:
                key = next(key for key, held in data.items() if held is value or held == value)
                raise BadInput(f"key {key!r}: {error}") from None
        return Reading(Spectrum.of(tally.items()), "counts per species, in a mapping")
    return from_table(columns_of(data), choices)


def _is_tally(data: Mapping[Any, Any], layout: Layout | None) -> bool:
    """The keys of a Counter are labels, whatever they look like. Numbers as keys of a dict may be frequencies."""
    if (
        layout not in (None, "counts")
        or not data
        or not all(isinstance(value, Hashable) and not isinstance(value, tuple) for value in data.values())
    ):
        return False
    return layout == "counts" or isinstance(data, Counter) or not all(is_number(cleaned(native(key))) for key in data)


def from_sheet(sheet: Sheet, choices: Choices) -> Reading:
    rows = sheet.rows
    if choices.column is None and choices.layout != "spectrum" and _is_running_text(sheet, choices.layout):
        tally = Counter(cell for row in rows for cell in row.filled())
        return Reading(Spectrum.of_counts(tally.values()), "a sequence of words, with case and punctuation kept")
    if choices.column is None and (across := across_of(sheet)):
        return from_table(across, choices)
    asked = [name for name in (choices.column, *choices.label) if name is not None]
    return from_table(table_of(sheet, HEADER, asked), choices)


def _is_running_text(sheet: Sheet, layout: Layout | None) -> bool:
    """Words between spaces, or in a single row, that make no table."""
    rows = sheet.rows[:200]
    if (rows[1:] and sheet.delimiter != " ") or not any(row.cells[1:] for row in rows):
        return False
    if layout != "sequence" and rows[1:] and rows[-1].filled()[2:] and all(map(is_number, rows[-1].filled()[1:])):
        return False
    if layout != "sequence" and rows[0].at(0) == "":
        return False
    numbers = sum(is_number(row.cells[0]) or is_number(row.cells[-1]) for row in rows)
    if 2 * numbers <= len(rows):
        names = [plain_name(cell) for cell in rows[0].cells]
        is_header = len({*names}) == len(names) and any(HEADER.fullmatch(name) for name in names if name[1:])
        return layout != "counts" and (bool(rows[1:]) or layout == "sequence" or not is_header)
    return layout == "sequence" and all(is_number(cell) for row in rows for cell in row.cells)


def across_of(sheet: Sheet) -> Columns | None:
    """One row of numbers, alone or under the names of the species; or a spectrum in two rows."""
    titles = [
        *itertools.takewhile(lambda row: not row.filled()[1:] and not is_number(row.filled()[0]), sheet.rows[:HEAD])
    ]
    if not (rows := [*sheet.rows[len(titles) : len(titles) + 3]]) or rows[2:]:
        return None
    (first, *numbers), top = rows[-1].cells, rows[0].cells
    if not numbers[1:] or not all(map(is_number, rows[-1].filled()[1:])):
        return None
    notes = [f"Left out as a title: row {row.number}." for row in titles]
    if rows[1:] and _TIMES.fullmatch(plain_name(top[0])) and _HOW_MANY.fullmatch(plain_name(first)):
        return transposed(sheet, rows, True, *notes) if all(map(is_number, top[1:-1])) else None
    if not rows[1:]:
        return transposed(sheet, rows, False, *notes) if is_number(first) else None
    if len(top) == len(numbers):
        top = ("", *top)  # R writes no header over the name of the row
    names = [str(cell).lower() for cell in top[not is_number(first) :]]
    if any(is_number(name) or (name[1:] and HEADER.fullmatch(name) and not is_only_total(name)) for name in names):
        return None
    if top[0] != "" and is_number(first) and INDEX.fullmatch(plain_name(top[0])):
        raise BadInput(f"the first column, {top[0]!r}, seems to name the sample and not a species; remove it")
    if _LABEL.fullmatch(plain_name(top[0])) and not COUNTED.fullmatch(plain_name(first)):
        return None
    stub = top[0] == "" or not is_number(first)
    block = [
        Row(row.number, ("",) * stub + cells[stub:]) for row, cells in zip(rows, (top, rows[-1].cells), strict=True)
    ]
    return transposed(sheet, block, False, *notes)


def from_table(table: Columns, choices: Choices) -> Reading:
    chosen = None if choices.column is None else table.named(choices.column)
    labels = [table.named(name) for name in choices.label]
    layout = choices.layout or layout_of(table, chosen, labels)
    if layout == "counts":
        found = _counts(table, chosen, labels, choices.layout is not None, choices.individuals)
    else:
        found = {"spectrum": _spectrum, "sequence": _sequence}[layout](
            table, chosen, labels, choices.layout is not None
        )
    return replace(found, notes=table.notes + found.notes)


def _is_label(column: Column) -> bool:
    return bool(_LABEL.fullmatch(column.plain))


def _is_counted(column: Column) -> bool:
    return bool(COUNTED.fullmatch(column.plain))


def _is_plural(column: Column) -> bool:
    """A header such as words, or number of species, is over numbers of species and not over their labels."""
    return column.plain != "species" and bool(re.fullmatch(rf".*\b(?=\w+s$)({SPECIES})", column.plain))


def _candidates(table: Columns) -> list[Column]:
    """The columns that may hold counts."""
    return [
        column
        for column in table.columns
        if _is_counted(column) or (column.is_numeric and not (column.is_index or column.is_stub or _is_label(column)))
    ]


def _texts(table: Columns) -> list[Column]:
    return [column for column in table.columns if not (column.is_numeric or _is_counted(column) or _is_remark(column))]


def _is_remark(column: Column) -> bool:
    return 2 * column.cells.count("") > len(column.cells)


def layout_of(table: Columns, chosen: Column | None, labels: list[Column]) -> Layout:
    numeric = [column for column in table.columns if column.is_numeric and not column.is_index]
    frequencies = [column for column in numeric if _TIMES.fullmatch(column.plain)]
    pairs = [
        (times, many)
        for times, many in itertools.product(frequencies, numeric)
        if times is not many and _HOW_MANY.fullmatch(many.plain)
    ]
    texts = _texts(table)
    if any(_is_label(many) for _, many in pairs) and not any(map(_is_label, texts)) and chosen not in texts:
        texts = []  # remarks beside a spectrum
    if texts:
        return _layout_with_text(table, chosen, texts)
    # Under the headers species and count, only the values tell a spectrum from counts with numbers for labels.
    if any(
        _is_plural(many) or (times.rises() and (times.place < many.place or not many.is_distinct))
        for times, many in pairs
    ):
        return "spectrum"
    keys = labels or [column for column in table.columns if _is_label(column) or column.is_index]
    values = [chosen] if chosen else _candidates(table)
    if values and not any(_is_label(column) or column.is_index for column in values):
        is_counted = all(map(_is_counted, values))
        is_keyed = all(
            many.place < times.place
            and many.is_distinct
            and (many.rises() or not times.rises())
            and (many.is_consecutive or not times.is_distinct or str(times.cells[-1]) != "1")
            for times, many in pairs
        )
        if (keys and is_keyed and (is_counted or any(map(_is_label, keys)))) or (is_counted and not numeric[1:]):
            return "counts"
    raise BadInput(
        "it holds only numbers, which can be read in more than one way; give --layout counts (a count for each "
        "species), spectrum (a frequency, and how many species have it) or sequence (a label for each observation)"
    )


def _layout_with_text(table: Columns, chosen: Column | None, texts: list[Column]) -> Layout:
    candidates = _candidates(table)
    if chosen and not chosen.is_numeric and chosen not in candidates:
        if any(map(_is_counted, candidates)) or (candidates and chosen.is_distinct):
            raise BadInput(
                f"column {chosen} holds labels; give --layout sequence if each row is one observation, "
                f"or the counts with --column: {listed(candidates)}"
            )
        return "sequence"
    if chosen and (_is_label(chosen) or chosen.is_index):
        raise BadInput(f"column {chosen} seems to hold labels; say how to read it with --layout")
    if chosen or candidates:
        return "counts"
    if table.columns[1:] and all(column.is_distinct for column in texts):
        raise BadInput(f"none of the columns {listed(table.columns)} seems to hold counts; give --layout and --column")
    return "sequence"


def _counts(table: Columns, chosen: Column | None, labels: list[Column], is_stated: bool, most: int | None) -> Reading:
    values = chosen or _only_count(table, labels, is_stated, most is None)
    keys = labels or _keys(table, values)
    names = [*zip(*(key.cells for key in keys), strict=True)] if keys else [()] * len(values.cells)
    others = [column.cells for column in table.columns if column is not values and any(column.cells)]
    counts, notes = values.counts(), []
    totals = _totals(counts, values.rows, [*zip(*others, strict=True)] or [()] * len(counts), table.is_typed)
    if totals:
        notes.append(f"Left out as a total: row {', '.join(str(values.rows[i]) for i in sorted(totals))}.")
    tally: Counter[object] = Counter()
    for place, (name, found) in enumerate(zip(names, counts, strict=True)):
        if place in totals:
            continue
        if name and name.count("") == len(name):
            raise BadInput(
                f"row {values.rows[place]}, column {listed(keys)}: the species is missing; name it in every row"
            )
        if most and found > most:
            raise BadInput(
                f"row {values.rows[place]}, column {values}: the count {found} is above the number of individuals, "
                f"{most}; a count says how many individuals have the feature"
            )
        if most and name in tally:
            raise BadInput(
                f"row {values.rows[place]}: the label {str(name[0])!r} comes twice, and its counts cannot be added, "
                "since they may share individuals; merge the rows, or name more columns with --label"
            )
        tally[name or place] += found
    if keys and not is_stated and all(_SPECTRUM_ENTRY.fullmatch(str(cell)) for cell in keys[0].cells):
        raise BadInput(
            f"labels such as {keys[0].cells[0]!r} may be frequencies; write them as plain numbers for a spectrum, "
            "or give --layout counts"
        )
    if repeats := len(counts) - len(totals) - len(tally):
        if not (chosen or is_stated or _is_counted(values)):
            raise BadInput(
                f"labels repeat in column {listed(keys)}; give --layout counts to add up their numbers in column "
                f"{values}, or --layout sequence if each row is one observation"
            )
        notes.append(f"Rows with the same label in column {listed(keys)} were added up ({repeats} repeats).")
    notes += slips([name[0] for name in tally if isinstance(name, tuple)])
    return Reading(Spectrum.of_counts(tally.values()), f"counts per species, in column {values}", tuple(notes))


def _only_count(table: Columns, labels: list[Column], is_stated: bool, may_add: bool) -> Column:
    candidates = [column for column in _candidates(table) if column not in labels]
    if is_stated and not candidates and len(table.columns) == 1:
        candidates = [column for column in table.columns if not _is_label(column) and not column.is_index]
    if candidates[1:] and candidates[0].name is None and candidates[0].is_consecutive and candidates[0].place == 1:
        candidates.pop(0)
    if not candidates:
        raise BadInput(f"none of the columns {listed(table.columns)} seems to hold counts; name one with --column")
    candidates = [column for column in candidates if not is_share(column.name or "")] or candidates
    if may_add and candidates[1:] and is_only_total(candidates[-1].plain) and _adds_up(candidates):
        return candidates[-1]
    if candidates[1:]:
        raise BadInput(f"the columns {listed(candidates)} all hold numbers; choose the counts with --column")
    [found] = candidates
    if found.holds_years and not is_stated:
        raise BadInput(f"column {found} seems to hold years; name the counts with --column, or give --layout")
    is_sure = is_stated or (_is_counted(found) and bool(labels or _keys(table, found)))
    if not is_sure and found.cells[3:] and found.is_consecutive:
        raise BadInput(f"column {found} runs 1, 2, 3, ..., and may only number the rows; give --layout")
    return found


def _adds_up(columns: list[Column]) -> bool:
    *parts, total = counted_down(columns)
    return is_sum(total, parts)


def _keys(table: Columns, values: Column) -> list[Column]:
    """The columns that name the species. There may be none."""
    others = [column for column in table.columns if column is not values and not _is_remark(column)]
    named = [column for column in others if _is_label(column)]
    named = named or [column for column in table.columns if column is not values and _is_label(column)]
    texts = [column for column in others if not column.is_numeric and not column.is_index and column not in named]
    if (likeliest := named or texts) and all(column.is_distinct for column in likeliest):
        return likeliest[:1]
    if len(keys := named + texts) > 1:
        raise BadInput(
            f"labels repeat in the columns {listed(keys)}; say with --label which column, or columns, name a species"
        )
    return keys or [column for column in others if column.name is None or column.plain.endswith(("id", "code"))][:1]


def _totals(counts: list[int], rows: Sequence[int], beside: Sequence[Sequence[Cell]], is_typed: bool) -> set[int]:
    """The places of totals and subtotals. In a list of words, total is one more, so the sum has to agree."""
    found: set[int] = set()
    whole = part = 0
    last, largest = len(counts) - 1, max(counts)
    words = {*filter(says_total, {*itertools.chain.from_iterable(beside)})}
    for place, (value, cells) in enumerate(zip(counts, beside, strict=True)):
        if place < last - 3 and words.isdisjoint(cells):
            whole, part = whole + value, part + value
            continue
        called = [str(cell) for cell in cells if cell in words]
        is_word = all(name.isalpha() and name.islower() and name != "subtotal" for name in called)
        is_bare = place == last and "" in cells and all(cell == "" or is_number(cell) for cell in cells)
        may_be = is_bare or (bool(called) and (not is_word or place in (0, last) or place >= _SURE_TOTAL))
        if last and may_be and value in ((whole, part) if place else (sum(counts[1:]),)):
            found.add(place)
            part = 0
            continue
        if last and may_be and value == largest > 1 and (place == last or not is_word):
            rest = whole + sum(counts[place + 1 :])
            raise BadInput(f"row {rows[place]} seems to be a total, but the others add up to {rest}, not {value}")
        if is_typed and place == last >= _SURE_TOTAL and value == whole and len({*counts}) > 2:
            raise BadInput(
                f"row {rows[place]} is the sum of the rows above; remove it if it is a total, "
                "or move it up if it is a species"
            )
        summary = any(SUMMARY.fullmatch(str(cell)) or (cell in ("N", "n") and value == whole) for cell in cells)
        if is_typed and summary and place >= max(last - 3, 2):
            raise BadInput(f"row {rows[place]} seems to sum up the others; remove it, or move it up if it is a species")
        whole, part = whole + value, part + value
    if found and 0 < max(found) < last and "sub" not in str(beside[max(found)]).lower():
        raise BadInput(f"row {rows[max(found) + 1]} comes after the total; remove it, or move it up if it is a species")
    return found


def _spectrum(table: Columns, chosen: Column | None, labels: list[Column], is_stated: bool) -> Reading:
    numeric = [column for column in table.columns if column.is_numeric]
    if numeric[2:]:
        numeric = [column for column in numeric if not column.is_index or column is chosen]
    if not numeric[1:]:
        raise BadInput("a spectrum needs two columns of numbers: a frequency, and how many species have it")
    first, second = numeric[:2]  # the frequency comes first, unless the headers or the user say otherwise
    if _TIMES.fullmatch(second.plain) and _HOW_MANY.fullmatch(first.plain) and not _TIMES.fullmatch(first.plain):
        first, second = (
            (second, first) if first.plain not in ("n", "f", "number") or second.rises() else (first, second)
        )
    elif _TIMES.fullmatch(second.plain) and not (
        labels or chosen or _TIMES.fullmatch(first.plain) or _HOW_MANY.fullmatch(second.plain)
    ):
        raise BadInput(f"either of the columns {listed(numeric[:2])} may hold the frequencies; say which with --label")
    if chosen is first and not _TIMES.fullmatch(first.plain):
        first = second
    times = labels[0] if labels else first
    rest = [chosen] if chosen and chosen is not times else [column for column in numeric if column is not times]
    if rest[1:]:
        raise BadInput(f"the columns {listed(rest)} all hold numbers; choose the numbers of species with --column")
    [many] = rest
    has_total = any(says_total(column.cells[-1]) for column in table.columns) or times.cells[-1] == ""
    frequencies, numbers = replace(times, cells=times.cells[: len(times.cells) - has_total]).counts(), many.counts()
    pairs: dict[int, int] = {}
    for row, r, species in zip(times.rows, frequencies, numbers, strict=False):
        if r in pairs:
            raise BadInput(f"row {row}, column {times}: the frequency {r} comes twice, and a spectrum has each once")
        pairs[r] = species
    notes = [f"Left out as a total: row {times.rows[-1]}."] * has_total
    if has_total and numbers[-1] not in (whole := sum(pairs.values()), Spectrum.of(pairs.items()).n):
        raise BadInput(f"row {times.rows[-1]} seems to be a total, but the others add up to {whole}, not {numbers[-1]}")
    description = f"a spectrum, with frequencies in column {times} and numbers of species in column {many}"
    return Reading(Spectrum.of(pairs.items()), description, tuple(notes))


def _sequence(table: Columns, chosen: Column | None, labels: list[Column], is_stated: bool) -> Reading:
    found = [chosen] if chosen else labels
    if not found:
        found = _texts(table) or [column for column in table.columns if not column.is_index] or [*table.columns]
        named = [column for column in table.columns if _SURELY_LABEL.fullmatch(column.plain)]
        if named and not any(column.plain == "genus" for column in table.columns):
            found = named
        if found[0].delimiter == " " and found[0].name is None and table.columns[1:]:
            raise BadInput("its lines have several words; give --delimiter none if each line is one name, or --column")
        if found[1:]:
            raise BadInput(f"the columns {listed(found)} may all hold the species; choose one with --column")
    for column in found:
        if "" in column.cells:
            raise BadInput(f"row {column.rows[column.cells.index('')]}, column {column}: the species is missing")
    if not is_stated and all(map(_TALLY.fullmatch, map(str, found[0].cells))) and found[0].is_distinct:
        raise BadInput("each row seems to end in a count; give the sign before it as --delimiter, or --layout sequence")
    tally = Counter(zip(*(column.cells for column in found), strict=True))
    notes = []
    first = tuple(column.cells[0] for column in found)
    if found[0].name is None and tally[first] == 1 and not found[0].is_numeric:
        notes.append(f"Row {found[0].rows[0]} is counted. If it is a header, give --column {str(first[0])[:40]!r}.")
    if tally[found[0].name,] and found[0].plain in NAMING:
        row = found[0].rows[found[0].cells.index(found[0].name)]
        raise BadInput(f"row {row} repeats the header; remove it, or rename the column if it is an observation")
    notes += slips(dict.fromkeys(found[0].cells))
    if missing := tally["NA",]:
        notes.append(f"NA is counted as a species, seen {missing} times. Remove those rows if it marks a gap.")
    description = f"a sequence of observations, in column {listed(found)}"
    return Reading(Spectrum.of_counts(tally.values()), description, tuple(notes))
