"""What every subcommand shares: common options, and how it ends."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from typing import Annotated, Any

import typer

from finetti import terminal
from finetti.numeric.workers import cluster, processes
from finetti.symbolic.errors import BadInput, FinettiError, NearZero, TimedOut
from finetti.symbolic.formula.pasted import spelled

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Processes for many claims; by default, one a core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, in place of --jobs.")]
Digits = Annotated[int, typer.Option(metavar="N", help="Significant digits.")]
TimeLimit = Annotated[float, typer.Option(metavar="SECONDS", help="The time limit.")]


@contextmanager
def reported(as_json: bool, remedy: str = "a longer --timeout or fewer --digits") -> Iterator[None]:
    """An error ends the command with one message. What a script prints stays out of the JSON."""
    try:
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            yield
    except FinettiError as error:
        notes = [note[0].lower() + note[1:].rstrip(".") for note in getattr(error, "__notes__", ())]
        message = "; ".join([str(error), *([f"try {remedy}"] if notes and isinstance(error, TimedOut) else notes)])
        if as_json:
            bound = {"smaller_than": error.bound} if isinstance(error, NearZero) else {}
            typer.echo(json.dumps({"error": message, "kind": type(error).__name__, **bound}))
        typer.echo(terminal.plain(f"finetti: {message}"), err=True)
        raise typer.Exit(2 if isinstance(error, BadInput) else 3) from None


def workers(jobs: int | None, scheduler: str | None) -> AbstractContextManager[Executor | None]:
    if scheduler and jobs is not None:
        raise BadInput("give --jobs or --scheduler, not both")
    return cluster(scheduler) if scheduler else processes(jobs)


def finish(as_json: bool, data: dict[str, Any], readable: str, status: int = 0) -> None:
    typer.echo(json.dumps(data) if as_json else readable)
    raise typer.Exit(status)


def pairs(settings: Sequence[str] | None, flag: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for setting in settings or ():
        name, _, value = setting.replace("＝", "=").partition("=")
        name, value = spelled(name.strip()), value.strip()
        if not name or not value:
            raise BadInput(f"{flag} takes NAME=VALUE, not {setting!r}")
        if flag != "--notation" and re.fullmatch(r"[^(){}<>=]+[,;\s]\s*[\w.]+\s*=.*", value):
            raise BadInput(f"{flag} takes one NAME=VALUE, not {setting!r}; give {flag} once for each name")
        if found.setdefault(name, value) != value:
            raise BadInput(f"{flag} gives {name} two values")
    return found
