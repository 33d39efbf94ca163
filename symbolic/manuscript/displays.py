"""The tokens of a display, and where in the manuscript each stands."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from finetti.symbolic.errors import BadInput
from finetti.symbolic.manuscript.passages import Display, Passage, Row
from finetti.symbolic.manuscript.statements import Statement, statements, trimmed
from finetti.symbolic.manuscript.tokens import Token, tokens

_ROW = 10**6  # a token's place is its row, from 1, times this, plus its place in the row
_NEXT_DISPLAY = 6  # lines within which a display may go on from the one before
_ONE_NUMBER = ("", "equation", "multline", "displaymath")
NEAR = 4  # lines of text, on each side of a display, that may speak of it


@dataclass(frozen=True)
class Situated(Display):
    """With the parts of its sentence before and after it, and the name of its environment."""

    lead_in: str = ""
    follow_up: str = ""
    environment: str = ""


def numbers_rows(display: Display) -> bool:
    """Whether a label names one row, as in align, and not the whole display."""
    has_several = sum(bool(row.label or row.tag) for row in display.rows) > 1
    return has_several or (isinstance(display, Situated) and display.environment not in _ONE_NUMBER)


def statements_of(display: Display) -> list[Statement]:
    is_broken = isinstance(display, Situated) and display.environment == "multline"
    return statements(tokens_of(display), is_broken)


def tokens_of(display: Display) -> list[Token]:
    rows = (tokens(row.code, i * _ROW) for i, row in enumerate(display.rows, 1))
    return [token for row in rows for token in (*row, Token("ROW", "row"))]


def solid(passage: Passage) -> list[Token]:
    """Its tokens, if it has any that can be read."""
    with suppress(BadInput):
        return trimmed(tokens_of(passage)) if isinstance(passage, Display) else []
    return []


def rows_of(display: Display, found: Sequence[Token]) -> Sequence[Row]:
    rows = [token.place // _ROW for token in found if token.place >= _ROW] or [1]
    return display.rows[min(rows) - 1 : max(rows)]


def line_of(display: Display, token: Token) -> int:
    row = rows_of(display, [token])[0]
    return row.line + row.code.count("\n", 0, token.place % _ROW)


def last_line(display: Display) -> int:
    return display.rows[-1].line + display.rows[-1].code.count("\n") if display.rows else display.line


def code_of(display: Display, found: Sequence[Token]) -> str:
    """The LaTeX of these tokens, on one line."""
    places = [token.place for token in found if token.place >= _ROW]
    end = min((token.place for token in tokens_of(display) if token.place > max(places)), default=max(places) + _ROW)
    rows = enumerate(display.rows, 1)
    code = " ".join(row.code[max(min(places) - i * _ROW, 0) : max(end - i * _ROW, 0)] for i, row in rows)
    return " ".join(
        re.sub(r"&|\\(begin|end)\{(aligned|split|gathered)\}", lambda m: m[0] * ("cases" in code), code).split()
    )


def joined(passages: Sequence[Passage]) -> list[Passage]:
    """A display that starts or ends with an operator is one with its neighbour."""
    kept: list[Passage] = []
    latest = -1  # the place in `kept` of the latest display or comment
    for passage in passages:
        if isinstance(passage, Display) and passage.inline:
            kept.append(passage)
            continue
        if latest >= 0 and isinstance(last := kept[latest], Display) and isinstance(passage, Display):
            end, start = solid(last)[-1:], solid(passage)[:1]
            is_near = last.file == passage.file and passage.line - last_line(last) <= _NEXT_DISPLAY
            goes_on = any(token.kind == "OP" or token.value == "+" for token in start)
            is_open = any(t.kind == "REL" for t in start) or any(t.kind in ("REL", "SIGN", "OP") for t in end)
            if is_near and last.rows and (goes_on or is_open):
                kept[latest] = replace(last, rows=last.rows + passage.rows, trouble=last.trouble or passage.trouble)
                continue
            if goes_on:
                kept[latest] = replace(last, trouble="a later display seems to go on with it")
        latest = len(kept)
        kept.append(passage)
    return kept
