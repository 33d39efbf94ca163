"""The expected formulas were derived from the quantile functions by other means, and are compared in SymPy."""

import pickle
from functools import cache

import mpmath
import pytest
import sympy
from sympy import Rational, exp, log, pi, sqrt

import finetti
from finetti import BadInput
from finetti.symbolic.formula import nodes

t, tau, a, b, n, u = sympy.symbols("t tau a b n u")
HOLDS = ("proved", "verified")
NORMAL = "exp(-(x - {})^2/(2*{}))/sqrt(2*pi*{})"

# The law, its conditions, then m, v, the squared distance and the residual of (44).
MODELS = {
    "gaussian mean": ("density", "exp(-(x - t)^2/(2*a^2))/(a*sqrt(2*pi))", "a > 0", t, a**2, (t - tau) ** 2, 0),
    "exponential": ("density", "t*exp(-t*x)", "t > 0; x > 0", 1 / t, t**-2, 2 * (1 / t - 1 / tau) ** 2, 0),
    "pareto": (
        *("cdf", "1 - (t/x)^a", "a > 2; t > 0"),
        *(a * t / (a - 1), a * t**2 / ((a - 2) * (a - 1) ** 2), a * (t - tau) ** 2 / (a - 2), 0),
    ),
    "uniform": ("density", "1/t", "0 < x < t", t / 2, t**2 / 12, (t - tau) ** 2 / 3, 0),
    "logistic": ("quantile", "t + a*log(u/(1 - u))", "a > 0", t, pi**2 * a**2 / 3, (t - tau) ** 2, 0),
    "gaussian scale": ("cdf", "(1 + erf(x/(t*sqrt(2))))/2", "t > 0", 0, t**2, (t - tau) ** 2, 0),
    "lognormal": (
        *("density", "exp(-log(x)^2/(2*t^2))/(x*t*sqrt(2*pi))", "t > 0; x > 0"),
        *(exp(t**2 / 2), (exp(t**2) - 1) * exp(t**2), exp(2 * t**2) + exp(2 * tau**2) - 2 * exp((t + tau) ** 2 / 2)),
        (4 * t**4 - 4 * t**2 * exp(t**2) + t**2 + exp(t**2) - 1) * exp(t**2) / (4 * t**2 + 1),
    ),
    "power": (
        *("cdf", "x^t", "t > 0", t / (t + 1), t / ((t + 1) ** 2 * (t + 2))),
        2 * (t - tau) ** 2 / ((t + 2) * (tau + 2) * (t * tau + t + tau)),
        -(t**3 + 6 * t**2 + 8 * t + 1) / (t * (t + 1) ** 4 * (t + 2) ** 3),
    ),
    "mean equals variance": (
        *("density", NORMAL.format("t", "t", "t"), "t > 0"),
        *(t, t, (t - tau) ** 2 + (sqrt(t) - sqrt(tau)) ** 2, -1 / (4 * t + 1)),
    ),
    "clipped": ("cdf", "Min(1, Max(0, x - t))", (), t + Rational(1, 2), Rational(1, 12), (t - tau) ** 2, 0),
    "laplace": ("density", "exp(-Abs(x - t))/2", (), t, 2, (t - tau) ** 2, 0),
    "rayleigh": (
        "density",
        "x/t^2*exp(-x^2/(2*t^2))",
        "t > 0",
        t * sqrt(pi / 2),
        t**2 * (2 - pi / 2),
        2 * (t - tau) ** 2,
        0,
    ),
}


@cache
def model(name):
    kind, law, given = MODELS[name][:3]
    return finetti.compatibility(**{kind: law}, given=given)


@cache
def gamma_shape():
    return finetti.compatibility(density="x^(t - 1)*exp(-x)/gamma(t)", given="t > 0; x > 0")


def same(found, expected):
    points = ({t: Rational(k, 7), tau: Rational(11, k), a: 2 + Rational(k, 5), b: k, n: 3} for k in (3, 13))
    return all(abs(sympy.N((found.doit() - expected).subs(point), 30)) < 1e-25 for point in points)


