import pickle
from fractions import Fraction
from math import comb

import pytest

import finetti

N0 = "n in Naturals0"
SHORTEST = [
    ("gamma(n + 1)*gamma(a + n + 1)/(gamma(n)*gamma(a + n))", "a > 0; n > 0", "n*(a + n)"),
    ("rf(a, n)*rf(a + n, m)", [N0, "m in Naturals0"], "rf(a, m + n)"),
    ("rf(1/2, n)*4^n/factorial(n)", N0, "binomial(2*n, n)"),
    ("rf(x, n)*rf(x + 1/3, n)*rf(x + 2/3, n)*27^n", N0, "rf(3*x, 3*n)"),
    ("rf(-n, k)*(-1)^k/factorial(k)", [N0, "k in Naturals0"], "binomial(n, k)"),
    ("gamma(1/2 + x)*gamma(1/2 - x)", "0 < x < 1/2", "pi/cos(x*pi)"),
    ("beta(a + 1, b) + beta(a, b + 1)", "a > 0; b > 0", "beta(a, b)"),
    ("(-1)^n*binomial(-1/2, n)*4^n", N0, "binomial(2*n, n)"),
    ("gamma(x + 10)/gamma(x)", "x > 0", "rf(x, 10)"),
    ("binomial(n, k)*k/n", "n in Naturals; k in Naturals", "binomial(n - 1, k - 1)"),
    ("Product(gamma(n[i] + 1)/gamma(n[i]), (i, 1, k))", "n[i] > 0", "Product(n[i], (i, 1, k))"),
    ("x + y", [], "x + y"),
]
CLOSED = [
    ("Sum(j^3, (j, 1, n))", [], "n**2*(n + 1)**2/4"),
    ("Sum((-1)^j*binomial(2*n, j)^3, (j, 0, 2*n))", [], "(-1)**n*factorial(3*n)/factorial(n)**3"),
    ("Sum((-1)^j*binomial(n, j)*binomial(3*j, n), (j, 0, n))", [], "(-3)**n"),  # from a recurrence of order 2
    ("Sum((-1)^(j - 1)*binomial(n, j)/j, (j, 1, n))", [], "harmonic(n)"),
    ("Sum((-1)^j*binomial(n, j)*(a + j), (j, 0, n))", N0, "Piecewise((a, n = 0), (-1, n = 1), (0, True))"),
    ("Sum(binomial(n, 2*j), (j, 0, n))", N0, "Piecewise((1, n = 0), (2**n/2, True))"),
    ("Sum(stirling1(n, k)*x^k, (k, 0, n))", [], "rf(x, n)"),
    ("Sum(x^j/factorial(j), (j, 0, n))", "x > 0", "uppergamma(n + 1, x)*exp(x)/factorial(n)"),
    ("Sum(j^3*exp(-x)*x^j/factorial(j), (j, 0, oo))", "x > 0", "x*(x**2 + 3*x + 1)"),
    ("Sum(binomial(n, 2*j), (j, 0, floor(n/2)))", "n in Naturals", "2**n/2"),
    ("Sum((-1)^j*x^(2*j + 1)/factorial(2*j + 1), (j, 0, oo))", [], "sin(x)"),
    ("Sum(1, (j, m, n))", [], "Piecewise((n - m + 1, m - n - 1 <= 0), (0, True))"),
    ("Sum(1/j^4, (j, 1, oo))", [], "pi**4/90"),
    ("Integral(t^(a - 1)*log(t)*exp(-b*t), (t, 0, oo))", "a > 0; b > 0", "(digamma(a) - log(b))*gamma(a)/b**a"),
    ("Limit(n^b*beta(n, b), n, oo)", "b > 0", "gamma(b)"),
    ("Product(1 - 1/j^2, (j, 2, n))", [], "(n + 1)/(2*n)"),
]
STATE = "k in Naturals; 0 < x < 1"
HYPERGEOMETRIC = [
    ("Sum(binomial(n, j)^3, (j, 0, n))", [], "hyper([-n, -n, -n], [1, 1], -1)"),
    ("Sum(x^j/factorial(j), (j, 0, n))", [], "hyper([-n], [-n], x)"),
    ("Sum(x^j/j^2, (j, 1, oo))", "-1 < x < 1", "x*hyper([1, 1, 1], [2, 2], x)"),
    ("Integral(y^(k - 1)/(1 - x*y)^k, (y, 0, 1))", STATE, "hyper([k, k], [k + 1], x)/k"),
    (
        "Sum(binomial(k + j, j)*k*x^j/(k + j)^2*Sum(1/m, (m, k, k + j - 1)), (j, 1, oo))",
        STATE,
        "Subs(Derivative(hyper([a, k], [k + 1], x), a), a, k)/k",
    ),
]
CASES = [
    *((finetti.simplify, *row) for row in SHORTEST),
    *((finetti.closed_form, *row) for row in CLOSED),
    *((finetti.hypergeometric, *row) for row in HYPERGEOMETRIC),
]


