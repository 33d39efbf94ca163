"""One sheet of an xlsx workbook as cells."""

import io
import re
import warnings
import zipfile
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

from finetti.reading.headers import HEAD
from finetti.reading.numerals import is_number
from finetti.reading.sheets import MAX_BYTES, MAX_CELLS, Row, Sheet, as_rows, within, without_rules
from finetti.reading.vocabulary import says_total
from finetti.symbolic.errors import BadInput

# While it streams a sheet, openpyxl tells neither of merged cells nor of formulas that have no value.
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(rb'<c r="([A-Z]+\d+)"([^<>]*)><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v>([^<]*)</v>)?')
_DEFERRED = re.compile(rb'fullCalcOnLoad="(1|true)"')  # the program that wrote it computed nothing


def workbook_sheet(data: bytes, name: str | None) -> Sheet:
    import openpyxl

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        within(sum(part.file_size for part in archive.infolist()), MAX_BYTES, "bytes unpacked")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no data
            pages = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
            wanted = [page for page in pages if (page.title == name if name else page.sheet_state == "visible")]
            filled = {page: found for page in wanted if (found := _rows(page))}
        if name and not wanted:
            raise BadInput(f"it has no sheet {name!r}, only {', '.join(repr(page.title) for page in pages)}")
        tables: list[Any] = [page for page, found in filled.items() if not _is_remark(found)] or [*filled]
        if tables[1:]:
            titles = ", ".join(repr(page.title) for page in tables)
            raise BadInput(f"the sheets {titles} may all hold data; choose one with --sheet")
        if not tables:
            return Sheet((), None)
        markup = archive.read(tables[0]._worksheet_path)
        is_deferred = any(_DEFERRED.search(archive.read(n)) for n in archive.namelist() if n.endswith("workbook.xml"))
        rows, notes = _computed(_unmerged(filled[tables[0]], markup), markup, is_deferred)
    except BadInput:
        raise
    except Exception as error:  # a damaged workbook fails in the zip, XML or openpyxl layer, each in its own ways
        raise BadInput(f"it is not an xlsx workbook that can be read ({error})") from None
    notes += [f"Left out as a note: the sheet {page.title!r}." for page in filled if page not in tables]
    return Sheet(rows, None, tuple(notes))


def _rows(page: Any) -> tuple[Row, ...]:
    """Numbers have the 15 digits that a spreadsheet shows, so 12.000000000000002 from a formula is 12."""
    page.reset_dimensions()  # some programs state a wrong size
    shown = ([float(f"{x:.15g}") if type(x) is float else x for x in row] for row in page.iter_rows(values_only=True))
    return without_rules(as_rows(enumerate(shown, 1)))


def _is_remark(rows: Sequence[Row]) -> bool:
    """A few lines without a number, as on a cover sheet."""
    return len(rows) <= 10 and not any(is_number(cell) for row in rows for cell in row.cells)


def _put(row: Row, place: int, cell: str) -> Row:
    return Row(row.number, (*map(row.at, range(place)), cell, *row.cells[place + 1 :]))


def _unmerged(found: Sequence[Row], markup: bytes) -> list[Row]:
    """A word that is merged down over several rows belongs to each. A number stays single, for it may be a count."""
    from openpyxl.worksheet.cell_range import CellRange

    rows, numbers, work = [*found], [row.number for row in found], 0
    for merged in (CellRange(match[1].decode()) for match in _MERGED.finditer(markup)):
        top, place = bisect_right(numbers, merged.min_row) - 1, merged.min_col - 1
        if top >= 0 and numbers[top] == merged.min_row and (cell := rows[top].at(place)) != "" and not is_number(cell):
            for below in range(top + 1, bisect_right(numbers, merged.max_row)):
                rows[below] = _put(rows[below], place, str(cell))
                within(work := work + len(rows[below].cells), 5 * MAX_CELLS, "merged cells")
    return rows


def _computed(rows: list[Row], markup: bytes, is_deferred: bool) -> tuple[tuple[Row, ...], list[str]]:
    """Programs save formulas with no value, or with 0 in its place. Totals can be done without."""
    from openpyxl.utils import coordinate_to_tuple

    missing = [
        (found[1].decode(), *coordinate_to_tuple(found[1].decode()))
        for found in _FORMULA.finditer(markup)
        if (not found[3] and b't="str"' not in found[2]) or (is_deferred and found[3] == b"0")
    ]
    if not missing:
        return tuple(rows), []
    called = {row.number for row in rows if says_total(row.cells[row.indent])}
    headed = {place for row in rows[:HEAD] for place, c in enumerate(row.cells) if place > row.indent and says_total(c)}
    for address, number, column in missing:
        if number not in called and column - 1 not in headed:
            raise BadInput(
                f"the formula in cell {address} was saved without its value; "
                "open the workbook in a spreadsheet program, recalculate it and save it again"
            )
    across = {number for _, number, column in missing if column - 1 not in headed}
    down = {column - 1 for _, _, column in missing} & headed
    kept = as_rows(
        (row.number, [None if place in down else cell for place, cell in enumerate(row.cells)])
        for row in rows
        if row.number not in across
    )
    return kept, ["Left out: the totals, whose formulas were saved without values."]
