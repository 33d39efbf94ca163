import pickle
import subprocess
import sys
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import finetti
import strategies
from finetti import BadInput, formula


@given(strategies.printable())
def test_text_and_pickles_read_back_as_the_same_formula(written):
    parsed = formula(written)
    assert formula(str(parsed)) == parsed == pickle.loads(pickle.dumps(parsed))


@given(st.text(alphabet="xn1.e+-*/^(),[]=<' Sumhyper!α", max_size=25))
def test_any_text_is_read_or_refused_cleanly(written):
    try:
        parsed = formula(written)
    except BadInput:
        return
    assert formula(str(parsed)) == parsed


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("-2**2", -4), ("2^3^2", 512), ("2**-1", "1/2"), ("12/2/3", 2), ("12/2*3", 18), ("1 - 2 - 3", -4),
        ("2*-3", -6), ("0.1 + 0.2", "3/10"), ("1e-3", "1/1000"), (".5", "1/2"), ("0**0", 1), ("2 × 3 − 1", 5),
        ("1 + -3*2 - -2^2", -1),
        ("Sum(i*j, (j, 1, i), (i, 1, 3))", 25), ("Piecewise((1, (1 < 2) & (3 < 2)), (5, True))", 5),
    ],
)  # fmt: skip
def test_precedence_and_literals(written, value):
    assert Fraction(finetti.evaluate(written).exact) == Fraction(value)


def test_names_that_sympy_reserves_are_symbols():
    names = {symbol.name for symbol in formula("beta + gamma + lambda + N + S + I + E + pi + θ + Λ").free_symbols}
    assert names == {"beta", "gamma", "lambda", "N", "S", "I", "E", "theta", "Lambda"}


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("2x", r"operator is missing.*column 2"), ("(a + b", "not closed"), ("n!", "factorial"), ("", "empty"),
        ("besselj(0, x)", "besselj"), ("Gamma(x)", "did you mean gamma"), ("a(b + c)", r"write a\*"),
        ("gamma(x, y)", "takes 1 argument"), ("Sum(j, j, 0, n)", "variable, lower, upper"), ("1,5", "decimal"),
        ("x§", "unexpected"), (r"\frac{a}", "LaTeX"), ("1e999999999", "exponent"), ("x + (y < 1)", "condition"),
        ("exp(" * 500 + "x" + ")" * 500, "nested"), ("x" + "/x" * 3000, "nested"), ("x + " * 30000, "limit"),
        ("x +- 3", "either sign"), ("Sum(1, (pi, 0, 1))", "variable"), ("hyper(a, [b], x)", "list"),
    ],
    ids=lambda value: value[:20],
)  # fmt: skip
def test_bad_text_is_refused_with_its_cause(written, message):
    with pytest.raises(BadInput, match=message):
        formula(written)


def test_text_is_never_executed(tmp_path):
    target = tmp_path / "made"
    for attempt in (f"__import__('os').mkdir('{target}')", f"open('{target}', 'w')", "x.__class__"):
        with pytest.raises(BadInput):
            finetti.evaluate(attempt)
    name = sympy.Symbol(f"open('{target}', 'w')")
    assert finetti.evaluator(name + 1, [name])(2) == 3
    assert not target.exists()


def test_a_claim_survives_substitution_and_another_process():
    stated = finetti.claim("hyper([-n, b], [-n], x) + x/x = 1 + Sum(rf(b, j)*x**j/factorial(j), (j, 0, n))", "x > 0")
    echo = "import pickle, sys; sys.stdout.buffer.write(pickle.dumps(pickle.load(sys.stdin.buffer).subs({'n': 3})))"
    back = pickle.loads(subprocess.check_output([sys.executable, "-c", echo], input=pickle.dumps(stated)))
    assert str(back.lhs) == "hyper([-3, b], [-3], x) + x/x"
    assert str(stated.lhs.subs("b", "x")) == "hyper([-n, x], [-n], x) + x/x"
    assert finetti.check(back).verdict == "proved"


def test_substitution_does_not_capture():
    for changed in (
        formula("Sum(a*j, (j, 1, 3))").subs("a", "j"),
        finetti.claim("Sum(a*j, (j, 1, 3)) = 0").subs({"a": "j"}).lhs,
    ):
        assert finetti.evaluate(changed, {"j": 10}).exact == "60"
    assert finetti.evaluate(formula("Derivative(x**3, x)").subs("x", 2)).exact == "12"


def test_sympy_objects_are_read_like_text():
    a, x, j, n = sympy.symbols("a x j n")
    p = sympy.IndexedBase("p")
    pairs = [
        (n - j, "n - j"),
        (-a / (2 * x), "-a/(2*x)"),
        (sympy.sqrt(x) * 0.1, "0.1*sqrt(x)"),
        (sympy.Sum(p[j], (j, 1, n)), "Sum(p[j], (j, 1, n))"),
        (sympy.Piecewise((1, x < 0), (2, True)), "Piecewise((1, x < 0), (2, True))"),
        (sympy.Limit(sympy.rf(a, n), n, sympy.oo), "Limit(rf(a, n), n, oo)"),
        (finetti.hyper([-n, a], [-n], x), "hyper([-n, a], [-n], x)"),
    ]
    assert [str(formula(theirs)) for theirs, _ in pairs] == [ours for _, ours in pairs]
    assert formula("x/x + gamma(3)").doit() == 3


@pytest.mark.parametrize(
    "thing",
    [sympy.I, sympy.Function("f")(1), sympy.besselj(0, sympy.Symbol("x")), float("nan"), True, None,
     sympy.Symbol("x") + sympy.Symbol("x", positive=True), sympy.Integral(sympy.Symbol("x"))],
    ids=str,
)  # fmt: skip
def test_what_is_no_real_formula_is_refused(thing):
    with pytest.raises(BadInput):
        formula(thing)


def test_a_constant_integral_in_a_sum_is_not_computed_on_the_way_in():
    u = sympy.Symbol("u")
    assert (
        str(finetti.formula(sympy.Integral(sympy.floor(2 * u), (u, 0, 1)) + 1)) == "1 + Integral(floor(2*u), (u, 0, 1))"
    )
