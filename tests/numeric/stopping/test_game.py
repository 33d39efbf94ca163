import json
import pickle
from decimal import Decimal
from fractions import Fraction
from math import comb, factorial
from pathlib import Path

import mpmath
import numpy
import pytest

import finetti

# From closed-form recurrences, Newton's method on the integral (17), and two solvers of the optimality equations.
CRITICAL_POINTS = json.loads((Path(__file__).parents[2] / "data" / "critical_points.json").read_text())
BEST_CHOICE = finetti.LastSuccessGame(finetti.records(), finetti.log_series_prior(), timeout=None)

# A profile and a prior with at most TOP trials, as formulas and as functions.
TOP = 12
GAMES = {
    "records": ("1/k", lambda k: 1 / k, "binomial(12, n)", lambda n: comb(12, n)),
    "uneven": (
        "(2 + (-1)^k)/(k + 4)",
        lambda k: (2 + (-1) ** k) / (k + 4),
        "binomial(12, n)^2",
        lambda n: comb(12, n) ** 2,
    ),
    "sure": ("Min(1, 3/k)", lambda k: min(1, 3 / k), "Piecewise((1, n <= 12), (0, True))", lambda n: 1),
    "two peaks": (
        "Piecewise((1/50, k <= 2), (9/10, True))",
        lambda k: 1 / 50 if k <= 2 else 9 / 10,
        "Piecewise((1, n = 3), (1/4000, n = 12), (0, True))",
        lambda n: {3: 1, 12: 1 / 4000}.get(n, 0),
    ),
}


@pytest.fixture(params=GAMES)
def finite(request):
    profile, p, prior, w = GAMES[request.param]
    return finetti.LastSuccessGame(profile, prior), p, w


def rounded(reference, digits):
    return f"{Decimal(reference):.{digits}g}"


def counts(p, first, last):
    """The chances of 0 and of 1 success, from the generating function."""
    polynomial = numpy.array([1.0, 0.0])
    for k in range(first, last + 1):
        polynomial = numpy.convolve(polynomial, [1 - p(k), p(k)])
    return polynomial[:2]


def mixed(w, k, x, chance):
    weights = {n: comb(n, k) * w(n) * x ** (n - k) for n in range(k, TOP + 1)}
    return sum(weight * chance(n) for n, weight in weights.items()) / sum(weights.values())


def trapped(p, w, k, x, z):
    def given(n):
        return sum(comb(n - k, i) * z**i * (1 - z) ** (n - k - i) * counts(p, k + i + 1, n)[1] for i in range(n - k))

    return mixed(w, k, x, given)


def by_backward_induction(p, k, n):
    value = 0.0
    for trial in range(n, k, -1):
        value += p(trial) * max(counts(p, trial + 1, n)[0] - value, 0)
    return value


def on_a_grid(p, w, k, x):
    return (4 * by_trapezoids(p, w, k, x, 60_000) - by_trapezoids(p, w, k, x, 30_000)) / 3


def by_trapezoids(p, w, k, x, steps):
    """V_k(x), one trial after another, from the last."""
    grid = numpy.linspace(0, x, steps + 1)
    value = numpy.zeros_like(grid)
    for trial in range(TOP, k, -1):
        terms = (
            comb(n, trial) * w(n) * counts(p, trial + 1, n)[0] * grid ** (n - trial) for n in range(trial, TOP + 1)
        )
        rate = trial * (value + p(trial) * numpy.maximum(sum(terms) - value, 0))
        value = numpy.concatenate(([0], numpy.cumsum(rate[1:] + rate[:-1]) * grid[1] / 2))
    return value[-1] / sum(comb(n, k) * w(n) * x ** (n - k) for n in range(k, TOP + 1))


@pytest.mark.parametrize("row", CRITICAL_POINTS, ids=lambda row: row["k"])
def test_the_critical_points_of_the_best_choice(row):
    for name, digits in (("alpha", 27), ("rho", 27), ("delta", 18), ("gamma", 10)):
        assert getattr(BEST_CHOICE, name)(row["k"], digits).text == rounded(row[name], digits)
    assert BEST_CHOICE.beta(row["k"] - 1, 27).text == rounded(row["alpha"], 27)
    assert BEST_CHOICE.best_z(row["k"], row["rho"], 15).text == rounded(row["rho_z"], 15)


def test_gamma_beyond_machine_precision():
    assert BEST_CHOICE.gamma(10, 17).text == rounded(CRITICAL_POINTS[-1]["gamma"], 17)


@pytest.mark.parametrize(
    ("action", "k", "x", "value"),
    [
        ("bygone", 3, "0.995", "0.007463949752"),
        ("next", 2, "0.995", "0.04275787934"),
        ("informed", 2, "0.995", "0.3694130716"),
        ("best_trap", 1, "0.995", "0.3659167"),
        ("best_trap", 2, "0.95", "0.3658959590"),
        ("optimal", 1, "0.995", "0.3663531"),
        ("optimal", 3, "0.9", "0.3664401515"),
        ("optimal", 1, "0.7", "0.310617972485"),
    ],
)
def test_the_chances_of_the_best_choice(action, k, x, value):
    assert getattr(BEST_CHOICE, action)(k, x, len(value.lstrip("0."))).text == value


