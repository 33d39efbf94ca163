"""The moves of a Markov basis as small tables. Levels are shown from 1."""

from collections.abc import Sequence

from finetti.symbolic.latex.escape import tex_text
from finetti.symbolic.tables.model import TableModel
from finetti.symbolic.tables.moves import MoveClass, Slice, slices

_COLUMNS_A_LINE = 16


def _slice(model: TableModel, part: Slice) -> str:
    def name(place: int) -> str:
        return rf"\text{{{tex_text(model.variables[place])}}}"

    def entry(value: int | None) -> str:
        return r"\times" if value is None else {0: r"\cdot", 1: "+", -1: "-"}.get(value, f"{value:+}")

    flat = len(model.levels) == 1
    lines = [
        " & ".join(("" if flat else str(row + 1), *map(entry, entries)))
        for row, entries in zip(part.rows, part.entries, strict=True)
    ]
    head = " & ".join(("" if flat else rf"{name(-2)} \backslash {name(-1)}", *(str(j + 1) for j in part.columns)))
    table = rf"\begin{{array}}{{c|{'c' * len(part.columns)}}} {head} \\ \hline " + r" \\ ".join(lines) + r" \end{array}"
    at = r",\ ".join(f"{name(place)} = {level + 1}" for place, level in enumerate(part.at))
    return rf"\underset{{{at}}}{{{table}}}" if at else table


def classes_latex(model: TableModel, classes: Sequence[MoveClass]) -> str:
    """Math-mode LaTeX, with one move of each class."""
    lines = []
    for group in classes:
        lines.append(rf"\text{{{group.count} move{'s' * (group.count != 1)} of degree {group.degree}:}}")
        parts = [*slices(model, group.move)]
        step = max(1, _COLUMNS_A_LINE // (len(parts[0].columns) + 2))
        lines += [
            r" \quad ".join(_slice(model, part) for part in parts[start : start + step])
            for start in range(0, len(parts), step)
        ]
    return "\\begin{gathered}\n" + (" \\\\[1ex]\n".join(lines) or r"\text{no moves}") + "\n\\end{gathered}"
