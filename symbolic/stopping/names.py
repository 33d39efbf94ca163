"""The names that the game's formulas reserve, and how a formula in them is put together."""

from collections import Counter
from typing import Any

import sympy

from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.domain import Domain, as_conditions, assumptions
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.fold import folded
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import parse_formula
from finetti.symbolic.formula.text import text

RESERVED = k, n, x, z, t, q, i, j, m = sympy.symbols("k n x z t q i j m")


def fill(template: str | Formula, **values: Any) -> Formula:
    """The template with values for its free symbols."""
    table = {sympy.Symbol(name): as_formula(value) for name, value in values.items()}
    return _tidy(folded(nodes.substitute(parse_formula(template) if isinstance(template, str) else template, table)))


def _tidy(node: Formula) -> Formula:
    """As one would write it: j for k + j - k, and a product of fractions as one cancelled fraction, before any sum."""
    if not node.args:
        return node
    node = node.func(*map(_tidy, node.args))
    if isinstance(node, nodes.Plus):
        terms: list[Formula] = []
        for term in _terms(node):
            if (term.is_Symbol or nodes.minus(term).is_Symbol) and nodes.minus(term) in terms:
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


def reduced(formula: Formula) -> Formula:
    """A rational function in lowest terms, and anything else as it is."""
    powers = formula.atoms(nodes.Power)
    if formula.has(nodes.Call, nodes.Cases, nodes.Binder) or not all(
        p.exponent.is_Integer and p.exponent < 50 for p in powers
    ):
        return formula
    lowest = sympy.factor(as_sympy(formula))
    return formula if lowest.has(sympy.zoo, sympy.nan) else as_formula(lowest)


def sequence(term: Any, index: Formula, given: Any, what: str) -> tuple[Formula, Domain]:
    """A formula in the index, and the conditions on its parameters."""
    formula = as_formula(term)
    if isinstance(formula, nodes.Condition) or not isinstance(formula, sympy.Expr) or nodes.families(formula):
        raise BadInput(f"{what} is a formula in {index}, and {text(formula)} is none")
    if taken := sorted(map(str, formula.free_symbols & set(RESERVED) - {index})):
        raise BadInput(f"{what} is a formula in {index}; the game reserves {taken[0]}, so it cannot be a parameter")
    carried = (condition for condition in assumptions(term) if index not in condition.free_symbols)
    return formula, Domain(tuple(dict.fromkeys((*carried, *as_conditions(given)))))


def stated(relation: str, left: Formula, right: Formula, *given: Any) -> Claim:
    return claim(nodes.Compare(relation, folded(left), folded(right)), given)
