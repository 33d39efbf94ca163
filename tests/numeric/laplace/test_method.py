import json
import pickle
import random

import mpmath
import numpy
import pytest
import sympy
from sympy import Rational, gamma, pi, rf, sqrt, symbols

import finetti

a, b, n, p, t = symbols("a b n p t")


def unchecked(*args, **options):
    return finetti.laplace(*args, verify=False, **options)


def same(formula, expected):
    gap = sympy.sympify(formula).doit() - expected
    return (
        abs(gap.subs({s: Rational(i + 2, 17) for i, s in enumerate(sorted(gap.free_symbols, key=str))}).n(40)) < 1e-30
    )


def test_stirlings_series_to_order_ten():
    x = symbols("x")
    logarithm = sum(sympy.bernoulli(2 * k) / (2 * k * (2 * k - 1)) * x ** (2 * k - 1) for k in range(1, 6))
    series = sympy.Poly(sum(logarithm**k / sympy.factorial(k) for k in range(11)), x)
    found = unchecked("x - log(1 + x)", given="x > -1", order=10)
    assert [c.doit() for c in found.coefficients] == [series.nth(j) for j in range(11)]
    assert [*map(str, found.coefficients[:5])] == ["1", "1/12", "1/288", "-139/51840", "-571/2488320"]
    assert same(found.leading, sqrt(2 * pi / n))
    assert pickle.loads(pickle.dumps(found)) == found


def test_two_variables():
    found = finetti.laplace("x^4 + x^2*y/2 + x^2 + x*y + y^4 + y^2", "(y + 1)*exp(x)", "x y")
    assert [*map(str, found.coefficients)] == ["1", "-22/9", "2977/162"]
    assert same(found.leading, 2 * pi / (n * sqrt(3)))
    assert found.verdict == "verified"


@pytest.mark.parametrize(
    ("phase", "amplitude", "ends", "step", "peaks"),
    [
        ("x^4 + x^5/2 + x^6", "cos(x)", (-9, 9), "1/2", [0]),
        ("(x^2 - 1)^2", "exp(x)", (-9, 9), "1", [-1, 1]),
        ("(x^2 - 2)^2", "1 + x", (-9, 9), "1", [-(2**0.5), 2**0.5]),
        ("x^2*(x - 1)^4", "1", (-9, 9), "1/4", [0, 1]),
        ("x^2 + x^3", "1", (0, 1), "1/2", []),
        ("-log(x)", "sqrt(1 - x^2)", (0, 1), "1", []),
        ("sqrt(x) + x", "1", (0, 1), "1", []),
        ("x^(3/2)", "1/(1 + x^(1/3))", (0, 1), "2/9", []),
        ("Abs(x - 1) + x^2/4", "1", (-9, 9), "1", [1]),
        ("cosh(x)", "Abs(x)^(1/2)", (-9, 9), "1", [0]),
        ("x^2 + x^3/3", "x", (-1, 1), "1", [0]),
        ("x^2 - x^3/2 - 2*x", "atan(x)", (0, 3), "1", []),
        ("loggamma(x) - x*digamma(3)", "erf(x)", (1, 9), "1", [3]),
        ("cos(x)", "x", (0, 12), "1", [mpmath.pi, 3 * mpmath.pi]),
    ],
)
def test_the_error_against_mpmath_falls_like_the_next_power(phase, amplitude, ends, step, peaks):
    found = unchecked(phase, amplitude, given=f"{ends[0]} < x < {ends[1]}", order=3)
    assert str(found.step) == step
    x = symbols("x")
    h, g = (sympy.lambdify(x, sympy.sympify(part), "mpmath") for part in (phase, amplitude))
    approximation = sympy.lambdify(n, found.expression.doit(), "mpmath")
    with mpmath.workdps(45):
        size, centres = mpmath.mpf(10) ** 5, [*ends, *map(mpmath.mpf, peaks)]
        cuts = {
            c + way * mpmath.mpf(10) ** -k for c in centres for way in (-1, 0, 1) for k in range(0, 12, 1 + bool(peaks))
        }
        least = min(h(c) for c in centres if c or "log" not in phase)
        exact = mpmath.quad(
            lambda y: g(y) * mpmath.exp(-size * (h(y) - least)), sorted(c for c in cuts if ends[0] <= c <= ends[1])
        )
        error = abs(approximation(size) * mpmath.exp(size * least) / exact - 1)
        last = abs(float(found.coefficients[3].doit()) or 1) * size ** (-3 * float(Rational(step)))
        assert error < last / 2


def test_watsons_lemma_with_symbolic_powers():
    found = unchecked("x", "x^(a - 1)/(1 + x)", given="x > 0; a > 0", order=4)
    assert all(same(c, (-1) ** j * rf(a, j)) for j, c in enumerate(found.coefficients))
    found = unchecked("x^p", "1/(1 + x)", given="x > 0; p > 0")
    assert str(found.step) == "1/p"
    assert same(found.coefficients[2], gamma(3 / p) / gamma(1 / p))


