import itertools
import json
import math
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest
from scipy import optimize, special, stats

import finetti
from fiber_oracles import all_tables, chances, fisher_two_by_two, margins_matrix, p_value, scaled_fit
from finetti.numeric.fibers import lattice, tails

KNOWN = json.loads((Path(__file__).parents[2] / "data" / "exact_tests.json").read_text())
ORDERINGS = {"X2": "pearson", "G2": "deviance", "probability": "probability"}
NO_THREE_WAY = [[0, 1], [0, 2], [1, 2]]
MODELS = [
    ((3, 4), [[0], [1]], []),
    ((4, 4), [[0], [1]], [0, 5, 10, 15]),
    ((2, 3, 2), [[0, 1], [1, 2]], []),
    ((2, 2, 2), [[0], [1], [2]], []),
    ((2, 2, 2), [[0, 1]], []),
    ((2, 3, 3), NO_THREE_WAY, []),
    ((2, 2, 2, 2), [[0, 1], [1, 2], [2, 3], [0, 3]], [3]),
]


@pytest.mark.parametrize("row", [row for row in KNOWN if "enumeration" in row["method"]], ids=lambda row: row["id"])
def test_published_tables(row):
    model = finetti.loglinear(row["facets"], row["shape"])
    is_large = row["fiber_size"] > 10**7
    for key in [*row["p"]][: 1 if is_large else 3]:
        found = finetti.table(row["counts"], model, statistic=ORDERINGS[key])
        assert (found.method, found.fiber_size) == ("exact", row["fiber_size"])
        assert float(found.p_value) == pytest.approx(row["p"][key], rel=2e-9, abs=0)
    assert found.pearson == pytest.approx(row.get("X2", found.pearson), rel=1e-9)
    assert found.deviance == pytest.approx(row.get("G2", found.deviance), rel=1e-9)
    assert (found.df, found.mle_exists) == (
        row.get("df_on_facial_set", found.df),
        row.get("mle_exists", found.mle_exists),
    )


