"""The oracle is mpmath's quadrature of Levy's density, which is the stable one at alpha = 1/2."""

import pickle
from fractions import Fraction
from itertools import product

import mpmath
import pytest
import sympy
from mpmath import exp, inf, quad, sqrt

import finetti
from finetti import BadInput, MittagLefflerChain, PoissonDirichlet


def value(formula, **at):
    return float(finetti.evaluator(formula, list(at), digits=15)(*at.values()))


def levy(t):
    return exp(-1 / (4 * t)) / (2 * sqrt(mpmath.pi) * t**1.5)


def close(x):
    return pytest.approx(float(x), rel=1e-9)


def test_at_one_half_the_square_of_the_state_rises_by_an_exponential_variable():
    chain = MittagLefflerChain("1/2")
    assert value(chain.kernel(1, 3)) == close(3 / 2 * exp((1 - 9) / 4))
    assert value(chain.density(3, 2), theta=0.25) == close(1.5 * 2.25**1.75 * exp(-2.25) / mpmath.gamma(2.75))
    assert value(chain.total_density(3, 1), theta=0) == close(levy(3) / 3 / quad(lambda t: levy(t) / t, [0, 1, inf]))
    assert value(chain.ratio_density(0.5, 2), theta=1) == close(5 / 16)


def test_joint_moments_through_the_kernel():
    def body(z):
        later = quad(lambda y: y**3 * y / 2 * exp((z * z - y * y) / 4), [z, z + 4, z + 15], method="gauss-legendre")
        return z * later * z**2 * exp(-z * z / 4) / (2 * sqrt(mpmath.pi))

    chain = MittagLefflerChain("1/2", 1)
    assert value(chain.joint_moment([1, 3])) == close(quad(body, [0, 4, 16], method="gauss-legendre"))
    assert value(chain.joint_moment([0, 1, -1])) == close(5 / 6)
    assert value(chain.joint_moment([2, 0, 0])) == close(6)


@pytest.mark.parametrize("count", [0, 1, 2, 4])
def test_the_conditioned_densities_at_one_half(count):
    def with_count(t, mean):
        return levy(t) * mean**count * exp(-mean) / mpmath.factorial(count)

    given, ends = MittagLefflerChain("1/2", 0).given(count, 3), [0, 0.1, 1, inf]
    chance = quad(lambda t: with_count(t, 3 * t), ends)
    assert value(given.chance()) == close(chance)
    assert value(MittagLefflerChain("1/2", 0).given("n", 3).chance(), n=count) == close(chance)
    assert value(given.total_density(2)) == close(with_count(2, 6) / chance)
    # B_1 is uniform, and T_1 has the density levy(t)/(2t).
    assert value(given.joint_density([0.5], 2)) == close(with_count(2, 24) / 4 / chance)
    assert value(given.first_ratio_density(0.5)) == close(quad(lambda t: with_count(t, 12 * t) / t, ends) / 2 / chance)


@pytest.mark.parametrize("count", [0, 1, 3])
def test_the_first_ratio_has_mass_one(count):
    density = MittagLefflerChain("2/7", 0).given(count, 5).first_ratio_density()
    assert value(f"Integral({density}, (b, 0, 1))") == close(1)


def test_the_mean_of_the_first_ratio_given_one_point():
    density = MittagLefflerChain("1/2", 0).given(1, 1).first_ratio_density()
    assert finetti.evaluate(f"Integral(b*{density}, (b, 0, 1))", digits=20).text == "0.59634736232319407434"


