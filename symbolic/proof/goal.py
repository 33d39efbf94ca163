"""What is still to be shown.

A goal starts as the claim: it holds wherever it has a value. Most steps leave *inner* goals, which say more: for all
values of the integer symbols, the formula has a value at almost every point of the domain, and that value is 0. The
domain is then open in the real symbols and is cut up by the integer ones only, so continuity gives every point.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import sympy

from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof.families import EVERY, with_laws
from finetti.symbolic.proof.normal_form import FAILURES, NormalForm
from finetti.symbolic.proof.ratio import Stuck

_JUMPING = ("sign", "floor", "ceiling")


@dataclass(frozen=True)
class Hypothesis:
    """Of an induction: `difference` is 0 wherever `conditions` hold and `variable` is lower than it is now."""

    difference: Formula
    conditions: tuple[Formula, ...]
    variable: Formula
    now: tuple[tuple[Formula, Formula], ...]  # each integer symbol, and what the cases since have made of it


@dataclass(frozen=True)
class Goal:
    """`difference` stands in `relation` to 0. A `thin` goal lies on an equation, and may have no value."""

    difference: Formula
    relation: str
    domain: Domain
    tick: Callable[[], None]
    stage: Literal["claim", "thin", "rewritten", "inner"] = "claim"
    hypothesis: Hypothesis | None = None

    @staticmethod
    def of(claim: Claim, tick: Callable[[], None]) -> "Goal":
        claim = claim.spelled_out()
        domain = Domain(tuple(part for fact in with_laws(claim).facts() for part in _without_abs(fact)))
        return Goal(nodes.Plus(claim.lhs, nodes.Minus(claim.rhs)), claim.relation.value, domain, tick).solved()

    @cached_property
    def symbols(self) -> set[Formula]:
        return set(sympy.Tuple(self.difference, *self.domain.conditions).free_symbols)

    @cached_property
    def _plain(self) -> set[Formula]:
        return self.symbols - nodes.families(sympy.Tuple(self.difference, *self.domain.conditions)) - {EVERY}

    @property
    def integers(self) -> set[Formula]:
        return self._plain & self.domain.integers()

    @cached_property
    def reals(self) -> set[Formula]:
        return self._plain - self.integers

    @property
    def equations(self) -> list[Formula]:
        return [fact for fact in self.domain.facts() if isinstance(fact, nodes.Compare) and fact.relation == "="]

    def normal_form(self, *formulas: Formula) -> NormalForm:
        facts = NormalForm([self.difference, *formulas], self.domain, self.tick)
        facts.strict = self.stage == "inner"
        return facts

    def everywhere(self) -> NormalForm:
        """A normal form that shows a formula to have a value at every point, and not just at almost all."""
        facts = self.inner(self.difference).normal_form()
        facts.swept = frozenset(map(facts.symbols.index, self.reals & set(facts.symbols)))
        return facts

    def known(self, *formulas: Formula) -> None:
        """A step may not bring in a symbol of its own."""
        if not sympy.Tuple(*formulas).free_symbols <= self.symbols:
            raise Stuck("a step uses a symbol that the claim does not have")

    def closed_conditions(self) -> list[Formula]:
        """Those that keep the domain from being open in its real symbols."""
        reals = self.reals

        def is_open(fact: Formula) -> bool:
            jumps = fact.has(nodes.Cases, nodes.Binder) or any(call.name in _JUMPING for call in fact.atoms(nodes.Call))
            return isinstance(fact, nodes.Compare) and fact.relation in ("<", ">", "!=") and not jumps

        return [fact for fact in self.domain.facts() if fact.free_symbols & reals and not is_open(fact)]

    def rewritten(self, old: Formula, new: Formula) -> "Goal":
        if old not in nodes.exposed(self.difference):
            raise Stuck("a step rewrites what is not there")
        stage: Literal["inner", "rewritten"] = "inner" if self.stage == "inner" else "rewritten"
        difference = nodes.replaced(self.difference, {old: new})
        return replace(self, difference=difference, domain=self.inner(difference).domain, stage=stage)

    def inner(self, difference: Formula, *conditions: Formula) -> "Goal":
        closed = self.closed_conditions()
        kept = [fact for fact in self.domain.facts() if fact not in closed]
        return Goal(difference, "=", Domain((*kept, *conditions)), self.tick, "inner")

    def whole(self) -> "Goal":
        """This goal as an inner one."""
        if self.relation != "=":
            raise Stuck("the step proves equations only")
        return self.inner(self.difference)

    def within(self, difference: Formula, variable: Formula, lower: Formula, upper: Formula, integer: bool) -> "Goal":
        """An inner goal for every value of a new variable in a range."""
        if not variable.is_Symbol or variable in self.symbols:
            raise Stuck("the variable of a step is in use")
        ends = ((">", lower), ("<", upper))
        conditions = [nodes.Compare(r + "=" * integer, variable, end) for r, end in ends if not nodes.is_infinite(end)]
        return self.inner(difference, *[nodes.Member(variable, "Integers")] * integer, *conditions)

    def can_split(self, split: Formula) -> bool:
        """The three cases cover the domain only if the split has a value everywhere."""
        plain = (nodes.Plus, nodes.Minus, nodes.Times, sympy.Symbol, sympy.Integer, type(sympy.pi))
        for node in nodes.walk(split):
            by_number = isinstance(node, nodes.Over | nodes.Power) and node.args[1].is_Integer and node.args[1] > 0
            if not (by_number or isinstance(node, plain)):
                return False
        allowed = self.symbols - (set() if self.stage in ("claim", "thin") else self.reals)
        return bool(split.free_symbols) and bool(split.free_symbols <= allowed)

    def cases(self, split: Formula, relations: Iterable[str]) -> list["Goal"]:
        def case(*equation: Formula) -> Goal:
            domain = Domain((*self.domain.conditions, nodes.Compare(*equation)))
            return replace(
                self, domain=domain, stage="thin" if (self.stage, equation[0]) == ("claim", "=") else self.stage
            )

        def pinned(relation: str) -> Goal:
            """Where n >= 0, the case n - 1 < 0 is an equation too."""
            goal, edge = case(relation, split, 0), {"<": -1, ">": 1}.get(relation, 0)
            facts = goal.normal_form()
            is_equation = not facts.region.is_empty() and facts.region.signs(facts.rational(split) - edge) == {0}
            return case("=", split, nodes.number(edge)) if is_equation else goal

        return [pinned(relation).solved() for relation in relations]

    def solved(self) -> "Goal":
        """With each equation of the domain that is linear in a symbol solved for that symbol."""
        for equation in self.equations:
            if value := self._solution(equation):
                others = Domain(tuple(fact for fact in self.domain.facts() if fact != equation))
                return replace(self, domain=others).at(value).solved()
        return self

    def _solution(self, equation: Formula) -> dict[Formula, Formula]:
        facts = NormalForm([], Domain((equation,)), self.tick)
        try:
            excess = facts.rational(equation.left) - facts.rational(equation.right)
        except FAILURES:
            return {}
        if facts.has_unknown(excess) or not excess.bottom.is_one():
            return {}
        slopes = {i: excess.derivative(i).constant for i in excess.generators if i < len(facts.symbols)}
        integers = self.domain.integers()
        if not (usable := [i for i in sorted(slopes) if slopes[i]]):
            return {}
        i = min(usable, key=lambda i: (facts.symbols[i] in integers, abs(slopes[i]) != 1))
        return {facts.symbols[i]: facts.formula(facts.generator(i) - excess / slopes[i])}

    def given(self, *conditions: Formula) -> "Goal":
        return replace(self, domain=Domain((*self.domain.conditions, *conditions)))

    def at(self, value: dict[Formula, Formula]) -> "Goal":
        hypothesis = self.hypothesis and replace(
            self.hypothesis, now=tuple((symbol, nodes.substitute(now, value)) for symbol, now in self.hypothesis.now)
        )
        domain = Domain(tuple(nodes.substitute(fact, value) for fact in self.domain.conditions))
        return replace(self, difference=nodes.substitute(self.difference, value), domain=domain, hypothesis=hypothesis)


def _without_abs(fact: Formula) -> list[Formula]:
    if isinstance(fact, nodes.Compare) and fact.relation[0] in "<>":
        small, large = (fact.left, fact.right) if fact.relation[0] == "<" else (fact.right, fact.left)
        if isinstance(small, nodes.Call) and small.name == "Abs":
            [x] = small.operands
            return [nodes.Compare("<" + fact.relation[1:], side, large) for side in (x, nodes.Minus(x))]
    return [fact]


def is_empty(domain: Domain, tick: Callable[[], None]) -> bool:
    """True only if no point satisfies the conditions; False is no promise that one does."""
    plain = Domain(tuple(fact for fact in domain.facts() if not nodes.families(fact)))
    return Goal(sympy.S.Zero, "=", plain, tick).solved().normal_form().region.is_empty()
