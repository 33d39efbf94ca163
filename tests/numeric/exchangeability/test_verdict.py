import pickle
import random
from collections import defaultdict
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import factorial, perm, prod

import pytest
import sympy

from finetti import BadInput, ExchangeableLaw, exchangeability_conditions, loglinear, partially_exchangeable

SQUARE, WIDE = loglinear("A + B", (2, 2)), loglinear("A + B", (2, 3))
FREE = [["a*b", "a*(1 - b)"], ["(1 - a)*b", "(1 - a)*(1 - b)"]]


def margins(cells):
    return tuple(tuple(sorted(levels)) for levels in zip(*cells, strict=True))


def shares(rng, size):
    weights = [rng.randint(0, 3) for _ in range(size - 1)] + [1]
    return [Fraction(weight, sum(weights)) for weight in weights]


@pytest.mark.parametrize("seed", range(24))
def test_a_mixture_passes_just_when_the_margins_are_sufficient(seed):
    rng = random.Random(seed)
    tables = [[x * y for x, y in product(shares(rng, 2), shares(rng, 3))] for _ in range(3)]
    if seed % 2:
        tables[0] = shares(rng, 6)
    parts = [*zip(shares(rng, 3), tables, strict=True)]

    def chance(cells):
        return sum(weight * prod(table[3 * i + j] for i, j in cells) for weight, table in parts)

    values = defaultdict(set)
    for cells in combinations_with_replacement(product(range(2), range(3)), 5):
        values[margins(cells)].add(chance(cells))
    result = partially_exchangeable(ExchangeableLaw.mixture(parts), WIDE)
    assert result.verdict == ("proved" if all(len(found) == 1 for found in values.values()) else "refuted")
    if not result:
        first, second = result.sequences
        assert margins(first) == margins(second)
        assert result.probabilities[0] == chance(first) != chance(second) == result.probabilities[1]


def test_departures_that_cancel_on_average_are_found():
    opposite = ExchangeableLaw.mixture([("1/2", [[0.3, 0.2], [0.2, 0.3]]), ("1/2", [[0.2, 0.3], [0.3, 0.2]])])
    assert opposite((0, 0), (1, 1)) == opposite((0, 1), (1, 0))
    result = partially_exchangeable(opposite, SQUARE)
    assert (result.verdict, len(result.sequences[0])) == ("refuted", 4)
    assert pickle.loads(pickle.dumps(result)) == result


def test_formulas_are_decided_on_their_domain():
    assert partially_exchangeable(ExchangeableLaw.iid(FREE, "0 < a < 1; 0 < b < 1"), SQUARE).verdict == "proved"
    mixed = ExchangeableLaw.mixture([("w", FREE), ("1 - w", [[1, 0], [0, 0]])], "0 < a < 1; 0 < b < 1; 0 < w < 1")
    assert partially_exchangeable(mixed, SQUARE).verdict == "proved"
    tilted = ExchangeableLaw.iid([["1/4 + d", "1/4 - d"], ["1/4 - d", "1/4 + d"]], "0 <= d < 1/4")
    result = partially_exchangeable(tilted, SQUARE)
    d = Fraction(dict(result.evidence.counterexample.point)["d"])
    assert Fraction(result.evidence.counterexample.lhs) == (Fraction(1, 4) + d) ** 2 != (Fraction(1, 4) - d) ** 2
    alpha = sympy.Symbol("alpha", positive=True)
    assert partially_exchangeable(ExchangeableLaw.dirichlet([[alpha] * 2] * 2), SQUARE).verdict == "refuted"
    assert partially_exchangeable(ExchangeableLaw.dirichlet([[alpha, 1], [0, 0]]), SQUARE).verdict == "proved"
    with pytest.raises(BadInput, match="a condition may be missing"):
        partially_exchangeable(FREE, SQUARE)


def test_a_comparison_that_is_not_decided_is_no_pass():
    result = partially_exchangeable([["sqrt(-1)", "1 - sqrt(-1)"], [0, 0]], SQUARE)
    assert result.verdict == "undecided"
    with pytest.raises(BadInput, match="neither true nor false"):
        bool(result)


