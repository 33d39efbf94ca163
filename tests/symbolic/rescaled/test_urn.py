import pickle
from collections import Counter
from fractions import Fraction as F
from itertools import product
from math import prod

import pytest
import sympy

import finetti
from finetti import BadInput, OutOfReach, RescaledUrn

URNS = [
    ([F(1, 2), 1], [F(3, 2), F(1, 2)], 1, F(1, 2)),
    ([1, 2, F(1, 3)], [0, 5, 1], F(2, 3), F(3, 4)),
    ([1, 0, 2], [0, 3, 0], 3, 0),
    ([1, 2], [1, 1], 3, 0),
    ([1, 2], [0, 0], 2, 1),
    ([3, 1], [1, 2], F(1, 2), F(5, 2)),
    ([1, 0, 1], [1, 0, 3], 1, F(3, 4)),
]


def paths(b, start, alpha, beta, n):
    """Each sequence with its chance and its last predictive means, from the weights of the past draws."""

    def chances(past):
        ages = [[len(past) - 1 - h for h, drawn in enumerate(past) if drawn == i] for i in range(len(b))]
        balls = [b[i] + F(beta) ** len(past) * start[i] + alpha * sum(beta**a for a in ages[i]) for i in range(len(b))]
        return tuple(weight / sum(balls) for weight in balls)

    for sequence in product(range(len(b)), repeat=n):
        yield sequence, prod(chances(sequence[:h])[sequence[h]] for h in range(n)), chances(sequence)


def test_the_reference_moments():
    urn = RescaledUrn(["1/2", "1"], ["3/2", "1/2"], "1", "1/2")
    assert (urn.moment([1, 0], 5), urn.moment([2, 0], 5)) == (F(1523341, 3764768), F(172969999, 843308032))


@pytest.mark.parametrize("n", [0, 1, 4])
@pytest.mark.parametrize("values", URNS)
def test_laws_and_moments_are_those_of_the_paths(values, n):
    urn, every, k = RescaledUrn(*values), list(paths(*values, n)), len(values[0])
    by_counts, by_means = Counter(), Counter()
    for sequence, chance, means in every:
        by_counts[tuple(map(sequence.count, range(k)))] += chance
        by_means[tuple(map(sympy.S, means))] += chance
    sequence, chance, means = every[-1]
    assert (urn.probability(sequence), urn.predictive(sequence)) == (chance, means)
    assert urn.total(n) == sum(urn.balls(sequence))
    assert urn.counts_law(n) == dict(+by_counts)
    assert urn.predictive_law(n) == dict(+by_means)
    for powers in [(0, 0, 0), (1, 0, 0), (0, 3, 0), (2, 1, 1)]:
        mean = sum(chance * prod(map(pow, means, powers)) for _, chance, means in every)
        assert urn.moment(powers[:k], n) == mean
        assert float(urn.moment_value(powers[:k], n)) == pytest.approx(mean, rel=1e-15, abs=0)
        assert not urn.is_balanced or urn.moment(powers[:k]).subs("n", n) == mean
    first, second = (sum(chance * counts[0] ** m for counts, chance in by_counts.items()) for m in (1, 2))
    assert (urn.count_mean(0, n), urn.count_variance(0, n)) == (first, second - first**2)
    assert urn.count_variance(range(1, k), n) == second - first**2
    if n and all(urn.p):
        statistics = {c: sum((o - n * p) ** 2 / (n * p) for o, p in zip(c, urn.p, strict=True)) for c in by_counts}
        assert urn.chi_squared_mean(n) == sum(by_counts[c] * statistics[c] for c in by_counts)


def test_symbols_give_what_numbers_give():
    at = {"a": 2, "s": 5, "alpha": F(2, 3), "beta": F(3, 4)}
    general, special = RescaledUrn(["a", 1], ["s", 0], "alpha"), RescaledUrn([2, 1], [5, 0], "2/3", "3/4")
    assert general.moment([1, 1], 2).subs(at) == special.moment([1, 1], 2)
    assert general.counts_law(2)[1, 1].subs(at) == special.counts_law(2)[1, 1]
    assert general.delta().subs(at | {"n": 3}) == special.alpha / sum(special.balls([0] * 4))
    balanced = RescaledUrn(["a", 1], alpha="alpha").moment([2, 0]).subs(at | {"n": 3})
    assert balanced == RescaledUrn([2, 1], None, "2/3", "3/4").moment([2, 0], 3)


