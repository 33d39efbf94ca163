import itertools
from dataclasses import replace
from fractions import Fraction
from math import factorial, prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import finetti
from finetti.symbolic.proof.certificate import Certificate, accepts
from finetti.symbolic.proof.steps import Cases, Settle
from finetti.symbolic.search.prover import prove

N0 = "n in Naturals0; k in Naturals0"

# Each identity, its domain, and a change that makes it false.
IDENTITIES = [
    (
        "binomial(n, k) = binomial(n - 1, k - 1) + binomial(n - 1, k)",
        "n in Naturals0; k in Integers",
        ("k - 1", "k + 1"),
    ),
    ("binomial(n, k) = binomial(n, n - k)", "n in Naturals0; k in Integers", ("Naturals0", "Integers")),
    ("binomial(n, k) = factorial(n)/(factorial(k)*factorial(n - k))", N0, ("n - k", "n + k")),
    ("k*binomial(n, k) = n*binomial(n - 1, k - 1)", N0, ("k - 1", "k")),
    ("binomial(-x, k) = (-1)**k*binomial(x + k - 1, k)", N0, ("(-1)", "1")),
    ("binomial(-1/2, n) = (-1/4)**n*binomial(2*n, n)", N0, ("1/4", "1/2")),
    ("rf(-n, k) = (-1)**k*ff(n, k)", N0, ("ff", "rf")),
    ("rf(x, n) = (-1)**n*rf(1 - x - n, n)", "n in Integers", ("1 - x", "-x")),
    ("rf(3*x, 3*n) = 27**n*rf(x, n)*rf(x + 1/3, n)*rf(x + 2/3, n)", N0, ("27", "9")),
    ("gamma(x)*gamma(1 - x) = pi/sin(pi*x)", "0 < x < 1", ("sin", "cos")),
    ("gamma(2*x) = 2**(2*x - 1)*gamma(x)*gamma(x + 1/2)/sqrt(pi)", "x > 0", ("sqrt(pi)", "pi")),
    ("gamma(n + 1/2) = factorial(2*n)*sqrt(pi)/(4**n*factorial(n))", N0, ("4**", "2**")),
    ("beta(x + 1, y) = x/(x + y)*beta(x, y)", "x > 0; y > 0", ("x/", "y/")),
    ("Product(j, (j, 3, n)) = factorial(n)/2", "n >= 2", (">= 2", ">= 1")),
    ("Product(t + j*a, (j, 1, k)) = a**k*rf(t/a + 1, k)", "0 < a < 1; t > -a", ("+ 1, k", ", k")),
    ("Product(x**j, (j, 1, n)) = x**(n*(n + 1)/2)", "x > 0", ("n + 1", "n - 1")),
    ("1/gamma(1 - n) = 0", "n in Naturals", ("Naturals", "Naturals0")),
    ("0**n = 0", "n in Naturals", ("Naturals", "Naturals0")),
    ("sqrt(x**2) = x", "x >= 0", (">= 0", ">= -1")),
    ("log(x*y) = log(x) + log(y)", "x > 0; y > 0", ("+", "-")),
    ("Max(x, y) + Min(x, y) = x + y", "x in Reals", ("Min", "Max")),
    ("sin(x)**2 + cos(x)**2 = 1", "x in Reals", ("cos", "cosh")),
    ("x*y = x*(1 - x)", "x + y = 1", ("= 1", "<= 1")),
    ("Derivative(x**a*exp(x), x) = (a + x)*x**(a - 1)*exp(x)", "x > 0", ("a - 1", "a")),
    (
        "(t + k*a)/(n + t) > 0",
        "0 <= a < 1; t > -a; k in Naturals; n in Naturals",
        ("k in Naturals", "k in Naturals0"),
    ),
    ("binomial(x, y) = binomial(x, x - y)", "x > -1", ("> -1", ">= -1")),
]


def proof(statement, domain):
    return prove(finetti.claim(statement, domain), lambda: None)


@pytest.mark.parametrize(("statement", "domain", "slip"), IDENTITIES, ids=[row[0] for row in IDENTITIES])
def test_identities_are_proved_and_their_false_twins_are_not(statement, domain, slip):
    result = finetti.check(statement, domain)
    assert result.verdict == "proved"
    changed = (statement, domain.replace(*slip)) if slip[0] in domain else (statement.replace(*slip), domain)
    assert proof(*changed) is None
    assert not accepts(finetti.claim(*changed), result.certificate)
    assert finetti.check(*changed).verdict == "refuted"