@pytest.mark.parametrize(
    ("integral", "leading", "coefficients"),
    [
        ("x^n*exp(-x), (x, 0, oo)", sqrt(2 * pi * n) * (n / sympy.E) ** n, ["1/12", "1/288"]),
        ("(1 + x^2/n)^(-(n + 1)/2), (x, -oo, oo)", sqrt(2 * pi), ["1/4", "1/32"]),
        ("exp(-x)/x, (x, n, oo)", sympy.exp(-n) / n, ["-1", "2"]),
        ("exp(-x)/(n + x), (x, 0, oo)", 1 / n, ["-1", "2"]),
        ("(sin(x)/x)^n, (x, -pi, pi)", sqrt(6 * pi / n), ["-3/20", "-13/1120"]),
        ("exp(-n*sin(x)^2), (x, 0, 2*pi)", 2 * sqrt(pi / n), ["0", "1/4"]),  # 2 pi exp(-n/2) I_0(n/2)
    ],
)
def test_textbook_integrals(integral, leading, coefficients):
    found = finetti.expansion(f"Integral({integral})", verify=False)
    assert same(found.leading, leading)
    assert [*map(str, found.coefficients[1:])] == coefficients


def test_logistic_phases_give_beta_functions():
    found = unchecked("log(1 + exp(x)) - p*x", given="0 < p < 1", order=1)
    assert same(found.leading, p ** (n * p) * (1 - p) ** (n * (1 - p)) * sqrt(2 * pi / (n * p * (1 - p))))
    assert same(found.coefficients[1], (1 / p + 1 / (1 - p) - 1) / 12)
    assert {str(power.base) for power in found.leading.doit().atoms(sympy.Pow)} <= {"2", "pi", "n", "p", "1 - p"}
    assert str(unchecked("log(cosh(x)) - x/2", order=1).coefficients[1]) == "13/36"


def test_a_minimum_where_the_phase_reads_zero_over_zero():
    found = unchecked("x/(1 - exp(-x)) - x/2", order=1)  # 1 + x^2/12 - x^4/720 + ...
    assert same(found.expression, sqrt(12 * pi / n) * sympy.exp(-n) * (1 + 3 / (20 * n)))


def test_the_logarithm_of_an_integral_is_refused_in_words():
    with pytest.raises(finetti.OutOfReach, match="expand the integral by itself"):
        finetti.expansion("log(Integral(exp(-n*cosh(x)), (x, -oo, oo)))")


def test_a_range_implies_that_its_ends_are_in_order():
    assert same(unchecked("-x", given="a < x < b").leading, sympy.exp(n * b) / n)


def test_mirrored_minima_share_a_symbol():
    assert [str(x.right) for (x,) in unchecked("x^2/2 - log(cosh(2*x))", order=0).minima] == ["x0", "-x0"]


def test_a_simplex_gives_dirichlets_integral():
    found = finetti.laplace("-log(x)/2 - log(y)/3 - log(1 - x - y)/6", 1, "x y", "x > 0; y > 0; x + y < 1")
    exact = gamma(n / 2 + 1) * gamma(n / 3 + 1) * gamma(n / 6 + 1) / gamma(n + 3)
    assert abs((found.expression.doit() / exact).subs(n, 6000).n(30) - 1) < 1e-9
    assert [*map(str, found.minima[0])] == ["x = 1/2", "y = 1/3"]
    assert found.verdict == "verified"


def test_a_product_of_three_integrals():
    found = finetti.laplace("x + x^2 + y^4 + cosh(z)", "sqrt(x)*cos(y)*exp(z)", "x y z", "x > 0")
    parts = [unchecked("x + x^2", "sqrt(x)", given="x > 0"), unchecked("x^4", "cos(x)"), unchecked("cosh(x)", "exp(x)")]
    (_, x1, _), (_, y1, y2), (_, z1, _) = ([c.doit() for c in part.coefficients] for part in parts)
    assert (str(found.step), found.verdict) == ("1/2", "verified")
    assert same(found.coefficients[1], y1)
    assert same(found.coefficients[2], x1 + y2 + z1)


def test_a_minimum_without_a_closed_form():
    found = finetti.laplace("exp(x) + x^2/2", order=1)
    assert found.legend[0].startswith("x0 = -0.56714329040978387299996866")  # the omega constant
    assert found.verdict == "verified"


def test_posterior_moments_of_a_beta_law():
    model = (
        "x",
        "-p*log(x) - (1 - p)*log(1 - x)",
        "x^(a - 1)*(1 - x)^(b - 1)",
        "x",
        "0 < x < 1; 0 < p < 1; a > 0; b > 0",
    )
    mean = (n * p + a) / (n + a + b)
    for moment, exact, terms in (
        (finetti.laplace_mean, mean, 3),
        (finetti.laplace_variance, mean * (1 - mean) / (n + a + b + 1), 4),
    ):
        series = sympy.cancel(exact.subs(n, 1 / t))
        expected = sum(series.diff(t, k).subs(t, 0) / sympy.factorial(k) / n**k for k in range(terms))
        assert same(moment(*model, order=2, verify=False).expression, expected)


