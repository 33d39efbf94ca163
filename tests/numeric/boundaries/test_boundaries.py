import itertools
import math
import pickle
import random
from collections import Counter
from fractions import Fraction as F

import mpmath
import numpy as np
import pytest
import sympy

import finetti
from finetti import BadInput, StoppingBoundary


def sequences(stops, length):
    """The end points of all sequences of outcomes, each cut at its first stop."""
    cut = set()
    for outcomes in itertools.product((0, 1), repeat=length):
        for n in range(1, length + 1):
            if stops(sum(outcomes[:n]), n - sum(outcomes[:n])):
                cut.add(outcomes[:n])
                break
    return cut


def urn(outcomes, white, black):
    chance = F(1)
    for outcome in outcomes:
        chance *= F(white if outcome else black) / (white + black)
        white, black = white + outcome, black + 1 - outcome
    return chance


def end(outcomes):
    return sum(outcomes), len(outcomes) - sum(outcomes)


def never(up, down, height, chances, steps=3000):
    """The chance that up*c - down*d stays below the height for so many steps, in floats, for each chance."""
    chances = np.asarray(chances)[:, None]
    alive = np.ones((len(chances), height + 400))  # by distance below the height, less 1
    for _ in range(steps):
        padded = np.hstack([np.zeros((len(chances), up)), alive, alive[:, -1:].repeat(down, 1)])
        alive = chances * padded[:, : -up - down] + (1 - chances) * padded[:, up + down :]
    return alive[:, height - 1]


@pytest.mark.parametrize(
    ("point", "seen", "value"),
    [((2, 1), (3, 2), "5/14"), ((4, 3), (0, 0), "1/8"), ((0, 6), (5, 1), "7/1716"), ((3, 3), (7, 4), "50/221")],
)
def test_zabells_predictive_probabilities(point, seen, value):
    size = sum(point)
    fixed = StoppingBoundary(f"c + d = {size}")
    paths = [s for s in sequences(lambda c, d: c + d == size, size) if end(s) == point]
    assert fixed.probability(*point, seen=seen) == F(value) == sum(urn(s, seen[0] + 1, seen[1] + 1) for s in paths)
    assert fixed.predict(seen=seen).probabilities[point].exact == value
    assert fixed.probability(*point, seen=(seen[0] + 1, seen[1])) != F(value)


RULES = {
    "(c >= 3) | (d >= 5)": lambda c, d: c >= 3 or d >= 5,
    "Abs(c - d) >= 3": lambda c, d: abs(c - d) >= 3,
    "c = d": lambda c, d: c == d,
    "c/(c + d) > 0.7 and c > 1": lambda c, d: 10 * c > 7 * (c + d) and c > 1,
    "c - d > sqrt(c + d)": lambda c, d: c > d and (c - d) ** 2 > c + d,
    "(c*d + 1)/3 in Integers": lambda c, d: (c * d + 1) % 3 == 0,
}


@pytest.mark.parametrize("rule", RULES)
def test_paths_and_probabilities_against_all_sequences(rule):
    boundary, cut = StoppingBoundary(rule), sequences(RULES[rule], 9)
    counts = Counter(map(end, cut))
    assert boundary.points(9) == counts
    assert all(boundary.paths(c, d) == counts[c, d] for c in range(5) for d in range(5))
    forecast = boundary.predict(9, prior=("1/2", 2), seen=(1, 3))
    for found in forecast.ends:
        assert found.exact == sum(urn(s, F(3, 2), 5) for s in cut if end(s) == (found.successes, found.failures))
    assert F(forecast.running.exact) == 1 - sum(urn(s, F(3, 2), 5) for s in cut)


def test_sets_of_points_against_all_sequences():
    generator = random.Random(1)
    for _ in range(25):
        points = {(generator.randrange(5), generator.randrange(5)) for _ in range(generator.randrange(1, 14))}
        points -= {(0, 0)}
        cut = sequences(lambda c, d, points=points: (c, d) in points, 8)
        left, found = 1 - sum(urn(s, 2, 1) for s in cut), StoppingBoundary(points).escape(seen=(1, 0))
        assert StoppingBoundary(points).points() == Counter(map(end, cut))
        assert (found.stops, F(found.mass.exact)) == (left == 0, left)


