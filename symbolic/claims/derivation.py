"""A derivation: claims and tables in order, with a line of prose each."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula

Expectation = Literal["holds", "fails"]


@dataclass(frozen=True)
class Step:
    prose: str
    claim: Claim
    expected: Expectation = "holds"


@dataclass(frozen=True)
class Table:
    """A cell is a string, which stays text, or a formula."""

    prose: str
    header: tuple[str | Formula, ...]
    rows: tuple[tuple[str | Formula, ...], ...]
    label: str = ""


@dataclass
class Derivation:
    """What `finetti check script.py` looks for among a script's variables."""

    title: str
    source: str = ""
    steps: list[Step | Table] = field(default_factory=list)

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
        if expected not in ("holds", "fails"):
            raise BadInput(f"expected is 'holds' or 'fails', not {expected!r}")
        added = claim(statement, given, label=label, source=source)
        if added.label and any(step.claim.label == added.label for step in self.steps if isinstance(step, Step)):
            raise BadInput(f"two claims are labelled {added.label!r}")
        self.steps.append(Step(str(prose), added, expected))
        return added

    def table(self, prose: str, header: Iterable[Any], rows: Iterable[Iterable[Any]], *, label: str = "") -> Table:
        """Add a line of prose and the table that follows it."""

        def cells(row: Iterable[Any]) -> tuple[str | Formula, ...]:
            return tuple(cell if isinstance(cell, str) else as_formula(cell) for cell in row)

        table = Table(str(prose), cells(header), tuple(map(cells, rows)), str(label))
        if not table.header or any(len(row) != len(table.header) for row in table.rows):
            raise BadInput("a table needs a header, and as many cells in every row")
        self.steps.append(table)
        return table
