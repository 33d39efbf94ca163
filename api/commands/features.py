"""The `features` subcommand."""

from pathlib import Path
from typing import Annotated, Any

import typer

from finetti import diversity, incidence, terminal
from finetti.commands.data_options import (
    Decimal,
    Delimiter,
    Encoding,
    Level,
    Plot,
    Settings,
    Sheet,
    Subsample,
    plot_target,
)
from finetti.commands.shell import Digits, Json, finish, pairs, reported
from finetti.commands.species import sample_data
from finetti.figures import write_plot
from finetti.numeric.incidence.result import FeaturesResult, Layout, ModelName


def features(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, TSV, text or xlsx.")],
    layout: Annotated[
        Layout | None,
        typer.Option(
            metavar="NAME",
            help="individual-rows or feature-rows for a matrix; pairs; counts for each feature; or their spectrum.",
        ),
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column of counts, by header or place.")
    ] = None,
    individuals: Annotated[str | None, typer.Option(metavar="N", help="How many were sampled; counts need it.")] = None,
    model: Annotated[
        ModelName,
        typer.Option(metavar="NAME", help="indian-buffet, stable-beta or stable-scaled predicts; all are compared."),
    ] = "stable-beta",
    further: Annotated[
        str | None, typer.Option(metavar="M", help="Further individuals; by default as many again.")
    ] = None,
    level: Level = diversity.LEVEL,
    subsample: Subsample = None,
    settings: Settings = None,
    digits: Digits = diversity.DIGITS,
    plot: Plot = None,
    label: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A column that names the features.")] = None,
    by: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A column that names the individuals.")] = None,
    sheet: Sheet = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Fit a feature sampling model to presences, and predict how many new features more individuals will bring."""
    with reported(as_json):
        target = plot_target(plot, file)
        found = incidence.features(
            file,
            layout,
            column,
            model,
            further,
            individuals=individuals,
            level=level,
            digits=digits,
            subsample=subsample or (),
            parameters=pairs(settings, "--set"),
            label=label or (),
            by=by or (),
            sheet=sheet,
            delimiter=delimiter,
            decimal=decimal,
            encoding=encoding,
        )
        if target:
            write_plot(incidence.plot_features(found, terminal.plain(file.name)), target)
    finish(as_json, _data(found), terminal.plain(str(found)))


def _data(found: FeaturesResult) -> dict[str, Any]:
    return sample_data(found) | {
        "expected_next": found.expected_next.text,
        "chao2": found.chao2.text,
        "chao2_new": found.chao2_new.text,
    }
