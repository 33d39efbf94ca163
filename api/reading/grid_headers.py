"""The header of a contingency table, whose labels may be any words or numbers. What is ambiguous is asked."""

import re
from collections.abc import Sequence
from itertools import pairwise

from finetti.reading.headers import HEAD, SURVEYED, as_floats, is_consecutive, is_timeline, outline, rises, starts_alone
from finetti.reading.numerals import Cell, is_number
from finetti.reading.sheets import Row
from finetti.reading.vocabulary import TWO_NAMES, are_years, is_missing, label, says_total
from finetti.symbolic.errors import BadInput

CLASS = re.compile(r"[<>≤≥].*|.*\d ?\+|\d.* ?(-|–|to|/) ?\d.*|\d+ \D+|\D{3,}")  # a level among numbers, as 3+ is
_ORDERED = 8  # so many counts, along a top and a side, are both in order less than once in 100


def header_of(rows: Sequence[Row], stated: bool | None) -> tuple[int, bool]:
    """The first row of the table, and whether it is a header."""
    (width, numeric), head = outline(rows), rows[:HEAD]
    full = [place for place, row in enumerate(head) if len(row.cells) >= width and row.filled()[width > 1 :]]
    data = next((place for place in full if any(is_number(head[place].at(column)) for column in numeric)), None)
    worded = [
        place
        for place, row in enumerate(head[:data] if data else ())
        if len(row.cells) >= width - 1
        and len(row.filled()) >= max(len(head[data or 0].filled()) - 1, 2)
        and not any(map(is_number, row.cells))
    ]

    def merit(place: int) -> tuple[int, bool]:
        """Among equals the first is the header, since a later one may be data with faulty counts."""
        row = head[place]
        return len(row.filled()) + (row.at(0) == ""), head[place + 1].number == row.number + 1

    if worded and stated is not False:
        return max(worded, key=merit), True

    def is_title(place: int) -> bool:
        cells = head[place].filled()
        is_set_off = any(b.number > a.number + 1 for a, b in pairwise(head[place : min(full, default=0) + 1]))
        is_remark = not cells[1:] or not numeric or is_set_off or str(cells[0]).endswith(":")
        return len(cells) < max(width - 1, 2) + (not numeric) and not is_number(cells[0]) and is_remark

    start = next((place for place in range(len(head)) if place in full or not is_title(place)), 0)
    if stated is not None:
        return start, stated
    return start, (_heads_numbers if numeric else _heads_words)(rows[start], rows[start + 1 :], width, numeric)


def _ask_header(row: Row) -> BadInput:
    return BadInput(f"row {row.number} may be labels or data; give --header if it is labels, or else --no-header")


def _heads_words(top: Row, body: Sequence[Row], width: int, numeric: list[int]) -> bool:
    """The name of a variable is not one of its levels."""
    recurs = [
        any(row.at(place) == cell for row in body if row.cells != top.cells) for place, cell in enumerate(top.cells)
    ]
    if any(recurs) and not all(recurs):
        raise _ask_header(top)
    return not any(recurs)


def _heads_numbers(top: Row, body: Sequence[Row], width: int, numeric: list[int]) -> bool:
    """Whether a first row with numbers in it is a row of labels, such as years or grades."""
    if not body:
        return False
    left = min(row.indent for row in body[:HEAD])
    corner, is_short = top.at(left), len(top.cells) == width - 1
    names = [cell for cell in top.cells[left + (not is_short) :] if not says_total(cell)]
    if left not in numeric and is_short and is_number(corner):
        return True
    if left in numeric and corner != "" and (is_missing(corner) or str(corner).lower() == "inf"):
        return False
    texts = sorted({*range(left, width)} - {*numeric})
    alone = [starts_alone([row.at(place) for row in (top, *body[:SURVEYED])]) for place in texts]
    if numeric[1:] and any(alone) and corner != "" and not is_short:
        if not (all(alone) and texts[1:]):
            raise _ask_header(top)
        return True
    words = [place for place in numeric if not is_number(top.at(place)) and not says_total(top.at(place))]
    if words[1:] and words == numeric[: len(words)] and not any(is_missing(top.at(place)) for place in words):
        return True
    if left in numeric and words == [left] and corner != "" and not is_monotone(names):
        raise _ask_header(top)  # it may be a faulty count
    if any(isinstance(cell, str) and not is_missing(cell) and CLASS.fullmatch(cell) for cell in map(top.at, numeric)):
        if corner != "" and str(top.at(width - 1))[:1] in "<≤" and is_number(top.at(width - 2)):
            raise _ask_header(top)  # classes rise, so this may be a suppressed count
        return True
    if left in numeric and corner == "" and not _are_levels(names, body, left):
        raise _ask_header(top)  # the corner may be a missing count, or the first cell of an empty diagonal
    if corner == "" or "\\" in str(corner) or (is_monotone(names) and TWO_NAMES.fullmatch(str(corner))):
        return True
    if left in numeric and not is_number(corner) and not is_missing(corner) and is_monotone(names):
        raise _ask_header(top)
    if left in numeric and body[1:] and _numbers_columns(top.cells, body[0].cells):
        raise _ask_header(top)
    if left in numeric or numeric != [*range(left + 1, width)] or not numeric[1:]:
        return False
    if is_timeline(names) and not are_years(body[0].cells[left + 1 : left + 2]):
        return True
    if len({*names}) == len(names) and body[1:]:
        raise _ask_header(top)
    return False


def _are_levels(names: Sequence[Cell], body: Sequence[Row], left: int) -> bool:
    """Whether the numbers along the top and down the side are in an order that counts would hardly have by chance."""
    side = [row.at(left) for row in body if not says_total(row.at(left))]
    if not (is_monotone(names) and is_monotone(side)):
        return False
    if [*map(label, names)] == [*map(label, side)] and side[1:]:
        return True
    is_hollow = all(is_missing(row.at(left + place)) for place, row in enumerate(body[: len(names)], 1))
    return not is_hollow and (len(names) + len(side) >= _ORDERED or _is_scale(names) or _is_scale(side))


def _is_scale(cells: Sequence[Cell]) -> bool:
    """1, 2, ..., years, even steps, or numbers that are no counts."""
    values = as_floats(cells)
    is_even = bool(values[2:]) and len({b - a for a, b in pairwise(values)}) == 1
    is_usual = bool(values[1:]) and (is_consecutive(cells) or is_timeline(cells))
    return is_even or is_usual or any(value < 0 or value % 1 for value in values)


def _numbers_columns(top: Sequence[Cell], below: Sequence[Cell]) -> bool:
    """Whether a row of a bare grid is years, or the 0, 1, ... that pandas writes over columns without names."""
    is_dated = are_years(top) and not are_years(below)
    return bool(top[1:]) and (is_dated or [*map(label, top)] == [*map(str, range(len(top)))])


def is_monotone(cells: Sequence[Cell]) -> bool:
    return rises(cells) or rises(cells[::-1])
