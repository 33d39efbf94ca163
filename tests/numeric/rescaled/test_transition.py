from fractions import Fraction as F

import mpmath
import pytest
import sympy
from flint import arb

import finetti
from finetti import BadInput, OutOfReach, WrightFisher
from finetti.numeric.rescaled.transition import tail


def real(value):
    return mpmath.mpf(F(value).numerator) / F(value).denominator


def jacobi_series(a, b, x, y, t, terms):
    """With the classical polynomials and their norms."""
    total = mpmath.mpf(1)
    for n in range(1, terms):
        norm = mpmath.rf(a, n) * mpmath.rf(b, n) / ((2 * n + a + b - 1) * mpmath.rf(a + b, n - 1) * mpmath.factorial(n))
        here, there = (mpmath.jacobi(n, b - 1, a - 1, 2 * z - 1, zeroprec=1000) for z in (x, y))
        total += mpmath.exp(-n * (n + a + b - 1) * t / 2) * here * there / norm
    return total * y ** (a - 1) * (1 - y) ** (b - 1) / mpmath.beta(a, b)


def test_the_reference_density():
    value = WrightFisher(["1/3", "2/3"], "3/2").density("3/10", "1/2", "4/5", digits=20)
    assert (value.text, value.certified) == ("0.93605385285738670911", True)


@pytest.mark.parametrize(
    "case",
    [
        ("1/3", "3/2", "4/5", "3/10", "1/50"),
        ("1/2", "1/2", "1/7", "1/1000", "1/5"),
        ("1/100", "1/20", "1", "1/9", "1/3"),
        ("2/5", "300", "0", "1/3", "1/30"),
        ("1/4", "2", "1/3", "9/10", "1000"),
    ],
)
def test_two_colours_against_jacobi_polynomials(case):
    p, rate, start, at, t = case
    value = WrightFisher([p, 1 - F(p)], rate).density(at, t, start, digits=40)
    with mpmath.workdps(90):
        p, rate, start, at, t = map(real, case)
        assert abs(value.value / jacobi_series(2 * rate * p, 2 * rate * (1 - p), start, at, t, 150) - 1) < 1e-39


THREE, START = WrightFisher(["1/6", "1/3", "1/2"], 3), ["1/2", "1/10"]


def test_three_colours_integrate_to_the_marginal_density():
    # Along this line the density is close to a polynomial of low degree, since the concentrations are whole.
    line = mpmath.quad(lambda y: THREE.density([0.25, y], 1, START, 15).value, [0, 0.75], method="gauss-legendre")
    assert line == pytest.approx(float(THREE.grouped([[0], [1, 2]]).density(0.25, 1, 0.5)), rel=1e-12)


def test_the_fast_series_is_that_of_the_kernel_polynomials():
    at = ["1/4", "1/3"]
    series = sum(sympy.exp(-THREE.decay_rate(n)) * THREE.kernel_polynomial(n, START, at) for n in range(12))
    assert finetti.evaluate(series * THREE.stationary_density(at)).text == THREE.density(at, 1, START).text


@pytest.mark.parametrize("rate", ["1/10", "1/2", 7])
def test_the_bound_on_the_tail_holds_at_a_corner(rate):
    process, corner = WrightFisher(["1/10", "3/10", "3/5"], rate), [1, 0, 0]
    weights = [arb(float(weight)) for weight in process.concentration]
    terms = [sympy.exp(-process.decay_rate(n)) * process.kernel_polynomial(n, corner, corner) for n in range(9, 12)]
    assert 0 < float(sum(terms)) < float(tail(9, sum(weights), arb(1), weights)) < 0.1


def test_the_distribution_function_is_the_integral_of_the_density():
    pair = THREE.grouped([[0, 2], [1]])
    area = mpmath.quad(lambda y: pair.density(y, 0.2, 0.9, 15).value, [0, 0.6], method="gauss-legendre")
    assert float(THREE.cdf([0, 2], 0.6, 0.2, START)) == pytest.approx(area, rel=1e-12)
    assert [THREE.cdf(0, y, 1, START, 3).text for y in (-1, 0, 1)] == ["0", "0", "1.00"]
    assert WrightFisher([0.5, 0.5], 0.1).cdf(0, 0.5, 0.3, 0.5, 5).text == "0.50000"


def test_what_is_refused():
    with pytest.raises(OutOfReach, match="longer time"):
        THREE.density([0.2, 0.2], 1e-6, START)
    with pytest.raises(BadInput, match="inside the simplex"):
        THREE.density([0, 0.2], 1, START)
    with pytest.raises(BadInput, match="time must be positive"):
        THREE.density([0.2, 0.2], 0, START)
    with pytest.raises(BadInput, match="no density"):
        WrightFisher([0, 1], 1).density(0.2, 1, 0.5)
