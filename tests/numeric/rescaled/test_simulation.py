import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
from scipy.stats import chi2, chisquare

from finetti import BadInput, OutOfReach, RescaledUrn, WrightFisher, fit_rescaled_urn, in_law, plot_rescaled_urn


@pytest.fixture(params=[128, 0], ids=["one pass", "trees"])
def either_kernel(request, monkeypatch):
    monkeypatch.setattr("finetti.numeric.rescaled.urn._FEW", request.param)


@pytest.mark.parametrize("beta", [0, "1/2", 1, 3])
def test_the_counts_follow_their_exact_law(beta, either_kernel):
    urn, other = (RescaledUrn([1, 0, 2], [0, 3, 1], alpha, beta) for alpha in (2, 3))
    runs = urn.simulate(4, 20_000, seed=1)
    assert in_law("O", "law", lambda _: runs.counts, urn.counts_law(4)).verdict == "simulated"
    assert in_law("O", "law", lambda _: runs.counts, other.counts_law(4)).verdict == "refuted"
    assert runs.agrees_with([2, 0, 0], urn.moment([2, 0, 0], 4)).verdict == "simulated"
    assert runs.agrees_with([2, 0, 0], other.moment([2, 0, 0], 4) + 0.02).verdict == "refuted"


@pytest.mark.parametrize("beta", ["1/2", 1, 2])
def test_a_path_is_the_exact_one_for_its_draws(beta, either_kernel):
    urn = RescaledUrn({"a": 1, "b": 2, "c": 0}, [0, 1, 7], "1/2", beta)
    draws, path = urn.sample(1500, seed=3), urn.path(1500, seed=3)
    for n in (0, 1, 20, 1500):
        assert path[n] == pytest.approx([*map(float, urn.predictive(draws[:n]))], abs=1e-12)
    assert urn.predictive_path(draws) == pytest.approx(path, abs=1e-12)
    assert (urn.path(1500, 100, seed=3) == path[::100]).all()


@pytest.mark.parametrize("beta", [0, 1e-30, 0.01, 0.9, 1.5])
def test_many_colours_are_drawn_as_a_plain_loop_draws_them(beta):
    b, added = numpy.arange(150) % 3, numpy.arange(150) % 2
    urn, draws, balls = RescaledUrn(b.tolist(), added.tolist(), 40, beta), [], added.astype(float)
    for uniform in numpy.random.default_rng(1).random(1000):
        ends = (b + balls).cumsum()
        draws.append(ends.searchsorted(uniform * ends[-1], "right"))
        balls = beta * balls + 40 * (numpy.arange(150) == draws[-1])
    assert urn.sample(1000, seed=1) == draws != urn.sample(1000, seed=2)
    assert urn.path(1000, 500, seed=1)[2] == pytest.approx((b + balls) / (b + balls).sum(), rel=1e-10, abs=1e-150)


def test_a_seed_gives_the_same_on_any_number_of_cores():
    urn = RescaledUrn([1, 2], beta=0.9)
    for simulate in (lambda **k: urn.simulate(50, 999, **k), lambda **k: urn.diffusion().simulate(1, 0.5, 999, **k)):
        with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(5) as five:
            first, second = simulate(seed=4, executor=one), simulate(seed=4, executor=five)
        assert (first.shares == pickle.loads(pickle.dumps(second)).shares).all()
        assert (first.shares != simulate(seed=5).shares).any()


@pytest.mark.parametrize(("rate", "t"), [(2, 0.15), (0.2, 1), (0, 1), (0.001, 5)])
def test_the_diffusion_is_drawn_exactly(rate, t):
    process, start = WrightFisher([0.2, 0.3, 0.5], rate), [0.6, 0.4, 0]
    runs = process.simulate(t, start, 50_000, seed=2)
    assert runs.agrees_with([2, 1, 0], process.moment([2, 1, 0], t, start)).verdict == "simulated"
    assert runs.agrees_with([2, 1, 0], process.moment([2, 1, 0], t / 3, start)).verdict == "refuted"
    if rate > 0.1:
        laws = (lambda y, u=u: process.cdf(0, y, u, start, 8) for u in (t, t / 2))
        assert [in_law("X", "Y", lambda _: runs.shares[:, 0], law).verdict for law in laws] == ["simulated", "refuted"]


def test_a_long_path_of_the_diffusion_has_the_right_memory():
    path = WrightFisher([0.3, 0.7], 2).path(5000, 0.3, 50_000, seed=1)[:, 0]
    assert numpy.corrcoef(path[1:], path[:-1])[0, 1] == pytest.approx(math.exp(-0.2), abs=0.015)


