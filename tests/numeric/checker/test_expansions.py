import pickle

import pytest
import sympy

import finetti

WATSON = "Integral(exp(-n*x)/(a + x), (x, 0, oo))"
PLANE = "Integral((y + 1)*exp(x)*exp(-n*(x^4 + x^2*y/2 + x^2 + x*y + y^4 + y^2)), (x, -oo, oo), (y, -oo, oo))"


@pytest.mark.parametrize(
    ("true", "false", "given", "reason"),
    [
        ("harmonic(n) = log(n) + EulerGamma + 1/(2*n) + O(n^-2)", ("(2*n)", "(3*n)"), (), "order n^-1, not n^-2"),
        ("gamma(n + a)/gamma(n) = n^a*(1 + a*(a - 1)/(2*n) + O(1/n^2))", ("a - 1", "a + 1"), (), "of order n^"),
        ("sin(x) = x - x^3/6 + O(x^5)", ("/6", "/6.000000000000000000001"), (), "order x^3, not x^5"),
        ("sin(x) = x - x^3/6 + o(x^4)", ("x^4", "x^5"), (), "exactly of the order of x**5"),
        ("log(x) = x - 1 + O((x - 1)^2, (x, 1))", ("^2", "^3"), (), "Abs(x - 1)^2"),
        ("Abs(x) = O(x)", ("O(x)", "x + O(x^2)"), (), "order x, not x^2"),
        ("harmonic(n) = O(log(n))", ("log(n)", "1"), (), "log(n))^1"),
        ("sin(n)/n = O(1/n)", ("sin(n)/n", "sin(n)"), (), "order 1, not n^-1"),
        ("(-1)^n/n = O(1/n)", ("/n = ", " = 1 + "), "n in Naturals", "order 1"),
        ("floor(sqrt(n)) = sqrt(n) + O(1)", ("O(1)", "O(1/sqrt(n))"), (), "order 1, not n^-0.5"),
        ("n^(a - 1/100) = O(n)", (" - 1/100", ""), "0 < a < 1.01", "not n"),
        ("1/(1 + n*(a - 7)^2) = O(1)", ("O(1)", "O(1/n)"), (), "order 1, not n^-1"),
        ("1000^n/factorial(n) = O(1)", ("/factorial(n)", ""), (), "any power"),
        ("Sum(1/j^2, (j, 1, n)) = pi^2/6 - 1/n + O(n^-2)", ("1/n", "2/n"), (), "n^-1, not n^-2"),
        (f"{WATSON} = 1/(a*n) - 1/(a*n)^2 + O(n^-3)", ("(a*n)^2", "(a*n^2)"), "a > 0", "n^-2, not n^-3"),
        (f"{PLANE} = 2*pi/(sqrt(3)*n)*(1 - 22/(9*n) + 2977/(162*n^2) + O(n^-3))", ("2977", "2978"), (), "not n^-4"),
    ],
)
def test_an_expansion_and_its_false_twin(true, false, given, reason):
    assert finetti.check(true, given).verdict == "verified"
    twin = finetti.check(true.replace(*false), given)
    assert twin.verdict == "refuted"
    assert reason in twin.reason


@pytest.mark.parametrize(
    "claim",
    [
        "1/(n + 10^30) = O(1/n)",
        "1/(n + exp(500)) = O(1/n)",
        "log(n)^10 = O(n^(1/10))",
        "1/log(n) = o(1)",
        "(n + 1)^2 = n^2 + 2*n + 1 + O(1/n)",
        "Integral(exp(-x)/(n + 10^15*x), (x, 0, oo)) = O(1/n)",
        "Integral(exp(5000*x - n*x), (x, 0, oo)) = O(1/n)",
    ],
)
def test_a_remainder_that_turns_late_is_not_refuted(claim):
    assert finetti.check(claim).verdict == "verified"


@pytest.mark.parametrize("claim", ["log(log(n)) = O(1)", "n^(1/1000) = O(log(n)^2)", "1 + 1/log(n) = o(1)"])
def test_slow_growth_is_not_verified(claim):
    assert finetti.check(claim).verdict in ("refuted", "undecided")


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("n^2 = exp(O(log(n)))", "far from linear"),
        ("1/n^5 = 1/(n + O(n))", "far from linear"),
        ("tan(n) = O(1)", "pole"),
        ("1/sin(n) = O(1)", "pole"),
    ],
)
def test_what_sizes_cannot_show_is_undecided(claim, reason):
    result = finetti.check(claim)
    assert result.verdict == "undecided"
    assert reason in result.reason


@pytest.mark.parametrize(
    ("claim", "given", "message"),
    [
        ("O(1/n) = 1/n", (), "on the right"),
        ("1/n = O(1/n) + O(1/n)", (), "one O"),
        ("1/n <= O(1/n)", (), "an equation"),
        ("x = O(1)", (), "no free symbol"),
        ("x = O(exp(x))", (), "what tends where"),
        ("j = O(j)", "j in Naturals", "cannot tend to 0"),
        ("1/n = O(1/n)", "n < 5", "do not let n tend"),
    ],
)
def test_bad_expansions(claim, given, message):
    with pytest.raises(finetti.BadInput, match=message):
        finetti.check(claim, given)


def test_an_order_survives_text_pickling_and_sympy():
    x = sympy.Symbol("x")
    stated = finetti.claim((sympy.sin(x), sympy.sin(x).series(x, 0, 4)))
    assert stated.relation is finetti.Relation.ASYMPTOTIC
    assert finetti.claim(str(stated)) == stated == pickle.loads(pickle.dumps(stated))
    assert finetti.latex("1/(n + 1) = O(1/n)") == r"\frac{1}{n + 1} = O(1/n)"
    with pytest.raises(finetti.BadInput, match="has no value"):
        finetti.evaluate("O(n)", {"n": 1})
