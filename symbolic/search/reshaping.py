"""Steps that write a sum, an integral or a function in another way."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.linear import weights
from finetti.symbolic.formula.nodes import Formula, body_at, minus, plus, shifted, times
from finetti.symbolic.proof import ranges
from finetti.symbolic.proof.definitions import unfolded
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.normal_form import FAILURES
from finetti.symbolic.proof.ratio import Stuck
from finetti.symbolic.proof.scope import Split
from finetti.symbolic.proof.steps import (
    Cases,
    Cut,
    Inside,
    Rewrite,
    Step,
    Substitute,
    Swap,
)
from finetti.symbolic.proof.terms import NoValue
from finetti.symbolic.search import matching
from finetti.symbolic.search.parts import Plan, exposed, groups, hypers, is_hard, new_variable, open_ranges
from finetti.symbolic.search.sketch import Sketch
from finetti.symbolic.search.writer import Writer

_SHORT = 8
_BY_CASES = ("Min", "Max", "Abs", "sign")


def tidying(goal: Goal) -> Iterator[Plan]:
    """Steps that bring a sum or an integral to light, or into the standard shape."""
    facts = Writer([goal.difference], goal.domain, goal.tick)
    for node in exposed(goal.difference, nodes.Cases, nodes.Call, nodes.Derivative, nodes.Sum, nodes.Integral):
        new = None
        if isinstance(node, nodes.Cases) and is_hard(node):
            new = next((value for value, test in node.args if facts.holds(test)), None)
        elif isinstance(node, nodes.Call) and node.name.startswith("betainc"):
            new = unfolded(node)
        elif isinstance(node, nodes.Call) and node.name == "hyper":
            new = facts.series_of(node)
            yield from _summed(goal, node) if new is not None and new.upper == sympy.oo else ()
        elif isinstance(node, nodes.Derivative) and node.has(nodes.Sum) and unfolded(node) is not node:
            new = unfolded(node).args[0]
        elif isinstance(node, nodes.Integral) and (way := ranges.direction(facts, node.lower, node.upper)) <= 0:
            new = times(nodes.number(way), nodes.Integral(node.body, node.variable, node.upper, node.lower))
        elif isinstance(node, nodes.Integral):
            with suppress(*FAILURES):
                yield from [(step,) for step in _cuts(goal, node)]
        elif isinstance(node, nodes.Sum):
            u = new_variable(goal, node.variable.name)
            if node.lower == ranges.MINUS_INFINITY:
                yield (
                    Cut(node, sympy.S.Zero)
                    if node.upper == sympy.oo
                    else Substitute(node, u, minus(u), minus(node.upper), sympy.oo),
                )
            elif (terms := ranges.written_out(facts, node)) is not None and is_hard(node.body):
                new = plus(*terms)
            elif node.upper == sympy.oo and facts.rational(node.lower) not in range(-8, 9):
                yield (Substitute(node, u, plus(node.lower, u), sympy.S.Zero, sympy.oo),)
            elif terms is None and _has_cases(node.body) and not nodes.families(node):
                yield from [(step,) for step in _cuts(goal, node)]
        if new is not None:
            yield (Rewrite(node, new),)


def summations(goal: Goal) -> Iterator[Plan]:
    """Values of hyper that the table knows."""
    return (plan for node in hypers(goal.difference) for plan in _summed(goal, node))


def _summed(goal: Goal, node: Formula) -> Iterator[Plan]:
    sketch = Sketch(goal)
    upper, lower = ([*map(sketch.rational, row)] for row in node.operands[:2])
    for cite in matching.summations(sketch, upper, lower, sketch.rational(node.operands[2])):
        lemma = goal.inner(nodes.difference(node, value := cite.sides()[1]))
        with suppress(Stuck, NoValue):
            cite.goals(lemma)
            yield (cite,) if goal.difference == nodes.Plus(node, nodes.Minus(value)) else (Rewrite(node, value),)
            return


def changes(goal: Goal) -> Iterator[Plan]:
    """Changes of variable and cuts."""
    parts = open_ranges(goal)
    for node in parts:
        t = new_variable(goal, node.variable.name)
        u = nodes.fresh("u" if isinstance(node, nodes.Integral) else "i", goal.symbols | {t})
        if isinstance(node, nodes.Integral):
            with suppress(*FAILURES):
                sketch = Sketch(goal.within(body_at(node, t), t, node.lower, node.upper, False), t)
                yield from ((step,) for step in matching.changes(sketch, node, t, u))
        elif node.upper != sympy.oo:
            for step in _alignments(
                goal, node, [other for other in parts if other != node and isinstance(other, nodes.Sum)], u
            ):
                with suppress(Stuck, NoValue):  # it must bring like terms together
                    if len(groups(step.goals(goal)[-1])) < len(groups(goal)) + isinstance(step, Cut) and groups(goal):
                        yield (step,)


def _has_cases(body: Formula) -> bool:
    return any(
        isinstance(n, nodes.Cases) or (isinstance(n, nodes.Call) and n.name in _BY_CASES) for n in nodes.exposed(body)
    )


def _cuts(goal: Goal, node: Formula) -> Iterator[Step]:
    """Where the body changes its form."""
    facts = Writer([goal.difference], goal.domain, goal.tick)
    facts.strict = True
    with facts.inside(node) as (body, i):
        try:
            facts.of(body)
        except Split as split:
            if split.ratio.degree(i) != 1:
                return
            root = -split.ratio.coefficients(i)[0] / (slope := split.ratio.leading(i))
            if isinstance(node, nodes.Sum):  # the root goes with the side that it is like, or by itself
                first = facts.region.signs(facts.generator(i) - root) <= {0, 1}
                after = first or ((split.relation == "<=") == (slope == 1) and bool(split.relation))
                yield Cut(node, facts.spelled(root + int(after)))
            elif facts.region.signs(split.ratio) >= {-1, 1}:
                yield Cut(node, facts.spelled(root))


def swapped_ends(scope: Goal, node: Formula) -> tuple[Formula, Formula, Formula, Formula]:
    """The limits of the new outer sum and of the new inner range, where those of the inner sum are linear."""
    sketch, inner, x = Sketch(scope, node.variable), node.body, node.variable
    i, outer, new = sketch.symbols.index(x), [inner.lower, inner.upper], [node.lower, node.upper]
    for side, end in enumerate(inner.args[2:]):
        if slope := (ratio := sketch.rational(end)).derivative(i):
            if slope * slope != 1 or node.upper == sympy.oo:
                raise Stuck("the range is no triangle")
            rising = slope == 1
            outer[side] = nodes.substitute(end, {x: node.args[2 + (side == rising)]})
            solved = nodes.difference(inner.variable, sketch.spelled(ratio - sketch.generator(i) * slope))
            new[side != rising] = solved if rising else minus(solved)
    return outer[0], outer[1], new[0], new[1]


def _alignments(goal: Goal, node: Formula, others: Sequence[Formula], u: Formula) -> Iterator[Step]:
    """Ways to give a sum the range of another."""
    sketch = Sketch(goal)
    lower, upper = map(sketch.rational, node.args[2:])
    for other in (other for other in others if other.upper != sympy.oo):
        first, last = map(sketch.rational, other.args[2:])
        if (upper - lower - last + first).constant is not None:
            ends = other.lower, sketch.spelled(first + upper - lower)
            if (lower - first).constant is None:
                yield Substitute(node, u, plus(u, sketch.spelled(lower - first)), *ends)
            yield Substitute(node, u, nodes.difference(sketch.spelled(upper + first), u), *ends)
        elif (
            (lower - first).constant is not None
            and (upper - last).constant is None
            and sketch.region.signs(upper - last) <= {0, 1}
        ):
            yield Cut(node, shifted(other.upper, 1))


def swap(goal: Goal) -> Iterator[Plan]:
    """The outer range goes inside a finite sum."""
    for node in open_ranges(goal):
        step = Inside(node, x := new_variable(goal, node.variable.name), body := body_at(node, x))
        scope = step.range(goal, body)
        for inner in exposed(body, nodes.Sum)[:1]:
            if inner.upper != sympy.oo and (weight := weights(body, [inner])):
                j = new_variable(scope, inner.variable.name)
                moved = nodes.Sum(nodes.times(weight[inner], body_at(inner, j)), j, inner.lower, inner.upper)
                nested = node.func(moved, x, node.lower, node.upper)
                yield replace(step, body=moved), Swap(nested, *swapped_ends(scope, nested))


def few(goal: Goal) -> Iterator[Plan]:
    """A sum that is always short is taken one length at a time."""
    facts = goal.normal_form()
    for node in open_ranges(goal):
        if isinstance(node, nodes.Sum) and node.upper != sympy.oo:
            count = facts.rational(node.upper) - facts.rational(node.lower) + 1
            if facts.region.signs(count - _SHORT) == {-1}:
                if most := next((i for i in range(_SHORT, 0, -1) if 0 in facts.region.signs(count - i)), 0):
                    yield (Cases(facts.formula(count - most), ">="),)
                else:
                    yield (Rewrite(node, sympy.S.Zero),)
