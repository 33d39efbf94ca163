import pickle
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import finetti
from finetti.numeric.checker import verdict as verdicts
from finetti.symbolic.formula.edits import local_edits


def test_known_claims(known_claim):
    result = finetti.check(known_claim["claim"], known_claim["given"], digits=30, timeout=30)
    assert result.verdict in (("proved", "verified") if known_claim["true"] else ("refuted",))
    if result.counterexample:
        point = {sympy.Symbol(name): sympy.Rational(value) for name, value in result.counterexample.point}
        assert all(condition.doit().subs(point) == sympy.true for condition in result.claim.domain.conditions)


@pytest.mark.parametrize(
    ("statement", "given", "where"),
    [
        ("Sum((-1)**j*binomial(n, j)*(a + j), (j, 0, n)) = 0", [], {"n": "1"}),
        ("Sum(binomial(n, j), (j, 0, 60)) = 2**n", ["n in Naturals"], {"n": "61"}),
        ("ff(n, 80) = 0", ["n in Naturals"], {"n": "80"}),
        ("ff(n, 8*9) = 0", ["n in Naturals"], {"n": "72"}),
        ("2*floor(n/2) = n", ["n in Naturals", "n > 5"], {"n": "7"}),
        ("Piecewise((0, x == 7/3), (x, True)) = x", [], {"x": "7/3"}),
        ("exp(x) > 1 + x", [], {"x": "0"}),
        ("2**n >= n**2", ["n in Naturals"], {"n": "3"}),
        ("n**2 + n < 10**6", ["n in Naturals"], {"n": "1000"}),
        ("Limit(x**n, n, oo) = 0", ["0 < x <= 1"], {"x": "1"}),
        ("Sum(m[i], (i, 1, k)) > k", ["m[i] in Naturals"], {}),
        ("gamma(x) >= 0.8857", ["x > 0"], {}),
        ("Sum(1/i, (i, 1, n)) < 7", [], {"n": "616"}),
        ("Piecewise((0, t == 3*a + 5), (1, True)) = 1", ["0 < a < 1", "t > 0"], {}),
        ("floor(p[2]) = p[2]", ["p[1] in Integers"], {}),
        ("p[1] <= p[2]", ["p[i + 1] <= p[i]"], {}),
        ("1/beta(n, 1) = Max(n, 1)", ["n in Naturals0"], {"n": "0"}),
        ("1/beta(a - 7*b, 1) = Piecewise((5, a = 7*b), (a - 7*b, True))", ["a > 7*b - 1", "b > 3"], {}),
        ("log(x) < 30", ["x > 0"], {}),
        ("1 + exp(-1000) = 1", [], {}),
        ("Sum(Sum(1/m, (m, 1, j))/j**2, (j, 1, oo)) = zeta(3)", [], {}),
    ],
)
def test_claims_that_fail_only_in_a_corner(statement, given, where):
    result = finetti.check(statement, given, timeout=30)
    assert result.verdict == "refuted"
    assert where.items() <= dict(result.counterexample.point).items()


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("exp(x) >= 1 + x", []),
        ("gamma(x) >= 0.8856", ["x > 0"]),
        ("Sum(x**j*sin(j), (j, 0, oo)) = x*sin(1)/(1 - 2*x*cos(1) + x**2)", ["Abs(x) < 1/2"]),
        ("Sum(1/j, (j, 1, oo)) = oo", []),
        ("Sum(floor((j + 1)/2), (j, 1, n)) = floor((n + 1)**2/4)", []),
        ("Sum(p[i], (i, 1, k))**2 <= k*Sum(p[i]**2, (i, 1, k))", []),
        ("Sum((m[i]/M)**2, (i, 1, k)) <= 1", ["m[i] > 0", "M = Sum(m[i], (i, 1, k))"]),
        ("asin(x) + acos(x) - pi/2 = 0", ["0 < x < 1"]),
    ],
)
def test_true_claims_beyond_the_prover_are_verified(statement, given, backend):
    result = finetti.check(statement, given, digits=25, timeout=30, backend=backend)
    assert result.verdict == "verified"
    assert result.points
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("a[1] < b[1]", "a[i] < b[i]"),
        ("Product(binomial(n[i], m[i]), (i, 1, k)) >= 1", "n[i] in Naturals; m[i] in Naturals0; m[i] <= n[i]"),
        ("Product(n[i] - a, (i, 1, k)) > 0", "n[i] > a"),
        ("Sum(n[i], (i, 1, k)) <= k*N", "n[i] in Naturals; N in Naturals; n[i] <= N"),
        ("Sum(n[i], (i, 1, k)) >= k", "n[i] in Naturals; 1 <= i <= k"),
        ("n[3] >= 3", "n[i] >= i"),
        ("p[5] <= p[1]", "p[i + 1] <= p[i]"),
        ("p[1] < p[9]", "p[i] < p[j]; i < j"),
        ("Sum(p[i]**2, (i, 1, k)) <= 1", "p[i] > 0; Sum(p[i], (i, 1, k)) = 1"),
    ],
)
def test_conditions_on_families_hold_for_every_entry(statement, given):
    result = finetti.check(statement, given, timeout=30)
    assert result.verdict in ("proved", "verified")
    assert len(result.points) > 10


