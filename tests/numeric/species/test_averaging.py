"""The interval with the error of the fit, against the same average written term by term on a fixed grid."""

import mpmath
import numpy as np
import pytest
from flint import arb
from scipy import special, stats

import finetti
import species_oracles as oracle
from finetti.numeric.incidence.prediction import FeaturesForecast
from finetti.numeric.incidence.result import Point
from finetti.numeric.species import doubles
from finetti.numeric.species.digits import working
from finetti.numeric.species.harmonic import HarmonicSums
from finetti.numeric.species.prediction import SpeciesForecast, new_moments
from finetti.numeric.species.spectrum import Spectrum


def prior(n, has_discount=True, has_scale=True):
    """Points of the discount and the scale, and the log of their weights."""
    discounts = stats.arcsine.ppf(np.arange(0.5, 30) / 30) if has_discount else [0.0]
    discount, scale = (x.ravel() for x in np.meshgrid(discounts, np.exp(np.arange(-14, 20, 0.4)) if has_scale else 1.0))
    return discount, scale, np.log(scale / (1 + scale) / (n + scale)) / 2


def assert_near(found, law, level=0.95):
    """Each end is the exact quantile, or has a chance beyond it that is within a tenth of the tail."""
    tail, below = (1 - level) / 2, np.r_[0, law.cumsum()]
    for end, share in zip(found, (tail, 1 - tail), strict=True):
        assert below[end] - tail / 10 < share < below[end + 1] + tail / 10


@pytest.mark.parametrize("model", ["dirichlet", "pitman-yor"])
@pytest.mark.parametrize("counts", [[14, 4, 2, *[1] * 9], [9, 8, 7, 5, 3], [1] * 8, [2, *[1] * 20], [12]], ids=str)
def test_new_species_are_averaged_over_the_posterior(model, counts):
    n, k, further = sum(counts), len(counts), 120
    alpha, scale, logs = prior(n, model != "dirichlet")
    theta = scale - alpha
    logs += sum(np.log(theta + i * alpha) for i in range(1, k)) - sum(np.log(theta + i) for i in range(1, n))
    logs += sum(np.log(i - alpha) for count in counts for i in range(1, count))
    law = oracle.pitman_yor_law(n, k, alpha, theta, further) @ special.softmax(logs)
    forecast = SpeciesForecast(model, None, Spectrum.of_counts(counts))
    for level in (0.95, 0.8):
        assert_near(forecast.averaged(further, level), law, level)


@pytest.mark.parametrize("model", ["indian-buffet", "stable-beta", "stable-scaled"])
@pytest.mark.parametrize("counts", [[6, 4, 3, 2, 2, *[1] * 9], [6, 6, 5, 4, 4, 3], [1] * 4, [6, 6], [1, 1, 6]], ids=str)
def test_new_features_are_averaged_over_the_posterior(model, counts):
    n, k, further = 6, len(counts), 30
    sigma, decay, logs = prior(n, model != "indian-buffet", model != "stable-scaled")
    steps = special.beta(1 - sigma, decay + np.arange(n + further)[:, None])
    seen, new = steps[:n].sum(0), steps[n:].sum(0)
    logs += sum(special.betaln(r - sigma, decay + n - r) - np.log(seen) for r in counts)
    law = stats.nbinom.pmf(np.arange(120)[:, None], k + 0.5, seen / (seen + new)) @ special.softmax(logs)
    forecast = FeaturesForecast(model, Point(None, (0, 1), None), n, Spectrum.of_counts(counts), further)
    assert_near(forecast.averaged(further, 0.95), law)


def test_a_huge_sample_gets_the_interval_of_the_delta_method():
    """Under the Dirichlet process the information on log theta is the variance of k."""
    n, further = 10**11, 10**12
    found = finetti.species({1: 10**10, 9: 10**10}, "spectrum", model="dirichlet", further=further, digits=12)
    theta = float(found.parameters["theta"])
    past, future = (
        theta * (np.log(end / start) - theta / start + theta / end)
        for start, end in [(theta, theta + n), (theta + n, theta + n + further)]
    )
    deviations = (np.array([found.interval, found.plug_in_interval]) - float(found.expected_new)) / [-1.96, 1.96]
    assert deviations[0] == pytest.approx((future + future**2 / past) ** 0.5, rel=0.01)
    assert deviations[1] == pytest.approx(future**0.5, rel=0.01)


def test_the_wider_interval_is_shown_first():
    for found in finetti.species([9, 3, 1, 1, 1], "counts", further=500), finetti.features([4, 2, 1, 1], individuals=4):
        wide, narrow = (line.strip() for line in str(found).splitlines() if line.startswith("  95%"))
        assert wide == "95% interval: about {} to {}, with the error of the fit".format(*found.interval)
        assert narrow.startswith("95% plug-in interval: {} to {},".format(*found.plug_in_interval))
        assert found.interval[1] > found.plug_in_interval[1]


@pytest.mark.parametrize(("alpha", "theta"), [(1e-30, 3.0), (0.6, -0.5), (0.3, 1e7), (0.99, 2.0)])
def test_the_moments_are_those_of_the_prediction_rule(alpha, theta):
    law, new = oracle.pitman_yor_law(5, 3, alpha, theta, 300), np.arange(301)
    mean, variance = new_moments(alpha, theta + alpha, 5, 3, 300)
    assert mean == pytest.approx(law @ new, rel=1e-7)
    assert variance == pytest.approx(law @ (new - law @ new) ** 2, rel=1e-3)


@pytest.mark.parametrize(("x", "count"), [(1e-30, 5), (1.0, -0.999), (7.5, 1e12), (1e40, 3), (1e9, 1 - 1e9)])
def test_a_rising_factorial_in_doubles(x, count):
    with mpmath.workdps(80):
        assert doubles.log_rising(x, count) == pytest.approx(float(mpmath.log(mpmath.rf(x, count))), rel=1e-11)


def test_sums_over_many_frequencies():
    pairs = [(r, 1 + 10**6 // r**2) for r in [*range(1, 900), *range(900, 3000, 7), *range(3000, 5000, 31)]]
    sizes, counts = np.array(pairs).T
    places, weights = doubles.condensed(pairs, 5000)
    assert len(places) < len(pairs) / 4
    assert weights @ np.log(places * (5000 - places)) == pytest.approx(
        counts @ np.log(sizes * (5000 - sizes)), rel=1e-13
    )
    with working(53, 1):
        found = float(HarmonicSums(pairs)(arb(0.25)))
    assert found == pytest.approx(counts @ (special.digamma(sizes + 0.25) - special.digamma(0.25)), rel=1e-13)
