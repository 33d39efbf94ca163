"""A sheet's table as named columns, without the titles above it and the notes and totals below."""

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from finetti.reading.numerals import Cell, count, decimal_mark, is_number
from finetti.reading.sheets import MAX_CELLS, Row, Sheet
from finetti.symbolic.errors import BadInput

COUNT = "counts?|abundances?|freq|frequency|frequencies|occurrences|individuals|reads|anzahl|nombre|cantidad|aantal"
COUNTED = re.compile(rf"(.* )?({COUNT})|n|number|total")  # the plain name of a column of counts

_HEAD = 30  # rows among which the header is sought
_SURVEYED = 1000
_MISSING = re.compile(r"n/?a|nan|null|none|[-?.–—]+|#.*[!?]|#n/a", re.IGNORECASE)
_TOTAL = re.compile(
    r"\b((sub|grand)?totals?|totaux|totale|totaal|sum|summe|suma|somme|gesamt\w*|insgesamt|overall)\b|^all( \w+)?$"
)
_NOTE = re.compile(r"[#*(]|(source|note|notes|data from)\b", re.IGNORECASE)
YEAR = re.compile(r"(19|20)\d\d")
INDEX = re.compile(r"|unnamed \d+|index|row|no|nr|rank|(.* )?(id|code)|plot|site|year|sample|transect|date|day")