def uniform_prior(counts):
    return Fraction(prod(map(factorial, counts)) * factorial(len(counts) - 1), factorial(sum(counts) + len(counts) - 1))


def rows_and_columns(table):
    return uniform_prior([*map(sum, table)]) * uniform_prior([*map(sum, zip(*table, strict=True))])


def test_a_function_is_proved_only_on_the_word_that_it_is_extendible():
    assert partially_exchangeable(ExchangeableLaw.from_counts(rows_and_columns, (2, 3)), WIDE).verdict == "verified"
    result = partially_exchangeable(ExchangeableLaw.from_counts(rows_and_columns, (2, 3), extendible=True), WIDE)
    assert result.verdict == "proved"
    assert "comes from a prior" in result.reason
    joint = ExchangeableLaw.from_counts(lambda table: uniform_prior(sum(table, ())), (2, 3), extendible=True)
    assert partially_exchangeable(joint, WIDE).verdict == "refuted"


def test_a_law_without_a_prior_can_pass_the_squares_and_fail_elsewhere():
    """Draws without replacement from one of two urns. Only the first holds 11, 22 and 13, and neither has two 11."""
    urns = [(1, 0, 9, 0, 1, 0), (0, 1, 0, 1, 0, 9)]

    def drawn(table):
        counts = sum(table, ())
        return sum(Fraction(prod(map(perm, urn, counts)), 2 * perm(11, sum(counts))) for urn in urns)

    law, one = ExchangeableLaw.from_counts(drawn, (2, 3)), exchangeability_conditions(WIDE, [(1, -1, 0, -1, 1, 0)])
    assert partially_exchangeable(law, one, tail=0).verdict == "verified"
    assert partially_exchangeable(law, one).verdict == "refuted"


def test_mass_on_a_structural_zero_refutes():
    model = loglinear("quasi-independence", (2, 2))
    assert partially_exchangeable(ExchangeableLaw.dirichlet([[0, 1], [2, 0]]), model).verdict == "proved"
    result = partially_exchangeable(ExchangeableLaw.dirichlet([[0, 1], [2, 1]]), model)
    assert (result.verdict, result.sequences, result.probabilities) == ("refuted", (((1, 1),),), (Fraction(1, 4),))


def of_the_counts(table):
    counts = sum(table, ())
    return Fraction(factorial(sum(counts)), prod(map(factorial, counts)) * 4 ** sum(counts))


@pytest.mark.parametrize(
    ("law", "message"),
    [
        (lambda: [[1, 1], [1, 1]], "the sum of every entry is 4, and must be 1"),
        (lambda: [["3/2", "-1/2"], [0, 0]], "entry 2 is -1/2, and must be at least 0"),
        (lambda: [[1 / 3, 1 / 3], [1 / 3, 0]], "looks rounded"),
        (lambda: [["1/0", 0], [0, 0]], "has no value"),
        (lambda: [[1, 0], [0]], "2 x 2 cells"),
        (lambda: [[1, 0, 0], [0, 0, 0]], "of the shape"),
        (lambda: rows_and_columns, "from_counts"),
        (lambda: ExchangeableLaw.dirichlet([[0, 0], [0, 0]]), "must be above 0"),
        (lambda: ExchangeableLaw.mixture([(2, FREE), (-1, FREE)]), "weight 2 is -1"),
        (lambda: ExchangeableLaw.from_counts(of_the_counts, (2, 2)), r"sum over x of P\(11, x\)"),
        (lambda: ExchangeableLaw.from_counts(lambda table: float(rows_and_columns(table)), (2, 2)), "looks rounded"),
    ],
)
def test_what_is_no_law_is_refused(law, message):
    with pytest.raises(BadInput, match=message):
        partially_exchangeable(law(), SQUARE)


def test_an_empty_domain_is_bad_input():
    with pytest.raises(BadInput, match="no point"):
        partially_exchangeable(ExchangeableLaw.iid([["1/4"] * 2] * 2, "a > 1; a < 0"), loglinear("A + B", (2, 2)))
