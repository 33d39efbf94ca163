import json
import pickle
from decimal import Decimal, localcontext
from fractions import Fraction
from fractions import Fraction as F
from math import prod

import mpmath
import numpy
import pytest

import finetti
from brute_force import CASES, new_after, pushed

every_model = pytest.mark.parametrize(("model", "story"), CASES.values(), ids=CASES)


def rounded(fractions, digits=30):
    with localcontext(prec=digits):
        return [Decimal(F(x).numerator) / F(x).denominator for x in fractions]


def urn(alpha, theta, n, k, further):
    """The chain of the number of blocks, in Python's decimals at twice the digits."""
    with localcontext(prec=70):
        alpha, theta, law = *rounded([alpha, theta], 70), [Decimal(1)]
        for m in range(n, n + further):
            opens = [max(theta + (k + j) * alpha, 0) / (theta + m) for j in range(len(law))]
            stays = [p * (1 - x) for p, x in zip(law, opens, strict=True)]
            law = [a + b for a, b in zip([*stays, 0], [0, *map(prod, zip(law, opens, strict=True))], strict=True)]
    with localcontext(prec=30):
        return [+p for p in law]


@every_model
def test_small_laws(model, story):
    law = pushed((max(labels) + 1, p) for labels, p in story(6).items())
    found = finetti.blocks(model, 6)
    assert [*map(Decimal, found.pmf)] == rounded(law[k] for k in range(1, 7))
    assert [Decimal(found.mean)] == rounded([sum(k * p for k, p in law.items())])
    assert finetti.blocks(model, 1, digits=3).pmf == ("1.00",)
    if model.laws.consistent:
        law = new_after(story, (2, 1), 3)
        assert [*map(Decimal, finetti.new_blocks(model, 3, sizes=(2, 1)).pmf)] == rounded(law[j] for j in range(4))
        assert finetti.new_blocks(model, 0, sizes=(2, 1), digits=2).pmf == ("1.0",)


@pytest.mark.parametrize(
    ("alpha", "theta"),
    [
        ("3/10", "2"),
        ("1/2", "-1/4"),
        ("0.3867", "236.5"),
        ("0", "35"),
        ("1e-12", "1"),
        ("0.999999", "0"),
        ("-1", "500"),
        ("-7/4", "700"),
        ("-0.37", "7.4"),
        ("-2.123", "2123"),
    ],
)
def test_every_way_to_a_row(alpha, theta):
    model, exact = finetti.pitman_yor(alpha, theta), (F(alpha), F(theta))
    assert [*map(Decimal, finetti.blocks(model, 250).pmf)] == urn(*exact, 1, 1, 249)
    assert [*map(Decimal, finetti.new_blocks(model, 200, n=1000, k=17).pmf)] == urn(*exact, 1000, 17, 200)


def test_a_long_row_agrees_with_its_formula():
    for model in (finetti.pitman_yor("1/pi", 2), finetti.gnedin("1/3"), finetti.ngg("0.37", "sqrt(2)")):
        law = finetti.blocks(model, 1600)
        assert law.certified
        assert all(law.pmf[k - 1] == finetti.evaluate(model.block_law(1600, k)).text for k in (1, 30, 1599))


