"""Headers that show themselves by their shape, whatever the table is about.

`headed` makes one row of such a header, and puts it first. Any other is left to a reader that knows what to expect.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse, islice, pairwise

from finetti.reading.numerals import Cell, is_number
from finetti.reading.sheets import Heading, Row, Sheet, span
from finetti.reading.vocabulary import COUNT, INDEX, are_years, is_missing, label, plain_name, says_total

HEAD = 30  # rows among which the header is sought
SURVEYED = 1000

_TIERS = 4  # rows of labels over a column
_UNIT = re.compile(rf"(no |number )?(of )?({COUNT}|ind|persons|people|cases)|n|no|number|int|integer|numeric")


def mostly_numbers(cells: Sequence[Cell]) -> bool:
    filled = [*islice(filterfalse(is_missing, cells), SURVEYED)]
    return bool(filled) and 2 * sum(map(is_number, filled)) >= len(filled)


def outline(rows: Sequence[Row]) -> tuple[int, list[int]]:
    """The usual length of a row, and the places that mostly hold numbers."""
    rows = rows[: max(HEAD, min(SURVEYED, 20 * SURVEYED // len(rows[-1].cells)))]
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    return width, [place for place in range(width) if mostly_numbers([row.at(place) for row in rows])]


def is_consecutive(cells: Sequence[Cell]) -> bool:
    """Whether they run 1, 2, 3, ... or 0, 1, 2, ..."""
    return any(
        all(label(cell) == str(place) for place, cell in enumerate((cell for cell in cells if cell != ""), start))
        for start in (0, 1)
    )


def as_floats(cells: Sequence[Cell]) -> list[float]:
    """Without gaps and totals. Any other word raises ValueError."""
    return [float(str(cell).replace(",", ".")) for cell in cells if cell != "" and not says_total(cell)]


def rises(cells: Sequence[Cell]) -> bool:
    """Whether they are numbers, each above the one before. Gaps and totals do not count."""
    try:
        values = as_floats(cells)
    except ValueError:
        return False
    return all(a < b for a, b in pairwise(values))


def is_timeline(cells: Sequence[Cell]) -> bool:
    """Whether they are years in order, at most ten apart or evenly spaced."""
    if not are_years(cells):
        return False
    steps = {int(label(after)) - int(label(before)) for before, after in pairwise(cells)}
    is_even = len(steps) == 1 and len(cells) > 2 and 0 not in steps
    return is_even or any(all(0 < way * step <= 10 for step in steps) for way in (1, -1))


def starts_alone(cells: Sequence[Cell]) -> bool:
    """Whether the first never comes again though each other does, as with the name of a variable over its levels."""
    return bool(cells[1:]) and [cell for cell, times in Counter(cells).items() if times == 1] == [cells[0]]


def headed(sheet: Sheet) -> Sheet:
    sheet = _without_particulars(sheet)
    rows = sheet.rows
    numbered = [place for place, row in enumerate(rows[:HEAD]) if _has_number(row.cells)]
    for start in reversed(numbered[: _TIERS + 2]):
        if start > 1 and (found := _stacked(sheet, start)):
            return found
    if numbered and (found := _with_units(sheet, numbered[0])):
        return found
    start = next((place for place, row in enumerate(rows[:HEAD]) if row.filled()[1:] or row.indent), 0)
    return _over_row_numbers(sheet, start) or _of_numbers(sheet, start) or sheet


def _has_number(cells: Sequence[Cell]) -> bool:
    return any(map(is_number, cells))


def _under(sheet: Sheet, top: int, header: Sequence[Cell], start: int, heading: Heading, *notes: str) -> Sheet:
    """The rows from `top` to just before `start` become this header."""
    rows, titles = sheet.rows, (f"Left out as a title: {span(sheet.rows[:top])}.",) if top else ()
    first = Row(rows[top].number, tuple(header))
    return replace(sheet, rows=(first, *rows[start:]), notes=(*sheet.notes, *titles, *notes), heading=heading)


def _is_particular(row: Row) -> bool:
    name, *values = row.filled()
    return len(values) == 1 and (str(name).endswith(":") or (plain_name(name) == "year" and are_years(values)))


def _without_particulars(sheet: Sheet) -> Sheet:
    """Lines such as "Year, 2020", in a block that a blank row sets off above or below the table."""
    for way, kind in ((1, "title"), (-1, "note")):
        rows = sheet.rows[::way]
        steps = [abs(after.number - before.number) for before, after in pairwise(rows[:HEAD])]
        size = next((place + 1 for place, step in enumerate(steps) if step > 1), 0)
        if steps[size : size + 1] != [1] or not any(map(_is_particular, rows[:size])) or _is_particular(rows[size]):
            continue
        if all(_is_particular(row) or not (row.filled()[1:] or _has_number(row.cells)) for row in rows[:size]):
            note = f"Left out as a {kind}: {span(rows[:size][::way])}."
            sheet = replace(sheet, rows=rows[size:][::way], notes=(*sheet.notes, note))
    return sheet


def _over_row_numbers(sheet: Sheet, start: int) -> Sheet | None:
    """R and pandas number the rows, in a column with an empty header or with none."""
    rows = sheet.rows
    if start and sheet.delimiter is not None and len(rows[start].cells) == 2 and is_number(rows[start].cells[0]):
        start -= 1  # the header of a single column looks like a title
    top, body = rows[start], rows[start + 1 : start + SURVEYED]
    if not body[1:] or top.number + 1 != body[0].number or len(widths := {len(row.cells) for row in body}) > 1:
        return None
    is_short = sheet.delimiter is not None and widths == {len(top.cells) + 1} and not top.indent
    if not (is_short or (top.indent == 1 and widths == {len(top.cells)})):
        return None
    numbers = [row.cells[0] for row in body]
    if not all(map(is_number, numbers)) or len({*numbers}) < len(numbers):
        return None
    if mostly_numbers([row.cells[-1] for row in body]) and (_has_number(top.cells) or is_short):
        return None  # a bare grid with a gap, or a title over a spectrum
    if not (is_consecutive(numbers) or top.filled()[1:]):
        return None  # a title over counts and their labels
    return _under(sheet, start, ("",) * is_short + top.cells, start + 1, Heading())


def _of_numbers(sheet: Sheet, start: int) -> Sheet | None:
    """Names and then years; or names and then the 0 that pandas writes over a column without a name."""
    top, body = sheet.rows[start], sheet.rows[start + 1 : start + SURVEYED]
    stub = next((place for place, cell in enumerate(top.cells) if is_number(cell)), None)
    if stub is None or not body:
        return None
    labels = [cell for cell in top.cells[stub:] if not says_total(cell)]
    are_alone = not any(are_years([row.at(stub)]) for row in body[:HEAD])
    if labels[1:] and is_timeline(labels) and are_alone:
        is_short = all(len(row.cells) == len(top.cells) + 1 for row in body) and not stub
        if stub or is_short:
            heading = Heading(labelling(top.cells[:stub], _down(body, stub)) + is_short)
            return _under(sheet, start, ("",) * is_short + top.cells, start + 1, heading)
    columns = _down(body, stub)
    are_names = all(
        name not in cells and len({*cells}) < len(cells) for name, cells in zip(top.cells, columns, strict=False)
    )
    if stub > 1 and [*map(label, top.cells[stub:])] == ["0"] and are_names:
        note = f"Row {top.number} was read as a header."
        return _under(sheet, start, (*top.cells[:stub], "count"), start + 1, Heading(stub), note)
    return None


def _down(rows: Sequence[Row], width: int) -> list[list[Cell]]:
    return [[row.at(place) for row in rows] for place in range(width)]


def labelling(names: Sequence[Cell], columns: Sequence[Sequence[Cell]]) -> int:
    """How many of the columns before those that numbers head are labels.

    Once the rows are told apart, further numbers are counts, as under the control before the doses 10 and 20.
    """
    size, records = 0, [0] * len(columns[0]) if columns else []
    for place, (name, cells) in enumerate(zip(names, columns, strict=True)):
        if not place or len({*records}) < len(records):
            ranks: dict[tuple[int, Cell], int] = {}
            records = [ranks.setdefault(record, len(ranks)) for record in zip(records, cells, strict=True)]
        elif mostly_numbers(cells) and not INDEX.fullmatch(plain_name(name)):
            continue
        size = place + 1
    return size


def _with_units(sheet: Sheet, start: int) -> Sheet | None:
    """A row between the header and the data, which describes the columns by units or years."""
    rows = sheet.rows
    first = rows[start].filled()
    is_dated = plain_name(first[0]) == "year" and bool(first[2:]) and are_years(first[1:])
    if not 2 <= (start := start + is_dated) < len(rows):
        return None
    (width, numeric), header, units = outline(rows[start : start + HEAD]), rows[start - 2], rows[start - 1]
    left = min(row.indent for row in rows[start : start + HEAD])
    values = [units.at(place) for place in numeric]
    others = [units.at(place) for place in {*range(left, width)} - {*numeric}]
    if not numeric or len(header.cells) < width or any(header.at(place) == "" for place in numeric):
        return None

    if others and all(map(_is_aside, others)):  # where a row of data has its label
        is_apart = header.number + 1 < units.number or units.indent > left + 1
        is_units = all(map(_is_aside, values)) or not is_apart  # else a title, over a header with an empty corner
    else:  # among numbers alone, a row of dashes may be absences
        is_units = not others and all(map(_is_aside, values)) and not (values[2:] and all(map(is_missing, values)))
    is_marked = all(map(_is_aside, values)) or (len({*values}) == 1 and bool(values[1:]))
    if not (is_dated or is_units or (is_marked and all(_UNIT.fullmatch(plain_name(cell)) for cell in values))):
        return None
    note = f"Left out as {'years' if is_dated else 'units'}: row {units.number}."
    return _under(sheet, start - 2, header.cells, start, Heading(), note)


def _is_aside(cell: Cell) -> bool:
    """Empty, a dash, or in brackets."""
    return cell in ("", "-", "–", "—") or bool(re.fullmatch(r"[(\[].*[)\]]", str(cell)))


def _has_spans(row: Row, values: Sequence[int]) -> bool:
    """Whether its labels each stand over several columns, as merged cells do."""
    cells = [row.at(place) for place in values]
    return cells[0] != "" and any(after in ("", before) for before, after in pairwise(cells))


def _stacked(sheet: Sheet, start: int) -> Sheet | None:
    """Rows of labels, each of which groups the columns of the next, and perhaps a row that names the stub."""
    rows, body = sheet.rows, sheet.rows[start : start + HEAD]
    (width, numeric), left = outline(body), min(row.indent for row in body)
    names = rows[start - 1] if len(rows[start - 1].cells) < width and not _has_number(rows[start - 1].cells) else None
    texts = [place for place in {*range(width)} - {*numeric} if any(row.at(place) != "" for row in body)]
    stub = max(left, *texts, 0) + 1
    if names and len(names.cells) >= stub and names.indent == left:
        stub = len(names.cells)
    else:
        names = None
    if not (values := [place for place in numeric if place >= stub])[1:]:
        return None
    top = end = start - 1 - bool(names)
    while top and end - top + 1 < _TIERS and _has_spans(rows[top - 1], values):
        top -= 1
    tiers = rows[top : end + 1]
    if any(tier.cells[width + 1 :] or (names and sum(c != "" for c in tier.cells[: values[0]]) > 1) for tier in tiers):
        return None
    levels = _levels(tiers, values)
    lowest = [next((name for name in reversed(level) if name), "") for level in levels]
    is_crossed = len({*lowest}) < len(lowest)
    if "" in lowest or len({*levels}) < len(levels) or any(is_missing(name) and not name.isalpha() for name in lowest):
        return None
    if names:
        # It may also be a first row of data with every cell empty.
        is_full = all(row.at(place) != "" for row in body for place in values)
        is_named = all(tier.indent < values[0] for tier in tiers) or "" not in tiers[0].cells[values[0] :]
        is_printed = is_full and (values[0] > stub or sheet.delimiter == " ")
        is_stack = bool(tiers[1:]) and is_named and (is_crossed or not _has_number(lowest))
        if not (is_printed or (is_stack and (is_full or INDEX.fullmatch(plain_name(names.cells[-1]))))):
            return None
    elif not tiers[1:] or not _are_labels(tiers, values, levels, left, sheet.delimiter is None):
        return None
    corner = [next((row.at(p) for row in reversed(tiers) if row.at(p) != ""), "") for p in range(stub)]
    header = [*(names.cells if names else corner), *[""] * (width - stub)]
    across = [str(next((c for c in reversed(tier.cells[: values[0]]) if c != ""), "")) * bool(names) for tier in tiers]
    for place, level, name in zip(values, levels, lowest, strict=True):
        header[place] = " ".join(filter(None, level)) if is_crossed else name
    if is_crossed:
        varying = [axis for axis in range(len(tiers)) if len({level[axis] for level in levels}) > 1]
        crossed = {place: tuple(level[axis] for axis in varying) for place, level in zip(values, levels, strict=True)}
        return _under(sheet, top, header, start, Heading(stub, tuple(across[axis] for axis in varying), crossed))
    notes = [f"Read as one header: {span(rows[top:start])}."]
    is_sure = bool(names) or _has_number(lowest)
    return _under(sheet, top, header, start, Heading(stub * is_sure, (across[-1],)), *notes)


def _levels(tiers: Sequence[Row], values: Sequence[int]) -> list[tuple[str, ...]]:
    """The labels over each column, from the top. One holds to its right until the next, or a new one above it."""
    found = [("",) * len(tiers)]
    for place in values:
        own = [label(tier.at(place)) for tier in tiers]
        kept = min(next((depth for depth, name in enumerate(own) if name), len(own)), len(own) - 1)
        found.append((*found[-1][:kept], *own[kept:]) if any(own) else found[0])
    return found[1:]


def _are_labels(
    tiers: Sequence[Row], values: Sequence[int], levels: Sequence[tuple[str, ...]], left: int, may_merge: bool
) -> bool:
    """Whether the lowest row is no data. Numbers in it must rise within each group, and have no label of their own."""
    *above, last = tiers
    labels = [last.at(place) for place in values if last.at(place) != ""]
    if not _has_number(labels):
        return not all(map(is_missing, labels))
    is_bare = last.at(left) in ("", "Row Labels") or (may_merge and last.at(left) == above[-1].at(left))
    if not is_bare or is_number(last.at(left)) or not _has_spans(above[-1], values[:2]):
        return False
    if any(_has_number(tier.cells) and tier.indent < values[0] for tier in above):
        return False
    return all(rises([a[-1], b[-1]]) or not is_number(b[-1]) for a, b in pairwise(levels) if a[:-1] == b[:-1])