@pytest.mark.parametrize("name", MODELS)
def test_the_formulas_and_verdicts_of_a_model(name):
    found, expected = model(name), MODELS[name][3:]
    formulas = (found.mean, found.variance, found.distance_squared, found.residuals[1])
    assert [same(*pair) for pair in zip(formulas, expected, strict=True)] == [True] * 4
    assert not any(formula.has(nodes.Integral) for formula in formulas)
    assert same(found.metric, (sympy.diff(expected[2], tau, 2) / 2).subs(tau, t))
    assert found.residuals[0] == 0
    assert found.verdicts[0] in HOLDS
    assert found.verdicts[1] in (HOLDS if expected[3] == 0 else ("refuted",))


@pytest.mark.parametrize(
    ("name", "digits"),
    [("lognormal", "-2.2588081965911539480"), ("power", "-0.037037037037037037037"), ("mean equals variance", "-0.2")],
)
def test_a_residual_at_one(name, digits):
    assert model(name).at({"t": 1}, 20).residual.text.rstrip("0")[:20] == digits[:20].rstrip("0")


@pytest.mark.parametrize(
    ("shape", "metric", "residual"),
    [
        ("1/2", 1.6178575491454, -0.4100380757842),
        (1, 1.2898681336965, -0.2285629181633),
        (2, 1.1368591037043, -0.1207356403829),
        (5, 1.0520992055336, -0.04952973650849),
    ],
)
def test_the_gamma_shape_in_numbers(shape, metric, residual):
    found = gamma_shape().at({"t": shape})
    assert float(found.metric) == pytest.approx(metric, rel=1e-12)
    assert float(found.residual) == pytest.approx(residual, rel=1e-10)
    assert not found.metric.certified


def test_the_gamma_shape_to_more_digits_and_at_a_distance():
    found = pickle.loads(pickle.dumps(gamma_shape()))
    assert (found.mean, found.variance, found.distance_squared, found.verdicts[1]) == (t, t, None, "refuted")
    values = found.at({"t": 1, "tau": 2}, 25)
    assert float(values.distance_squared) == pytest.approx(1.192694724647, rel=1e-10)
    with mpmath.workdps(40):
        assert values.metric.text == mpmath.nstr(mpmath.pi**2 / 3 - 2, 25, strip_zeros=False)


def test_the_posterior_terms_hold_a_metric_that_is_an_integral():
    terms = finetti.posterior_terms(gamma_shape(), "exp(-t)")
    curvature, skew = sympy.polygamma(1, t), sympy.polygamma(2, t)
    assert same(terms.risk, -skew / (2 * curvature**2))
    assert terms.least_distance.has(nodes.Integral)
    assert finetti.prior_free_conditions(gamma_shape(), shift=1).verdicts == ("refuted",) * 3


def test_a_kink_that_moves():
    density = "Piecewise((2*x/t, (0 < x) & (x < t)), (2*(1 - x)/(1 - t), (t <= x) & (x < 1)), (0, True))"
    found = finetti.compatibility(density=density, given="0 < t < 1")
    assert same(found.metric, Rational(1, 8))
    assert same(found.residuals[1], Rational(1, 24))

    def quantile(level, mode):
        return mpmath.sqrt(level * mode) if level < mode else 1 - mpmath.sqrt((1 - level) * (1 - mode))

    expected = mpmath.quad(lambda level: (quantile(level, 0.25) - quantile(level, 0.5)) ** 2, [0, 0.25, 0.5, 1])
    assert float(found.at({"t": "1/4", "tau": "1/2"}, 12).distance_squared) == pytest.approx(float(expected), rel=1e-11)


def test_a_curved_family_that_satisfies_both():
    turning = "cos(t)*sqrt(3)*(2*u - 1) + sin(t)*sqrt(5)*(6*u^2 - 6*u + 1)"
    quantile = f"Integral(sqrt(1 - exp(2*s)/2), (s, 0, t)) + exp(t)/2*({turning})"
    found = finetti.compatibility(quantile=quantile, given="-1/4 < t < 1/4")
    assert (found.metric, found.residuals) == (1, (0, 0))
    assert found.verdicts[1] in HOLDS


