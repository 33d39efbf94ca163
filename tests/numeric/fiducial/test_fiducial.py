import pickle
from fractions import Fraction

import mpmath
import pytest
import sympy

import finetti
from finetti import BadInput, continuous_law, fiducial

POSITIVE = "x > 0; t > 0"


def same(formula, expected, given):
    return finetti.check((formula, expected), given, digits=15).verdict in ("proved", "verified")


@pytest.fixture(scope="module")
def normal():
    return fiducial(density="exp(-(x - t)^2/2)/sqrt(2*pi)")


@pytest.fixture(scope="module")
def rate():
    x, t = sympy.symbols("x t", positive=True)
    return fiducial(density=t * sympy.exp(-t * x), parameter=t)


@pytest.mark.parametrize(
    ("model", "given", "density", "prior"),
    [
        ({"density": "1/t"}, "0 <= x <= t", "x/t^2", "1/t"),
        ({"cdf": "1 - (t/x)^3"}, "x > t > 0", "3*t^2/x^3", "1/t"),
        ({"density": "1/(pi*(1 + (x - t)^2))"}, (), "1/(pi*(1 + (x - t)^2))", "1"),
        ({"cdf": "x/(x + exp(t^3))"}, "x > 0", "3*t^2*x*exp(t^3)/(x + exp(t^3))^2", "t^2"),
    ],
)
def test_the_density_and_its_prior(model, given, density, prior):
    law = fiducial(**model, given=given)
    criterion = law.as_posterior()
    assert law.verdict == criterion.verdict == "proved"
    assert same(law.density, density, law.domain)
    assert criterion.prior == finetti.formula(prior)
    assert pickle.loads(pickle.dumps((law, criterion))) == (law, criterion)


def test_a_cdf_that_stays_an_integral():
    law = fiducial(cdf="Integral(exp(-s)/(1 + exp(-s))^2, (s, -oo, x - t))", timeout=3)
    assert law.quantile("3/4", {"x": 0}, 12).text == mpmath.nstr(mpmath.log(3), 12)
    assert float(law.pdf(0, {"x": 0}, 12)) == 0.25


def test_limits_have_every_digit(rate, normal):
    with mpmath.workdps(150):
        tiny = -mpmath.log1p(-(mpmath.mpf(10) ** -40)) / 10**50
        assert abs(rate.quantile("1e-40", {"x": "1e50"}, 100).value / tiny - 1) < mpmath.mpf(10) ** -99
        far = mpmath.sqrt(2) * mpmath.erfinv(mpmath.mpf("0.95")) - 10**30
        assert normal.quantile("0.975", {"x": -(10**30)}, 40).text == mpmath.nstr(far, 40, max_fixed=50)
        low, high = rate.interval("0.9", {"x": "pi"}, 20)
        assert [low.text, high.text] == [mpmath.nstr(mpmath.log(mpmath.mpf(20) / k) / mpmath.pi, 20) for k in (19, 1)]
    assert low.certified


def test_limits_that_no_bracket_settles(normal):
    assert normal.quantile("1/2", {"x": 0}).text == "0"
    assert normal.quantile("1/2", {"x": "0.25"}, 1).text in ("0.2", "0.3")


def test_outside_the_support(rate):
    assert rate.pdf(-1, {"x": 1}).text == rate.below(0, {"x": 1}).text == "0"
    assert float(rate.below("log(2)/x", {"x": 7})) == 0.5
    assert "x e^{-t x}" in rate._repr_latex_()


@pytest.mark.parametrize(
    ("model", "given", "message"),
    [
        ({"density": "exp(-t*x)"}, POSITIVE, "the density does not integrate to one .* its integral is 1.25"),
        ({"density": "t*exp(-t*x)"}, "t > 0", "does not integrate to one over -oo < x < oo"),
        ({"density": "t*exp(-t*x)"}, "x > 0", "the density is negative"),
        ({"cdf": "exp(-t*x)"}, POSITIVE, "does not rise with x"),
        ({"cdf": "(1 - exp(-t*x))/2"}, POSITIVE, "does not integrate to one, as the CDF does not tend to 1"),
        ({"cdf": "1 - exp(-(1 + t^2)*x)"}, "x > 0", "not monotone in t"),
        ({"cdf": "1 - exp(-(1 + t)*x)"}, POSITIVE, "fiducial density does not integrate to one"),
        ({"cdf": "tan(5*pi*x/4)"}, "0 < x < 1", "not monotone in x"),
        ({"cdf": "Piecewise((x/2, x < 1/2), (x/2 + 1/2, True))"}, "0 < x < 1", "jumps"),
        ({"cdf": "(x + Abs(x)/x + 2)/4"}, "-1 < x < 1", "jumps"),
        ({"density": "a*exp(-a*x)"}, "x > 0; a > 0", "no parameter t; its other symbols are: a"),
        ({"density": "exp(-t)*t^x/factorial(x)"}, "x in Naturals0; t > 0", "x must be continuous"),
        ({"density": "1/(2*t)"}, "x^2 < t^2; t > 0", "does not bound x plainly"),
        ({"density": "1/t"}, "0 < x < t; t < 0", "no point satisfies"),
        ({"density": "1", "cdf": "x"}, "0 < x < 1", "either a density or a cdf"),
        ({"model": "1 - exp(-t*x)"}, POSITIVE, "say what the formula is"),
    ],
)
def test_a_model_that_gives_no_law(model, given, message):
    with pytest.raises(BadInput, match=message):
        fiducial(**model, given=given)


