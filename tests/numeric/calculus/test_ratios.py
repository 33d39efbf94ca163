import random
from fractions import Fraction

import mpmath
import pytest

import finetti

SHAPES = [
    *("gamma({})", "factorial({})", "rf({}, {})", "ff({}, {})", "binomial({}, {})", "beta({}, {})"),
    *("({})", "({})^2", "({})^(-1)", "rf({}, {})^2", "(-2)^({})", "0^({})", "(3/7)^({})", "exp({})"),
]


def random_term(rng):
    """Small integers everywhere, so that zeros and poles fall inside the range."""

    def linear():
        return f"{rng.choice([0, 1, 1, 1, -1, 2, -2])}*j + ({rng.choice([*range(-4, 14), '1/2', '-7/3', '9/2'])})"

    factors = [rng.choice(SHAPES).format(linear(), linear()) for _ in range(rng.randint(1, 3))]
    return "1" + "".join(rng.choice("**/") + factor for factor in factors)


def outcome(formula, backend="auto"):
    try:
        return finetti.evaluator(formula, [], 25, backend=backend).detailed().text
    except finetti.EvaluationError as error:
        return type(error)


@pytest.mark.parametrize("seed", range(6))
def test_stepping_agrees_with_the_terms_written_out(seed, backend):
    rng, values = random.Random(seed), 0
    for _ in range(25):
        term, low = random_term(rng), rng.randint(-4, 3)
        written = " + ".join(term.replace("j", f"({j})") for j in range(low, low + 7))
        expected = outcome(f"pi + {written}", backend)
        found = outcome(f"pi + Sum({term}, (j, {low}, {low + 6}))", backend)
        assert found == expected or not (isinstance(found, str) or isinstance(expected, str)), term
        values += isinstance(found, str)
    assert values > 5


@pytest.mark.parametrize(
    ("series", "closed_form"),
    [
        ("Sum((-200)^j/factorial(j), (j, 0, oo))", "exp(-200)"),
        ("Sum(j*exp(-j/3), (j, 0, oo))", "exp(-1/3)/(1 - exp(-1/3))**2"),
        ("Sum(binomial(2*j, j)/5^j, (j, 0, oo))", "sqrt(5)"),
        ("Sum(1/binomial(2*j, j), (j, 0, oo))", "4/3 + 2*pi/(9*sqrt(3))"),
        ("Sum(rf(-161/2, j)*(9/10)^j/factorial(j), (j, 0, oo))", "10**(-161/2)"),
        ("Sum(rf(3000, j)/(2^j*factorial(j)), (j, 0, oo))", "2**3000"),
        ("Sum(3^j/factorial(j - 40), (j, 0, oo))", "3**40*exp(3)"),
        ("Sum(binomial(30, j)*pi^j, (j, 0, oo))", "(1 + pi)**30"),
        # The terms fall far below the tolerance, and come back at a near pole.
        (
            "Sum(1/(8^j*(j - 90 + 10^-90)), (j, 0, oo))",
            " + ".join(f"1/(8**{j}*({j - 90} + 10**-90))" for j in range(150)),
        ),
        ("hyper([1, 1], [2], -5/7)", "7*log(12/7)/5"),
        ("hyper([], [3/2], -225/16)", "2*sin(15/2)/15"),
    ],
)
def test_a_series_that_falls_geometrically_is_certified(series, closed_form, agrees, backend):
    found = finetti.evaluator(series, [], 40, backend=backend).detailed()
    assert agrees(found.value, closed_form, 40)
    assert found.certified == (backend == "auto")


def test_hyper_agrees_with_mpmath_on_rational_arguments():
    rng = random.Random(1)
    for _ in range(100):
        p, q = rng.choice([(0, 1), (1, 1), (2, 1), (2, 2), (3, 2)])
        upper, lower = ([Fraction(7 * rng.randint(-30, 30) + rng.randint(1, 6), 7) for _ in range(n)] for n in (p, q))
        z = Fraction(rng.randint(-74, 74), 100 if p > q else 5)
        lists = (f"[{', '.join(map(str, row))}]" for row in (upper, lower))
        found = finetti.evaluator(f"hyper({', '.join(lists)}, {z})", [], 30)()
        with mpmath.workdps(200):
            expected = mpmath.hyper(*([mpmath.mpf(x.numerator) / x.denominator for x in row] for row in (upper, lower)),
                mpmath.mpf(z.numerator) / z.denominator)  # fmt: skip
            assert abs(found / expected - 1) < 1e-30, (upper, lower, z)


@pytest.mark.parametrize("term", ["1/j", "(1001/1000)^j/j^2", "factorial(j)/100^j", "1/(2^j*(j - 50))"])
def test_a_divergent_series_gets_no_value(term):
    assert outcome(f"Sum({term}, (j, 1, oo))") is finetti.Divergent


def test_a_step_does_not_pass_over_a_term_that_is_not_real():
    assert outcome("Sum(((-2)^(j/2))^2, (j, 0, 10))") is finetti.NotReal


def test_a_stepped_sum_stays_exact():
    found = finetti.evaluate("Sum((-1)^j*binomial(n, j)/(j + 1), (j, 0, n))", {"n": 1000})
    assert (found.exact, found.certified) == ("1/1001", True)


@pytest.mark.parametrize("formula", ["Sum(exp(-10^9*j), (j, 0, oo))", "1 + exp(-10^9)*(pi - pi)"])
def test_a_value_known_to_a_billion_bits_is_rounded_at_once(formula):
    assert finetti.evaluate(formula, digits=5).text == "1.0000"


def test_a_confluent_series_is_exactly_0_at_a_rational_root(backend, agrees):
    assert outcome("hyper([2], [1], -1)", backend) == outcome("hyper([3/2], [1/2], -1/2)", backend) == "0"
    assert agrees(finetti.evaluate("hyper([3], [1], -2)", backend=backend).value, "-exp(-2)", 25)
