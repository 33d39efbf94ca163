"""Induction: the hypothesis, and its use."""

from dataclasses import dataclass, replace

from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula, minus, plus, shifted, times
from finetti.symbolic.proof.families import EVERY
from finetti.symbolic.proof.goal import Goal, Hypothesis
from finetti.symbolic.proof.ratio import Stuck
from finetti.symbolic.proof.steps.base import Pairs, Step, require

_LEAST = -1000  # an induction starts above this


@dataclass(frozen=True)
class Induct(Step):
    """From here on, the goal may be assumed for all lower values of the variable."""

    variable: Formula

    def goals(self, goal: Goal) -> list[Goal]:
        goal = goal.whole()
        integers = sorted(goal.integers, key=str)
        kept = (f for f in goal.domain.facts() if EVERY in f.free_symbols or not nodes.families(f))
        goal = replace(goal, domain=Domain(tuple(kept)))
        facts = goal.normal_form()
        require(self.variable in integers, "the variable is not an integer")
        require(facts.region.signs(facts.rational(self.variable) - _LEAST) <= {1}, "the variable has no least value")
        now = tuple(zip(integers, integers, strict=True))
        return [replace(goal, hypothesis=Hypothesis(goal.difference, goal.domain.conditions, self.variable, now))]


@dataclass(frozen=True)
class Recall(Step):
    """Multiples of the hypothesis are taken away, each with some integer symbols lowered by a number."""

    terms: tuple[tuple[Formula, Pairs], ...]

    def goals(self, goal: Goal) -> list[Goal]:
        if not (hypothesis := goal.hypothesis):
            raise Stuck("there is no hypothesis")
        facts, earlier = goal.normal_form(), []
        for multiplier, pairs in self.terms:
            goal.known(multiplier)
            steps = dict(pairs)
            require(all(step.is_Integer for step in steps.values()), "a step is not a number")
            require(steps.get(hypothesis.variable, 0) > 0, "the variable is not lowered")
            values = {symbol: shifted(now, -int(steps.get(symbol, 0))) for symbol, now in hypothesis.now}
            for condition in hypothesis.conditions:
                moved = nodes.substitute(condition, values)
                require(not condition.free_symbols & set(steps) or facts.holds(moved), "the hypothesis does not reach")
            earlier.append(minus(times(multiplier, nodes.substitute(hypothesis.difference, values))))
        for multiplier, _ in self.terms:
            facts.with_value(multiplier)  # which it lacks where the leading coefficient of a recurrence vanishes
        return [goal.inner(plus(goal.difference, *earlier))]
