"""A derivation: claims, tables and figures in order, with a line of prose each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.shown import Line, Shown, abridged, headed

if TYPE_CHECKING:
    from finetti.symbolic.claims.result import Measured

Expectation = Literal["holds", "fails"]


@dataclass(frozen=True)
class Step:
    """A claim that comes with its verdict is `measured`, and is not checked again."""

    prose: str
    claim: Claim
    expected: Expectation = "holds"
    measured: "Measured | None" = None


@dataclass(frozen=True)
class Table:
    """A cell is a string, which stays text, or a formula."""

    prose: str
    header: tuple[str | Formula, ...]
    rows: tuple[tuple[str | Formula, ...], ...]
    label: str = ""


@dataclass(frozen=True)
class Figure:
    """`draw` returns a Matplotlib figure. It is called only when a report is written."""

    prose: str
    draw: Callable[[], Any]
    label: str = ""


@dataclass
class Derivation(Shown):
    """What `finetti check script.py` looks for among a script's variables."""

    title: str
    source: str = ""
    steps: list[Step | Table | Figure] = field(default_factory=list)

    def claim(
        self,
        prose: str,
        statement: Any,
        given: Any = (),
        *,
        label: str = "",
        source: str = "",
        expected: Expectation = "holds",
    ) -> Claim:
        """Add a line of prose and the claim that follows it. `source` is its place in a paper."""
        return self._add(Step(str(prose), claim(statement, given, label=label, source=source), expected))

    def measured(
        self, prose: str, result: "Measured", *, label: str = "", source: str = "", expected: Expectation = "holds"
    ) -> Claim:
        """Add a line of prose and what `as_printed`, `tends_to`, `in_law` or a simulation's `agrees_with` found."""
        from finetti.symbolic.claims.result import Measured

        if not isinstance(result, Measured):
            raise BadInput("a measured step holds what as_printed, tends_to, in_law or agrees_with returned")
        return self._add(
            Step(str(prose), replace(result.claim, label=str(label), source=str(source)), expected, result)
        )

    def _add(self, step: Step) -> Claim:
        if step.expected not in ("holds", "fails"):
            raise BadInput(f"expected is 'holds' or 'fails', not {step.expected!r}")
        label = step.claim.label
        if label and any(other.claim.label == label for other in self.steps if isinstance(other, Step)):
            raise BadInput(f"two claims are labelled {label!r}; give each a label of its own")
        self.steps.append(step)
        return step.claim

    def table(self, prose: str, header: Iterable[Any], rows: Iterable[Iterable[Any]], *, label: str = "") -> Table:
        """Add a line of prose and the table that follows it."""

        def cells(row: Iterable[Any]) -> tuple[str | Formula, ...]:
            return tuple(cell if isinstance(cell, str) else as_formula(cell) for cell in row)

        table = Table(str(prose), cells(header), tuple(map(cells, rows)), str(label))
        if not table.header or any(len(row) != len(table.header) for row in table.rows):
            raise BadInput("a table needs a header, and as many cells in every row")
        self.steps.append(table)
        return table

    def figure(self, prose: str, draw: Callable[[], Any], *, label: str = "") -> Figure:
        """Add a line of prose and the figure that follows it: a function of no arguments that draws it."""
        if not callable(draw):
            raise BadInput("a figure is a function that returns it, such as lambda: finetti.plot_chances(game, 1)")
        figure = Figure(str(prose), draw, str(label))
        self.steps.append(figure)
        return figure

    def __repr__(self) -> str:
        return headed(self._title, [f"{name}: {shown}" for name, shown in self._claims()])

    def _shown(self) -> list[Line]:
        return [self._title, *abridged([(name, shown.statement) for name, shown in self._claims()])]

    @property
    def _title(self) -> str:
        return f"{self.title}, not yet checked"

    def _claims(self) -> list[tuple[str, Claim]]:
        claims = (step.claim for step in self.steps if isinstance(step, Step))
        return [(stated.label or str(number), stated) for number, stated in enumerate(claims, 1)]
