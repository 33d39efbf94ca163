"""The parameters of a partition model, and the conditions on them."""

from collections.abc import Iterable, Sequence
from typing import Any

import sympy

from finetti.symbolic.claims.domain import Domain, as_conditions, assumptions
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.fold import folded
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import substituted
from finetti.symbolic.partitions.sizes import N, j, k, n
from finetti.symbolic.proof.goal import is_empty


class Parameters:
    """Values for the names in a model's templates, and the conditions that are left on them."""

    def __init__(self, conditions: str, **named: Any) -> None:
        self.values = {name: real_value(name, value) for name, value in named.items()}
        require_parameters(self.values.values())
        given = [self(condition) for condition in as_conditions(conditions)]
        given += [condition for value in named.values() for condition in assumptions(value)]
        self.given = [condition for condition in given if condition.free_symbols]
        if is_impossible(given):
            raise BadInput(f"the parameters must satisfy {conditions}")

    def __call__(self, template: str | Formula) -> Formula:
        return folded(substituted(template, self.values))


def real_value(name: str, value: Any) -> Formula:
    """A parameter as a formula, unless it is plainly no finite real number."""
    formula = as_formula(value)
    is_value = isinstance(formula, sympy.Expr) and not isinstance(formula, nodes.Condition)
    if is_value and (formula.has(nodes.Binder) or not formula.has(sympy.oo)):
        number = formula if formula.free_symbols else as_sympy(formula)
        if number.free_symbols or (number.is_real is not False and number is not sympy.nan):
            return formula
    raise BadInput(f"{name} is a number or a formula with a finite real value, and {value} is neither")


def _is_false(condition: Formula) -> bool:
    try:
        return bool(not condition.free_symbols and as_sympy(condition) == sympy.false)
    except TypeError:  # SymPy does not order what is not real
        return True


def is_negative(value: Any) -> bool:
    return bool(as_sympy(as_formula(value)).is_negative or getattr(value, "is_negative", False))


def is_impossible(conditions: Sequence[Formula]) -> bool:
    return is_empty(Domain(tuple(conditions)), lambda: None) or any(map(_is_false, conditions))


def require_parameters(values: Iterable[Formula]) -> None:
    if any(value.free_symbols & {n, k, N, j} for value in values):
        raise BadInput("n, k, N and j stand for the partition, so a parameter needs another name")


def own_symbols(*things: Any) -> dict[Formula, Formula]:
    """The caller's SymPy symbols by our plain ones. SymPy tells them apart if they have assumptions."""
    found: dict[Formula, Formula] = {}
    for thing in things:
        if isinstance(thing, sympy.Basic):
            found |= {as_formula(s): s for s in thing.free_symbols if s.is_Symbol and as_formula(s) not in (n, k, N, j)}
        else:
            found |= own_symbols(*thing) if isinstance(thing, list) else getattr(thing, "own_symbols", {})
    return {plain: symbol for plain, symbol in found.items() if plain != symbol}
