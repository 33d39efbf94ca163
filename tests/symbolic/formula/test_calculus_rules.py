import pytest
import sympy

import finetti
from finetti.symbolic.formula.derivative import by_rules
from finetti.symbolic.formula.waves import waves

x = sympy.Symbol("x")
AT = {x: sympy.Rational(3, 7)}


@pytest.mark.parametrize(
    "written",
    [
        *(
            f"{name}(x**2)"
            for name in [
                "exp",
                "log",
                "sqrt",
                "sin",
                "cos",
                "tan",
                "cot",
                "asin",
                "acos",
                "atan",
                "sinh",
                "cosh",
                "tanh",
                "asinh",
                "atanh",
            ]
        ),
        *(
            f"{name}(x + 1)"
            for name in [
                "acosh",
                "erf",
                "erfc",
                "gamma",
                "factorial",
                "loggamma",
                "digamma",
                "trigamma",
                "harmonic",
            ]
        ),
        *(
            "x**x/(1 + x)",
            "beta(x, 2*x)",
            "rf(x, x**2)",
            "uppergamma(1/3, x)",
            "lowergamma(1/3, x)",
            "polygamma(2, x)",
        ),
        *("hyper([1/3, 1/5], [1/2], x**2)", "betainc(1/3, 5/2, x**2, x)", "Sum(x**j/j, (j, 1, 4))"),
    ],
)
def test_derivative_rules_match_a_difference_quotient(written):
    derivative = by_rules(finetti.formula(f"Derivative({written}, x)")).doit()
    f, step = sympy.sympify(written, rational=True).doit(), sympy.Rational(1, 10**15)
    quotient = (f.subs(x, AT[x] + step).evalf(50) - f.subs(x, AT[x] - step).evalf(50)) / (2 * step)
    assert abs(derivative.doit().subs(AT).evalf(30) - quotient) < 1e-20


@pytest.mark.parametrize("written", ["Abs(x)", "hyper([x], [2], 1)", "Integral(t*x, (t, 0, 1))", "uppergamma(x, 1)"])
def test_no_rule_is_guessed(written):
    assert by_rules(finetti.formula(f"Derivative({written}, x)")) is None


@pytest.mark.parametrize(
    "written", ["sin(x)**3/x", "(1 - cos(x))*sin(2*x + 1)", "-cos(x)*sin(x**2)*cos(x)", "sin(x)*sin(-x)"]
)
def test_waves_add_up_to_the_formula(written):
    parts = waves(finetti.formula(written), x)
    total = sum(w.amplitude.doit() * (sympy.sin if w.sine else sympy.cos)(w.phase.doit()) for w in parts)
    assert abs((total - sympy.sympify(written)).subs(AT).evalf(30)) < 1e-25
    assert not waves(finetti.formula(f"Abs({written})"), x)


def test_an_integral_is_differentiated_in_its_limits_only_where_the_integrand_is_continuous():
    assert finetti.check("Derivative(Integral(exp(t)/t, (t, 1, x^2)), x) = 2*exp(x^2)/x", "x > 1").verdict == "proved"
    assert by_rules(finetti.formula("Derivative(Integral(Piecewise((5, t = 0), (1, True)), (t, -1, x)), x)")) is None
