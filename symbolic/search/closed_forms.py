"""Closed forms of sums and integrals, as they are at a typical point. They are guesses until they are proved."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula, Over, difference, minus, plus, shifted, times
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.normal_form import FAILURES
from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.proof.scope import Split
from finetti.symbolic.proof.terms import NoValue
from finetti.symbolic.search import recurrences, reshaping, solving
from finetti.symbolic.search.parts import is_hard, open_ranges
from finetti.symbolic.search.sketch import Sketch, Space, usual_sign
from finetti.symbolic.search.writer import size

if TYPE_CHECKING:
    from finetti.symbolic.search.tactics import Tactics

_MAX_MOVES = 24
_MAX_CHANGES = 4
_WIDE = 20
_LATE = 4
_MAX_NESTING = 3  # of recurrences, whose first values may need a recurrence in another symbol


def reduced(goal: Goal, formula: Formula) -> Formula:
    sketch = Sketch(goal, formula)
    return sketch.written(sketch.settled(formula))


def lower_bounds(goal: Goal, n: Formula) -> Iterator[Formula]:
    """Those that the conditions state, the ones in other symbols first."""
    facts = goal.normal_form(n)
    x, bounds = facts.rational(n), []
    for condition in goal.domain.facts():
        if not isinstance(condition, nodes.Compare | nodes.Member):
            continue
        with suppress(*FAILURES):
            excess = facts.rational(
                difference(*condition.args[1:]) if isinstance(condition, nodes.Compare) else condition.element
            )
            if (slope := excess.derivative(min(x.generators))).constant and not facts.has_unknown(excess):
                edge = (root := x - excess / slope) - root.offset + int(root.offset.floor())
                bounds += [
                    edge + i
                    for i in (2, 1, 0)
                    if facts.region.is_integer(edge) and facts.region.signs(x - edge - i) == {0, 1}
                ]
    return (facts.formula(bound) for bound in sorted(dict.fromkeys(bounds), key=lambda bound: not bound.generators))


class ClosedForms:
    def __init__(self, tactics: "Tactics") -> None:
        self.tactics = tactics
        self.of: Callable[..., Formula | None] = cache(self._of)
        self.assumed: list[Formula] = []  # the signs of real symbols that were needed and are not given
        self._nesting = 0

    def _of(self, goal: Goal, moves: int = _MAX_MOVES, changes: int = _MAX_CHANGES) -> Formula | None:
        """What the goal's formula comes to, with no sum or integral left."""
        tactics = self.tactics
        moving = [
            reshaping.tidying,
            tactics.inside,
            tactics.eliminate,
            reshaping.summations,
            *[reshaping.changes] * (changes > 0),
        ]
        for tactic in moving if moves and is_hard(goal.difference) else ():
            try:
                for plan in tactic(goal):
                    after = tactics.after(goal, plan)
                    if (
                        after
                        and (value := self.of(after, moves - 1, changes - (tactic is reshaping.changes))) is not None
                    ):
                        return value
            except (Stuck, NoValue):
                continue
            except Split as split:
                return self._typical(goal, split, moves, changes)
        with suppress(*FAILURES):
            values = {}
            for part in open_ranges(goal) if changes == _MAX_CHANGES else ():
                if (value := self.by_recurrence(replace(goal, difference=part))) is None or value.has(nodes.Sum):
                    return None
                values[part] = value
            value = reduced(goal, nodes.replaced(goal.difference, values))
            return None if value.has(nodes.Sum, nodes.Integral) and not nodes.families(value) else value
        return None

    def _typical(self, goal: Goal, split: Split, moves: int, changes: int) -> Formula | None:
        if not (formula := split.formula).free_symbols <= goal.symbols:
            return None
        facts = goal.normal_form()
        ratio = facts.rational(formula)
        usual = usual_sign(facts.region, ratio)
        if is_real := bool(formula.free_symbols & goal.reals):
            self.assumed.append(formula)
        # The other side is a case of its own if it is as large a part of the domain.
        wide = -usual in facts.region.signs(ratio + usual * _WIDE * (not is_real)) and usual
        sides = [
            nodes.Compare({1: ">", -1: "<", 0: "="}[sign], formula, 0) for sign in (usual, -usual)[: 1 + bool(wide)]
        ]
        found = [
            (value, side) for side in sides if (value := self.of(goal.given(side), moves - 1, changes)) is not None
        ]
        if len(found) < 2:
            return found[0][0] if found else None
        (first, side), (second, other) = sorted(found, key=lambda pair: -size(pair[0]))
        with suppress(*FAILURES):
            for value, where in ((second, side), (first, other)):
                if reduced(goal.given(where), difference(first, second)) == 0:
                    return value
        closed = nodes.Compare(side.relation + "=", formula, 0) if split.relation == side.relation + "=" else side
        return nodes.Cases((first, closed), (second, nodes.All()))

    def recurrence(self, goal: Goal, n: Formula) -> tuple[list[Formula], Formula] | None:
        """The weights of the values at n - 1, n - 2, ..., and what is added to them."""
        for order in range(1, recurrences.MAX_ORDER + 1):
            support = [{n: i + 1} for i in range(order)]
            partial = isinstance(goal.difference, nodes.Sum) and n not in goal.difference.body.free_symbols
            if found := [(sympy.S.One, support[0])] if partial else recurrences.joint(goal, support):
                weights = [next((w for w, steps in found if steps == wanted), sympy.S.Zero) for wanted in support]
                earlier = (times(w, recurrences.lowered(goal.difference, steps)) for w, steps in found)
                bounds = (nodes.Compare(">=", n, shifted(bound, order)) for bound in lower_bounds(goal, n))
                rest = self.of(
                    replace(goal.given(*bounds), difference=plus(goal.difference, *map(minus, earlier))), _MAX_MOVES, 0
                )
                if rest is not None:
                    return weights, rest
        return None

    def by_recurrence(self, goal: Goal) -> Formula | None:
        """A simpler sum may be left in it."""
        if self._nesting == _MAX_NESTING:
            return None
        self._nesting += 1
        try:
            unfinished = []
            for n in recurrences.counters(goal):
                with suppress(*FAILURES):
                    if (start := next(lower_bounds(goal, n), None)) is not None and (found := self.recurrence(goal, n)):
                        for value in self._confirmed(goal, n, start, *found):
                            if not value.has(nodes.Sum):
                                return value
                            unfinished.append(value)
            return min(unfinished, key=size, default=None)
        finally:
            self._nesting -= 1

    def _confirmed(
        self, goal: Goal, n: Formula, start: Formula, weights: Sequence[Formula], rest: Formula
    ) -> Iterator[Formula]:
        """The recurrence may set in late, so a solution is compared with a value further on."""
        there = goal.at({n: (point := shifted(start, _LATE))})
        actual = self.of(there)
        for skipped in range(_LATE - 1):
            values = [*islice(self._solutions(goal, n, shifted(start, skipped), weights, rest), 4)]
            with suppress(*FAILURES):
                gaps = [
                    0 if actual is None else reduced(there, difference(actual, nodes.substitute(v, {n: point})))
                    for v in values
                ]
                if not values or 0 in gaps:
                    yield from (value for value, gap in zip(values, gaps, strict=True) if gap == 0)
                    return

    def _solutions(
        self, goal: Goal, n: Formula, start: Formula, weights: Sequence[Formula], rest: Formula
    ) -> Iterator[Formula]:
        """Of the recurrence that the goal's formula obeys."""
        if not weights:
            yield rest
            return
        space = Space(sketch := Sketch(goal, *weights, n), n)
        ratios = [*map(sketch.rational, weights)]
        for quotient in solving.quotients(space, ratios):
            first = self._past_roots(goal, space, start, [quotient, *ratios], rest)
            factor, shorter = sketch.spelled(quotient), [*map(sketch.spelled, solving.divided(space, ratios, quotient))]
            step = replace(
                goal,
                difference=difference(goal.difference, times(factor, recurrences.lowered(goal.difference, {n: 1}))),
            )
            if (initial := self.of(goal.at({n: first}))) is None:
                return
            later = goal.given(nodes.Compare(">=", n, first))
            i = nodes.fresh("i", goal.symbols)
            grown = reduced(later, nodes.Product(nodes.substitute(factor, {n: i}), i, shifted(first, 1), n))
            for added in self._solutions(step.given(nodes.Compare(">", n, first)), n, shifted(first, 1), shorter, rest):
                term = reduced(goal.given(nodes.Compare(">", n, first)), Over(added, grown))
                total = nodes.Sum(nodes.substitute(term, {n: i}), i, shifted(first, 1), n)
                closed = sympy.S.Zero if term == 0 else self.of(replace(later, difference=total), _MAX_MOVES, 0)
                yield (
                    times(grown, plus(initial, total))
                    if closed is None
                    else reduced(later, times(grown, plus(initial, closed)))
                )

    def _past_roots(self, goal: Goal, space: Space, start: Formula, ratios: Sequence[Ratio], rest: Formula) -> Formula:
        """The first n after which no coefficient is 0 or infinite, if it is a number of steps from the start."""
        sketch, last = space.sketch, 0
        with suppress(*FAILURES):
            ratios = [*ratios, *(c.denominator for c in sketch.of(rest).top.values())]
        for p in (p for ratio in ratios if ratio for p in space.moving_factors(ratio) if p.degree(space.x) == 1):
            root = (-p.coefficients(space.x)[0] / p.leading(space.x) - sketch.rational(start)).constant
            last = max(last, int(root.p)) if root is not None and root.q == 1 else last
        return shifted(start, last)