@pytest.mark.parametrize(
    ("level", "at", "message"),
    [(1, {"x": 1}, "between 0 and 1"), (0.5, {"x": -1}, "x > 0"), (0.5, None, r"each of \(x\)"), (0.5, 2, "mapping")],
)
def test_bad_values(rate, level, at, message):
    with pytest.raises(BadInput, match=message):
        rate.quantile(level, at)


def test_changes_of_scale(normal):
    flat = continuous_law("1", variable="p", given="0 <= p <= 1")
    assert flat.rescaled("w = 1/p", "w").quantile("3/4", digits=3).text == "4.00"
    assert same(flat.rescaled("p = w^2", "w", "-1 < w < 0").density, "-2*w", "-1 < w < 0")
    with pytest.raises(BadInput, match="not monotone in w"):
        flat.rescaled("p = w^2", "w", "-1 < w < 1")
    with pytest.raises(BadInput, match="does not tend to 1"):
        flat.rescaled("p = w/2", "w", "0 < w < 1")
    with pytest.raises(BadInput, match="not monotone in w"):
        normal.rescaled("t = tan(w)", "w", "-pi/2 < w < 3*pi/2")


def test_an_improper_prior(rate):
    prior = continuous_law("1/t", variable="t", given="t > 0", improper=True)
    assert same(prior.updated(rate.model).density, "x*exp(-t*x)", POSITIVE)
    with pytest.raises(BadInput, match="posterior is improper"):
        prior.updated("exp(-t*x)", "x > 0")
    with pytest.raises(BadInput, match="is improper"):
        prior.mean()


def test_prediction_where_the_support_moves():
    bound = continuous_law("x/t^2", variable="t", given="t > x > 0")
    following = bound.predictive(continuous_law("1/t", variable="y", given="0 < y < t"))
    assert [Fraction(following.below(y, {"x": 1}, 10).text) for y in ("1/2", 5)] == [Fraction(1, 4), Fraction(9, 10)]
    with pytest.raises(finetti.Divergent, match="no mean"):
        bound.mean({"x": 1})


def test_a_prior_may_not_leave_the_model(normal, rate):
    for combined in (normal.predictive, normal.updated):
        with pytest.raises(BadInput, match="needs t > 0"):
            combined(rate.model.renamed("y"))


def test_a_sum():
    uniform = continuous_law("1", given="0 < x < 1")
    triangle = uniform.plus(uniform, "z")
    assert [float(triangle.pdf("3/2")), float(triangle.below("3/2")), float(triangle.quantile("1/8"))] == [
        0.5,
        0.875,
        0.5,
    ]


@pytest.mark.parametrize(
    "likelihood, given, message",
    [
        ("p^a*(1 - p)^3", "a in Naturals0", "improper: at a = 0"),
        ("p^((a - 1)^2)", "a > 0", "improper: at a = 1"),
        ("a*p", "a >= 0", "0 wherever the prior has mass, at a = 0"),
    ],
)
def test_a_posterior_that_fails_at_one_value_of_a_symbol(likelihood, given, message):
    prior = continuous_law("1/p", variable="p", given="0 < p < 1", improper=True)
    with pytest.raises(BadInput, match=message):
        prior.updated(likelihood, given)
    assert prior.updated(likelihood, "a > 1").below("1/2", {"a": 2}, 5).text in ("0.81250", "0.50000")


def test_a_change_of_sign_goes_inside_the_cases():
    law = fiducial(cdf="Piecewise((exp(x - t)/2, x < t), (1 - exp(t - x)/2, True))")
    assert str(law.density).startswith("Piecewise((exp(")
    assert float(law.quantile("0.3", {"x": -1}, 10).text) == pytest.approx(-1 + float(mpmath.log(0.6)))
