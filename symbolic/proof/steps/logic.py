"""Steps that work on any formula: the normal form, cases, lemmas and facts."""

from dataclasses import dataclass, replace

import sympy

from finetti.symbolic.claims.domain import Domain, counts
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.derivative import by_rules
from finetti.symbolic.formula.nodes import Formula, body_at, difference, times
from finetti.symbolic.proof import ranges, table
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.normal_form import NormalForm
from finetti.symbolic.proof.steps.base import Pairs, Step, require, same_end
from finetti.symbolic.proof.terms import NoValue


@dataclass(frozen=True)
class Settle(Step):
    """The normal form is 0, or has the sign that is claimed."""

    reflect: bool = False

    def goals(self, goal: Goal) -> list[Goal]:
        require(self.settles(goal, goal.normal_form()), "the normal form does not settle it")
        return []

    def settles(self, goal: Goal, facts: NormalForm) -> bool:
        facts.reflect = bool(self.reflect)
        if facts.region.is_empty():
            return True
        try:
            form = facts.settled(goal.difference)
        except NoValue:
            return goal.stage == "thin"
        if not form or (goal.relation == "=" and not goal.equations):
            return not form and "=" in goal.relation
        return facts.signs(form) <= nodes.RELATIONS[goal.relation]


@dataclass(frozen=True)
class Cases(Step):
    """One goal for each sign of a polynomial; or one for where it stands in a relation to 0, and one for where not."""

    split: Formula
    relation: str = ""

    @property
    def relations(self) -> tuple[str, ...]:
        return {">=": ("<", ">="), "<=": ("<=", ">")}.get(self.relation, ("<", "=", ">"))

    def goals(self, goal: Goal) -> list[Goal]:
        require(goal.can_split(self.split), "the domain cannot be split there")
        require(not (self.relation and self.split.free_symbols & goal.reals), "a case would not be open")
        return goal.cases(self.split, self.relations)


@dataclass(frozen=True)
class Rewrite(Step):
    """A part is shown to equal something else, which then takes its place."""

    old: Formula
    new: Formula

    def goals(self, goal: Goal) -> list[Goal]:
        goal.known(self.new)
        return [goal.inner(nodes.Plus(self.old, nodes.Minus(self.new))), goal.rewritten(self.old, self.new)]


@dataclass(frozen=True)
class Inside(Step):
    """The same for the body of a sum, an integral, a derivative or a limit at infinity."""

    node: Formula
    variable: Formula
    body: Formula

    def range(self, goal: Goal, formula: Formula) -> Goal:
        node = self.node
        if isinstance(node, nodes.Derivative):
            require(node.point == node.variable == self.variable and node.point in goal.reals, "it is at no symbol")
            return goal.inner(formula)
        if isinstance(node, nodes.Limit) and node.point == sympy.oo:
            return goal.within(formula, self.variable, sympy.Integer(10), sympy.oo, counts(node.variable, node.body))
        require(isinstance(node, nodes.Ranged), "the step needs a range")
        if isinstance(node, nodes.Integral):
            require(ranges.direction(goal.whole().normal_form(), node.lower, node.upper) > 0, "the ends are reversed")
        return goal.within(formula, self.variable, node.lower, node.upper, not isinstance(node, nodes.Integral))

    def goals(self, goal: Goal) -> list[Goal]:
        require(isinstance(self.node, nodes.Binder), "the step needs a body")
        lemma = self.range(goal, nodes.Plus(body_at(self.node, self.variable), nodes.Minus(self.body)))
        goal.known(new := self.node.func(self.body, self.variable, *self.node.args[2:]))
        require(
            counts(new.variable, new.body) <= counts(self.node.variable, self.node.body)
            or not isinstance(new, nodes.Limit),
            "the limit would be over the integers only",
        )
        return [lemma, goal.rewritten(self.node, new)]


