from fractions import Fraction
from math import prod

import pytest
import sympy
from sympy.utilities.iterables import multiset_partitions

import finetti
from finetti import EPPF, PredictionRule

GNEDIN = "factorial(k - 1)*rf(1 - g, k - 1)*rf(g, N - k)/(factorial(N - 1)*rf(1 + g, N - 1))"
GNEDIN += "*Product(factorial(n[i]), (i, 1, k))"
MIXTURE = "Product(factorial(n[i] - 1), (i, 1, k))*(1/factorial(N) + 2**k/factorial(N + 1))/2"


def seated(sizes, alpha, theta):
    """The Chinese restaurant, one table after another."""
    chance, total = Fraction(1), 0
    for tables, size in enumerate(sizes):
        chance *= (theta + tables * alpha) / (total + theta) if total else 1
        chance *= prod((m - alpha) / (total + m + theta) for m in range(1, size))
        total += size
    return chance


def test_the_two_parameter_model():
    assert finetti.pitman_yor("1/3", 2)(3, 2, 1) == sympy.Rational(4, 2187)
    for alpha, theta in [
        (Fraction(1, 2), Fraction(-1, 4)),
        (Fraction(0), Fraction(3)),
        (Fraction(-1, 2), Fraction(3, 2)),
    ]:
        model = finetti.pitman_yor(alpha, theta)
        assert all(model(*sizes) == seated(sizes, alpha, theta) for sizes in finetti.shapes(6))


@pytest.mark.parametrize(
    "model", [finetti.pitman_yor(), finetti.ewens(), finetti.fisher(), EPPF(GNEDIN), EPPF(MIXTURE)], ids=str
)
def test_probabilities_of_all_set_partitions_add_up_to_1(model):
    assert sympy.cancel(sum(model(*map(len, blocks)) for blocks in multiset_partitions(5))) == 1


@pytest.mark.parametrize(("alpha", "theta"), [(1, 1), ("1/2", -1), ("-1/2", "3/4"), ("k", 1)])
def test_parameters_outside_the_model_are_refused(alpha, theta):
    with pytest.raises(finetti.BadInput):
        finetti.pitman_yor(alpha, theta)


def test_the_rule_of_a_users_own_model_is_derived_and_proved():
    model = EPPF(GNEDIN, given="0 < g < 1")
    g = sympy.Symbol("g")
    assert sympy.cancel(model.prediction_rule()(3, 1)[0] - 4 * (2 + g) / (4 * (4 + g))) == 0
    assert [finetti.check(c).verdict for c in model.predicts()] == ["proved", "proved"]
    wrong = PredictionRule("(n[j] + 1)/(N + k + g)", "g/(N + k + g)")
    assert [finetti.check(c).verdict for c in model.predicts(wrong)] == ["refuted", "refuted"]


def test_a_model_that_is_no_product_over_blocks():
    ewens = "Product(factorial(n[i] - 1), (i, 1, k))/factorial(N)"
    fisher = "Product(factorial(n[i]), (i, 1, k))*ff(2, k)/rf(2, N)"
    model = EPPF(f"({ewens} + {fisher})/2")
    rule = model.prediction_rule()
    assert rule(2, 1) == tuple(model(*sizes) / model(2, 1) for sizes in [(3, 1), (2, 2), (2, 1, 1)])
    assert rule.eppf()(2, 3, 1) == model(2, 3, 1)
    assert [finetti.check(c).verdict for c in (model.addition_rule(), model.symmetry())] == ["proved"] * 2


def test_a_function_that_is_no_eppf_is_refuted():
    assert (
        finetti.check(EPPF("t**k/rf(t, N)*Product(factorial(n[i]), (i, 1, k))", "t > 0").addition_rule()).verdict
        == "refuted"
    )
    assert finetti.check(EPPF("n[1]/N").symmetry()).verdict == "refuted"


def test_python_functions_serve_for_given_sizes():
    model = EPPF(lambda sizes: seated(sizes, Fraction(1, 3), Fraction(2)))
    rule = model.prediction_rule()
    assert rule(2, 1) == finetti.pitman_yor("1/3", 2).prediction_rule()(2, 1)
    assert rule.eppf()(1, 3) == rule.probability("xyyy") == model(3, 1)
    with pytest.raises(finetti.BadInput, match="formula"):
        model.addition_rule()
