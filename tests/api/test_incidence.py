import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from finetti import evaluator, features, plot_features, stable_beta, stable_scaled
from finetti.symbolic.errors import BadInput, OutOfReach

TREES = Path(__file__).parents[2] / "examples" / "data" / "barro-colorado-trees.csv"


def buffet(rng, n, mass, c, sigma, counts=()):
    """The sequential rule, an individual at a time."""
    counts, mean = np.array(counts, int), mass
    for i in range(n):
        counts = counts + (rng.random(len(counts)) < (counts - sigma) / (i + c))
        counts, mean = np.r_[counts, np.ones(rng.poisson(mean), int)], mean * (c + sigma + i) / (c + 1 + i)
    return counts


def log_likelihood(model, x, n, counts):
    sigma, k = 0 if model == "indian-buffet" else special.expit(x[0]), len(counts)
    b = 1 if model == "stable-scaled" else np.exp(x[1])
    seen = np.exp(special.betaln(1 - sigma, b + np.arange(n))).sum()
    jumps = special.betaln(counts - sigma, b + n - counts).sum() - special.gammaln(k + 1)
    if model == "stable-scaled":
        return jumps + x[2] + special.gammaln(k + 1) - (k + 1) * np.log(np.exp(x[2]) + seen)
    return jumps + k * x[2] - np.exp(x[2]) * seen


@pytest.mark.parametrize("truth", [(20, 3, 0.4), (30, -0.3, 0.7), (10, 40, 0)])
def test_the_fits_agree_with_an_independent_optimiser(truth):
    counts = buffet(np.random.default_rng(1), 40, *truth)
    for fit in features(counts, individuals=40).comparison:
        best = optimize.minimize(
            lambda x, model=fit.model: -log_likelihood(model, x, 40, counts),
            [0, 1, 1],
            method="Nelder-Mead",
            options={"xatol": 1e-7, "fatol": 1e-10, "maxfev": 4000},
        )
        assert float(fit.log_likelihood) == pytest.approx(-best.fun, abs=1e-5)
        if "sigma" in fit.parameters:
            assert float(fit.parameters["sigma"]) == pytest.approx(special.expit(best.x[0]), abs=1e-4)


def test_given_parameters_give_the_poisson_and_negative_binomial_laws():
    beta = features([1, 3, 5], individuals=5, further=1, parameters={"mass": 3, "c": 2, "sigma": "1/2"})
    assert (beta.expected_new.text, beta.interval) == ("1.675781250", stats.poisson.interval(0.95, 429 / 256))
    prior = {"sigma": "1/2", "shape": 2, "rate": 1}
    scaled = features([1, 3, 5], individuals=5, model="stable-scaled", further=1000, parameters=prior)
    more = special.beta(0.5, np.arange(6, 1006)).sum() / 2
    assert scaled.expected_next.text == "0.4545454545"
    assert scaled.interval == stats.nbinom.interval(0.95, 5, 1 / (1 + more * 63 / 256))


def test_the_fast_formulas_agree_with_the_derived_ones():
    for name, model, values in [
        ("stable-beta", stable_beta(3, "-1/5", "1/3"), {"mass": 3, "c": "-1/5", "sigma": "1/3"}),
        ("stable-scaled", stable_scaled("1/3", 2, 5), {"sigma": "1/3", "shape": 2, "rate": 5}),
    ]:
        found = features([1, 3, 5], individuals=5, model=name, further=7, parameters=values)
        derived = evaluator(model.predict(5, [1, 3, 5], 7).new.mean, [], digits=15)()
        assert float(found.expected_new) == pytest.approx(float(derived), rel=1e-10)


def test_chao2():
    assert features([1, 1, 2, 4], individuals=4).chao2.exact == "11/2"
    assert features([1, 1, 1, 4], individuals=4).chao2.exact == "25/4"


def test_boundaries_are_named():
    for counts, words, new in [([1] * 3, "seen twice", 3), ([5, 5], "every feature", 0), ([1, 1, 5], "or in all", 2)]:
        found = features(counts, individuals=5)
        assert words in found.notes[0]
        assert found.expected_new.value == new
        assert found.interval[0] <= new < found.interval[1]
    assert [*map(str, features([1, 1, 1, 2, 3], individuals=3, digits=3).estimates)] == ["2.67", "0", "0.500"]
    for n, words in [(1, "one individual"), (2, "two individuals")]:
        with pytest.raises(OutOfReach, match=words):
            features([1, n], individuals=n)


