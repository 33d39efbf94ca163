"""The options of every subcommand that reads a data file."""

import os
from pathlib import Path
from typing import Annotated

import typer

from finetti.figures import plot_path
from finetti.symbolic.errors import BadInput

Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook that has several.")]
Delimiter = Annotated[str | None, typer.Option(metavar="D", help="comma, semicolon, tab, space, none, or a character.")]
Decimal = Annotated[str | None, typer.Option(metavar=".|,", help="The decimal mark, where 1.234 may mean two things.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="Of text that is not UTF-8, such as utf-16.")]
Level = Annotated[float, typer.Option(help="Of the credible interval.")]
Subsample = Annotated[list[str] | None, typer.Option(metavar="SIZE", help="A size to rarefy to.")]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Give the parameters, and do not fit them.")
]
Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the result: .png, .pdf or .svg.")]


def plot_target(plot: Path | None, data: Path) -> Path | None:
    target = plot and plot_path(plot)
    if target and os.path.realpath(target) == os.path.realpath(data):
        raise BadInput(f"the plot {plot} would replace the data; choose another name")
    return target
