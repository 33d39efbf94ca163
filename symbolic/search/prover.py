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
from finetti.symbolic.proof.steps import Cases, Cut, Induct, Recall, Residues, Settle, Step, Substitute, Swap, Widen
from finetti.symbolic.proof.terms import NoValue
from finetti.symbolic.search.parts import Plan, is_hard
from finetti.symbolic.search.tactics import Tactics

_MAX_DEPTH = 40
_MAX_GOALS = 1500
_MAX_REPEATS = {Cases: 12, Induct: 4, Substitute: 4, Cut: 4, Swap: 1}  # along one branch


# A normal form with no other unknowns than these, if it is not 0, is all but surely false.
_INDEPENDENT = {"log", "polygamma", "EulerGamma"}


class _Exhausted(Exception):
    pass


class _False(Exception):
    """The steps keep a goal equivalent to the one before, so no other tactic is tried on that one."""


def prove(claim: Claim, tick: Callable[[], None], quick: bool = False) -> Certificate | None:
    """A certificate that the checker has accepted, or None. `tick` is called often, and may raise to stop it.

    A `quick` search uses nothing but the normal form and cases.
    """
    with suppress(Split, _Exhausted, _False):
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
        self.tactics = Tactics(self.goals, lambda goal: self.lemma(goal, self._path))
        self._path: tuple[type, ...] = ()
        self._false: set[Goal] = set()
        self._known: dict[Goal, Certificate | None] = {}

    def proof(self, goal: Goal, path: tuple[type, ...]) -> Certificate | None:
        """Raises `Split` for a sign that only an earlier goal can split on."""
        if goal not in self._known:
            self.goals_left -= 1
            if self.goals_left < 0:
                raise _Exhausted
            self._known[goal] = self._proof(goal, path) if len(path) < _MAX_DEPTH else None
        if not self._known[goal] and goal in self._false:
            raise _False
        return self._known[goal]

    def lemma(self, goal: Goal, path: tuple[type, ...]) -> Certificate | None:
        """For a goal that may be false although the claim is true."""
        with suppress(_False):
            return self.proof(goal, path)
        return None

    def _proof(self, goal: Goal, path: tuple[type, ...]) -> Certificate | None:
        tactics = self.tactics
        full = not self.quick and tactics.apply_to(goal)
        if not self.quick and (found := self._first(goal, [tactics.inductions.recall, tactics.recast], path)):
            return found
        try:
            found, wanted = self._settled(goal)
            if found:
                return found
            if full:
                tactics.prepare(goal)
        except Split as split:
            if not full or split.formula.free_symbols & goal.reals:
                return self._by_cases(goal, split, path)
            # The cases may cut across a step that goes through on the whole domain.
            if Recall in path[-1:] and (found := self._first(goal, [tactics.eliminate], path)):
                return found
            return self._by_cases(goal, split, path) or self._first(goal, [tactics.inductions.induct], path)

        def helpful(goal: Goal) -> Iterator[Plan]:
            yield from [(Cases(split.formula),) for split in wanted if goal.can_split(split.formula)][:1]

        others = tactics.in_order if full else []
        others = [*others, helpful] if is_hard(goal.difference) else [helpful, *others]
        return self._first(goal, others if self.quick else [*others, tactics.signs], path)

    def _settled(self, goal: Goal) -> tuple[Certificate | None, list[Split]]:
        """By the normal form; or else the signs that it would have liked to know."""
        for reflect in (False, True):
            facts = goal.normal_form()
            try:
                if Settle(reflect).settles(goal, facts):
                    return Certificate(Settle(reflect)), []
            except Stuck:
                break
            if not reflect:
                wanted = facts.wanted
            if not facts.backward or reflect:
                if goal.relation == "=" and not wanted and {key[0] for key in facts.unknowns} <= _INDEPENDENT:
                    self._false.add(goal)
                return None, wanted
        return None, []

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
        is_open = len(facts.region.signs(facts.rational(formula))) > 1
        return self._followed(goal, (Cases(formula, split.relation),), path) if is_open else None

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
            last = i == len(goals) - 1
            equivalent = isinstance(step, Cases | Residues) or (last and not isinstance(step, Widen))
            search = self.proof if equivalent else self.lemma
            found = self._followed(part, plan[1:], path) if plan[1:] and last else search(part, path)
            if not found:
                return None
            parts.append(found)
        return Certificate(step, tuple(parts))
