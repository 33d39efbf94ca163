"""What to try on a goal, and in which order."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

import sympy

from finetti.symbolic.claims.domain import counts
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.linear import weights
from finetti.symbolic.formula.nodes import Formula, body_at
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.ratio import Stuck
from finetti.symbolic.proof.steps import (
    Cases,
    Coefficients,
    DifferentialEquation,
    Inside,
    Residues,
    Rewrite,
    Step,
    Widen,
)
from finetti.symbolic.proof.terms import NoValue
from finetti.symbolic.search import recurrences, reshaping
from finetti.symbolic.search.closed_forms import ClosedForms, lower_bounds
from finetti.symbolic.search.elimination import Eliminator
from finetti.symbolic.search.induction import Inductions
from finetti.symbolic.search.lookups import lookups
from finetti.symbolic.search.parts import Plan, exposed, hypers, is_hard, new_variable, open_ranges
from finetti.symbolic.search.sketch import Sketch
from finetti.symbolic.search.writer import size


class Tactics(Eliminator):
    def __init__(self, goals: Callable[[Step, Goal], list[Goal]], provable: Callable[[Goal], object]) -> None:
        super().__init__(goals, provable)
        self.closed, self.inductions = ClosedForms(self), Inductions(self.groups)
        # If the goal that one of these leaves fails, so does this one.
        self.final = [reshaping.tidying, reshaping.few, lookups]
        self.in_order = [
            *self.final,
            self.inside,
            self.eliminate,
            self.differential_equation,
            self.coefficients,
            self.isolate,
            reshaping.summations,
            self.inductions.induct,
            reshaping.swap,
            reshaping.changes,
        ]

    def apply_to(self, goal: Goal) -> bool:
        return is_hard(goal.difference) or any(
            call.name in recurrences.TRIANGLES for call in goal.difference.atoms(nodes.Call)
        )

    def prepare(self, goal: Goal) -> None:
        """Ask for the splits that set the edges of the domain and the poles of the claim apart."""
        if goal.stage in ("claim", "thin"):
            facts = goal.normal_form()
            for fact in goal.closed_conditions():
                with suppress(Stuck, NoValue):
                    if isinstance(fact, nodes.Compare) and fact.relation != "=":
                        excess = facts.rational(fact.left) - facts.rational(fact.right)
                        if not facts.has_unknown(excess):
                            facts.sign(excess)
            with suppress(Stuck, NoValue):
                goal.inner(goal.difference).normal_form().settled(goal.difference)

    def recast(self, goal: Goal) -> Iterator[Plan]:
        """Integer symbols that are better taken by their remainder, or as real numbers."""
        rounded = [c.operands[0] for c in exposed(goal.difference, nodes.Call) if c.name in ("floor", "ceiling")]
        rounded += [a for c in hypers(goal.difference) for a in c.operands[0] if a.free_symbols <= goal.integers]
        for x in (*rounded, *(fact.element for fact in goal.domain.facts() if isinstance(fact, nodes.Member))):
            for n in sorted(x.free_symbols & goal.integers, key=str) if x.has(nodes.Over) else ():
                facts = goal.normal_form()
                if (slope := facts.rational(x).derivative(facts.symbols.index(n)).constant) and slope.q > 1:
                    yield (Residues(n, sympy.Integer(int(slope.q))),)
                    return
        for n in sorted(goal.integers, key=str) if goal.stage == "claim" and is_hard(goal.difference) else ():
            if not counts(n, goal.difference) and next(lower_bounds(goal, n), None) is None:
                yield (Widen(n),)
                return

    def signs(self, goal: Goal) -> Iterator[Plan]:
        """Cases that may settle an inequality: the sign of a factor, or which of two symbols is the larger."""
        facts = goal.normal_form()
        if goal.relation != "=" and (ratio := facts.settled(goal.difference).rational) and not facts.has_unknown(ratio):
            symbols = [facts.generator(i) for i in sorted(facts.inputs(ratio))]
            splits = [p for p, m in ratio.factors()[1] if p.top.total_degree() == 1]
            splits += [a - b for a, b in combinations(symbols, 2) if len(symbols) <= 3]
            for split in [split for split in splits if facts.region.signs(split) >= {-1, 1}][:1]:
                yield (Cases(facts.formula(split)),)

    def inside(self, goal: Goal) -> Iterator[Plan]:
        """Closed forms for the sums and integrals within another."""
        for node in exposed(goal.difference, nodes.Binder):
            with suppress(Stuck, NoValue):
                if exposed(node.body, nodes.Sum, nodes.Integral) and (step := self._closed_inside(goal, node)):
                    yield (step,)
                    return

    def _closed_inside(self, goal: Goal, node: Formula) -> Inside | None:
        variable = node.variable if isinstance(node, nodes.Derivative) else new_variable(goal, node.variable.name)
        step = Inside(node, variable, body := body_at(node, variable))
        scope = step.range(goal, body)
        inner = [part for part in exposed(body, nodes.Sum, nodes.Integral) if not nodes.families(part)]
        values = {part: self.closed.of(replace(scope, difference=part)) for part in inner}
        if closed := {part: value for part, value in values.items() if value is not None and not is_hard(value)}:
            return replace(step, body=nodes.replaced(body, closed))
        deeper = next(self.inside(scope), None)
        return replace(step, body=self.goals(deeper[0], scope)[-1].difference) if deeper else None

    def isolate(self, goal: Goal) -> Iterator[Plan]:
        """Where the goal is not an equation that is linear in its sums, one of them is rewritten by itself."""
        parts = open_ranges(goal)
        if not parts or (
            goal.relation == "=" and weights(goal.difference, parts) and (goal.stage == "inner" or self._regular(goal))
        ):
            return
        # Among mere numbers a linear relation is soon tried, and a closed form is long sought where there is none.
        if early := goal.relation == "=" and not goal.symbols and len(parts) > 1:
            yield from self._solved_for(goal, parts)
        for part in parts:
            if (value := self.closed.of(goal.inner(part))) is not None:
                yield (Rewrite(part, value),)
                return
        if goal.relation == "=" and not early:
            yield from self._solved_for(goal, parts)

    def _regular(self, goal: Goal) -> bool:
        try:
            goal.whole().normal_form().settled(goal.difference)
        except (Stuck, NoValue):
            return False
        return True

    def _solved_for(self, goal: Goal, parts: list[Formula]) -> Iterator[Plan]:
        """A factor of the numerator may be linear in the sums."""
        names = {part: sympy.Symbol(f"sum {i}") for i, part in enumerate(parts)}
        sketch = Sketch(replace(goal, difference=nodes.replaced(goal.difference, names)))
        form = sketch.settled(nodes.replaced(goal.difference, names))
        places = {sketch.symbols.index(name): part for part, name in names.items()}
        ratio = sum((sketch.monomial(c, powers) for powers, c in form.top.items()), sketch.one * 0)
        for factor, _ in ratio.numerator.factors()[1]:
            held = sorted(factor.generators & places.keys())
            if held and not any(factor.derivative(i).generators & places.keys() for i in held):
                for i in sorted(held, key=lambda i: len(factor.derivative(i).top))[:1]:
                    value = sketch.written(sketch.form(sketch.generator(i) - factor / factor.derivative(i)))
                    value = nodes.substitute(value, {name: part for part, name in names.items()})
                    if goal.difference != nodes.Plus(places[i], nodes.Minus(value)):
                        yield (Rewrite(places[i], value),)

    def _variables(self, goal: Goal, parts: list[Formula]) -> list[Formula]:
        """The real symbols in them, first those that the goal holds least often."""
        counts = Counter(nodes.walk(goal.difference))
        return sorted(sympy.Tuple(*parts).free_symbols & goal.reals, key=lambda x: (counts[x], x.name))

    def differential_equation(self, goal: Goal) -> Iterator[Plan]:
        functions = [call for call in goal.difference.atoms(nodes.Call) if call.name == "hyper"]
        if goal.relation == "=" and not goal.difference.has(nodes.Sum, nodes.Integral):
            for x in self._variables(goal, sorted((call.operands[2] for call in functions), key=size)):
                with suppress(Stuck, NoValue):
                    if coefficients := recurrences.differential_equation(goal.whole(), x):
                        yield (DifferentialEquation(x, coefficients),)

    def coefficients(self, goal: Goal) -> Iterator[Plan]:
        parts = [n for n in nodes.walk(goal.difference) if isinstance(n, nodes.Sum) and n.upper == sympy.oo]
        parts += [n.operands[2] for n in nodes.walk(goal.difference) if isinstance(n, nodes.Call) and n.name == "hyper"]
        bases = [p.base for part in parts for p in nodes.walk(part) if isinstance(p, nodes.Power)]
        for x in self._variables(goal, [*(part for part in parts if not isinstance(part, nodes.Sum)), *bases]):
            yield (Coefficients(x, nodes.fresh("m", goal.symbols | goal.difference.atoms(sympy.Symbol))),)
