from dataclasses import replace
from pathlib import Path

import pytest
import sympy

import finetti
from finetti.symbolic.proof import steps, storage, table
from finetti.symbolic.proof.certificate import accepts
from finetti.symbolic.proof.exclusions import exclusions
from finetti.symbolic.search.prover import prove

INDEX, WEIGHTS = "0 < a < 1", "n in Naturals; k in Naturals; k <= n; 0 < a < 1; b > 0"


def V(n, k):
    return f"ngg_weight({n}, {k}, a, b)"


def proof(statement, domain=()):
    return prove(finetti.claim(statement, domain), lambda: None)


# Each is true with the first filling of its gap, and false with the second.
TWINS = [
    ("Integral(exp(-t*x)*stable_pdf(x, a), (x, 0, oo)) = exp(-{})", f"{INDEX}; t >= 0", "t^a", "t*a"),
    ("Integral(3*x^p*stable_pdf(x, a), (x, {}, oo)) = 3*gamma(1 - p/a)/gamma(1 - p)", f"{INDEX}; p < a", "0", "1"),
    (
        "Integral(s*mittag_leffler_pdf(s, a, t), (s, 0, oo)) = gamma(t + 1)*(t/a + 1)/gamma(t + {} + 1)",
        f"{INDEX}; t > -a",
        "a",
        "1",
    ),
    ("Integral(exp(z*s)*mittag_leffler_pdf(s, a, {}), (s, 0, oo)) = mittag_leffler(a, z)", INDEX, "0", "1"),
    ("Integral(exp(-t)*mittag_leffler(a, -t^{}), (t, 0, oo)) = 1/2", INDEX, "a", "2"),
    (
        "Integral(t^(n - 1)*exp(-w - t)*wright(a, 0, w*t^a), (t, 0, oo)) = Sum(gfc(n, k, -a)*({})^k, (k, 1, n))",
        "n in Naturals; a > 0; w > 0",
        "-w",
        "w",
    ),
    ("Sum(y^j/(factorial(j)*gamma(a*j + t)), (j, {}, oo)) = wright(a, t, y)", "a > 0; t > 0", "0", "1"),
    (
        V("n", "k") + " = exp(b)*a^{}/gamma(n)*Integral(w^(k - 1)*(1 - (b/w)^(1/a))^(n - 1)*exp(-w), (w, b, oo))",
        WEIGHTS,
        "(k - 1)",
        "k",
    ),
    (f"({V('n + 1', 'k + 1')} + (n - {{}})*{V('n + 1', 'k')})/{V('n', 'k')} = 1", WEIGHTS, "k*a", "a"),
    (f"{V('n + 1', 'k + 1')}/{V('n', 'k')} {{}} 1", WEIGHTS, "<", ">"),
    (f"Sum({V(4, 'k')}*gstirling(4, k, a), (k, 1, {{}})) = 1", f"{INDEX}; b > 0", "4", "3"),
    (f"{V(1, '{}')} = 1", f"{INDEX}; b > 0", "1", "2"),
    ("a*y*wright(a, a + t, y) = wright(a, t - 1, y) + ({})*wright(a, t, y)", "a > -1", "1 - t", "t - 1"),
    ("mittag_leffler_pdf(s, a, {}) = s^(-1/a - 1)*stable_pdf(s^(-1/a), a)/a", f"{INDEX}; s > 0", "0", "a"),
    ("stable_pdf(x, 1/2) = exp(-1/({}*x))/(2*sqrt(pi)*x^(3/2))", "x > 0", "4", "2"),
    ("mittag_leffler(1/2, z) = exp(z^2)*erfc({})", "", "-z", "z"),
    ("wright(-1/2, {}, y) = erfc(-y/2)", "", "1", "1/2"),
    ("x*Derivative(stable_pdf(x, a), x) = wright(-a, {}, -x^(-a))/x", f"{INDEX}; x > 0", "-1", "0"),
]


@pytest.mark.parametrize(("statement", "domain", "right", "wrong"), TWINS)
def test_an_identity_is_proved_and_its_twin_is_not(statement, domain, right, wrong):
    stated = finetti.claim(statement.format(right), domain or ())
    assert accepts(*storage.from_data(storage.as_data(stated, prove(stated, lambda: None))))
    assert not proof(statement.format(wrong), domain or ())


