import dataclasses

import pytest
import sympy

import finetti
from finetti import BadInput, claim


@pytest.mark.parametrize(
    ("statement", "given", "assumed"),
    [
        ("Sum(j, (j, 1, n)) = x", [], ["n in Naturals"]),
        ("Sum(j, (j, k, n - 1)) = x", ["k <= n"], ["k in Naturals", "n in Naturals"]),
        ("Sum(j, (j, 1, n)) = x", ["n >= 0"], ["n in Integers"]),
        ("Sum(j, (j, 1, n)) = x", ["n in Naturals0"], []),
        ("Sum(j, (j, 1, floor(x))) = rf(a, b)", [], []),
        ("Integral(t, (t, 0, x)) = 1", [], []),
        ("stirling2(n, k) = 1", [], ["n in Naturals", "k in Naturals"]),
    ],
)
def test_what_is_assumed_of_counting_symbols(statement, given, assumed):
    assert [*map(str, claim(statement, given).domain.assumed)] == assumed


def test_sympy_assumptions_become_conditions():
    n, x = sympy.Symbol("n", integer=True, nonnegative=True), sympy.Symbol("x", positive=True)
    assert str(claim((sympy.rf(x, n), 1), [x < 3]).domain) == "n in Naturals0, x > 0, x < 3"


@pytest.mark.parametrize(
    ("statement", "given", "message"),
    [
        ("x + 1", [], "claims nothing"),
        ("a = b = c", [], "one relation"),
        ("n!=n*gamma(n)", [], "factorial"),
        ("x = 1", ["x"], "condition"),
        ("x = 1", ["x in Primes"], "Naturals"),
        ("x = 1", ["0 < a, b < 1"], "two ways"),
        ("Derivative(exp(x), x, n) = 0", [], r"write \(x, n\)"),
        ("Derivative(x**n, x, n) = 0", ["n in Naturals"], r"write \(x, n\)"),
        ("sqrt(x**2) = x", [sympy.Symbol("x", positive=True) > 0], "lost"),
        ((sympy.Symbol("w", complex=True), 1), [], "real"),
        ((sympy.Symbol("x") > 0, 1), [], "value"),
        ("n[1] = n", [], "index"),
        (sympy.Eq(sympy.Symbol("x"), sympy.Symbol("x")), [], "pair"),
    ],
)
def test_bad_claims(statement, given, message):
    with pytest.raises(BadInput, match=message):
        claim(statement, given)


def test_claims_are_immutable_and_hashable():
    stated = claim("x = 1", "x > 0; x < 2")
    assert {stated} == {claim("x == 1", ["x > 0", "x < 2"])}
    with pytest.raises(dataclasses.FrozenInstanceError):
        stated.label = "other"


def test_a_derivation_refuses_what_a_report_could_not_show():
    derivation = finetti.Derivation("Title")
    derivation.claim("", "1 = 1", label="one")
    with pytest.raises(BadInput, match="two claims"):
        derivation.claim("", "2 = 2", label="one")
    with pytest.raises(BadInput, match="cells"):
        derivation.table("", ["a", "b"], [[1]])
    assert len(derivation.steps) == 1


def test_the_length_of_a_sum_in_a_condition_is_said_to_be_assumed():
    stated = finetti.claim("N > 0", ["N = Sum(n[i], (i, 1, k))", "n[i] > 0"])
    assert [*map(str, stated.domain.assumed)] == ["k in Naturals"]


def test_a_check_can_be_asserted():
    assert finetti.check("1 < 2")
    assert not finetti.check("1 = 2")
    with pytest.raises(finetti.BadInput, match="neither true nor false"):
        bool(finetti.check("0/0 = 1"))


@pytest.mark.parametrize(("expected", "truth"), [("fails", True), ("holds", False)])
def test_a_checked_derivation_is_true_if_all_is_as_expected(expected, truth):
    work = finetti.Derivation("Mine")
    work.claim("Right.", "1 < 2")
    work.claim("Wrong.", "1 = 2", expected=expected)
    assert bool(finetti.check_derivation(work)) is truth