def test_an_irrational_weight():
    mean = sum(c * psi[0] ** 2 for _, c, psi in paths([2**0.5, 1], [1, 0], 1, 0.5, 3))
    urn = RescaledUrn(["sqrt(2)", 1], [1, 0], 1, "1/2")
    assert float(urn.moment([2, 0], 3)) == pytest.approx(mean) == float(urn.moment_value([2, 0], 3))


def test_the_inflation_of_a_markov_chain():
    # With beta = 0 the draws repeat with the extra chance 3/5.
    assert RescaledUrn([1, 1], alpha=3, beta=0).inflation() == (1 + F(3, 5)) / (1 - F(3, 5))


def test_the_inflation_is_the_limit_of_the_exact_variance():
    urn = RescaledUrn([1, 3], [0, 5], "1/2", "9/10")
    growth = urn.count_variance(0, 2001) - urn.count_variance(0, 2000)
    assert float(growth / (F(1, 4) * F(3, 4))) == pytest.approx(float(urn.inflation()), rel=1e-12)


def test_groups_of_named_colours():
    urn = RescaledUrn({"red": 1, "blue": 2, "pink": 3}, {"pink": 4}, beta="2/3")
    pair, law = urn.grouped({"warm": ["red", "pink"], "cold": "blue"}), Counter()
    for (red, blue, pink), chance in urn.counts_law(4).items():
        law[red + pink, blue] += chance
    assert pair.counts_law(4) == dict(law)
    assert pickle.loads(pickle.dumps(pair)) == pair != urn


def test_a_huge_n():
    urn = RescaledUrn([1, 2], [10**6, 0], beta="0.999999")
    decay = finetti.evaluate("(1 - 3/(10^6*(3 + 10^6)))^(10^12)").value
    assert float(urn.moment_value([1, 0], 10**12)) == pytest.approx(1 / 3 + (1000001 / 1000003 - 1 / 3) * float(decay))
    for work in (lambda: urn.moment([1, 0], 10**12), lambda: urn.counts_law(40), lambda: urn.counts_law(10**9)):
        with pytest.raises(OutOfReach):
            work()


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: RescaledUrn({"a": 1, "b": -2}), "negative weight -2 for the colour 'b'"),
        (lambda: RescaledUrn([1, 2], [1, "-1/2"]), "B0 has the negative weight"),
        (lambda: RescaledUrn([1, "-a"], given="a > 0"), "negative weight"),
        (lambda: RescaledUrn([1, 2], alpha=-1), "negative weight"),
        (lambda: RescaledUrn([1, 2], beta=-0.5), "negative"),
        (lambda: RescaledUrn([0, 0]), "positive weight"),
        (lambda: RescaledUrn([1]), "two colours"),
        (lambda: RescaledUrn([1, "oo"]), "finite real"),
        (lambda: RescaledUrn([1, "sqrt(-1)"]), "finite real"),
        (lambda: RescaledUrn([1, 2], [1, 2, 3]), "2 entries"),
        (lambda: RescaledUrn([1, 2], beta=1), "give B0"),
        (lambda: RescaledUrn([1, 2], [0, 0], beta=1).inflation(), "forgets nothing"),
        (lambda: RescaledUrn([1, 2]).predictive([0, 2]), "2 is no colour"),
        (lambda: RescaledUrn([1, 2]).moment([1, 0], -1), "whole number"),
        (lambda: RescaledUrn([1, 2, 3]).grouped([[0, 1], [1, 2]]), "exactly one group"),
        (lambda: RescaledUrn([1, 2]).simulate(5), "no value is given for beta"),
        (lambda: RescaledUrn(["x_1", 2]).one_step_rule(), "another name"),
    ],
)
def test_bad_input(work, message):
    with pytest.raises(BadInput, match=message):
        work()
