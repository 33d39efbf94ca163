import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import finetti
from fiber_oracles import all_tables, chances, margins_matrix
from finetti.numeric.fibers import network, simulation

KNOWN = json.loads((Path(__file__).parents[2] / "data" / "exact_tests.json").read_text())
ORDERINGS = {"X2": "pearson", "G2": "deviance", "probability": "probability"}
NO_THREE_WAY = "(A + B + C)^2"


@pytest.fixture
def no_network(monkeypatch):
    monkeypatch.setattr(network, "MAX_CELLS", 0)


def agreement(draws, tables, law):
    """The p-value of Pearson's test that the draws follow the law, with rare tables pooled."""
    seen = Counter(map(tuple, draws.reshape(len(draws), -1).tolist()))
    assert set(seen) <= set(tables)
    observed, expected = np.array([seen[table] for table in tables]), np.array(chances(tables, law), float) * len(draws)
    groups = np.unique(np.where(expected < 5, expected.argmax(), np.arange(len(tables))), return_inverse=True)[1]
    return stats.chisquare(np.bincount(groups, observed), np.bincount(groups, expected)).pvalue


@pytest.mark.parametrize("row", [row for row in KNOWN if "Monte" in row["method"]], ids=lambda row: row["id"])
def test_published_tables(row):
    counts = np.reshape(row["counts"], row["shape"])
    for key, expected in row.get("p", {}).items():
        found = finetti.table(counts, statistic=ORDERINGS[key], method="monte-carlo")
        assert abs(found.p_value - expected) < 4 * np.hypot(found.standard_error, row["se"][key])
    if "p_upper_95" in row:
        found = finetti.table(counts)
        assert found.method == "monte-carlo"
        assert 0 < found.p_value < row["p_upper_95"]
        assert "No simulated table was as extreme" in found.notes[-1]
    assert (found.pearson, found.deviance, found.df) == pytest.approx((row["X2"], row["G2"], row["df_on_facial_set"]))


@pytest.mark.parametrize(
    ("shape", "facets"),
    [((3, 3), [[0], [1]]), ((2, 2, 2), [[0, 2], [1, 2]]), ((2, 2, 2), [[0], [1], [2]]), ((2, 2, 2), [[1], [2]])],
)
@pytest.mark.parametrize("by_network", [True, False])
def test_independent_draws_follow_the_law(shape, facets, by_network, request):
    if not by_network:
        request.getfixturevalue("no_network")
    counts = [2, 0, 1, 1, 0, 2, 2, 1, 1][: np.prod(shape)]
    tables, fiber = (
        all_tables(margins_matrix(shape, facets), counts),
        finetti.fiber(finetti.loglinear(facets, shape), counts),
    )
    draws = fiber.draw(20_000, seed=1)
    assert agreement(draws, tables, "hypergeometric") > 1e-4
    assert agreement(draws, tables, "uniform") < 1e-9
    if by_network:
        assert agreement(fiber.draw(20_000, 1, "uniform"), tables, "uniform") > 1e-4


@pytest.mark.parametrize(("law", "other"), [("hypergeometric", "uniform"), ("uniform", "hypergeometric")])
def test_the_walk_follows_the_law(law, other):
    counts = [3, 1, 0, 2, 4, 1, 1, 2, 3, 2, 0, 5]
    tables = all_tables(margins_matrix((2, 2, 3), [[0, 1], [0, 2], [1, 2]]), counts)
    draws = finetti.fiber(NO_THREE_WAY, np.reshape(counts, (2, 2, 3))).walk(5000, 2, law, spacing=80)
    assert agreement(draws, tables, law) > 1e-4
    assert agreement(draws, tables, other) < 1e-9


@pytest.mark.parametrize("counts", [[[30, 50], [20, 70]], [[4000, 900], [3000, 5000]], [[2, 7], [10**6, 3 * 10**6]]])
def test_hypergeometric_draws_against_scipy(counts, no_network):
    (a, b), (c, d) = counts
    draws, law = (
        finetti.fiber("independence", counts).draw(100_000, 3)[:, 0, 0],
        stats.hypergeom(a + b + c + d, a + c, a + b),
    )
    points = np.arange(draws.min(), draws.max())
    shares = np.sort(draws).searchsorted(points, "right") / len(draws)
    assert abs(shares - law.cdf(points)).max() < 0.007 < abs(shares - law.cdf(points + 1)).max()