@pytest.mark.parametrize(("derive", "expression", "given", "form"), CASES, ids=[row[1] for row in CASES])
def test_a_form_is_found_and_proved(derive, expression, given, form):
    found = derive(expression, given, timeout=40)
    assert (found.verdict, str(found.expression)) == ("proved", form)
    assert found.claim.lhs == finetti.formula(expression)


@pytest.mark.parametrize(
    ("expression", "order", "direct"),
    [
        (
            "Sum(binomial(n, j)^2*binomial(n + j, j)^2, (j, 0, n))",
            2,
            lambda n: sum(comb(n, j) ** 2 * comb(n + j, j) ** 2 for j in range(n + 1)),
        ),
        ("Sum(1/binomial(n, j), (j, 0, n))", 1, lambda n: sum(Fraction(1, comb(n, j)) for j in range(n + 1))),
        ("Integral((1 - t^n)/(1 - t), (t, 0, 1))", 1, lambda n: sum(Fraction(1, j + 1) for j in range(n))),
        ("hyper([-n, n + 1], [1], -1)", 2, lambda n: sum(comb(n, j) * comb(n + j, j) for j in range(n + 1))),
        ("Sum(j*(j - 1)*binomial(n, j), (j, 0, n))", 1, lambda n: sum(j * (j - 1) * comb(n, j) for j in range(n + 1))),
        ("Sum(1/j^2, (j, 1, n))", 1, lambda n: sum(Fraction(1, j * j) for j in range(1, n + 1))),
    ],
    ids=["Apery", "reciprocals", "an integral", "Delannoy", "a pole at 2", "partial sums"],
)
def test_a_recurrence_and_its_first_values_give_the_sequence(expression, order, direct):
    found = finetti.recurrence(expression, "n", N0, timeout=40)
    assert found.verdict == "proved"
    assert str(found.recurrence).count("S[") == order + 1
    values = [eval(str(first.right)) for first in found.first_values]
    while len(values) < 12:
        earlier = {Fraction(i): Fraction(value) for i, value in enumerate(values)}
        values.append(eval(str(found.recurrence.right), {"S": earlier, "n": Fraction(len(values))}))
    assert values == [*map(direct, range(12))]


@pytest.mark.parametrize(
    ("derive", "expression", "reason"),
    [
        (finetti.closed_form, "Sum(binomial(n, j)^3, (j, 0, n))", "no closed form"),
        (finetti.closed_form, "Sum(x^j, (j, 0, oo))", "diverges"),
        (finetti.closed_form, "Integral(t^(a - 1)*exp(-t), (t, 0, oo))", "diverges"),
        (finetti.hypergeometric, "Sum(1/j^j, (j, 1, oo))", "not recognised"),
        (finetti.recurrence, "Sum(j^n, (j, 1, n))", "no recurrence"),
    ],
    ids=lambda value: value if isinstance(value, str) else value.__name__,
)
def test_without_a_form_that_holds_there_is_none(derive, expression, reason):
    found = derive(expression, timeout=40)
    assert (found.verdict, found.expression) == ("undecided", None)
    assert reason in found.reason
    assert "=" not in finetti.latex(found).split(r"\text")[0].replace("j=", "")


def test_a_first_value_holds_for_every_other_symbol():
    [first] = finetti.recurrence("binomial(n, k)", "n", [N0, "k in Naturals0"]).first_values
    assert [finetti.evaluator(first.right, ["k"])(k) for k in range(3)] == [1, 0, 0]


def test_a_form_is_ready_for_the_evaluator_and_for_latex():
    found = finetti.closed_form("Sum(binomial(n, j)^2, (j, 0, n))")
    assert finetti.evaluator(found.expression, ["n"])(30) == comb(60, 30)
    assert r"= \binom{2n}{n}" in finetti.latex(found)
    assert pickle.loads(pickle.dumps(found)) == found


@pytest.mark.parametrize(
    "call",
    [
        lambda: finetti.recurrence("Sum(binomial(m, j), (j, k, n))"),
        lambda: finetti.recurrence("rf(a, n)", "m"),
        lambda: finetti.recurrence("rf(a, n)", "n", "n in Integers"),
        lambda: finetti.simplify("x = y"),
        lambda: finetti.closed_form("x", "x > 1; x < 0"),
    ],
    ids=["which index", "absent index", "no least value", "a claim", "empty domain"],
)
def test_bad_input(call):
    with pytest.raises(finetti.BadInput):
        call()
