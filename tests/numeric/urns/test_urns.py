import itertools
import math
import pickle
import random
import tracemalloc
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import mpmath
import numpy
import pytest
import scipy.special
import sympy

import finetti
from finetti import BadInput, ContinuumUrn, OutOfReach, exchangeable_weights, stable_weights, weights_by_colour
from finetti import ReinforcedUrn as Urn
from finetti.numeric.urns.program import sin_pi

P = sympy.Symbol("P")
HALF = Fraction(1, 2)


def paths(masses, rows, n):
    """Every path: its chance, its colours, and the last masses. A row lists pairs of a chance and a vector."""
    if not n:
        yield Fraction(1), (), masses
        return
    for colour in (colour for colour, mass in enumerate(masses) if mass):
        for odds, added in rows[colour]:
            for chance, rest, last in paths([m + a for m, a in zip(masses, added, strict=True)], rows, n - 1):
                yield chance * odds * Fraction(masses[colour], sum(masses)), (colour, *rest), last


def law_of(masses, rows, n, statistic):
    law = defaultdict(Fraction)
    for chance, colours, last in paths(masses, rows, n):
        law[statistic(colours, last)] += chance
    return dict(law)


def random_urn(seed):
    draw = random.Random(seed)
    k, entries = draw.choice((2, 2, 3)), draw.choice(((0, 1), (0, 0, 1, 2), (1,)))

    def row(colour):
        return [draw.choice(entries) * (colour == j or seed % 3 > 0) for j in range(k)]

    rows = [[(HALF, row(i)), (HALF, row(i))] if seed % 2 else [(1, row(i))] for i in range(k)]
    return [1, *(draw.choice((0, 1, 1, 2)) for _ in range(k - 1))], rows


def test_the_reference_moments():
    urn, expected = Urn([1, 1], [1, 9]), (Fraction(50411, 124410), Fraction(205837, 3918915))
    assert (urn.expectation("P^2", 3), urn.expectation("n*(P - F)^2", 3)) == expected == urn.second_moments(3)
    square, gap = urn.second_moments(100)
    assert round(float(gap / (HALF - square)), 4) == 0.6974


@pytest.mark.parametrize("seed", range(12))
def test_exact_laws_agree_with_single_paths(seed):
    masses, rows = random_urn(seed)
    urn, k = Urn(masses, replacement=rows), len(masses)
    assert urn.counts_law(4) == law_of(masses, rows, 4, lambda c, _: tuple(map(c.count, range(k))))
    assert urn.distinct_law(4) == law_of(masses, rows, 4, lambda c, _: len(set(c)))
    shares = law_of(masses, rows, 3, lambda _, m: Fraction(m[1], sum(m)))
    assert [*urn.predictive_law(3, 1).items()] == sorted(shares.items())
    mean = sum(p * Fraction(c.count(0), 3) * sum(m) * len(set(c)) for p, c, m in paths(masses, rows, 3))
    assert urn.expectation("F*T*L", 3) == mean
    assert urn.chance([0, 1, 0]) == law_of(masses, rows, 3, lambda c, _: c).get((0, 1, 0), 0)


@pytest.mark.parametrize("seed", range(60))
def test_verdicts_and_witnesses_agree_with_single_paths(seed):
    masses, rows = random_urn(seed)
    urn, k = Urn(masses, replacement=rows), len(masses)
    law = law_of(masses, rows, 4, lambda c, _: c)

    def chance(*pattern):
        return sum(p for c, p in law.items() if all(w in (None, x) for w, x in zip(pattern, c, strict=False)))

    found = urn.exchangeable()
    assert bool(found) == all(law.get(o) == p for c, p in law.items() for o in itertools.permutations(c))
    if not found:
        assert found.values == tuple(chance(*order) for order in found.sequences)
        assert found.values[0] != found.values[1]
    pasts = [past for n in range(3) for past in itertools.product(range(k), repeat=n)]
    assert bool(urn.cid()) == all(chance(*past, j) == chance(*past, None, j) for past in pasts for j in range(k))
    states = {tuple(m) for n in range(3) for _, _, m in paths(masses, rows, n)}
    assert bool(urn.martingale()) == all(
        sum(p * Fraction(after[j], sum(after)) for p, _, after in paths(m, rows, 1)) == Fraction(m[j], sum(m))
        for m in states
        for j in range(k)
    )


