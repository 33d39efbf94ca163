"""A claim: two sides as the author wrote them, a relation and a domain."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import sympy

from finetti.symbolic.claims.domain import Domain, as_conditions, assumptions, domain_for
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_values
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import is_latex, parse_statement
from finetti.symbolic.formula.text import text


class Relation(StrEnum):
    """How the sides of a claim are related. The checker picks its method by this."""

    EQUAL = "="
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="
    ASYMPTOTIC = "=O"  # written with =; the right side holds the order of the remainder
    IN_LAW = "=d"  # its sides only name random variables, so it comes with its verdict


@dataclass(frozen=True, repr=False)
class Claim:
    """Immutable, and unchanged by substitution and pickling. Build one with `claim`."""

    lhs: Formula
    relation: Relation
    rhs: Formula
    domain: Domain
    label: str = ""
    source: str = ""

    @property
    def statement(self) -> Formula:
        return nodes.Compare(self.relation.removesuffix("O"), self.lhs, self.rhs)

    def subs(self, values: Mapping[Any, Any]) -> "Claim":
        """The special case with these values, in the sides and in the domain."""
        table = as_values(values)
        lhs, rhs, *conditions = (nodes.substitute(f, table) for f in (self.lhs, self.rhs, *self.domain.conditions))
        conditions += [condition for value in dict(values).values() for condition in assumptions(value)]
        _remainder(nodes.Compare(self.statement.relation, lhs, rhs))
        return replace(self, lhs=lhs, rhs=rhs, domain=domain_for((lhs, rhs), conditions))

    def spelled_out(self) -> "Claim":
        """Without the symbols that its domain defines through a family, as in `N = Sum(n[i], (i, 1, k))`."""
        for fact in self.domain.facts():
            for name, value in (
                (fact.args[1:], fact.args[:0:-1]) if isinstance(fact, nodes.Compare) and fact.relation == "=" else ()
            ):
                if name.is_Symbol and nodes.families(value) and name not in value.free_symbols:
                    others = Domain(tuple(other for other in self.domain.facts() if other != fact))
                    return replace(self, domain=others).subs({name: value}).spelled_out()
        return self

    def __str__(self) -> str:
        return text(self.statement)

    def __repr__(self) -> str:
        return f"Claim({self}{f' given {self.domain}' if self.domain.conditions else ''})"

    def _repr_latex_(self) -> str:
        from finetti.symbolic.latex.display import Typesetter

        return f"$\\displaystyle {Typesetter().claim(self)}$"


def claim(statement: Any, given: Any = (), *, label: str = "", source: str = "") -> Claim:
    """A claim from text such as `"rf(x, 2) = x*(x + 1)"`, a SymPy relation, or a pair of sides that are equal.

    A pair is the safe way to give SymPy objects, since `sympy.Eq` decides some equations by itself.
    """
    conditions = as_conditions(given)
    if isinstance(statement, str) and any(
        item is sympy.true for item in (given if isinstance(given, list | tuple) else [given])
    ):
        raise BadInput("SymPy turned a condition into True, so it is lost; give that condition as text")
    if isinstance(statement, str) and is_latex(statement):
        from finetti.symbolic.manuscript.single import latex_claims

        statement, *others = latex_claims(statement, conditions)
        if others:
            raise BadInput("a claim has one relation; check each link of a chain by itself")
        conditions = ()
    if isinstance(statement, Claim):
        if statement.relation is Relation.IN_LAW:
            raise BadInput("an equality in law is tested on draws, by in_law")
        conditions = statement.domain.stated + conditions
        label, source = label or statement.label, source or statement.source
        statement = statement.statement
    if isinstance(statement, tuple | list) and len(statement) == 2:
        statement = nodes.Compare("=", *(s if isinstance(s, sympy.Basic) else as_formula(s) for s in statement))
    elif isinstance(statement, sympy.logic.boolalg.BooleanAtom):
        raise BadInput(f"SymPy turned the claim into {statement}; pass its two sides as a pair, (lhs, rhs)")
    relation = parse_statement(statement) if isinstance(statement, str) else as_formula(statement)
    if isinstance(relation, nodes.All):
        raise BadInput("a claim has one relation; check each link of a chain by itself")
    if not isinstance(relation, nodes.Compare):
        raise BadInput(f"{text(relation)} claims nothing; write two sides, as in LHS = RHS or LHS <= RHS")
    if relation.relation == "!=":
        raise BadInput("a claim relates its sides by =, <, <=, > or >=, not by !=; write factorial(n) for n!")
    sides = (relation.left, relation.right)
    domain = domain_for(sides, (*assumptions(statement), *conditions))
    if any(isinstance(side, nodes.Condition) or not isinstance(side, sympy.Expr) for side in sides):
        raise BadInput("each side of a claim must be a formula with a value")
    for node in relation.atoms(nodes.Derivative):
        if node.point in domain.integers() and isinstance(node.body, nodes.Derivative):
            raise BadInput(f"a derivative is taken in the integer {node.point}; for an order, write (x, {node.point})")
    refuse_mixed_families(*sides, *domain.conditions)
    if (order := _remainder(relation)) and order.variable in domain.integers() and not nodes.is_infinite(order.point):
        raise BadInput(
            f"the integer {order.variable} cannot tend to {order.point}; write O(..., ({order.variable}, oo))"
        )
    kind = Relation.ASYMPTOTIC if order else Relation(relation.relation)
    return Claim(sides[0], kind, sides[1], domain, str(label), str(source))


def _remainder(relation: Formula) -> Formula | None:
    """The O or o of an expansion."""
    if not (found := [node for node in nodes.walk(relation) if isinstance(node, nodes.Order)]):
        return None
    order = found[0]
    if found[1:] or relation.relation != "=" or order not in nodes.exposed(relation.right):
        raise BadInput(
            "O(...) belongs in a claim to check: an equation with one O or o, on the right and outside any sum"
        )
    sides = sympy.Tuple(relation.left, nodes.replaced(relation.right, {order: order.size}))
    if order.variable not in sides.free_symbols - nodes.families(sides) or order.variable in order.point.free_symbols:
        raise BadInput(
            f"the expansion is in {order.variable}, which is no free symbol of it; write O(size, (x, point))"
        )
    return order


def refuse_mixed_families(*formulas: Formula) -> None:
    """A name is either a symbol or a family."""
    whole = sympy.Tuple(*formulas)
    indexed = [node.family for node in nodes.walk(whole) if isinstance(node, nodes.Entry)]
    for family in set(indexed):
        if sum(node == family for node in nodes.walk(whole)) > indexed.count(family):
            raise BadInput(f"{family} is used both with an index and without one; rename one of them")
