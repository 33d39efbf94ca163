"""`finetti markov`."""

import re
import time
from pathlib import Path
from typing import Annotated

import typer

from finetti import export, terminal
from finetti import markov as bases
from finetti.commands.shell import Json, TimeLimit, finish, reported
from finetti.numeric.tables.basis import MarkovBasis
from finetti.reading.matrix_files import matrix_path, read_matrix
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.tables.model import TableModel
from finetti.symbolic.tables.models import loglinear, toric
from finetti.symbolic.tables.moves import MoveClass, slices

_MOST_CLASSIFIED = 20_000_000  # entries of a basis
_MOST_SHOWN = 40


def _numbers(text: str, flag: str) -> list[int]:
    words = re.split(r"[\s,x×]+", text.strip("()[] "))
    if not all(re.fullmatch("[0-9]{1,18}", word) for word in words):
        raise BadInput(f"{flag} takes whole numbers with commas between them, not {text!r}")
    return [*map(int, words)]


def _model(levels: str | None, formula: str | None, matrix: Path | None, zero: list[str]) -> TableModel:
    sizes = None if levels is None else _numbers(levels, "--levels")
    if (formula and matrix) or not (matrix or sizes):
        raise BadInput('give --levels with --model, as in --levels 3,3 --model "A + B", or else --matrix FILE.mat')
    cells = [_numbers(cell, "--zero") for cell in zero if cell != "diagonal"]
    if outside := [cell for cell in cells if 0 in cell or (sizes and not _is_inside(cell, sizes))]:
        raise BadInput(f"--zero {','.join(map(str, outside[0]))} is not a cell of the table; levels count from 1")
    zeros = [[level - 1 for level in cell] for cell in cells]
    if "diagonal" in zero:
        if not sizes or not sizes[1:]:
            raise BadInput("a diagonal needs --levels of two or more variables")
        zeros += [[level] * len(sizes) for level in range(min(sizes))]
    return (
        toric(read_matrix(matrix), sizes, zeros) if matrix else loglinear(formula or "independence", sizes or (), zeros)
    )


def _is_inside(cell: list[int], sizes: list[int]) -> bool:
    return len(cell) == len(sizes) and all(level <= size for level, size in zip(cell, sizes, strict=True))


def _class_lines(model: TableModel, group: MoveClass) -> list[str]:
    lines = ["", f"{group.count} of degree {group.degree}, such as"]
    if len(model.levels) == 1:
        return [f"{lines[1]}  {' '.join(map(str, group.move))}"]
    for part in slices(model, group.move):
        at = ", ".join(f"{name} = {level + 1}" for name, level in zip(model.variables, part.at, strict=False))
        grid = [["\\".join(model.variables[-2:]), *(str(j + 1) for j in part.columns)]]
        for row, entries in zip(part.rows, part.entries, strict=True):
            grid.append([str(row + 1), *("x" if x is None else f"{x:+}" if x else "." for x in entries)])
        width = max(len(cell) for row in grid for cell in row)
        shown = ["  " + " ".join(cell.rjust(width) for cell in row) for row in grid]
        lines += [f"{shown[0]}   {at}".rstrip(), *shown[1:]]
    return lines


def _text(basis: MarkovBasis) -> str:
    model = basis.model
    degrees = [f"{count} of degree {degree}" for degree, count in basis.degrees.items()]
    lines = [
        f"{basis.count} move{'s' * (basis.count != 1)}: {str(model)[1:-1]}",
        f"  degrees of freedom: {model.df}",
        *[f"  moves: {', '.join(degrees[:12])}{', ...' * bool(degrees[12:])}"] * bool(degrees),
        f"  method: {basis.method}",
    ]
    try:
        classes = basis.classes if basis.count * model.size <= _MOST_CLASSIFIED else None
    except OutOfReach:
        classes = None
    if classes is None:
        return "\n".join((*lines, "There are too many to be sorted into classes."))
    lines += [line for group in classes[:_MOST_SHOWN] for line in _class_lines(model, group)]
    if classes[_MOST_SHOWN:]:
        lines.append(f"and {len(classes) - _MOST_SHOWN} more classes; --json and --output give every move")
    return "\n".join(lines)


def markov(
    levels: Annotated[str | None, typer.Option(metavar="3,3,3", help="The numbers of levels of A, B, C, ...")] = None,
    model: Annotated[
        str | None, typer.Option(metavar="FORMULA", help="'A*B + B*C', independence, symmetry or quasi-symmetry.")
    ] = None,
    matrix: Annotated[Path | None, typer.Option(metavar="FILE.mat", help="An integer matrix, as for 4ti2.")] = None,
    zero: Annotated[
        list[str] | None, typer.Option(metavar="CELL", help="A structural zero, such as 1,2 (from 1), or diagonal.")
    ] = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE.mar", help="Write the moves to a new file.")] = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print a move of each class as LaTeX.")] = False,
    structure: Annotated[bool, typer.Option(help="Use the model's structure where it has some.")] = True,
    timeout: TimeLimit = bases.TIMEOUT,
    memory: Annotated[float | None, typer.Option(metavar="GB", help="The limit on memory.")] = None,
    as_json: Json = False,
) -> None:
    """Find a minimal Markov basis."""
    with reported(as_json, "a longer --timeout"):
        stated = _model(levels, model, matrix, zero or [])
        if output:
            matrix_path(output)
        if memory is not None and not 0 < memory < 10**6:
            raise BadInput(f"--memory is a number of gigabytes above 0, not {memory}")
        deadline = time.monotonic() + timeout
        with terminal.status_line() as show:
            basis = bases.markov_basis(
                stated,
                timeout=timeout,
                memory=None if memory is None else int(memory * 1e9) + 1,
                structure=structure,
                progress=lambda done, total, size: show(done, total, f"lifts, {size:,} vectors"),
            )
        basis.count_within(max(deadline - time.monotonic(), 0))
        if output:
            bases.write_matrix(basis, output)
        code = {"latex": export.latex(basis)} if latex else {}
        data = {"count": basis.count, "degrees": basis.degrees, "df": stated.df, "method": basis.method, **code}
        data |= {"levels": stated.levels, "moves": basis.array().tolist()} if as_json else {}
        readable = "" if as_json else code.get("latex") or _text(basis)
    finish(as_json, data, readable)
