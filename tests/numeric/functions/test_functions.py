from fractions import Fraction
from itertools import accumulate
from operator import mul

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import finetti

UNIT, POSITIVE = st.fractions("1/99", "98/99", max_denominator=99), st.fractions("1/9", 40, max_denominator=9)
REAL = st.fractions(-30, 30, max_denominator=9).filter(lambda x: x.denominator > 1)
WHOLE = st.integers(0, 6).map(Fraction)

# Each function, plain mpmath at a far higher precision as its oracle, and where to draw its arguments.
CASES = {
    **{
        name: (getattr(mpmath, name), REAL)
        for name in [
            "exp",
            "sin",
            "cos",
            "tan",
            "cot",
            "sec",
            "csc",
            "atan",
            "sinh",
            "cosh",
            "tanh",
            "coth",
            "asinh",
        ]
    },
    **{
        name: (getattr(mpmath, name), REAL)
        for name in ["gamma", "factorial", "digamma", "harmonic", "erf", "erfc", "floor"]
    },
    **{name: (getattr(mpmath, name), UNIT) for name in ("asin", "acos", "atanh")},
    **{name: (getattr(mpmath, name), POSITIVE) for name in ("log", "sqrt", "loggamma")},
    **{name: (getattr(mpmath, name), REAL, POSITIVE) for name in ("zeta", "binomial")},
    "ceiling": (mpmath.ceil, REAL),
    "beta": (mpmath.beta, POSITIVE, POSITIVE),
    "rf": (mpmath.rf, POSITIVE, POSITIVE),
    "ff": (mpmath.ff, REAL, WHOLE),
    "polygamma": (mpmath.polygamma, WHOLE, REAL),
    "uppergamma": (mpmath.gammainc, REAL, POSITIVE),
    "lowergamma": (lambda a, x: mpmath.gammainc(a, 0, x), POSITIVE, POSITIVE),
    "betainc": (mpmath.betainc, POSITIVE, POSITIVE, UNIT, UNIT),
}


@pytest.mark.parametrize("name", CASES)
@settings(max_examples=15)
@given(data=st.data())
def test_against_mpmath(name, backend, data):
    oracle, *domains = CASES[name]
    args = [data.draw(domain) for domain in domains]
    value = finetti.evaluator(f"{name}({', '.join(map(str, args))})", digits=35, backend=backend)()
    with mpmath.workdps(300):
        expected = mpmath.re(oracle(*(mpmath.mpf(x.numerator) / x.denominator for x in args)))
        assert abs(value - expected) <= abs(expected) * 1e-35 + mpmath.mpf(10) ** -250


@pytest.mark.parametrize(
    ("written", "exact"),
    [
        ("binomial(3, 5)", "0"), ("binomial(-1, 3)", "-1"), ("binomial(-1, -1)", "0"), ("binomial(1/2, 2)", "-1/8"),
        ("rf(-3, 5)", "0"), ("rf(-3, 2)", "6"), ("rf(5, -2)", "1/12"), ("ff(2, -2)", "1/12"), ("1/gamma(-2)", "0"),
        ("1/(gamma(0)*gamma(3))", "0"), ("1/factorial(-1)", "0"), ("Product(j, (j, 5, 2))", "1"), ("8**(2/3)", "4"),
        ("Sum(j, (j, 5, 2))", "0"), ("sin(7*pi)", "0"), ("cos(pi/3)", "1/2"), ("harmonic(3, 2)", "49/36"),
        ("hyper([-2, 1], [-2], 3)", "13"), ("zeta(-1)", "-1/12"), ("Max(1/2, -oo)", "1/2"),
        ("binomial(1/2, 3/2)", "0"),
    ],
)  # fmt: skip
def test_conventions(written, exact, backend):
    assert finetti.evaluator(written, backend=backend).detailed().exact == exact


@pytest.mark.parametrize(
    ("written", "error"),
    [
        *(
            (w, finetti.Divergent)
            for w in ("1/0", "gamma(-1)", "log(0)", "tan(pi/2)", "hyper([1, 1], [2], 1)", "rf(1, -1)")
        ),
        *((w, finetti.NotReal) for w in ("sqrt(-1)", "log(-1)", "(-8)**(1/3)", "asin(2)", "hyper([1, 1], [2], 2)")),
        *(
            (w, finetti.Undefined)
            for w in ("0/0", "1/(1/0)", "0*gamma(0)", "hyper([1], [-2], 1)", "Sum(j, (j, 0, 1/2))")
        ),
        *((w, finetti.Undefined) for w in ("Piecewise((1, 1 < 0))", "stirling2(1/2, 1)")),
        *((w, finetti.OutOfReach) for w in ("hyper([1, 1], [], 1/2)", "gfc(10**9, 2, 1/2)", "floor(sqrt(2)**2)")),
    ],
)
def test_no_value_is_invented(written, error, backend):
    with pytest.raises(error):
        finetti.evaluator(written, backend=backend)()


def partial_sum(ratio, count):
    return sum(accumulate(map(ratio, range(count)), mul, initial=1))


@pytest.mark.parametrize(
    ("written", "closed_form"),
    [
        ("hyper([1, 1, 1], [2, 2], -1)", "pi**2/12"),
        ("hyper([1, 1, 1], [2, 2], 1)", "pi**2/6"),
        *((f"hyper([1, 1, 1], [2, 2], {z})", f"re(polylog(2, {z}))/({z})") for z in ("0.999", "-1.2", "-5")),
        ("hyper([1, 1], [2], 0.99)", "log(100)/0.99"),
        ("hyper([sqrt(2), 1], [sqrt(2) + 1], 0.95)", "sqrt(2)*re(lerchphi(0.95, 1, sqrt(2)))"),
        ("hyper([1/2], [3/2], -10**4)", "sqrt(pi)*erf(100)/200"),
        ("hyper([1], [-100.5], 40)", partial_sum(lambda j: 40 / (j - Fraction(201, 2)), 500)),
        (
            "hyper([1, 1], [-300.5], 0.6)",
            partial_sum(lambda j: Fraction(3, 5) * (j + 1) / (j - Fraction(601, 2)), 1500),
        ),
        ("lowergamma(3000, 1000)/gamma(3000)", "exp(-1000)*Sum(1000**j/factorial(j), (j, 3000, 3090)).doit()"),
        ("harmonic(-5/3, 2) - harmonic(1/3, 2)", "-45/4"),
        ("hyper([3, 1], [2], 5)", "-3/32"),
        ("betainc(1/2, -1/2, 0, 1/2)", "2"),
        ("betainc_regularized(10**6, 10**6, 0, 1/2)", "1/2"),
        ("polygamma(30, 10**9) - polygamma(30, 10**9 + 1)", "-factorial(30)/10**279"),
        ("gamma(-3 + 10**-100)", "-10**100/6"),
        ("(exp(10**-200) - 1 + 10**-300)*10**200", "1"),
        ("exp(10**30)/exp(10**30 - 1)", "E"),
    ],
)
def test_hard_arguments(written, closed_form, backend, agrees):
    assert agrees(finetti.evaluator(written, digits=35, backend=backend)(), closed_form, 35)
