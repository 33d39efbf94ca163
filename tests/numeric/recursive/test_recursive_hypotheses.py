import itertools
import pickle
import random
from fractions import Fraction

import pytest
import sympy

import finetti
from finetti import predictive_kernel, recursive_predictive

BASE = {"a": "1/3", "b": "2/3"}


@pytest.mark.parametrize(
    ("weights", "given", "equivalent"),
    [
        ("(n + t)/(n + t + 3)", "t > 0", "sqrt(n)/3"),
        ("exp(-1/(c + n)^2)", "c > 0", "sqrt(3*n^3)"),
        ("1 - 1/(n + 2)^b", "b > 1/2", "sqrt(2*b - 1)*n^(b - 1/2)"),
        ("1 - 1/(sqrt(n + 3)*log(n + 3))", (), "sqrt(log(n))"),
        ("1 - (2 + (-1)^n)/(n + 4)", (), "sqrt(n/5)"),
        ("1 - exp(-sqrt(n + 1))", (), "exp(sqrt(n + 1))/n^(1/4)"),
        ("Piecewise((1/2, n < 10), (n/(n + 1), True))", (), "sqrt(n)"),
    ],
)
def test_the_rate(weights, given, equivalent):
    theorem = recursive_predictive(weights, BASE, given).theorem
    assert [hypothesis.holds for hypothesis in theorem.hypotheses] == [True] * 4
    point = {"n": 50, "b": "4/5"}
    assert finetti.evaluate(theorem.equivalent, point).text == finetti.evaluate(equivalent, point).text


def test_the_exact_rate():
    theorem = recursive_predictive("(n + 1)/(n + 2)", BASE).theorem
    tail = float(sympy.pi) ** 2 / 6 - sum(1 / j**2 for j in range(1, 7))
    assert float(finetti.evaluate(theorem.rate, {"n": 5})) == pytest.approx(tail**-0.5)
    assert str(theorem.rate) == "1/sqrt(polygamma(1, n + 2))"
    assert str(pickle.loads(pickle.dumps(theorem))) == str(theorem)


@pytest.mark.parametrize(
    ("weights", "given", "verdicts", "words"),
    [
        ("1/2", (), ["refuted", "refuted"], "diverges"),
        ("1 - 1/sqrt(n + 2)", (), ["refuted", "refuted"], "diverges"),
        ("1 - 1/sqrt((n + 3)*log(n + 3))", (), ["refuted", "refuted"], "diverges"),
        ("1 - 1/2^(n + 1)", (), ["proved", "refuted"], "tends to sqrt(3)"),
        ("1 - 1/(n + 2)^b", "b > 0", ["undecided"] * 2, "whether b > 1/2"),
        ("1 - t/(2*n + 4) - 1/(n + 2)^2", "0 <= t < 1", ["undecided"] * 2, "t/2 > 0"),
    ],
)
def test_a_hypothesis_that_fails_or_is_open(weights, given, verdicts, words):
    model = recursive_predictive(weights, BASE, given)
    assert [model.theorem.summable.verdict, model.theorem.negligible.verdict] == verdicts
    assert words in " ".join(str(model.theorem).split())
    with pytest.raises(finetti.FinettiError, match="chebyshev"):
        model.interval("a", "ab")


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        ("n/(n + 1)", "not positive .at n = 0"),
        ("9/10 - n/5000", "n = 4500"),
        ("(n + 2)/(n + 1)", "not below 1"),
        ("1 - 1/n", "no value at n = 0"),
        (["1/2", "-1/2"], "q_1 is -1/2"),
        ("(n + t)/(n + t + 1)", "given="),
    ],
)
def test_weights_out_of_range(weights, words):
    with pytest.raises(finetti.BadInput, match=f"strictly between 0 and 1.*{words}"):
        recursive_predictive(weights, BASE)


def conditionings(base):
    """The kernel of each partition of the colours."""
    for marks in itertools.product(range(len(base)), repeat=len(base)):
        kept = [[p * (mine == other) for p, other in zip(base, marks, strict=True)] for mine in marks]
        yield [[p / sum(row) for p in row] for row in kept]


