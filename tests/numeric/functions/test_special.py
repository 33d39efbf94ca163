"""Each oracle is a plain mpmath or integer computation, by another method than the one under test."""

import json
import random
from decimal import Context, Decimal
from fractions import Fraction
from functools import cache
from math import comb, factorial, prod
from pathlib import Path

import mpmath
import pytest
from flint import fmpq
from mpmath import mpf

import finetti
from finetti.numeric.arithmetic.on_arb import ArbArithmetic
from finetti.numeric.arithmetic.values import accuracy
from finetti.numeric.functions import triangles, wright

ROWS = json.loads((Path(__file__).parents[2] / "data" / "special_functions.json").read_text())


@pytest.fixture(autouse=True)
def _precision():
    with mpmath.workdps(50):
        yield


def value(written, backend="auto", digits=25):
    return finetti.evaluator(written, [], digits, backend=backend)()


def close(found, expected, digits=24):
    return abs(found - expected) <= abs(expected) * mpf(10) ** -digits


def number(x):
    return mpf(Fraction(x).numerator) / Fraction(x).denominator


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["id"])
def test_reference_values(row, backend):
    digits = min(40, len(Decimal(row["value"]).as_tuple().digits))
    found = finetti.evaluator(row["expr"], [], digits, backend=backend).detailed()
    assert Decimal(found.text) == Context(prec=digits).create_decimal(row["value"])
    assert found.certified or backend == "mpmath" or row["id"] == "uppergamma"


@cache
def series(sigma, tau, y, with_factorial, terms, digits):
    with mpmath.workdps(digits):
        sigma, tau, y = map(number, (sigma, tau, y))
        parts = [y**j * mpmath.rgamma(sigma * j + tau) / (factorial(j) if with_factorial else 1) for j in range(terms)]
        total = mpmath.fsum(parts)
        assert max(map(abs, parts[-4:])) < abs(total) * 1e-30 > max(map(abs, parts)) * mpf(10) ** -digits
        return total


@pytest.mark.parametrize(
    ("sigma", "tau", "y", "terms", "digits"),
    [
        ("1/3", "-5/2", "7", 80, 50),
        ("1/2", "1", "40000", 2000, 40),  # a real saddle point
        ("1/10", "3", "-300", 1000, 260),  # a complex one, from the real axis
        ("5/2", "0", "-100000000", 300, 200),
        ("-1/5", "1/3", "-60", 900, 200),  # Zolotarev's curve
        ("-1/4", "2", "120", 1500, 200),  # a complex one, from the plain
        ("-3/5", "1", "9", 900, 120),  # the shared valley
        ("-1/2", "-1", "25", 1300, 200),  # every other term is 0
        ("-99/100", "0", "-9/10", 700, 40),
        ("1/1000000", "2", "-400", 1600, 400),
        ("2", "-441", "-288", 260, 60),  # the first 221 terms are 0
        ("-9/10", "-60", "-1/2", 700, 90),
    ],
)
def test_wright_against_its_series(sigma, tau, y, terms, digits, backend):
    assert close(value(f"wright({sigma}, {tau}, {y})", backend), series(sigma, tau, y, True, terms, digits))


@pytest.mark.parametrize(
    ("alpha", "z", "terms", "digits"),
    [
        ("1/100", "1", 3300, 40),
        ("1/100", "-101/100", 4500, 40),
        ("1/3", "8", 2700, 40),
        ("999/1000", "-200", 750, 140),
        ("3/2", "-3000", 500, 140),
        ("3", "-100000000", 450, 200),
        ("7/2", "-10000000000", 900, 220),
    ],
)
def test_mittag_leffler_against_its_series(alpha, z, terms, digits, backend):
    assert close(value(f"mittag_leffler({alpha}, {z})", backend), series(alpha, "1", z, False, terms, digits))


