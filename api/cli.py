"""The `finetti` command. Each subcommand is one Python call and a way to show what it returned."""

import gc
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from finetti import checking, deriving, evaluation, export, manuscripts, proofs, scripts, terminal
from finetti.commands.shell import Digits, Jobs, Json, Scheduler, finish, pairs, reported, workers
from finetti.commands.usage import FormulaCommand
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
    help="Derive, check, evaluate and typeset the formulas of Bayesian predictive inference, and predict from data."
    '\n\n\b\nTry: finetti check "rf(x, 2) = x*(x + 1)"',
    epilog="finetti COMMAND --help lists the flags. Exit status: 0 fine, 1 refuted, 2 bad input, 3 undecided or out "
    "of reach.",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
_SUBJECTS = {  # each is imported only when it is wanted
    "blocks": "Give the law of the number of blocks of a partition.",
    "species": "Predict new species from a file of counts.",
    "features": "Predict new features from a file of presences.",
    "markov": "Find a minimal Markov basis.",
    "table": "Run an exact test on a contingency table.",
    "laplace": "Expand an integral by Laplace's method.",
    "compatibility": "Decide the compatibility equations of a model.",
}
_FILE_SUFFIXES = (".txt", ".ipynb", ".pdf", ".docx", ".csv", ".tsv", ".xlsx", ".json")

Expression = Annotated[
    str, typer.Argument(metavar="EXPR", help="In quotes, such as 'Sum(j^2, (j, 1, n))'; or in LaTeX.")
]
Given = Annotated[
    list[str] | None,
    typer.Option(metavar="COND", help="Once for each condition, such as '0 < alpha < 1' or 'n in Naturals'."),
]
Timeout = Annotated[float, typer.Option(metavar="SECONDS", help="The time limit for each formula.")]
BackendOption = Annotated[Backend, typer.Option(help="auto takes Arb where it reaches, and mpmath elsewhere.")]
Report = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a whole document: .tex or .md.")]
ShowProof = Annotated[bool, typer.Option("--proof", help="Give the steps of each proof, also in a report.")]
SaveProofs = Annotated[Path | None, typer.Option(metavar="FILE", help="Keep the proofs in a .json file, for recheck.")]
NotationOption = Annotated[
    list[str] | None,
    typer.Option("--notation", metavar="NAME=LATEX", help=r"As in 'rf=#1^{\overline{#2}}' or 'theta=\vartheta'."),
]


def _formula_command(name: str, summary: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return app.command(name, cls=FormulaCommand, short_help=summary, context_settings={"help_option_names": ["--help"]})


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        finish(False, {}, f"finetti {version('finetti')}")


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """The flags that come before a command."""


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


@_formula_command("check", "Prove or refute a claim, a manuscript or a script.")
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
        results = [({} if link.result is None else next(each)) | terminal.link_json(link) for link in found.links]
        data = {"results": results, "summary": found.summary}
    finish(as_json, data, _with_proofs(readable, steps, proof), status)


@app.command(short_help="Check saved proofs again.")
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


@_formula_command("derive", "Find a closed form, a simpler form or a recurrence.")
def derive(
    form: Annotated[Literal["simplify", "closed-form", "hypergeometric", "recurrence"], typer.Argument()],
    expression: Expression,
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


@_formula_command("eval", "Give a formula's value, with every digit right.")
def evaluate(
    expression: Expression,
    at: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Once for each symbol, as in x=1/3.")
    ] = None,
    digits: Digits = evaluation.DIGITS,
    timeout: Timeout = evaluation.TIMEOUT,
    backend: BackendOption = "auto",
    notation: NotationOption = None,
    as_json: Json = False,
) -> None:
    """Print a formula's value, with every digit right."""
    with reported(as_json):
        choices, point = _prepared(None, notation, None), pairs(at, "--at")
        formula = (
            manuscripts.read_latex(expression, notation=choices) if is_latex(expression) else as_formula(expression)
        )
        if is_latex(expression) and not as_json:
            typer.echo(terminal.plain(f"read as: {text(formula)}"), err=True)
        if missing := sorted(symbol.name for symbol in formula.free_symbols - {*map(as_formula, point)}):
            flags = " ".join(f"--at {name}=VALUE" for name in missing)
            constant = ", or write exp(1) for the number e" * ("e" in missing)
            raise BadInput(f"no value is given for {', '.join(missing)}; add {flags}{constant}")
        found = evaluation.evaluate(formula, point, digits, timeout=timeout, backend=backend)
    data = {"value": found.text, "digits": digits, "certified": found.certified, "backend": found.backend}
    finish(as_json, data | {"exact": found.exact, "formula": text(formula)}, found.text)


@_formula_command("latex", "Write a formula, a claim or a proof as LaTeX.")
def latex(
    expression: Annotated[str, typer.Argument(metavar="EXPR|CLAIM", help="In quotes, such as 'rf(a, n) > 0'.")],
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
        list[str] | None, typer.Argument(metavar="NAME", help=f"Of {', '.join(scripts.paper_names())}; all by default.")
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


def app_for(words: Sequence[str]) -> typer.Typer:
    """The program with every subject listed, and the one that these words name loaded."""
    wanted = next((word for word in words if not word.startswith("-")), "")
    for name, summary in _SUBJECTS.items():
        run = getattr(import_module(f"finetti.commands.{name}"), name) if name == wanted else lambda: None
        app.command(name, short_help=summary)(run)
    return app


def main() -> None:
    program = app_for(sys.argv[1:])
    sys.set_int_max_str_digits(0)  # the limits on a formula's length already bound what is converted
    gc.freeze()  # spares the collector, at exit above all, a walk through everything that SymPy has loaded
    program(prog_name="finetti")
