"""Maximum likelihood, against the likelihood written out and searched by brute force."""

import math
import random
from collections import Counter

import mpmath
import numpy as np
import pytest
from flint import fmpq

import finetti
import species_oracles as oracle
from finetti.numeric.species import fitting
from finetti.numeric.species.digits import rough, settled, working
from finetti.numeric.species.estimates import fitted
from finetti.numeric.species.ngg import NGG
from finetti.numeric.species.pitman_yor import PitmanYor
from finetti.numeric.species.spectrum import Spectrum

COUNTS = [14, 4, 2, 1, 1, 1, 1, 1]
WEIGHTS = {"pitman-yor": oracle.pitman_yor_weight, "ngg": oracle.ngg_weight}


def number(ball):
    return mpmath.mpf(ball.str(50, radius=False))


@pytest.mark.parametrize("name", WEIGHTS)
def test_a_step_of_newtons_method_moves_no_digit(name):
    fit = fitted(name, Spectrum.of_counts(COUNTS), 30).fit
    with mpmath.workdps(90):
        point, step = mpmath.matrix([value.text for value in fit.estimates]), mpmath.mpf(10) ** -25

        def at(a, b):
            return oracle.log_likelihood(WEIGHTS[name], COUNTS, point[0] + a * step, point[1] + b * step)

        peak, mixed = at(0, 0), (at(1, 1) + at(-1, -1) - at(1, -1) - at(-1, 1)) / 4
        bend = mpmath.matrix([[at(1, 0) + at(-1, 0) - 2 * peak, mixed], [mixed, at(0, 1) + at(0, -1) - 2 * peak]])
        newton = point - step * bend**-1 * mpmath.matrix([at(1, 0) - at(-1, 0), at(0, 1) - at(0, -1)]) / 2
        assert bend[0, 0] < 0 < mpmath.det(bend)
        expected = [mpmath.nstr(value, 30, strip_zeros=False) for value in (*newton, peak, 4 - 2 * peak)]
    assert [value.text for value in (*fit.estimates, fit.log_likelihood, fit.aic)] == expected


@pytest.mark.parametrize("seed", range(12))
def test_no_point_of_a_grid_beats_the_pitman_yor_fit(seed):
    rng = random.Random(seed)
    counts = [2, *(rng.choice([1, 1, 1, 2, 3, rng.randint(4, 300)]) for _ in range(rng.randint(1, 25)))]
    alpha = np.linspace(0, 0.995, 200)[:, None]
    theta = np.geomspace(1e-3, 1e4, 300) - alpha
    grid = sum(np.log(theta + i * alpha) for i in range(1, len(counts)))
    grid = grid - sum(np.log(theta + i) for i in range(1, sum(counts)))
    grid = grid + sum(np.log(i - alpha) for count in counts for i in range(1, count))
    found = fitted("pitman-yor", Spectrum.of_counts(counts), 12).fit.log_likelihood.value
    assert -1e-8 < found - grid.max() < 0.01


@pytest.mark.parametrize("counts", [COUNTS, [60, 1], [3, 2, 2, 1], [40, *[1] * 6], [3, *[1] * 12]])
def test_no_point_of_a_grid_beats_the_ngg_fit(counts):
    n, k = sum(counts), len(counts)
    b, above = np.geomspace(1e-9, 1e4, 200)[:, None], np.exp(np.arange(-32, 6, 0.1))  # above is w - b

    def profile(sigma):
        inner = (b + above) ** (k - 1) * (-np.expm1(-np.log1p(above / b) / sigma)) ** (n - 1) * np.exp(-above) * above
        sizes = sum(np.log(i - sigma) for count in counts for i in range(1, count))
        return np.log(0.1 * inner.sum(axis=1).max()) + (k - 1) * np.log(sigma) - math.lgamma(n) + sizes

    found = fitted("ngg", Spectrum.of_counts(counts), 12).fit.log_likelihood.value
    assert -1e-8 < found - max(map(profile, np.linspace(0.002, 0.98, 50))) < 0.02


def test_of_two_peaks_the_higher_is_taken(monkeypatch):
    """We have met no spectrum with two, so the profile gets a bump."""
    slope, height = fitting.Search._slope, fitting.log_likelihood
    spectrum = Spectrum.of_counts(COUNTS)

    def bumped(self, discount, bits):
        return slope(self, discount, bits) * (discount - fmpq(7, 10)) * (discount - fmpq(4, 5))

    monkeypatch.setattr(fitting.Search, "_slope", bumped)
    for bonus, is_far in ((0, False), (100, True)):
        monkeypatch.setattr(fitting, "log_likelihood", lambda m, s, b=bonus: height(m, s) + b * m.discount)
        with working(40, 25):
            discount = fitting.Search(PitmanYor, spectrum).best(40).discount
        assert (abs(float(discount) - 0.8) < 1e-9) == is_far


