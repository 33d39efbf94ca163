"""How a model or a verdict shows in a notebook: a title and a list, with formulas as mathematics and the rest as text.

A result that has tables is a `numeric.layout.Report`, which adds them below.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

from finetti.symbolic.errors import BadInput

T = TypeVar("T")
Line = str | tuple[str, Any]  # text; or a label and a formula

_MOST_LINES = 20


class Shown:
    def _shown(self) -> Sequence[Line]:
        """By default, the lines that a terminal shows."""
        return repr(self).removeprefix("<").removesuffix(">").splitlines()

    def _repr_markdown_(self) -> str:
        lines = [*self._shown()]
        title = str(lines.pop(0)) if lines and isinstance(lines[0], str) else ""
        return markdown_list(title, [line if isinstance(line, str) else typeset("{}: {}", *line) for line in lines])


class _Typeset(str):
    template: str
    parts: tuple[Any, ...]


def typeset(template: str, *parts: Any) -> str:
    """The template with the parts in its braces. A notebook shows those that are not text as mathematics."""
    line = _Typeset(template.format(*map(str, parts)))
    line.template, line.parts = template, parts
    return line


def marked(line: Any) -> str:
    """Text or a formula, in Markdown."""
    from finetti.symbolic.formula.convert import as_formula
    from finetti.symbolic.latex.display import Typesetter
    from finetti.symbolic.latex.escape import markdown_text

    if isinstance(line, _Typeset):
        return markdown_text(line.template).replace(r"\{\}", "{}").format(*map(marked, line.parts))
    if isinstance(line, str):
        return markdown_text(line)
    if hasattr(line, "conditions"):
        return ", ".join(map(marked, line.conditions))
    try:
        return f"$\\displaystyle {Typesetter(ems=None).formula(as_formula(line))}$"
    except BadInput:  # SymPy derived something outside the formula language
        return markdown_text(str(line))


def markdown_list(title: str, lines: Sequence[str]) -> str:
    return "\n".join((f"**{marked(title)}**\n" * bool(title), *(f"- {marked(line)}" for line in lines))).strip()


def markdown_grid(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def given_lines(conditions: Sequence[Any]) -> list[Line]:
    return [("given", condition) for condition in conditions]


def abridged(lines: Sequence[T]) -> list[T | str]:
    more = [f"and {len(lines) - _MOST_LINES} more"] * (len(lines) > _MOST_LINES)
    return [*lines[:_MOST_LINES], *more]


def headed(title: str, lines: Sequence[str]) -> str:
    """For a terminal: the title, and the first of the lines under it."""
    return "\n  ".join((title, *abridged(lines)))
