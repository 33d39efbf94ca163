import pickle
from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod

import pytest
import sympy

import finetti
from finetti import BadInput, OutOfReach, exchangeability_conditions, loglinear, toric

CUBIC = toric([[3, 2, 1, 0], [0, 1, 2, 3]]), [(1, -2, 1, 0), (0, 1, -2, 1), (1, -1, -1, 1)]


@pytest.mark.parametrize(
    ("formula", "levels", "kept", "count"),
    [
        ("A + B", (3, 4), [(0,), (1,)], 18),
        ("A*C + B*C", (2, 3, 2), [(0, 2), (1, 2)], 6),
        ("(A + B + C)^2", (3, 3, 2), [(0, 1), (0, 2), (1, 2)], 15),
    ],
)
def test_both_sides_of_a_condition_have_the_same_margins(formula, levels, kept, count):
    def margins(cells):
        return [Counter(tuple(cell[axis] for axis in axes) for cell in cells) for axes in kept]

    conditions = exchangeability_conditions(loglinear(formula, levels))
    assert len(conditions) == len(set(conditions)) == count
    assert all(margins(c.left) == margins(c.right) and not set(c.left) & set(c.right) for c in conditions)


def test_an_entry_beyond_one_repeats_its_cell():
    conditions = exchangeability_conditions(*CUBIC)
    assert str(conditions).splitlines()[0] == "P(1, 3, ...) = P(2, 2, ...), so p_1*p_3 = p_2**2"
    assert conditions[0].right == ((1,), (1,))


@pytest.mark.parametrize(
    "stated",
    [
        CUBIC,
        (toric([[1, 1, 1], [-1, 0, 2]]), [(2, -3, 1)]),
        (loglinear("quasi-symmetry", (3, 3)),),
        (loglinear("quasi-independence", (3, 3)),),
        (loglinear("A", (1, 2)),),
    ],
    ids=lambda stated: repr(stated[0]),
)
def test_the_parametrisation_is_proved_to_satisfy_the_relations(stated):
    assert {finetti.check(claim).verdict for claim in exchangeability_conditions(*stated).claims()} == {"proved"}


def test_the_relation_of_a_smaller_model_is_refuted():
    relation = exchangeability_conditions(loglinear("A*C + B*C", (2, 2, 2)))[0].relation()
    larger = exchangeability_conditions(loglinear("(A + B + C)^2", (2, 2, 2)))
    assert finetti.check(larger.parametrised(relation)).verdict == "refuted"


def test_the_parametrisation_has_the_dimension_of_the_model_and_its_zeros():
    monomials = exchangeability_conditions(loglinear("A + B", (3, 3), zeros=[(0, 0)])).parametrisation("a")
    table = sympy.Matrix([*monomials.values()])
    parameters = sorted(table.free_symbols, key=str)
    assert monomials[sympy.Symbol("a_11")] == 0
    assert table.jacobian(parameters).subs(dict.fromkeys(parameters, 2)).rank() == 3 + 3 - 1


def test_conditions_are_printed_typeset_and_pickled(tmp_path, typeset):
    conditions = exchangeability_conditions(loglinear("A + B", (2, 10)))
    assert pickle.loads(pickle.dumps(conditions)) == conditions
    assert repr(conditions).endswith("and 33 more")
    assert len(str(conditions).splitlines()) == 45
    few = finetti.latex(exchangeability_conditions(conditions.model, [[[1, *[0] * 8, -1], [-1, *[0] * 8, 1]]]))
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath}}\begin{{document}}\[{few}\]\end{{document}}"
    )
    assert "P(1.1,2.10,...)=P(1.10,2.1,...)" in "".join(typeset(tmp_path / "a.tex").split())


def test_what_gives_no_conditions_is_refused():
    square = loglinear("A + B", (2, 2))
    with pytest.raises(BadInput, match=r"do not fix the sample size.*row of ones"):
        exchangeability_conditions([[1, 2, 3]])
    with pytest.raises(BadInput, match="move 2 changes the sufficient statistics"):
        exchangeability_conditions(square, [(1, -1, -1, 1), (1, -1, 0, 0)])
    with pytest.raises(BadInput, match=r"entry 1 of move 1 is 0\.5"):
        exchangeability_conditions(square, [(0.5, -0.5, -0.5, 0.5)])
    with pytest.raises(BadInput, match="move 1 must have 2 x 2 cells"):
        exchangeability_conditions(square, (1, -1, -1, 1))
    with pytest.raises(OutOfReach, match="observations"):
        exchangeability_conditions(square, [(10**9, -(10**9), -(10**9), 10**9)])
    with pytest.raises(OutOfReach, match="too many"):
        exchangeability_conditions(loglinear("A + B", (100, 100)))


def test_a_dirichlet_law_is_an_urn_and_a_mixture_an_average():
    weights, table = [Fraction(1, 2), 0, 2], [Fraction(1, 6), Fraction(1, 3), Fraction(1, 2)]
    urn = finetti.ExchangeableLaw.dirichlet(weights)
    mixed = pickle.loads(pickle.dumps(finetti.ExchangeableLaw.mixture([(0.25, urn), ("3/4", table)])))
    for cells in product(range(3), repeat=3):
        drawn = prod(Fraction(weights[c] + cells[:n].count(c)) / (sum(weights) + n) for n, c in enumerate(cells))
        assert urn(*cells) == drawn
        assert mixed(*cells) == drawn / 4 + 3 * prod(table[cell] for cell in cells) / 4
    with pytest.raises(BadInput, match="levels count from 0"):
        urn(3)