@pytest.mark.parametrize(("sigma", "b"), [("1/2", 1), ("1e-6", 10**6), ("0.99", "1e-9"), ("1/4", 10**9)])
def test_ngg_agrees_with_its_formula(sigma, b):
    model = finetti.ngg(sigma, b)
    for n in (2, 60):
        law = finetti.blocks(model, n)
        assert all(law.pmf[k - 1] == finetti.evaluate(model.block_law(n, k)).text for k in (1, n // 2, n))
    later = finetti.new_blocks(model, 20, n=10**6, k=300)
    assert later.pmf[3] == finetti.evaluate(model.new_law(20, 3, n=10**6, k=300)).text


def test_layers_beyond_one_stretch_of_rows():
    for name in ("hierarchical", "two atoms"):
        model = CASES[name][0]
        law = finetti.blocks(model, 150)
        assert all(law.pmf[k - 1] == finetti.evaluate(model.block_law(150, k)).text for k in (1, 9, 149))


def test_new_species_and_their_quantiles():
    law = finetti.new_blocks(finetti.pitman_yor("1/2", 1), 100, n=10, k=4)
    assert (law.mean, law.quantile(0.025), law.quantile("39/40")) == ("13.2557659176649157946996695656", 4, 26)
    assert pickle.loads(pickle.dumps(law)) == law
    with mpmath.workdps(40):
        assert abs(sum(law.values()) - 1) < 1e-29


TINY = Fraction(1, 10**200)


@pytest.mark.parametrize(
    ("make", "level", "value"),
    [
        (lambda: finetti.blocks(finetti.ewens(1), 2), "1/2", 1),
        (lambda: finetti.blocks(finetti.ewens(1), 4, digits=1), "17/24", 2),  # the Stirling numbers 6, 11, 6, 1
        (lambda: finetti.blocks(finetti.ewens(1), 4), "23/24", 3),
        (lambda: finetti.blocks(finetti.EPPF(lambda sizes: finetti.ewens(1)(*sizes)), 3), "1/3", 1),
        (lambda: finetti.blocks(finetti.with_atoms(finetti.ewens(1), ["1/2"]), 2), "5/8", 1),
        (lambda: finetti.new_blocks(finetti.pitman_yor("1/2", 1), 2, n=3, k=2), "3/10", 0),  # 2/4 times 3/5
        (lambda: finetti.new_blocks(finetti.pitman_yor("1/2", 1), 2, sizes=[2, 1]), "3/10", 0),
    ],
)
def test_a_quantile_at_an_exact_tie(make, level, value):
    law = make()
    assert [law.quantile(Fraction(level) + shift) for shift in (-TINY, 0, TINY)] == [value, value, value + 1]


def test_a_tie_after_pickling():
    assert pickle.loads(pickle.dumps(finetti.blocks(finetti.ewens(1), 2))).quantile("1/2") == 1
    copy = pickle.loads(pickle.dumps(finetti.blocks(finetti.EPPF(lambda sizes: finetti.ewens(1)(*sizes)), 2)))
    with pytest.raises(finetti.OutOfReach, match="make the law again"):
        copy.quantile("1/2")


def test_a_quantile_that_few_digits_leave_open():
    coarse, fine = (finetti.blocks(finetti.pitman_yor("1/2", 1), 300, digits=digits) for digits in (1, 30))
    assert [coarse.quantile(level) for level in (0.1, 0.5, 0.9)] == [fine.quantile(level) for level in (0.1, 0.5, 0.9)]


def test_a_chance_on_a_rounding_boundary():
    assert finetti.blocks(finetti.ewens(3), 2, digits=1).pmf in {(a, b) for a in ("0.2", "0.3") for b in ("0.7", "0.8")}


@every_model
def test_samplers_follow_the_whole_law_of_the_partition(model, story):
    def draw(random):
        return finetti.sample_partition(model, 5, 20_000, seed=random)

    assert finetti.in_law("Pi", "law", draw, story(5)).verdict == "simulated"
    assert finetti.in_law("Pi", "twin", draw, CASES["stable" if story(2)[0, 0] < 0.7 else "ewens"][1](5)).counterexample


@pytest.mark.parametrize(
    ("model", "twin"),
    [
        (finetti.ngg("1/2", 3), finetti.ngg("1/2", 4)),
        (finetti.gnedin("1/2"), finetti.gnedin("2/5")),
        (CASES["hierarchical"][0], CASES["three layers"][0]),
        (finetti.pitman_yor("0.7", 5), finetti.pitman_yor("0.7", 6)),
    ],
    ids=["ngg", "gnedin", "hierarchical", "pitman-yor"],
)
def test_samplers_at_a_larger_size(model, twin):
    labels = finetti.sample_partition(model, 120, 10_000, seed=3)
    assert finetti.in_law("K", "law", lambda _: labels.max(1) + 1, finetti.blocks(model, 120)).verdict == "simulated"
    assert finetti.in_law("K", "twin", lambda _: labels.max(1) + 1, finetti.blocks(twin, 120)).verdict == "refuted"
    pairs = numpy.array([(numpy.bincount(run) == 2).sum() for run in labels])
    assert abs(pairs.mean() - float(finetti.evaluate(model.count_moment(120, 2)).value)) < 5 * pairs.std() / 100
    assert (labels == finetti.sample_partition(model, 120, 10_000, seed=3)).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: finetti.blocks(finetti.pitman_yor(), 5), "alpha, theta"),
        (lambda: finetti.blocks(finetti.ewens(1), 10**9), "from 1 to"),
        (lambda: finetti.blocks(finetti.EPPF("Product(factorial(n[i]), (i, 1, k))/factorial(N)"), 4), "add up"),
        (
            lambda: finetti.blocks(finetti.EPPF("ff(3/2, k)/rf(3/2, N)*Product(factorial(n[i]), (i, 1, k))"), 4),
            "negative",
        ),
        (lambda: finetti.sample_partition(finetti.EPPF("1/N"), 4), "no law"),
        (lambda: finetti.new_blocks(CASES["hierarchical"][0], 4, n=3, k=2), "sizes"),
        (lambda: finetti.new_blocks(finetti.ewens(1), 4, n=3, k=4), "k is"),
    ],
)
def test_bad_input(make, message):
    with pytest.raises(finetti.BadInput, match=message):
        make()