@pytest.mark.parametrize(("alpha", "theta"), [("0", "2"), ("1/3", "-1/4"), ("-2", "6")])
def test_sticks_are_moments_of_an_urn(alpha, theta):
    a, t = Fraction(alpha), Fraction(theta)

    def chance(shape, other, *outcomes):
        """That a Polya urn with these two weights gives these colours."""
        weights, found = [shape, other], 1
        for outcome in outcomes:
            found *= weights[outcome] / sum(weights)
            weights[outcome] += 1
        return found

    law = PoissonDirichlet(alpha, theta)
    for p, r in product((1, 3), (1, 2, 3)):
        passed = [chance(1 - a, t + i * a, *[1] * p) for i in range(1, r + 1)]
        assert value(law.rest_moment(p, r)) == close(mpmath.fprod(map(float, passed)))
        stopped = chance(1 - a, t + r * a, *[0] * p)
        assert value(law.stick_moment(p, r)) == close(mpmath.fprod(map(float, passed[:-1])) * float(stopped))
    assert value(law.power_sum(3)) == close((1 - a) * (2 - a) / ((t + 1) * (t + 2)))
    assert value(f"Integral(v*{law.share_density(r=2)}, (v, 0, 1))") == close((1 - a) / (1 + t + a))


def test_a_law_is_a_value_and_carries_its_conditions():
    chain = MittagLefflerChain(theta=sympy.Symbol("c", positive=True))
    assert str(chain.domain) == "0 < alpha < 1, c > -alpha, c > 0"
    assert {pickle.loads(pickle.dumps(chain))} == {chain} != {MittagLefflerChain()}
    assert repr(MittagLefflerChain("1/3", 0.0).given(1.0)) == "ConditionedChain(alpha=1/3, count=1, tilt=lambda)"
    with pytest.raises(AttributeError):
        chain.domain = None


def test_special_values_leave_no_debris():
    assert str(MittagLefflerChain(theta=0).total_density(r=0)) == "stable_pdf(t, alpha)"
    assert str(MittagLefflerChain(theta=0).domain) == "0 < alpha < 1"
    assert str(MittagLefflerChain("1/2", 1).moment(4, 0)) == "rf(3, 4)/rf(2, 2)"
    assert str(MittagLefflerChain(theta=0).moment("q/alpha", 0)) == "rf(1, q/alpha)/rf(1, q)"
    assert str(PoissonDirichlet().stick_moment(1, 1)) == "(1 - alpha)/(theta + 1)"


def test_an_argument_may_have_the_name_of_an_index_or_a_parameter():
    assert value(PoissonDirichlet(0, 1).rest_moment(1, "i"), i=3) == close(1 / 8)
    assert value(PoissonDirichlet("theta", "alpha").power_sum(2), theta=0.5, alpha=1) == close(1 / 4)
    assert value(MittagLefflerChain("tilt", 0).given(2, "count").chance(), tilt=0.5, count=1) == close(exp(-1) / 4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: MittagLefflerChain(1), "0 < alpha < 1"),
        (lambda: MittagLefflerChain(0.5, -0.5), "theta > -alpha"),
        (lambda: MittagLefflerChain("p"), "another name"),
        (lambda: MittagLefflerChain(theta="oo"), "finite real value"),
        (lambda: MittagLefflerChain("1/0"), "finite real value"),
        (lambda: MittagLefflerChain().kernel(2, 1), "z = 2, y = 1"),
        (lambda: MittagLefflerChain().ratio_density(r=0), "r in Naturals"),
        (lambda: MittagLefflerChain().moment(1, 0.5), "r in Naturals0"),
        (lambda: MittagLefflerChain(0.5, 0).moment(-1, 0), "p = -1"),
        (lambda: MittagLefflerChain().joint_moment(2), "a list"),
        (lambda: MittagLefflerChain(theta=0).given(-1), "count = -1"),
        (lambda: MittagLefflerChain(theta=0).given(0, 0), "tilt = 0"),
        (lambda: MittagLefflerChain(theta=0).given("n").first_ratio_density(), "a number for the count"),
        (lambda: PoissonDirichlet(0, 0), "theta > -alpha"),
        (lambda: PoissonDirichlet(-2, 5), "in Naturals"),
        (lambda: PoissonDirichlet(-2, 6).stick_moment(1, 4), "r = 4"),
        (lambda: PoissonDirichlet(0.5, 1).power_sum(0.5), "p > alpha"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(BadInput, match=message):
        call()