@pytest.mark.parametrize("k", [0, 1, 3])
def test_single_actions_against_direct_sums(finite, k):
    game, p, w = finite
    for value, expected in (
        (game.bygone(k, 2), mixed(w, k, 2, lambda n: counts(p, k + 1, n)[0])),
        (game.next(k, 2), mixed(w, k, 2, lambda n: counts(p, k + 1, n)[1])),
        (game.trap(k, 2, "0.3"), trapped(p, w, k, 2, 0.3)),
        (game.informed(k, 2), mixed(w, k, 2, lambda n: by_backward_induction(p, k, n))),
    ):
        assert float(value.value) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(("k", "x"), [(0, 0.5), (0, 2.5), (1, 1.5), (3, 2.5)])
def test_the_optimal_value_against_a_grid(finite, k, x):
    game, p, w = finite
    assert float(game.optimal(k, x).value) == pytest.approx(on_a_grid(p, w, k, x), abs=3e-10)
    assert rounded(game.optimal(k, x, 25).text, 10) == game.optimal(k, x).text


@pytest.mark.parametrize("x", [2, 2.5, 3])
def test_the_best_z_is_the_highest_of_all(finite, x):
    game, p, w = finite
    best, z = float(game.best_trap(0, x).value), float(game.best_z(0, x).value)
    assert best == pytest.approx(trapped(p, w, 0, x, z), rel=1e-10)
    assert trapped(p, w, 0, x, numpy.linspace(0, 1, 2001)).max() <= best + 1e-10


def test_the_best_z_jumps_between_two_peaks():
    game = finetti.LastSuccessGame(*GAMES["two peaks"][::2])
    assert game.best_z(0, 2).value < 0.5 < 0.8 < game.best_z(0, 3).value


@pytest.mark.parametrize("name", ["records", "uneven"])
def test_bygone_loses_its_lead_at_each_critical_point(name):
    profile, p, prior, w = GAMES[name]
    game = finetti.LastSuccessGame(profile, prior)
    rivals = {
        game.delta: lambda x: mixed(w, 2, x, lambda n: by_backward_induction(p, 2, n)),
        game.gamma: lambda x: on_a_grid(p, w, 2, x),
        game.rho: lambda x: trapped(p, w, 2, x, numpy.linspace(0, 1, 20_001)).max(),
        game.alpha: lambda x: trapped(p, w, 2, x, 0),
    }
    for root, rival in rivals.items():
        below, above = (float(root(2).value) * factor for factor in (1 - 1e-7, 1 + 1e-7))
        assert [mixed(w, 2, x, lambda n: counts(p, 3, n)[0]) > rival(x) for x in (below, above)] == [True, False]
    below, above = (float(game.beta(2).value) * factor for factor in (0.999, 1.001))
    assert [trapped(p, w, 2, x, 1e-6) > trapped(p, w, 2, x, 0) for x in (below, above)] == [False, True]


def test_games_whose_successes_are_a_poisson_process(agrees):
    geometric = finetti.LastSuccessGame("1/k", 1)
    for root in (geometric.alpha, geometric.rho, geometric.gamma):
        assert agrees(root(4, 14).value, "1 - exp(-1)", 13)
    assert agrees(geometric.optimal(0, "0.99").value, "exp(-1)", 9)
    thinned = finetti.LastSuccessGame("1/4", finetti.poisson_prior())
    assert agrees(thinned.bygone(2, 400).value, "exp(-100)", 9)
    assert agrees(thinned.optimal(2, 400).value, "exp(-1)", 9)
    assert (thinned.best_z(2, 40).text, thinned.gamma(7).text) == ("0.9000000000", "4.000000000")


def test_a_known_number_of_trials_gives_the_secretary_problem():
    game = finetti.LastSuccessGame("1/k", "Piecewise((1, n = 100), (0, True))")
    classical = Fraction(37, 100) * sum(Fraction(1, m) for m in range(37, 100))
    assert game.optimal(0, 1).text == game.informed(0, 1).text == f"{float(classical):.10f}"
    assert [game.threshold(n) for n in (1, 3, 5, 100)] == [1, 2, 3, 38]


@pytest.mark.parametrize(
    "weight", ["2 + (-1)^n", "2 - (-1)^n", "2 + sin(n)", finetti.Prior("(1 + 1/n)^2", radius="1/10")]
)
def test_a_root_is_found_whatever_the_radius_seems_to_be(weight):
    game = finetti.LastSuccessGame("1/k", weight)
    root = game.alpha(1, 15)
    assert game.bygone(1, root).text == game.next(1, root).text


