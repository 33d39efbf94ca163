import itertools
import math
import pickle
import tracemalloc
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction as F

import numpy
import pytest
from scipy import stats

import finetti
from finetti import predictive_kernel, recursive_predictive

BASE = [F(1, 6), F(1, 3), F(1, 4), F(1, 4)]
ROWS = [[F(1, 3), F(2, 3), 0, 0]] * 2 + [[0, 0, 1, 0], [0, 0, 0, 1]]
WEIGHTS = [F(2, 3), F(3, 4), F(5, 7), F(9, 10)]
VALUES = [3, -1, 2, 0]
DIRICHLET = "(n + 2)/(n + 3)"


def followed(path, weights=WEIGHTS):
    """The chance of a path and the predictive after it, by the recursion on all colours."""
    chance, a = 1, BASE
    for q, drawn in zip(weights, path, strict=False):
        chance *= a[drawn]
        a = [q * old + (1 - q) * new for old, new in zip(a, ROWS[drawn], strict=True)]
    return chance, a


def law_of_the_mean():
    law = Counter()
    for chance, a in map(followed, itertools.product(range(4), repeat=4)):
        law[sum(p * v for p, v in zip(a, VALUES, strict=True))] += chance
    return law


@pytest.fixture(scope="module")
def listed():
    return recursive_predictive(WEIGHTS, predictive_kernel(BASE, rows=ROWS))


@pytest.fixture(scope="module")
def uniform():
    return recursive_predictive(DIRICHLET, ["1/2", "1/2"])


def test_berti_second_moment():
    model = recursive_predictive(WEIGHTS, {"A": "1/3", "not A": "2/3"})
    assert str(model.moment("A", 4)) == "97/588"
    assert sum(value**2 * chance for value, chance in model.law("A", 4).items()) == F(97, 588)


def test_laws_and_moments_against_all_paths(listed):
    law = law_of_the_mean()
    assert {F(str(value)): F(str(chance)) for value, chance in listed.law(VALUES, 4).items()} == law
    for order in (1, 2, 3, 6):
        assert F(str(listed.moment(VALUES, 4, order))) == sum(value**order * chance for value, chance in law.items())
    assert F(str(listed.probability([1, 2, 0, 1]))) == followed([1, 2, 0, 1])[0]


def test_moments_at_any_n(uniform):
    assert finetti.check((uniform.moment(0, "n"), "1/4 + n/(12*(n + 2))"), "n in Naturals0").verdict == "proved"
    assert str(uniform.moment(0, "oo")) == "1/3"
    assert F(str(uniform.moment(0, 200, 5))) == sum(F(j, 202) ** 5 for j in range(1, 202)) / 201
    assert str(recursive_predictive("1/2", ["1/3", "2/3"]).moment(0, "oo")) == "1/3"


def test_the_interval_and_the_covariance():
    model = recursive_predictive("1 - 1/(n + 2)^2", predictive_kernel(BASE, blocks=[[0, 1], [2], [3]]))
    data = [1, 2, 0, 3, 2, 2]
    a = numpy.array(followed(data, [1 - F(1, (n + 2) ** 2) for n in range(6)])[1], dtype=float)
    g = numpy.array(ROWS, dtype=float) @ numpy.array([VALUES, [1, 0, 0, 0]]).T
    sigma = numpy.cov(g.T, aweights=a, ddof=0)
    assert numpy.allclose(model.covariance(VALUES, 0, observed=data).estimate, sigma, rtol=1e-12)
    reach = stats.norm.ppf(0.95) * math.sqrt(sigma[0, 0] * math.fsum(j**-4 for j in range(8, 10**5)))
    found = pickle.loads(pickle.dumps(model)).interval(VALUES, data, 0.9)
    assert (found.lower, found.upper) == pytest.approx((a @ VALUES - reach, a @ VALUES + reach), rel=1e-10)


def test_chebyshev_uses_the_exact_posterior_variance(uniform):
    found = uniform.interval(0, [0] * 7 + [1] * 2, method="chebyshev")
    assert (found.estimate, found.standard_error) == pytest.approx((stats.beta.mean(8, 3), stats.beta.std(8, 3)))


def test_coverage_against_the_beta_posterior(uniform):
    intervals = (uniform.interval(0, [0] * j + [1] * (6 - j), 0.5) for j in range(7))
    exact = sum(numpy.diff(stats.beta.cdf([i.lower, i.upper], j + 1, 7 - j))[0] for j, i in enumerate(intervals)) / 7
    found = uniform.coverage(0, 6, 0.5, runs=100_000)
    assert found.agrees_with(exact).verdict == "simulated"
    assert found.agrees_with(0.5).verdict == "refuted"


def test_simulated_paths_and_means(listed):
    paths = {path: followed(path)[0] for path in itertools.product(range(4), repeat=3)}
    wrong = {path: followed(path, WEIGHTS[::-1])[0] for path in paths}
    for law, verdict in ((paths, "simulated"), (wrong, "refuted")):
        assert finetti.in_law("X", "Y", lambda r: listed.sample(3, 20_000, seed=r), law).verdict == verdict
    runs = listed.simulate(VALUES, [2, 4], 50_000)
    second = sum(value**2 * chance for value, chance in law_of_the_mean().items())
    assert [runs.has_moment(2, m).verdict for m in (second, second * F(11, 10))] == ["simulated", "refuted"]


