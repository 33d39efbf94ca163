import math
from fractions import Fraction

import mpmath
import numpy
import pytest
import sympy

import finetti

DIE = dict.fromkeys(range(1, 7), Fraction(1, 6))


def throws(random):
    return random.integers(1, 7, 20_000)


def normals(random):
    return random.normal(size=20_000)


def normal_cdf(mean):
    return lambda x: math.erfc((mean - x) / math.sqrt(2)) / 2


@pytest.mark.parametrize(
    ("draw", "law", "twin"),
    [
        (throws, DIE, DIE | {1: Fraction(1, 5), 6: Fraction(2, 15)}),
        (throws, {1: Fraction(1, 6)}, dict.fromkeys(range(1, 6), Fraction(1, 5))),
        (throws, lambda x: math.floor(x) / 6, lambda x: math.floor(x) / 7),
        (normals, normal_cdf(0), normal_cdf(0.1)),
        (normals, normals(numpy.random.default_rng(99)), normals(numpy.random.default_rng(99)) + 0.2),
        (lambda r: r.integers(0, 2, (4000, 2)), {(0, 1): 0.25, (1, 1): 0.25}, {(0, 0): 0.5, (1, 1): 0.5}),
    ],
)
def test_a_law_passes_and_its_twin_does_not(draw, law, twin):
    assert {finetti.in_law("X", "Y", draw, law, seed=seed).verdict for seed in range(5)} == {"simulated"}
    assert finetti.in_law("X", "Y", draw, twin).verdict == "refuted"


@pytest.mark.parametrize(
    ("draw", "law"),
    [
        (lambda r: r.binomial(1, 0.5, 2000) * 1.0, {sympy.Integer(0): "1/2", sympy.Integer(1): "1/2"}),
        (lambda r: r.binomial(1, 0.5, (2000, 1)) * 0.1 * 3, {0: 0.5, Fraction(3, 10): 0.5}),
        (lambda r: [Fraction(int(x), 3) for x in r.integers(1, 3, 2000)], lambda x: math.floor(3 * Fraction(x)) / 2),
        (lambda r: r.gamma(0.001, size=2000), lambda x: mpmath.gammainc(0.001, 0, x, regularized=True)),
        (lambda r: 1 + (r.random(10**6) < 0.25), finetti.blocks(finetti.ewens("1/3"), 2, digits=1)),
    ],
)
def test_rounding_refutes_nothing(draw, law):
    assert finetti.in_law("X", "Y", draw, law).verdict == "simulated"


def test_the_result_says_how_it_was_found():
    result = finetti.in_law("X", "Y", throws, DIE, seed=7)
    assert result.method.startswith("20000 draws, seed 7;")
    assert result == finetti.in_law("X", "Y", throws, DIE, seed=7)
    assert r"X \overset{d}{=} Y" in finetti.latex(result)
    with pytest.raises(finetti.BadInput, match="in_law"):
        finetti.check(result.claim)


@pytest.mark.parametrize(
    ("draw", "law", "message"),
    [
        (lambda random: [1, 2], DIE, "100 draws"),
        (throws, {1: 0.9, 2: 0.9}, "add up"),
        (throws, {"1": 1}, "no draw"),
        (throws, [1 / 200] * 200, "mapping"),
        ([1] * 200, DIE, "function"),
        (throws, lambda x: 2, "from 0 to 1"),
        (lambda random: [math.nan] * 200, lambda x: 0, "real numbers"),
    ],
)
def test_bad_input(draw, law, message):
    with pytest.raises(finetti.BadInput, match=message):
        finetti.in_law("X", "Y", draw, law)
