"""The oracles are enumeration, NumPy's own beta and Dirichlet samplers, and Poisson jumps in falling order."""

import math
import pickle
from dataclasses import FrozenInstanceError
from itertools import permutations

import mpmath
import numpy
import pytest
from samples import verdict

from finetti import BadInput, OutOfReach, PoissonDirichlet, sample_generalized_gamma, size_biased

SIZE = 20_000
pytestmark = pytest.mark.filterwarnings("error")


def gem(alpha, theta, sticks):
    shares = numpy.random.default_rng(99).beta(1 - alpha, theta + alpha * numpy.arange(1, sticks + 1), (SIZE, sticks))
    return shares * numpy.cumprod(1 - shares, axis=1) / (1 - shares).clip(1e-300)


def verdicts(masses, others):
    """Of three sticks, and of two functions that feel how they depend on each other."""
    views = [lambda x: x[:, 0], lambda x: x[:, 1], lambda x: x[:, 2], lambda x: x[:, :3].sum(axis=1)]
    views.append(lambda x: x[:, 0] - x[:, 1])
    assert masses.sticks.sum(axis=1) + masses.rest == pytest.approx(numpy.ones(len(masses.rest)), abs=1e-12)
    return {verdict(view(masses.sticks), view(others)) for view in views}


@pytest.mark.parametrize(("alpha", "theta"), [(0, 2), (0.3, -0.05), (0.5, 0), (0.8, 4)])
def test_sticks_deletion_and_fragmentation(alpha, theta):
    masses = PoissonDirichlet(alpha, theta).sample(SIZE, sticks=6)
    assert verdicts(masses, gem(alpha, theta, 3)) == {"simulated"}
    assert verdicts(masses.deleted().deleted(), gem(alpha, theta + 2 * alpha, 3)) == {"simulated"}
    thrice = masses.fragmented(alpha).fragmented(alpha).fragmented(alpha)  # one seed for all four
    assert verdicts(thrice, gem(alpha, theta + 3, 3)) == {"simulated"}
    assert "refuted" in verdicts(thrice, gem(alpha, theta + 1, 3))
    assert verdicts(masses.fragmented(alpha).deleted(), gem(alpha, theta + 1 + alpha, 3)) == {"simulated"}


def test_a_negative_discount_gives_finitely_many_masses():
    masses = PoissonDirichlet("-sqrt(2)", "3*sqrt(2)").sample(SIZE, sticks=5)
    assert not masses.sticks[:, 3:].any()
    assert not masses.rest.any()
    dirichlet = numpy.random.default_rng(1).dirichlet([math.sqrt(2)] * 3, SIZE)
    assert verdict(masses.largest()[:, 0], dirichlet.max(axis=1)) == "simulated"
    assert verdicts(size_biased(dirichlet), masses.sticks) == {"simulated"}


def test_the_largest_mass_has_the_mean_of_golomb_and_dickman():
    largest = PoissonDirichlet(0, 1).sample(SIZE, sticks=40).largest(2)
    assert largest.mean(axis=0) == pytest.approx([0.6243299885, 0.2095808743], abs=0.004)


def test_the_largest_mass_under_a_heavy_tail():
    law = PoissonDirichlet(0.75, 0)
    with pytest.raises(OutOfReach, match="more sticks"):
        law.sample(500).largest()
    masses = law.sample(500, sticks=2000)
    largest = masses.largest(2)
    assert (masses.rest > largest[:, 1]).any()
    assert verdict((largest[:, 1] / largest[:, 0]) ** 0.75, lambda x: x) == "simulated"  # two Poisson arrivals
    assert verdict((largest[:, 1] / largest[:, 0]) ** 0.3, lambda x: x) == "refuted"


def test_your_own_masses_come_in_size_biased_order():
    chances = {(a, b, c): a / 10 * b / (10 - a) for a, b, c in permutations([5, 3, 2])}
    masses = size_biased(["1/2", 0, 0.3, 0.2], SIZE)
    assert verdict((10 * masses.sticks[:, :3]).round(), chances) == "simulated"
    assert verdict((10 * masses.sticks[:, :3]).round(), dict.fromkeys(chances, 1 / 6)) == "refuted"
    assert set(masses.deleted().largest()[:, 0].round(9)) == {0.6, 0.625, 0.714285714}