def test_mass_that_comes_late_is_not_missed():
    game = finetti.LastSuccessGame("1/k", "1/factorial(n) + Piecewise((1, n = 300), (0, True))")
    early = sum(1 / factorial(n) for n in range(1, 30))
    assert float(game.bygone(1, 1).value) == pytest.approx((early + 1) / (numpy.e + 300), rel=1e-10)


def test_the_ends_of_the_ranges():
    assert [f(2, 0).text for f in (BEST_CHOICE.next, BEST_CHOICE.best_trap, BEST_CHOICE.optimal)] == ["0"] * 3
    assert (BEST_CHOICE.bygone(0, "1/2").text, BEST_CHOICE.bygone(2, 0, 2).text) == ("0", "1.0")
    assert (BEST_CHOICE.trap(1, "1/2", 1).text, BEST_CHOICE.best_z(1, "1/2").text) == ("0", "0")
    assert BEST_CHOICE.trap(1, "1/2", 0).text == BEST_CHOICE.next(1, 0.5).text
    assert BEST_CHOICE.optimal(1, "1e-30", 3).text == "5.00e-31"


@pytest.mark.parametrize("root", ["alpha", "rho", "gamma", "delta"])
@pytest.mark.parametrize(
    ("profile", "prior", "k", "reason"),
    [
        ("1/(k + 1)^2", "1/factorial(n)", 1, "add up to at most 1"),
        ("1/k", "binomial(5, n)", 3, "add up to at most 1"),
        ("1/k", "1/n^5", 1, "radius of convergence"),
        ("1/k", "1/n", 0, "fewest trials"),
    ],
)
def test_a_root_that_does_not_exist(root, profile, prior, k, reason):
    with pytest.raises(finetti.Undefined, match=f"{root}_{k} does not exist.*{reason}"):
        getattr(finetti.LastSuccessGame(profile, prior), root)(k)


def test_what_is_out_of_reach_is_not_guessed():
    with pytest.raises(finetti.OutOfReach, match="terms"):
        BEST_CHOICE.optimal(1, "0.9999999")
    with pytest.raises(finetti.OutOfReach, match="alpha_1 was not found"):  # it is 1 - exp(-10)
        finetti.LastSuccessGame("1/(10*k)", 1).alpha(1)
    with pytest.raises(finetti.TimedOut):
        finetti.LastSuccessGame("1/k", "1/n", timeout=1e-6).gamma(1)


@pytest.mark.parametrize(
    ("profile", "prior", "k", "x", "message"),
    [
        ("2/k", 1, 3, "1/2", r"at k = 1 is 2, which is outside \[0, 1\]"),
        ("k/900", 1, 1, "1/2", "outside"),
        ("-1/k", 1, 1, "1/2", "outside"),
        ("1/k", "(-1)^n", 1, "1/2", "negative"),
        ("1/k", "1/(n - 4)^2", 1, "1/2", "infinite"),
        ("a/k", 1, 1, "1/2", "a value for a"),
        ("1/k", "1/n", 1, 1, "diverges"),
        ("1/k", "3^n", 1, "0.34", "radius of convergence is 1/3"),
        ("1/k", "binomial(3, n)", 4, 1, "no chance"),
        ("1/k", 1, -1, "1/2", "whole number"),
        ("1/k", 1, 1.5, "1/2", "whole number"),
        ("1/k", 1, 1, -1, "from 0 up"),
        ("1/k", 1, 1, "y", "from 0 up"),
    ],
)
def test_bad_input(profile, prior, k, x, message):
    with pytest.raises(finetti.BadInput, match=message):
        finetti.LastSuccessGame(profile, prior).next(k, x)


def test_a_game_pickles_and_leaves_the_precision_alone():
    before = mpmath.mp.prec
    value = BEST_CHOICE.optimal(1, "1/2", 20)
    assert pickle.loads(pickle.dumps(BEST_CHOICE)).optimal(1, "1/2", 20) == value
    assert mpmath.mp.prec == before


def test_a_root_is_found_past_sure_successes_and_far_from_one():
    assert finetti.LastSuccessGame("1", "binomial(3, n)/100^n").alpha(0).text == "33.33333333"
    plain, scaled = (finetti.LastSuccessGame("1/k", prior).alpha(1).value for prior in ("1", "10^(20*n)"))
    assert abs(scaled * 10**20 / plain - 1) < 1e-9


def test_a_prior_that_converges_at_its_radius_is_not_said_to_diverge():
    with pytest.raises(finetti.OutOfReach, match="mean"):
        finetti.LastSuccessGame("1/k", "1/n^2").bygone(0, 1)


def test_z_is_checked_even_where_it_does_not_matter():
    with pytest.raises(finetti.BadInput):
        finetti.LastSuccessGame("1/k", "1/n").trap(1, 0, 7)