@pytest.mark.parametrize(
    ("written", "closed_form"),
    [
        ("stable_pdf(10^-9, 1/2)", "exp(-10**9/4)*10**(27/2)/(2*sqrt(pi))"),
        ("log(stable_pdf(10^-90, 1/2))", "-10**90/4"),
        ("stable_pdf(10^-7, 1/3)", "10**(21/2)/(3*pi)*besselk(1/3, 2*sqrt(10**7/27))"),
        ("stable_pdf(10^50, 1/3)", "10**(-75)/(3*pi)*besselk(1/3, 2/sqrt(27*10**50))"),
        ("mittag_leffler_pdf(200, 1/2, 10^4)", "gamma(10001)/gamma(20001)*200**20000*exp(-10**4)/sqrt(pi)"),
        ("mittag_leffler_pdf(0, 1/3, 0)", "1/gamma(2/3)"),
        ("wright(1, 3, -10^12)", "besselj(2, 2*10**6)/10**12"),
        ("wright(-1/3, 2/3, 10^4)", "3**(2/3)*airyai(-10**4/3**(1/3))"),
        ("wright(0, -1/2, 3)", "exp(3)/gamma(-1/2)"),
        ("wright(pi/pi, sqrt(2), exp(20))", "besseli(sqrt(2) - 1, 2*exp(10))/exp(10*(sqrt(2) - 1))"),
        ("mittag_leffler(2, -10^40)", "cos(10**20)"),
        ("mittag_leffler(4, 10^20)", "(cosh(10**5) + cos(10**5))/2"),
        ("mittag_leffler(1/2, 1000)", "exp(10**6)*(1 + erf(1000))"),
        ("ngg_weight(6, 3, 1/3, 0)", "2/(9*120)"),
        ("Integral(stable_pdf(x, 1/2), (x, 1, 2))", "erf(1/2) - erf(1/sqrt(8))"),
    ],
)
def test_closed_forms(written, closed_form, backend, agrees):
    assert agrees(value(written, backend), closed_form, 24)


def test_the_stable_law_near_alpha_one_against_zolotarevs_integral():
    alpha, x = 1 - mpf(10) ** -4, mpf(999) / 1000

    def integrand(u):
        size = (mpmath.sin(alpha * u) / (x * mpmath.sin(u))) ** (alpha / (1 - alpha))
        size *= mpmath.sin((1 - alpha) * u) / mpmath.sin(u)
        return size * mpmath.exp(-size)

    expected = alpha / ((1 - alpha) * mpmath.pi * x) * mpmath.quad(integrand, mpmath.linspace(0, 2.75, 12))
    assert close(value("stable_pdf(999/1000, 1 - 10^-4)"), expected)
    assert not close(value("stable_pdf(999/1000, 1 - 10^-4 + 10^-25)"), expected)


@pytest.mark.parametrize("alpha", [fmpq(1, 50), fmpq(1, 2), fmpq(49, 50)])
def test_the_bound_in_the_thin_tail_holds_and_is_tight(alpha):
    with (A := ArbArithmetic()).at(100):
        for sharpness in (20, 10**6):
            x = A.ball(sharpness / (1 - alpha)) ** (1 - alpha) / alpha
            rough = wright._thin_tail(A, alpha, x)
            assert rough.contains(wright.wright(A, -alpha, fmpq(0), -x))
            assert rough.rad() < 6 * rough.mid() / sharpness


@pytest.mark.parametrize(
    ("n", "k", "sigma", "b"), [(12, 5, "1/3", "2"), (9, 9, "9/10", "1/1000000000"), (7, 0, "1/50", "300")]
)
def test_ngg_weight_against_its_definition(n, k, sigma, b, backend):
    s, c = number(sigma), number(b)
    cuts = [c, *(c + mpf(10) ** e for e in range(-9, 3)), mpmath.inf]
    area = mpmath.quad(lambda w: w ** (k - 1) * (1 - (c / w) ** (1 / s)) ** (n - 1) * mpmath.exp(c - w), cuts)
    expected = s ** (k - 1) / factorial(n - 1) * area
    assert close(value(f"ngg_weight({n}, {k}, {sigma}, {b})", backend), expected)


def test_the_gibbs_recursion_at_every_scale():
    V, draw = finetti.evaluator("ngg_weight(n, k, s, b)", ["n", "k", "s", "b"]), random.Random(1)
    for _ in range(25):
        n, b = draw.randint(1, 10 ** draw.randint(1, 8)), Fraction(10) ** draw.randint(-9, 9)
        k, small = draw.choice([1, n, draw.randint(1, n)]), Fraction(1, draw.randint(2, 10 ** draw.randint(1, 9)))
        s = draw.choice([small, 1 - small])
        old, new = V(n + 1, k, s, b), V(n + 1, k + 1, s, b)
        assert close(number(n - k * s) * old + new, V(n, k, s, b), 28)


def test_wrights_contiguous_relation_at_every_scale():
    W, draw = finetti.evaluator("wright(s, t, y)", ["s", "t", "y"]), random.Random(2)
    for _ in range(40):
        s = Fraction(draw.choice([-99, -70, -46, -40, -30, -1, 1, 60, 700]), 100)
        t, y = (
            Fraction(draw.randint(-40, 40), 7),
            draw.choice([1, -1]) * Fraction(2) ** draw.randint(-3, 20 if s > -0.9 else 1),
        )
        terms = [W(s, t - 1, y), number(1 - t) * W(s, t, y), -number(s * y) * W(s, t + s, y)]
        assert abs(sum(terms)) < max(map(abs, terms)) * 1e-28