def test_your_own_masses_are_fragmented():
    assert verdicts(size_biased([1], SIZE).fragmented(0.4), gem(0.4, 0.6, 3)) == {"simulated"}
    sticks = size_biased([0.7, 0.3], SIZE).fragmented(0.4, sticks=60).sticks
    whole = numpy.isclose(sticks, 0.3, 0, 1e-12).any(axis=1) + 2 * numpy.isclose(sticks, 0.7, 0, 1e-12).any(axis=1)
    assert verdict(whole, {1: 0.7, 2: 0.3}) == "simulated"


def test_a_tail_is_broken_by_its_law():
    first = gem(0.5, 1, 1)
    masses = size_biased(first, tail=PoissonDirichlet(0.5, 1.5), sticks=3)
    # The first mass was picked by size, so putting it back leaves the law as it was.
    assert verdicts(masses, gem(0.5, 1, 3)) == {"simulated"}
    assert "refuted" in verdicts(size_biased(first, tail=PoissonDirichlet(0.5, 5)), gem(0.5, 1, 3))


@pytest.mark.parametrize(("count", "tilt"), [(0, 0), (0, 0.7), (0, 400), (1, 0.7), (1, 9)])
def test_generalized_gamma_masses_give_the_chances_of_partitions(count, tilt):
    alpha = 0.4

    def chance(*sizes):
        """The partition function, as an integral over the latent rate u."""
        n, k = sum(sizes) + count, len(sizes)
        blocks = math.prod(alpha * mpmath.rf(1 - alpha, size - 1) for size in sizes)

        def body(u):
            s = tilt + u
            return u ** (sum(sizes) - count - 1) * s ** (k * alpha - n + count) * mpmath.exp(tilt**alpha - s**alpha)

        whole = mpmath.quad(lambda w: body(w ** (1 / alpha)) * w ** (1 / alpha - 1) / alpha, [0, 1, 10, 50, 200])
        return float(blocks * whole / mpmath.gamma(sum(sizes) - count) / (alpha * tilt ** (alpha - 1) if count else 1))

    first, second = sample_generalized_gamma(alpha, 4 * SIZE, tilt=tilt, count=count, sticks=2).sticks.T
    for sizes, draws in {(2,): first, (3,): first**2, (1, 2): (1 - first) * second}.items():
        assert abs(draws.mean() - chance(*sizes)) < 4.5 * draws.std() / math.sqrt(draws.size)


def test_masses_below_the_floats_survive_deletion():
    masses = PoissonDirichlet(0, "1/100000").sample(1000, sticks=4)
    assert numpy.median(masses.log_rest) < -1e5
    assert masses.deleted().deleted().pick.mean() > 0.99


def test_masses_are_immutable_and_picklable():
    masses = PoissonDirichlet(0.5, 1).sample(3, seed=4).fragmented(0.5)
    copy = pickle.loads(pickle.dumps(masses, protocol=4))
    assert (copy.fragmented(0.5).sticks == masses.fragmented(0.5).sticks).all()
    assert repr(copy).startswith("Masses(size=3, sticks=19, rest up to 0.")
    with pytest.raises(ValueError, match="read-only"):
        copy.log_rest[0] = 0
    with pytest.raises(FrozenInstanceError):
        copy.operations = 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: PoissonDirichlet().sample(), "a number for alpha"),
        (lambda: PoissonDirichlet("sqrt(2)", 1).sample(), "alpha < 1"),
        (lambda: PoissonDirichlet(0, 1).sample(sticks=0), "sticks is a whole number"),
        (lambda: PoissonDirichlet(0, 1).sample(sticks=1).deleted(), "takes 2 sticks"),
        (lambda: PoissonDirichlet(0, 1).sample(sticks=4).fragmented(0, sticks=4), "takes 5 sticks"),
        (lambda: PoissonDirichlet(0, 1).sample().fragmented(1), "0 <= alpha < 1"),
        (lambda: size_biased([1, 0]).deleted(), "only one mass"),
        (lambda: size_biased([0.5, 0.25]), "leave 0.25 over"),
        (lambda: size_biased([3, 4]), "add up to 7"),
        (lambda: size_biased([1.5, -0.5]), "at least 0"),
        (lambda: size_biased([[1], [0.5, 0.5]]), "differ in length"),
        (lambda: size_biased([[1], [1]], 3), "a row for each"),
        (lambda: size_biased([]), "a list of numbers"),
        (lambda: size_biased([0.5], tail=(0.5, 1)), "tail is a law"),
        (lambda: sample_generalized_gamma(0.5, tilt=1, count=2), "counts 0 and 1"),
        (lambda: sample_generalized_gamma(0.5, tilt=0, count=1), "must be positive"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(BadInput, match=message):
        call()
