import mpmath
import pytest
import sympy

import finetti

DATA = [1, 1, 1, 2, 2.0, 4]


def test_the_law_of_a_new_value():
    student = finetti.normal_inverse_gamma(DATA, 0, 1, 2, 1)
    assert (student.df, student.location, student.scale2) == (7, sympy.Rational(7, 4), sympy.Rational(215, 112))
    assert finetti.evaluate(student.density(3), digits=20).text == "0.17895743229233931454"


def test_the_predictive_distribution_function():
    student = finetti.normal_inverse_gamma(DATA, 0, 1, 2, 1)
    cdf = finetti.evaluator(finetti.predictive_cdf(finetti.ewens(2), DATA, student.cdf()), ["x"])
    scale = (215 / 112) ** 0.5
    whole = mpmath.quad(lambda t: (1 + t**2 / 7) ** -4, [-mpmath.inf, 0, mpmath.inf])
    for x, seen in [(-3, 0), (1.75, 3), (2, 5), (9, 6)]:
        new = mpmath.quad(lambda t: (1 + t**2 / 7) ** -4, [-mpmath.inf, (x - 1.75) / scale]) / whole
        assert float(cdf(x)) == pytest.approx(float(seen + 2 * new) / 8, rel=1e-12)


def test_a_base_with_atoms_is_refused():
    with pytest.raises(finetti.BadInput, match="atom"):
        finetti.predictive_cdf(finetti.spike_and_slab(finetti.ewens()), DATA, "x")