@pytest.mark.parametrize(
    ("urn", "verdicts"),
    [
        (Urn(["a", "b"], "w"), "pppp"),
        (Urn([1, 1], [1, 9]), "pprr"),
        (Urn([1, 2], "-log(u)"), "pprr"),
        (Urn([1, 0], [1, 9]), "pppp"),
        (Urn([1, 1], "Piecewise((0, u < 99/100), (1, True))"), "pprr"),
        (Urn([1] * 40, [1, 9]), "pprr"),
        (Urn([1, 1], "1 + v"), "pppp"),
        (Urn([1, 1], exchangeable_weights([("1/3", 1), ("2/3", 9)])), "pppp"),
        (Urn([1, 1], exchangeable_weights([("1/3", 1), ("2/3", [1, 9])])), "pprr"),
        (Urn([1, 1], weights_by_colour({0: [1, 9], 1: 5})), "rrrr"),
        (Urn([1, 1], weights_by_colour({0: "u", 1: "2*u"})), "rrrr"),
        (Urn([1, 2, 3], replacement=[[1, 2, 0], [1, 2, 0], [0, 0, 3]]), "pppp"),
        (Urn([1, 1, 3], replacement=[[1, 2, 0], [1, 2, 0], [0, 0, 3]]), "rrrr"),
        (Urn([1, 2], replacement=[["u", "2*u"], [3, 6]]), "pppp"),
        (Urn(2, diffuse=True), "pppp"),
        (Urn(2, [1, 9], diffuse=True), "pprr"),
        (Urn(2, stable_weights("1/3"), diffuse=True), "pprr"),
        (Urn([1, 2], replacement=[[3, 0], [0, 3]], diffuse=True), "pppp"),
        (Urn(2, 1, replacement=[[1]], diffuse=True), "rrrr"),
    ],
)
def test_properties_for_every_n(urn, verdicts):
    found = urn.martingale(), urn.cid(), urn.exchangeable(), urn.exchangeable(with_weights=True)
    assert "".join(result.verdict[0] for result in found) == verdicts


def test_a_failure_beyond_the_search_is_not_called_proved():
    urn = Urn([1, 1], replacement=[[0, 1], [1, 0]])
    assert (urn.cid(2).verdict, urn.cid(2).draws, urn.cid(3).verdict) == ("verified", 2, "refuted")
    assert urn.cid(timeout=1e-9).verdict == "undecided"


def test_parameters_give_the_laws_of_their_values():
    def urn(a, w, q):
        return Urn([a, "1/2"], {w: q, 3: f"1 - {q}"})

    free, fixed, point = urn("a", "w", "q"), urn(2, "1/3", "1/4"), {"a": 2, "w": sympy.S("1/3"), "q": sympy.S("1/4")}
    assert {counts: chance.subs(point) for counts, chance in free.counts_law(4).items()} == fixed.counts_law(4)
    assert {p.subs(point): c.subs(point) for p, c in free.predictive_law(1).items()} == fixed.predictive_law(1)
    assert free.expectation("L*P^2", 3).subs(point) == fixed.expectation("L*P^2", 3)
    assert tuple(moment.subs(point) for moment in free.second_moments(3)) == fixed.second_moments(3)
    assert (free.expectation("P", 3), free.expectation(0, 2)) == (free.chance([0]), 0)
    assert float(Urn([1, 1], "sqrt(2)").expectation("P^2", 1)) == pytest.approx((2 + 2**0.5) / (2 + 2**0.5) ** 2)


def test_a_long_law_with_parameters_is_factored():
    a, b = sympy.symbols("a b")
    assert Urn(["a", "b"]).counts_law(30)[1, 29] == 30 * a * sympy.rf(b, 29) / sympy.rf(a + b, 30)


def test_continuous_weights_give_integrals():
    urn = Urn([1, 1], "2*u")
    likelier = mpmath.quad(lambda a, b: 0.5 / (2 + 2 * a) * (1 + 2 * b) / (2 + 2 * a + 2 * b), [0, 1], [0, 1])
    first, second = (float(finetti.evaluate(value, digits=10)) for value in urn.exchangeable().values)
    assert first < second == pytest.approx(float(likelier), rel=1e-9)
    assert float(finetti.evaluate(urn.second_moments(1)[0], digits=10)) == pytest.approx(
        float(mpmath.quad(lambda a: ((1 + 2 * a) ** 2 + 1) / (2 + 2 * a) ** 2 / 2, [0, 1]))
    )


