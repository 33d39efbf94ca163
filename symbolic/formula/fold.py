"""Clearing away what a substitution leaves behind, such as (n + 1) - 1 or 1*alpha. The order of terms stays."""

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula, minus


def folded(node: Formula) -> Formula:
    if not node.args:
        return node
    node = node.func(*map(folded, node.args))
    match node:
        case nodes.Plus():
            return _sum(node)
        case nodes.Minus():
            return minus(node.operand)
        case nodes.Times():
            signs = sum(isinstance(factor, nodes.Minus) for factor in node.args)
            size = nodes.times(*(f.operand if isinstance(f, nodes.Minus) else f for f in node.args))
            return minus(size) if signs % 2 else size
        case nodes.Over() | nodes.Power() if node.args[1] == 1:
            return node.args[0]
        case nodes.Call() if node.name in ("rf", "ff", "factorial") and node.operands[-1] == 0:
            return sympy.S.One
    return node


def _sum(node: nodes.Plus) -> Formula:
    terms = [part for term in node.args for part in (term.args if isinstance(term, nodes.Plus) else [term])]
    numbers = [term for term in terms if term.is_Integer or minus(term).is_Integer]
    if len(numbers) < 2:
        return nodes.plus(*terms)
    total = sum(int(term) if term.is_Integer else -int(minus(term)) for term in numbers)
    return nodes.plus(*(term for term in terms if term not in numbers), nodes.number(total))