@pytest.mark.parametrize(
    ("n", "k", "sigma", "b"), [(2, 1, "1/2", "3"), (30, 12, "3/10", "1/50"), (40, 39, "9/10", "70")]
)
def test_weights_are_the_compiled_formulas(n, k, sigma, b):
    at = {"n": n, "k": k, "sigma": sigma, "b": b}
    ngg = "exp(b)*sigma^(k-1)/gamma(n)*Sum(binomial(n-1,i)*(-1)^i*b^(i/sigma)*uppergamma(k-i/sigma,b),(i,0,n-1))"
    formulas = {ngg: NGG(fmpq(sigma), fmpq(sigma) * fmpq(b), 110)}
    formulas["Product(b + i*sigma,(i,1,k-1))/rf(b + 1, n - 1)"] = PitmanYor(fmpq(sigma), fmpq(b))
    for formula, model in formulas.items():
        with working(110, n), mpmath.workdps(50):
            assert abs(number(model.log_weight(n, k).exp()) / finetti.evaluate(formula, at).value - 1) < 1e-29


def test_ngg_weights_keep_their_recursion_at_a_large_size():
    n, k, sigma = 10**8, 10**5, fmpq(3, 5)
    model = NGG(sigma, fmpq(7), 100)
    with working(100, n):
        old, new = ((model.log_weight(n + 1, j) - model.log_weight(n, k)).exp() for j in (k, k + 1))
        assert abs((n - k * sigma) * old + new - 1) < 1e-28
        assert not abs((n - (k + 1) * sigma) * old + new - 1) < 1e-9


def test_a_discount_of_zero_is_the_dirichlet_fit():
    fits = {name: fitted(name, Spectrum.of_counts([2, 1]), 20).fit for name in ("dirichlet", "pitman-yor", "ngg")}
    root = mpmath.mp.clone()
    root.dps = 30
    assert fits["dirichlet"].parameters["theta"].text == root.nstr(root.sqrt(2), 20, strip_zeros=False)
    assert str(fits["pitman-yor"].parameters) == f"{{'alpha': 0, 'theta': {fits['dirichlet'].estimates[0]}}}"
    assert str(fits["ngg"].parameters) == "{'sigma': 0, 'b': oo}"
    assert fits["ngg"].estimates[1].value == mpmath.inf
    assert [fit.boundary is None for fit in fits.values()] == [True, False, False]
    assert len({fit.log_likelihood.text for fit in fits.values()}) == 1


def test_ngg_next_to_the_stable_process():
    """To first order in b the score is 1 - (n - 1) b^(1/sigma - 1) gamma(k - 1/sigma)/(sigma gamma(k))."""
    n, k = 10**6 + 1000, 1001
    fit = fitted("ngg", Spectrum.of([(1, 1000), (10**6, 1)]), 20).fit
    with mpmath.workdps(40):
        sigma, b = (value.value for value in fit.estimates)
        expected = (sigma / (n - 1) / mpmath.rf(k, -1 / sigma)) ** (sigma / (1 - sigma))
        assert b < mpmath.mpf("1e-2000")
        assert abs(b / expected - 1) < 1e-18
    assert "stable" in fit.boundary


def test_parameters_are_recovered_from_a_simulation():
    counts = oracle.pitman_yor_counts(3000, 0.6, 10, random.Random(1))
    found = finetti.species(Counter(dict(enumerate(counts))))
    assert abs(found.parameters["alpha"].value - 0.6) < 0.06
    assert found.adequacy.verdict == "adequate"
    assert found.comparison[0].aic.value > found.comparison[1].aic.value + 50


def test_digits_that_move_are_not_given():
    assert settled(lambda bits: {"x": 1 + fmpq(10**8, 2**bits)}, 10, 1)["x"].text == "1.000000000"
    with pytest.raises(finetti.OutOfReach, match="do not settle"):
        settled(lambda bits: {"x": 1 + fmpq(1, bits)}, 10, 1)
    assert [str(rough(1234.56, error, 5)) for error in (1e-3, 0.2, 900)] == ["1234.6", "1.23e+3", "None"]
