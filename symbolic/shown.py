"""How a model or a verdict shows in a notebook: a title and a list, with formulas as mathematics and the rest as text.

A result that has tables is a `numeric.layout.Report` instead.
"""

from collections.abc import Sequence
from typing import Any

Line = str | tuple[str, Any]  # text; or a label and a formula

MOST_LINES = 20


class Shown:
    def _shown(self) -> Sequence[Line]:
        """By default, the lines that a terminal shows."""
        return repr(self).removeprefix("<").removesuffix(">").splitlines()

    def _repr_markdown_(self) -> str:
        from finetti.symbolic.formula.convert import as_formula
        from finetti.symbolic.latex.display import Typesetter
        from finetti.symbolic.latex.escape import markdown_text

        setter, marked = Typesetter(ems=None), []
        for place, line in enumerate(self._shown()):
            if isinstance(line, str):
                marked.append(f"- {markdown_text(line)}" if place else f"**{markdown_text(line)}**\n")
            else:
                marked.append(f"- {markdown_text(line[0])}: $\\displaystyle {setter.formula(as_formula(line[1]))}$")
        return "\n".join(marked).strip()


def given_lines(conditions: Sequence[Any]) -> list[Line]:
    return [("given", condition) for condition in conditions]


def headed(title: str, lines: Sequence[str]) -> str:
    """For a terminal: the title, and the first of the lines under it."""
    more = [f"and {len(lines) - MOST_LINES} more"] * (len(lines) > MOST_LINES)
    return "\n  ".join((title, *lines[:MOST_LINES], *more))
