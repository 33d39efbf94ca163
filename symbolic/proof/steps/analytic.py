"""Steps for functions that are analytic from 0 up to a variable."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula, plus, times
from finetti.symbolic.proof import ranges
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.normal_form import NormalForm
from finetti.symbolic.proof.power_series import PowerSeries
from finetti.symbolic.proof.ratio import Ratio
from finetti.symbolic.proof.steps.base import Step, require


@dataclass(frozen=True)
class Coefficients(Step):
    """The goal is analytic from 0 up to the variable, and each coefficient of its power series is 0."""

    variable: Formula
    index: Formula

    def goals(self, goal: Goal) -> list[Goal]:
        goal = goal.whole()
        require(self.variable in goal.reals, "the variable is not real")
        series = PowerSeries(
            goal.normal_form(), self.variable, {*goal.difference.atoms(sympy.Symbol), *goal.symbols, self.index}
        )
        coefficient = series.coefficient(goal.difference, self.index)
        return [goal.within(coefficient, self.index, ranges.MINUS_INFINITY, sympy.oo, True)]


@dataclass(frozen=True)
class DifferentialEquation(Step):
    """The goal solves a linear equation, and starts at 0 with a power of the variable that no solution but 0 has."""

    variable: Formula
    coefficients: tuple[Formula, ...]  # of the goal, of its derivative, and so on

    def goals(self, goal: Goal) -> list[Goal]:
        goal, x = goal.whole(), self.variable
        goal.known(*self.coefficients)
        require(
            x in goal.reals and not any(isinstance(n, nodes.Ranged) for n in nodes.walk(goal.difference)),
            "it is no function",
        )
        facts = goal.normal_form()
        side = facts.sign(facts.rational(x))
        require(side, "the variable is 0")
        # On the segment, x itself is only the far end.
        segment = nodes.Integral(goal.difference, x, *(0, x)[::side])
        ranges.smooth(facts, segment)
        facts.with_value(goal.difference)
        indicial = self._indicial(facts)
        with ranges.approaching(facts, segment, sympy.S.Zero, side) as (form, asymptotics):
            starts = asymptotics.exponents(form)
        with facts.bound(segment, True) as (_, m):
            facts.region.assume(facts.generator(m), {0, 1})
            for start in starts:
                value = sum((c * _falling(start + facts.generator(m), i) for i, c in indicial), facts.one * 0)
                require(value, "the equation is empty")
                facts.inverse(facts.form(value))
        terms = (
            times(c, nodes.Derivative(goal.difference, x, i, x) if i else goal.difference)
            for i, c in enumerate(self.coefficients)
        )
        return [goal.inner(plus(*terms))]

    def _indicial(self, facts: NormalForm) -> Sequence[tuple[int, Ratio]]:
        """Each order i and coefficient c with which c x^i D^i makes up the lowest part of the operator."""
        x, terms = facts.symbols.index(self.variable), []
        for i, formula in enumerate(self.coefficients):
            p = facts.rational(formula)
            require(p.bottom.is_one() and not facts.has_unknown(p), "a coefficient is not a polynomial")
            terms += [(power - i, i, c) for power, c in enumerate(p.coefficients(x)) if c]
        return [(i, c) for excess, i, c in terms if excess == min(term[0] for term in terms)]


def _falling(x: Ratio, count: int) -> Ratio:
    return x * _falling(x - 1, count - 1) if count else x * 0 + 1