def test_distinct_values_on_a_diffuse_base():
    theta = sympy.Symbol("theta")
    law = Urn("theta", diffuse=True).distinct_law(4)
    assert [sympy.cancel(law[k] * sympy.rf(theta, 4) / theta**k) for k in law] == [6, 11, 6, 1]
    urn = Urn([1, 1], exchangeable_weights([("1/4", [0, 3]), ("3/4", 2)]), diffuse=True)
    assert float(finetti.evaluate(urn.expected_distinct(5))) == pytest.approx(float(urn.expectation("L", 5)))
    assert urn.second_moments(4) == (urn.expectation("P^2", 4), urn.expectation("n*(P - F)^2", 4))
    chances = mpmath.nsum(lambda n: mpmath.quad(lambda t: mpmath.exp(-t - n * t**0.5), [0, 1, 99]), [0, 9])
    heavy = Urn(1, stable_weights("1/2"), diffuse=True)
    assert float(finetti.evaluate(heavy.expected_distinct(10), digits=10)) == pytest.approx(float(chances))


@pytest.mark.parametrize(
    ("weights", "rate", "factor"),
    [
        ([1, 9], "3/5", "16/25"),
        (2, "3/2", 0),
        ("-log(u)", 3, 1),
        ("v*u", "6/v", "1/3"),
        (["w", "3*w"], "3/(2*w)", "1/4"),
    ],
)
def test_limits_for_one_law_of_weights(weights, rate, factor):
    limits, factor = Urn([1, 2], weights, diffuse=True).limits(), sympy.S(factor)
    assert (limits.dominant, limits.distinct_rate) == ((0, 1), sympy.S(rate))
    assert sympy.expand(limits.frequency_variance - factor * P * (1 - P)) == 0
    assert sympy.expand(limits.limit_variance - (factor + 1) * P * (1 - P)) == 0


def test_moments_without_a_closed_form_stay_integrals():
    limits = Urn([1, 1], "u^u", diffuse=True).limits()
    assert float(finetti.evaluate(limits.distinct_rate, digits=10)) == pytest.approx(2 / 0.7834305107)


def test_dominant_colours():
    urn = Urn([1, 1, 1, 0], weights_by_colour({0: [1, 9], 1: 5, 2: "4*u", 3: 100}), diffuse=True)
    limits = urn.limits(0)
    assert (limits.dominant, limits.mean_weight, limits.distinct_rate) == ((0, 1), 5, Fraction(3, 5))
    assert sympy.expand(limits.limit_variance - (41 * P * (1 - P) ** 2 + 25 * P**2 * (1 - P)) / 25) == 0
    assert urn.limits([0, 1]).limit_variance == 0
    ordered = Urn([1, 1], weights_by_colour({0: "r", 1: "s"}), given="s > r")
    assert ordered.limits().dominant == (1,)
    mixed = Urn(1, exchangeable_weights([("1/2", 2), ("1/2", [1, 9])]), diffuse=True).limits().distinct_rate
    assert [mixed.subs("V", number) for number in (1, 2)] == [HALF, Fraction(1, 5)]


@pytest.mark.parametrize(
    ("weights", "name", "reason"),
    [
        (weights_by_colour({0: 2, 1: 1}), "limit_variance", "more than twice"),
        (weights_by_colour({0: "-9*log(u)", 1: 1}), "distinct_rate", "bounded"),
        (weights_by_colour({0: "r", 1: "s"}), "dominant", "is larger is not known"),
        ("u^(-1/3)", "limit_variance", r"E W\^4"),
        (stable_weights("1/2"), "frequency_variance", r"E W\^2"),
        (0, "distinct_rate", "positive mean"),
    ],
)
def test_a_theorem_is_not_used_outside_its_hypotheses(weights, name, reason):
    with pytest.raises(OutOfReach, match=reason):
        getattr(Urn([1, 1], weights, diffuse=True).limits(), name)


def tested(draws, law):
    return finetti.in_law("X", "Y", lambda _: draws, law).verdict


tested.__test__ = False


@pytest.mark.parametrize("seed", [1, 2, 4, 5, 7])
def test_simulated_counts_have_the_exact_law(seed):
    masses, rows = random_urn(seed)
    draws = Urn(masses, replacement=rows).simulate(4, 20_000, seed=seed).counts[:, 0, 0]
    assert tested(draws, law_of(masses, rows, 4, lambda c, _: c.count(0))) == "simulated"
    assert tested(draws, law_of([1, *(m + 1 for m in masses[1:])], rows, 4, lambda c, _: c.count(0))) == "refuted"


