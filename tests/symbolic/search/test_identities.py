import json
import random
from dataclasses import fields, replace
from pathlib import Path

import pytest
import sympy

import finetti
from finetti.numeric.checker.verdict import results
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.formula import nodes
from finetti.symbolic.proof import steps, storage
from finetti.symbolic.proof.certificate import Certificate, accepts
from finetti.symbolic.search.prover import prove

CLAIMS = json.loads((Path(__file__).parents[2] / "data" / "claims.json").read_text())
BEYOND = {"dolera-favaro-4-corrected"}  # a quotient of sums, neither of which has a recurrence


def proof(statement, given=()):
    return prove(finetti.claim(statement, given), lambda: None)


def false_twin(row):
    given = "; ".join(row["given"])
    if row["slip"][0] in given:
        return finetti.claim(row["claim"], given.replace(*row["slip"]))
    return finetti.claim(row["claim"].replace(*row["slip"]), row["given"])


def corrupted(certificate, rng):
    """With one step dropped, or with one of its formulas changed a little."""
    if certificate.parts and rng.random() < 0.6:
        parts = list(certificate.parts)
        i = rng.randrange(len(parts))
        parts[i] = corrupted(parts[i], rng)
        return replace(certificate, parts=tuple(parts))

    def changed(value):
        if isinstance(value, tuple):
            i = rng.randrange(len(value)) if value else 0
            return (*value[:i], *map(changed, value[i : i + 1]), *value[i + 1 :])
        if isinstance(value, str | bool):
            return value
        return rng.choice([nodes.shifted(value, 1), nodes.shifted(value, -1), nodes.Times(2, value), sympy.S.Zero])

    field = rng.choice(fields(certificate.step)).name
    step = replace(certificate.step, **{field: changed(getattr(certificate.step, field))})
    return rng.choice([replace(certificate, step=step)] * 3 + [*certificate.parts, Certificate(steps.Settle())])


def test_an_identity_is_proved_and_nothing_proves_its_false_twin(known_identity):
    result = finetti.check(known_identity["claim"], known_identity["given"], timeout=30)
    assert result.verdict == "proved"
    stored = json.loads(json.dumps(storage.as_data(result.claim, result.certificate)))
    assert storage.from_data(stored)[1] == result.certificate
    twin, rng = false_twin(known_identity), random.Random(known_identity["id"])
    assert prove(twin, lambda: None) is None
    for certificate in (result.certificate, *(corrupted(result.certificate, rng) for _ in range(6))):
        assert not accepts(twin, certificate)


def test_the_twin_is_false(known_identity):
    found = results(false_twin(known_identity).spelled_out(), Settings(15, 60, "auto"), None, search=False)
    assert any(result.verdict == "refuted" for result in found)  # which stops short of the search for the typo


@pytest.mark.parametrize("row", CLAIMS, ids=[row["id"] for row in CLAIMS])
def test_the_prover_alone_tells_the_known_claims_apart(row):
    assert (proof(row["claim"], row["given"]) is not None) == (row["true"] and row["id"] not in BEYOND)
