"""Lines whose cells are parted by spaces: running text, typed lists, and tables as R and pandas write or print them."""

import itertools
import re
from collections.abc import Iterable

from finetti.reading.headers import is_consecutive
from finetti.reading.numerals import is_number
from finetti.reading.vocabulary import INDEX, plain_name

Span = tuple[int, int]

_WORD = re.compile(r'"([^"]*)"(?!\S)|(\S+)')
_PLACE = re.compile(r"^ *\[\d+\] ")  # with which R begins each line of a vector
_SMALL_WORDS = {"of", "in", "the", "by", "for", "and", "from"}
_VALUES = {"TRUE", "FALSE", "True", "False", "NA", "NaN"}
_LONGEST_PRINTED = 10**6  # characters


def spaced(lines: list[str], surveyed: list[str]) -> Iterable[list[str]]:
    """The cells of each line. `surveyed` are the first lines that are not blank."""
    if all(map(_PLACE.match, surveyed)):
        return (_words(_PLACE.sub("", line)) for line in lines)
    start, end = _extent(lines)
    head = [*itertools.islice(filter(str.strip, lines[start:end]), len(surveyed))]
    if not is_tabular(head) and not is_tabular(surveyed):
        is_quoted = all(line.lstrip().startswith('"') for line in surveyed)
        return map(_words if is_quoted else str.split, lines)
    table: Iterable[list[str]]
    may_align = sum(map(len, lines)) <= _LONGEST_PRINTED
    if all(line.lstrip().startswith('"') for line in head):
        table = map(_words, lines[start:end])
    elif len({len(_parted(line)) for line in head}) == 1 and _are_single([*map(_parted, head)]):
        table, may_align = map(_parted, lines[start:end]), False
    elif _is_even(head):
        table = map(_words, lines[start:end])
    else:
        table = map(_names, lines[start:end])
    if may_align and any("  " in line for line in head):
        table = _aligned(lines[start:end]) or table
    width = len(_names(head[0])) if any(map(_is_value, head[0].split())) else 0  # the header may be set off
    return itertools.chain(
        (_aside(line, width) for line in lines[:start]), table, (_aside(line, 0) for line in lines[end:])
    )


def _extent(lines: list[str]) -> tuple[int, int]:
    """The lines between the titles and the notes: the longest block, if it is most of the text."""
    blanks = [-1, *(place for place, line in enumerate(lines) if line.isspace()), len(lines)]
    before, end = max(itertools.pairwise(blanks), key=lambda pair: pair[1] - pair[0])
    if 2 * (end - before - 1) <= len(lines) - len(blanks) + 2:
        before, end = -1, len(lines)
    return next((place for place in range(before + 1, end) if _words(lines[place])[1:]), before + 1), end


def _aside(line: str, width: int) -> list[str]:
    """Outside the longest block, a line without a number is a title or a note, unless it may head `width` columns."""
    words = line.split()
    is_header = len(words) == width and _SMALL_WORDS.isdisjoint(words)
    return _names(line) if is_header or any(map(_is_value, words)) else [line]


def _parted(line: str) -> list[str]:
    return re.split(r"\s{2,}", line.strip())


def _are_single(rows: list[list[str]]) -> bool:
    """Whether these are several columns, with no number run together with anything else."""
    cells = (cell.split() for row in rows for cell in row)
    return bool(rows[0][1:]) and not any(words[1:] and any(map(is_number, words)) for words in cells)


def is_tabular(lines: list[str]) -> bool:
    """Whether most lines have several words and a number at one end, or the last ones are rows of numbers."""
    split = [*map(str.split, lines)]
    if 2 * sum(
        bool(words[1:]) and (_is_value(words[0]) or _is_value(words[-1]) or words[-1] == "-") for words in split
    ) > len(lines):
        return True
    return bool(split[1:]) and len(split[-1]) > 2 and all(map(_is_value, split[-1][1:]))


def _is_value(word: str) -> bool:
    return word in _VALUES or is_number(word)


