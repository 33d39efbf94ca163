import pickle
from concurrent.futures import ThreadPoolExecutor
from decimal import Context, Decimal
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import finetti
import strategies


def test_known_values(known_value, backend):
    found = finetti.evaluate(known_value["expr"], known_value["at"], 40, backend=backend, timeout=300)
    assert Decimal(found.text) == Context(prec=40).create_decimal(known_value["value"])
    assert backend in ("auto", found.backend)


@settings(max_examples=150)
@given(strategies.evaluable(), strategies.points, st.integers(1, 40))
def test_precisions_and_back_ends_agree(written, point, digits):
    try:
        fine = finetti.evaluator(written, list(point), digits + 40, backend="arb").detailed(**point)
    except finetti.OutOfReach:
        assume(False)
    exact = Decimal(fine.text)
    for backend in ("arb", "mpmath"):
        coarse = Decimal(finetti.evaluator(written, list(point), digits, backend=backend).detailed(**point).text)
        assert abs(Fraction(coarse) - Fraction(exact)) <= Fraction(10) ** (exact.adjusted() - digits + 1) * Fraction(
            5000001, 10**7
        )


@given(st.fractions(), st.integers(-400, 400), st.integers(1, 30))
def test_decimals_are_correctly_rounded(x, exponent, digits):
    x *= Fraction(10) ** exponent
    expected = Context(prec=digits).divide(Decimal(x.numerator), Decimal(x.denominator))
    assert Decimal(finetti.evaluator("x", "x", digits).detailed(x).text) == expected


def test_global_precision_is_left_alone():
    with mpmath.workdps(7):
        before = flint.ctx.prec
        values = [finetti.evaluator("gamma(1/3)", digits=60, backend=b)() for b in ("arb", "mpmath")]
        assert (mpmath.mp.dps, flint.ctx.prec) == (7, before)
    with mpmath.workdps(80):
        assert all(type(v) is mpmath.mpf and abs(v / mpmath.gamma(mpmath.mpf(1) / 3) - 1) < 1e-60 for v in values)


def test_threads_do_not_disturb_each_other(agrees):
    def work(digits):
        return finetti.evaluator("Sum(gamma(j/3), (j, 1, 3))", digits=digits, backend=("arb", "mpmath")[digits % 2])()

    with ThreadPoolExecutor(8) as pool:
        results = dict(zip(range(10, 200, 3), pool.map(work, range(10, 200, 3)), strict=True))
    assert all(agrees(value, "gamma(1/3) + gamma(2/3) + 1", digits) for digits, value in results.items())


def test_zero_is_recognised_or_bounded():
    assert finetti.evaluate("gamma(x)*gamma(x + 1/2) - 2**(1 - 2*x)*sqrt(pi)*gamma(2*x)", {"x": "3/2"}).text == "0"
    with pytest.raises(finetti.NearZero, match="smaller than 1e-") as caught:
        finetti.evaluate("asin(1/3) + acos(1/3) - pi/2")
    assert Decimal(caught.value.bound) < Decimal("1e-100")
    assert finetti.evaluate("sin(1)**2 + cos(1)**2 - 1 + exp(-1000)", digits=5).text == "5.0760e-435"


def test_every_kind_of_number_is_exact():
    f = finetti.evaluator("10*x - 1", ["x"])
    tenths = [
        "1/10",
        "0.1",
        0.1,
        np.float32(0.1),
        Fraction(1, 10),
        Decimal("0.1"),
        sympy.Rational(1, 10),
        sympy.Float(0.1),
    ]
    assert [f(x) for x in tenths] == [0] * len(tenths)
    assert f(mpmath.mpf(0.5)) == f(x=np.int64(1) / 2) == 4


def test_an_irrational_argument_is_computed_as_precisely_as_needed(agrees):
    assert agrees(finetti.evaluator("Integral(1/sqrt(x - t), (t, 0, x))", ["x"])("pi"), "2*sqrt(pi)", 30)


def test_broadcasting():
    f = finetti.evaluator("binomial(n, k)*x", "n k x")
    table = f(np.arange(4)[:, None], [0, 1, 2], "1/2")
    assert table.shape == (4, 3)
    assert (2 * table).astype(int).tolist() == [[1, 0, 0], [1, 1, 0], [1, 2, 1], [1, 3, 3]]
    assert f([10**30 + 1], 1, np.array([1.0]))[0] == 10**30 + 1
    with pytest.raises(finetti.BadInput, match="broadcast"):
        f([1, 2], [1, 2, 3], 1)


def test_a_family_takes_a_list():
    f = finetti.evaluator("Product(factorial(n[i]), (i, 1, k))", ["n", "k"])
    assert f([3, 2, 4], 3) == f("3,2,4", 3) == 288
    with pytest.raises(finetti.Undefined, match="entries 1 to 3"):
        f([3, 2, 4], 4)


@pytest.mark.parametrize("order", [0, -2])
def test_an_incomplete_gamma_that_sympy_has_rewritten(order, agrees):
    x = sympy.Symbol("x")
    rewritten = sympy.uppergamma(order, x)
    assert agrees(finetti.evaluator(rewritten, [x])("1/3"), rewritten.subs(x, sympy.Rational(1, 3)), 30)


def test_sympy_input_and_pickling():
    x = sympy.Symbol("x", positive=True)
    f = pickle.loads(pickle.dumps(finetti.evaluator(finetti.gfc(3, 2, x) + x, [x], digits=20)))
    assert f("1/2") == 0.875
    assert pickle.loads(pickle.dumps(f.detailed("1/2"))).value == 0.875


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: finetti.evaluator("x + y", ["x"]),
        lambda: finetti.evaluator("x", ["x"])(1, 2),
        lambda: finetti.evaluator("x", ["x"])("y"),
        lambda: finetti.evaluator("x", ["x"])(float("inf")),
        lambda: finetti.evaluator("x", ["x", "x"]),
        lambda: finetti.evaluator("pi", ["pi"]),
        lambda: finetti.evaluator("1", digits=0),
        lambda: finetti.evaluator("1", backend="float"),
    ],
)
def test_bad_input(attempt):
    with pytest.raises(finetti.BadInput):
        attempt()


def test_the_deepest_formula_allowed_compiles():
    assert finetti.evaluate("1 + (" * 60 + "1" + ")" * 60).exact == "61"
    assert finetti.evaluate("+".join(["x"] * 5000), {"x": 1}).exact == "5000"


@pytest.mark.parametrize(("side", "rounded"), [("+", "0.13"), ("-", "0.12")])
def test_a_value_just_beside_a_rounding_boundary(side, rounded):
    f = finetti.evaluator(f"sin(x)^2/8 + cos(x)^2/8 {side} exp(-60)", ["x"], digits=2)
    assert f.detailed(1).text == rounded


def test_a_format_shows_only_known_digits():
    value = finetti.evaluator("0.1234499", digits=5).detailed()
    assert (f"{value}", f"{value:.4f}", f"{value:.2e}", f"{value:.1%}") == ("0.12345", "0.1234", "1.23e-1", "12.3%")
    with pytest.raises(finetti.BadInput, match="more digits"):
        f"{value:.6f}"


def test_a_greek_name_serves_wherever_its_spelling_does():
    α = sympy.Symbol("α")
    assert finetti.evaluator(α + 1, [α])(α=2) == 3
    assert finetti.latex(α + 1, notation={"α": "a"}) == "a + 1"