@pytest.mark.parametrize(
    "side", ["1/beta(n, 1)", "-1/(-gamma(n))*factorial(n)", "1/(gamma(n)/1)*factorial(n)", "Derivative(sqrt(x**4), x)"]
)
def test_a_case_is_not_excluded_where_the_side_has_a_value(side):
    right = "Piecewise((5, x = 0), (2*x, True))" if "x" in side else "Max(n, 1)"
    assert proof(f"{side} = {right}", "n in Naturals0") is None


def test_a_corrupt_certificate_is_rejected():
    stated = finetti.claim("sqrt(x**2) = Abs(x)")
    good = prove(stated, lambda: None)
    assert accepts(stated, good)
    for bad in (
        Certificate(Settle()),
        replace(good, parts=good.parts[:2]),
        replace(good, step=Cases(finetti.formula("x - 1"))),
    ):
        assert not accepts(stated, bad)
    nowhere_defined = Certificate(Cases(finetti.formula("1/(x - x)")), (Certificate(Settle()),) * 3)
    assert not accepts(finetti.claim("x = 1"), nowhere_defined)


@pytest.mark.parametrize(
    ("statement", "domain", "excluded"),
    [
        ("(x**2 - 1)/(x - 1) = x + 1", [], ["x - 1 = 0"]),
        ("(x**2 - 1)/(x - 1) = x + 1", ["x > 1"], []),
        ("binomial(n, k) = n/(n - k)*binomial(n - 1, k)", [N0, "k <= n", "n > 0"], ["n - k = 0"]),
        ("rf(-3/2, a) = rf(-3/2, a)", ["a > 0"], ["And(-3/2 + a in Integers, -3/2 + a <= 0)"]),
        ("1/gamma(x) = x/gamma(x + 1)", [], []),
        ("Integral(a/(a*t + a), (t, 0, 1)) = log(2)", [], ["a*t + a = 0"]),
        ("Limit(a*t/(a*t + a), t, oo) = 1", [], ["a*t + a = 0"]),
        ("Sum(j, (j, 1, n**2/n)) = n*(n + 1)/2", ["n in Naturals0"], ["n = 0"]),
        ("Integral(1/cosh(t)**2, (t, 0, oo)) = 1", [], []),
        ("Sum(x**j, (j, 0, n)) = (1 - x**(n + 1))/(1 - x)", [], ["1 - x = 0"]),
        ("gamma(x)/gamma(x) = 1", [], ["And(x in Integers, x <= 0)"]),
    ],
)
def test_excluded_points(statement, domain, excluded):
    result = finetti.check(statement, domain)
    assert (result.verdict, [*map(str, result.excluded)]) == ("proved", excluded)


def rf(x, k):
    return prod((x + i for i in range(k)), start=Fraction(1)) if k >= 0 else 1 / rf(x + k, -k)


ORACLE = {
    "rf": rf,
    "ff": lambda x, k: rf(x - k + 1, k),
    "binomial": lambda x, k: rf(x - k + 1, k) / factorial(k) if k >= 0 else 0,
}
SHAPES = [
    "binomial(n + {}, k + {}) = binomial(n + {}, n - k + {})",
    "(k + {})*binomial(n, k + {}) = (n - k + {})*binomial(n, k + {})",
    "rf(-n + {}, k + {}) = binomial(-1, 1)**k*ff(n + {}, k + {})",
    "rf(n + {}, k + {}) = ff(n + k + {}, k + {})",
]


@settings(max_examples=250)
@given(
    st.sampled_from(SHAPES),
    st.lists(st.integers(-1, 1), min_size=4, max_size=4),
    st.integers(-2, 1),
    st.integers(-2, 1),
)
def test_whatever_is_proved_holds_at_every_small_integer(shape, shifts, least_n, least_k):
    statement = shape.format(*(f"({shift})" for shift in shifts))
    if proof(statement, f"n in Integers; k in Integers; n >= {least_n}; k >= {least_k}"):
        for n, k in itertools.product(range(least_n, 5), range(least_k, 5)):
            try:
                left, right = (eval(side, {**ORACLE, "n": n, "k": k}) for side in statement.split(" = "))
            except ZeroDivisionError:
                continue
            assert left == right, (n, k)


def test_a_limit_excludes_only_what_happens_at_its_point():
    statement = "Limit(1/(x^3 - x*z + z + 1), x, 0) = 1/(z + 1)"
    assert finetti.check(statement, "z > 0").excluded == ()
    assert finetti.check(statement).verdict == "verified"
