"""From a sufficientness postulate to an equation for the intensity. What SymPy solves here is checked afterwards."""

import sympy

from finetti.symbolic.features.jumps import a, n, s
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula

c, C, sigma = sympy.symbols("c C sigma")
VALUE, SLOPE = sympy.symbols("lambda slope")


def postulate(levy: Formula, with_features: bool) -> tuple[Formula, Formula]:
    """If k is not to matter, the likelihood of a feature that all n show is a constant c, whatever the largest jump.

    If only the counts are not to, its ratio to that of a feature shown by all but one is. The integrals are over the
    jumps before scaling, and the powers of a are cleared.
    """

    def up_to_a(power: Formula) -> Formula:
        return sympy.Integral(s**power * levy, (s, 0, a))

    return (a * up_to_a(n - 1) - up_to_a(n), c * up_to_a(n)) if with_features else (up_to_a(n), c * a**n)


def solved(with_features: bool) -> tuple[Formula, Formula]:
    """The postulate, differentiated until it has no integral, in VALUE and SLOPE at a; and its general solution."""
    levy = sympy.Function("levy")
    left, right = postulate(levy(s), with_features)
    equation = left - right
    while equation.has(sympy.Integral):
        equation = sympy.expand(equation.diff(a))
    equation = sympy.expand(sympy.powsimp(sympy.expand(equation / a ** (n - 1))))
    plain = equation.xreplace({levy(a).diff(a): SLOPE}).xreplace({levy(a): VALUE})
    if plain.has(SLOPE):  # linear and homogeneous, so the variables separate
        (slope,) = sympy.solve(plain, SLOPE)
        solution = C * a ** sympy.cancel(sympy.integrate(sympy.cancel(slope / VALUE), a) / sympy.log(a))
    else:
        (solution,) = sympy.solve(plain, VALUE)
    return nodes.Compare("=", as_formula(sympy.collect(plain, VALUE)), 0), solution


def renamed(solution: Formula) -> tuple[Formula, Formula]:
    """The solution in s, as C s^(-1 - sigma) or as C/s; and the value that this gives to c."""
    factor, power = solution.as_independent(a, as_Add=False)
    exponent = power.as_base_exp()[1]
    (constant,) = sympy.solve(exponent + 1 + sigma if exponent.has(c) else factor - C, c)
    return sympy.powsimp(solution.subs(c, constant).subs(a, s).replace(sympy.Pow, _cancelled)), constant


def _cancelled(base: Formula, exponent: Formula) -> Formula:
    return base ** sympy.cancel(exponent)
