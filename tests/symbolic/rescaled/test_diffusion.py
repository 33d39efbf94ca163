import pickle
from fractions import Fraction as F
from itertools import combinations

import pytest
import sympy
from sympy import S, exp

import finetti
from finetti import BadInput, Diffusion, OutOfReach, RescaledUrn, WrightFisher, diffusion_limit

t, x, y, s, a = sympy.symbols("t x y s a")


def same(left, right):
    return sympy.simplify(sympy.Matrix(left) - sympy.Matrix(right)).is_zero_matrix


def test_the_reference_moments():
    process = WrightFisher(["1/3", "2/3"], "3/2")
    assert process.moment([1, 0], "t", "4/5") == S(1) / 3 + 7 * exp(-3 * t / 2) / 15
    assert process.moment([2, 0], "t", "4/5") == S(1) / 6 + exp(-4 * t) / 10 + 28 * exp(-3 * t / 2) / 75
    values = [finetti.evaluate(process.moment([m, 0], "1/2", "4/5"), digits=20).text for m in (1, 2)]
    assert values == ["0.55377105794580686333", "0.35655037468030675985"]
    assert process.concentration == (1, 2)


def test_mixed_moments_start_at_the_start_and_end_at_dirichlets():
    moment = WrightFisher(["1/2", "1/3", "1/6"], 3).moment([2, 1, 1], "t", ["1/5", "1/2"])
    assert moment.subs(t, 0) == F(1, 25) * F(1, 2) * F(3, 10)
    assert moment.subs(t, sympy.oo) == F(3 * 4 * 2 * 1, 6 * 7 * 8 * 9)


def test_moments_with_equal_rates():
    assert Diffusion("x", "a", 1).moment("x^3", start=0).expand() == a**3 * t**3 + 3 * a * t**2
    assert Diffusion(["x", "y"], ["y", 0], [[0, 0], [0, 1]]).moment("x^2", start=[0, 0]) == t**3 / 3
    assert WrightFisher(["1/2", "1/2"], 0).moment([1, 1], start="1/4") == 3 * exp(-t) / 16
    assert Diffusion("x", "a*x", "s*x^2").moment("x^2") == x**2 * exp(t * (2 * a + s))


def test_moments_that_do_not_close_are_refused():
    with pytest.raises(OutOfReach, match="higher ones"):
        Diffusion("x", "x*(1 - x)", "x*(1 - x)").moment("x")
    with pytest.raises(OutOfReach, match="triangular"):
        Diffusion(["x", "y"], ["y", "-x"], [[1, 0], [0, 1]]).moment("x")


@pytest.mark.parametrize("point", [(2, 1, 4, 3), (0, 5, 0, 5), (3, 7, 0, 0), (0, 0, 0, 10)])
def test_the_factor_also_on_the_boundary(point):
    shares = sympy.Matrix(point) / 10
    factor = WrightFisher(["1/4"] * 4, 1).noise_factor(list(shares))
    assert factor.is_lower
    assert same(factor * factor.T, sympy.diag(*shares) - shares * shares.T)


def test_stationarity_and_its_false_twin():
    process = WrightFisher(["1/2", "1/3", "1/6"], "c", given="c > 0")
    assert finetti.check(process.stationarity()).verdict == "proved"
    pair, halved = (WrightFisher(["1/3", "2/3"], rate) for rate in (3, "3/2"))
    assert finetti.check(pair.diffusion().stationarity(halved.stationary_density())).verdict == "refuted"


@pytest.mark.parametrize("rate", ["1/4", "5/9", 1, "5/3", 5, 9])
def test_recessive_sets(rate):
    p = {"a": F(1, 10), "b": F(2, 10), "c": F(3, 10), "d": F(4, 10)}
    process, sets = WrightFisher(p, rate), [c for size in (1, 2, 3) for c in combinations(p, size)]
    light = [c for c in sets if sum(map(p.get, c)) < 1 / (2 * F(rate))]
    assert [c for c in sets if process.is_recessive(c)] == light
    assert set(process.recessive_sets()) == {c for c in light if not any(set(c) < set(d) for d in light)}
    assert process.dominant_colours() == [c for c in p if p[c] > 1 - 1 / (2 * F(rate))]


def test_recessive_sets_with_symbols():
    assert WrightFisher(["1/4", "3/4"], "c", given="0 < c < 2").is_recessive(0)
    with pytest.raises(OutOfReach, match="depends on whether"):
        WrightFisher(["1/4", "3/4"], "c").is_recessive(0)


def test_the_urns_limit_is_derived():
    urn = RescaledUrn([1, 2], alpha=2)
    limit = diffusion_limit(*urn.one_step_rule(), "beta", 1)
    known = urn.diffusion().diffusion()
    assert (limit.verdict, limit.time_step) == ("proved", (1 - sympy.Symbol("beta")) ** 2)
    assert same(limit.diffusion.drift, known.drift)
    assert same(limit.diffusion.covariance, known.covariance)
    assert str(pickle.loads(pickle.dumps(limit))) == str(limit)


