"""A sheet's table as named columns, without the titles above it and the notes and totals below."""

import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter

from finetti.reading.headers import HEAD, SURVEYED, headed, is_consecutive, mostly_numbers, outline
from finetti.reading.numerals import Cell, count, decimal_mark, is_number
from finetti.reading.sheets import MAX_CELLS, Heading, Row, Sheet, listed, span, within
from finetti.reading.vocabulary import COUNTED, INDEX, NAMING, are_years, is_missing, label, plain_name, says_total
from finetti.symbolic.errors import BadInput

_NOTE = re.compile(r"[#*(]|(source|note|notes|data from)\b", re.IGNORECASE)
_UNNAMED = (("x",), ("V1",))  # R's headers for a column that has no name


@dataclass(frozen=True, eq=False)
class Column:
    """`name` is None if the table has no header. `place` counts from 1. `is_stub` and `levels` are its `Heading`'s."""

    name: str | None
    place: int
    cells: tuple[Cell, ...]
    rows: tuple[int, ...]
    mark: str | None = None  # the decimal mark, if the user gave it
    delimiter: str | None = None
    is_stub: bool = False
    levels: tuple[str, ...] = ()

    def __str__(self) -> str:
        return repr(self.name) if self.name else str(self.place)

    @cached_property
    def plain(self) -> str:
        return plain_name(self.name or "")

    @cached_property
    def is_numeric(self) -> bool:
        return mostly_numbers(self.cells)

    @cached_property
    def has_words(self) -> bool:
        return not self.is_numeric and not all(map(is_missing, self.cells))

    @cached_property
    def is_distinct(self) -> bool:
        """Gaps aside."""
        return len({*self.cells} - {""}) == len(self.cells) - self.cells.count("")

    @property
    def holds_years(self) -> bool:
        """Whether it does by all appearance, under a header that does not call it a count."""
        numbers = [*filter(is_number, self.cells[:HEAD])]
        return bool(self.plain and numbers[1:]) and are_years(numbers) and not COUNTED.fullmatch(self.plain)

    def rises(self) -> bool:
        """Whether its numbers are counts, each above the one before."""
        try:
            return all(a < b for a, b in itertools.pairwise(count(cell, ".") for cell in self.cells if is_number(cell)))
        except BadInput:
            return False

    @property
    def is_index(self) -> bool:
        """Whether its header says that it numbers or groups the rows, or it has none and runs 1, 2, 3, ..."""
        return bool(INDEX.fullmatch(self.plain)) if self.plain else self.name is not None and self.is_consecutive

    @cached_property
    def is_consecutive(self) -> bool:
        return is_consecutive(self.cells)

    def counts(self) -> list[int]:
        known = dict.fromkeys(self.cells, 0)
        mark = self.mark or decimal_mark(known, self.delimiter)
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
    across: tuple[str, ...] = ()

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


def as_columns(
    header: Sequence[Cell] | None, body: Sequence[Row], sheet: Sheet | None = None, heading: Heading | None = None
) -> tuple[Column, ...]:
    """Those that have a name or hold something."""
    width, heading = max(len(header or ()), max(len(row.cells) for row in body)), heading or Heading()
    within(width * len(body), MAX_CELLS, "cells")
    names = [None] * width if header is None else [*map(str, header), *[""] * width]
    numbers, style = tuple(row.number for row in body), (sheet.mark, sheet.delimiter) if sheet else (None, None)
    padded = [cells + ("",) * (width - len(cells)) for _, cells in body]
    down = (tuple(map(itemgetter(place), padded)) for place in range(width))
    columns = (
        Column(names[place], place + 1, cells, numbers, *style, place < heading.stub, heading.levels.get(place, ()))
        for place, cells in enumerate(down)
    )
    return tuple(column for column in columns if column.name or any(cell != "" for cell in column.cells))


def table_of(sheet: Sheet, known: re.Pattern[str], asked: Collection[str | int] = ()) -> Columns:
    """`known` matches the plain names that a header is likely to have, and `asked` are those that the user gave."""
    if (sheet := headed(sheet)).heading:
        return table_from(sheet, 0, True)
    wanted = {plain_name(name) for name in asked if not is_number(name) or are_years([name])}
    return table_from(sheet, *_start(sheet.rows, *outline(sheet.rows), known, wanted))


def table_from(sheet: Sheet, start: int, has_header: bool) -> Columns:
    """The table whose first row is `sheet.rows[start]`."""
    rows, notes = sheet.rows, [*sheet.notes]
    width, numeric = outline(rows)
    if start:
        notes.append(f"Left out as a title: {span(rows[:start])}.")
    header, body = rows[start].cells if has_header else None, rows[start + has_header :]
    end = len(body)
    while end > 1 and _is_footnote(body, end - 1, width, numeric):
        end -= 1
    if body[end:]:
        notes.append(f"Left out as a note: {span(body[end:])}.")
    if not (body := body[:end]):
        raise BadInput(f"it has a header in row {rows[start].number}, and no data")
    if body[1:] and _counts_rows(body[-1], len(body) - 1, numeric):
        notes.append(f"Left out as a total: row {body[-1].number}.")
        body = body[:-1]
    if header and numeric and not any(map(is_number, header)) and any(row.cells == header for row in body[1:]):
        notes.append("Left out: rows that repeat the header.")
        body = tuple(row for row in body if row.cells != header) or body
    if header is not None and sheet.delimiter is not None and len(header) == width - 1 and numeric[-1:] == [width - 1]:
        header = ("", *header)  # R writes no header over the names of the rows
    if header is not None and sheet.delimiter == " " and len(header) < width - 1:
        raise BadInput(
            f"row {rows[start].number} has {len(header)} names over {width} columns; part the cells by commas or tabs"
        )
    allowed = max(width, len(header or ()))
    if longer := [row for row in body if len(row.cells) > allowed]:
        for row in longer:
            if row.cells[allowed] != "" or any(map(is_number, row.cells[allowed:])):
                raise BadInput(
                    f"row {row.number} has {len(row.cells)} cells where the table has {allowed}; "
                    + (
                        "a name or a number that holds the delimiter needs quotation marks" * bool(sheet.delimiter)
                        or "give the others a header, or remove them"
                    )
                )
        notes.append(f"Left out as notes: the words to the right of the table, from row {longer[0].number}.")
        body = tuple(Row(row.number, row.cells[:allowed]) for row in body if row.indent < allowed) or body
    found = Columns(as_columns(header, body, sheet, sheet.heading), tuple(notes))
    return replace(found, across=sheet.heading.across) if sheet.heading else found