def test_extreme_parameters():
    near_one = finetti.pitman_yor("1 - 10^(-20)", "-1 + 2*10^(-20)")
    assert finetti.sample_partition(near_one, 2, 10_000)[:, 1].mean() == pytest.approx(0.5, abs=0.03)
    with pytest.raises(finetti.OutOfReach, match="floats"):
        finetti.sample_partition(finetti.ewens("10^400"), 5)
    assert finetti.blocks(finetti.paintbox(["1/sqrt(2)", "1 - 1/sqrt(2)"]), 3, digits=4).pmf == (
        "0.3787",
        "0.6213",
        "0",
    )


def test_what_cannot_have_been_seen_predicts_nothing():
    with pytest.raises(finetti.Undefined, match="probability 0"):
        finetti.new_blocks(finetti.fisher(2, 1), 4, n=5, k=3)


def test_the_command(run):
    def pmf(*arguments):
        return [*map(Decimal, json.loads(run("blocks", "-n", "4", *arguments, "--json").stdout)["pmf"])]

    def expected(name):
        law = pushed((max(labels) + 1, p) for labels, p in CASES[name][1](4).items())
        return rounded(law[k] for k in range(1, 5))

    py = ("--model", "pitman-yor", "--set", "alpha=1/3", "--set", "theta=2")
    assert pmf(*py) == expected("pitman-yor")
    assert pmf(*py, "--atom", "1/4", "--atom", "1/6") == expected("two atoms")
    base = ("--base", "pitman-yor", "--set", "base.alpha=1/2", "--set", "base.theta=-1/4")
    assert pmf(*py, *base) == expected("hierarchical")
    assert pmf("--eppf", "t^k/rf(t, N)*Product(factorial(n[i] - 1), (i, 1, k))", "--set", "t=3/2") == expected("ewens")
    for arguments, message in [(py[:4], "--set theta=VALUE"), (("--model", "py"), "the models are")]:
        done = run("blocks", "-n", "4", *arguments)
        assert (done.returncode, message in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("name", "model", "parameters"),
    [("pitman-yor", finetti.pitman_yor, {"alpha": "0.61", "theta": 3}), ("ngg", finetti.ngg, {"sigma": "0.4", "b": 7})],
)
def test_the_fast_path_for_data_agrees_with_the_exact_law(name, model, parameters):
    spectrum = {1: 40, 2: 11, 5: 6, 90: 2}
    found = finetti.species(spectrum, layout="spectrum", model=name, parameters=parameters, further=700, digits=20)
    law = finetti.new_blocks(model(**parameters), 700, n=found.n, k=found.k, digits=20)
    assert (found.expected_new.text, found.interval) == (law.mean, (law.quantile("0.025"), law.quantile("0.975")))
