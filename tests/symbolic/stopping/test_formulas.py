from fractions import Fraction
from itertools import product
from math import prod

import mpmath
import pytest
import sympy

import finetti

HOLDS = ("proved", "verified")
PROFILES = {
    "records": (finetti.records(), lambda k: Fraction(1, k)),
    "urn": (finetti.karamata_stirling("5/2"), lambda k: Fraction(5, 2 * k + 3)),
    "own": (finetti.Profile("(2 + (-1)^k)/(k + 3)"), lambda k: Fraction(2 + (-1) ** k, k + 3)),
}


@pytest.fixture(params=PROFILES)
def profile(request):
    return PROFILES[request.param]


def exact(formula):
    return Fraction(finetti.evaluator(formula).detailed().exact)


def enumerated(p, first, last, successes):
    trials = range(first, last + 1)
    outcomes = (outcome for outcome in product((0, 1), repeat=len(trials)) if sum(outcome) == successes)
    return sum(prod(p(k) if hit else 1 - p(k) for k, hit in zip(trials, outcome, strict=True)) for outcome in outcomes)


@pytest.mark.parametrize(("first", "last"), [(1, 1), (1, 5), (2, 6), (4, 4), (4, 3)])
def test_the_chances_of_no_success_and_of_one(profile, first, last):
    formulas, p = profile
    assert exact(formulas.no_success(first, last)) == enumerated(p, first, last, 0)
    assert exact(formulas.one_success(first, last)) == enumerated(p, first, last, 1)


@pytest.mark.parametrize(("k", "n"), [(0, 1), (0, 4), (1, 5), (3, 3)])
def test_the_bernstein_polynomials_place_each_trial_before_or_after_z(profile, k, n):
    (formulas, p), z = profile, Fraction(2, 7)
    for successes, polynomial in enumerate((formulas.none_trapped, formulas.one_trapped)):
        expected = sum(
            prod(z if early else 1 - z for early in places) * enumerated(p, k + sum(places) + 1, n, successes)
            for places in product((0, 1), repeat=n - k)
        )
        assert exact(polynomial(k, n, z)) == expected


def test_arguments_are_not_captured_by_the_indices_of_sums():
    formula = finetti.records().one_trapped("i", "m", "k")
    assert finetti.evaluate(formula, {"i": 1, "m": 3, "k": "1/2"}).exact == str(
        exact(finetti.records().one_trapped(1, 3, "1/2"))
    )


@pytest.mark.parametrize("name", ["odds_form", "recursion", "odds_rule", "second_difference", "trap_slope"])
def test_the_claims_about_a_profile_hold_and_their_twins_fail(name):
    stated = getattr(finetti.Profile("1/(k^2 + 2)"), name)()
    small = finetti.claim(stated, "n <= 9")
    assert finetti.check(small).verdict in HOLDS
    assert finetti.check((stated.lhs, f"({stated.rhs})*n/(n + 1)"), small.domain).verdict == "refuted"


def test_a_short_form_is_a_claim():
    assert finetti.check(finetti.karamata_stirling().product_form()).verdict == "proved"
    assert finetti.check(finetti.Profile("1/k", no_success="(k + 1)/(n + 1)").product_form()).verdict == "refuted"
    assert finetti.check(finetti.Prior("1/n", radius=1, total="1/(1 - x)^k").normalization()).verdict == "refuted"


@pytest.mark.parametrize(
    ("given", "verdicts"),
    [
        ("1/2 <= theta <= 1", ["proved", "proved"]),
        ("49/100 <= theta <= 1", ["refuted", "proved"]),
        ("1/2 <= theta <= 101/100", ["proved", "refuted"]),
    ],
)
def test_the_range_of_concavity(given, verdicts):
    assert [finetti.check(claim, given).verdict for claim in finetti.karamata_stirling().concavity()] == verdicts


@pytest.mark.parametrize("name", ["log_series_prior", "geometric_prior", "negative_binomial_prior", "poisson_prior"])
def test_a_named_prior_is_normalized(name):
    assert finetti.check(getattr(finetti, name)().normalization(), "x < 1/2; k <= 6", digits=15).verdict in HOLDS


@pytest.mark.parametrize(
    ("prior", "k", "rate"),
    [
        (finetti.poisson_prior(), 0, "q"),
        (finetti.poisson_prior(), 4, "q"),
        (finetti.negative_binomial_prior("3/2"), 2, "(2 + 3/2)*q/(1 - (1 - t)*q)"),
        (finetti.Prior("binomial(7, n)"), 2, "(7 - 2)*q/(1 + (1 - t)*q)"),
        (finetti.Prior("1/n"), 3, "3/(t + 1/q - 1)"),
    ],
)
def test_birth_rates(prior, k, rate):
    at = {"t": "1/3", "q": "3/5"}
    assert finetti.evaluate(prior.birth_rate(k), at, 15).text == finetti.evaluate(rate, at, 15).text


@pytest.mark.parametrize("k", [0, 2])
def test_the_fast_sums_are_the_compiled_series(profile, k):
    game = finetti.LastSuccessGame(profile[0], "binomial(6, n)/(n + 2)")
    series = (game.bygone_series(k, "3/2"), game.next_series(k, "3/2"), game.trap_series(k, "3/2", "2/7"))
    fast = (game.bygone(k, "3/2", 20), game.next(k, "3/2", 20), game.trap(k, "3/2", "2/7", 20))
    for formula, value in zip(series, fast, strict=True):
        chance = finetti.formula(f"({formula})/({game.prior.total(k, '3/2')})").subs(sympy.oo, 8)
        assert mpmath.almosteq(finetti.evaluate(chance).value, value.value, 1e-15)


def test_the_recursions_and_the_interlacing_hold_for_another_game():
    game = finetti.LastSuccessGame(finetti.karamata_stirling(2), finetti.poisson_prior())
    for stated in (*game.backward_recursions(), game.interlacing()):
        special = stated.subs({"k": 2, "x": "3/2"})
        assert finetti.check(special, digits=15).verdict in HOLDS
        assert finetti.check((special.lhs, -special.rhs), digits=15).verdict == "refuted"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: finetti.Profile("1/n"), "reserves n"),
        (lambda: finetti.Prior("x^n"), "reserves x"),
        (lambda: finetti.Profile("p[k]"), "formula in k"),
        (lambda: finetti.karamata_stirling(0), "must be positive"),
        (lambda: finetti.negative_binomial_prior("k"), "another name"),
        (lambda: finetti.Prior("1/n").normalization(), "radius"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(finetti.BadInput, match=message):
        make()
