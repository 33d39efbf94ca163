"""The cells of a data file, with their row numbers. Every command that reads data starts here."""

import csv
import io
import itertools
import os
import re
import unicodedata
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from finetti.reading.numerals import Cell, is_number
from finetti.symbolic.errors import BadInput

MAX_BYTES = 50_000_000  # for a workbook, once unpacked
MAX_ROWS = 2_000_000
MAX_CELLS = 10_000_000

_DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " ", "none": ""}
_SURVEYED = 200  # lines from which the delimiter is told
_LONGEST_NAME = 5  # words
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*$')


class Row(NamedTuple):
    """`number` is what an editor or a spreadsheet shows. An empty cell is "", and none ends the row."""

    number: int
    cells: tuple[Cell, ...]

    def at(self, place: int) -> Cell:
        return self.cells[place] if place < len(self.cells) else ""

    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if cell != ""]


@dataclass(frozen=True)
class Sheet:
    """The rows that are not blank. `delimiter` is None for a workbook."""

    rows: tuple[Row, ...]
    delimiter: str | None
    notes: tuple[str, ...] = ()


def read_sheet(
    path: str | os.PathLike[str], *, sheet: str | None = None, delimiter: str | None = None, encoding: str | None = None
) -> Sheet:
    """Read delimited text, which is UTF-8 unless `encoding` says otherwise, or one sheet of an xlsx workbook."""
    suffix = Path(path).suffix.lower()
    if suffix in (".xls", ".ods", ".numbers", ".json", ".gz", ".zip", ".pdf", ".docx", ".parquet"):
        raise BadInput(f"a {suffix} file cannot be read; save the data as CSV or xlsx")
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise BadInput(f"the file cannot be read: {getattr(error, 'strerror', error)}") from None
    _within(len(data), MAX_BYTES, "bytes")
    if suffix in (".xlsx", ".xlsm"):
        found = _workbook_sheet(data, sheet)
    elif sheet is not None:
        raise BadInput("--sheet goes with an xlsx file only")
    else:
        found = _text_sheet(data, delimiter, encoding)
    if not found.rows:
        raise BadInput("it holds no data")
    return found


def cleaned(value: Any) -> Cell:
    """A number as it is, and anything else as text in one normal form."""
    if type(value) in (int, float):
        return value if value == value else ""  # NaN is how an array leaves a cell empty
    return "" if value is None else " ".join(unicodedata.normalize("NFC", str(value)).replace("\u200b", "").split())


def as_rows(records: Iterable[tuple[int, Sequence[Any]]]) -> tuple[Row, ...]:
    rows, count = [], 0
    for seen, (number, values) in enumerate(records, 1):
        count += len(values)
        if seen > MAX_ROWS or count > MAX_CELLS:
            _within(seen, MAX_ROWS, "rows")
            _within(count, MAX_CELLS, "cells")
        cells = [*map(cleaned, values)]
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            rows.append(Row(number, tuple(cells)))
    return tuple(rows)


def _within(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise BadInput(f"it has more than {limit:,} {unit}, which is the limit; total the data first")


def _workbook_sheet(data: bytes, name: str | None) -> Sheet:
    import openpyxl

    def rows(page: Any) -> tuple[Row, ...]:
        page.reset_dimensions()  # some programs state a wrong size
        return as_rows(enumerate(page.iter_rows(values_only=True), 1))

    try:
        _within(
            sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()), MAX_BYTES, "bytes unpacked"
        )
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no data
            pages = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
            wanted = [page for page in pages if (page.title == name if name else page.sheet_state == "visible")]
            filled = {page.title: found for page in wanted if (found := rows(page))}
    except BadInput:
        raise
    except Exception as error:  # a damaged workbook fails in the zip, XML or openpyxl layer, each in its own ways
        raise BadInput(f"it is not an xlsx workbook that can be read ({error})") from None
    if name and not wanted:
        raise BadInput(f"it has no sheet {name!r}, only {', '.join(repr(page.title) for page in pages)}")
    tables = [title for title, found in filled.items() if not _is_remark(found)] or [*filled]
    if tables[1:]:
        raise BadInput(f"the sheets {', '.join(map(repr, tables))} may all hold data; choose one with --sheet")
    notes = tuple(f"Left out as a note: the sheet {title!r}." for title in filled if title not in tables)
    return Sheet(filled[tables[0]] if tables else (), None, notes)


