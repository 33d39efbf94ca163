import pickle

import numpy
import pytest
import sympy
from scipy.special import digamma, polygamma

from finetti import (
    BadInput,
    OutOfReach,
    TimedOut,
    almost_exchangeable,
    exchange_algorithm,
    exchangeability_conditions,
    loglinear,
    toric,
)
from finetti.numeric.workers import processes

SQUARE, COIN = loglinear("A + B", (2, 2)), toric([[0, 1]])


def errors(posterior, exact):
    """In standard errors."""
    return numpy.array([(e.value - x) / e.standard_error for e, x in zip(posterior.means.values(), exact, strict=True)])


def by_quadrature(exponents, strength):
    """Posterior means in a square table, over the first row's mass and each row's first share."""
    nodes, weights = numpy.polynomial.legendre.leggauss(90)
    r, s, t = numpy.ix_(*[(nodes + 1) / 2] * 3)
    p = [r * s, r * (1 - s), (1 - r) * t, (1 - r) * (1 - t)]
    density = numpy.einsum("i,j,k", weights, weights, weights) * r * (1 - r)
    density = density * numpy.exp(-strength * (p[0] * p[3] - p[1] * p[2]) ** 2)
    for cell, exponent in zip(p, exponents, strict=True):
        density *= cell**exponent
    return [(density * cell).sum() / density.sum() for cell in p]


@pytest.mark.parametrize("strength", [0, 30, 1000])
def test_the_posterior_agrees_with_quadrature(strength):
    posterior = almost_exchangeable(SQUARE, strength, [[1, 2], [1, 3]]).posterior([[8, 1], [1, 3]])
    assert abs(errors(posterior, by_quadrature([8, 2, 1, 5], strength))).max() < 4
    assert abs(errors(posterior, by_quadrature([8, 2, 1, 5], 2 * strength + 30))).max() > 6


@pytest.mark.parametrize("strength", [1e10, 1e60])
def test_a_very_strong_prior_leaves_independent_margins(strength):
    """In the row and column masses and the binomial, the volume of the simplex is flat."""
    posterior = almost_exchangeable(SQUARE, strength).posterior([[8, 2], [1, 5]])
    assert abs(errors(posterior, numpy.outer([11, 7], [10, 8]).ravel() / 18**2)).max() < 4
    assert abs(errors(posterior, numpy.outer([12, 8], [11, 9]).ravel() / 20**2)).max() > 6


def test_a_model_of_ones_own_agrees_with_weighted_dirichlet_draws():
    cubic = toric([[3, 2, 1, 0], [0, 1, 2, 3]])
    conditions = exchangeability_conditions(cubic, [(1, -2, 1, 0), (0, 1, -2, 1), (1, -1, -1, 1)])
    a, b, c, d = draws = numpy.random.default_rng(1).dirichlet([5.5, 0.5, 2.5, 3.5], 1_000_000).T
    squares = (a * c - b * b) ** 2 + (b * d - c * c) ** 2 + (a * d - b * c) ** 2
    posterior = almost_exchangeable(conditions, 100, "1/2").posterior([5, 0, 2, 3])
    assert abs(errors(posterior, numpy.average(draws, 1, numpy.exp(-100 * squares)))).max() < 4
    assert abs(errors(posterior, numpy.average(draws, 1, numpy.exp(-50 * squares)))).max() > 6


def test_many_cells_many_counts_and_a_strong_prior():
    """Symmetry ties each pair of cells, and a pair's mass then has the weight of both, less one."""
    counts = numpy.random.default_rng(2).integers(0, 10**6, (4, 4))
    pooled = (counts + counts.T) / 2 + numpy.where(numpy.eye(4), 1, 0.5)
    posterior = almost_exchangeable(loglinear("symmetry", (4, 4)), 1e20).posterior(counts)
    assert abs(errors(posterior, pooled.ravel() / pooled.sum())).max() < 4


def test_the_standard_error_is_the_size_of_the_error():
    prior, exact = almost_exchangeable(SQUARE, 300), by_quadrature([20, 0, 0, 20], 300)
    found = [errors(prior.posterior([20, 0, 0, 20], seed=seed, steps=200), exact) for seed in range(16)]
    assert 0.65 < numpy.sqrt(numpy.mean(numpy.square(found))) < 1.4


def test_the_density_is_a_formula():
    a, b, c, d = SQUARE.symbols()
    density = almost_exchangeable(SQUARE, 2.5, [1, 2, "1/2", 1]).density.doit()
    assert density == b / sympy.sqrt(c) * sympy.exp(-5 * (a * d - b * c) ** 2 / 2)


def logistic(theta):
    return theta[0] - 2 * numpy.logaddexp(0, theta[0])


def test_the_exchange_algorithm_finds_a_beta_posterior():
    posterior = exchange_algorithm(COIN, [3, 9], logistic, seed=1)
    mean = digamma(10) - digamma(4)
    variance = posterior.expectation(lambda theta: (theta - mean) ** 2)
    assert abs(errors(posterior, [mean])) < 4 < abs(errors(posterior, [digamma(9) - digamma(3)]))
    assert abs(variance.value - polygamma(1, 10) - polygamma(1, 4)) < 4 * variance.standard_error < 0.05