def test_other_priors():
    boundary = StoppingBoundary("(wins >= 2) | (losses >= 3)", successes="wins", failures="losses")
    with mpmath.workdps(40):
        mass = mpmath.quad(lambda p: p * mpmath.exp(p), [0, 1])
        value = 3 * mpmath.quad(lambda p: p**3 * (1 - p) ** 2 * mpmath.exp(p), [0, 1]) / mass
        found = boundary.predict(prior="exp(p)", seen=(1, 0), digits=25).probabilities[2, 2]
        assert found.text == mpmath.nstr(value, 25, strip_zeros=False)
    assert finetti.evaluate(boundary.probability(2, 2, prior="exp(p)", seen=(1, 0)), digits=25).text == found.text
    assert boundary.probability(2, 0, prior={"1/3": 1, "2/3": 1}, seen=(1, 0)) == F(1, 3)
    assert boundary.predict(chance=0.5).mean_trials.exact == "25/8"
    assert boundary.probability(2, 0, prior=(0, 0), seen=(1, 1)) == F(1, 3)
    assert boundary.predict(prior="1/(p*(1 - p))", seen=(1, 1), digits=5).probabilities[2, 0].text == "0.33333"
    assert boundary.predict(prior=("sqrt(2)", 1), digits=8).probabilities[2, 0].text == f"{2**0.5 - 1:.8f}"


def test_formulas_are_claims():
    c, d = sympy.symbols("c d")
    boundary = StoppingBoundary(sympy.Or(c >= 2, d >= 2))
    assert finetti.check((boundary.polynomial(), 1)).verdict == "proved"
    assert finetti.check((boundary.polynomial(2), 1)).verdict == "refuted"
    both = boundary.probability(2, 0, prior=("a", "b"))
    assert finetti.check((both, "a*(a + 1)/((a + b)*(a + b + 1))"), "a > 0; b > 0").verdict == "proved"


@pytest.mark.parametrize(
    ("rule", "belief"),
    [
        ("c + d >= 40", {}),
        ("c >= 3", {}),
        ("c = 3", {}),
        ("Abs(d - 2*c) = 3", {"chance": 0.2}),
        ("c + d = 10^9", {"chance": "1/pi"}),
        ("c = d", {"chance": "1/2"}),
        ("c = 2*d + 5", {"chance": "2/3"}),
        ("Abs(c - d) >= 300", {"chance": "1/2"}),
        ("Max(c, d) >= 10^6", {"chance": 0}),
        ("(c - d)^2 > 9*(c + d)", {}),
        ("Abs(c - d) > 2*sqrt((c + d)*log(c + d + 1))", {}),
        ("Abs(c*log(2) - d*log(3)) > log(19)", {}),
        ("c > d", {"prior": "Piecewise((1, p > 0.6), (0, True))"}),
        ("c - d = 4", {"chance": 0.7}),
    ],
)
def test_boundaries_that_stop(rule, belief):
    found = StoppingBoundary(rule).escape(**belief)
    assert (found.stops, found.mass.text, found.upper) == (True, "0", 0)


@pytest.mark.parametrize(
    ("rule", "belief", "mass"),
    [
        ("c > d", {}, 1 - math.log(2)),
        ("d > c", {}, 1 - math.log(2)),
        ("c - d >= 2", {"chance": "1/3"}, 3 / 4),
        ("c = d", {"chance": "1/5"}, 3 / 5),
        ("c = d", {}, 1 / 2),
        ("2*c - d = 1", {"chance": 1}, 1),
        ("c >= 3", {"prior": {0: 1, "1/2": 3}}, 1 / 4),
        ("(c >= 3) & (d <= 2)", {}, 1 / 2),
        ("c >= 2*d + 1", {"chance": 0.3}, never(1, 2, 1, [0.3])[0]),
        ("2*c >= d + 7", {"chance": 0.2}, never(2, 1, 7, [0.2])[0]),
        ("2*d >= c + 7", {"chance": 0.8}, never(2, 1, 7, [0.2])[0]),
        ("2*c >= 3*d + 4", {"chance": 0.25}, never(2, 3, 4, [0.25])[0]),
    ],
)
def test_the_mass_that_escapes(rule, belief, mass):
    found = StoppingBoundary(rule).escape(digits=10, **belief)
    assert found.stops is False
    assert float(found.mass) == pytest.approx(mass, abs=1e-10)
    assert float(found.lower) - 1e-14 <= mass <= float(found.upper) + 1e-14


