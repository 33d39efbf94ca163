"""A text file as cells."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator

from finetti.reading.sheets import MAX_ROWS, Sheet, as_rows, cleaned_text, within, without_rules
from finetti.reading.spaced import is_tabular, spaced
from finetti.symbolic.errors import BadInput

_DELIMITERS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " ", "none": ""}
_SURVEYED = 200  # lines from which the delimiter is told
_LONGEST_NAME = 5  # words
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*$')


def text_sheet(data: bytes, choice: str | None, encoding: str | None) -> Sheet:
    try:
        # Labels need only stay distinct, so a byte that is not of the encoding is kept as its escape.
        text = data.decode(encoding or "utf-8", "backslashreplace").removeprefix("\ufeff")
    except (LookupError, UnicodeError):
        raise BadInput(f"{encoding!r} is not a text encoding; examples are utf-16 and cp1252") from None
    if "\0" in text:
        raise BadInput(
            f"it is not {encoding or 'UTF-8'} text; save it as CSV UTF-8, or give --encoding, such as utf-16"
        )
    within(max(text.count("\n"), text.count("\r")), MAX_ROWS, "rows")
    lines = io.StringIO(text.rstrip("\x1a"), newline="").readlines()
    if lines and (hint := _EXCEL_HINT.match(lines[0])):
        choice, lines[0] = choice or hint[1], "\n"
    lines = ["\n" if _is_comment(line) else line for line in lines]
    surveyed = [*itertools.islice(filter(str.strip, lines), _SURVEYED)]
    delimiter = _delimiter(surveyed) if choice is None else _DELIMITERS.get(choice.replace("\\t", "tab"), choice)
    if len(delimiter) > 1 or delimiter in ('"', "\n", "\r"):
        raise BadInput(f"the delimiter is one character or one of {', '.join(_DELIMITERS)}, not {choice!r}")
    records = enumerate(spaced(lines, surveyed), 1) if delimiter == " " else _records(lines, delimiter)
    return Sheet(without_rules(as_rows(records, cleaned_text)), delimiter)


def _is_comment(line: str) -> bool:
    """A hashtag with its count is none, and nor is the count of the sign # itself."""
    return line.startswith(("# ", "##", "```")) and not re.match(r"#+\S*[\s,;|]+\d+\s*$", line)


def _records(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter or "\0", skipinitialspace=True)
    start = 1
    try:
        for record in reader:
            # A label may hold a line break, but a stray quotation mark would swallow the rows after it.
            if reader.line_num > start:
                spanned = lines[start - 1 : reader.line_num]
                swallowed = any(delimiter in cell and ("\n" in cell or "\r" in cell) for cell in record)
                if swallowed or spanned[3:] or not record[1:] or "".join(spanned).count('"') % 2:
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
    if 2 * sum(bool(re.fullmatch(r'"[^"]*"( +("[^"]*"|[^\s"]+))+\s*', line)) for line in lines) > len(lines) > 1:
        return " "  # as R writes a table
    sizes = sorted(len(line.split()) for line in lines)
    if not sizes or sizes[-1] == 1 or (4 * len({*map(str.strip, lines)}) <= 3 * len(lines)):
        return ""
    if len(sizes) == 1 or is_tabular(lines) or sizes[len(sizes) // 2] > _LONGEST_NAME:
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
