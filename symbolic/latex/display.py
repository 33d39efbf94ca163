"""Formulas, claims and results as math-mode LaTeX, broken over lines where they are long."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

import sympy

from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.derived import Derived
from finetti.symbolic.claims.result import Point, Result, Verdict
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import chain
from finetti.symbolic.latex.layout import Piece, Run, breakable, fenced, flat, lines, literal, width
from finetti.symbolic.latex.notation import Notation
from finetti.symbolic.latex.printer import Printer

WIDTH = 33  # ems: the text of LaTeX's article class, less an equation number
_INDENT = 220


@dataclass(frozen=True)
class Row:
    """One line of an aligned display: what stands left and right of the alignment point."""

    left: str
    right: str
    too_wide: bool = False


@dataclass(frozen=True)
class Typesetter:
    notation: Notation = field(default_factory=Notation)
    ems: int | None = WIDTH  # None never breaks a line
    beside: tuple[Formula, ...] = ()  # the rest of a display, in which a symbol must be spelled alike

    def __post_init__(self) -> None:
        if self.ems is not None and self.ems < 10:
            raise BadInput("the width must be at least 10 ems")

    @property
    def _room(self) -> int:
        return 100 * self.ems if self.ems else 10**12

    def _printer(self, formula: Formula, inline: bool = False) -> Printer:
        return Printer(self.notation, self._room - 2 * _INDENT, sympy.Tuple(formula, *self.beside), inline)

    def inline(self, formula: Formula) -> Run:
        return self._printer(formula, inline=True).run(formula)

    def displayed(self, formula: Formula) -> Run:
        return self._printer(formula).run(formula)

    def listed(self, formulas: Sequence[Formula]) -> Run:
        runs = [self.inline(formula) for formula in formulas]
        if runs[1:]:
            runs = [fenced(run) if isinstance(f, nodes.Some) else run for f, run in zip(formulas, runs, strict=True)]
        whole = runs[0] if runs else []
        for pair, run in zip(pairwise(formulas), runs[1:], strict=True):
            whole += literal(r" \text{ and } " if _seem_paired(*pair) else r",\ ") + breakable(run, 0)
        return whole

    def rows(self, formula: Formula) -> list[Row]:
        printer, room = self._printer(formula), self._room
        run = printer.run(formula)
        if width(run) <= room:
            return [Row("", flat(run))]
        left: Run = []
        if isinstance(formula, nodes.Compare) and width(side := printer.run(formula.left)) <= room // 4:
            left, run = side, run[len(side) :]
        elif isinstance(formula, nodes.Compare):
            return self._broken([], run[: len(side)]) + self._broken([], run[len(side) :], r"\quad ")
        return self._broken(left, run)

    def _broken(self, left: Run, run: Run, lead: str = "") -> list[Row]:
        room = self._room - width(left) - width(literal(lead))
        rows = []
        for i, line in enumerate(lines(run, room, room - _INDENT)):
            indent = lead if not i else r"\qquad "
            rows.append(Row("" if i else flat(left), indent + flat(line), width(line) > room - _INDENT * bool(i)))
        return rows

    def formula(self, formula: Formula) -> str:
        return aligned(self.rows(formula))

    def claim(self, claim: Claim, remark: Run | None = None) -> str:
        """With its domain after it, as a journal would set it."""
        conditions = claim.domain.conditions
        setter = replace(self, beside=(claim.statement, *conditions))
        rows, domain = setter.rows(claim.statement), setter.listed(conditions)
        is_plain = all(map(_is_short, conditions)) and not any(_seem_paired(*pair) for pair in pairwise(conditions))
        lead = [] if is_plain else [Piece(r"\text{for } ", 180)]  # or they would look like a second claim
        size = width(self.displayed(claim.statement)) + width(lead + domain) + 250
        if domain and size <= self._room:
            rows = [Row("", rf"{rows[0].right}, \qquad {flat(lead + domain)}")]
        elif domain:
            rows += self._broken([], [Piece(r"\qquad \text{for } ", 380), *domain])
        return aligned(rows + (self._broken([], remark) if remark else []))

    def result(self, result: Result) -> str:
        """A claim that was not seen to hold never leaves without saying so."""
        remark: Run = []
        if isinstance(result, Derived) and result.expression is None:
            return aligned([*self.rows(result.claim.lhs), Row("", r"\qquad \text{(no form was found)}")])
        if result.verdict is Verdict.REFUTED and result.counterexample:
            point = self.listed(point_formulas(result.counterexample.point))
            remark = [Piece(r"\qquad \text{is false at } " if point else r"\qquad \text{is false}", 700), *point]
        elif result.verdict in (Verdict.UNDECIDED, Verdict.SKIPPED):
            remark = [Piece(rf"\qquad \text{{({result.verdict})}}", 750)]
        elif result.excluded:
            remark = [Piece(r"\qquad \text{except where } ", 850), *self.inline(nodes.Some(*result.excluded))]
        return self.claim(result.claim, remark)


def _is_short(condition: Formula) -> bool:
    links = chain(condition)
    sides = [side for link in links for side in (link.left, link.right)]
    is_plain = links and all(link.relation != "=" for link in links) and all(len([*nodes.walk(x)]) <= 4 for x in sides)
    return bool(is_plain) or (isinstance(condition, nodes.Member) and len([*nodes.walk(condition.element)]) <= 4)


def _seem_paired(first: Formula, second: Formula) -> bool:
    """As 0 < a, b < 1 would."""
    both = all(isinstance(fact, nodes.Compare) and fact.relation[0] == "<" for fact in (first, second))
    return both and not first.left.args and not first.left.is_Symbol


def aligned(rows: Sequence[Row]) -> str:
    if len(rows) == 1:
        return rows[0].left + rows[0].right
    return (
        "\\begin{aligned}\n" + " \\\\\n".join(f"{row.left} &{row.right}".strip() for row in rows) + "\n\\end{aligned}"
    )


def number_formula(written: str) -> Formula | None:
    """A value of a result, such as -1/3 or 2.5e-70, as a formula. None for one in words."""
    size = written.removeprefix("-")
    if size != "oo" and not size[:1].isdigit():
        return None
    parts = [sympy.oo if part == "oo" else nodes.Decimal(part) for part in size.split("/")]
    formula = nodes.Over(*parts) if len(parts) == 2 else parts[0]
    return formula if size == written else nodes.Minus(formula)


def point_formulas(point: Point) -> list[Formula]:
    def named(name: str) -> Formula:
        family, _, index = name.rpartition("[")
        is_entry = family and index.endswith("]") and index[:-1].lstrip("-").isdigit()
        return nodes.Entry(sympy.Symbol(family), nodes.number(int(index[:-1]))) if is_entry else sympy.Symbol(name)

    return [nodes.Compare("=", named(name), number_formula(value)) for name, value in point]