def test_a_location_and_a_scale_that_both_move():
    mu, sigma = t**2, t**3
    found = finetti.compatibility(quantile="t^2 + t^3*sqrt(3)*(2*u - 1)", given="t > 0")
    bend = mu.diff(t) * sigma.diff(t, 2) - mu.diff(t, 2) * sigma.diff(t)
    assert same(found.residuals[1], bend * sigma * mu.diff(t) / (mu.diff(t) ** 2 + sigma.diff(t) ** 2))


def test_the_residual_is_a_covariance_of_the_quantile_function():
    q = u * t + u**2 * t**2 + u**3 / t

    def product(f, g):
        return sympy.integrate(sympy.expand(f * g), (u, 0, 1))

    centred, first, second = q - product(q, 1), q.diff(t), q.diff(t, 2)
    expected = product(centred, second) - product(centred, first) * product(first, second) / product(first, first)
    assert same(finetti.compatibility(quantile=q, given="t > 0").residuals[1], expected)


def test_a_scale_family_without_closed_moments():
    found = finetti.compatibility(quantile="t*log(1 - log(1 - u))", given="t > 0")
    assert found.residuals == (0, 0)
    expected = mpmath.quad(lambda y: mpmath.log(1 + y) ** 2 * mpmath.exp(-y), [0, 1, mpmath.inf])
    assert float(found.at({"t": 1, "tau": 3}).distance_squared) == pytest.approx(4 * float(expected), rel=1e-13)


def test_a_normal_quantile_function():
    quantile = nodes.Times(t, nodes.Call("erfinv", finetti.formula("2*u - 1")))
    assert same(finetti.compatibility(quantile=quantile, given="t > 0").distance_squared, (t - tau) ** 2 / 2)


@pytest.mark.parametrize(
    ("name", "quantity", "distance"),
    [
        ("exponential", "exp(-y)", MODELS["power"][5]),
        ("gaussian scale", "y^2", 3 * (t**2 - tau**2) ** 2),
        ("uniform", "t^2", (t**2 - tau**2) ** 2),
    ],
)
def test_a_quantity_that_does_not_rise(name, quantity, distance):
    kind, law, given = MODELS[name][:3]
    assert same(finetti.compatibility(**{kind: law}, given=given, quantity=quantity).distance_squared, distance)


def test_a_quantity_whose_order_changes_is_matched_by_its_own_law():
    # |y - 1| for y uniform on (0, t): its quantile is t u/2 up to 2/t, and t u - 1 from there on.
    found = finetti.compatibility(density="1/t", given="0 < x < t; t > 2", quantity="Abs(y - 1)")
    expected = mpmath.quad(lambda p: (max(1.5 * p, 3 * p - 1) - max(2 * p, 4 * p - 1)) ** 2, [0, 0.5, 2 / 3, 1])
    assert float(found.at({"t": 3, "tau": 4}, 12).distance_squared) == pytest.approx(float(expected), rel=1e-11)
    assert same(found.metric, Rational(1, 3) - 2 / t**3)


def test_a_metric_that_vanishes():
    still = finetti.compatibility(quantile="t*u", given="t > 0", quantity="y/t")
    assert (still.metric, still.residuals[1], still.verdicts[1]) == (0, None, "undecided")
    assert "the metric vanishes at t = 0" in str(finetti.compatibility(quantile="t^3 + u"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"density": "exp(-t*x)", "given": "t > 0; x > 0"}, "does not integrate to one"),
        ({"density": "1 + t*(2*x - 1)", "given": "t > 0; 0 < x < 1"}, "density is negative at"),
        ({"cdf": "x + t*sin(2*pi*x)", "given": "0 < t < 1; 0 < x < 1"}, "CDF is not monotone"),
        ({"cdf": "2 - exp(-t*x)", "given": "t > 0; x > 0"}, "goes from 1 to 2"),
        ({"cdf": "Piecewise((0, x < 0), (x/(2*t), x < t), (1, True))", "given": "t > 0"}, "CDF jumps at x = t"),
        ({"quantile": "t*log(1 - u)", "given": "t > 0"}, "quantile function is not monotone"),
        ({"density": "1/(pi*(1 + (x - t)^2))"}, "variance is infinite$"),
        ({"cdf": "1 - x^(-t)", "given": "t > 1999/1000"}, "variance is infinite at .* t > 2"),
        ({"quantile": "t*u", "given": "t > 0", "quantity": "sign(y - t/2)"}, "quantity jumps"),
        ({"density": "t^x*exp(-t)/factorial(x)", "given": "t > 0; x in Naturals0"}, "continuous"),
        ({"density": "exp(-x)", "given": "x > 0"}, "parameter t is not in"),
        ({"quantile": "t*x"}, "written in u"),
        ({"cdf": "x^t", "quantile": "u^(1/t)"}, "exactly one"),
    ],
)
def test_what_is_no_model_is_refused(arguments, message):
    with pytest.raises(BadInput, match=message):
        finetti.compatibility(**arguments)


