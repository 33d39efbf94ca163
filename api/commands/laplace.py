"""`finetti laplace`."""

from typing import Annotated, Any

import typer

from finetti import expanding, export, terminal
from finetti.commands.shell import Json, TimeLimit, finish, pairs, reported
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.text import text


def laplace(
    phase: Annotated[str, typer.Option(metavar="H", help="A formula, or H(x) for an unspecified function.")],
    amplitude: Annotated[str, typer.Option(metavar="G", help="With --mean or --variance, the prior.")] = "1",
    variable: Annotated[
        list[str] | None, typer.Option(metavar="X", help="Once for each variable; x by default.")
    ] = None,
    given: Annotated[
        list[str] | None, typer.Option(metavar="COND", help="The range, as in 'x > 0', or a condition on a parameter.")
    ] = None,
    order: Annotated[int, typer.Option(help="The number of terms after the first.")] = 2,
    mean: Annotated[str | None, typer.Option(metavar="U", help="Expand the posterior mean of U instead.")] = None,
    variance: Annotated[str | None, typer.Option(metavar="U", help="Expand the posterior variance of U.")] = None,
    large: Annotated[str, typer.Option(metavar="N", help="The name of the large parameter.")] = "n",
    at: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Where an unspecified phase is least.")
    ] = None,
    verify: Annotated[bool, typer.Option(help="Check the expansion against quadrature.")] = True,
    timeout: TimeLimit = expanding.TIMEOUT,
    as_json: Json = False,
) -> None:
    """Expand the integral of G exp(-nH) as n grows."""
    model = (phase, amplitude, variable or "x", given or ())
    options: dict[str, Any] = {"order": order, "large": large, "verify": verify, "timeout": timeout}
    with reported(as_json, "a longer --timeout or a lower --order"):
        options["at"] = at[0] if at and not at[1:] and "=" not in at[0] else pairs(at, "--at") or None
        if mean and variance:
            raise BadInput("give --mean or --variance, not both")
        if mean or variance:
            moment = expanding.laplace_mean if mean else expanding.laplace_variance
            found = moment(mean or variance, *model, **options)
        else:
            found = expanding.laplace(*model, **options)
    data = {
        "leading": text(found.leading),
        "step": text(found.step),
        "coefficients": [*map(text, found.coefficients)],
        "expression": text(found.expression),
        "minima": [{str(x.left): text(x.right) for x in minimum} for minimum in found.minima],
        "legend": found.legend,
        "claim": str(found.claim),
        "given": [*map(text, found.claim.domain.stated)],
        "verdict": found.verdict.value,
        "method": found.method,
        "reason": found.reason or None,
        "latex": export.latex(found.claim.rhs) if as_json else None,
    }
    finish(as_json, data, terminal.plain(str(found)), terminal.exit_status([found.verdict] * verify))
