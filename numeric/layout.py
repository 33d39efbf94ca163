"""A result that prints as a headline with tables below it, in a terminal and in a notebook."""

import textwrap
from collections.abc import Sequence

from finetti.symbolic.shown import markdown_grid, markdown_list, marked

Grid = list[tuple[str, ...]]

_WIDTH = 110


class Report:
    def _headline(self) -> tuple[str, list[str]]:
        """A title, and the lines under it."""
        raise NotImplementedError

    def _sections(self) -> list[tuple[str, Grid]]:
        """Paragraphs, each with a table that may be empty. Its first row is the header."""
        return []

    def __str__(self) -> str:
        title, lines = self._headline()
        blocks = ["\n  ".join((title, *lines))]
        blocks += ("\n  ".join((textwrap.fill(prose, _WIDTH), *aligned(grid))) for prose, grid in self._sections())
        return "\n\n".join(blocks)

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        blocks = [markdown_list(*self._headline())]
        for prose, grid in self._sections():
            blocks += [marked(prose), *([_in_markdown(grid)] if grid else [])]
        return "\n\n".join(blocks)


def _in_markdown(grid: Grid) -> str:
    """Formulas go in a list: in a table, the HTML that Jupyter exports breaks them at every sign."""
    header, *rows = ([*map(marked, row)] for row in grid)
    if not any(cell.startswith("$") for row in rows for cell in row):
        return markdown_grid(header, rows)
    lines = []
    for first, *others in rows:
        cells = [f"{name} {cell}" for name, cell in zip(header[1:], others, strict=True) if cell]
        lines.append(f"- {f'{header[0]} ' * first[:1].isdigit()}{first}: {'; '.join(cells if others[1:] else others)}")
    return "\n".join(lines)


def aligned(grid: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in grid]
