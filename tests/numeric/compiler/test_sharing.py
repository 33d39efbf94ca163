import pytest

import finetti
from finetti.numeric.arithmetic.on_arb import ArbArithmetic


def test_a_repeated_part_is_computed_once(monkeypatch, agrees):
    names, primitive = [], ArbArithmetic.primitive
    monkeypatch.setattr(ArbArithmetic, "primitive", lambda A, name, *x: names.append(name) or primitive(A, name, *x))
    value = finetti.evaluator("erf(x)/(1 + erf(x)) + erf(x)^2", ["x"])(2)
    assert agrees(value, "erf(2)/(1 + erf(2)) + erf(2)**2", 30)
    assert names == ["erf"]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("Piecewise((log(x + 1), x > 5), (2*log(x + 1), True)) + log(x + 1)", "3*log(3)"),
        ("Piecewise((log(x + 1), log(x + 1) > 1), (0, True))", "log(3)"),
        ("Piecewise((1, (x > 5) & (log(x + 1) > 0)), (log(x + 1), True))", "log(3)"),
        ("Piecewise((log(x - 3), x > 3), (1, True))*Piecewise((log(x - 3), x > 3), (7, True))", "7"),
        ("log(x + 1) + Sum(log(x + 1), (x, 0, 3)) + log(x + 1)", "log(216)"),
        ("Sum(j^2*Sum(j^2, (j, 1, j))*j^2, (j, 1, x))", "81"),
        ("exp(x)*Integral(exp(x)*exp(t), (t, 0, exp(x)))", "exp(4)*(exp(exp(2)) - 1)"),
    ],
)
def test_sharing_keeps_to_branches_and_scopes(formula, expected, agrees, backend):
    assert agrees(finetti.evaluator(formula, ["x"], backend=backend)(2), expected, 30)