UP, DOWN = "x*(1 - x)*(1 + s/N)", "x*(1 - x)"
MORAN = [(UP, "x + 1/N"), (DOWN, "x - 1/N"), (f"1 - {UP} - {DOWN}", "x")]
METROPOLIS = [(f"1/(2 + 2*exp(((x {d})^4 - x^4)))", f"x {d}") for d in ("+ sqrt(1/N)", "- sqrt(1/N)")]


@pytest.mark.parametrize(
    ("rule", "noise", "step", "drift", "variance"),
    [
        (MORAN, None, "1/N^2", s * x * (1 - x), 2 * x * (1 - x)),
        ([*METROPOLIS, (f"1 - {METROPOLIS[0][0]} - {METROPOLIS[1][0]}", "x")], None, "1/N", -(x**3), S.Half),
        ([(1, "K/N")], {"K": ("binomial", "N", "x + s*(1 - x)/N")}, "1/N", s * (1 - x), x * (1 - x)),
        ([(1, "K/N")], {"K": ("poisson", "N*x + s*x + a")}, "1/N", s * x + a, x),
        ([(1, "x*(1 + Z)")], {"Z": ("normal", "a/N", "4/N")}, "1/N", a * x, 4 * x**2),
        ([(1, "x + U/N")], {"U": ("uniform", -1, 1)}, "1/N^2", 0, S(1) / 3),
        ([(1, "G")], {"G": ("gamma", "N*x", "1/N")}, "1/N", 0, x),
        ([(1, "K/N")], {"V": ("beta", "N*x", "N*(1 - x)"), "K": ("binomial", "N", "V")}, "1/N", 0, 2 * x * (1 - x)),
        ([(1, "x + W/N")], {"W": ("moments", "x", 5, 0, 50)}, "1/N", x, 0),
    ],
)
def test_classical_limits(rule, noise, step, drift, variance):
    limit = diffusion_limit("x", rule, "N", "oo", noise=noise, given="0 < x < 1")
    assert limit.verdict in ("proved", "verified")
    assert limit.time_step == finetti.formula(step).doit()
    assert same([limit.diffusion.drift[0], limit.diffusion.covariance[0][0]], [drift, variance])


def test_multinomial_resampling():
    noise = {("K", "L"): ("multinomial", "N", "x", "y")}
    limit = diffusion_limit(["x", "y"], [(1, ["K/N", "L/N"])], "N", "oo", noise=noise, time_step="1/(2*N)")
    assert same(limit.diffusion.covariance, [[2 * x * (1 - x), -2 * x * y], [-2 * x * y, 2 * y * (1 - y)]])


def test_the_limit_says_where_the_chances_are_chances():
    limit = diffusion_limit("x", [("3*x", "x + h"), ("1 - 3*x", "x - h")], "h", 0, given="0 < x < 1")
    assert "1 - 3*x >= 0" in str(limit)


def test_a_guessed_sign_is_never_believed():
    rule = [("1/2", "x + h"), ("1/2", "x - h + h^2*Abs(x + h)")]
    with pytest.raises(OutOfReach, match="narrow them"):
        diffusion_limit("x", rule, "h", 0)
    assert diffusion_limit("x", rule, "h", 0, given="x < 0").diffusion.drift == (-x / 2,)


def test_matrices_and_rounded_shares():
    assert Diffusion(sympy.Matrix([x, y]), sympy.Matrix([1, 2]), sympy.eye(2)).moment(x * y, 1, [0, 0]) == 2
    assert WrightFisher([1 / 3] * 3, 1).p == (F(1, 3),) * 3


WALK = [("1/2", "x + h"), ("1/2", "x - h")]


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: diffusion_limit("x", [("h", "x + 1"), ("1 - h", "x")], "h", 0), "keeps jumps"),
        (lambda: diffusion_limit("x", WALK, "h", 0, time_step="h^3"), "without bound"),
        (lambda: diffusion_limit("x", WALK, "h", 0, time_step="-h^2"), "must be positive"),
        (lambda: diffusion_limit("x", WALK, "h", 1), "do not shrink"),
        (lambda: diffusion_limit("x", WALK[:1], "h", 0), "add up to 1/2"),
        (lambda: diffusion_limit("x", [(2, "x + h"), (-1, "x")], "h", 0), "negative"),
        (lambda: diffusion_limit("x", [(1, "x + h*K")], "h", 0, noise={"K": ("binomial", 3, 2)}), "outside the range"),
        (lambda: diffusion_limit("x", [(1, "x + h/0")], "h", 0), "finite real"),
        (lambda: diffusion_limit("x", ["x + h"], "h", 0), "list of pairs"),
        (lambda: diffusion_limit("x", WALK, "h", 0, noise={"Z": ("cauchy", 1)}), "the names are"),
        (lambda: WrightFisher([0.5, 0.6], 1), "add up to 11/10"),
        (lambda: WrightFisher([1.5, -0.5], 1), "negative weight"),
        (lambda: WrightFisher([0.5, 0.5], -1), "negative"),
        (lambda: WrightFisher([0.5, 0.5], 1).moment([1, 0], -1), "negative"),
        (lambda: WrightFisher([0.5, 0.5], 1).urn(0.5, start=0), "near the edge"),
        (lambda: Diffusion(["x", "y"], [0, 0], [[1, 2], [3, 4]]), "symmetric"),
    ],
)
def test_bad_input(work, message):
    with pytest.raises(BadInput, match=message):
        work()
