"""Formulas, claims and results as math-mode LaTeX, broken over lines where they are long."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import sympy

from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.derived import Derived
from finetti.symbolic.claims.result import Point, Result, Verdict
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.latex.layout import Piece, Run, breakable, flat, lines, literal, width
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

    def __post_init__(self) -> None:
        if self.ems is not None and self.ems < 10:
            raise BadInput("the width must be at least 10 ems")

    @property
    def _room(self) -> int:
        return 100 * self.ems if self.ems else 10**12

    def _printer(self, formula: Formula, inline: bool = False) -> Printer:
        return Printer(self.notation, self._room - 2 * _INDENT, formula, inline)

    def inline(self, formula: Formula) -> Run:
        return self._printer(formula, inline=True).run(formula)

    def displayed(self, formula: Formula) -> Run:
        return self._printer(formula).run(formula)

    def listed(self, formulas: Sequence[Formula]) -> Run:
        run: Run = []
        for formula in formulas:
            run += literal(r",\ ") + breakable(self.inline(formula), 0) if run else self.inline(formula)
        return run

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
        rows = self.rows(claim.statement)
        domain = self.listed(claim.domain.conditions)
        size = width(self.displayed(claim.statement)) + width(domain) + 250
        if domain and size <= self._room:
            rows = [Row("", rf"{rows[0].right}, \qquad {flat(domain)}")]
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
