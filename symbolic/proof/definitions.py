"""Functions that are defined through others."""

from collections.abc import Sequence
from functools import cache

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.derivative import by_rules
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import parse_formula

# In the operands x, y, z and w.
_DEFINITIONS = {
    ("sqrt", 1): "x^(1/2)",
    ("log", 2): "log(x)/log(y)",
    ("cos", 1): "sin(x + pi/2)",
    ("tan", 1): "sin(x)/cos(x)",
    ("cot", 1): "cos(x)/sin(x)",
    ("sec", 1): "1/cos(x)",
    ("csc", 1): "1/sin(x)",
    ("sinh", 1): "(exp(x) - exp(-x))/2",
    ("cosh", 1): "(exp(x) + exp(-x))/2",
    ("tanh", 1): "sinh(x)/cosh(x)",
    ("coth", 1): "cosh(x)/sinh(x)",
    ("atanh", 1): "log((1 + x)/(1 - x))/2",
    ("erfc", 1): "1 - erf(x)",
    ("factorial", 1): "gamma(x + 1)",
    ("loggamma", 1): "log(gamma(x))",
    ("beta", 2): "gamma(x)*gamma(y)/gamma(x + y)",
    ("ff", 2): "rf(x - y + 1, y)",
    ("digamma", 1): "polygamma(0, x)",
    ("trigamma", 1): "polygamma(1, x)",
    ("harmonic", 1): "polygamma(0, x + 1) - polygamma(0, 1)",
    ("harmonic", 2): "Piecewise((harmonic(x), y = 1), (zeta(y, 1) - zeta(y, x + 1), True))",
    ("zeta", 1): "zeta(x, 1)",
    ("lowergamma", 2): "gamma(x) - uppergamma(x, y)",
    ("betainc", 4): "Integral(t^(x - 1)*(1 - t)^(y - 1), (t, z, w))",
    ("betainc_regularized", 4): "Integral(t^(x - 1)*(1 - t)^(y - 1), (t, z, w))/beta(x, y)",
    ("stirling1", 2): "gstirling(x, y, 0)",
    ("gfc", 3): "z^y*gstirling(x, y, z)",
}
_parsed = cache(parse_formula)


def unfolded(node: Formula) -> Formula:
    """A derivative, or a function that has a definition above, written out; any other node as it is."""
    if isinstance(node, nodes.Derivative) and (derivative := by_rules(node)) is not None:
        # The body stays as a factor of 0, since there is no derivative where the body has no value.
        return nodes.substitute(nodes.Plus(derivative, nodes.Times(0, node.body)), {node.variable: node.point})
    if isinstance(node, nodes.Call) and (definition := _DEFINITIONS.get((node.name, len(node.operands)))):
        return nodes.substitute(_parsed(definition), dict(zip(sympy.symbols("x y z w"), node.operands, strict=False)))
    return node


def hyper_term(upper: Sequence[Formula], lower: Sequence[Formula], z: Formula, j: Formula) -> Formula:
    def rising(row: Sequence[Formula]) -> list[Formula]:
        return [nodes.Call("rf", x, j) for x in row]

    top = nodes.times(*rising(upper), sympy.S.One if z == 1 else nodes.Power(z, j))
    return nodes.Over(top, nodes.times(*rising(lower), nodes.Call("factorial", j)))


def hyper_series(node: Formula, last: Formula) -> Formula:
    j = nodes.fresh("j", node.free_symbols)
    upper, lower, z = node.operands
    return nodes.Sum(hyper_term(upper, lower, z, j), j, 0, last)
