import numpy as np
import pytest
import sympy

import finetti


@pytest.mark.parametrize(
    "formula", ["A*B + A*C + B*C", "(A + B + C)^2", "~ .^2", "[AB][AC][BC]", "[A,B] [A,C] [B,C]", "a:b + C*(A + B) + A"]
)
def test_ways_to_write_a_model(formula):
    assert finetti.loglinear(formula, (3, 3, 2)) == finetti.loglinear([(0, 1), (1, 2), (2, 0), (1,)], (3, 3, 2))


def test_named_variables():
    model = finetti.loglinear("Hair colour*Sex + `a-b`", {"Hair colour": 2, "Sex": 2, "a-b": 3})
    assert model.facets == ((0, 1), (2,))


@pytest.mark.parametrize(
    ("formula", "levels", "zeros", "df"),
    [
        ("independence", (4, 5), (), 12),
        (".^2", (3, 4, 5), (), 24),
        ("1", (2, 2), (), 3),
        ("quasi-independence", (5, 5), (), 11),
        ("A + B", (3, 3), [(0, 0)], 3),
        ("symmetry", (4, 4), (), 6),
        ("quasi-symmetry", (4, 4), (), 3),
    ],
)
def test_degrees_of_freedom(formula, levels, zeros, df):
    model = finetti.loglinear(formula, levels, zeros)
    assert model.df == df == len(model.design_matrix.nullspace())


def test_sufficient_statistics_are_margins():
    table = np.arange(24).reshape(2, 3, 4)
    found = finetti.loglinear("A*B + C", table.shape).sufficient_statistics(table)
    assert found == (*table.sum(2).ravel(), *table.sum((0, 1)))
    a, b, c = sympy.symbols("a b c")
    assert finetti.toric([[1, 1, 1], [0, 1, 2]]).sufficient_statistics([a, b, c]) == (a + b + c, b + 2 * c)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: finetti.loglinear("A * D", (2, 2)), "'D' at character 5"),
        (lambda: finetti.loglinear("A +", (2, 2)), "its end"),
        (lambda: finetti.loglinear("(A + B", (2, 2)), r"\) is expected"),
        (lambda: finetti.loglinear("A - B", (2, 2)), "'-' at character 3"),
        (lambda: finetti.loglinear(5, (2, 2)), "formula"),
        (lambda: finetti.loglinear("symmetry", (2, 3)), "square"),
        (lambda: finetti.loglinear("A", (0, 2)), "positive"),
        (lambda: finetti.loglinear("A", (10**6, 10**6)), "at most"),
        (lambda: finetti.loglinear("A", (2, 2), [(2, 0)]), "not a cell"),
        (lambda: finetti.loglinear("A", (2, 2), None), "list of cells"),
        (lambda: finetti.loglinear("A", (2, 2), np.eye(2, dtype=int)), "mask"),
        (lambda: finetti.toric([[1, 2], [3]]), "row 2"),
        (lambda: finetti.toric([[1, 2.5]]), "row 1, column 2"),
        (lambda: finetti.toric([[1, 2, 3]], (2, 2)), "4 cells"),
        (lambda: finetti.loglinear("A", (2, 2)).sufficient_statistics([[1, 2], [3]]), "2 x 2"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(finetti.BadInput, match=message):
        make()
