"""The files of 4ti2: the numbers of rows and columns, then the entries row by row."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from flint import fmpz

from finetti.files import replaceable, write_whole
from finetti.symbolic.errors import BadInput

_MAX_BYTES = 200_000_000
_SUFFIXES = (".mat", ".mar")


def read_matrix(path: str | os.PathLike[str]) -> tuple[tuple[int, ...], ...]:
    """The rows of a .mat file, or the moves of a .mar file."""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = file.read(_MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise BadInput(f"{path} cannot be read: {getattr(error, 'strerror', error)}") from None
    if len(text) > _MAX_BYTES or "\0" in text:
        raise BadInput(f"{path} is not UTF-8 text of at most {_MAX_BYTES:,} characters")
    lines = []
    for number, line in enumerate(text.replace("−", "-").split("\n"), 1):
        words = [*filter(None, re.split(r"[\s;\x1a]+|,(?![0-9]{3}\b)", line.partition("#")[0]))]
        if wrong := [word for word in words if not re.fullmatch(r"[-+]?[0-9]+(\.0*)?", word)]:
            raise BadInput(f"{path}, line {number}: {wrong[0][:40]!r} is not an integer")
        lines += [(number, [int(fmpz(word.lstrip("+").partition(".")[0])) for word in words])] * bool(words)
    entries = [entry for _, row in lines for entry in row]
    if len(entries) < 2 or entries[0] < 0 or entries[1] < 1:
        raise BadInput(f"{path} must begin with its numbers of rows and columns")
    height, width, *entries = entries
    ragged = [(number, len(row)) for number, row in lines[1:] if len(row) != width]
    if ragged and len(lines) == height + 1 and len(lines[0][1]) == 2:
        raise BadInput(f"{path}, line {ragged[0][0]}: it has {ragged[0][1]} entries, and the first line says {width}")
    if len(entries) != height * width:
        raise BadInput(f"{path} begins with {height} rows and {width} columns, but {len(entries)} entries follow")
    return tuple(tuple(entries[start : start + width]) for start in range(0, len(entries), width))


def matrix_path(path: str | os.PathLike[str]) -> Path:
    """These files have no room for a signature, so one that exists is never replaced."""
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise BadInput(f"{path} must end in .mat or .mar")
    if os.path.lexists(path):
        raise BadInput(f"{path} exists; choose another name, or remove it")
    return replaceable(path, "", "matrix")


def write_rows(rows: Sequence[Iterable[Any]], width: int, path: str | os.PathLike[str]) -> Path:
    target, lines = matrix_path(path), (" ".join(map(str, row)) for row in ((len(rows), width), *rows))
    write_whole({target: "".join(f"{line}\n" for line in lines).encode()}, "matrix")
    return target