def test_pearsons_test():
    urn = RescaledUrn({"a": 1, "b": 1, "c": 2}, alpha=6, beta=0)
    test, plain = urn.pearson_test({"a": 130, "b": 90, "c": 180}), chisquare([130, 90, 180], [100, 100, 200])
    assert [float(test.statistic), float(test.naive_p_value)] == pytest.approx([*plain])
    assert float(test.p_value) == pytest.approx(chi2.sf(plain.statistic / 4, 2))
    assert str(urn.pearson_test("a" * 130 + "b" * 90 + "c" * 180)) == str(test)
    assert not test.too_short
    assert "may be poor" in str(urn.pearson_test("abc"))


def log_likelihood(draws, beta, rate, p):
    added, total = {colour: share / (1 - beta) for colour, share in p.items()}, 0
    for drawn in draws:
        total += math.log((rate * p[drawn] + added[drawn]) / (rate + 1 / (1 - beta)))
        added = {colour: beta * weight + (colour == drawn) for colour, weight in added.items()}
    return total


def test_the_fit_is_a_peak_near_the_truth():
    draws = RescaledUrn({"x": 1, "y": 2, "z": 1}, beta=0.9).sample(10_000, seed=1)
    fit = fit_rescaled_urn(draws)
    assert fit.shows_reinforcement
    assert log_likelihood(draws, fit.beta, fit.rate, fit.p) == pytest.approx(fit.log_likelihood)
    for h in (-1e-3, 1e-3):
        moved = fit.p | {"x": fit.p["x"] + h, "y": fit.p["y"] - h}
        for near in [(fit.beta + h, fit.rate, fit.p), (fit.beta, fit.rate + h, fit.p), (fit.beta, fit.rate, moved)]:
            assert log_likelihood(draws, *near) < fit.log_likelihood
    assert float(fit.urn.beta) == pytest.approx(fit.beta, rel=1e-6)
    assert str(pickle.loads(pickle.dumps(fit))) == str(fit)


def test_standard_errors_match_the_scatter_of_fits():
    urn = RescaledUrn([1, 2], beta=0.8)
    fits = [fit_rescaled_urn(urn.sample(4000, seed)) for seed in range(30)]
    for name, truth, estimate in [("beta", 0.8, "beta"), ("rate", 3, "rate"), (("p", 0), 1 / 3, None)]:
        scores = [((getattr(fit, estimate) if estimate else fit.p[0]) - truth) / fit.errors[name] for fit in fits]
        assert 0.65 < math.sqrt(numpy.mean(numpy.square(scores))) < 1.4


def test_fits_at_the_edges_say_so():
    independent = fit_rescaled_urn(numpy.random.default_rng(0).integers(3, size=3000))
    assert (independent.shows_reinforcement, independent.errors) == (False, {})
    blocks = fit_rescaled_urn("aaaaabbbbb" * 100, p={"a": "1/2", "b": "1/2"})
    assert "beta = 0" in str(blocks)
    assert (blocks.rate, set(blocks.errors)) == (pytest.approx(2 / 3, rel=0.02), {"rate"})
    assert blocks.urn.p[0] * 2 == 1


@pytest.mark.parametrize(
    ("data", "p", "message"),
    [
        ("ab", None, "10 draws"),
        ("a" * 20, None, "two colours"),
        ([1, 2, math.nan] * 9, None, "draw 3"),
        ({"a": 5, "b": 9}, None, "order"),
        ("abc" * 9, {"a": 0.5, "b": 0.5}, "no colour"),
        ("ab" * 9, {"a": 1, "b": 0}, "share 0"),
        ("ab" * 9, {"a": 2, "b": -1}, "negative weight"),
    ],
)
def test_bad_sequences(data, p, message):
    with pytest.raises(BadInput, match=message):
        fit_rescaled_urn(data, p)


def test_too_much_work_is_refused():
    with pytest.raises(OutOfReach, match="limited"):
        RescaledUrn([1, 2], beta=0.5).simulate(10**12)


def test_the_plot_shows_the_observed_path():
    urn = RescaledUrn({"a": 1, "b": 2, "$c": 1}, beta=0.9)
    draws = urn.sample(300)
    figure = plot_rescaled_urn(urn, colours=["a", "$c"], observed=draws, paths=2)
    mean, observed = figure.axes[0].lines
    assert [len(panel.lines) for panel in figure.axes] == [2, 3, 3]
    assert observed.get_xydata()[-1] == pytest.approx([3, 1 - float(urn.predictive(draws)[1])])
    assert mean.get_ydata() == pytest.approx(0.5)
