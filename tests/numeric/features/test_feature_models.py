import doctest
import itertools
import math
import pickle
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy
import pytest
import sympy
from scipy.integrate import quad
from scipy.stats import nbinom, poisson

import finetti
from finetti import BadInput, buffets

BETA, STABLE = finetti.stable_beta(3, 2, "1/2"), finetti.stable_scaled("1/2", 2, 1)
COUNTS = [1, 3, 5]


@cache
def gamma_process():
    return finetti.scaled_process("exp(-s)/s", "a", support=(0, 4), timeout=90)


@cache
def cauchy_stable():
    return finetti.scaled_process("s^(-3/2)", "1/(1 + a^2)")


def number(formula):
    return float(finetti.evaluate(formula, digits=12))


def texts(*formulas):
    return [*map(str, formulas)]


def moment(levy, n, m, a=1):
    return quad(lambda s: s**m * (1 - s) ** (n - m) * a * levy(a * s), 0, 1, epsabs=0, epsrel=1e-11)[0]


def posterior_mean(levy, prior, support, n, counts, function):
    def weight(a):
        exponent = sum(moment(levy, i, 1, a) for i in range(1, n + 1))
        return prior(a) * math.exp(-exponent) * math.prod(moment(levy, n, m, a) for m in counts)

    integral = quad(lambda a: weight(a) * function(a), *support, epsabs=0, epsrel=1e-10)[0]
    return integral / quad(weight, *support, epsabs=0, epsrel=1e-10)[0]


def test_stable_beta_predictive():
    found = BETA.predict(5, COUNTS)
    assert texts(found.new.mean, *found.old) == ["429/256", "1/14", "5/14", "9/14"]


@pytest.mark.parametrize(
    "make",
    [lambda: STABLE, lambda: finetti.scaled_process("s^(-3/2)/2", "a^(-2)*exp(-a^(-1/2))", timeout=90)],
    ids=["named", "own"],
)
def test_stable_sp_predictive(make):
    found = (model := make()).predict(5, COUNTS)
    assert texts(found.new.mean, *found.old) == ["5/11", "1/11", "5/11", "9/11"]
    assert texts(*map(found.new.chance, range(3))) == ["161051/248832", "805255/2985984", "805255/11943936"]
    assert finetti.evaluate(model.new_mean, {"n": 5, "a": 4}).exact == "128/693"
    gamma = "(256/63)^5/gamma({0})*(a^(-1/2))^({0} - 1)*exp(-256/63*a^(-1/2))*a^(-3/2)/2"
    assert finetti.check((found.posterior, gamma.format(5)), "a > 0").verdict == "proved"
    assert finetti.check((found.posterior, gamma.format(4)), "a > 0").verdict == "refuted"


@pytest.mark.parametrize("model", [finetti.stable_beta(), finetti.indian_buffet(c="c"), finetti.stable_scaled()])
def test_the_formulas_of_a_named_model_follow_from_its_intensity(model):
    jumps = model.jumps
    claims = {
        f"Integral(s^m*(1 - s)^(n - m)*({jumps.intensity}), (s, 0, 1))": jumps.moment,
        f"Sum({jumps.new.subs('n', 'i')}, (i, 0, n - 1))": jumps.seen,
    }
    for sides in claims.items():
        assert finetti.check(sides, [model.domain, "n in Naturals, m in Naturals, m <= n"]).verdict == "proved"


@pytest.mark.parametrize(
    ("formula", "levy"),
    [("(1 + s)/s", lambda s: (1 + s) / s), ("exp(-s^2)/s^(3/2)", lambda s: math.exp(-s * s) / s**1.5)],
)
def test_an_intensity_of_ones_own(formula, levy):
    model = finetti.feature_model(formula)
    found = pickle.loads(pickle.dumps(model)).predict(6, [2, 6], further=30)
    assert number(found.new.mean) == pytest.approx(sum(moment(levy, i, 1) for i in range(7, 37)), rel=1e-9)
    assert number(found.old[0]) == pytest.approx(moment(levy, 7, 3) / moment(levy, 6, 2), rel=1e-9)
    assert number(model.shown_by(6, 2).variance) == pytest.approx(15 * moment(levy, 6, 2), rel=1e-9)
    assert model.verdict == "verified"