@pytest.mark.parametrize("statement", ["Sum(x**j, (j, 0, oo)) = 1/(1 - x)", "Integral(x**(a - 1), (x, 0, 1)) = 1/a"])
def test_divergence_refutes(statement, backend):
    assert finetti.check(statement, backend=backend, timeout=30).counterexample.lhs == "diverges"


def test_the_values_of_a_counterexample_are_right():
    found = finetti.check("rf(a, n) = a**n", "n in Naturals; a > 0").counterexample
    point = {name: Fraction(value) for name, value in found.point}
    assert (point["n"], Fraction(found.lhs), Fraction(found.rhs)) == (
        2,
        point["a"] * (point["a"] + 1),
        point["a"] ** 2,
    )
    near = finetti.check("exp(pi*sqrt(163)) = 262537412640768744").counterexample
    assert near.lhs.startswith("262537412640768743.99999999999925")


@pytest.mark.parametrize(
    ("statement", "given", "reason"),
    [
        ("log(x*y) = log(x) + log(y)", [], "not real"),
        ("0/0 = 1", [], "no value"),
        ("gamma(-n) = gamma(-n)", ["n in Naturals"], "no value"),
        ("x = 1", ["x**2 = 2"], "no point"),
        ("asin(1/3) < pi/2 - acos(1/3)", [], "strict"),
        ("hyper([1, 1, 1], [], x) = 1", ["x > 0"], "diverges"),
    ],
)
def test_undecided_says_why(statement, given, reason):
    result = finetti.check(statement, given)
    assert result.verdict == "undecided"
    assert reason in result.reason


@pytest.mark.parametrize(
    "given",
    [
        "x > 1; x < 0",
        "0 < x < 1; x in Integers",
        "x**2 < 0",
        "x > 1 - exp(-1); x < 1/2",
        "x < y; y < z; z <= x",
        "1 > 2",
    ],
)
def test_an_empty_domain_is_bad_input(given):
    with pytest.raises(finetti.BadInput, match="no point"):
        finetti.check("x = x", given)


def test_a_clash_between_proof_and_numbers_is_no_verdict(monkeypatch):
    of_another_claim = finetti.check("x = x").certificate
    monkeypatch.setattr(verdicts, "prove", lambda claim, tick, quick: of_another_claim)
    with pytest.raises(finetti.InternalError):
        finetti.check("x = x + 1", timeout=None)  # in this process, which alone has the patch


TRUE = [
    ("Sum(binomial(n, j)*rf(a, j)*rf(b, n - j), (j, 0, n)) = rf(a + b, n)", "a > 0; b > 0"),
    ("gfc(n + 1, k, a) = (n - k*a)*gfc(n, k, a) + a*gfc(n, k - 1, a)", "0 < a < 1; k <= n"),
    (
        "hyper([a, b], [c], x) = (1 - x)**(c - a - b)*hyper([c - a, c - b], [c], x)",
        "a > 0; b > 0; c > 2; 0 < x < 1",
    ),
    ("Integral(s**(a - 1)*(1 - s)**n, (s, 0, 1)) = factorial(n)/rf(a, n + 1)", "a > 1; n in Naturals"),
    ("Sum(x**j/factorial(j), (j, 1, n)) + 1 = exp(x)*uppergamma(n + 1, x)/factorial(n)", "x > 0"),
]


@settings(max_examples=40)
@given(st.sampled_from(TRUE), st.data())
def test_a_mutated_identity_is_refuted(identity, data):
    stated = finetti.claim(*identity)
    mutant = data.draw(st.sampled_from([edit.result for edit in local_edits(stated.rhs, stated.domain.integers())]))
    result = finetti.check((stated.lhs, mutant), stated.domain.conditions, digits=20, timeout=30)
    assert result.verdict == "refuted" or "not real" in result.reason or "no value" in result.reason


@pytest.mark.parametrize(
    ("statement", "given"),
    [
        ("x^2 + y^2 > 0", ""),
        ("x^2 + y^2 + z^2 + w^2 + v^2 > 0", ""),
        ("x + y > 0", "x >= 0, y >= 0"),
        ("x*y < 1", "0 <= x <= 1, 0 <= y <= 1"),
        ("x - y + z < 8", "2 <= x <= 5, 1 <= y <= 3, -4 <= z <= 4"),
        ("(x - 1)^2 + (y - 1)^2 > 0", "x > 0, y > 0"),
        ("mittag_leffler_pdf(s, 1/3, t) = 0", "s <= 0, t >= 0"),
    ],
)
def test_a_failure_at_one_corner_is_found(statement, given):
    assert finetti.check(statement, given or ()).verdict == "refuted"