def test_unspecified_functions_give_the_coefficients_in_doleras_paper():
    a0, a1, a2, b0, b1, b2, x = symbols("a0 a1 a2 b0 b1 b2 x")
    names = dict(zip(symbols("H0 H2 H3 H4 G0 G1 G2"), (0, 2 * a0, 6 * a1, 24 * a2, b0, b1, 2 * b2), strict=True))
    found = finetti.laplace(sympy.Function("H")(x), "G(x)", order=1)
    first, second = (term.doit().subs(names) * sqrt(n / pi) for term in found.terms)
    assert same(first / 2, b0 / (2 * sqrt(a0)))
    assert same(
        second * n, (b2 / 2 - 3 * a1 * b1 / (4 * a0) + b0 * (15 * a1**2 - 12 * a0 * a2) / (16 * a0**2)) / sqrt(a0) ** 3
    )
    assert found.verdict == "verified"
    vanishing = unchecked("H(x)", "G(x)", given="G0 = 0", order=0).leading.doit().subs(names)
    assert same(vanishing * sqrt(n**3 / pi), (b2 / 2 - 3 * a1 * b1 / (4 * a0)) / sqrt(a0) ** 3)


def test_a_wrong_last_coefficient_is_refuted():
    found = unchecked("x - log(1 + x)", given="x > -1", order=4)
    wrong = str(found.claim).replace("571/", "570/")
    assert "order n^-4.5, not n^-5.5" in finetti.check(wrong).reason


@pytest.mark.parametrize("seed", range(6))
def test_the_search_finds_the_lowest_of_several_wells(seed):
    rng = random.Random(seed)
    wells = [[Rational(rng.randint(-40, 40), 4) for _ in range(1 + seed % 2)] for _ in range(3)]
    xs = symbols("x y")[: len(wells[0])]
    squares = [sum((x - c) ** 2 for x, c in zip(xs, well, strict=True)) for well in wells]
    phase = squares[0] * squares[1] * (squares[2] + Rational(1, 10**6))
    found = unchecked(phase, 1, xs, order=0)
    assert {tuple(x.right.doit() for x in minimum) for minimum in found.minima} == {*map(tuple, wells[:2])}
    assert numpy.isclose(float(phase.subs(zip(xs, wells[0], strict=True))), 0)


@pytest.mark.parametrize(
    ("model", "error", "message"),
    [
        (("x",), finetti.BadInput, "no minimum: it falls to -oo as x tends to -oo"),
        (("exp(-x)", 1, "x", "x > 0"), finetti.BadInput, "no minimum: it falls to 0 as x tends to oo"),
        (("log(x)", 1, "x", "0 < x < 1"), finetti.BadInput, "falls without bound towards x = 0"),
        (("a*x^2",), finetti.BadInput, "no minimum when a = -"),
        (("a*x^2 + x^4", 1, "x", "a >= 0"), finetti.BadInput, "a = 0"),
        (("(x - a)^2", 1, "x", "x > 0"), finetti.BadInput, "add a condition"),
        (("x - log(1 + x)",), finetti.BadInput, "not real"),
        (("x^2", "1/x^2"), finetti.BadInput, "not integrable at x = 0"),
        (("x^2", "exp(x^4)"), finetti.BadInput, "diverges"),
        (("x^2", 1, "x y"), finetti.BadInput, "does not depend on y"),
        (("n*x^2",), finetti.BadInput, "large parameter"),
        (("x^2", 1, "x", "x > 1; x < 0"), finetti.BadInput, "no x lies between"),
        (("x^2 + y^2 + 3*x*y", 1, "x y"), finetti.OutOfReach, "seems to have no minimum"),
        (("-x*log(x) + 50*x^2*(x - 1)^2", 1, "x", "0 < x < 1"), finetti.OutOfReach, "no logarithms"),
        (("x^2", "x"), finetti.OutOfReach, "every term"),
        (("1 - cos(x)", "exp(-x^2)"), finetti.OutOfReach, "periodic"),
        (("(x - y)^2", 1, "x y"), finetti.OutOfReach, "not isolated"),
        (("x", "log(x)", "x", "x > 0"), finetti.OutOfReach, "no logarithms"),
    ],
)
def test_what_cannot_be_expanded_is_named(model, error, message):
    with pytest.raises(error, match=message):
        finetti.laplace(*model)


def test_a_multiple_integral_that_diverges_is_not_verified():
    assert finetti.laplace("x^2 + y^2", "exp(x^4)", "x y").verdict == "undecided"
    assert finetti.laplace("x^2 + y^2", "1/(x + y - 3)^2", "x y", order=0).verdict == "undecided"


def test_the_command(run):
    done = run("laplace", "--phase", "cosh(u)", "--amplitude", "cosh(u)", "--variable", "u", "--order", "2", "--json")
    found = json.loads(done.stdout)  # twice the Bessel function K_1
    assert (found["step"], found["coefficients"], found["verdict"]) == ("1", ["1", "3/8", "-15/128"], "verified")
    assert run("laplace", "--phase", "-x", "--order", "1").returncode == 2