@pytest.mark.parametrize(("up", "down", "height"), [(1, 3, 2), (3, 1, 5), (2, 3, 1)])
def test_escape_past_a_slanted_wall_under_a_prior(up, down, height):
    nodes, weights = np.polynomial.legendre.leggauss(30)
    edge = down / (up + down)
    chances = edge * (nodes + 1) / 2
    mass = edge / 2 * weights @ (6 * chances * (1 - chances) * never(up, down, height, chances))
    found = StoppingBoundary(f"{up}*c - {down}*d >= {height}").escape(200, prior=(2, 2))
    assert found.stops is False
    assert float(found.lower) - 2e-3 < mass < float(found.upper) + 2e-3
    assert found.upper - found.lower < (0.03 if found.mass is None else 1e-14)
    assert (found.mass is None) == (min(up, down) > 1)


@pytest.mark.parametrize(
    ("rule", "belief"),
    [
        ("c - d > 2*sqrt(c + d)", {"chance": 0.5}),
        ("(c - d)^2 > 9*(c + d)", {"chance": 0.5}),
        ("(c + 1)/9 in Integers", {}),
        ("c^2 = 1600", {"chance": 0.5}),
    ],
)
def test_no_escape_is_claimed_for_boundaries_that_do_stop(rule, belief):
    found = StoppingBoundary(rule).escape(30, **belief)
    assert found.stops is not False
    assert found.lower == 0


def test_a_line_between_the_points_is_never_hit():
    found = StoppingBoundary("2*c = 3").escape(50)
    assert (found.stops, found.upper) == (False, 1)


def test_results_print_and_pickle():
    boundary = StoppingBoundary("c > d")
    for thing in (boundary, boundary.predict(200), boundary.escape()):
        assert pickle.loads(pickle.dumps(thing)) == thing
    assert "The first 40 end points" in str(boundary.predict(200))
    assert "0.306852819440055" in boundary.escape()._repr_markdown_()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: StoppingBoundary("c + d >= n"), "it has n"),
        (lambda: StoppingBoundary("c >= 3; d >= 3"), "join several"),
        (lambda: StoppingBoundary(["c >= 3", "d >= 3"]), "join several"),
        (lambda: StoppingBoundary([(1, -1)]), "whole numbers"),
        (lambda: StoppingBoundary([(0, 0)]), "at least one trial"),
        (lambda: StoppingBoundary("c/d > 2").points(3), "1 successes and 0 failures"),
        (lambda: StoppingBoundary("Abs(c - d) > 1").points(), "trials="),
        (lambda: StoppingBoundary("c > 1").points(10**9), "from 1 to"),
        (lambda: StoppingBoundary("c > 1").predict(3, prior=(0, 1)), "improper"),
        (lambda: StoppingBoundary("c > 1").predict(3, prior="1/p"), "infinite mass"),
        (lambda: StoppingBoundary("c > 1").probability(2, 0, prior="1/p"), "infinite mass"),
        (lambda: StoppingBoundary("c > 1").predict(3, prior="p - 1/10"), "no density"),
        (lambda: StoppingBoundary("c > 1").predict(3, prior=0.5), "chance="),
        (lambda: StoppingBoundary("c > 1").predict(3, prior=("c", 1)), "number for c"),
        (lambda: StoppingBoundary("c > 1").predict(3, chance=2), "from 0 to 1"),
        (lambda: StoppingBoundary("c > 1").predict(3, chance=0, seen=(1, 0)), "could happen"),
        (lambda: StoppingBoundary("c > 1").predict(3, seen=(0.5, 0)), "whole numbers"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(BadInput, match=message):
        call()
