"""A result that prints as a headline with tables below it, in a terminal and in a notebook."""

import html
import textwrap
from collections.abc import Sequence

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

    def _repr_html_(self) -> str:
        title, lines = self._headline()
        parts = [_tagged("b", title), f"<ul>{_tagged('li', *lines)}</ul>"]
        for prose, grid in self._sections():
            rows = "".join(f"<tr>{_tagged('td' if place else 'th', *row)}</tr>" for place, row in enumerate(grid))
            parts.append(_tagged("p", prose) + f"<table>{rows}</table>" * bool(grid))
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def aligned(grid: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in grid]


def _tagged(tag: str, *texts: str) -> str:
    return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)