@cache
def by_definition(n, k, alpha):
    p, q = alpha.numerator, alpha.denominator
    total = sum((-1) ** i * comb(k, i) * prod(range(-i * p, -i * p + n * q, q)) for i in range(k + 1))
    return Fraction(total, q**n * factorial(k))


@pytest.mark.parametrize(
    "alpha", ["123456789/987654321", "-7/3", "999999999/1000000000", "1/10000000000", "3/2", "2", "-1000000"]
)
@pytest.mark.parametrize("k", [2, 140, 210, 295])
def test_stirling_numbers_in_balls(alpha, k, backend, monkeypatch):
    monkeypatch.setattr(triangles, "_EXACT_WORK", 0)
    monkeypatch.setattr(triangles, "_BAND_WORK", 0)
    expected = number(by_definition(300, k, Fraction(alpha)))
    assert close(value(f"gfc(300, {k}, {alpha if alpha == '2' else f'exp(log(3))*({alpha})/3'})", backend), expected)


@pytest.mark.parametrize(("k", "sigma"), [(9000, "1/pi"), (15000, "3/2"), (12000, "-sqrt(2)")])
def test_the_recurrence_far_down_the_triangle(k, sigma):
    def S(n, k):
        return value(f"gstirling({n}, {k}, {sigma})")

    weight, last = value(f"20000 - {k}*({sigma})"), S(20000, k)
    terms = [S(20001, k), -weight * last, -S(20000, k - 1)]
    assert abs(sum(terms)) < max(map(abs, terms)) * 1e-23 < abs(last)


def test_a_wide_argument_gives_a_wide_ball_that_holds_both_ends():
    with (A := ArbArithmetic()).at(100):
        for y in (fmpq(-3), fmpq(-500), fmpq(10**6)):
            ends = [y - fmpq(1, 2**60), y + fmpq(1, 2**60)]
            wide = wright.wright(A, fmpq(1, 5), fmpq(1), A.ball(ends[0]).union(A.ball(ends[1])))
            assert all(wide.contains(wright.wright(A, fmpq(1, 5), fmpq(1), end)) for end in ends)
            assert 20 < accuracy(wide) < 80


@pytest.mark.parametrize(
    ("written", "closed_form"),
    [
        ("Integral(exp(-2*x)*stable_pdf(x, 1/pi), (x, -oo, oo))", "exp(-2**(1/pi))"),
        ("Integral(exp(-t)*wright(1, 1, -3*t), (t, 0, oo))", "exp(-3)"),
        ("Integral(exp(-3*t)*mittag_leffler(2, -t^2), (t, 0, oo))", "3/10"),
        ("Subs(Derivative(mittag_leffler(1/2, z), z), z, -3)", "2/sqrt(pi) - 6*exp(9)*erfc(3)"),
    ],
)
def test_inside_integrals_and_derivatives(written, closed_form, agrees):
    assert agrees(value(written, digits=15), closed_form, 14)


def test_a_spike_on_a_level_background_is_found():
    assert close(value("Integral(1 + stable_pdf(x - 5, 1 - 10^-5), (x, 0, 10))", digits=3), 11, 3)


@pytest.mark.parametrize("written", ["stable_pdf(0, 1/3)", "stable_pdf(-pi, 1/3)", "mittag_leffler_pdf(-1, 1/2, 1)"])
def test_a_density_is_zero_off_its_support(written, backend):
    assert value(written, backend) == 0


@pytest.mark.parametrize(
    "written",
    [
        *(
            "stable_pdf(1, 1)",
            "stable_pdf(-1, 0)",
            "mittag_leffler_pdf(1, 1/2, -1/2)",
            "mittag_leffler_pdf(0, 1/2, -1/4)",
        ),
        *("mittag_leffler(0, 1/2)", "wright(-1, 1, 1/2)", "ngg_weight(0, 0, 1/2, 1)", "ngg_weight(5/2, 1, 1/2, 1)"),
        *("ngg_weight(3, 1, 1, 1)", "ngg_weight(3, 1, 1/2, -1)", "ngg_weight(3, 0, 1/2, 0)"),
    ],
)
def test_there_is_no_value_outside_the_domain(written, backend):
    with pytest.raises(finetti.Undefined):
        value(written, backend)