def test_both_simulators_have_the_exact_law_of_distinct_values():
    weights = exchangeable_weights([("1/3", {0: "1/4", 1: "1/4", 5: "1/2"}), ("2/3", ["1/2", 1])])
    cell = Urn(3, weights, replacement=[[1]], diffuse=True)
    other = Urn(3, weights, diffuse=True).distinct_law(9)
    for draws in (cell.simulate(9, 9000).distinct(), ContinuumUrn(3, weights, spread=1).simulate(9, 9000).new_values):
        assert (tested(draws, cell.distinct_law(9)), tested(draws, other)) == ("simulated", "refuted")


@pytest.mark.parametrize(
    ("formula", "function"),
    [
        ("exp(sqrt(2)*erfinv(2*v - 1))", lambda v: numpy.exp(scipy.special.ndtri(v))),
        ("Piecewise((v^2, (v > 1/4) & (v <= 1/2)), (3, v < 1/8), (1/v, True))", None),
        ("Min(v, 1/3) + Max(v, 2/3) + floor(3*v)", lambda v: v.clip(0, 1 / 3) + v.clip(2 / 3) + 3 * v // 1),
        ("ceiling(3*v) + Abs(v - 1/2) - log(v)", lambda v: numpy.ceil(3 * v) + abs(v - 0.5) - numpy.log(v)),
        ("3 + sin(v) + 2*cos(v)", lambda v: 3 + numpy.sin(v) + 2 * numpy.cos(v)),
        ("tan(v) + 2*atan(v) + erf(v)", lambda v: numpy.tan(v) + 2 * numpy.arctan(v) + scipy.special.erf(v)),
    ],
)
def test_the_kernel_computes_formulas(formula, function):
    runs = Urn([1], formula).simulate(1, 2000)
    v = runs.v
    expected = function(v) if function else numpy.select([(v > 0.25) & (v <= 0.5), v < 0.125], [v**2, 3], 1 / v)
    assert runs.total() - 1 == pytest.approx(expected, rel=1e-11, abs=1e-14)


def test_weights_are_fresh_at_each_draw_and_shared_within_a_row():
    runs = Urn([1, 1], replacement=[["u", "1 - u"], ["1 - u", "u"]]).simulate(300, 50)
    assert runs.total() == pytest.approx(302)
    sums = Urn([1, 1], "-log(u)").simulate(100, 4000).total() - 2
    assert tested(sums, lambda t: scipy.special.gammainc(100, t)) == "simulated"
    assert tested(sums, lambda t: 1 - math.exp(-t / 100)) == "refuted"


@pytest.mark.parametrize("alpha", [0.2, 0.5, 0.9])
def test_stable_weights_have_their_laplace_transform(alpha):
    draws = numpy.exp(1 - Urn([1], stable_weights(alpha, 3)).simulate(2, 40_000).total())
    verdicts = [finetti.in_mean("m", f"exp(-{n}*3^{alpha})", lambda _: draws, within=(0, 1)).verdict for n in (2, 1)]
    assert verdicts == ["simulated", "refuted"]


def test_a_kernel_on_the_continuum():
    urn = ContinuumUrn(1, "1 + x", kernel="x + u", spread=2)
    mean = mpmath.quad(lambda x: (0.5 + (1 + x) * x + 2 * (x + 0.5)) / (4 + x), [0, 1])
    found = urn.cid()
    assert found.verdict == "refuted"
    assert [float(finetti.evaluate(value, digits=10)) for value in found.values] == pytest.approx([0.5, float(mean)])
    runs = urn.simulate(40, 5000, path=True, window=(1, 2))
    verdicts = [finetti.in_mean("m", m, lambda _: runs.draws[:, 1]).verdict for m in (float(mean), 0.5)]
    assert verdicts == ["simulated", "refuted"]
    assert runs.total == pytest.approx(1 + (3 + runs.draws).sum(axis=1))
    assert runs.new_values.tolist() == [len(set(row)) for row in runs.draws.tolist()]
    assert runs.frequency == pytest.approx(((runs.draws > 1) & (runs.draws <= 2)).mean(axis=1))
    plain = ContinuumUrn(1, [1, 9])
    assert (plain.martingale().verdict, plain.exchangeable().verdict) == ("proved", "refuted")


@pytest.mark.parametrize(("weight", "spread"), [(0, 1), (2, 1), (1, 0)])
def test_draws_that_are_traced_from_their_ancestors_follow_the_law(weight, spread, monkeypatch):
    """The first two moments of the urn's measure follow a linear recursion."""
    monkeypatch.setattr("finetti.numeric.urns.simulation._STEADY_VALUES", 4)
    monkeypatch.setattr("finetti.numeric.urns.simulation._FEW_BALLS", 0)
    urn = ContinuumUrn(3, weight, kernel="x*u + 2*u", spread=spread)
    runs = urn.simulate(30, 3000, path=True, window=(1, 2))
    mass, first, second, new = 3, 3 / 2, 1, 0
    for n in range(30):
        mean, square, new = first / mass, second / mass, new + (3 + n * spread) / mass
        first += weight * mean + spread * (mean / 2 + 1)
        second += weight * square + spread * (square + 4 * mean + 4) / 3
        mass += weight + spread
    for draws, expected in ((runs.draws[:, -1], mean), (runs.draws[:, -1] ** 2, square), (runs.new_values, new)):
        error = draws.std() / len(draws) ** 0.5
        assert abs(draws.mean() - expected) <= 4 * error < 0.12 * expected
    assert runs.new_values.tolist() == [len(set(row)) for row in runs.draws.tolist()]
    assert runs.frequency == pytest.approx(((runs.draws > 1) & (runs.draws <= 2)).mean(axis=1))
    assert runs.total == pytest.approx(mass)


def test_a_traced_value_is_its_parents_moved_once(monkeypatch):
    monkeypatch.setattr("finetti.numeric.urns.simulation._STEADY_VALUES", 4)
    for row in ContinuumUrn(2, 1, kernel="x + 1").simulate(300, 5, path=True).draws.tolist():
        assert all(x < 1 or abs(numpy.array(row[:n]) + 1 - x).min() < 1e-12 for n, x in enumerate(row))
    with pytest.raises(BadInput, match="no real value"):
        ContinuumUrn(1, 0, base="u + 5", kernel="sqrt(x) - 1").simulate(1000, 5)


def test_an_urn_with_too_many_values_to_keep_says_so(monkeypatch):
    monkeypatch.setattr("finetti.numeric.urns.simulation._MAX_VALUES", 128)
    assert ContinuumUrn(1, "u", spread=10**9).simulate(127, 3).new_values.tolist() == [127] * 3
    with pytest.raises(OutOfReach, match="more than 127 values"):
        ContinuumUrn(1, "u", spread=10**9).simulate(128, 3)


@pytest.mark.parametrize("diffuse", [False, True])
def test_paths_agree_with_the_stops(diffuse):
    runs = Urn({"a": 1, "b": 0, "c": 2}, 2, diffuse=diffuse).simulate([5, 40], 30, path=True)
    assert runs.frequency("c", 5) == pytest.approx((runs.draws[:, :5] == 2).mean(axis=1))
    assert runs.predictive(["a", "b"]) == pytest.approx((1 + 2 * (runs.draws == 0).sum(axis=1)) / 83)
    assert runs.distinct().tolist() == runs.new.sum(axis=1).tolist()
    assert not (runs.draws == 1).any()


def test_a_seed_gives_one_result_on_any_number_of_cores():
    for urn, name in ((Urn([1, 2], "u"), "masses"), (ContinuumUrn(1, "x"), "total")):
        with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(5) as five:
            first, second = (getattr(urn.simulate(50, 100, seed=3, executor=pool), name) for pool in (one, five))
        assert (first == second).all()
        assert (first != getattr(urn.simulate(50, 100, seed=4), name)).any()


@pytest.mark.parametrize("urn", [Urn(5, [1, 9], diffuse=True), ContinuumUrn(1, kernel="x + u")], ids=["cell", "line"])
def test_memory_does_not_grow_with_the_draws(urn, monkeypatch):
    monkeypatch.setattr("finetti.numeric.urns.simulation._STEADY_VALUES", 256)
    urn.simulate(1000, 1)
    tracemalloc.start()
    urn.simulate(200_000, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200_000


def test_results_pickle_and_print():
    urn = Urn({"<a>": 1, "b": 2}, stable_weights("1/2"))
    for thing in (urn, urn.limits(), urn.exchangeable(), urn.simulate(5, 5), ContinuumUrn(1).simulate(5, 5)):
        assert repr(pickle.loads(pickle.dumps(thing))) == repr(thing)
    assert "<a>" not in urn.limits()._repr_markdown_()


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: Urn([1, 1], [1, -9]), "a weight is negative: -9"),
        (lambda: Urn([1, 1], "u - 1/2"), "a weight is negative"),
        (lambda: Urn([1, 1], "log(u)"), "a weight is negative"),
        (lambda: Urn([1, 1], "w", given="w < 0"), "a weight is negative"),
        (lambda: Urn([1, 1], "sqrt(u - 1/2)"), "may be negative or have no value"),
        (lambda: Urn([1, 1], weights_by_colour({0: 1, 1: -1})), "a weight of 1 is negative"),
        (lambda: Urn([1, 1], replacement=[[1, -1], [0, 1]]), "the row of 0 is negative"),
        (lambda: Urn([1, 1], stable_weights("3/2")), "negative values"),
        (lambda: Urn([1, 1], "u - 1/2", given="u > 1/2"), "conditions are on parameters"),
        (lambda: Urn([1, -1]), "initial mass of 1 is negative"),
        (lambda: Urn([0, 0]), "empty"),
        (lambda: Urn(2), "diffuse=True"),
        (lambda: Urn([1, 1], []), "empty"),
        (lambda: Urn([1, 1], {1: "1/2", 2: "1/3"}), "add up to 5/6"),
        (lambda: Urn({"a": 1, "b": 1}, {"a": 0.3, "b": 0.7}), "weights_by_colour"),
        (lambda: Urn([1, 1], replacement=[[1, 0]]), "each of the 2 colours"),
        (lambda: Urn([1, 1], "1 + x"), "ContinuumUrn"),
        (lambda: Urn([1, 1], "P"), "another name"),
        (lambda: Urn([1, 1], "__import__('os')"), "."),
        (lambda: Urn([1, 1]).chance([0, 2]), "no colour"),
        (lambda: Urn([1, 1]).counts_law(-1), "whole number"),
        (lambda: Urn([1, "b"]).simulate(5), "a number for b"),
        (lambda: Urn([1, 1]).simulate([5, 3]), "increasing"),
        (lambda: Urn([1, 1]).simulate(5).predictive(0, 4), "not recorded"),
        (lambda: ContinuumUrn(1, "x - 1/2"), "a weight is negative"),
        (lambda: ContinuumUrn(1, "x", kernel="x - u").simulate(100), "negative"),
    ],
)
def test_bad_input(work, message):
    with pytest.raises(BadInput, match=message):
        work()