def test_groups_of_chains_find_the_same_posterior_on_processes(monkeypatch):
    monkeypatch.setattr("finetti.numeric.exchangeability.chains._GROUP", 64)

    def sampled(log_prior, executor):
        return exchange_algorithm(COIN, [3, 9], log_prior, seed=1, chains=130, steps=150, executor=executor)

    with processes(2) as pool:
        assert (posterior := sampled(logistic, pool)) == sampled(logistic, None)
        with pytest.raises(BadInput, match="define it at the top of a module"):
            sampled(lambda theta: 0, pool)
    assert len(set(posterior.independent.flat)) == 130
    assert abs(errors(posterior, [digamma(10) - digamma(4)])) < 4 < abs(errors(posterior, [digamma(9) - digamma(3)]))


def test_the_exchange_algorithm_with_a_bounded_prior_agrees_with_quadrature():
    model, counts = toric([[0, 1, 2, 3], [0, 1, 4, 9]]), numpy.array([4, 9, 6, 1])
    nodes, weights = numpy.polynomial.legendre.leggauss(200)
    grid = numpy.stack(numpy.meshgrid(2 + nodes, nodes, indexing="ij"), -1)
    cells = numpy.exp(grid @ numpy.array(model.rows))
    density = ((cells / cells.sum(-1, keepdims=True)) ** counts).prod(-1) * numpy.outer(weights, weights)

    def box(theta):
        return numpy.where((abs(theta - [2, 0]) < 1).all(1), 0, -numpy.inf)

    posterior = exchange_algorithm(model, counts, box, start=[2, 0], vectorized=True)
    assert abs(errors(posterior, numpy.average(grid.reshape(-1, 2), 0, density.ravel()))).max() < 4
    with pytest.raises(BadInput, match="give a start"):
        exchange_algorithm(model, counts, lambda theta: box(theta - 50), vectorized=True)


@pytest.mark.parametrize(
    "log_prior",
    [lambda theta: 0 * theta, lambda theta: -numpy.log1p(theta**2), lambda theta: numpy.where(theta, -numpy.inf, 0)],
    ids=["improper", "no mean", "never moves"],
)
def test_draws_that_cannot_be_trusted_give_no_estimate(log_prior):
    posterior = exchange_algorithm(COIN, [0, 9], log_prior, vectorized=True, steps=100)
    assert not posterior.trusted
    assert repr(posterior).startswith("not to be trusted")
    for ask in (lambda: posterior.means, lambda: posterior.independent, lambda: posterior.expectation(abs)):
        with pytest.raises(OutOfReach, match="no estimate can be trusted"):
            ask()


def test_a_posterior_is_seeded_and_immutable_and_refuses_what_its_draws_cannot_tell():
    prior = pickle.loads(pickle.dumps(almost_exchangeable(SQUARE, 10)))
    posterior = prior.posterior(seed=3, steps=300)
    assert pickle.loads(pickle.dumps(posterior)) == prior.posterior(seed=3, steps=300) != prior.posterior(steps=300)
    with pytest.raises(ValueError, match="read-only"):
        posterior.draws[0, 0, 0] = 1
    with pytest.raises(OutOfReach, match="the same value"):
        posterior.expectation(lambda first, *_: first > 0.9999)
    with pytest.raises(OutOfReach, match="no estimate"):
        posterior.expectation(lambda first, *_: 1 / first)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: almost_exchangeable(SQUARE, -1), BadInput, "from 0 to"),
        (lambda: almost_exchangeable(SQUARE, "A"), BadInput, "must be a number"),
        (lambda: almost_exchangeable(SQUARE, float("nan")), BadInput, "not a finite number"),
        (lambda: almost_exchangeable(SQUARE, 1, 0), BadInput, "above 0"),
        (lambda: almost_exchangeable(SQUARE, 1).posterior([1, 2, 3, 0.5]), BadInput, "entry 4"),
        (lambda: almost_exchangeable(SQUARE, 1).posterior(chains=2), BadInput, "number of chains"),
        (lambda: almost_exchangeable(SQUARE, 1).posterior(seed=-1), BadInput, "seed"),
        (lambda: almost_exchangeable(SQUARE, 1).posterior([10**12] * 4), OutOfReach, "observations"),
        (lambda: almost_exchangeable(SQUARE, 1).posterior(steps=10**8, timeout=0.01), TimedOut, "time limit"),
        (lambda: exchange_algorithm(COIN, [1, 1], lambda theta: numpy.nan), BadInput, "one number for each point"),
        (lambda: exchange_algorithm(COIN, [1, 1], logistic, start=[0, 0]), BadInput, "the start"),
    ],
)
def test_refusals(call, error, message):
    with pytest.raises(error, match=message):
        call()
