"""A matrix of individuals and features, either way round, as the number of individuals that have each feature."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from finetti.numeric.incidence.result import Layout
from finetti.numeric.species.spectrum import Spectrum
from finetti.reading.abundances import SPECIES, SUMMARY
from finetti.reading.columns import Column, Columns
from finetti.reading.grids import Line, counted_down, is_sum, without_totals
from finetti.reading.numerals import Cell, count
from finetti.reading.sheets import listed
from finetti.reading.vocabulary import (
    COUNTED,
    TWO_NAMES,
    are_years,
    is_missing,
    is_share,
    label,
    plain_name,
    says_total,
)
from finetti.symbolic.errors import BadInput

_INDIVIDUALS = (
    "individual|ind|indiv|sample|sampling unit|unit|site|plot|quadrat|transect|trap|station|locality|location|island|"
    "survey|visit|releve|patient|subject|person|participant|respondent|donor|genome|strain|isolate|customer|user|"
    "basket|transaction|document|doc|host|observation|obs"
)
_FEATURES = f"{SPECIES}|genes?|mutations?|snps?|traits?|attributes?|dish|products?|feat"
# These match a plain name: a header such as "plot id", or one label of a series such as "plot12".
INDIVIDUAL = re.compile(rf"({_INDIVIDUALS})( ?(name|id|code|no|number))?")
FEATURE = re.compile(rf"(?!(name|label|type|category)s?$)(scientific |common |latin )?({_FEATURES})( ?(name|id|code))?")
_AN_INDIVIDUAL = re.compile(rf"({_INDIVIDUALS})( ?\d+| [a-z])")
_A_FEATURE = re.compile(rf"({_FEATURES})( ?\d+| [a-z])|f ?\d+|rs\d+")
_BINOMIAL = re.compile(r"[A-Z][a-z]{2,}[ ._][a-z]{3,}")
_TALLIED = re.compile(rf"{COUNTED.pattern}|(.* )?({_INDIVIDUALS})s|incidences?|occupancy|prevalence")
_FEW = 3  # lines, among which a sum or a rising run comes by chance


@dataclass(frozen=True)
class Choices:
    """`label` names the columns that tell the features apart, and `by` those that tell the individuals apart."""

    layout: Layout | None = None
    column: str | int | None = None
    individuals: int | None = None
    label: tuple[str | int, ...] = ()
    by: tuple[str | int, ...] = ()


@dataclass(frozen=True)
class Incidence:
    n: int
    spectrum: Spectrum
    description: str
    notes: tuple[str, ...] = ()


def _value(cell: Cell) -> int | None:
    """However it is spelled, as in 0.000 or 1E+00. The faults of a cell are reported when it is read as a count."""
    try:
        return count(cell, "," if "," in str(cell) else ".")
    except BadInput:
        return None


def is_binary(cells: Sequence[Cell]) -> bool:
    return all(is_missing(cell) or _value(cell) in (0, 1) for cell in {*cells})


def has_zero(column: Column) -> bool:
    return any(is_missing(cell) or _value(cell) == 0 for cell in {*column.cells})


def names_rows(column: Column) -> bool:
    """Whether it holds labels: words, or numbers under a header such as plot."""
    if column.is_stub or not column.is_numeric:
        return column.is_stub or column.has_words
    is_headed = column.is_index or any(names.fullmatch(column.plain) for names in (INDIVIDUAL, FEATURE))
    if column.place == 1 and (is_headed or column.name == "" or TWO_NAMES.fullmatch(column.name or "")):
        return not (is_binary(column.cells) and len({*column.cells}) < len(column.cells) and has_zero(column))
    return is_headed and not has_zero(column) and not is_binary(column.cells)


def from_matrix(table: Columns, choices: Choices) -> Incidence:
    stated = [table.named(name) for name in (*choices.label, *choices.by)]
    sides = stated + [column for column in table.columns if column not in stated and names_rows(column)]
    places = {column.place for column in sides}
    if not (columns := [column for column in table.columns if column.place not in places]):
        raise BadInput("it has labels, and no presences")
    notes = [*table.notes]
    if table.is_typed and not sides and _numbers_rows(columns):
        sides, columns = columns[:1], columns[1:]
    first = columns[0]
    doubtful = [first] if not sides and first.cells[2:] and not has_zero(first) and first.rises() else []
    doubtful = [c for c in (*doubtful, *(c for c in columns if c.holds_years)) if not _is_of_series(c)]
    if table.is_typed and not choices.layout and doubtful:
        raise BadInput(
            f"column {doubtful[0]} seems to hold years or other labels; if it describes the rows, name it with --by "
            "(for individuals) or --label (for features), and if it is data, give --layout"
        )
    if sides[1:] or (sides and sides[0].is_numeric):
        notes.append(f"Read as labels, and not as presences: column {listed(sides)}.")
    row_labels = [*map(label, _row_names(sides).cells)] if sides else None
    column_labels = None if columns[0].name is None else [column.name or "" for column in columns]
    row_names, column_names = [f"row {row}" for row in columns[0].rows], [f"column {column}" for column in columns]
    down = counted_down(columns)
    rows, kept = without_totals(down, row_labels, column_labels, row_names, column_names, False)
    if table.is_typed:
        _drop_summary([[down[j][i] for j in kept] for i in rows], rows, row_labels, row_names)
        _drop_summary([[down[j][i] for i in rows] for j in kept], kept, column_labels, column_names)
    totals = [name for place, name in enumerate(row_names) if place not in rows]
    totals += [name for place, name in enumerate(column_names) if place not in kept]
    notes += [f"Left out as totals: {', '.join(totals)}."] * bool(totals)
    if not (rows and kept):
        raise BadInput("it has totals, and no presences")
    columns = [
        replace(column, cells=tuple(column.cells[i] for i in rows), rows=tuple(column.rows[i] for i in rows))
        for column in (columns[j] for j in kept)
    ]
    down = [[down[j][i] for i in rows] for j in kept]
    row_labels = row_labels and [row_labels[i] for i in rows]
    notes += _checked_values(columns, down, choices, table.is_typed)
    by_rows, reason = _orientation(sides, row_labels or [], columns, choices)
    if not by_rows and row_labels and not sides[1:]:
        _refuse_repeats(row_labels, [row_names[i] for i in rows])
    elif row_labels and not sides[1:] and (repeats := len(row_labels) - len({*row_labels})):
        notes.append(f"Rows with the same label were taken as different individuals ({repeats} repeats).")
    if by_rows and column_labels:
        _refuse_repeats([column.name or "" for column in columns], [f"column {column.place}" for column in columns])
    n, each, other = (len(rows), "row", "column") if by_rows else (len(kept), "column", "row")
    if reason == "assumed":
        notes.append(
            f"Nothing shows which way round the matrix is, so its {n} rows were taken as the individuals. "
            f"If its {len(kept)} columns are, give the layout feature-rows."
        )
    lines = down if by_rows else zip(*down, strict=True)
    spectrum = Spectrum.of_counts(sum(map(bool, line)) for line in lines)
    description = f"a matrix with an individual in each {each} and a feature in each {other} ({reason})"
    return padded(Incidence(n, spectrum, description, tuple(notes)), choices.individuals)


def padded(found: Incidence, individuals: int | None) -> Incidence:
    """With the individuals that the data leave out, because they have no feature."""
    if individuals is None or individuals == found.n:
        return found
    if individuals < found.n:
        raise BadInput(f"it has {found.n} individuals, and --individuals says {individuals}")
    note = f"It lists {found.n} individuals. The other {individuals - found.n} are taken to have no feature."
    return replace(found, n=individuals, notes=(*found.notes, note))


def _is_of_series(column: Column) -> bool:
    """Whether its header, such as plot12 or sp3, names one individual or one feature."""
    return any(series.fullmatch(column.plain) for series in (_AN_INDIVIDUAL, _A_FEATURE))


def _row_names(sides: list[Column]) -> Column:
    """The column that would call a row a total."""
    return next((column for column in sides if sides[1:] and any(map(says_total, {*column.cells}))), sides[0])


def _numbers_rows(columns: list[Column]) -> bool:
    """Whether a first column without a header holds 1, 2, 3, ..., or other distinct numbers beside 0s and 1s."""
    first, *rest = columns
    if first.name is not None or not rest or len({*first.cells}) < max(len(first.cells), _FEW):
        return False
    return first.is_consecutive or all(is_binary(column.cells) for column in rest)


def _drop_summary(lines: list[Line], kept: dict[int, None], labels: list[str] | None, names: list[str]) -> None:
    """A first or last line may add up the others, or count their presences."""
    for end, place in ((-1, max(kept, default=0)), (0, min(kept, default=0))):
        if not lines[2:] or place not in kept:
            continue
        line, others = [value or 0 for value in lines[end]], lines[1:] if end == 0 else lines[:-1]
        name = labels[place] if labels else ""
        is_called = bool(SUMMARY.fullmatch(name) or _TALLIED.fullmatch(plain_name(name)) or is_share(name))
        if max(line, default=0) < 2 and not (SUMMARY.fullmatch(name) or is_share(name)):
            continue
        if not is_called and not others[_FEW:] and len(others) * len(line) < 4 * _FEW:
            continue
        if is_sum(line, others) or is_sum(line, [[*map(bool, other)] for other in others]):
            if not is_called:
                raise BadInput(f"{names[place]} is the sum of the others; label it Total if it is one, or else move it")
            del kept[place], lines[end]
        elif SUMMARY.fullmatch(name) or is_share(name):
            raise BadInput(f"{names[place]} seems to sum up the others; remove it, or rename it if it is data")


def _checked_values(columns: list[Column], down: list[Line], choices: Choices, is_typed: bool) -> list[str]:
    """Refuse gaps, and numbers that may be something else than presences. It returns notes."""
    zeros = any(0 in line for line in down)
    for column, line in zip(columns, down, strict=True):
        for row, cell, value in zip(column.rows, column.cells, line, strict=True) if None in line else ():
            if value is None and (zeros or not is_typed or cell not in ("", "-", "–", ".")):
                fault = "the cell is empty, or the row is too short" if cell == "" else f"{cell!r} is not a count"
                raise BadInput(f"row {row}, column {column}: {fault}; write 0 for an absence")
    blanks = any(None in line for line in down)
    abundant = [column for column, line in zip(columns, down, strict=True) if any((x or 0) > 1 for x in line)]
    if abundant and choices.layout is None:
        if not (zeros or blanks) or all(_TALLIED.fullmatch(column.plain) for column in columns):
            raise BadInput(
                f"the columns {listed(columns)} all hold numbers; choose the counts with --column and give "
                "--individuals, or give --layout individual-rows or feature-rows if it is a matrix"
            )
        if 2 * len(abundant) < len(columns) and columns[0].cells[_FEW:] and not any(map(has_zero, abundant)):
            raise BadInput(
                f"column {listed(abundant)} has no 0, and the others hold only 0 and 1; if it describes the rows, name "
                "it with --by (for individuals) or --label (for features), and if it is data, give --layout"
            )
    return ["Empty cells were read as absences."] * blanks + ["Counts above 1 were read as presences."] * bool(abundant)


def _kind(names: Sequence[str]) -> bool | None:
    """True if they are labels of individuals, False if of features, and None if they do not show it."""
    plain = [*map(plain_name, names[:200])]
    if are_years(names) or 2 * sum(bool(_AN_INDIVIDUAL.fullmatch(name)) for name in plain) > len(plain):
        return True
    features = (_A_FEATURE.fullmatch(name) or _BINOMIAL.match(raw) for name, raw in zip(plain, names, strict=False))
    return False if 2 * sum(map(bool, features)) > len(plain) else None


def _orientation(sides: list[Column], labels: list[str], columns: list[Column], choices: Choices) -> tuple[bool, str]:
    """Whether the rows are the individuals, and how that is known."""
    if choices.layout or bool(choices.by) != bool(choices.label):
        return (choices.layout == "individual-rows" if choices.layout else bool(choices.by)), "as given"
    corners = [plain_name(names[1]) if (names := TWO_NAMES.fullmatch(s.name or "")) else s.plain for s in sides]
    signs = {True for name in corners if INDIVIDUAL.fullmatch(name)}
    signs |= {False for name in corners if FEATURE.fullmatch(name)}
    down, across = _kind(labels), _kind([column.name or "" for column in columns])
    signs |= {sign for sign in (down, None if across is None else not across) if sign is not None}
    height, width = len(columns[0].cells), len(columns)
    ask = "give --layout individual-rows or --layout feature-rows"
    if choices.individuals not in (None, height, width):
        raise BadInput(
            f"as a matrix it has {height} rows and {width} columns, and --individuals says {choices.individuals}; "
            f"choose a column of counts with --column, or {ask}"
        )
    if choices.individuals and height != width:
        if (by_rows := choices.individuals == height) not in signs and signs:
            lines = "columns" if by_rows else "rows"
            raise BadInput(f"its labels say that the individuals are the {lines}, and --individuals does not; {ask}")
        return by_rows, "by the number of individuals"
    if len(signs) > 1:
        raise BadInput(f"its labels disagree on whether the rows are individuals or features; {ask}")
    return (signs.pop(), "by its labels") if signs else (True, "assumed")


def _refuse_repeats(labels: list[str], places: list[str]) -> None:
    seen: set[str] = set()
    for name, place in zip(labels, places, strict=True):
        if name in seen and name:
            raise BadInput(f"{place}: the feature {name!r} comes twice, and a matrix has each once")
        seen.add(name)
