"""Counts as people write them."""

import re
from collections.abc import Iterable
from decimal import Decimal, InvalidOperation

from finetti.symbolic.errors import BadInput

Cell = str | int | float

MAX_COUNT = 10**15

_MARKS = {".": ",", ",": "."}  # a decimal mark D, and the mark G that then groups the digits
_NUMBER = r"[+-]?(\d*([D]\d*)?([eE][+-]?\d{1,6})?|[1-9]\d?\d?([G '’]\d\d\d?)*[G '’]\d\d\d([D]\d*)?)"
_FORMS = {mark: re.compile(_NUMBER.replace("D", mark).replace("G", group), re.ASCII) for mark, group in _MARKS.items()}


def _readings(text: str) -> dict[str, Decimal]:
    """The value under each decimal mark with which the text is a number."""
    text, found = text.replace("−", "-"), {}
    for mark, form in _FORMS.items():
        if form.fullmatch(text):
            try:
                found[mark] = Decimal(re.sub(rf"[^\deE+{mark}-]", "", text).replace(mark, "."))
            except InvalidOperation:  # no digit at all
                break
    return found


def is_number(cell: Cell) -> bool:
    if not isinstance(cell, str) or (cell.isascii() and cell.isdigit()):
        return True
    return cell != "" and not cell[0].isalpha() and bool(_readings(cell))


def decimal_mark(cells: Iterable[Cell], delimiter: str | None) -> str | None:
    """The mark that a column shows, if it does. Alone, 1.234 and 1,000 show nothing."""
    marked = [cell for cell in {*cells} if isinstance(cell, str) and is_number(cell)]
    readings = [_readings(cell) for cell in marked if not cell.isdigit()]
    shown = {mark for found in readings if len(found) == 1 for mark in found}
    if not shown and len(readings) == len(marked) and len(ends := {cell[-4:] for cell in marked}) == 1:
        shown = {end[0] for end in ends if end in (".000", ",000")}  # every count, printed to three places
    if not shown and delimiter == "," and not any("." in cell for cell in marked):
        shown = {"."}
    return shown.pop() if len(shown) == 1 else None


def count(cell: Cell, mark: str | None = None) -> int:
    """The message of a refusal wants a place put before it."""
    if isinstance(cell, str) and len(cell) < 16 and cell.isascii() and cell.isdigit():
        return int(cell)
    if not isinstance(cell, str):
        values = {Decimal(cell)}
    else:
        readings = _readings(cell)
        values = {readings[mark]} if mark in readings else {*readings.values()}
    shown = repr(cell if len(str(cell)) < 40 else f"{str(cell)[:36]}...")
    if not values:
        raise BadInput("the count is missing; write 0 for none" if cell == "" else f"{shown} is not a number")
    if min(values) < 0:
        raise BadInput(f"{shown} is negative, and a count cannot be")
    if len(values) > 1:
        low, high = (f"{value.normalize():f}" for value in sorted(values))
        raise BadInput(f"{shown} may be {low} or {high}; give the decimal mark with --decimal")
    if (value := values.pop()) > MAX_COUNT:
        raise BadInput(f"{shown} is above 10^15, the limit on a count")
    if value != value.to_integral_value():
        raise BadInput(f"{shown} is fractional, and a count must be a whole number")
    return int(value)