def test_limits_of_size():
    with pytest.raises(OutOfReach, match="10\\^11"):
        Urn([1, 1]).simulate(10**12)
    with pytest.raises(OutOfReach, match="largest float"):
        Urn([1, 1], stable_weights("1/1000")).simulate(100)
    with pytest.raises(finetti.TimedOut):
        Urn([1, 1], [1, 9]).counts_law(10**6, timeout=0.05)
    with pytest.raises(finetti.TimedOut):
        Urn(["a", "b"], ["w", "c"]).counts_law(50, timeout=0.3)


def test_stable_weights_of_two_indices_keep_their_own_laws():
    weights = weights_by_colour({0: stable_weights("1/3"), 1: stable_weights("9/10")})
    runs = Urn([1, 1], weights).simulate(1, 40_000)
    for colour, alpha in enumerate((1 / 3, 0.9)):
        gains = runs.total()[runs.frequency(colour) == 1] - 2
        assert numpy.exp(-3 * gains).mean() == pytest.approx(math.exp(-(3**alpha)), abs=0.008)


def test_the_sine_of_the_stable_sampler():
    for t in (1e-12, 0.1, 0.499, 0.5, 0.75, 1 - 1e-12):
        assert sin_pi.py_func(t) == pytest.approx(float(mpmath.sinpi(t)), rel=2e-15, abs=0)


def test_an_order_of_means_that_changes_with_v():
    with pytest.raises(OutOfReach, match="may change with v"):
        Urn([1, 1], weights_by_colour({0: "v", 1: "1 - v"})).limits()


@pytest.mark.parametrize("weights", ["1 + floor(3*u)", "ceiling(3 - 3*u)"])
def test_whole_weights_by_rounding(weights):
    limits = Urn([1, 1], weights).limits()
    assert (limits.mean_weight, limits.frequency_variance) == (2, P * (1 - P) / 6)


def test_rounding_ends_in_a_verdict_or_a_reason():
    assert Urn([1, 1], "1 + floor(u)").exchangeable().verdict == "proved"
    assert Urn([1, 1], "1 + floor(1.0001*u)").exchangeable().verdict == "refuted"
    assert ContinuumUrn(1, [1, 2], base="floor(4*u^2)").exchangeable().verdict == "undecided"
    with pytest.raises(OutOfReach, match="list the weights"):
        Urn([1, 1], "1 + floor(3*u^2)").limits()
