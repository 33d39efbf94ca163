"""The names that the formulas of mass partitions reserve, and their parameters."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from finetti.symbolic.claims.domain import Domain, as_conditions, assumptions
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import substituted
from finetti.symbolic.masses.tidy import tidied
from finetti.symbolic.partitions.parameters import is_impossible, real_value
from finetti.symbolic.shown import Line, Shown, given_lines

RESERVED = b, p, r, t, v, y, z = sympy.symbols("b p r t v y z")


def fill(template: Any, values: Mapping[str, Any]) -> Formula:
    return tidied(substituted(template, values))


def _plain(formula: Formula) -> Formula:
    """A whole number as such, also where it was written 1.0."""
    return formula if formula.free_symbols or not (value := as_sympy(formula)).is_Integer else nodes.number(value)


def _implied(condition: Formula, known: list[Formula]) -> bool:
    """Such as 0 > -alpha, which would only clutter a claim's domain."""
    strict = isinstance(condition, nodes.Compare) and condition.relation == ">"
    return strict and is_impossible([*known, nodes.Compare("<=", condition.left, condition.right)])


def _required(conditions: str, values: Mapping[str, Any], known: Domain) -> list[Formula]:
    """These conditions on the values, unless they contradict what is known."""
    for name, value in values.items():
        real_value(name, value)
    needed = as_conditions(conditions)
    given = [fill(condition, values) for condition in needed]
    given += [condition for value in values.values() for condition in assumptions(value)]
    if is_impossible([*known.conditions, *given]):
        names = {str(symbol) for condition in needed for symbol in condition.free_symbols}
        found = ", ".join(f"{name} = {value}" for name, value in values.items() if name in names and value != name)
        raise BadInput(f"the conditions {conditions.replace(';', ',')} cannot hold with {found}")
    return given


@dataclass(frozen=True, repr=False)
class Law(Shown):
    """A law with formulas. `domain` holds the conditions on its parameters, for use in claims."""

    parameters: tuple[tuple[str, Formula], ...]
    domain: Domain

    def _set(self, conditions: str, known: Domain, **parameters: Any) -> None:
        for name, value in parameters.items():
            if taken := sorted(map(str, as_formula(value).free_symbols & set(RESERVED))):
                raise BadInput(f"{taken[0]} is a variable of the formulas, so {name} needs another name")
        named = tuple((name, _plain(as_formula(value))) for name, value in parameters.items())
        kept = list(known.conditions)
        for condition in _required(conditions, parameters, known):
            if condition.free_symbols and condition not in kept and not _implied(condition, kept):
                kept.append(condition)
        Law.__init__(self, named, Domain(tuple(kept)))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value}' for name, value in self.parameters)})"

    def _shown(self) -> list[Line]:
        return [type(self).__name__, *self.parameters, *given_lines(self.domain.conditions)]

    def _parameter(self, name: str) -> Formula:
        return dict(self.parameters)[name]

    def _formula(self, template: Any, conditions: str, **arguments: Any) -> Formula:
        """The template at these arguments, unless they plainly break the conditions under which it is right."""
        values = dict(self.parameters) | arguments
        _required(conditions, values, self.domain)
        return fill(template, values)
