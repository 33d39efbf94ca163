"""The `table` subcommand."""

import csv
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from finetti import contingency, terminal
from finetti.commands.data_options import Decimal, Delimiter, Encoding, Plot, Sheet, plot_target
from finetti.commands.shell import Json, Scheduler, TimeLimit, finish, reported, workers
from finetti.figures import write_plot
from finetti.numeric.fibers.result import FiberLaw, Method, Statistic, TableTest, written
from finetti.numeric.workers import or_threads
from finetti.reading.crosstabs import Layout
from finetti.reading.matrix_files import read_matrix
from finetti.symbolic.errors import TimedOut
from finetti.table_plot import plot_null_law

_MODELS = 'Such as "Hair*Sex + Eye*Sex", or independence (the default), quasi-independence, symmetry, quasi-symmetry.'
_ZERO = "A cell outside the model, by a label or * for each variable; or diagonal."
_JOBS = "Processes for a long simulation; by default, a thread for each core."


def table(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A grid, or a column for each variable.")],
    model: Annotated[str | None, typer.Option(metavar="FORMULA", help=_MODELS)] = None,
    matrix: Annotated[Path | None, typer.Option(metavar="FILE.mat", help="The model, as a 4ti2 matrix.")] = None,
    zero: Annotated[list[str] | None, typer.Option(metavar="LABEL,LABEL", help=_ZERO)] = None,
    statistic: Annotated[Statistic, typer.Option(help="What orders the tables.")] = "pearson",
    law: Annotated[FiberLaw, typer.Option(help="On the fiber.")] = "hypergeometric",
    method: Annotated[Method, typer.Option(help="auto is exact wherever that is affordable.")] = "auto",
    samples: Annotated[int | None, typer.Option(metavar="N", help="Tables to simulate.")] = None,
    seed: Annotated[int, typer.Option(metavar="S", help="Of the simulation.")] = 0,
    timeout: TimeLimit = contingency.TIMEOUT,
    jobs: Annotated[int | None, typer.Option(metavar="N", help=_JOBS)] = None,
    scheduler: Scheduler = None,
    plot: Plot = None,
    layout: Annotated[Layout | None, typer.Option(help="Where the file does not show it.")] = None,
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The counts, by header or place.")] = None,
    variable: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A column to cross; all by default.")
    ] = None,
    header: Annotated[bool | None, typer.Option(help="Whether the first row is labels.")] = None,
    row_labels: Annotated[bool | None, typer.Option(help="Whether a grid's first column is labels.")] = None,
    totals: Annotated[bool | None, typer.Option(help="Whether a last row or column of sums is a total.")] = None,
    sheet: Sheet = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Test a model of a contingency table, given its sufficient statistics."""
    with reported(as_json):
        target = plot_target(plot, file)
        cells = [[label.strip() for label in cell] for cell in csv.reader(" ".join(z.split()) for z in zero or ())]
        try:
            with _simulators(jobs, scheduler) as executor:
                found = contingency.table(
                    file,
                    model,
                    statistic=statistic,
                    law=law,
                    method=method,
                    samples=samples,
                    seed=seed,
                    zeros="diagonal" if zero == ["diagonal"] else cells,
                    matrix=matrix and read_matrix(matrix),
                    timeout=timeout,
                    executor=executor,
                    layout=layout,
                    column=column,
                    variables=variable or (),
                    header=header,
                    row_labels=row_labels,
                    totals=totals,
                    sheet=sheet,
                    delimiter=delimiter,
                    decimal=decimal,
                    encoding=encoding,
                )
        except TimedOut as error:
            raise TimedOut(f"{error}; try a longer --timeout, or --method monte-carlo with fewer --samples") from None
        if target:
            write_plot(plot_null_law(found, terminal.plain(file.name)), target)
    finish(as_json, _data(found), terminal.plain(str(found)), 0 if found.is_trusted else 3)


@contextmanager
def _simulators(jobs: int | None, scheduler: str | None) -> Iterator[Executor]:
    """Threads unless more is asked for: the kernels run side by side on them, and most tests need no simulation."""
    with (
        nullcontext() if jobs is None and not scheduler else workers(jobs, scheduler) as executor,
        or_threads(executor, jobs) as pool,
    ):
        yield pool


def _data(found: TableTest) -> dict[str, Any]:
    """A probability is a decimal string, since it may lie below the range of floats."""
    return {
        "statistic": found.statistic,
        "df": found.df,
        "p_value": written(found.p_value),
        "method": found.method,
        "standard_error": found.standard_error,
        "fiber_size": found.fiber_size,
        "ordering": found.ordering,
        "law": found.law,
        "pearson": found.pearson,
        "deviance": found.deviance,
        "asymptotic_p_value": written(found.asymptotic_p_value),
        "table_probability": written(found.table_probability),
        "mle_exists": found.mle_exists,
        "trusted": found.is_trusted,
        "sampler": found.sampler,
        "n": sum(found.counts),
        "variables": found.model.variables,
        "labels": found.labels,
        "counts": found.counts,
        "fitted": found.fitted,
        "read_as": found.read_as,
        "notes": found.notes,
    }
