"""The oracles are Laplace transforms, moments and classical laws, written out here."""

import math
import subprocess
import sys
from fractions import Fraction

import mpmath
import numpy
import pytest

from finetti import BadInput, OutOfReach, in_law, sample_mittag_leffler, sample_stable
from finetti.numeric.masses import zolotarev

SIZE = 40_000
pytestmark = pytest.mark.filterwarnings("error")


def errors_off(draws, moment):
    """By how many standard errors the mean misses moment(1), where the mean square is moment(2)."""
    return abs(draws.mean() - moment(1)) / mpmath.sqrt((moment(2) - moment(1) ** 2) / len(draws))


@pytest.mark.parametrize("alpha", [0.02, 0.3, 0.5, 0.9, 0.999])
@pytest.mark.parametrize("activity", [0, 0.4, 1, 1.01, 3, 40, 1e5])
def test_the_laplace_transform_at_every_tilt(alpha, activity):
    tilt = activity ** (1 / alpha)
    logs = sample_stable(alpha, SIZE, tilt=tilt, seed=1, log=True)
    with mpmath.workdps(40):
        for rate in (0.3, 1):
            s = rate * max(tilt, 1) / max(math.sqrt(activity * alpha * (1 - alpha)), 1)
            centre = s * alpha * activity / tilt if activity > 1 else 0

            def transform(k, alpha=alpha, s=s, centre=centre):
                return mpmath.exp(mpmath.mpf(tilt) ** alpha - (mpmath.mpf(tilt) + k * s) ** alpha + k * centre)

            assert errors_off(numpy.exp(centre - numpy.exp((logs + math.log(s)).clip(max=50))), transform) < 4.5


@pytest.mark.parametrize("tilt", [0.5, 1.5, 30, 1e8, 1e40])
def test_one_half_is_the_inverse_gaussian_law(tilt):
    def inverse_gaussian(tilt):
        def below(t):
            with mpmath.workdps(80):
                a, b = 1 / mpmath.sqrt(4 * mpmath.mpf(t)), mpmath.sqrt(mpmath.mpf(tilt) * t)
                return (mpmath.erfc(a - b) + mpmath.exp(4 * a * b) * mpmath.erfc(a + b)) / 2

        return below

    def draw(random):
        return sample_stable("1/2", 100_000, tilt=tilt, seed=random)

    assert in_law("T", "W", draw, inverse_gaussian(tilt)).verdict == "simulated"
    assert in_law("T", "W", draw, inverse_gaussian(tilt * (1 + 0.4 * tilt**-0.25))).verdict == "refuted"


def test_each_draw_may_have_its_own_tilt():
    tilts = numpy.tile([0, 0.25, 100], SIZE)
    draws = sample_stable(0.5, tilts.size, tilt=tilts).reshape(-1, 3)
    for column, tilt in zip(draws.T, tilts, strict=False):
        assert errors_off(numpy.exp(-column), lambda k, tilt=tilt: math.exp(tilt**0.5 - (tilt + k) ** 0.5)) < 4.5


@pytest.mark.parametrize("alpha", ["1/100", "1/3", "3/4", "999/1000"])
@pytest.mark.parametrize("power", ["-999/1000", "-1/2", "0", "1/5", "3", "100", "10000000"])
def test_the_moments_of_mittag_leffler_laws(alpha, power):
    alpha, power = Fraction(alpha), Fraction(power)
    logs = sample_mittag_leffler(alpha, alpha * power, SIZE, seed=2, log=True)
    with mpmath.workdps(40):
        a, b = mpmath.mpmathify(alpha), mpmath.mpmathify(power)
        for p in (0.25, 1):

            def moment(k, p=p):
                return mpmath.gammaprod([a * b + 1, b + 1 + k * p], [b + 1, a * (b + k * p) + 1])

            assert errors_off(numpy.exp(p * logs), moment) < 4.5


@pytest.mark.parametrize("theta", [-0.45, 0, 0.3, 25])
def test_one_half_is_the_root_of_a_gamma_variable(theta):
    def draw(random):
        return sample_mittag_leffler(0.5, theta, 100_000, seed=random) ** 2 / 4

    def gamma_law(shape):
        return lambda x: mpmath.gammainc(shape, 0, x, regularized=True)

    assert in_law("Z^2/4", "G", draw, gamma_law(theta + 0.5)).verdict == "simulated"
    assert in_law("Z^2/4", "G", draw, gamma_law((theta + 0.5) * 1.1)).verdict == "refuted"