def test_many_colours_are_dirichlet():
    model = recursive_predictive(DIRICHLET, [F(j, 820) for j in range(1, 41)])
    for share, verdict in ((F(210, 820), "simulated"), (F(1, 3), "refuted")):
        law = dict(enumerate(stats.betabinom.pmf(range(11), 10, float(2 * share), float(2 - 2 * share))))
        draw = lambda r: (model.sample(10, 8000, seed=r) < 20).sum(axis=1)  # noqa: E731
        assert finetti.in_law("X", "Y", draw, law).verdict == verdict
    assert model.simulate("x", 30, 20_000).has_moment(2, model.moment("x", 30)).verdict == "simulated"


def test_mass_is_rescaled_before_it_overflows():
    model = recursive_predictive("1/10", ["1/60"] * 60)
    runs = model.simulate("x", 1000, 2000)
    assert runs.has_moment(2, F(sum(j * j for j in range(60)), 60)).verdict == "simulated"
    assert runs.variances.max() < 1e-9


def test_a_diffuse_base():
    kernel = predictive_kernel("2*x", support=(0, 1), moves={"x": "x", "1 - x": "1 - x"})
    model = recursive_predictive(DIRICHLET, kernel)
    paths = model.sample(12, 6000)
    assert finetti.in_law("X", "Y", lambda _: paths[:, -1], lambda x: x * x).verdict == "simulated"
    orbits = [len(set(numpy.round(abs(path - 0.5), 12))) for path in paths]
    assert numpy.mean(orbits) == pytest.approx(sum(2 / (2 + j) for j in range(12)), abs=0.08)
    # g = x^2 + (1 - x)^2 has mean 2/3 and variance 1/45, of which 12/42 is revealed
    assert F(str(model.moment("x", 12))) == F(4, 9) + F(1, 45) * F(12, 42)
    runs = model.simulate("x", [3, 12], 20_000)
    assert runs.means[:, 1].var() == pytest.approx(12 / 42 / 45, rel=0.05)
    assert runs.variances[:, 1].mean() == pytest.approx(30 / 42 / 45, rel=0.05)


def test_infinitely_many_intervals():
    model = recursive_predictive(DIRICHLET, predictive_kernel("exp(-x)", support=(0, "oo"), cuts="2*k"))
    variance = 4 * math.exp(-2) / (1 - math.exp(-2)) ** 2  # of twice a geometric count
    assert model.covariance("x").estimate[0][0] == pytest.approx(variance, rel=1e-9)
    assert float(finetti.evaluate(model.moment("x", 1))) == pytest.approx(1 + variance / 9)
    assert model.interval("x", [2.0, 2.5]).estimate == pytest.approx(1 + (2 - 4 / math.expm1(2)) / 4)


def test_a_seed_gives_the_same_runs_on_any_number_of_cores(uniform):
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(5) as five:
        first, second = (uniform.simulate(0, 50, 300, seed=3, executor=pool).means for pool in (one, five))
    assert (first == second).all()
    assert (first != uniform.simulate(0, 50, 300, seed=4).means).any()


def test_memory_does_not_grow_with_the_steps(uniform):
    uniform.simulate(0, 1, 1)
    tracemalloc.start()
    uniform.simulate(0, 2_000_000, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4e6


@pytest.mark.parametrize(
    ("use", "words"),
    [
        (lambda m: m.law(0, 5), "only 4 weights"),
        (lambda m: m.theorem, "only 4 weights"),
        (lambda m: m.moment("z1", 2), "not a colour"),
        (lambda m: m.moment([1, 2], 2), "a value for each colour"),
        (lambda m: m.moment(0, -1), "whole number"),
        (lambda m: m.probability([7]), "not a colour"),
        (lambda m: m.interval(0, {0: 3}), "order of arrival"),
        (lambda m: m.interval(0, [0], 95), "level"),
        (lambda m: m.simulate(0, [3, 2]), "must increase"),
        (lambda m: m.sample(3, seed=-1), "seed"),
    ],
)
def test_bad_input(listed, use, words):
    with pytest.raises(finetti.BadInput, match=words):
        use(listed)


@pytest.mark.parametrize("third", ["1/3", F(1, 3)])
def test_an_exact_observation_on_a_jump(third):
    model = finetti.recursive_predictive("(n + 1)/(n + 2)", finetti.predictive_kernel(1, support=(0, 1)))
    means = [model.interval(f, [third] * 9).estimate for f in ("x < 1/3", "x <= 1/3")]
    assert means == pytest.approx([1 / 30, 28 / 30])


@pytest.mark.parametrize("theta", [1, 30])
def test_a_dirichlet_sequence_with_few_atoms_and_with_many(theta):
    model = finetti.recursive_predictive(
        f"(n + {theta})/(n + {theta} + 1)", finetti.predictive_kernel(1, support=(0, 1))
    )
    distinct = numpy.array([len(set(run)) for run in model.sample(200, runs=2000, seed=1).tolist()])
    assert abs(distinct.mean() - sum(theta / (theta + i) for i in range(200))) < 4 * distinct.std() / 2000**0.5
    means = model.simulate("x", 200, 20_000, seed=1).means
    assert means.var() == pytest.approx(200 / (12 * (theta + 200) * (theta + 1)), rel=0.04)
