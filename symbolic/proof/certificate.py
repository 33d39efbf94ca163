"""The checker of proofs. It takes nothing on trust from the search but where to split the domain."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import sympy

from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof.facts import Split
from finetti.symbolic.proof.normal_form import NormalForm
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.terms import NoValue


@dataclass(frozen=True)
class Certificate:
    """Either "the normal form settles it", or a polynomial and a certificate for each of its three signs."""

    split: Formula | None = None
    cases: tuple["Certificate", ...] = ()
    reflect: bool = False  # whether the reflection formula is used

    @property
    def splits(self) -> list[Formula]:
        return [] if self.split is None else [self.split, *(split for case in self.cases for split in case.splits)]


@dataclass(frozen=True)
class Goal:
    """`difference` stands in `relation` to 0. A `thin` goal lies on an equation, and may have no value."""

    difference: Formula
    relation: str
    domain: Domain
    tick: Callable[[], None]
    thin: bool = False

    @staticmethod
    def of(claim: Claim, tick: Callable[[], None]) -> "Goal":
        return Goal(nodes.Plus(claim.lhs, nodes.Minus(claim.rhs)), claim.relation.value, claim.domain, tick).solved()

    def normal_form(self, reflect: bool = False) -> NormalForm:
        return NormalForm([self.difference], self.domain, reflect, self.tick)

    def cases(self, split: Formula) -> list["Goal"]:
        def case(*equation: Formula) -> Goal:
            domain = Domain((*self.domain.conditions, nodes.Compare(*equation)))
            return replace(self, domain=domain, thin=self.thin or equation[0] == "=")

        def strict(relation: str, edge: int) -> Goal:
            """Where n >= 0, the case n - 1 < 0 is an equation too."""
            goal = case(relation, split, 0)
            facts = goal.normal_form()
            pinned = not facts.region.is_empty() and facts.region.signs(facts.rational(split) - edge) == {0}
            return case("=", split, nodes.number(edge)) if pinned else goal

        return [goal.solved() for goal in (strict("<", -1), case("=", split, 0), strict(">", 1))]

    def solved(self) -> "Goal":
        """With each equation of the domain that is linear in a symbol solved for that symbol."""
        equations = [f for f in self.domain.facts() if isinstance(f, nodes.Compare) and f.relation == "="]
        for equation in equations:
            facts = NormalForm([], Domain((equation,)), False, self.tick)
            try:
                excess = facts.rational(equation.left) - facts.rational(equation.right)
            except (Stuck, Split, NoValue):
                continue
            if facts.has_unknown(excess) or not excess.bottom.is_one():
                continue
            slopes = {i: excess.derivative(i).constant for i in excess.generators if i < len(facts.symbols)}
            integers = self.domain.integers()
            usable = [i for i in sorted(slopes) if slopes[i]]
            if usable:
                i = min(usable, key=lambda i: (facts.symbols[i] in integers, abs(slopes[i]) != 1))
                value = {facts.symbols[i]: as_formula(facts.formula(facts.generators[i] - excess / slopes[i]))}
                conditions = (nodes.substitute(fact, value) for fact in self.domain.facts() if fact != equation)
                difference = nodes.substitute(self.difference, value)
                return replace(self, difference=difference, domain=Domain(tuple(conditions))).solved()
        return self

    def is_settled(self, reflect: bool) -> bool:
        """Raises `Split` if a sign is needed first."""
        facts = self.normal_form(reflect)
        if facts.region.is_empty():
            return True
        try:
            form = facts.settled(self.difference)
        except NoValue:
            return self.thin
        except Stuck:
            return False
        ratio = form.single[0] if form.single and not form.single[1] else None
        if ratio is None or facts.has_unknown(ratio) or 0 in facts.region.signs(Ratio(ratio.bottom)):
            return False
        return facts.region.signs(ratio) <= nodes.RELATIONS[self.relation]


def is_empty(domain: Domain, tick: Callable[[], None]) -> bool:
    """True only if no point satisfies the conditions; False is no promise that one does."""
    facts = Goal(sympy.S.Zero, "=", domain, tick).solved().normal_form()
    return facts.region.is_empty()


def accepts(claim: Claim, certificate: Certificate, tick: Callable[[], None] = lambda: None) -> bool:
    """Whether the certificate proves the claim at every point of its domain where both sides have a value."""
    return _accepts(Goal.of(claim, tick), certificate)


def _accepts(goal: Goal, certificate: Certificate) -> bool:
    if certificate.split is None:
        try:
            return goal.is_settled(certificate.reflect)
        except Split:
            return False
    # The three cases cover the domain only if the split has a value everywhere.
    plain = (nodes.Plus, nodes.Minus, nodes.Times, sympy.Symbol, sympy.Integer, type(sympy.pi))
    for node in nodes.walk(certificate.split):
        by_number = isinstance(node, nodes.Over | nodes.Power) and node.args[1].is_Integer and node.args[1] > 0
        if not (by_number or isinstance(node, plain)):
            return False
    return len(certificate.cases) == 3 and all(map(_accepts, goal.cases(certificate.split), certificate.cases))
