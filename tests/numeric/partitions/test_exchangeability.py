from collections import Counter
from fractions import Fraction

import pytest

import finetti
from finetti import PredictionRule, exchangeable


@pytest.mark.parametrize("model", [finetti.pitman_yor(), finetti.ewens(2), finetti.fisher(3, "kappa")], ids=str)
def test_the_rule_of_a_model_is_exchangeable(model):
    found = exchangeable(model.prediction_rule(), up_to=6)
    assert found
    assert (found.verdict, found.size) == ("proved", 6)


def late(sizes):
    """Blackwell and MacQueen's urn, but for a slip after exactly one history."""
    weights = [*sizes, 1] if sizes != (1, 3, 1) else [1, 2, 2, 1]
    return [Fraction(weight, sum(weights)) for weight in weights]


@pytest.mark.parametrize(
    ("rule", "size"),
    [
        (PredictionRule("1/(k + t)", given="t > 0"), 3),
        (PredictionRule("n[j]/(N + k)", "k/(N + k)"), 3),
        (PredictionRule("sqrt(n[j])/(Sum(sqrt(n[i]), (i, 1, k)) + 1)"), 3),
        (PredictionRule(late), 6),
    ],
)
def test_two_orders_show_that_a_rule_is_not_exchangeable(rule, size):
    found = exchangeable(rule, up_to=7)
    assert not found
    assert (found.verdict, found.size) == ("refuted", size)
    first, second = found.orders
    assert sorted(Counter(first).values()) == sorted(Counter(second).values())
    assert found.probabilities == (rule.probability(first), rule.probability(second))
    assert found.probabilities[0] != found.probabilities[1]
    assert first in repr(found)
    assert exchangeable(rule, up_to=size - 1)


@pytest.mark.parametrize("rule", [PredictionRule("n[j]/N", "1/N"), PredictionRule("2*n[j]/N")], ids=str)
def test_chances_that_are_no_probabilities_are_bad_input(rule):
    with pytest.raises(finetti.BadInput, match="no prediction rule"):
        exchangeable(rule)
