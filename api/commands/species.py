"""The `species` subcommand."""

from pathlib import Path
from typing import Annotated, Any

import typer

from finetti import diversity, terminal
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
from finetti.figures import write_plot
from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.incidence.result import FeaturesFit, FeaturesResult
from finetti.numeric.species.result import Layout, ModelName, SpeciesFit, SpeciesResult
from finetti.species_plot import plot_species


def species(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, TSV, text or xlsx.")],
    layout: Annotated[
        Layout | None,
        typer.Option(
            help="A row is a species and its count, a frequency and its number of species, or an observation."
        ),
    ] = None,
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The column to read, by header or place.")] = None,
    model: Annotated[ModelName, typer.Option(help="The model that predicts; all three are compared.")] = "pitman-yor",
    further: Annotated[str | None, typer.Option(metavar="M", help="Further draws; by default as many again.")] = None,
    level: Level = diversity.LEVEL,
    subsample: Subsample = None,
    settings: Settings = None,
    digits: Digits = diversity.DIGITS,
    plot: Plot = None,
    label: Annotated[list[str] | None, typer.Option(metavar="NAME", help="A column that names the species.")] = None,
    sheet: Sheet = None,
    delimiter: Delimiter = None,
    decimal: Decimal = None,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Fit a species sampling model to counts, and predict how many new species more sampling will bring."""
    with reported(as_json):
        target = plot_target(plot, file)
        found = diversity.species(
            file,
            layout,
            column,
            model,
            further,
            level=level,
            digits=digits,
            subsample=subsample or (),
            parameters=pairs(settings, "--set"),
            label=label or (),
            sheet=sheet,
            delimiter=delimiter,
            decimal=decimal,
            encoding=encoding,
        )
        if target:
            write_plot(plot_species(found, terminal.plain(file.name)), target)
    finish(as_json, _data(found), terminal.plain(str(found)))


def _text(value: Evaluation | None) -> str | None:
    return None if value is None else value.text


def fit_data(fit: SpeciesFit | FeaturesFit) -> dict[str, Any]:
    return {
        "model": fit.model,
        "parameters": {name: _text(value) for name, value in fit.parameters.items()},
        "log_likelihood": fit.log_likelihood.text,
        "aic": fit.aic.text,
        "boundary": fit.boundary,
    }


def sample_data(found: SpeciesResult | FeaturesResult) -> dict[str, Any]:
    """The keys that `species` and `features` share."""
    classes = [
        {"low": group.low, "high": group.high, "observed": group.observed, "expected": group.expected.text}
        for group in found.adequacy.classes
    ]
    return {
        "n": found.n,
        "k": found.k,
        "model": found.model,
        "parameters": {name: _text(value) for name, value in found.parameters.items()},
        "fitted": found.is_fitted,
        "further": found.further,
        "expected_new": found.expected_new.text,
        "level": found.level,
        "interval": found.interval,
        "interval_slack": found.interval_slack,
        "adequacy": {"verdict": found.adequacy.verdict, "statement": found.adequacy.statement, "classes": classes},
        "read_as": found.read_as,
        "notes": found.notes,
    }


def _data(found: SpeciesResult) -> dict[str, Any]:
    return sample_data(found) | {
        "discovery_probability": found.discovery_probability.text,
        "good_turing": found.good_turing.text,
        "good_toulmin": _text(found.good_toulmin),
        "rarefaction": [{"size": size, "species": mean.text} for size, mean in found.rarefaction],
        "comparison": [*map(fit_data, found.comparison)],
    }
