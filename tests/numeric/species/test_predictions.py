"""The law of the new species, the expected spectrum and rarefaction, against brute force and closed forms."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from flint import fmpq

import finetti
import species_oracles as oracle
from finetti.numeric.species.adequacy import adequacy, expected_classes
from finetti.numeric.species.coefficients import log_coefficients
from finetti.numeric.species.digits import working
from finetti.numeric.species.new_species import NewSpecies
from finetti.numeric.species.ngg import NGG
from finetti.numeric.species.pitman_yor import PitmanYor
from finetti.numeric.species.spectrum import Spectrum
from finetti.numeric.species.sums import pieces, summed


def law_of(model, n, k, further):
    with working(53, n + further):
        return NewSpecies(model, n, k, further, float(model.expected_new(n, k, further)))


def ends(law, tail=0.025):
    found, slack = law.central(1 - 2 * tail)
    assert slack == 0
    return found


@pytest.mark.parametrize("sigma", ["0", "1/20", "1/3", "99/100"])
def test_coefficients_are_the_compiled_stirling_numbers(sigma):
    stirling = finetti.evaluator("log(gstirling(m, j, sigma)*factorial(j)/factorial(m))", ["m", "j", "sigma"])
    blocks = [1, 2, 40, 150, 199]
    logs, error = log_coefficients(200, blocks, 0.0, float(Fraction(sigma)))
    assert np.abs(logs - [float(stirling(200, j, sigma)) for j in blocks]).max() < error < 1e-9


@pytest.mark.parametrize(
    ("n", "k", "alpha", "theta", "further"),
    [
        (10, 4, "0", "3", 1),
        (3, 1, "3/4", "-7/10", 2000),
        (500, 100, "1/3", "20", 5000),
        (1000, 999, "0", "500000", 1000),
        (10**8, 10**4, "9999/10000", "-99/100", 3000),
        (100, 99, "999/1000", "1", 3000),
    ],
)
def test_the_pitman_yor_law_is_that_of_the_prediction_rule(n, k, alpha, theta, further):
    expected = oracle.pitman_yor_law(n, k, float(Fraction(alpha)), float(Fraction(theta)), further)
    model = PitmanYor(fmpq(alpha), fmpq(theta))
    law = law_of(model, n, k, further)
    assert [ends(law, tail) for tail in (0.025, 0.2)] == [oracle.quantiles(expected, tail) for tail in (0.025, 0.2)]
    median = oracle.quantiles(expected, 0.5)[0]
    below, error = law.chance(0, median)
    assert abs(below - expected[: median + 1].sum()) < error + 1e-12 < 1e-8
    with working(53, n):
        assert float(model.expected_new(n, k, further)) == pytest.approx(expected @ np.arange(further + 1), rel=1e-10)


@pytest.mark.parametrize(("sigma", "b"), [("3/7", "2"), ("7/8", "1/1000"), ("2/21", "30")])
def test_ngg_predictions_are_those_of_its_weights(sigma, b):
    found = finetti.species(
        [4, 2, 1], "counts", model="ngg", further=14, parameters={"sigma": sigma, "b": b}, digits=25
    )
    with mpmath.workdps(40):
        point = [mpmath.mpmathify(sigma), mpmath.mpmathify(b)]
        law = oracle.gibbs_law(oracle.ngg_weight, 7, 3, *point, 14)
        mean = mpmath.fdot(law, range(15))
        first = oracle.gibbs_law(oracle.ngg_weight, 7, 3, *point, 1)[1]
        assert found.expected_new.text == mpmath.nstr(mean, 25, strip_zeros=False)
        assert found.discovery_probability.text == mpmath.nstr(first, 25, strip_zeros=False)
    assert found.interval == oracle.quantiles(law)


def test_quantiles_after_a_hundred_million_draws():
    """At alpha = theta = 1/2, from one observation, P(j new) is a multiple of (j + 1) 2^j binomial(2 m - j, m)."""
    m = 10**8
    j = np.arange(300_000)
    chances = np.cumprod(np.r_[1, (j + 2) / (j + 1) * 2 * (m - j) / (2 * m - j)])
    chances /= chances.sum()
    tilted = chances * np.arange(1, len(chances) + 1) ** 0.002  # about the law at theta = 0.501
    found = ends(law_of(PitmanYor(fmpq(1, 2), fmpq(1, 2)), 1, 1, m))
    assert found == oracle.quantiles(chances) != oracle.quantiles(tilted / tilted.sum())


def test_the_ngg_mean_is_that_of_its_law_at_a_large_size():
    """The two share only the weights: the mean is a double integral, and the law stands on Stirling numbers."""
    n, k, model = 10**8, 2000, NGG(fmpq(3, 10), fmpq(2), 53)
    law = law_of(model, n, k, n)
    with working(53, n):
        mean = float(model.expected_new(n, k, n))
    assert sum(j * law.chance(j, j)[0] for j in range(1000)) == pytest.approx(mean, rel=1e-6)


def test_an_end_that_rounding_leaves_open_is_called_approximate():
    tie = finetti.species([20, 19], "counts", model="dirichlet", further=1, parameters={"theta": 1})
    assert (tie.discovery_probability.text, tie.interval_slack) == ("0.02500000000", 1)
    assert "approximate" in str(tie)
    clear = finetti.species([20, 20], "counts", model="dirichlet", further=1, parameters={"theta": 1})
    assert (clear.interval, clear.interval_slack) == ((0, 0), 0)


def test_a_long_sum():
    found, error = summed([*pieces(lambda j: (-2 * np.log(j), 0.0), 1, 10**9)], 10, 10**7)
    assert abs(found - float(mpmath.zeta(2, 10) - mpmath.zeta(2, 10**7 + 1))) < error < 1e-10


@pytest.mark.parametrize("sigma", ["0", "2/5"])
def test_the_expected_spectrum_is_the_mean_over_partitions(sigma):
    n, k, total, means = 60, 40, 0, Counter()
    for extra in sympy.utilities.iterables.partitions(n - k):
        shape = {r + 1: times for r, times in extra.items()} | {1: k - sum(extra.values())}
        share = {r: math.prod(i - Fraction(sigma) for i in range(1, r)) / Fraction(math.factorial(r)) for r in shape}
        weight = math.prod(share[r] ** times / math.factorial(times) for r, times in shape.items())
        total += weight
        means.update({r: weight * times for r, times in shape.items()})
    with working(53, n):
        classes = [*expected_classes(Spectrum.of([(1, 39), (21, 1)]), fmpq(sigma))]
    assert len(classes) > 1
    for low, high, mean, error in classes:
        assert abs(mean - sum(means[r] for r in range(low, (high or n) + 1)) / total) < error < 1e-8


def test_a_true_model_passes_and_equal_abundances_do_not():
    rng = random.Random(2)
    with working(53, 1000):
        samples = (Spectrum.of_counts(oracle.pitman_yor_counts(400, 0.3, 20, rng)) for _ in range(10))
        assert [adequacy(sample, fmpq(3, 10), False).verdict for sample in samples].count("adequate") >= 9
    even = finetti.species(rng.choices(range(200), k=1000), "sequence")
    assert even.adequacy.verdict == "poor"
    assert "The fit is poor" in str(even)


def test_rarefaction_is_the_mean_over_subsamples():
    sample = "aaaabbbccde"
    found = finetti.species([*sample], subsample=range(12), digits=12)
    for size, mean in found.rarefaction:
        subsets = [len({*subset}) for subset in itertools.combinations(sample, size)]
        assert float(mean.value) == pytest.approx(sum(subsets) / len(subsets), rel=1e-12)


@pytest.mark.parametrize(
    ("spectrum", "further", "expected"),
    [
        ({1: 8, 2: 4, 4: 1}, 10, "2.9375"),  # 8/2 - 4/4 - 1/16
        ({1: 8, 2: 4, 4: 1}, 21, "None"),
        ({1: 1, 2: 4}, 9, "None"),
        ({1: 5, 1001: 1}, 1006, "6.0000"),
    ],
)
def test_good_toulmin_is_given_only_where_it_is_valid(spectrum, further, expected):
    assert str(finetti.species(spectrum, "spectrum", further=further, digits=5).good_toulmin) == expected
