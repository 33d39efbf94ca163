import pickle
from collections import Counter
from fractions import Fraction as F
from math import perm

import mpmath
import pytest
import sympy

import finetti
from brute_force import CASES, new_after, pushed, restaurant, sizes_of, valued

N = 5
every_model = pytest.mark.parametrize(("model", "story"), CASES.values(), ids=CASES)


def mean(law, function):
    return sum(function(value) * chance for value, chance in law.items())


@every_model
def test_the_function_and_the_frequency_counts(model, story):
    by_shape = pushed((tuple(sorted(sizes_of(labels), reverse=True)), p) for labels, p in story(N).items())
    one = {sizes_of(labels): p for labels, p in story(N).items()}
    for sizes in finetti.shapes(N):
        assert model(*sizes[::-1]) == one.get(sizes, 0)
        assert model.frequency_law(Counter(sizes)) == by_shape[sizes]


@every_model
def test_the_number_of_blocks(model, story):
    law = pushed((max(labels) + 1, p) for labels, p in story(N).items())
    assert [model.block_law(N, k) for k in range(1, N + 2)] == [law[k] for k in range(1, N + 2)]
    assert [model.block_moment(N, order) for order in (1, 3)] == [mean(law, lambda k, p=p: k**p) for p in (1, 3)]
    assert model.block_moment(N, 2, factorial=True) == mean(law, lambda k: perm(k, 2))


@every_model
def test_the_number_of_blocks_of_one_size(model, story):
    for r in (1, 2, N, N + 1):
        law = pushed((sizes_of(labels).count(r), p) for labels, p in story(N).items())
        assert [model.count_law(N, r, m) for m in range(4)] == [law[m] for m in range(4)]
        assert model.count_moment(N, r, 3) == mean(law, lambda m: m**3)


@every_model
def test_prediction(model, story):
    if not model.laws.consistent:
        for predict in (model.prediction_rule, model.new_law, model.subs({}).prediction_rule):
            with pytest.raises(finetti.BadInput, match="not consistent"):
                predict()
        return
    law = new_after(story, (2, 1), 3)
    assert [model.new_law(3, j, sizes=(2, 1)) for j in range(5)] == [law[j] for j in range(5)]
    assert model.prediction_rule()(2, 1) == tuple(story(4).get((0, 0, 1, b), 0) / story(3)[0, 0, 1] for b in range(3))


@pytest.mark.parametrize("name", [name for name, (model, _) in CASES.items() if model.laws.closed])
def test_formulas_in_symbols_take_the_same_values(name):
    model, story = CASES[name]
    blocks = pushed((max(labels) + 1, p) for labels, p in story(N).items())
    pairs = pushed((sizes_of(labels).count(2), p) for labels, p in story(N).items())
    expected = [
        (model.block_law(), blocks[2]),
        (model.block_moment(order=2), mean(blocks, lambda k: k**2)),
        (model.block_moment(order="p"), mean(blocks, lambda k: k**3)),
        (model.count_moment(r=2, order=2), mean(pairs, lambda m: m**2)),
    ]
    if model.laws.consistent:
        expected.append((model.new_law(sizes=(2, 1)), new_after(story, (2, 1), 2)[1]))
    point = {"n": N, "k": 2, "p": 3, "m": 2, "j": 1, "r": 2}
    if type(model) is finetti.EPPF:
        expected += [(model.count_law(), pairs[2]), (model.count_moment(), mean(pairs, lambda m: m))]
    for formula, value in expected:
        at = {symbol.name: point[symbol.name] for symbol in formula.free_symbols}
        assert float(finetti.evaluate(formula, at).value) == pytest.approx(value, rel=1e-14)


def test_published_values():
    py, R = finetti.pitman_yor("1/3", 2), sympy.Rational
    assert [str(py.block_law(6, k)) for k in (1, 2, 6)] == ["44/2187", "217/2187", "22/243"]
    assert finetti.negative_binomial_compound("1/2", "3/2").block_law(6, 2) == R(1680, 4439)
    assert finetti.negative_binomial_compound(-2, "-1/2").block_law(6, 3) == R(3465, 12976)
    assert finetti.hierarchical(py, finetti.pitman_yor("1/2", 1))(3, 2, 1) == R(1963, 699840)
    assert finetti.with_atoms(py, ["1/4", "1/6"])(3, 2, 1) == R(133763, 50388480)
    spiked = finetti.spike_and_slab(py, "1/4")
    assert spiked(3, 2, 1) == finetti.EPPF(spiked.formula)(3, 2, 1) == R(241, 103680)
    assert spiked.predictive((3, 2, 1), (1, 0, 0)) == (R(8959, 22368), R(5, 24), R(1, 12), R(2295, 7456))


