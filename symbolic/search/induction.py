"""Which symbol to use induction on, and with which recurrence."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import sympy

from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.normal_form import FAILURES
from finetti.symbolic.proof.steps import (
    Induct,
    Recall,
)
from finetti.symbolic.search import recurrences
from finetti.symbolic.search.parts import Group, Plan, open_ranges


class Inductions:
    def __init__(self, groups: Callable[[Goal], list[Group]]) -> None:
        self.groups = groups
        self._recurrences: dict[object, recurrences.Recurrence | None] = {}
        self._recalled: set[Formula] = set()

    def induct(self, goal: Goal) -> Iterator[Plan]:
        if goal.relation != "=" or (goal.hypothesis and self._intact(goal)):
            return
        if self._recalled & set(open_ranges(goal)):  # these have had their recurrence, and did not telescope
            return
        candidates = recurrences.counters(goal)
        tried = set()
        for order in range(1, recurrences.MAX_ORDER + 1):
            for n in candidates:
                if n not in tried and self._recurrence(goal, n, order):
                    tried.add(n)
                    yield (Induct(n),)
            if tried and order > 1:
                return

    def _recurrence(self, goal: Goal, n: Formula, most: int) -> recurrences.Recurrence | None:
        """The shortest for one group of the goal's sums, or for the goal if it has none."""
        for order in range(1, most + 1):
            if (key := (goal.difference, n, order)) not in self._recurrences:
                self._recurrences[key] = next(self._recurrences_of(goal.whole(), n, order), None)
            if found := self._recurrences[key]:
                return found
        return None

    def _recurrences_of(self, goal: Goal, n: Formula, order: int) -> Iterator[recurrences.Recurrence]:
        groups = [group for group in self.groups(goal) if any(n in node.free_symbols for _, node in group.parts)]
        for support in recurrences.supports(goal, n, order):
            for group in groups:
                with suppress(*FAILURES):
                    if found := recurrences.of_group(group, support):
                        moved = {recurrences.lowered(node, steps) for _, node in group.parts for _, steps in found}
                        self._recalled |= moved - {*open_ranges(goal)}
                        yield found
            with suppress(*FAILURES):
                if not open_ranges(goal) and (found := recurrences.of_formula(goal, support)):
                    yield found

    def _intact(self, goal: Goal) -> bool:
        return goal.hypothesis is not None and goal.difference == goal.hypothesis.difference

    def recall(self, goal: Goal) -> Iterator[Plan]:
        if not goal.hypothesis or not self._intact(goal) or goal.normal_form().region.is_empty():
            return
        if found := self._recurrence(goal, goal.hypothesis.variable, recurrences.MAX_ORDER):
            yield (Recall(tuple((w, tuple((s, sympy.Integer(i)) for s, i in steps.items())) for w, steps in found)),)