def transposed(sheet: Sheet, rows: Sequence[Row], has_header: bool, *notes: str) -> Columns:
    """A table that runs across the page. Its rows are numbered as the sheet's columns are."""
    lines = itertools.zip_longest(*(row.cells for row in rows), fillvalue="")
    body = [Row(place, line) for place, line in enumerate(lines, 1) if any(cell != "" for cell in line)]
    turned = "The table runs across the page, so its rows and columns are named the other way round."
    columns = as_columns(body[0].cells if has_header else None, body[has_header:], sheet)
    return Columns(columns, (*sheet.notes, turned, *notes))


def _counts_rows(row: Row, above: int, numeric: list[int]) -> bool:
    """Whether it is the total of a list of observations."""
    words = " ".join(map(label, row.filled())).replace(":", " ").split()
    is_counted = any(is_number(row.at(place)) for place in numeric)
    return not is_counted and words[-1:] == [str(above)] and len(words) < 4 and says_total(words[0])


def _start(
    rows: Sequence[Row], width: int, numeric: list[int], known: re.Pattern[str], wanted: set[str]
) -> tuple[int, bool]:
    """The first row of the table, and whether it is a header."""
    head = rows[:HEAD]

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
            if row.cells in _UNNAMED and all(len(str(other.at(0))) > len(str(row.at(0))) for other in head[1:]):
                return place, True
            if head[place + 1 :] and len(row.cells) == 1 and plain_name(head[place + 1].at(0)) in NAMING:
                continue
            if not (is_title(place) or (place < 2 and " " in str(row.at(0)))):
                break
        return 0, False
    worded = [
        place
        for place, row in enumerate(head)
        if any(row.at(column) != "" for column in numeric)
        and (row.cells[1:] or not numeric[1:])
        and not any(
            is_number(row.at(column)) or (row.at(column) != "" and is_missing(row.at(column))) for column in numeric
        )
    ]
    data = [place for place, row in enumerate(head) if all(is_number(row.at(column)) for column in numeric)]
    for place in sorted(worded, key=lambda place: len(head[place].cells) < width):
        if is_named(head[place], numeric) and sum(other < place for other in data) <= 3:
            return place, True
    first = data[0] if data else len(head)
    for place in worded:
        if place == first - 1 and len(head[place].cells) >= width and is_named(head[place], range(width)):
            is_first = not any(is_named(head[other], range(width)) for other in worded if other < place)
            if is_first and len(str(head[place].at(0))) > 1:
                return place, True
    if above := [place for place in worded if place < first]:
        full = [place for place in above if len(head[place].cells) >= width]
        return next((place for place in full if not is_title(place)), (full or above)[-1]), True
    entered = (place for place, row in enumerate(rows) if any(row.at(column) != "" for column in numeric))
    first = next(place for place in entered if rows[place].cells[1:] or not numeric[1:] or is_number(rows[place].at(0)))
    texts = sorted({*range(width)} - {*numeric})
    # The columns may be headed by numbers, such as years.
    if texts and all(rows[first].at(column) == "" for column in texts):
        return first, True
    number, others = rows[first].at(numeric[0]), [row.at(numeric[0]) for row in rows[first + 1 : first + SURVEYED]]
    if is_named(rows[first], texts) or (texts and is_named(rows[first], numeric)):
        if numeric[1:] or are_years([number]) or label(number) == "0":  # pandas calls a column without a name 0
            return first, True
        raise BadInput(f"row {rows[first].number} may be a header or data; give the table a header in words")
    if texts and are_years([number]) and others and all(len(label(cell)) < 4 for cell in others):
        raise BadInput(
            f"{label(number)} in row {rows[first].number} may be a year or a count; give the table a header in words"
        )
    return (first if all(len(row.filled()) == 1 for row in rows[:first]) else 0), False


def _is_footnote(body: Sequence[Row], place: int, width: int, numeric: list[int]) -> bool:
    """A last row with no number, which says that it is a note, or is set off from the table."""
    row = body[place]
    if any(is_number(row.at(column)) for column in numeric) or row.filled()[1:]:
        return False
    near = body[max(0, place - 3) : place + 1]
    if width == 1 and not numeric:  # in a list of words, any line may be one more
        return bool(re.match(r"(source|notes?): ", str(row.cells[0]), re.IGNORECASE))
    return bool(_NOTE.match(str(row.filled()[0]))) or any(
        below.number > above.number + 1 and len(below.filled()) == 1 for above, below in itertools.pairwise(near)
    )
