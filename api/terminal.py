"""Results for people and for programs."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import typer

from finetti.checking import Progress
from finetti.numeric.layout import aligned
from finetti.symbolic.claims.derivation import Table
from finetti.symbolic.claims.derived import Derived
from finetti.symbolic.claims.result import CheckedDerivation, CheckedStep, Result, Verdict
from finetti.symbolic.formula.text import text
from finetti.symbolic.latex.outline import summary
from finetti.symbolic.manuscript.results import CheckedLink, CheckedManuscript

_COLOURS = {Verdict.PROVED: "green", Verdict.VERIFIED: "cyan", Verdict.REFUTED: "red", Verdict.UNDECIDED: "yellow"}


def plain(line: str) -> str:
    """A label cannot move the cursor or change the colours."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in line)


def _coloured(verdict: Verdict, line: str) -> str:
    return typer.style(line, fg=_COLOURS.get(verdict), bold=True)


def result_text(result: Result) -> str:
    verdict, _, rest = plain(str(result)).partition(":")
    return f"{_coloured(result.verdict, verdict)}:{rest}"


def _cells(row: Sequence[Any]) -> list[str]:
    return [cell if isinstance(cell, str) else text(cell) for cell in row]


def _table_lines(table: Table) -> list[str]:
    rows = [[plain(cell).replace("\n", " ") for cell in _cells(row)] for row in (table.header, *table.rows)]
    grid = (f"    {line}" for line in aligned(rows))
    return [plain("  " + ": ".join(filter(None, (table.label, table.prose)))), *grid]


def derivation_text(derivation: CheckedDerivation) -> str:
    """The tables, a line for each claim, and the whole result for one that does not hold."""
    lines = [typer.style(plain(derivation.title), bold=True)]
    column = min(max((len(step.result.claim.label) for step in derivation.checked), default=0), 32)
    for step in derivation.steps:
        if isinstance(step, Table):
            lines += _table_lines(step)
        if not isinstance(step, CheckedStep):
            continue
        result = step.result
        name = f"  {plain(result.claim.label):{column}}  "
        if result.verdict in (Verdict.REFUTED, Verdict.UNDECIDED) or not step.as_expected:
            note = "" if step.expected == "holds" else "\n  expected: to fail"
            lines.append(name + (result_text(result) + note).replace("\n", "\n    "))
        else:
            notes = [f"assumed {', '.join(map(text, result.claim.domain.assumed))}"] * bool(result.claim.domain.assumed)
            notes += [f"except where {'; '.join(map(text, result.excluded))}"] * bool(result.excluded)
            lines.append(
                f"{name}{_coloured(result.verdict, f'{result.verdict:9}')} {'; '.join((result.method, *notes))}"
            )
    return "\n".join((*lines, summary(derivation.checked)))


def result_json(step: CheckedStep) -> dict[str, Any]:
    result, claim, found = step.result, step.result.claim, step.result.counterexample
    return {
        "id": claim.label or "1",
        "claim": str(claim),
        "given": [*map(text, claim.domain.stated)],
        "assumed": [*map(text, claim.domain.assumed)],
        "verdict": result.verdict.value,
        "method": result.method,
        "counterexample": found and {"point": dict(found.point), "lhs": found.lhs, "rhs": found.rhs},
        "reason": "; ".join(filter(None, (result.reason, result.hint.description if result.hint else None))) or None,
        "hint": result.hint and {"description": result.hint.description, "claim": str(result.hint.mended)},
        "excluded": [*map(text, result.excluded)],
        "digits": result.digits,
        "points": [dict(point) for point in result.points[:50]],
        "point_count": len(result.points),
        "source": claim.source,
        "expected": step.expected,
    }


def manuscript_text(manuscript: CheckedManuscript) -> str:
    """Each result starts with its file and line, for an editor to jump to."""
    lines = (
        plain(str(link)).replace(f": {link.verdict}: ", f": {_coloured(link.verdict, link.verdict)}: ", 1)
        for link in manuscript.links
    )
    return "\n".join((*lines, manuscript.summary))


def link_json(link: CheckedLink) -> dict[str, Any]:
    """What it adds to the keys of a result; for a skipped one, those keys too."""
    empty = {"claim": None, "verdict": link.verdict.value, "method": "", "counterexample": None, "reason": link.reason}
    return {
        "id": link.id,
        "file": link.file,
        "line": link.line,
        "tag": link.tag or None,
        **(empty if link.result is None else {}),
    }


def tables_json(derivation: CheckedDerivation) -> list[dict[str, Any]]:
    tables = (step for step in derivation.steps if isinstance(step, Table))
    return [{"id": t.label, "header": _cells(t.header), "rows": [*map(_cells, t.rows)]} for t in tables]


def derived_json(found: Derived) -> dict[str, Any]:
    data: dict[str, Any] = {"expression": None if found.expression is None else text(found.expression)}
    if found.expression is None:
        data["claim"] = None
    if found.recurrence is not None:
        data |= {"recurrence": text(found.recurrence), "first_values": [*map(text, found.first_values)]}
    return data


def exit_status(verdicts: Sequence[Verdict]) -> int:
    return 1 if Verdict.REFUTED in verdicts else 3 if Verdict.UNDECIDED in verdicts else 0


@contextmanager
def status_line() -> Iterator[Callable[[int, int, str], None]]:
    """A bar with a remark, on standard error, and only if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total, remark: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("", total=None)

        def show(done: int, total: int, remark: str) -> None:
            bar.update(task, completed=done, total=total, description=plain(remark), refresh=True)

        yield show


@contextmanager
def progress_bar() -> Iterator[Progress]:
    with status_line() as show:
        yield lambda done, total, claim: show(done, total, claim.label)
