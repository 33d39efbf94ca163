"""The `species` subcommand."""

import re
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
from finetti.numeric.species.result import Layout, ModelName, SpeciesResult
from finetti.numeric.species.sample import Parametrized, SampleResult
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


def _model_data(model: Parametrized[Any]) -> dict[str, Any]:
    return {"model": model.model, "parameters": {name: _text(value) for name, value in model.parameters.items()}}


def sample_data(found: SampleResult[Any]) -> dict[str, Any]:
    """The keys that `species` and `features` share."""
    classes = [
        {"low": group.low, "high": group.high, "observed": group.observed, "expected": group.expected.text}
        for group in found.adequacy.classes
    ]
    return {
        "n": found.n,
        "k": found.k,
        **_model_data(found),
        "fitted": found.is_fitted,
        "further": found.further,
        "expected_new": found.expected_new.text,
        "level": found.level,
        "interval": found.interval,
        "interval_slack": found.interval_slack,
        "plug_in_interval": found.plug_in_interval,
        "allows_for_fit": found.allows_for_fit,
        "rarefaction": [{"size": size, found.things: mean.text} for size, mean in found.rarefaction],
        "comparison": [
            _model_data(fit)
            | {re.sub(r"\W", "_", heading.lower()): score.text for heading, score in fit._scores().items()}
            | {"boundary": fit.boundary}
            for fit in found.comparison
        ],
        "adequacy": {"verdict": found.adequacy.verdict, "statement": found.adequacy.statement, "classes": classes},
        "read_as": found.read_as,
        "notes": found.notes,
    }


def _data(found: SpeciesResult) -> dict[str, Any]:
    return sample_data(found) | {
        "discovery_probability": found.discovery_probability.text,
        "good_turing": found.good_turing.text,
        "good_toulmin": _text(found.good_toulmin),
    }
