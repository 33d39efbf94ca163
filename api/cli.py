"""The `finetti` command. Each subcommand is one Python call and a way to show what it returned."""

import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from finetti import checking, deriving, evaluation, export, manuscripts, proofs, scripts, terminal
from finetti.commands.shell import Digits, Jobs, Json, Scheduler, finish, pairs, reported, workers
from finetti.numeric.compiler.precision import Backend
from finetti.symbolic.claims.result import CheckedStep, Verdict
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.parse import is_latex
from finetti.symbolic.formula.text import text
from finetti.symbolic.latex.display import WIDTH
from finetti.symbolic.latex.notation import Notation
from finetti.symbolic.manuscript.passages import SUFFIXES

app = typer.Typer(
    help="Derive, check, evaluate and typeset formulas.",
    epilog="Exit status: 0 fine, 1 refuted, 2 bad input, 3 undecided or out of reach.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
_SUBJECTS = ("blocks", "species", "features", "markov", "table", "laplace", "compatibility")
_MAY_START_WITH_MINUS = {"ignore_unknown_options": True}
_FILE_SUFFIXES = (".txt", ".ipynb", ".pdf", ".docx")

Given = Annotated[
    list[str] | None, typer.Option(metavar="COND", help="A condition, such as '0 < alpha < 1' or 'n in Naturals'.")
]
Timeout = Annotated[float, typer.Option(help="Seconds after which the work on one formula is stopped.")]
BackendOption = Annotated[Backend, typer.Option(help="auto takes Arb where it reaches, and mpmath elsewhere.")]
Report = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a whole document: .tex or .md.")]
ShowProof = Annotated[bool, typer.Option("--proof", help="Give the steps of each proof, also in a report.")]
SaveProofs = Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the proofs in a .json file, for recheck.")]
NotationOption = Annotated[
    list[str] | None,
    typer.Option("--notation", metavar="NAME=LATEX", help=r"As in 'rf=#1^{\overline{#2}}' or 'theta=\vartheta'."),
]


def _prepared(report: Path | None, notation: Sequence[str] | None, saved: Path | None) -> dict[str, str]:
    """Refuse a bad file or notation before the work, not after it."""
    choices = pairs(notation, "--notation")
    Notation(choices)
    if report:
        export.report_path(report)
    if saved:
        proofs.proofs_path(saved)
    return choices


def _write(checked: Any, report: Path | None, notation: dict[str, str], proof: bool, saved: Path | None) -> None:
    if report:
        export.report(checked, report, notation=notation, proofs=proof)
    if saved:
        proofs.save_proofs(checked, saved)


def _data(step: CheckedStep, proof: bool) -> dict[str, Any]:
    shown = export.latex(proofs.proof(step.result)) if proof and step.result.certificate else None
    return terminal.result_json(step) | ({"proof": shown} if proof else {})


def _with_proofs(readable: str, steps: Sequence[CheckedStep], proof: bool) -> str:
    proved = (step.result for step in steps if proof and step.result.certificate)
    texts = (f"Proof{f' of {r.claim.label}' * bool(r.claim.label)}\n{proofs.proof(r)}" for r in proved)
    return "\n\n".join((readable, *map(terminal.plain, texts)))


@app.command(context_settings=_MAY_START_WITH_MINUS)
def check(
    claim: Annotated[str, typer.Argument(metavar="CLAIM|FILE", help="A claim, a .tex or .md file, or a .py script.")],
    given: Given = None,
    digits: Digits = checking.DIGITS,
    timeout: Timeout = checking.TIMEOUT,
    backend: BackendOption = "auto",
    report: Report = None,
    notation: NotationOption = None,
    proof: ShowProof = False,
    save_proofs: SaveProofs = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Prove a claim or hunt for a counterexample; or do so for every claim of a manuscript or a script."""
    options: dict[str, Any] = {"digits": digits, "timeout": timeout, "backend": backend}
    with reported(as_json):
        choices = _prepared(report, notation, save_proofs)
        checked: Sequence[Any]
        if is_manuscript := claim.lower().endswith(SUFFIXES):
            with workers(jobs, scheduler) as executor, terminal.progress_bar() as progress:
                options |= {"notation": choices, "executor": executor, "jobs": 1, "progress": progress}
                found = manuscripts.check_manuscript(claim, given or (), **options)
            checked, readable = [found.derivation], terminal.manuscript_text(found)
            steps = [*found.derivation.checked]
        elif claim.lower().endswith(".py"):
            with workers(jobs, scheduler) as executor, terminal.progress_bar() as progress:
                checked = scripts.check_script(claim, given or (), progress=progress, executor=executor, **options)
            steps = [step for derivation in checked for step in derivation.checked]
            readable = "\n\n".join(map(terminal.derivation_text, checked))
        elif claim.lower().endswith(_FILE_SUFFIXES):
            raise BadInput(f"{claim} cannot be checked; give a manuscript (.tex or .md) or a Python script (.py)")
        else:
            checked = [checking.check(link, **options) for link in checking.links(claim, given or (), choices)]
            steps, readable = [CheckedStep("", each) for each in checked], "\n".join(map(terminal.result_text, checked))
        _write(checked, report, choices, proof, save_proofs)
    status = terminal.exit_status([step.result.verdict for step in steps])
    data: dict[str, Any] = {"results": [_data(step, proof) for step in steps]}
    if is_manuscript:
        each = iter(data["results"])
        results = [(next(each) if link.result else {}) | terminal.link_json(link) for link in found.links]
        data = {"results": results, "summary": found.summary}
    finish(as_json, data, _with_proofs(readable, steps, proof), status)


@app.command()
def recheck(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What --save-proofs wrote.")],
    timeout: Timeout = proofs.TIMEOUT,
    proof: ShowProof = False,
    as_json: Json = False,
) -> None:
    """Check saved proofs again, with the checker alone and no search."""
    with reported(as_json):
        steps = [CheckedStep("", result) for result in proofs.recheck(file, timeout=timeout)]
    readable = _with_proofs("\n".join(terminal.result_text(step.result) for step in steps), steps, proof)
    status = terminal.exit_status([step.result.verdict for step in steps])
    finish(as_json, {"results": [_data(step, proof) for step in steps]}, readable, status)


@app.command(context_settings=_MAY_START_WITH_MINUS)
def derive(
    form: Annotated[Literal["simplify", "closed-form", "hypergeometric", "recurrence"], typer.Argument()],
    expression: Annotated[str, typer.Argument(metavar="EXPR")],
    given: Given = None,
    index: Annotated[str | None, typer.Option("--in", metavar="N", help="The symbol that a recurrence is in.")] = None,
    timeout: Timeout = deriving.TIMEOUT,
    report: Report = None,
    notation: NotationOption = None,
    proof: ShowProof = False,
    save_proofs: SaveProofs = None,
    as_json: Json = False,
) -> None:
    """Find a shorter, closed or hypergeometric form of an expression, or its recurrence, and prove it."""
    with reported(as_json):
        choices = _prepared(report, notation, save_proofs)
        if form == "recurrence":
            found = deriving.recurrence(expression, index, given or (), timeout=timeout)
        elif index is not None:
            raise BadInput("--in goes with recurrence only")
        else:
            found = getattr(deriving, form.replace("-", "_"))(expression, given or (), timeout=timeout)
        if found.expression is not None:
            _write(found, report, choices, proof, save_proofs)
    step = CheckedStep("", found)
    readable = _with_proofs(terminal.result_text(found), [step], proof)
    finish(as_json, _data(step, proof) | terminal.derived_json(found), readable, terminal.exit_status([found.verdict]))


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
    with reported(as_json):
        formula = as_formula(expression)
        if is_latex(expression) and not as_json:
            typer.echo(terminal.plain(f"read as: {text(formula)}"), err=True)
        found = evaluation.evaluate(formula, pairs(at, "--at"), digits, timeout=timeout, backend=backend)
    data = {"value": found.text, "digits": digits, "certified": found.certified, "backend": found.backend}
    finish(as_json, data | {"exact": found.exact, "formula": text(formula)}, found.text)


@app.command(context_settings=_MAY_START_WITH_MINUS)
def latex(
    expression: Annotated[str, typer.Argument(metavar="EXPR|CLAIM")],
    given: Given = None,
    notation: NotationOption = None,
    width: Annotated[int, typer.Option(help="Ems after which a line is broken; 0 never breaks one.")] = WIDTH,
    proof: Annotated[bool, typer.Option("--proof", help="Prove the claim, and print the proof instead.")] = False,
    as_json: Json = False,
) -> None:
    """Print a formula or a claim as math-mode LaTeX."""
    with reported(as_json):
        thing: Any = expression
        if proof and not (thing := checking.check(expression, given or ())).certificate:
            data = {"latex": None, **terminal.result_json(CheckedStep("", thing))}
            finish(as_json, data, terminal.result_text(thing), 1 if thing.verdict is Verdict.REFUTED else 3)
        code = export.latex(
            proofs.proof(thing) if proof else thing,
            given or (),
            notation=pairs(notation, "--notation"),
            width=width or None,
        )
    finish(as_json, {"latex": code}, code)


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
    proof: ShowProof = False,
    save_proofs: SaveProofs = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Check the papers that come with finetti. The status is 0 if every claim holds or fails as expected."""
    with reported(as_json):
        choices = _prepared(report, notation, save_proofs)
        options: dict[str, Any] = {"digits": digits, "timeout": timeout, "backend": backend}
        with workers(jobs, scheduler) as executor, terminal.progress_bar() as progress:
            checked = scripts.papers(names or (), progress=progress, executor=executor, **options)
        _write(checked, report, choices, proof, save_proofs)
    steps = [(name, step) for name, derivation in checked.items() for step in derivation.checked]
    surprises = [step.result.verdict for _, step in steps if not step.as_expected]
    status = terminal.exit_status([v if v is Verdict.UNDECIDED else Verdict.REFUTED for v in surprises])
    results = [{"paper": name, **_data(step, proof)} for name, step in steps]
    readable = "\n\n".join(map(terminal.derivation_text, checked.values()))
    tables = [
        {"paper": name, **table} for name, derivation in checked.items() for table in terminal.tables_json(derivation)
    ]
    finish(
        as_json,
        {"results": results, "tables": tables},
        _with_proofs(readable, [step for _, step in steps], proof),
        status,
    )


def main() -> None:
    wanted = sys.argv[1] if sys.argv[1:] else ""
    if wanted not in ("check", "recheck", "derive", "eval", "latex", "papers"):  # these need no subject loaded
        for name in [wanted] if wanted in _SUBJECTS else _SUBJECTS:
            app.command()(getattr(import_module(f"finetti.commands.{name}"), name))
    sys.set_int_max_str_digits(0)  # the limits on a formula's length already bound what is converted
    gc.freeze()  # spares the collector, at exit above all, a walk through everything that SymPy has loaded
    app(prog_name="finetti")