@pytest.mark.parametrize(("shape", "facets", "outside"), MODELS)
def test_random_tables_against_brute_force(shape, facets, outside, monkeypatch):
    monkeypatch.setattr(tails, "_WORTH_A_LOOK", 10**9)
    random, matrix = np.random.default_rng(len(shape)), np.array(margins_matrix(shape, facets))
    model = finetti.loglinear(facets, shape, [np.unravel_index(place, shape) for place in outside])
    inside = [place for place in range(model.size) if place not in outside]
    for _ in range(3):
        counts = random.poisson(1.2 if facets == NO_THREE_WAY else 0.9, model.size).tolist()
        tables = all_tables(matrix, counts, outside)
        assert [*map(tuple, finetti.fiber(model, counts).tables().reshape(-1, model.size).tolist())] == tables
        found, means = finetti.table(counts, model), np.array(counts, float)
        face = [place for place in inside if found.fitted[place]]
        means[face] = scaled_fit(matrix[:, face], np.array(counts)[face], 300)
        assert found.fitted == pytest.approx(means, rel=1e-8)
        for ordering, law in itertools.product(ORDERINGS.values(), ["hypergeometric", "uniform"]):
            found = finetti.table(counts, model, statistic=ordering, law=law)
            assert float(found.p_value) == pytest.approx(p_value(tables, counts, means, ordering, law), rel=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_any_matrix_even_with_little_pruning_and_no_lists(seed, monkeypatch):
    random = np.random.default_rng(seed)
    matrix = np.vstack([np.ones(7, int), random.integers(0, 4, (2, 7))])
    counts = random.integers(0, 3, 7).tolist()
    tables = all_tables(matrix, counts)
    if seed % 2:
        monkeypatch.setattr(lattice, "_MOST_BOUNDS", 1)
        monkeypatch.setattr(tails, "_MAX_LISTED", 3)
    signed = matrix - [[0], [1], [2]]  # the same model
    found = finetti.table(counts, finetti.toric(signed if seed % 3 else matrix), statistic="probability")
    assert found.fiber_size == len(tables)
    assert float(found.p_value) == pytest.approx(p_value(tables, counts, found.fitted, "probability"), rel=1e-9)
    assert matrix @ found.fitted == pytest.approx(matrix @ counts)


def test_the_facial_set_is_where_some_real_table_is_positive():
    random, matrix, hidden = np.random.default_rng(5), np.array(margins_matrix((3, 3, 3), NO_THREE_WAY)), 0
    for _ in range(10):
        counts = random.binomial(1, 0.55, 27)
        face = [
            counts[k] or optimize.linprog(-np.eye(27)[k], None, None, matrix, matrix @ counts).fun < -1e-7
            for k in range(27)
        ]
        face = np.array(face, bool)
        found = finetti.table(counts.reshape(3, 3, 3), "(A + B + C)^2")
        assert (np.array(found.fitted) > 0).tolist() == face.tolist()
        assert found.df == face.sum() - np.linalg.matrix_rank(matrix[:, face])
        hidden += (~face & (matrix[matrix @ counts == 0].sum(0) == 0)).any()
    assert hidden  # some of these zeros lie in no empty margin


@pytest.mark.parametrize(
    "counts",
    [(1, 9, 3 * 10**9, 3 * 10**9 + 1), (1, 9, 3 * 10**9 + 8, 3 * 10**9), (0, 40, 10**15, 3), (900, 1, 2, 1100)],
)
def test_near_ties_huge_counts_and_tails_below_floats(counts):
    found = finetti.table([counts[:2], counts[2:]], statistic="probability")
    assert abs(found.p_value / fisher_two_by_two(*counts) - 1) < 2e-8


def test_a_tie_counts_and_a_near_tie_does_not():
    tied, near = (finetti.table([[9, 1], [10**9, 10**9 + gap]], statistic="probability") for gap in (8, 9))
    assert float(tied.p_value) == pytest.approx(22 / 1024)
    assert float(near.p_value) == pytest.approx(12 / 1024)


def test_a_long_fiber_is_summed_where_its_weight_lies():
    half, gap = 5 * 10**9, 10**5
    found = finetti.table([[half + gap, half - gap], [half - gap, half + gap]])
    assert (found.method, found.fiber_size) == ("exact", 2 * half + 1)
    assert float(found.p_value) == pytest.approx(2 * stats.norm.sf((gap - 0.5) / (half / 4) ** 0.5), rel=1e-7)


@pytest.mark.parametrize("ordering", ORDERINGS.values())
def test_the_short_cuts_change_nothing(ordering, monkeypatch):
    counts = [[70, 52, 41], [45, 66, 60]]
    tables = [(a, b, 163 - a - b, 115 - a, 118 - b, a + b - 62) for a in range(116) for b in range(119)]
    tables = np.array([table for table in tables if min(table) >= 0])
    weights, means = (
        stats.random_table([163, 171], [115, 118, 101]).pmf(tables.reshape(-1, 2, 3)),
        stats.contingency.expected_freq(counts),
    )
    both = np.vstack([np.ravel(counts), tables])
    values = {
        "pearson": ((both - means.ravel()) ** 2 / means.ravel()).sum(1),
        "deviance": special.xlogy(both, both / means.ravel()).sum(1),
        "probability": special.gammaln(both + 1).sum(1),
    }[ordering]
    monkeypatch.setattr(tails, "_MAX_LISTED", 1000)
    monkeypatch.setattr(tails, "_WORTH_A_LOOK", 10**9)
    expected = weights[values[1:] >= values[0] - 1e-9].sum()
    assert float(finetti.table(counts, statistic=ordering).p_value) == pytest.approx(expected, rel=1e-9)


def test_symmetry_is_the_sign_test_and_quasi_symmetry_keeps_the_margins():
    assert float(finetti.table([[20, 3], [11, 7]], "symmetry").p_value) == pytest.approx(stats.binomtest(3, 14).pvalue)
    counts = [5, 3, 0, 1, 7, 4, 4, 1, 2]
    pairs = [[int({i, j} == {*divmod(cell, 3)}) for cell in range(9)] for i in range(3) for j in range(i + 1)]
    matrix = pairs + margins_matrix((3, 3), [[0], [1]])
    found = finetti.table(np.reshape(counts, (3, 3)), "quasi-symmetry")
    assert float(found.p_value) == pytest.approx(
        p_value(all_tables(matrix, counts), counts, scaled_fit(matrix, counts), "pearson")
    )


def test_a_fit_keeps_small_cells_beside_huge_ones():
    counts = [[3, 1, 2], [10**12, 4 * 10**12, 5]]
    by_matrix = finetti.table(counts, matrix=margins_matrix((2, 3), [[0], [1]]))
    assert by_matrix.fitted == pytest.approx(stats.contingency.expected_freq(counts).ravel(), rel=1e-9, abs=0)
    assert by_matrix.p_value == finetti.table(counts).p_value


def test_the_chi_squared_approximation():
    counts = [[12, 5, 9], [3, 14, 8]]
    for ordering, power in (("pearson", 1), ("deviance", 0)):
        expected = stats.chi2_contingency(counts, lambda_=power).pvalue
        assert float(finetti.table(counts, statistic=ordering).asymptotic_p_value) == pytest.approx(expected, rel=1e-3)
    tiny = finetti.table([[2000, 0], [0, 2000]]).asymptotic_p_value
    assert abs(tiny / mpmath.erfc(mpmath.sqrt(2000)) - 1) < 1e-3


def test_the_law_given_the_margins_is_not_uniform():
    fiber = finetti.fiber("independence", [[1, 1, 1], [1, 1, 0]])
    law = dict(zip(map(tuple, fiber.tables()[:, 0].tolist()), fiber.probabilities(), strict=True))
    tenths = {(0, 2, 1): 1, (1, 1, 1): 4, (1, 2, 0): 2, (2, 0, 1): 1, (2, 1, 0): 2}
    assert law == {row: Fraction(share, 10) for row, share in tenths.items()}
    assert fiber.probabilities() == chances(fiber.tables().reshape(5, 6).tolist())


def test_sizes():
    assert (
        finetti.fiber(finetti.toric([[1, 0, 1, 0], [0, 1, 0, 1], [1, 1, 0, 0], [0, 0, 1, 1]]), [5, 2, 3, 4]).size == 7
    )
    assert finetti.fiber("independence", np.eye(8, dtype=int)).size == 40320
    assert finetti.fiber("1", [10] * 20).size == math.comb(219, 19)
    with pytest.raises(finetti.BadInput, match="infinitely many"):
        finetti.fiber(finetti.toric([[1, -1, 0], [0, 0, 1]]), [1, 1, 1])


def test_limits():
    with pytest.raises(finetti.OutOfReach, match="use Monte Carlo"):
        finetti.table(np.full((4, 4), 10**6), method="exact")
    with pytest.raises(finetti.TimedOut):
        finetti.table([[50, 40, 45], [42, 55, 38], [35, 48, 60]], timeout=1e-9)