def _is_entry(word: str) -> bool:
    return word in ("-", ".") or _is_value(word)


def _words(line: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(line)] if '"' in line else line.split()


def _names(line: str) -> list[str]:
    """Split at spaces, but keep together the words of a name that stands beside numbers."""
    if not any(map(_is_entry, words := _words(line))):
        return words
    groups = itertools.groupby(words, _is_entry)
    return [cell for numeric, group in groups for cell in (group if numeric else [" ".join(group)])]


def _is_even(lines: list[str]) -> bool:
    """Whether each word is a cell: the header has one for each word of a row, or for each after the row's number."""
    header, *body = [*map(_words, lines)] or [[]]
    if not body or len(sizes := {*map(len, body)}) > 1:
        return False
    # Two words side by side are one name, unless each keeps coming back as a level does.
    worded = [{*cells} for cells in zip(*body, strict=True) if not is_number(cells[0])]
    are_levels = bool(worded[1:]) and all(2 * len(cells) <= len(body) + 1 for cells in worded)
    if any(map(is_number, header)):
        return are_levels and sizes == {len(header)}
    if sizes == {len(header) + 1} and is_consecutive([words[0] for words in body]):
        return are_levels or not INDEX.fullmatch(plain_name(header[0]))
    return sizes == {len(header)} and len(header) > 2


def _is_flush(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.strip()]
    return any(len({len(strip(cell)) for cell in filled}) < 2 for strip in (str.lstrip, str.rstrip))


def _aligned(lines: list[str]) -> list[list[str]] | None:
    """A printed table leaves cells empty, so only the place of a word tells its column."""
    lines = [line.rstrip() for line in lines]
    table = [*filter(None, lines)]
    if len({len(_words(line)) for line in table}) == 1 or any("\t" in line for line in table):
        return None
    ink = [" "] * max(map(len, table))
    for found in (found for line in table for found in _WORD.finditer(line)):
        ink[found.start() : found.end()] = "x" * len(found[0])
    spans = [found.span() for found in re.finditer("x+", "".join(ink))]
    if len(spans) * len(table) > _LONGEST_PRINTED:
        return None
    data = next((place for place, line in enumerate(table) if place and _is_value(line.split()[-1])), 0)
    if not data:
        return None

    def is_headed(span: Span) -> bool:
        return any(line[slice(*span)].strip() for line in table[:data])

    def is_worded(span: Span) -> bool:
        return not any(_is_entry(word) for line in table[data:] for word in line[slice(*span)].split())

    def is_stray(place: int, outer: int) -> bool:
        """Whether it holds only part of a header, and stands well apart on its outer side."""
        is_apart = not 0 <= outer < len(spans) or min(abs(a - b) for a in spans[place] for b in spans[outer]) > 1
        return is_apart and not any(line[slice(*spans[place])].strip() for line in table[data:])

    for place in reversed(range(1, len(spans))):  # the words of one name
        left, right = pair = spans[place - 1 : place + 1]
        is_name = all(map(is_worded, pair)) and not all(map(is_headed, pair))
        is_header = is_worded(left) != is_worded(right) and (
            is_stray(place - 1, place - 2) or is_stray(place, place + 1)
        )
        if left[1] + 1 == right[0] and (is_name or is_header):
            spans[place - 1 : place + 1] = [(left[0], right[1])]
    rows = [[_words(line[slice(*span)]) for span in spans] for line in table]
    if not _are_single([[" ".join(cell) for cell in row] for row in rows]):
        return None
    if not all(_is_flush([line[a:b].ljust(b - a) for line in table[data:]]) for a, b in spans):
        return None
    if not is_headed(spans[-1]) and is_worded(spans[-2]) and all(rows[data - 1][:-1]):
        rows[data - 1][-1] = ["count"]  # pandas prints no header over a Series
    elif all(line[0] != " " for line in table) and all(row[-1] for row in rows):
        return None
    cells = ([" ".join(cell) for cell in row] for row in rows)
    return [next(cells) if line else [] for line in lines]
