"""The names that the game's formulas reserve, and how a formula in them is put together."""

from typing import Any

import sympy

from finetti.symbolic.claims.claim import Claim, claim
from finetti.symbolic.claims.domain import Domain, as_conditions, assumptions
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.fold import folded
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.text import text

RESERVED = k, n, x, z, t, q, i, j, m = sympy.symbols("k n x z t q i j m")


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
