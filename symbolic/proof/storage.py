"""A claim with its certificate as plain data, in which every formula is text."""

from dataclasses import fields
from typing import Any, get_args, get_origin, get_type_hints

from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.parse import parse_formula
from finetti.symbolic.formula.text import text
from finetti.symbolic.proof.certificate import Certificate
from finetti.symbolic.proof.steps import Step

FORMAT = "finetti proofs 1"

_STEPS = {kind.__name__: kind for kind in Step.__subclasses__()}


def as_data(stated: Claim, certificate: Certificate) -> dict[str, Any]:
    given = [*map(text, stated.domain.conditions)]
    return {"label": stated.label, "claim": str(stated), "given": given, "proof": _proof_data(certificate)}


def _proof_data(certificate: Certificate) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        return (
            [*map(plain, value)]
            if isinstance(value, tuple)
            else value
            if isinstance(value, str | bool)
            else text(value)
        )

    values = {field.name: plain(getattr(certificate.step, field.name)) for field in fields(certificate.step)}
    return {"step": type(certificate.step).__name__, **values, "then": [*map(_proof_data, certificate.parts)]}


def from_data(data: Any) -> tuple[Claim, Certificate]:
    label, statement, given = (
        _read(data, key, kind) for key, kind in (("label", str), ("claim", str), ("given", tuple[str, ...]))
    )
    return claim(statement, given, label=label), _certificate(_read(data, "proof", dict))


def _certificate(data: dict[str, Any]) -> Certificate:
    if (name := _read(data, "step", str)) not in _STEPS:
        raise BadInput(f"{name!r} is not a step of a proof")
    kind = _STEPS[name]
    values = {key: _read(data, key, hint) for key, hint in get_type_hints(kind).items()}
    return Certificate(kind(**values), tuple(map(_certificate, _read(data, "then", tuple[dict, ...]))))  # type: ignore[type-arg]


def _read(data: Any, key: str, hint: Any) -> Any:
    def value(item: Any, hint: Any) -> Any:
        if get_origin(hint) is tuple and isinstance(item, list):
            hints = get_args(hint)[:1] * len(item) if get_args(hint)[-1] is ... else get_args(hint)
            if len(hints) == len(item):
                return tuple(map(value, item, hints))
        elif get_origin(hint) is None and isinstance(item, str if hint is Any else hint):
            return parse_formula(item) if hint is Any else item
        raise BadInput(f"the entry {key!r} of a proof is missing or of the wrong kind")

    return value(data.get(key) if isinstance(data, dict) else None, hint)
