import pickle
import random
from collections import Counter
from fractions import Fraction as F

import mpmath
import pytest

from finetti import BadInput, empirical_bayes, plot_empirical_bayes

MOTOR = [7840, 1317, 239, 42, 14, 4, 4, 1]


def likeliest(counts, start):
    """Shape, scale and log-likelihood, by Newton's method on the numerical gradient in both parameters."""

    def likelihood(shape, scale):
        return sum(
            size * mpmath.log(mpmath.rf(shape, k) / mpmath.factorial(k) * scale**k / (1 + scale) ** (k + shape))
            for k, size in counts.items()
        )

    gradient = [lambda *at, order=order: mpmath.diff(likelihood, at, order) for order in ((1, 0), (0, 1))]
    shape, scale = mpmath.findroot(gradient, start)
    return shape, scale, likelihood(shape, scale)


def test_doleras_tables():
    found = empirical_bayes(MOTOR, digits=22)
    assert (found.policies, found.claims) == (9461, 2028)
    assert [x.exact for x in found.robbins.values()] == [
        "1317/7840",
        "478/1317",
        "126/239",
        "4/3",
        "10/7",
        "6",
        "7/4",
        "0",
    ]
    assert [x.exact for x in found.exponential.values()] == [f"{2028 * k}/11489" for k in range(1, 9)]
    assert (found.shape.text, found.scale.text) == ("0.7015121903862573945887", "0.3055594262524886898249")
    gamma = [0.16418529719389157, 0.39823012128096842, 0.63227494536804526, 0.8663197694551221, 1.1003645935421989]
    gamma += [1.3344094176292758, 1.5684542417163526, 1.8024990658034295]
    assert [*map(float, found.gamma.values())] == pytest.approx(gamma, rel=1e-15)
    assert {name: x.exact for name, x in found.totals.items()} == dict.fromkeys(
        ("robbins", "gamma", "exponential"), "2028"
    )
    assert found.shape.certified
    assert found.notes == ()


@pytest.mark.parametrize("seed", range(6))
def test_the_gamma_fit_against_a_direct_maximisation(seed):
    generator = random.Random(seed)
    counts = Counter(int(generator.expovariate(1) ** 2 * (1 + seed)) for _ in range(40))
    found = empirical_bayes(counts, digits=18)
    with mpmath.workdps(40):
        shape, scale, best = likeliest(counts, (float(found.shape) * 1.01, float(found.scale) * 0.99))
        top = max(counts)
        expected = shape, scale, best, (top + shape) * scale / (1 + scale), 40 / (1 + scale) ** shape
        values = found.shape, found.scale, found.log_likelihood, found.gamma[top], found.classes[0].fitted
        assert [x.text for x in values] == [mpmath.nstr(x, 18, strip_zeros=False) for x in expected]


def test_counts_that_are_barely_spread():
    """The score's expansion in 1/shape puts the root near n/3."""
    found = empirical_bayes({0: 5 * 10**14 + 1, 2: 5 * 10**14}, digits=8)
    assert (found.has_gamma_fit, found.shape.text) == (True, "3.3333333e+14")


@pytest.mark.parametrize("counts", [{0: 10, 1: 30, 2: 10}, {0: 7, 2: 7}, {1: 1}])
def test_no_gamma_fit_without_overdispersion(counts):
    found = empirical_bayes(counts)
    assert (found.has_gamma_fit, found.shape.text, found.scale.text) == (False, "oo", "0")
    assert {x.exact for x in found.gamma.values()} == {"1"}
    poisson = sum(size * mpmath.log(mpmath.exp(-1) / mpmath.factorial(k)) for k, size in counts.items())
    assert float(found.log_likelihood) == pytest.approx(float(poisson))
    assert "no maximum" in str(found)


def test_no_claims_at_all():
    found = empirical_bayes({0: 12})
    assert {x.text for x in (*found.totals.values(), found.gamma[0], found.log_likelihood)} == {"0"}


def test_gaps():
    found = empirical_bayes({0: 50, 1: 9, 4: 2, 5: 1})
    assert {k: x.exact for k, x in found.robbins.items()} == {0: "9/50", 1: "0", 4: "5/2", 5: "0"}
    assert (found.counts[3], found.claims, found.totals["robbins"].exact) == (0, 22, "14")
    assert "by 8" in found.notes[0]
    assert [*empirical_bayes({0: 5, 10**9: 1}).counts] == [0, 10**9]
    assert "left out" in empirical_bayes({1: 20, 2: 3}).notes[-2]


def test_a_hyperprior():
    """This density makes 1/(beta + 1) a beta(3, 2) variable, which is conjugate."""
    found = empirical_bayes(MOTOR, hyperprior="beta/(1 + beta)^5", digits=14)
    assert float(found.exponential[2]) == pytest.approx(float(3 * F(2028 + 3, 2028 + 9461 + 5)), rel=1e-14)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"hyperprior": "1"}, "no posterior"),
        ({"hyperprior": "exp(-b)"}, "in beta alone"),
        ({"hyperprior": "(1 - beta)*exp(-beta)"}, "no density"),
        ({"digits": 0}, "digits"),
        ({"layout": "rows"}, "table or policies"),
        ({"open_class": 7.5}, "whole number"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(BadInput, match=message):
        empirical_bayes({0: 5, 1: 1}, **options)


def test_the_result_pickles_and_plots():
    found = empirical_bayes(MOTOR)
    assert pickle.loads(pickle.dumps(found)) == found
    assert "| 0.1679846939 |" in found._repr_markdown_()
    estimates, counts = plot_empirical_bayes(found, "$x").axes
    assert estimates.lines[0].get_ydata()[5] == 6
    assert [bar.get_height() for bar in counts.patches] == MOTOR
    with pytest.raises(BadInput, match="not a list"):
        plot_empirical_bayes(MOTOR)
