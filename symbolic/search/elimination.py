"""Steps that take a group of sums or integrals out of a goal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula, body_at, shifted
from finetti.symbolic.proof import ranges
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.normal_form import FAILURES
from finetti.symbolic.proof.ratio import Stuck
from finetti.symbolic.proof.steps import Antiderivative, Cite, Step, Telescope
from finetti.symbolic.proof.terms import NoValue
from finetti.symbolic.search import matching
from finetti.symbolic.search.parts import (
    Group,
    Plan,
    as_group,
    groups,
)
from finetti.symbolic.search.sketch import Sketch, Space
from finetti.symbolic.search.telescoping import telescoper
from finetti.symbolic.search.writer import Writer

_MAX_NARROWINGS = 8
_MARGINS = ((0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (2, 0), (2, 2), (0, 4), (4, 4))


def _primitive(group: Group) -> tuple[list[Cite], Formula] | None:
    """The facts to take away so that the terms telescope, and the antidifference or antiderivative of what is left."""
    space, x = group.space(), group.variable
    sketch = space.sketch
    cites: list[Cite] = []
    found = telescoper(space, terms := space.vectors([group.term]), incomplete=group.upper != sympy.oo)
    if not found and not (group.discrete and group.upper != sympy.oo):
        if group.discrete:
            cites = [*matching.series(space, terms[0], int(sketch.rational(group.lower).offset.p))]
        else:
            by_parts = {other: c for e, c in terms[0].items() for other in space.step(e) if other.powers != e.powers}
            cites = [*matching.integrals(space, by_parts | terms[0], group.lower, group.upper)]
        cites = list(dict.fromkeys(cites))
        formulas = [group.term, *(body_at(cite.sides()[0], x) for cite in cites)]
        space = Space(sketch, x)
        found = telescoper(space, space.vectors(formulas)) if cites else None
    if not found:
        return None
    used = [
        replace(c, multiplier=sketch.written(sketch.form(-w))) for c, w in zip(cites, found[0][1:], strict=True) if w
    ]
    return used, sketch.written(space.form(found[1]))


def _plan(group: Group, cites: Sequence[Cite], G: Formula) -> Plan:
    weighted = [*group.parts, *((cite.multiplier, cite.sides()[0]) for cite in cites)]
    parts, x = tuple(dict.fromkeys(node for _, node in weighted)), group.variable
    if not group.discrete:
        return (*cites, Antiderivative(parts, x, G))
    lower = as_group(group.goal, Sketch(group.goal), weighted).lower
    if group.upper == sympy.oo and G != 0:
        facts = Writer([group.goal.difference, G], group.goal.domain, group.goal.tick)
        G = nodes.difference(G, facts.written(ranges.last_term(facts, nodes.Sum(G, x, lower, sympy.oo))))
    return (*cites, Telescope(parts, x, lower, group.upper, G))


def _shortened(step: Telescope, below: int, above: int) -> Telescope:
    upper = step.upper if step.upper == sympy.oo else shifted(step.upper, -above)
    return replace(step, lower=shifted(step.lower, int(below)), upper=upper)


class Eliminator:
    """`goals` applies a step, and `provable` searches for the proof of a lemma."""

    def __init__(self, goals: Callable[[Step, Goal], list[Goal]], provable: Callable[[Goal], object]) -> None:
        self.goals, self.provable = goals, provable
        self.groups = cache(groups)
        self._primitives: dict[object, tuple[list[Cite], Formula] | None] = {}

    def eliminate(self, goal: Goal) -> Iterator[Plan]:
        if goal.relation == "=":
            for group in self.groups(goal):
                if plan := self._elimination(group):
                    yield plan
                    return

    def _elimination(self, group: Group) -> Plan | None:
        key = (group.parts, frozenset(group.goal.reals))
        if key not in self._primitives:
            self._primitives[key] = None
            with suppress(*FAILURES):
                self._primitives[key] = _primitive(group)
        if found := self._primitives[key]:
            with suppress(Stuck, NoValue):
                *cites, step = _plan(group, *found)
                if before := self.after(group.goal, tuple(cites)):
                    return next(((*cites, last) for last in self._narrowed(before, step)), None)
        return None

    def _narrowed(self, goal: Goal, step: Step) -> Iterator[Step]:
        """A sum on a range short enough for the certificate, which may have a pole or be wrong near an end."""
        if not isinstance(step, Telescope):
            yield from [step] * bool(self.after(goal, (step,)) and self.provable(self.goals(step, goal)[0]))
            return
        shorter = (_shortened(step, *margins) for margins in _MARGINS)
        last = next((other for other in shorter if self.after(goal, (other,))), None)
        for _ in range(_MAX_NARROWINGS):
            if not (last and self.after(goal, (last,))):
                return
            if self.provable(lemma := self.goals(last, goal)[0]):
                yield last
            wrong = [
                end != sympy.oo and not self.provable(lemma.at({last.variable: end}))
                for end in (last.lower, last.upper)
            ]
            last = _shortened(last, *wrong) if any(wrong) else None

    def after(self, goal: Goal, plan: Plan) -> Goal | None:
        try:
            for step in plan:
                goal = self.goals(step, goal)[-1]
        except (Stuck, NoValue):
            return None
        return goal