@pytest.mark.parametrize(
    ("make", "levy", "prior", "support"),
    [
        (gamma_process, lambda s: math.exp(-s) / s, lambda a: a, (0, 4)),
        (cauchy_stable, lambda s: s**-1.5, lambda a: 1 / (1 + a * a), (0, math.inf)),
    ],
)
def test_a_scaled_process_of_ones_own(make, levy, prior, support):
    found = make().predict(3, [1, 3])

    def old(a, m):
        return moment(levy, 4, m + 1, a) / moment(levy, 3, m, a)

    cases = {
        found.new.mean: lambda a: moment(levy, 4, 1, a),
        found.new.moment(2): lambda a: moment(levy, 4, 1, a) + moment(levy, 4, 1, a) ** 2,
        found.old[1]: lambda a: old(a, 3),
        found.probability(2, [0, 1]): lambda a: poisson.pmf(2, moment(levy, 4, 1, a)) * (1 - old(a, 1)) * old(a, 3),
    }
    expected = [posterior_mean(levy, prior, support, 3, [1, 3], function) for function in cases.values()]
    assert [*map(number, cases)] == pytest.approx(expected, rel=1e-8)
    variance = float(str(found).split("variance: ")[1].split()[0])
    assert variance == pytest.approx(expected[1] - expected[0] ** 2, rel=1e-7)


def test_by_default_the_largest_jump_keeps_its_law():
    own = finetti.scaled_process("s^(-4/3)/3")
    assert number(own.distinct(4).chance(2)) == pytest.approx(
        number(finetti.stable_scaled("1/3").distinct(4).chance(2))
    )


def test_a_prediction_is_a_ratio_of_probabilities():
    for model in (BETA, STABLE):
        ratio = number(model.probability(6, [2, 3, 5, 1, 1])) / number(model.probability(5, COUNTS))
        assert number(model.predict(5, COUNTS).probability(2, [1, 0, 0])) == pytest.approx(ratio * math.comb(5, 2))


def test_moments_are_those_of_the_negative_binomial():
    new, law = STABLE.predict(5, COUNTS).new, nbinom(5, 11 / 12)
    assert [number(new.moment(order)) for order in (1, 2, 3)] == pytest.approx([*map(law.moment, (1, 2, 3))])
    assert number(new.variance) == pytest.approx(law.var())


def test_symbols_and_huge_samples():
    found = finetti.stable_beta().predict("n", ["m"], further="f").new.mean
    at = {"n": 5, "f": 1, "alpha": 3, "c": 2, "sigma": "1/2"}
    assert finetti.evaluate(found, at).exact == "429/256"
    assert number(STABLE.predict(10**12, [1] * 998, 3 * 10**12).new.mean) == pytest.approx(1000)
    alpha = sympy.Symbol("alpha", positive=True)
    assert str(finetti.feature_model(alpha / sympy.Symbol("s")).subs({alpha: 2}).distinct(3).mean) == "11/3"


