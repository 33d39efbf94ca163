"""A verdict rests on the radius of a ball, so each method's own radius is tested, with no guard digits."""

import mpmath
import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

import finetti
from finetti.numeric.arithmetic.on_arb import ArbArithmetic
from finetti.numeric.arithmetic.values import midpoint
from finetti.numeric.compiler.precision import run
from finetti.numeric.compiler.printer import compiled

FAMILIES = {
    "Integral(s^(a-1)*(1-s)^(b-1),(s,0,1))": mpmath.beta,
    "Integral(s^(a-1)*exp(-b*s),(s,0,oo))": lambda a, b: mpmath.gamma(a) / b**a,
    "Integral(s^(a-1)/(1+s)^(a+b),(s,0,oo))": mpmath.beta,
    "Integral(exp(-a*(s-b)^2),(s,-oo,oo))": lambda a, b: mpmath.sqrt(mpmath.pi / a),
    "Sum(1/(j+b)^(1+a),(j,0,oo))": lambda a, b: mpmath.zeta(1 + a, b),
    "Sum(rf(a,j)/rf(a+b+1,j),(j,0,oo))": lambda a, b: (a + b) / b,
    "Sum((-1)^j/(j+a),(j,0,oo))": lambda a, b: (mpmath.digamma((a + 1) / 2) - mpmath.digamma(a / 2)) / 2,
    "Limit(rf(a,n)/rf(b,n)*n^(b-a),n,oo)": lambda a, b: mpmath.gamma(b) / mpmath.gamma(a),
}
PARAMETER = st.fractions("1/40", 12, max_denominator=65)


@pytest.mark.parametrize("second_opinion", [False, True])
@pytest.mark.parametrize("written", FAMILIES)
@settings(max_examples=8)
@given(a=PARAMETER, b=PARAMETER, prec=st.integers(56, 220))
def test_the_ball_holds_the_value(written, second_opinion, a, b, prec):
    function = compiled(finetti.formula(written), [*map(finetti.formula, "ab")])
    ball = run(
        ArbArithmetic(None, second_opinion),
        function,
        [fmpq(x.numerator, x.denominator) for x in (a, b)],
        prec,
    )
    with mpmath.workprec(600):
        middle, radius, a, b = (
            mpmath.mpf(int(x.numerator)) / int(x.denominator) for x in (midpoint(ball), midpoint(ball.rad()), a, b)
        )
        assert abs(FAMILIES[written](a, b) - middle) <= radius < abs(middle) * 1e-4
