import doctest
import pickle

import pytest
import sympy
from sympy import Integral, Rational, S, Sum

import finetti
from finetti.symbolic.formula.derivative import by_rules
from finetti.symbolic.special import ngg as ngg_module
from finetti.symbolic.special import wright as wright_module
from finetti.symbolic.special.ngg import ngg_weight
from finetti.symbolic.special.wright import mittag_leffler, mittag_leffler_pdf, stable_pdf, wright

x, third = sympy.Symbol("x", real=True), Rational(1, 3)
STABLE, TILTED = stable_pdf(x, third), mittag_leffler_pdf(x, third, Rational(3, 2))
SERIES, WRIGHT, WEIGHT = mittag_leffler(2 * third, x), wright(-third, 2, x), ngg_weight(4, 2, third, x)
ALL = [STABLE, TILTED, SERIES, WRIGHT, WEIGHT]


def at(expression, point="3/4", digits=15):
    return finetti.evaluator(expression, ["x"], digits)(point)


@pytest.mark.parametrize(
    ("function", "target"),
    [
        *((STABLE, target) for target in (wright, mittag_leffler_pdf, Sum, Integral)),
        *((TILTED, target) for target in (wright, stable_pdf, Sum, Integral)),
        *((SERIES, Sum), (SERIES, Integral), (WRIGHT, Sum), (WEIGHT, Sum), (WEIGHT, Integral)),
    ],
    ids=str,
)
def test_a_rewriting_keeps_the_value(function, target):
    rewritten = function.rewrite(target)
    assert rewritten.has(target)
    assert not rewritten.has(function.func)
    assert abs(at(rewritten) / at(function) - 1) < 1e-14
    assert function not in (STABLE, TILTED) or at(rewritten, -1) == 0


@pytest.mark.parametrize("function", ALL, ids=str)
def test_derivatives_match_a_difference_quotient(function):
    step = Rational(1, 10**12)
    quotient = at((function.subs(x, x + step) - function.subs(x, x - step)) / (2 * step))
    assert abs(at(function.diff(x)) / quotient - 1) < 1e-14
    if function != SERIES:
        assert abs(at(by_rules(finetti.formula(f"Derivative({function}, x)"))) / quotient - 1) < 1e-14


@pytest.mark.parametrize(
    "written",
    [
        *("stable_pdf(3, 1/2)", "mittag_leffler_pdf(3, 1/2, 1/3)", "mittag_leffler_pdf(0, 1/3, 0)"),
        *("mittag_leffler(1/2, -3)", "mittag_leffler(1, 3)", "mittag_leffler(2, 3)", "mittag_leffler(2, -3)"),
        *("wright(-1/2, 0, 3)", "wright(-1/2, 1/2, 3)", "wright(-1/2, 1, 3)", "wright(0, 1/3, 3)", "wright(2, 1/3, 0)"),
        *("ngg_weight(1, 1, 1/3, 2)", "ngg_weight(5, 2, 1/3, 0)"),
    ],
)
def test_special_values(written):
    reduced = finetti.formula(written).doit()
    assert not reduced.has(*(function.func for function in ALL))
    assert abs(reduced.evalf(20) / at(written) - 1) < 1e-14


@pytest.mark.parametrize("function", ALL, ids=str)
def test_a_function_survives_pickling_and_evalf_guesses_nothing(function):
    assert pickle.loads(pickle.dumps(function)) == function
    assert function.subs(x, 0.75).evalf().func == function.func


def test_latex():
    assert [sympy.latex(function).replace(" ", "") for function in ALL] == [
        "f_{1/3}(x)",
        "g_{1/3,3/2}(x)",
        "E_{2/3}(x)",
        "W_{-1/3,2}(x)",
        "V_{4,2}(1/3,x)",
    ]


def test_signs_are_claimed_only_where_they_hold():
    p = sympy.Symbol("p", positive=True)
    assert [function.subs(x, p).is_positive for function in ALL] == [True, True, True, None, True]
    assert [function.is_positive for function in ALL] == [None, None, True, None, None]
    assert mittag_leffler(Rational(3, 2), x).is_positive is None


def test_the_recurrence_of_the_weights():
    assert abs(at(WEIGHT.recurrence()) / at(WEIGHT) - 1) < 1e-14


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        (stable_pdf, (x, 1)),
        (mittag_leffler_pdf, (x, third, -third)),
        (mittag_leffler, (0, x)),
        (wright, (-1, 0, x)),
        (ngg_weight, (S.Half, 1, third, x)),
        (ngg_weight, (2, 0, third, 0)),
    ],
)
def test_parameters_outside_the_domain_are_refused(function, arguments):
    with pytest.raises(ValueError, match="needs"):
        function(*arguments)


@pytest.mark.parametrize("module", [ngg_module, wright_module])
def test_docstrings(module):
    found = doctest.testmod(module)
    assert found.attempted
    assert not found.failed


def test_a_higher_derivative_of_mittag_leffler_at_0(agrees):
    t = sympy.Symbol("t")
    second = finetti.mittag_leffler(sympy.Rational(1, 3), t).diff(t, 2)
    assert agrees(finetti.evaluate(second, {"t": 0}, 15).value, "2/gamma(5/3)", 14)