@pytest.mark.parametrize(
    ("statement", "enough", "too_little"),
    [
        ("stable_pdf(x, a) > 0", f"{INDEX}; x > 0", f"{INDEX}; x >= 0"),
        ("stable_pdf(x, a) = 0", f"{INDEX}; x <= 0", "a > 0; x <= 0"),
        ("mittag_leffler_pdf(x, a, t) > 0", f"{INDEX}; x > 0; t > -a", f"{INDEX}; x > 0; t > -1"),
        ("mittag_leffler_pdf(0, a, t) = 0", f"{INDEX}; t > 0", f"{INDEX}; t >= 0"),
        ("mittag_leffler(a, z) > 0", INDEX, "0 < a < 2"),
        ("wright(a, t, y) > 0", "a > 0; t > 0; y > 0", "a > 0; t > -1; y > 0"),
        ("wright(a, t, y) > 0", "-1 < a < 0; t > 0; y < 0", "-1 < a < 0; t > 0; y > 0"),
        ("gamma(t + 1) > 0", "t > -1", "t > -2"),
        ("t*gamma(t) > 0", "-1 < t < 0", "-2 < t < -1"),
        (
            "Integral(x^p*stable_pdf(x, a), (x, 0, oo)) = gamma(1 - p/a)/gamma(1 - p)",
            f"{INDEX}; p < a",
            f"{INDEX}; p < 1",
        ),
        ("Integral(exp(-t)*mittag_leffler(a, x*t^a), (t, 0, oo)) = 1/(1 - x)", f"{INDEX}; x < 1", f"{INDEX}; x < 2"),
    ],
)
def test_side_conditions_are_needed(statement, enough, too_little):
    assert proof(statement, enough)
    assert not proof(statement, too_little)


def test_a_ratio_of_weights_or_densities_always_has_a_value():
    def excluded(written, domain):
        return exclusions(finetti.claim(f"1/{written} = 1/{written}", domain), lambda: None)

    assert not excluded(f"({V('n + 1', 'k + 1')}*{V('n', 'k')})", WEIGHTS)
    assert not excluded("mittag_leffler_pdf(s, a, t)", f"{INDEX}; s > 0; t > -a")
    assert excluded("wright(a, 1, y)", "a > 0")


def test_a_lookup_is_checked():
    stated = finetti.claim("Integral(exp(-2*x)*stable_pdf(x, a), (x, 0, oo)) = exp(-2^a)", INDEX)
    good = prove(stated, lambda: None)
    assert isinstance(good.step, steps.Lookup)
    (b, _), c = good.step.values
    for change in ({"multiplier": sympy.S(2)}, {"values": ((b, sympy.S(3)), c)}, {"name": "Frullani's integral"}):
        assert not accepts(stated, replace(good, step=replace(good.step, **change)))
    other = finetti.claim("Integral(exp(-2*x)*stable_pdf(2*x, a), (x, 0, oo)) = exp(-2^a)", INDEX)
    assert not accepts(other, replace(good, step=replace(good.step, node=other.lhs)))


@pytest.mark.parametrize("name", table.TRANSFORMS)
def test_each_transform_holds_numerically_and_is_in_the_docs(name):
    fact = table.fact(name)
    a = "3" if "Wright" in name or "tilted" in name else "3/4"
    points = [
        {"a": a, "b": "3/2", "c": "2/5", "d": "-1/5", "x": "3/4", "n": "4", "k": "2"},
        {"a": "1", "b": "2/3", "c": "1/4", "d": "7/2", "x": "-1/3", "n": "1", "k": "-1"},
    ]
    for point in points:
        left, right = (finetti.evaluator(side, list(point), 12)(**point) for side in (fact.lhs, fact.rhs))
        assert abs(left / right - 1) < 1e-11
    statement, given = table.TRANSFORMS[name]
    assert f"`{statement}` | `{given}`" in (Path(__file__).parents[3] / "docs" / "proving.md").read_text(
        encoding="utf-8"
    )
