"""The `finetti` command. Each subcommand is one Python call and a way to show what it returned."""

import gc
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from finetti import checking, evaluation, export, scripts, terminal
from finetti.numeric.compiler.precision import Backend
from finetti.symbolic.claims.result import CheckedStep, Verdict
from finetti.symbolic.errors import BadInput, FinettiError, NearZero, TimedOut
from finetti.symbolic.latex.display import WIDTH
from finetti.symbolic.latex.notation import Notation

app = typer.Typer(
    help="Check, evaluate and typeset formulas.",
    epilog="Exit status: 0 fine, 1 refuted, 2 bad input, 3 undecided or out of reach.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
_MAY_START_WITH_MINUS = {"ignore_unknown_options": True}
_FILE_SUFFIXES = (".py", ".tex", ".md", ".txt", ".ipynb")

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Given = Annotated[
    list[str] | None, typer.Option(metavar="COND", help="A condition, such as '0 < alpha < 1' or 'n in Naturals'.")
]
Digits = Annotated[int, typer.Option(help="Significant digits.")]
Timeout = Annotated[float, typer.Option(help="Seconds after which the work on one formula is stopped.")]
BackendOption = Annotated[Backend, typer.Option(help="auto takes Arb where it reaches, and mpmath elsewhere.")]
Report = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a whole document: .tex or .md.")]
NotationOption = Annotated[
    list[str] | None,
    typer.Option("--notation", metavar="NAME=LATEX", help=r"As in 'rf=#1^{\overline{#2}}' or 'theta=\vartheta'."),
]


@contextmanager
def _reported(as_json: bool) -> Iterator[None]:
    """An error ends the command with one message. What a script prints stays out of the JSON."""
    try:
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            yield
    except FinettiError as error:
        message = f"{error}; try a longer --timeout or fewer --digits" if isinstance(error, TimedOut) else str(error)
        if as_json:
            bound = {"smaller_than": error.bound} if isinstance(error, NearZero) else {}
            typer.echo(json.dumps({"error": message, "kind": type(error).__name__, **bound}))
        typer.echo(terminal.plain(f"finetti: {message}"), err=True)
        raise typer.Exit(2 if isinstance(error, BadInput) else 3) from None


def _finish(as_json: bool, data: dict[str, Any], readable: str, status: int = 0) -> None:
    typer.echo(json.dumps(data) if as_json else readable)
    raise typer.Exit(status)


def _pairs(settings: Sequence[str] | None, flag: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for setting in settings or ():
        name, _, value = (part.strip() for part in setting.partition("="))
        if not name or not value:
            raise BadInput(f"{flag} takes NAME=VALUE, not {setting!r}")
        if pairs.setdefault(name, value) != value:
            raise BadInput(f"{flag} gives {name} two values")
    return pairs


def _prepared(report: Path | None, notation: Sequence[str] | None) -> dict[str, str]:
    """Refuse a bad report or notation before the work, not after it."""
    choices = _pairs(notation, "--notation")
    Notation(choices)
    if report:
        export.report_path(report)
    return choices


@app.command(context_settings=_MAY_START_WITH_MINUS)
def check(
    claim: Annotated[str, typer.Argument(metavar="CLAIM|FILE", help="'LHS = RHS', an inequality, or a .py script.")],
    given: Given = None,
    digits: Digits = checking.DIGITS,
    timeout: Timeout = checking.TIMEOUT,
    backend: BackendOption = "auto",
    report: Report = None,
    notation: NotationOption = None,
    as_json: Json = False,
) -> None:
    """Prove a claim or hunt for a counterexample; or do so for every claim of a script."""
    options: dict[str, Any] = {"digits": digits, "timeout": timeout, "backend": backend}
    with _reported(as_json):
        choices = _prepared(report, notation)
        checked: Sequence[Any]
        if claim.lower().endswith(".py"):
            with terminal.progress_bar() as progress:
                checked = scripts.check_script(claim, given or (), progress=progress, **options)
            steps = [step for derivation in checked for step in derivation.checked]
            readable = "\n\n".join(map(terminal.derivation_text, checked))
        elif claim.lower().endswith(_FILE_SUFFIXES):
            raise BadInput(f"{claim} is not a Python script; the files that can be checked end in .py")
        else:
            checked = [checking.check(claim, given or (), **options)]
            steps, readable = [CheckedStep("", checked[0])], terminal.result_text(checked[0])
        if report:
            export.report(checked, report, notation=choices)
    status = terminal.exit_status([step.result.verdict for step in steps])
    _finish(as_json, {"results": [*map(terminal.result_json, steps)]}, readable, status)


@app.command("eval", context_settings=_MAY_START_WITH_MINUS)
def evaluate(
    expression: Annotated[str, typer.Argument(metavar="EXPR")],
    at: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="A symbol's value, such as x=1/3.")] = None,
    digits: Digits = evaluation.DIGITS,
    timeout: Timeout = evaluation.TIMEOUT,
    backend: BackendOption = "auto",
    as_json: Json = False,
) -> None:
    """Print a formula's value, with every digit right."""
    with _reported(as_json):
        found = evaluation.evaluate(expression, _pairs(at, "--at"), digits, timeout=timeout, backend=backend)
    data = {"value": found.text, "digits": digits, "certified": found.certified, "backend": found.backend}
    _finish(as_json, data | {"exact": found.exact}, found.text)


@app.command(context_settings=_MAY_START_WITH_MINUS)
def latex(
    expression: Annotated[str, typer.Argument(metavar="EXPR|CLAIM")],
    given: Given = None,
    notation: NotationOption = None,
    width: Annotated[int, typer.Option(help="Ems after which a line is broken; 0 never breaks one.")] = WIDTH,
    as_json: Json = False,
) -> None:
    """Print a formula or a claim as math-mode LaTeX."""
    with _reported(as_json):
        code = export.latex(expression, given or (), notation=_pairs(notation, "--notation"), width=width or None)
    _finish(as_json, {"latex": code}, code)


@app.command()
def papers(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Authors, as in hansen-pitman; all by default.")
    ] = None,
    digits: Digits = checking.DIGITS,
    timeout: Timeout = checking.TIMEOUT,
    backend: BackendOption = "auto",
    report: Report = None,
    notation: NotationOption = None,
    as_json: Json = False,
) -> None:
    """Check the papers that come with finetti. The status is 0 if every claim holds or fails as expected."""
    with _reported(as_json):
        choices = _prepared(report, notation)
        with terminal.progress_bar() as progress:
            checked = scripts.papers(names or (), digits=digits, timeout=timeout, backend=backend, progress=progress)
        if report:
            export.report(checked, report, notation=choices)
    steps = [(name, step) for name, derivation in checked.items() for step in derivation.checked]
    surprises = [step.result.verdict for _, step in steps if not step.as_expected]
    status = terminal.exit_status([v if v is Verdict.UNDECIDED else Verdict.REFUTED for v in surprises])
    results = [{"paper": name, **terminal.result_json(step)} for name, step in steps]
    _finish(as_json, {"results": results}, "\n\n".join(map(terminal.derivation_text, checked.values())), status)


def main() -> None:
    sys.set_int_max_str_digits(0)  # the limits on a formula's length already bound what is converted
    gc.freeze()  # spares the collector, at exit above all, a walk through everything that SymPy has loaded
    app(prog_name="finetti")
