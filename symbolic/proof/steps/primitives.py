"""Sums that telescope, and integrals of derivatives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.linear import weights
from finetti.symbolic.formula.nodes import Formula, body_at, minus, plus, shifted, times
from finetti.symbolic.proof import ranges
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.normal_form import NormalForm
from finetti.symbolic.proof.ratio import Stuck
from finetti.symbolic.proof.steps.base import Pairs, Step, require, same_end

_MAX_END_TERMS = 12


def _taken_apart(goal: Goal, facts: NormalForm, parts: Sequence[Formula], kind: type) -> tuple[Pairs, Formula]:
    """The sums or integrals with their weights, and the rest of a goal that is linear in them."""
    goal.known(*parts)
    found = weights(goal.difference, parts)
    if not found or not all(isinstance(node, kind) for node in parts):
        raise Stuck("the goal is not linear in the parts")
    for node in parts:
        facts.with_value(node)  # which shows that it converges
    rest = nodes.replaced(goal.difference, dict.fromkeys(parts, sympy.S.Zero))
    return tuple((weight, node) for node, weight in found.items()), rest


def _weighted(parts: Pairs, point: Formula) -> list[Formula]:
    return [times(weight, body_at(node, point)) for weight, node in parts]


@dataclass(frozen=True)
class Telescope(Step):
    """From `lower` to `upper` the weighted terms add up to G(j + 1) - G(j). The terms outside are written out."""

    parts: tuple[Formula, ...]
    variable: Formula
    lower: Formula
    upper: Formula
    antidifference: Formula

    def goals(self, goal: Goal) -> list[Goal]:
        goal, j, endless = goal.whole(), self.variable, self.upper == sympy.oo
        term = nodes.Sum(self.antidifference, j, self.lower, self.upper if endless else shifted(self.upper, 1))
        goal.known(term)
        facts = goal.normal_form()
        parts, rest = _taken_apart(goal, facts, self.parts, nodes.Sum)
        if not endless:
            count = ranges.whole(facts, self.upper) - ranges.whole(facts, self.lower) + 1
            require(facts.decide(count, {0, 1}), "the range is reversed")
        ends = [times(weight, plus(*self._end_terms(facts, node))) for weight, node in parts]
        ranges.each_term(facts, term)  # the certificate has no pole in the range
        if endless:
            require(not ranges.last_term(facts, term), "the antidifference does not tend to 0")
        last = sympy.S.Zero if endless else body_at(term, term.upper)
        step = plus(*_weighted(parts, j), minus(body_at(term, shifted(j, 1))), self.antidifference)
        remainder = plus(rest, *ends, last, minus(body_at(term, self.lower)))
        return [goal.within(step, j, self.lower, self.upper, True), goal.inner(remainder)]

    def _end_terms(self, facts: NormalForm, node: Formula) -> Iterable[Formula]:
        require((node.upper == sympy.oo) == (self.upper == sympy.oo), "a sum and a series are mixed")
        pairs = [
            (node.lower, shifted(self.lower, -1)),
            *[(shifted(self.upper, 1), node.upper)] * (node.upper != sympy.oo),
        ]
        for first, last in pairs:
            count = (ranges.whole(facts, last) - ranges.whole(facts, first) + 1).constant
            require(count is not None and 0 <= count <= _MAX_END_TERMS, "a sum does not cover the range")
            yield from (body_at(node, shifted(first, i)) for i in range(int(count.p)))


@dataclass(frozen=True)
class Antiderivative(Step):
    """The weighted integrands add up to the derivative of G, which is smooth between the ends."""

    parts: tuple[Formula, ...]
    variable: Formula
    antiderivative: Formula

    def goals(self, goal: Goal) -> list[Goal]:
        goal, t, G = goal.whole(), self.variable, self.antiderivative
        facts = goal.normal_form()
        parts, rest = _taken_apart(goal, facts, self.parts, nodes.Integral)
        lower, upper = self.parts[0].args[2:]
        for _, node in parts:
            require(same_end(facts, node.lower, lower) and same_end(facts, node.upper, upper), "the ends differ")
        require(ranges.direction(facts, lower, upper) > 0, "the ends are reversed")
        goal.known(whole := nodes.Integral(G, t, lower, upper))
        ranges.smooth(facts, whole)
        step = plus(*_weighted(parts, t), minus(G if G == 0 else nodes.Derivative(G, t, 1, t)))
        ends = [nodes.Limit(G, t, upper, "+" if upper == sympy.oo else "-"), nodes.Minus(nodes.Limit(G, t, lower, "+"))]
        return [goal.within(step, t, lower, upper, False), goal.inner(plus(rest, *ends * (G != 0)))]