def _is_remark(rows: Sequence[Row]) -> bool:
    """A few lines without a number, as on a cover sheet."""
    return len(rows) <= 10 and not any(is_number(cell) for row in rows for cell in row.cells)


def _text_sheet(data: bytes, choice: str | None, encoding: str | None) -> Sheet:
    try:
        # Labels need only stay distinct, so a byte that is not of the encoding is kept as its escape.
        text = data.decode(encoding or "utf-8", "backslashreplace").removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        raise BadInput(f"{encoding!r} is not a text encoding; examples are utf-16 and cp1252") from None
    if "\0" in text:
        raise BadInput(
            f"it is not {encoding or 'UTF-8'} text; save it as CSV UTF-8, or give --encoding, such as utf-16"
        )
    _within(max(text.count("\n"), text.count("\r")), MAX_ROWS, "rows")
    lines = io.StringIO(text.rstrip("\x1a"), newline="").readlines()
    if lines and (hint := _EXCEL_HINT.match(lines[0])):
        choice, lines[0] = choice or hint[1], "\n"
    lines = ["\n" if _is_comment(line) else line for line in lines]
    surveyed = [*itertools.islice(filter(str.strip, lines), _SURVEYED)]
    delimiter = _delimiter(surveyed) if choice is None else _DELIMITERS.get(choice.replace("\\t", "tab"), choice)
    if len(delimiter) > 1 or delimiter in ('"', "\n", "\r"):
        raise BadInput(f"the delimiter is one character or one of {', '.join(_DELIMITERS)}, not {choice!r}")
    if delimiter == " ":
        return Sheet(as_rows(enumerate(map(_words if _is_tabular(surveyed) else str.split, lines), 1)), delimiter)
    return Sheet(as_rows(_records(lines, delimiter)), delimiter)


def _is_comment(line: str) -> bool:
    """A hashtag with its count is none, and nor is the count of the sign # itself."""
    return line.startswith(("# ", "##", "```")) and not re.match(r"#+\S*[\s,;|]+\d+\s*$", line)


def _records(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter or "\0", skipinitialspace=True)
    start = 1
    try:
        for record in reader:
            # A label may hold a line break, but a stray quotation mark would swallow the rows after it.
            spanned = lines[start - 1 : reader.line_num]
            swallowed = any(delimiter in cell and ("\n" in cell or "\r" in cell) for cell in record)
            if spanned[1:] and (swallowed or spanned[3:] or not record[1:] or "".join(spanned).count('"') % 2):
                raise BadInput(f"a quotation mark in row {start} is not closed")
            yield start, record
            start = reader.line_num + 1
    except csv.Error as error:
        raise BadInput(f"row {start} cannot be read: {error}") from None


def _delimiter(lines: list[str]) -> str:
    """The one that splits most lines alike. Failing that, spaces, unless each line is a name."""
    for delimiter in "\t;,|":
        if _splits(lines, delimiter):
            return delimiter
    sizes = sorted(len(line.split()) for line in lines)
    if not sizes or sizes[-1] == 1 or (4 * len({*map(str.strip, lines)}) <= 3 * len(lines)):
        return ""
    if len(sizes) == 1 or _is_tabular(lines) or sizes[len(sizes) // 2] > _LONGEST_NAME:
        return " "
    if sizes[len(sizes) // 2] == 1 or len({*map(str.strip, lines)}) < len(lines) or lines[-1].startswith('"'):
        return ""
    raise BadInput(
        "its lines have several words; give --delimiter none if each line is one name, "
        "or --delimiter space if each word is"
    )


def _splits(lines: list[str], delimiter: str) -> bool:
    records = [next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True)) for line in lines]
    widths = Counter(len(record) for record in records if record[1:])
    is_prose = all(len(cell.split()) > 2 for record in records for cell in record if cell)
    return bool(widths) and 2 * max(widths.values()) >= len(records) and not is_prose


def _is_tabular(lines: list[str]) -> bool:
    """Whether most lines have several words, and a number at one end."""
    ends = [(words[0], words[-1]) for words in map(str.split, lines) if words[1:]]
    return 2 * sum(is_number(first) or is_number(last) for first, last in ends) > len(lines)


def _words(line: str) -> list[str]:
    """Split at spaces, but keep together the words of a name that stands beside numbers."""
    words = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"(?!\S)|(\S+)', line)]
    if not any(map(is_number, words)):
        return words
    groups = itertools.groupby(words, is_number)
    return [cell for numeric, group in groups for cell in (group if numeric else [" ".join(group)])]