def test_a_point_outside_the_range_is_refused():
    for point in ({"t": -1}, {"t": 1, "tau": 0}, {}, {"t": 1, "s": 1}):
        with pytest.raises(BadInput):
            model("power").at(point)


@pytest.mark.parametrize(
    ("name", "information", "divergence"),
    [
        ("exponential", t**-2, log(t / tau) + tau / t - 1),
        ("laplace", 1, abs(t - tau) + exp(-abs(t - tau)) - 1),
    ],
)
def test_information_and_divergence(name, information, divergence):
    assert same(finetti.fisher_information(model(name)).expression, information)
    assert same(finetti.kullback_leibler(model(name)).expression, divergence)


def test_a_support_that_moves():
    with pytest.raises(BadInput, match="support moves"):
        finetti.fisher_information(model("uniform"))
    divergence = finetti.kullback_leibler(model("uniform")).expression.doit()
    assert (divergence.subs({t: 1, tau: 2}), divergence.subs({t: 2, tau: 1})) == (log(2), sympy.oo)


def test_the_posterior_terms_of_the_power_law():
    terms = finetti.posterior_terms(model("power"), "t^2*exp(-2*t)", phase="t - log(t)", at=1)
    found = [f.doit().subs(tau, 2) for f in (terms.risk, terms.distance, terms.shift, terms.least_distance, terms.gap)]
    assert found == [Rational(*pair) for pair in ((5, 216), (68, 3375), (1, 2), (2, 27), (-1, 27))]
    assert [line[:2] for line in terms._repr_markdown_().splitlines()] == ["- "] * 6  # none of them is a title
    with pytest.raises(BadInput, match="derivative 0"):
        finetti.posterior_terms(model("power"), "1", phase="t - log(t)", at=2)


def test_the_conjugate_exponential_model():
    # The best estimate is (a + n - 1)/(b + n/t), and the risk is that of the variance times 1 + 1/(a + n - 1).
    prior, given = "b^a*t^(a - 1)*exp(-b*t)/gamma(a)", "a > 2; b > 0"
    assert same(finetti.posterior_terms(model("exponential"), prior, given=given).shift, t * (a - 1 - b * t))
    risk = finetti.risk_terms(model("exponential"), prior, given)
    assert same(risk.leading, b**2 / ((a - 1) * (a - 2)))
    assert same(risk.first_order, b**2 / ((a - 1) * (a - 2)))
    assert sympy.integrate(
        sympy.expand(risk.integrand.doit().subs({a: 4, b: 1}) * t**3 / 6) * exp(-t), (t, 0, sympy.oo)
    ) == Rational(1, 6)
    with pytest.raises(BadInput, match="prior density does not integrate to one"):
        finetti.risk_terms(model("exponential"), "2*exp(-t)")


def test_the_conditions_for_a_prior_free_estimator():
    assert all(verdict in HOLDS for verdict in finetti.prior_free_conditions(model("gaussian mean")).verdicts)
    shifted = finetti.prior_free_conditions(model("gaussian mean"), shift=1)
    assert same(shifted.residuals[1], 2 / n)
    assert shifted.verdicts[1] == "refuted"
    assert finetti.prior_free_conditions(model("exponential")).verdicts[1:] == ("refuted", "refuted")
