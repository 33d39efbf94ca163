"""Runs of LaTeX that know how wide they are and where they may be broken over lines."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

# Widths are in hundredths of an em, a little above those of Computer Modern.
_WIDTHS = {
    **dict.fromkeys("+-", 125),
    **dict.fromkeys(("=", "<", ">", r"\le", r"\ge", r"\ne", r"\in", r"\to"), 150),
    **dict.fromkeys((r"\times", r"\infty", r"\quad", "M", "W", "m"), 110),
    **dict.fromkeys("()[]!|ijlt", 42),
    **dict.fromkeys("0123456789/", 50),
    ",": 45,
    ";": 45,
    ".": 28,
    r"\,": 17,
    r"\cdot": 75,
    "w": 76,
    r"\ ": 34,
}
_SILENT = re.compile(r"[{}\s^_]|\\(math[a-z]+|text|operatorname|[a-z]*bar|hat|tilde|(und|ov)erline|!|left|right)$")
_SIZES = ("", r"\big", r"\bigg", r"\Bigg")

PLAIN, RAISED, FRACTION, OPERATOR, TALL = range(5)  # heights


@dataclass(frozen=True)
class Piece:
    """`cost` is that of a line break before it, None if there can be none. `resume` then starts the new line."""

    code: str
    width: int
    height: int = PLAIN
    cost: int | None = None
    resume: str = ""


Run: TypeAlias = list[Piece]


def measure(code: str) -> int:
    """The width of code without fractions or scripts."""
    total = 0
    for token in re.findall(r"\\[A-Za-z]+|\\.|.", code):
        if token in _WIDTHS:
            total += _WIDTHS[token]
        elif not _SILENT.match(token):
            word = token[1:] if re.fullmatch(r"\\(arc)?(sin|cos|tan|cot|sec|csc|log|exp|lim|min|max)h?", token) else "x"
            total += 88 if token.lstrip("\\")[:1].isupper() else 62 if word == "x" else 17 + 48 * len(word)
    return total


def literal(code: str, height: int = PLAIN) -> Run:
    return [Piece(code, measure(code), height)]


def width(run: Iterable[Piece]) -> int:
    return sum(piece.width for piece in run)


def height(run: Iterable[Piece]) -> int:
    return max((piece.height for piece in run), default=PLAIN)


def flat(run: Iterable[Piece], glue: str = "") -> str:
    """The code on one line, with `glue` wherever it could break."""
    code = ""
    for piece in run:
        addition = (glue if piece.cost is not None and code else "") + piece.code
        code += " " * bool(addition[:1].isalnum() and re.search(r"\\[A-Za-z]+$", code[-20:])) + addition
    return code.strip()


def breakable(run: Run, cost: int, resume: str = "") -> Run:
    return [replace(run[0], cost=cost, resume=resume), *run[1:]]


def fenced(run: Run, opening: str = "(", closing: str = ")") -> Run:
    """Brackets of a stated size, since \\left and \\right cannot stand on different lines."""
    tallest = height(run)
    if tallest == TALL:
        return [Piece(rf"\left{opening} {flat(run)} \right{closing}", width(run) + 200, TALL)]
    size, extra = _SIZES[tallest], 42 + 14 * tallest
    inner = [piece if piece.cost is None else replace(piece, cost=piece.cost + 4) for piece in run]
    ends = [f"{size}{side * bool(size)}{bracket}" for side, bracket in (("l", opening), ("r", closing))]
    return [Piece(ends[0], extra, tallest), *inner, Piece(ends[1], extra, tallest or RAISED)]


def lines(run: Sequence[Piece], first: int, others: int) -> list[Run]:
    """Few lines, broken at cheap places and evenly filled. A piece wider than a line gets one of its own."""
    starts = [0, *(i for i, piece in enumerate(run) if i and piece.cost is not None), len(run)]
    reach = [0]
    for piece in run:
        reach.append(reach[-1] + piece.width)
    best = [(0, 0)]
    for end in range(1, len(starts)):
        options: list[tuple[int, int]] = []
        for start in range(end - 1, -1, -1):
            opener = run[starts[start]]
            room = others - measure(opener.resume) if start else first
            slack = room - (reach[starts[end]] - reach[starts[start]])
            if slack < 0 and options:
                break
            penalty = 100 * (opener.cost or 0) + 600 + 300 * slack * slack // (room * room)
            options.append((best[start][0] + penalty, start))
        best.append(min(options))
    found: list[Run] = []
    end = len(starts) - 1
    while end:
        start = best[end][1]
        line = list(run[starts[start] : starts[end]])
        found.append(literal(line[0].resume) + line if start and line[0].resume else line)
        end = start
    return found[::-1]
