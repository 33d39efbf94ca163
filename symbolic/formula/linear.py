"""Formulas that are linear, as they are written, in some of their parts."""

from collections.abc import Sequence

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula, minus, plus, times


def weights(formula: Formula, parts: Sequence[Formula]) -> dict[Formula, Formula] | None:
    """The coefficient of each part, if the formula is linear in them."""
    found = {}
    for part in parts:
        weight = _weight(formula, part, set(parts))
        if weight is None:
            return None
        found[part] = weight
    return found


def _weight(node: Formula, part: Formula, parts: set[Formula]) -> Formula | None:
    holding = [i for i, arg in enumerate(node.args) if parts & set(nodes.exposed(arg))]
    if node in parts or part not in nodes.exposed(node):
        return sympy.Integer(int(node == part))
    inner = [_weight(node.args[i], part, parts) for i in holding]
    if any(weight is None for weight in inner):
        return None
    if isinstance(node, nodes.Plus):
        return plus(*inner)
    if isinstance(node, nodes.Minus):
        return minus(inner[0])
    if isinstance(node, nodes.Times) and len(holding) == 1:
        return times(*node.args[: holding[0]], inner[0], *node.args[holding[0] + 1 :])
    return nodes.Over(inner[0], node.denominator) if isinstance(node, nodes.Over) and holding == [0] else None
