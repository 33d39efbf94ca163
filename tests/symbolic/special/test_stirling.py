from fractions import Fraction
from math import comb, factorial, prod

import pytest
import sympy
from sympy.functions.combinatorial.numbers import stirling

import finetti
from finetti import gfc, gstirling, stirling1, stirling2

a = sympy.Symbol("a")
n, k = sympy.symbols("n k", integer=True, positive=True)


def by_definition(n, k, alpha):
    rising = (prod(-i * alpha + m for m in range(n)) for i in range(k + 1))
    return sum((-1) ** i * comb(k, i) * Fraction(r) for i, r in enumerate(rising)) / factorial(k)


@pytest.mark.parametrize("alpha", [Fraction(1, 3), Fraction(-7, 2), Fraction(1), Fraction(-1)])
def test_values_in_sympy_and_in_the_evaluator(alpha):
    f = finetti.evaluator("gfc(n, k, a)", "n k a")
    for row in range(8):
        for column in range(10):
            expected = by_definition(row, column, alpha)
            assert gfc(row, column, sympy.S(alpha)) == expected == Fraction(f.detailed(row, column, alpha).exact)
            assert gstirling(row, column, sympy.S(alpha)) * alpha**column == expected


@pytest.mark.parametrize(("row", "column"), [(450, 3), (450, 200), (450, 440)])
def test_large_rows_by_each_method(row, column, agrees):
    expected = by_definition(row, column, Fraction(2, 3))
    assert agrees(finetti.evaluator("gfc(n, k, 2/3)", "n k", 40)(row, column), sympy.Rational(expected), 40)


def test_an_irrational_parameter(backend, agrees):
    expected = gfc(9, 4, a).rewrite(sympy.Sum).doit().subs(a, sympy.sqrt(2))
    assert agrees(finetti.evaluate("gfc(9, 4, sqrt(2))", backend=backend).value, expected, 30)


def test_stirling_numbers():
    f = finetti.evaluator("stirling1(n, k) + 10**9*stirling2(n, k)", "n k")
    for row in range(9):
        for column in range(10):
            first, second = stirling(row, column, kind=1), stirling(row, column)
            assert (stirling1(row, column), gstirling(row, column, 0), stirling2(row, column)) == (
                first,
                first,
                second,
            )
            assert f(row, column) == first + 10**9 * second


@pytest.mark.parametrize("function", [gfc, gstirling, lambda n, k, _: stirling1(n, k), lambda n, k, _: stirling2(n, k)])
def test_special_values_and_recurrences_agree_with_the_table(function):
    third = sympy.Rational(1, 3)
    for row, column in [(n, 0), (n, 1), (n, n), (n + 1, n), (n, n + 2)]:
        special = function(row, column, a)
        assert not special.has(gfc, gstirling, stirling1, stirling2)
        assert special.subs({n: 6, a: third}) == function(row.subs(n, 6), sympy.S(column).subs(n, 6), third)
    general = function(n + 1, k, a)
    for form in (general.recurrence(), sympy.expand_func(general)):
        assert form != general
        assert form.subs({n: 6, k: 3, a: third}) == function(7, 3, third)


def test_polynomial_and_lah_forms():
    assert sympy.expand_func(gstirling(4, 2, a)) == (a - 1) * (7 * a - 11)
    assert gstirling(n, k, -1).subs({n: 5, k: 2}) == 240
    assert sympy.latex(gfc(n, k, a)) == r"\mathcal{C}(n, k; a)"
