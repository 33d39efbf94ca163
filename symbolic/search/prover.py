"""The search for a proof: depth first through a list of tactics, splitting the domain wherever a sign is needed."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache

import sympy

from finetti.symbolic.claims.claim import Claim, Relation
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.proof.certificate import Certificate, accepts
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.ratio import Stuck
from finetti.symbolic.proof.scope import Split
from finetti.symbolic.proof.steps import Cases, Cut, Induct, Recall, Settle, Step, Substitute, Swap
from finetti.symbolic.proof.terms import NoValue
from finetti.symbolic.search.elimination import Plan, is_hard
from finetti.symbolic.search.tactics import Tactics

_MAX_DEPTH = 40
_MAX_GOALS = 1500
_MAX_REPEATS = {Cases: 12, Induct: 4, Substitute: 4, Cut: 4, Swap: 1}  # along one branch


class _Exhausted(Exception):
    pass


def prove(claim: Claim, tick: Callable[[], None], quick: bool = False) -> Certificate | None:
    """A certificate that the checker has accepted, or None. `tick` is called often, and may raise to stop it.

    A `quick` search uses nothing but the normal form and cases.
    """
    with suppress(Split, _Exhausted):
        certificate = Search(quick).proof(Goal.of(claim, tick), ())
        return certificate if certificate and accepts(claim, certificate, tick) else None
    return None


def is_zero(formula: Formula, tick: Callable[[], None]) -> bool:
    """Whether a formula without symbols, known to have a value, is provably 0."""
    return prove(Claim(formula, Relation.EQUAL, sympy.S.Zero, Domain()), tick, quick=True) is not None


class Search:
    def __init__(self, quick: bool) -> None:
        self.quick, self.goals_left = quick, _MAX_GOALS
        self.goals = cache(lambda step, goal: step.goals(goal))
        self.tactics = Tactics(self.goals, lambda goal: self.proof(goal, self._path))
        self._path: tuple[type, ...] = ()
        self._known: dict[Goal, Certificate | None] = {}

    def proof(self, goal: Goal, path: tuple[type, ...]) -> Certificate | None:
        """Raises `Split` for a sign that only an earlier goal can split on."""
        if goal not in self._known:
            self.goals_left -= 1
            if self.goals_left < 0:
                raise _Exhausted
            self._known[goal] = self._proof(goal, path) if len(path) < _MAX_DEPTH else None
        return self._known[goal]

    def _proof(self, goal: Goal, path: tuple[type, ...]) -> Certificate | None:
        if not self.quick and (found := self._first(goal, [self.tactics.recall, self.tactics.recast], path)):
            return found
        wanted: list[Split] = []
        try:
            for reflect in (False, True):
                facts = goal.normal_form()
                with suppress(Stuck):
                    if Settle(reflect).settles(goal, facts):
                        return Certificate(Settle(reflect))
                wanted = wanted or facts.wanted
                if not facts.backward:
                    break
            if not self.quick and self.tactics.apply_to(goal):
                self.tactics.prepare(goal)
        except Split as split:
            # The cases may cut across a step that goes through on the whole domain.
            if self.quick or not self.tactics.apply_to(goal) or split.formula.free_symbols & goal.reals:
                return self._by_cases(goal, split, path)
            if Recall in path[-1:] and (found := self._first(goal, [self.tactics.eliminate], path)):
                return found
            return self._by_cases(goal, split, path) or self._first(goal, [self.tactics.induct], path)

        def helpful(goal: Goal) -> Iterator[Plan]:
            splits = (split.formula for split in wanted)
            yield from [(Cases(split),) for split in splits if goal.can_split(split)][:1]

        tactics = self.tactics.in_order if not self.quick and self.tactics.apply_to(goal) else []
        tactics = [*tactics, helpful] if is_hard(goal.difference) else [helpful, *tactics]
        return self._first(goal, tactics if self.quick else [*tactics, self.tactics.signs], path)

    def _first(
        self, goal: Goal, tactics: Iterable[Callable[[Goal], Iterator[Plan]]], path: tuple[type, ...]
    ) -> Certificate | None:
        pending = None
        for tactic in tactics:
            try:
                self._path = (*path, Step)
                for plan in tactic(goal):
                    if found := self._followed(goal, plan, path):
                        return found
                    if tactic in self.tactics.final:
                        return None
            except (Stuck, NoValue):
                continue
            except Split as split:
                try:
                    if found := self._by_cases(goal, split, path):
                        return found
                except Split as further:
                    pending = pending or further
        if pending:
            raise pending
        return None

    def _by_cases(self, goal: Goal, split: Split, path: tuple[type, ...]) -> Certificate | None:
        formula = split.formula
        if not formula.free_symbols or not formula.free_symbols <= goal.symbols:
            return None
        if not goal.can_split(formula):
            raise split
        facts = goal.normal_form()
        return (
            self._followed(goal, (Cases(formula, split.relation),), path)
            if len(facts.region.signs(facts.rational(formula))) > 1
            else None
        )

    def _followed(self, goal: Goal, plan: Plan, path: tuple[type, ...]) -> Certificate | None:
        step: Step = plan[0]
        path = (*path, type(step))
        if path.count(type(step)) > _MAX_REPEATS.get(type(step), _MAX_DEPTH):
            return None
        try:
            goals = self.goals(step, goal)
        except (Stuck, NoValue):
            return None
        parts = []
        for i, part in enumerate(goals):
            found = self._followed(part, plan[1:], path) if plan[1:] and i == len(goals) - 1 else self.proof(part, path)
            if not found:
                return None
            parts.append(found)
        return Certificate(step, tuple(parts))
