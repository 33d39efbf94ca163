import mpmath
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from finetti.numeric.arithmetic.on_arb import ArbArithmetic
from finetti.numeric.arithmetic.on_mpmath import MpmathArithmetic
from finetti.numeric.arithmetic.values import midpoint, simplest_between

FUNCTIONS = {"exp": mpmath.exp, "log": mpmath.log, "sin": mpmath.sin, "cos": mpmath.cos, "atan": mpmath.atan}
FUNCTIONS |= {
    "erfc": mpmath.erfc,
    "gamma": mpmath.gamma,
    "digamma": mpmath.digamma,
    "lgamma": mpmath.loggamma,
}


def real(x):
    return mpmath.mpf(int(x.p)) / int(x.q)


@pytest.mark.parametrize("arithmetic", [ArbArithmetic, MpmathArithmetic])
@given(
    st.sampled_from(sorted(FUNCTIONS)),
    st.fractions("1/50", 60, max_denominator=99),
    st.integers(50, 300),
    st.integers(40, 300),
)
def test_a_ball_holds_the_values_on_its_argument_and_is_not_useless(arithmetic, name, centre, prec, known):
    A, x, radius = arithmetic(), fmpq(centre.numerator, centre.denominator), fmpq(1, 2**known)
    with A.at(prec), mpmath.workprec(1000):
        ball = A.primitive(name, A.plus_minus(x, radius))
        middle, error = real(midpoint(ball)), real(midpoint(ball.rad()))
        assert all(abs(FUNCTIONS[name](real(x + way * radius)) - middle) <= error for way in (-1, 0, 1))
        assert error < (abs(middle) + 1) * mpmath.mpf(2) ** (18 - min(prec, known))


@given(st.fractions(-5, 5, max_denominator=300), st.fractions(0, 1, max_denominator=300))
def test_the_simplest_rational(start, width):
    low, high = (fmpq(x.numerator, x.denominator) for x in (start, start + width))
    found = simplest_between(low, high)
    assert low <= found <= high
    assert not any((low * q).ceil() <= high * q for q in range(1, int(found.q)))