def plain_name(cell: Cell) -> str:
    """Lower-case words without accents or punctuation, for comparing headers."""
    letters = (c for c in unicodedata.normalize("NFKD", str(cell)) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", "".join(letters)).casefold()))


@dataclass(frozen=True)
class Column:
    """`name` is None if the table has no header. `place` counts from 1."""

    name: str | None
    place: int
    cells: tuple[Cell, ...]
    rows: tuple[int, ...]
    mark: str | None = None  # the decimal mark, if the user gave it
    delimiter: str | None = None

    def __str__(self) -> str:
        return repr(self.name) if self.name else str(self.place)

    @cached_property
    def plain(self) -> str:
        return plain_name(self.name or "")

    @cached_property
    def is_numeric(self) -> bool:
        return _mostly_numbers(self.cells)

    @property
    def is_index(self) -> bool:
        """Whether its header says that it numbers or groups the rows, or it has none and runs 1, 2, 3, ..."""
        return bool(INDEX.fullmatch(self.plain)) if self.plain else self.name is not None and self.is_consecutive

    @cached_property
    def is_consecutive(self) -> bool:
        texts = [str(cell).removesuffix(".0") for cell in self.cells if cell != ""]
        return any(all(text == str(place) for place, text in enumerate(texts, start)) for start in (0, 1))

    def counts(self) -> list[int]:
        mark, known = self.mark or decimal_mark(self.cells, self.delimiter), dict.fromkeys(self.cells, 0)
        for cell in known:
            try:
                known[cell] = count(cell, mark)
            except BadInput as error:
                raise BadInput(f"row {self.rows[self.cells.index(cell)]}, column {self}: {error}") from None
        return [known[cell] for cell in self.cells]


@dataclass(frozen=True)
class Columns:
    """`notes` tell the user what was left out or assumed. A table that `is_typed` comes from a file, not a program."""

    columns: tuple[Column, ...]
    notes: tuple[str, ...] = ()
    is_typed: bool = True

    def named(self, name: str | int) -> Column:
        """By header, exactly or but for case and accents, or by place."""
        for found in (
            [column for column in self.columns if column.name == str(name)],
            [column for column in self.columns if column.plain and column.plain == plain_name(name)],
            [column for column in self.columns if str(column.place) == str(name)],
        ):
            if found[1:]:
                raise BadInput(f"two columns are called {name!r}; give the place, {found[0].place} or {found[1].place}")
            if found:
                return found[0]
        raise BadInput(f"there is no column {name!r}, only {listed(self.columns)}")


def listed(columns: Sequence[Column]) -> str:
    return ", ".join(map(str, columns[:12])) + ", ..." * (len(columns) > 12)


def as_columns(
    header: Sequence[Cell] | None, body: Sequence[Row], mark: str | None = None, delimiter: str | None = None
) -> tuple[Column, ...]:
    """Those that have a name or hold something."""
    width = max(len(header or ()), *(len(row.cells) for row in body))
    if width * len(body) > MAX_CELLS:
        raise BadInput(f"it has more than {MAX_CELLS:,} cells, which is the limit; total the data first")
    names = [None] * width if header is None else [*map(str, header), *[""] * width]
    numbers = tuple(row.number for row in body)
    cells = (tuple(row.at(place) for row in body) for place in range(width))
    columns = (Column(names[place], place + 1, found, numbers, mark, delimiter) for place, found in enumerate(cells))
    return tuple(column for column in columns if column.name or any(cell != "" for cell in column.cells))


def table_of(
    sheet: Sheet, known: re.Pattern[str], asked: Collection[str | int] = (), mark: str | None = None
) -> Columns:
    """`known` matches the plain names that a header is likely to have, and `asked` are those that the user gave."""
    wanted = {plain_name(name) for name in asked if not is_number(name)}
    return table_from(sheet, *_start(sheet.rows, *outline(sheet.rows), known, wanted), mark)


def outline(rows: Sequence[Row]) -> tuple[int, list[int]]:
    """The usual length of a row, and the places that mostly hold numbers."""
    width = Counter(len(row.cells) for row in reversed(rows[:_SURVEYED])).most_common(1)[0][0]
    return width, [place for place in range(width) if _mostly_numbers([row.at(place) for row in rows[:_SURVEYED]])]


def table_from(sheet: Sheet, start: int, has_header: bool, mark: str | None = None) -> Columns:
    """The table whose first row is `sheet.rows[start]`."""
    if mark not in (None, ".", ","):
        raise BadInput(f"the decimal mark is a point or a comma, not {mark!r}")
    rows, notes = sheet.rows, [*sheet.notes]
    width, numeric = outline(rows)
    if start:
        notes.append(f"Left out as a title: {_span(rows[:start])}.")
    header, body = rows[start].cells if has_header else None, rows[start + has_header :]
    end = len(body)
    while end > 1 and _is_footnote(body, end - 1, width, numeric):
        end -= 1
    if body[end:]:
        notes.append(f"Left out as a note: {_span(body[end:])}.")
    if not (body := body[:end]):
        raise BadInput(f"it has a header in row {rows[start].number}, and no data")
    if header is not None and sheet.delimiter is not None and len(header) == width - 1 and numeric[-1:] == [width - 1]:
        header = ("", *header)  # R writes no header over the names of the rows
    allowed = max(width, len(header or ()))
    for row in body:
        if len(row.cells) > allowed:
            raise BadInput(
                f"row {row.number} has {len(row.cells)} cells where the table has {allowed}; "
                "a name or a number that holds the delimiter needs quotation marks"
            )
    return Columns(as_columns(header, body, mark, sheet.delimiter), tuple(notes))


def is_missing(cell: Cell) -> bool:
    return cell == "" or bool(_MISSING.fullmatch(str(cell)))


def _mostly_numbers(cells: Sequence[Cell]) -> bool:
    filled = [cell for cell in cells[:_SURVEYED] if not is_missing(cell)]
    return bool(filled) and 2 * sum(map(is_number, filled)) >= len(filled)


def _span(rows: Sequence[Row]) -> str:
    return f"rows {rows[0].number} to {rows[-1].number}" if rows[1:] else f"row {rows[0].number}"


def _start(
    rows: Sequence[Row], width: int, numeric: list[int], known: re.Pattern[str], wanted: set[str]
) -> tuple[int, bool]:
    """The first row of the table, and whether it is a header."""
    head = rows[:_HEAD]

    def is_named(row: Row, places: Sequence[int]) -> bool:
        return any((name := plain_name(row.at(place))) in wanted or known.fullmatch(name) for place in places)

    def is_title(place: int) -> bool:
        cells = rows[place].filled()
        set_off = any(below.number > above.number + 1 for above, below in itertools.pairwise(head[place:6]))
        return not is_number(cells[0]) and (len(cells) < width or set_off or len(str(cells[0]).split()) > 2)

    if not numeric:  # a header is then told from the data by its words alone
        for place, row in enumerate(head):
            is_letter = len("".join(map(str, row.cells))) == 1 and not wanted
            if len(row.cells) >= width and is_named(row, range(width)) and not is_letter:
                return place, True
            if not (is_title(place) or (place < 2 and " " in str(row.at(0)))):
                break
        return 0, False
    worded = [
        place
        for place, row in enumerate(head)
        if any(row.at(column) != "" for column in numeric)
        and not any(is_number(row.at(column)) or _MISSING.fullmatch(str(row.at(column))) for column in numeric)
    ]
    data = [place for place, row in enumerate(head) if all(is_number(row.at(column)) for column in numeric)]
    for place in worded:
        if is_named(head[place], numeric) and sum(other < place for other in data) <= 3:
            return place, True
    first = data[0] if data else len(head)
    if above := [place for place in worded if place < first]:
        full = [place for place in above if len(head[place].cells) >= width]
        return next((place for place in full if not is_title(place)), (full or above)[-1]), True
    first = next(place for place, row in enumerate(rows) if any(row.at(column) != "" for column in numeric))
    texts = [column for column in range(width) if column not in numeric]
    # The columns may be headed by numbers, such as years.
    if texts and all(rows[first].at(column) == "" for column in texts):
        return first, True
    if is_named(rows[first], texts):
        if not numeric[1:] and not YEAR.fullmatch(str(rows[first].at(numeric[0]))):
            raise BadInput(f"row {rows[first].number} may be a header or data; give the table a header in words")
        return first, True
    return (first if all(len(row.filled()) == 1 for row in rows[:first]) else 0), False


def _is_footnote(body: Sequence[Row], place: int, width: int, numeric: list[int]) -> bool:
    """A last row with no number, which says that it is a note, or is set off from the table."""
    row = body[place]
    if any(is_number(row.at(column)) for column in numeric) or row.filled()[1:] or (width == 1 and not numeric):
        return False
    near = body[max(0, place - 3) : place + 1]
    return bool(_NOTE.match(str(row.filled()[0]))) or any(
        below.number > above.number + 1 and len(below.filled()) == 1 for above, below in itertools.pairwise(near)
    )


def says_total(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_TOTAL.search(cell.casefold()))
