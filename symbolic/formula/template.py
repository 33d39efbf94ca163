"""Putting a formula together from text and parts, so that it reads as if it had been written by hand."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.fold import folded
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import parse_formula

_parsed = lru_cache(maxsize=256)(parse_formula)


def fill(template: str | Formula, /, **values: Any) -> Formula:
    """The template with values for its free symbols."""
    return _tidy(folded(substituted(template, values)))


def substituted(template: str | Formula, values: Mapping[str, Any]) -> Formula:
    """The same, with nothing cleared away."""
    table = {sympy.Symbol(name): as_formula(value) for name, value in values.items()}
    return nodes.substitute(_parsed(template) if isinstance(template, str) else template, table)


def _tidy(node: Formula) -> Formula:
    """As one would write it: j for k + j - k, and a product of fractions as one cancelled fraction, before any sum."""
    if not node.args:
        return node
    node = node.func(*map(_tidy, node.args))
    if isinstance(node, nodes.Call) and node.name in ("rf", "ff", "factorial") and node.operands[-1] == 1:
        return node.operands[0]
    if isinstance(node, nodes.Product) and node.args[2:] == (1, 0):
        return sympy.S.One
    if isinstance(node, nodes.Plus):
        terms: list[Formula] = []
        for term in _terms(node):
            if not term.has(nodes.Call, nodes.Over, nodes.Power, nodes.Binder, sympy.oo) and nodes.minus(term) in terms:
                terms.remove(nodes.minus(term))
            else:
                terms.append(term)
        return folded(nodes.plus(*terms))
    if isinstance(node, nodes.Times):
        factors = [part for factor in node.args for part in _factors(factor)]
        plain = [factor for factor in factors if not factor.has(nodes.Binder)]
        above = [part for f in plain for part in _factors(f.numerator if isinstance(f, nodes.Over) else f)]
        below = [part for f in plain if isinstance(f, nodes.Over) for part in _factors(f.denominator)]
        top, bottom = Counter(above) - Counter(below), Counter(below) - Counter(above)
        head = [nodes.Over(_product(top), _product(bottom))] if bottom else _factors(_product(top))
        return nodes.times(*head, *(factor for factor in factors if factor.has(nodes.Binder)))
    return node


def _terms(node: Formula) -> list[Formula]:
    if isinstance(node, nodes.Minus):
        return [nodes.minus(term) for term in _terms(node.operand)]
    return [term for part in node.args for term in _terms(part)] if isinstance(node, nodes.Plus) else [node]


def _product(powers: Counter[Formula]) -> Formula:
    ordered = sorted(powers.items(), key=lambda pair: not pair[0].is_Atom)
    return nodes.times(*(nodes.Power(f, count) if count > 1 and f != 1 else f for f, count in ordered))


def _factors(node: Formula) -> tuple[Formula, ...]:
    return tuple(node.args) if isinstance(node, nodes.Times) else (node,)
