"""At alpha = 1/2, Z_r^2/4 is a sum of exponential variables. Conditioning is checked by Bayes's rule."""

import math
import pickle

import mpmath
import numpy
import pytest
from samples import verdict

from finetti import BadInput, MittagLefflerChain, OutOfReach

SIZE = 30_000
pytestmark = pytest.mark.filterwarnings("error")


def line_breaking(theta, steps, size):
    """Z_0, ..., Z_steps at alpha = 1/2."""
    shapes = [theta + 0.5] + [1] * steps
    return 2 * numpy.sqrt(numpy.random.default_rng(99).gamma(shapes, size=(size, steps + 1)).cumsum(axis=1))


def verdicts(paths, others):
    def views(z):
        return [*z.T, *numpy.diff(z).T, *(z[:, :-1] / z[:, 1:]).T]

    return {verdict(*pair) for pair in zip(views(paths.diversities), views(others), strict=True)}


@pytest.mark.parametrize("theta", [-0.4, 0, 3])
def test_one_half_is_line_breaking(theta):
    paths = MittagLefflerChain(0.5, theta).sample(SIZE, steps=2)
    assert verdicts(paths, line_breaking(theta, 2, SIZE)) == {"simulated"}
    assert "refuted" in verdicts(paths, line_breaking(theta + 0.3, 2, SIZE))
    assert paths.diversities[:, :-1] / paths.diversities[:, 1:] == pytest.approx(paths.ratios)
    assert paths.totals == pytest.approx(paths.diversities**-2)


@pytest.mark.parametrize(("count", "tilt"), [(0, 2), (1, 0.6), (2, 2), (5, 7)])
def test_conditioning_at_one_half_by_rejection(count, tilt):
    plain = line_breaking(0, 3, 600_000)
    counts = numpy.random.default_rng(5).poisson((tilt / plain[:, 0] ** 2).clip(max=1e9))
    paths = MittagLefflerChain(0.5, 0).given(count, tilt).sample(SIZE, steps=3)
    assert verdicts(paths, plain[counts == count][:SIZE]) == {"simulated"}
    assert verdict(paths.diversities[:, 0], plain[counts == count + 2, 0]) == "refuted"


@pytest.mark.parametrize(("alpha", "count", "tilt"), [(0.3, 0, 3), (0.3, 4, 3), (0.8, 1, 0.5), (0.8, 6, 5)])
def test_conditioning_by_weights(alpha, count, tilt):
    chain = MittagLefflerChain(alpha, 0)
    plain, paths = chain.sample(400_000, steps=2, seed=1), chain.given(count, tilt).sample(100_000, steps=2)
    mean = tilt * plain.totals[:, 0]
    weights = numpy.exp(count * numpy.log(mean) - mean)
    weights /= weights.sum()
    for ours, theirs in zip(*([*p.log_diversities.T, *p.ratios.T] for p in (paths, plain)), strict=True):
        expected = weights @ theirs
        assert abs(ours.mean() - expected) < 4.5 * math.sqrt(
            ours.var() / ours.size + weights**2 @ (theirs - expected) ** 2
        )


@pytest.mark.parametrize(("count", "tilt"), [(0, 1e12), (1, 1e-9), (700, 50)])
def test_conditioning_on_a_rare_count(count, tilt):
    """The mean of T_0 is a ratio of Bessel functions."""
    totals = MittagLefflerChain(0.5, 0).given(count, tilt).sample(SIZE, steps=4).totals[:, 0]
    root = mpmath.sqrt(tilt)
    expected = mpmath.besselk(count + 0.5, root) / mpmath.besselk(count - 0.5, root) / (2 * root)
    assert abs(totals.mean() - expected) < 4.5 * totals.std() / math.sqrt(SIZE)


def test_paths_are_immutable_and_picklable():
    chain = pickle.loads(pickle.dumps(MittagLefflerChain("1/3", 0).given(1, 2)))
    paths = pickle.loads(pickle.dumps(chain.sample(4, steps=0, seed=3), protocol=4))
    assert (paths.diversities == chain.sample(4, steps=0, seed=3).diversities).all()
    assert repr(paths) == "ChainPaths(size=4, steps=0)"
    with pytest.raises(ValueError, match="read-only"):
        paths.log_last[0] = 0


def test_refusals():
    with pytest.raises(BadInput, match="a number for tilt"):
        MittagLefflerChain(0.5, 0).given(0).sample(steps=1)
    with pytest.raises(BadInput, match="steps is a whole number"):
        MittagLefflerChain(0.5, 0).sample(steps=-1)
    with pytest.raises(BadInput, match="theta = 0"):
        MittagLefflerChain(0.5, 1).given(0)
    with pytest.raises(OutOfReach, match="count up to"):
        MittagLefflerChain(0.5, 0).given(10**6, 1).sample(steps=1)
    with pytest.raises(OutOfReach, match="use log_diversities"):
        _ = MittagLefflerChain(0.001, 0).sample(100, steps=1).totals
