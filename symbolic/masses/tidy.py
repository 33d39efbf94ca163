"""A formula at special values, as one would write it: without t^0, gamma(1), 1/(1/2) or a product of no terms.

SymPy would also do this, but it multiplies out rf(x, 1000) and computes gamma(10^9). Denominators must not be 0.
"""

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_sympy
from finetti.symbolic.formula.fold import folded
from finetti.symbolic.formula.nodes import Formula

_WRITTEN_OUT = 3  # terms of a product
_ARITHMETIC = nodes.Plus | nodes.Minus | nodes.Times | nodes.Over | sympy.Integer


def tidied(node: Formula) -> Formula:
    if not node.args:
        return node
    node = folded(node.func(*map(tidied, node.args)))
    if all(isinstance(part, _ARITHMETIC) for part in nodes.walk(node)) and (value := as_sympy(node)).is_Rational:
        return nodes.number(value)
    match node:
        case nodes.Over() if node.numerator in (0, node.denominator):
            return sympy.Integer(node.numerator != 0)
        case nodes.Times():
            return _cancelled(list(node.args))
        case nodes.Power() if node.exponent == 0 or node.base == 1:
            return sympy.S.One
        case nodes.Call() if (node.name, *node.operands) in (("gamma", 1), ("gamma", 2), ("factorial", 1)):
            return sympy.S.One
        case nodes.Call() if node.name == "rf" and node.operands[1] == 1:
            return node.operands[0]
        case nodes.Product() if node.lower == 1 and node.upper in range(_WRITTEN_OUT + 1):
            return nodes.times(*(tidied(nodes.body_at(node, nodes.number(i + 1))) for i in range(node.upper)))
    return node


def _cancelled(factors: list[Formula]) -> Formula:
    for place, factor in enumerate(factors):
        if isinstance(factor, nodes.Over) and factor.denominator in factors:
            factors[place], factors[factors.index(factor.denominator)] = factor.numerator, sympy.S.One
    return sympy.S.Zero if 0 in factors else nodes.times(*factors)