def test_an_infinite_variance_is_said_to_be():
    assert "variance: infinite" in str(cauchy_stable().distinct(3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: finetti.feature_model("s^(-2)"), "not integrable for small jumps"),
        (lambda: finetti.feature_model("1/(s*(1 - s))"), "not integrable for large jumps"),
        (lambda: finetti.feature_model("s^(-1 - d)", "d > 0"), "not integrable.* at d = "),
        (lambda: finetti.feature_model("(s - 1/2)/s"), "the intensity is negative: at s = "),
        (lambda: finetti.feature_model("1/x"), "a formula in s"),
        (lambda: finetti.feature_model("sqrt(s - 1/2)"), "not a real number"),
        (lambda: finetti.feature_model("0"), "no features"),
        (lambda: finetti.feature_model("n/s"), "n stands for"),
        (lambda: finetti.feature_model("1/s", "s < 1/2"), "on the parameters only"),
        (lambda: finetti.scaled_process("1/s", "exp(-a)"), "not integrable for large jumps"),
        (lambda: finetti.scaled_process("s^(-3/2)", "1/a"), "the prior is not integrable"),
        (lambda: finetti.scaled_process("s^(-3/2)", "1 - a", support=(0, 2)), "the prior is negative"),
        (lambda: finetti.scaled_process("s^(-3/2)", "1", support=(2, 1)), "interval of positive numbers"),
        (lambda: finetti.stable_beta(1, 1, 1), "must satisfy"),
        (lambda: finetti.stable_beta().subs({"sigma": 2}), "must satisfy"),
        (lambda: finetti.stable_beta().sample(3), "needs a value for alpha, c, sigma"),
        (lambda: BETA.predict(2, [3]), "cannot be shown by 3 of 2"),
        (lambda: BETA.predict(2.5), "whole number"),
        (lambda: BETA.predict(2, [1]).probability(0, [2]), "a 0 or a 1"),
        (lambda: BETA.predict(2).posterior, "only a scaled process"),
        (lambda: BETA.paths([3, 2], 10), "rising order"),
        (lambda: BETA.simulate(3, 10, up_to=4), "up_to is"),
        (lambda: finetti.sufficientness("1/s"), "a feature model"),
        (lambda: finetti.sufficient_intensity("k"), "the statistics are"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(BadInput, match=message):
        call()


@pytest.mark.parametrize(
    ("make", "new", "old", "verdict"),
    [
        (finetti.stable_beta, "n", "n m", "proved"),
        (cauchy_stable, "n k", "n m", "proved"),
        (gamma_process, "counts", "counts", "proved"),
        (
            lambda: finetti.scaled_process("Piecewise((2/s, s < 2), (exp(-s), True))", "1", support=(0, 2)),
            *("n", "n m", "proved"),
        ),
        (finetti.ewens, "n", "n m", "proved"),
        (finetti.fisher, "n k", "n m", "verified"),
        (finetti.pitman_yor, "n k", "n m", "proved"),
        (lambda: finetti.gnedin("1/2"), "n k", "n k m", "proved"),
        (lambda: finetti.PredictionRule("n[j]^2/(1 + Sum(n[i]^2, (i, 1, k)))"), "counts", "counts", "proved"),
        (
            lambda: finetti.PredictionRule(lambda sizes: [f"1/{len(sizes) + 1}"] * (len(sizes) + 1)),
            "k",
            "k",
            "verified",
        ),
    ],
)
def test_sufficient_statistics(make, new, old, verdict):
    found = finetti.sufficientness(make())
    for part, names in ((found.new, new.split()), (found.old, old.split())):
        assert (list(part.statistics), part.verdict) == (names, verdict)
        assert [witness.statistic for witness in part.witnesses] == names
        for witness in part.witnesses:
            others = ["n", "k", "m"] if names == ["counts"] else [x for x in names if x != witness.statistic]
            assert len({sample.statistics(others) for sample in witness.samples}) == 1
            assert witness.evidence.verdict == "refuted"


def test_a_statistic_that_only_large_samples_need_is_not_dropped():
    rule = finetti.PredictionRule("n[j]/(N + Max(k, 20))", "Max(k, 20)/(N + Max(k, 20))")
    found = finetti.sufficientness(rule).new
    assert (found.statistics, found.verdict) == (("n", "k"), "undecided")


def test_the_intensities_of_the_two_postulates():
    assert str(finetti.sufficient_intensity("n").intensity) == "C/s"
    found = finetti.sufficient_intensity("n", "k")
    assert texts(found.intensity, found.domain, found.verdict) == [
        "C*s**(-sigma - 1)",
        "C > 0, 0 < sigma < 1",
        "proved",
    ]
    assert finetti.check((found.equation.left, "lambda*(1 - n*c) - a*slope*c")).verdict == "proved"


@pytest.mark.parametrize("make", [lambda: BETA, lambda: STABLE, cauchy_stable, gamma_process])
def test_draws_have_the_exact_laws(make):
    model = make()
    draws, paths = model.simulate(4, 20_000, seed=1, up_to=4), model.paths([2, 4], 20_000, seed=2)
    total, doubles = model.distinct(4).chances(6, 6), model.shown_by(4, 2).chances(3, 6)

    def verdict(values, law):
        return finetti.in_law("X", "Y", lambda _: values, law).verdict

    assert (draws.spectrum.sum(axis=1) == draws.distinct).all()
    assert verdict(draws.distinct, total) == verdict(paths[:, 1], total) == "simulated"
    assert verdict(draws.spectrum[:, 1], doubles) == "simulated"
    assert verdict(paths[:, 0], total) == verdict(draws.spectrum[:, 0], doubles) == "refuted"


def test_a_matrix_has_its_probability():
    model, random = finetti.stable_scaled("1/3"), numpy.random.default_rng(0)
    draws = [str(sorted(map(tuple, model.sample(3, random).T.astype(int).tolist()))) for _ in range(5000)]
    law, columns = {}, [column for column in itertools.product((0, 1), repeat=3) if any(column)]
    for k in range(3):
        for chosen in itertools.combinations_with_replacement(columns, k):
            orders = math.factorial(k) / math.prod(map(math.factorial, Counter(chosen).values()))
            law[str(sorted(chosen))] = orders * float(sympy.Rational(str(model.probability(3, map(sum, chosen)))))
    assert finetti.in_law("Z", "law", lambda _: draws, law).verdict == "simulated"
    other = dict(zip(law, reversed(law.values()), strict=True))
    assert finetti.in_law("Z", "law", lambda _: draws, other).verdict == "refuted"
    firsts = gamma_process().sample(8, seed=3).argmax(axis=0)
    assert list(firsts) == sorted(firsts)


def test_a_seed_gives_the_same_draws_on_any_number_of_cores():
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(5) as five:
        runs = [STABLE.simulate(10**9, 500, seed=4, up_to=2, executor=pool).spectrum for pool in (one, five)]
    assert (runs[0] == runs[1]).all()
    assert (runs[0] != STABLE.simulate(10**9, 500, seed=5, up_to=2).spectrum).any()


def test_the_docstrings():
    failed, tried = doctest.testmod(buffets)
    assert tried > failed == 0


def test_a_very_slow_divergence_is_refused():
    with pytest.raises(BadInput, match="not integrable for small jumps"):
        finetti.feature_model("1/(s^2*(1 - log(s)))")