def test_prediction_with_known_atoms():
    masses, latent = (F(1, 4), F(1, 6), F(1, 5)), restaurant(F(1, 3), 2)

    def kinds(labels, values):
        drawn = [values[block] for block in labels]
        return tuple(value if value > 0 else ("diffuse", drawn.index(value)) for value in drawn)

    law = pushed(
        (kinds(labels, values), p * q)
        for labels, p in latent(5).items()
        for values, q in valued(masses, max(labels) + 1)
    )
    seen = (2, 2, ("diffuse", 2), 1)
    total = sum(p for drawn, p in law.items() if drawn[:4] == seen)
    old = [law[(*seen, value)] / total for value in seen[1:]]
    model = finetti.with_atoms(finetti.pitman_yor("1/3", 2), masses)
    assert model.predictive((2, 1, 1), (2, 0, 1)) == (*old, 1 - sum(old))
    assert model.predictive((2, 1, 1), (1, 0, 2))[0] != old[0]


def test_symbolic_parameters():
    model = finetti.hierarchical(finetti.pitman_yor(), finetti.gnedin("g"))
    values = {"alpha": sympy.Rational(1, 3), "theta": 2, "g": sympy.Rational(1, 2)}
    numbers = finetti.hierarchical(finetti.pitman_yor("1/3", 2), finetti.gnedin("1/2"))
    assert model(3, 1).subs(values) == numbers(3, 1)
    assert sympy.cancel(sum(model.block_law(4, k) for k in range(1, 5))) == 1
    assert pickle.loads(pickle.dumps(model))(3, 1) == model(3, 1)


def test_substitution_keeps_the_model():
    values = {"alpha": "1/3", "theta": 2}
    assert finetti.pitman_yor().subs(values).diversity() == finetti.pitman_yor("1/3", 2).diversity()
    assert finetti.pitman_yor().subs({"alpha": -1, "theta": 3})(2, 1) == finetti.fisher(3, 1)(2, 1)
    spiked = finetti.spike_and_slab(finetti.pitman_yor()).subs(values).subs({"a": "1/4"})
    assert spiked.predictive((3, 2, 1), (1, 0, 0))[0] == sympy.Rational(8959, 22368)
    assert str(finetti.gibbs("t^k/rf(t, n)", 0, "t > 0").subs({"t": "2*c"}).domain) == "2*c > 0"


def test_answers_hold_the_callers_symbols():
    a = sympy.Symbol("alpha", positive=True)
    model = finetti.pitman_yor(a, 1)
    assert sympy.expand(sympy.diff(model.block_law(3, 2), a)) == -a
    answers = model(2, 1), model.prediction_rule()(2)[0], finetti.spike_and_slab(model, "1/2")(2)
    assert [answer.free_symbols for answer in answers] == [{a}] * 3


def test_large_blocks_take_a_convolution():
    model = finetti.hierarchical(finetti.pitman_yor("1/3", 2), finetti.pitman_yor("1/2", 1))
    grown = [(41, 25, 9, 1), (40, 26, 9, 1), (40, 25, 10, 1), (40, 25, 9, 2), (40, 25, 9, 1, 1)]
    assert model(40, 25, 9, 1) == sum(model(*sizes) for sizes in grown)


def test_moments_at_any_size(agrees):
    n = 10**8
    moment = finetti.evaluate(finetti.pitman_yor("1/2", 1).block_moment(n)).value
    with mpmath.workdps(40):
        assert abs(moment / (2 * mpmath.rf(1.5, n) / mpmath.factorial(n) - 2) - 1) < 1e-28
        assert abs(finetti.evaluate(finetti.ewens(1).block_moment(n)).value - mpmath.harmonic(n)) < 1e-27