def test_quantiles_near_the_end_of_the_doubles():
    found = features({1: 10**12}, "spectrum", individuals=1000, further=10**6)
    assert np.array(found.plug_in_interval) - 10**15 == pytest.approx(stats.norm.interval(0.95, 0, 10**7.5), abs=3)


def test_huge_samples_keep_their_digits():
    spectrum = {1: 10**6, 2: 10**5, 7: 900, 10**8: 3}
    short, long = (features(spectrum, "spectrum", individuals=10**9, further=10**12, digits=d) for d in (10, 25))
    assert float(short.expected_new.text) == float(f"{float(long.expected_new):.9e}")
    assert short.interval[0] < short.expected_new.value < short.interval[1]


@pytest.mark.parametrize(
    "text",
    [
        "plot,oak,ash,elm,yew\nA,1,0,0,1\nB,3,1,0,0\nC,1,1,1,0\nTotal,5,2,1,1",
        "species;A;B;C;Total\noak;1;1;1;3\nash;0;1;1;2\nelm;0;0;1;1\nyew;1;0;0;1",
        ",plot1,plot2,plot3\noak,x,x,x\nash,,x,x\nelm,,,x\nyew,x,,",
        "id,11,12,13,14\n1,1,0,0,1\n2,1,1,0,0\n3,1,1,1,0",
        "plot,a,b,c,d\nA,1E0,0E0,0E0,1E0\nB,3E0,1E0,0E0,0E0\nC,1E0,1E0,1E0,0E0",
        "0,1,2,3\n1,0,0,1\n1,1,0,0\n1,1,1,0",
        "species,site\noak,1\nyew,1\noak,2\nash,2\noak,3\nash,3\nelm,3\nelm,3",
        "site,species,count\nA,oak,2\nA,yew,1\nA,ash,0\nB,oak,1\nB,ash,1\nC,oak,1\nC,ash,4\nC,elm,1",
    ],
)
def test_every_layout_gives_the_same_sample(text, tmp_path):
    (tmp_path / "data.csv").write_text(text)
    found = features(tmp_path / "data.csv")
    assert (found.n, found.spectrum) == (3, ((1, 2), (2, 1), (3, 1)))


def test_containers():
    matrix = np.array([[1, 0, 0, 1], [1, 1, 0, 0], [1, 1, 1, 0]])
    assert "assumed" in features(matrix).read_as
    for data in (matrix > 0, matrix.T, pd.DataFrame(matrix), [{0, 3}, {0, 1}, {0, 1, 2}]):
        assert features(data, individuals=3).spectrum == ((1, 2), (2, 1), (3, 1))


def test_refusals():
    for options, words in [
        ({}, "choose the counts with --column"),
        ({"column": "plots"}, "--individuals"),
        ({"column": "trees", "individuals": 50}, "above the number of individuals"),
    ]:
        with pytest.raises(BadInput, match=words):
            features(TREES, **options)


def test_the_command_and_the_plot(run):
    data = json.loads(run("features", TREES, "--column", "plots", "--individuals", "50", "--json").stdout)
    assert (data["n"], data["k"], data["chao2"], data["parameters"]["sigma"]) == (50, 225, "236.3731579", "0")
    found = pickle.loads(pickle.dumps(features(TREES, column="plots", individuals=50)))
    assert plot_features(found).axes[0].lines[1].get_ydata()[-1] == pytest.approx(225 + float(data["expected_new"]))


@pytest.mark.parametrize("text", ["sp1,sp2,sp3/1,0,4/3,1,0/7,0,0", "species,before,2019,2020/a,4,1,2/b,0,1,0/c,7,0,0"])
def test_a_first_column_of_counts_is_not_taken_for_labels(text, tmp_path):
    (file := tmp_path / "matrix.csv").write_text(text.replace("/", "\n"))
    found = features(file, parameters={"mass": 1, "c": 1}, model="indian-buffet")
    assert (found.n, dict(found.spectrum)) == (3, {1: 2, 3: 1})
