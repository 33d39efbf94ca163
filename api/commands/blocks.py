"""`finetti blocks`."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated

import typer

from finetti import partitions
from finetti.commands.shell import Digits, Json, TimeLimit, finish, pairs, reported
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.partitions import hierarchical, models
from finetti.symbolic.partitions.eppf import EPPF
from finetti.symbolic.partitions.parameters import Parameters


def _gamma_mixture(shape: str, rate: str) -> EPPF:
    put = Parameters("shape > 0, rate > 0", shape=shape, rate=rate)
    return models.mixed_ewens(put("rate^shape*theta^(shape - 1)*exp(-rate*theta)/gamma(shape)"), put.given)


_MODELS: dict[str, Callable[..., EPPF]] = {
    "pitman-yor": models.pitman_yor,
    "dirichlet": models.ewens,
    "ewens": models.ewens,
    "fisher": models.fisher,
    "ngg": models.ngg,
    "gnedin": models.gnedin,
    "dirichlet-mixture": _gamma_mixture,
    "log-series": models.log_series_compound,
    "negative-binomial": models.negative_binomial_compound,
}


def _model(name: str, values: Mapping[str, str], prefix: str) -> EPPF:
    if name not in _MODELS:
        raise BadInput(f"there is no model {name}; the models are {', '.join(_MODELS)}")
    wanted = [*inspect.signature(_MODELS[name]).parameters]
    if set(values) != set(wanted):
        raise BadInput(f"{name} takes {' '.join(f'--set {prefix}{parameter}=VALUE' for parameter in wanted)}")
    return _MODELS[name](**values)


def _own(formula: str, values: Mapping[str, str]) -> EPPF:
    names = {symbol.name for symbol in EPPF(formula).parameters}
    if unknown := sorted(set(values) - names):
        raise BadInput(f"{unknown[0]} is not a parameter of the formula; it has {', '.join(sorted(names)) or 'none'}")
    return EPPF(fill(as_formula(formula), **values))


def blocks(
    n: Annotated[int, typer.Option("-n", help="The number of observations.")],
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"{', '.join(_MODELS)}; the first by default.")
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A parameter, such as alpha=3/10.")
    ] = None,
    eppf: Annotated[str | None, typer.Option(metavar="FORMULA", help="Your own model, in n[i], k and N.")] = None,
    base: Annotated[
        str | None, typer.Option(metavar="NAME", help="A model of the base, with parameters such as base.theta.")
    ] = None,
    atom: Annotated[list[str] | None, typer.Option(metavar="MASS", help="An atom of the base measure.")] = None,
    digits: Digits = partitions.DIGITS,
    timeout: TimeLimit = partitions.TIMEOUT,
    as_json: Json = False,
) -> None:
    """Print the law of the number of blocks, or species, among n observations."""
    with reported(as_json):
        values = pairs(settings, "--set")
        of_base = {name.removeprefix("base."): values.pop(name) for name in [*values] if name.startswith("base.")}
        if (model and eppf) or (of_base and not base):
            raise BadInput("give --model or --eppf, not both" if model and eppf else "base. parameters need --base")
        chosen = _own(eppf, values) if eppf else _model(model or "pitman-yor", values, "")
        chosen = hierarchical.hierarchical(chosen, _model(base, of_base, "base.")) if base else chosen
        chosen = hierarchical.with_atoms(chosen, atom) if atom else chosen
        law = partitions.blocks(chosen, n, digits=digits, timeout=timeout)
    width = len(str(n))
    lines = [f"{'k':>{width}}  P(K_{n} = k)", *(f"{k:>{width}}  {p}" for k, p in zip(law, law.pmf, strict=True))]
    data = {"n": n, "pmf": law.pmf, "mean": law.mean, "digits": digits, "certified": law.certified}
    finish(as_json, data, "\n".join((*lines, f"mean: {law.mean}")))