@pytest.mark.parametrize("alpha", [1e-12, 1e-5, 0.3, 0.5, 1 - 1e-9])
def test_the_angle_has_its_digits_and_lies_under_the_envelope(alpha):
    angles = numpy.array([1e-30, 1e-4, 0.049, 0.051, 1, 3, 3.1415])
    with mpmath.workdps(120):
        a, sinc = mpmath.mpf(alpha), mpmath.sinc
        exact = [float(mpmath.log(sinc(a * u) ** a * sinc((1 - a) * u) ** (1 - a) / sinc(u))) for u in angles]
    assert zolotarev.log_rho(alpha, angles) == pytest.approx(exact, rel=1e-11, abs=0)
    assert all(exact >= alpha * (1 - alpha) * angles**2 / 2 * (1 - 1e-15))


@pytest.mark.parametrize("alpha", [1e-12, 1e-3, 0.2, 0.5, 0.8, 1 - 1e-6, 1 - 1e-11])
def test_the_number_of_tries_is_bounded(alpha, monkeypatch):
    tries, plain = [], zolotarev.by_rejection

    def counted(random, size, propose):
        return plain(random, size, lambda places: (tries.append(places.size), propose(places))[1])

    monkeypatch.setattr(zolotarev, "by_rejection", counted)
    for amount in (1e-3, 1, 1.001, 2, 10, 1e3, 1e6, 1e12, 1e99):
        tries.clear()
        zolotarev.log_tilted_stable(numpy.random.default_rng(0), Fraction(alpha), numpy.full(1000, amount))
        assert sum(tries) < 6500  # of the pair and of its angle together
        tries.clear()
        sample_mittag_leffler(alpha, amount * alpha, 1000, log=True)
        assert sum(tries) < 2000


def test_seeds():
    assert (sample_stable(0.3, 5, tilt=4, seed=7) == sample_stable("3/10", 5, tilt="4", seed=7)).all()
    random = numpy.random.default_rng(7)
    first, second = (sample_mittag_leffler("1/sqrt(2)", 1, 5, seed=random) for _ in range(2))
    assert (first == sample_mittag_leffler("1/sqrt(2)", 1, 5, seed=7)).all()
    assert (first != second).all()


def test_a_draw_beyond_the_floats_is_refused_and_has_a_logarithm():
    with pytest.raises(OutOfReach, match="log=True"):
        sample_stable(0.001, 100)
    assert numpy.isfinite(sample_stable(0.001, 100, log=True)).all()
    assert numpy.median(sample_mittag_leffler("1/3", "-1/3 + 10^-30", 100, log=True)) < -1e28
    with pytest.raises(OutOfReach, match="tilt must be from"):
        sample_stable(0.001, 100, tilt="10^-400")
    with pytest.raises(OutOfReach, match=r"theta \+ alpha must be from"):
        sample_mittag_leffler("1/3", "-1/3 + 10^-400", 100, log=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sample_stable(1, 5), "0 < alpha < 1"),
        (lambda: sample_stable("alpha", 5), "a number for alpha"),
        (lambda: sample_stable(math.nan, 5), "finite"),
        (lambda: sample_stable("1/0", 5), "alpha"),
        (lambda: sample_stable(0.5, 0), "size is a whole number"),
        (lambda: sample_stable(0.5, 2.5), "size is a whole number"),
        (lambda: sample_stable(0.5, 2, tilt=[1, -1]), "at least 0"),
        (lambda: sample_stable(0.5, 2, tilt=math.inf), "finite"),
        (lambda: sample_stable(0.5, 2, tilt=[1, 2, 3]), "one for each"),
        (lambda: sample_stable(0.5, 2, seed=-1), "a seed"),
        (lambda: sample_mittag_leffler(0.5, -0.5, 2), "theta > -alpha"),
        (lambda: sample_mittag_leffler(0.5, "oo", 2), "theta"),
        (lambda: sample_mittag_leffler(0.5, "sqrt(-1)", 2), "theta"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(BadInput, match=message):
        call()


def test_formulas_need_no_numpy():
    script = "import sys, finetti; finetti.MittagLefflerChain().ratio_moment(); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
