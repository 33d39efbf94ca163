"""`finetti compatibility`."""

from typing import Annotated, Any

import typer

from finetti import terminal, wasserstein
from finetti.commands.shell import Digits, Json, finish, pairs, reported
from finetti.numeric.compatibility.result import DIGITS, TIMEOUT, Compatibility
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.claims.result import CheckedStep
from finetti.symbolic.errors import BadInput, FinettiError, InternalError
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import text

_SIDE_SECONDS = 20.0  # for the information and for the divergence, neither of which the verdicts need


def _text(formula: Formula | None) -> str | None:
    return None if formula is None else text(formula)


def _information(model: Compatibility, timeout: float) -> tuple[dict[str, Any], list[str]]:
    data: dict[str, Any] = {}
    lines = []
    for key, label, find in (
        ("fisher_information", "Fisher information", wasserstein.fisher_information),
        ("kullback_leibler", "Kullback-Leibler divergence", wasserstein.kullback_leibler),
    ):
        try:
            found = find(model, timeout=min(timeout, _SIDE_SECONDS))
            data[key], why = _text(found.expression), found.reason
        except InternalError:
            raise
        except FinettiError as error:
            data[key], why = None, str(error)
        lines.append(f"{label}: {data[key] or f'none ({why})'}")
    return data, lines


def _fields(result: Any) -> dict[str, str | None]:
    return {name: _text(formula) for name, formula in vars(result).items() if name != "checks"}


def compatibility(
    density: Annotated[str | None, typer.Option(metavar="FORMULA", help="The density, in x.")] = None,
    cdf: Annotated[str | None, typer.Option(metavar="FORMULA", help="The distribution function, in x.")] = None,
    quantile: Annotated[str | None, typer.Option(metavar="FORMULA", help="The quantile function, in u.")] = None,
    parameter: Annotated[str, typer.Option(metavar="NAME", help="The symbol that is unknown.")] = "t",
    given: Annotated[list[str] | None, typer.Option(metavar="COND", help="The support, or a range: t > 0.")] = None,
    quantity: Annotated[str | None, typer.Option(metavar="FORMULA", help="What is predicted, in y.")] = None,
    at: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Also give numbers there.")] = None,
    prior: Annotated[str | None, typer.Option(metavar="FORMULA", help="A prior density, for the risk terms.")] = None,
    shift: Annotated[str | None, typer.Option(metavar="FORMULA", help="Test (48)-(50) for MLE + shift/n.")] = None,
    digits: Digits = DIGITS,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="The time limit for each part.")] = TIMEOUT,
    as_json: Json = False,
) -> None:
    """Derive the Wasserstein geometry of a one-parameter model, and decide its compatibility equations."""
    with reported(as_json):
        point, settings = pairs(at, "--at"), Settings(digits, timeout, "auto")
        model = wasserstein.compatibility(
            density=density,
            cdf=cdf,
            quantile=quantile,
            parameter=parameter,
            given=given or (),
            quantity=quantity,
            timeout=timeout,
        )
        more, lines = _information(model, timeout)
        lines = [str(model), *lines]
        if point:
            more["values"] = (values := model.at(point, settings.digits, timeout=timeout)).lines() | dict.fromkeys(
                dict(values.missing)
            )
            more["digits"] = digits
            lines += [
                f"at {', '.join(f'{name} = {x}' for name, x in point.items())}:",
                *(f"  {line}" for line in str(values).splitlines()),
            ]
        if prior is not None:
            posterior = wasserstein.posterior_terms(model, prior, timeout=timeout)
            lines += ["posterior, coefficients of 1/n:", *(f"  {line}" for line in str(posterior).splitlines())]
            more |= {"posterior": _fields(posterior), "risk": None}
            try:
                more["risk"] = _fields(risk := wasserstein.risk_terms(model, prior, timeout=timeout))
                lines += ["Bayes risk:", *(f"  {line}" for line in str(risk).splitlines())]
            except BadInput as error:
                lines.append(f"Bayes risk: none ({error})")
        if shift is not None:
            conditions = wasserstein.prior_free_conditions(model, shift, timeout=timeout)
            more["conditions"] = {"residuals": [*map(text, conditions.residuals)], "verdicts": conditions.verdicts}
            lines.append(str(conditions))
    data = {
        **{key: _text(getattr(model, key)) for key in ("mean", "variance", "distance_squared", "metric")},
        "residuals": [*map(_text, model.residuals)],
        "verdicts": model.verdicts,
        "results": [terminal.result_json(CheckedStep("", result)) for result in model.equations],
        "notes": model.notes,
    }
    verdicts = (*model.verdicts, *(conditions.verdicts if shift is not None else ()))
    status = terminal.exit_status(verdicts) or 3 * bool(
        point and any(not why.startswith("smaller") for _, why in values.missing)
    )
    finish(as_json, data | more, terminal.plain("\n".join(lines)), status)