@pytest.mark.parametrize("model", ["A + B + C", NO_THREE_WAY])
def test_counts_above_two_to_the_31_meet_the_chi_squared_law(model):
    counts = np.random.default_rng(4).poisson(10**12, (2, 3, 3))
    found = finetti.table(counts, model, samples=20_000, statistic="probability")
    assert found.is_trusted
    assert abs(found.p_value - found.asymptotic_p_value) < 4 * found.standard_error < 0.03


@pytest.mark.parametrize("alone", [10**9, 0], ids=["one chain", "branches"])
def test_the_standard_error_of_a_walk_is_its_real_spread(alone, monkeypatch):
    monkeypatch.setattr(simulation, "_ALONE", alone)
    counts = np.random.default_rng(8).poisson(2, (2, 3, 4))
    exact = finetti.table(counts, NO_THREE_WAY).p_value
    runs = [finetti.table(counts, NO_THREE_WAY, method="monte-carlo", samples=2000, seed=seed) for seed in range(24)]
    assert 0.6 < np.std([float(run.p_value - exact) / run.standard_error for run in runs]) < 1.4
    assert abs(np.mean([float(run.p_value - exact) / run.standard_error for run in runs])) < 0.7
    assert runs[0] == finetti.table(counts, NO_THREE_WAY, method="monte-carlo", samples=2000, seed=0) != runs[1]


def test_a_simulation_in_many_pieces_counts_each_table_once(monkeypatch):
    monkeypatch.setattr(simulation, "_ALONE", 10_000)
    monkeypatch.setattr(simulation, "_LEG", 1000)
    counts = np.random.default_rng(1).poisson(6, (2, 2, 3))
    for model, start in (("A*B + C", "5,000 independent"), (NO_THREE_WAY, "5,000 tables from 66,000 Metropolis")):
        found = finetti.table(counts, model, method="monte-carlo", samples=5000)
        assert found.sampler.startswith(start)
        assert abs(found.p_value - finetti.table(counts, model).p_value) < 4 * found.standard_error < 0.05


def test_a_short_walk_says_that_it_cannot_be_trusted(monkeypatch):
    monkeypatch.setattr(simulation, "_MOST_STEPS", 0)
    counts = np.random.default_rng(1).poisson(3, (3, 3, 3))
    found = finetti.table(counts, NO_THREE_WAY, method="monte-carlo", samples=300)
    assert not found.is_trusted
    assert "NOT TO BE TRUSTED" in str(found)


def test_empty_margins_give_no_negative_cell(no_network):
    only = [[0, 0, 0], [0, 0, 0], [0, 1, 1]]
    assert finetti.fiber("independence", only).draw(3).tolist() == [only] * 3
    draws = finetti.fiber("independence", [[0, 0, 0], [0, 2, 1], [0, 1, 1]]).draw(200)
    assert (draws.min(), {*map(tuple, draws.sum(1).tolist())}) == (0, {(0, 3, 2)})


@pytest.mark.parametrize("patience", [30, 1e-9])
def test_a_walk_that_never_takes_a_long_move(patience, monkeypatch):
    monkeypatch.setattr(simulation, "_MOST_STEPS", 10**6)
    monkeypatch.setattr(simulation, "_PATIENCE", patience)
    table = np.zeros((11, 11), int)
    table[:3, :3], table[3:, 3:] = 4, 2 * np.roll(np.eye(8, dtype=int), 1, 1)
    exact = finetti.table(table, "quasi-symmetry")
    walked = finetti.table(table, "quasi-symmetry", method="monte-carlo", samples=20_000)
    assert walked.is_trusted == (patience > 1)
    assert not walked.is_trusted or abs(walked.p_value - exact.p_value) < 4 * walked.standard_error