@dataclass(frozen=True)
class Cite(Step):
    """A multiple of a fact of the table is taken away. An integral may first be differentiated in its parameters."""

    name: str
    values: Pairs
    multiplier: Formula = sympy.S.One
    derivatives: tuple[Formula, ...] = ()

    def sides(self) -> tuple[Formula, Formula]:
        fact = table.fact(self.name)
        require(dict(self.values).keys() == fact.statement.free_symbols, "a fact needs a value for each symbol")
        left, right = fact.lhs, fact.rhs
        for symbol in self.derivatives:
            require(isinstance(left, nodes.Integral) and symbol in map(sympy.Symbol, "abc"), "it is no parameter")
            body, right = (by_rules(nodes.Derivative(side, symbol, 1, symbol)) for side in (left.body, right))
            require(body is not None and right is not None, "the derivative is not known")
            left = nodes.Integral(body, *left.args[1:])
        return nodes.substitute(left, dict(self.values)), nodes.substitute(right, dict(self.values))

    def goals(self, goal: Goal) -> list[Goal]:
        goal.known(self.multiplier, *dict(self.values).values())
        require(self.name not in table.TRANSFORMS, "the fact is one to look up")
        left, right = self.sides()
        facts = goal.whole().normal_form()
        for condition in table.fact(self.name).domain.facts():
            require(facts.holds(nodes.substitute(condition, dict(self.values))), "a condition of a fact fails")
        cited = times(self.multiplier, nodes.Plus(left, nodes.Minus(right)))
        facts.with_value(cited)
        return [goal.inner(difference(goal.difference, cited))]


@dataclass(frozen=True)
class Lookup(Step):
    """An integral or a series is, term by term, a multiple of one that the table knows to converge."""

    node: Formula
    variable: Formula
    name: str
    values: Pairs
    multiplier: Formula = sympy.S.One

    def sides(self) -> tuple[Formula, Formula]:
        return Cite(self.name, self.values).sides()

    def goals(self, goal: Goal) -> list[Goal]:
        require(self.name in table.TRANSFORMS, "the fact is not known to converge")
        values, (left, right), node = dict(self.values), self.sides(), self.node
        goal.known(self.multiplier, *values.values())
        facts = goal.everywhere()
        require(type(node) is type(left), "an integral and a series are mixed")
        require(same_end(facts, node.lower, left.lower) and same_end(facts, node.upper, left.upper), "the ends differ")
        for value in values.values():
            facts.with_value(value)
        for condition in table.fact(self.name).domain.facts():
            require(facts.holds(nodes.substitute(condition, values)), "a condition of a fact fails")
        facts.with_value(new := times(self.multiplier, right))
        ours, known = body_at(node, self.variable), times(self.multiplier, body_at(left, self.variable))
        gap = sympy.S.Zero if ours == known else nodes.Plus(ours, nodes.Minus(known))
        lemma = goal.within(gap, self.variable, node.lower, node.upper, isinstance(node, nodes.Sum))
        return [lemma, goal.rewritten(node, new)]


@dataclass(frozen=True)
class Residues(Step):
    """One goal for each remainder r of an integer symbol, which becomes `modulus` times itself, plus r."""

    symbol: Formula
    modulus: Formula

    def goals(self, goal: Goal) -> list[Goal]:
        require(self.symbol in goal.integers and self.modulus in range(1, 13), "the symbol is not an integer")
        values = (nodes.plus(times(self.modulus, self.symbol), sympy.Integer(r)) for r in range(self.modulus))
        cases = (replace(goal, hypothesis=None).at({self.symbol: value}) for value in values)
        return [case.given(nodes.Member(self.symbol, "Integers")) for case in cases]


@dataclass(frozen=True)
class Widen(Step):
    """The claim holds even if an integer symbol is any real number."""

    symbol: Formula

    def goals(self, goal: Goal) -> list[Goal]:
        require(goal.stage == "claim" and not counts(self.symbol, goal.difference), "the symbol must be an integer")
        kept = (f for f in goal.domain.facts() if not (isinstance(f, nodes.Member) and f.element == self.symbol))
        return [replace(goal, domain=Domain(tuple(kept)))]
