import pytest

import finetti


@pytest.mark.parametrize(
    ("statement", "given", "hint"),
    [
        ("Sum(j, (j, 1, n)) = n*(n + 1)", [], "the left side is 1/2 times the right"),
        (
            "gamma(x + 1/2)*gamma(x) = 2**(1 - 2*x)*gamma(2*x)",
            ["x > 0"],
            "the left side is sqrt(pi) times the right",
        ),
        ("Integral(log(x)*x**a, (x, 0, 1)) = 1/(a + 1)**2", ["a > 0"], "the two sides differ in sign"),
        ("Sum(j, (j, 1, n)) = n*(n - 1)/2", [], "n should be n + 1 throughout"),
        ("Sum(x**j, (j, 1, n)) = (1 - x**(n + 1))/(1 - x)", ["0 < x < 1"], "the lower limit 1 should be 0"),
        ("rf(a, n + 1) = (a + n)*rf(a + 1, n)", ["a > 0", "n in Naturals"], "a + 1 should be a"),
        ("gamma(x + 2) = (x + 1)*gamma(x)", ["x > 0"], "should be"),
        ("gamma(x + 9)/rf(9, x) = 1", ["x > 0"], "the left side is 40320 times the right"),
        ("(a + b)**2 = a**2 + a*b + b**2", [], "term 2 should be multiplied by 2"),
        ("(a - b)**2 = a**2 + 2*a*b + b**2", [], "should be a**2 - 2*a*b + b**2"),
    ],
)
def test_the_typo_is_named_and_the_mended_claim_holds(statement, given, hint):
    result = finetti.check(statement, given, timeout=60)
    assert hint in result.hint.description
    assert finetti.check(result.hint.mended, digits=20).verdict in ("proved", "verified")


@pytest.mark.parametrize(
    "statement", ["gamma(x) = exp(x)", "Min(n, 250) = n", "1 + exp(-1000) = 1", "355/113 = pi", "1/8 = 1"]
)
def test_no_typo_is_invented(statement):
    result = finetti.check(statement, ["x > 0", "n in Naturals"])
    assert (result.verdict, result.hint) == ("refuted", None)