def test_a_matrix_meets_the_condition_just_if_it_conditions_on_a_partition():
    base, rng = [Fraction(1, 6), Fraction(1, 3), Fraction(1, 2)], random.Random(0)
    good = [*conditionings(base)]
    mixed = [[rng.choice(good)[rng.randrange(3)] for _ in range(3)] for _ in range(20)]
    lazy = [[(p + (i == j)) / 2 for j, p in enumerate(base)] for i in range(3)]
    for rows in [*good[:9], *mixed, lazy]:
        assert predictive_kernel(base, rows=rows).condition.verdict == ("proved" if rows in good else "refuted")
    with pytest.raises(finetti.BadInput, match=r"breaks condition \(3\).*alpha\(0\)\(0\) = 7/12 and"):
        recursive_predictive("1/2", predictive_kernel(base, rows=lazy))


def test_a_colour_without_mass_is_free():
    rows = [[1, 0, 0], [0, 1, 0], ["1/2", "1/2", 0]]
    assert predictive_kernel(["1/2", "1/2", 0], rows=rows).condition.holds
    assert not predictive_kernel(["1/2", "1/4", "1/4"], rows=rows).condition.holds


@pytest.mark.parametrize(
    ("base", "settings", "holds"),
    [
        ("1/(1 + x)^2", {"support": (0, "oo"), "moves": {"x": "1/2", "1/x": "1/2"}}, True),
        ("exp(-x)", {"support": (0, "oo"), "moves": {"x": "1/2", "1/x": "1/2"}}, False),
        ("1/2", {"support": (-1, 1), "moves": {"Abs(x)": "1/2", "-Abs(x)": "1/2"}}, True),
        ("1/2", {"support": (-1, 1), "moves": {"Abs(x)": 1}}, False),
        ("1/2", {"support": (-1, 1), "moves": {"-x": 1}}, False),
        (1, {"support": (0, 1), "moves": {"Piecewise((1/3, x = 1/2), (x, True))": 1}}, True),
        ("2*x", {"support": (0, 1), "density": "2*y"}, True),
        (1, {"support": (0, 1), "density": "1 + (2*x - 1)*(2*y - 1)"}, False),
    ],
)
def test_kernels_under_a_density(base, settings, holds):
    condition = predictive_kernel(base, **settings).condition
    assert condition.holds if holds else condition.verdict == "refuted" and "at x = " in condition.reason


@pytest.mark.parametrize(
    ("base", "settings", "words"),
    [
        ({"a": -1, "b": 2}, {}, "negative chance"),
        (["1/2", "1/3"], {}, "add up to 5/6"),
        (BASE, {"rows": [[1, 0], [1]]}, "an entry for each"),
        (BASE, {"blocks": [["a"]]}, "exactly one block"),
        (BASE, {"cuts": [1]}, "needs a base law with a density"),
        ("x", {"support": (0, 1)}, "does not integrate to 1"),
        (1, {"support": (0, 1), "cuts": ["2/3", "1/3"]}, "must increase"),
        (1, {"support": (0, 1), "cuts": "k/(2*k + 2)"}, "upper end"),
        (1, {"support": (0, 1), "moves": {"x": "1/2"}}, "add up to 1"),
        ("__import__('os').getcwd()", {}, "column"),
    ],
)
def test_what_is_no_kernel(base, settings, words):
    with pytest.raises(finetti.BadInput, match=words):
        predictive_kernel(base, **settings)


@pytest.mark.parametrize("weights", ["1 - 1/(2*(n - 100)^2)", "1 - 1/(2*(n^2 - 10000)^2)"])
def test_a_late_gap_in_the_weights_is_refused(weights):
    with pytest.raises(finetti.BadInput, match="no value at n = 100"):
        recursive_predictive(weights, BASE)


def test_a_gap_that_depends_on_a_parameter_is_not_proved_away():
    assert recursive_predictive("1 - 1/(2*(n - c)^2)", BASE, "c in Naturals").theorem.weights.verdict == "undecided"
    assert recursive_predictive("1 - 1/(2*(n + c)^2)", BASE, "c in Naturals").theorem.weights.holds