def test_models_that_are_integrals():
    with mpmath.workdps(25):
        mixture = 2 * mpmath.quad(lambda t: t**2 / mpmath.rf(t, 4) * t * mpmath.exp(-t), [0, 1, 10, mpmath.inf])
        # From the Levy intensity s^(-3/2) exp(-s) / (2 sqrt(pi)), whose Laplace exponent is sqrt(1 + u) - 1.
        jumps = mpmath.quad(lambda u: u**3 * mpmath.exp(1 - mpmath.sqrt(1 + u)) / (1 + u) ** 3, [0, 9, 999, mpmath.inf])
        found = finetti.evaluate(finetti.dirichlet_mixture("theta*exp(-theta)")(3, 1)).value
        assert abs(found - mixture) < 1e-20
        assert abs(finetti.evaluate(finetti.ngg("1/2", 1)(3, 1)).value - jumps / 6 / 4 * 3 / 4) < 1e-20


@pytest.mark.parametrize("model", [finetti.pitman_yor(), finetti.gnedin(), finetti.ngg("1/3")], ids=str)
def test_derived_formulas_pass_the_checker(model):
    for claim in (model.recursion(), *model.predicts()):
        assert finetti.check(claim, digits=20).verdict == "proved"


def test_the_diversity_is_the_limit_of_the_moments():
    for model in (finetti.pitman_yor("1/2", 1), finetti.ngg("1/2", 2)):
        limit = finetti.evaluate(f"Integral(s*{model.diversity()}, (s, 0, oo))", digits=8).value
        near, far = (float(finetti.blocks(model, n, digits=8).mean) for n in (500, 2000))
        assert (far - near) / 500**0.5 == pytest.approx(float(limit), rel=0.01)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: finetti.gibbs("theta^k/rf(theta, n)", "1/2", "theta > 0"), r"V\(n \+ 1, k\)"),
        (lambda: finetti.gibbs("2/factorial(n)", 0), r"V\(1, 1\) = 1"),
        (lambda: finetti.gibbs("ff(3/2, k)/rf(3/2, n)", -1), ">= 0"),
        (lambda: finetti.gibbs("n[1]", 0), "formula in n and k"),
        (lambda: finetti.gibbs("1", 1), "discount < 1"),
        (lambda: finetti.dirichlet_mixture("exp(-2*theta)"), "total mass"),
        (lambda: finetti.dirichlet_mixture("(3 - 2*theta)*exp(-theta)"), ">= 0"),
        (lambda: finetti.dirichlet_mixture({1: "1/2"}), "total mass"),
        (lambda: finetti.ngg("log(3)", 1), "sigma < 1"),
        (lambda: finetti.pitman_yor().subs({"alpha": "1/2", "theta": "-3/4"}), "theta > -alpha"),
        (lambda: finetti.EPPF("t^k", "t > 0").subs({"t": -1}), "t > 0"),
        (lambda: finetti.pitman_yor().subs({"theta": "n"}), "another name"),
        (lambda: finetti.pitman_yor().subs({"alpah": 0}), "not a parameter"),
        (lambda: finetti.ewens(1).frequency_law(5), "a list"),
        (lambda: finetti.ewens(1).new_law(3, 1, sizes=5), "block sizes"),
        (lambda: finetti.ewens(1).new_law(3, 1, sizes=[2, 1], n=10), "not both"),
        (lambda: finetti.gnedin(1), "gamma < 1"),
        (lambda: finetti.negative_binomial_compound("1/2", -1), "z < 0"),
        (lambda: finetti.paintbox(["2/3", "2/3"]), "<= 1"),
        (lambda: finetti.hierarchical(finetti.ewens(), finetti.negative_binomial_compound()), "fixed size"),
        (lambda: finetti.fisher().new_law(), "m is a parameter"),
        (lambda: finetti.ewens().block_law(2.5), "whole number"),
        (lambda: finetti.ewens().new_law(n=3, k=4), "cannot make"),
        (lambda: finetti.ewens().diversity(), "positive discount"),
        (lambda: CASES["own sum"][0].block_law(), "must be a number"),
        (lambda: CASES["hierarchical"][0].new_law(2, 1, n=3, k=2), "Gibbs"),
        (lambda: CASES["two atoms"][0].predictive((2, 1), (1, 1)), "its own atom"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(finetti.BadInput, match=message):
        make()
