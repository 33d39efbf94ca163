"""The sums and integrals of a goal, and which of them belong together."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.linear import weights
from finetti.symbolic.formula.nodes import Formula, body_at, plus, times
from finetti.symbolic.proof import ranges
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.normal_form import FAILURES
from finetti.symbolic.proof.steps import Pairs, Step
from finetti.symbolic.search.sketch import Sketch, Space

Plan: TypeAlias = tuple[Step, ...]  # each step works on the last goal that the one before it leaves


def new_variable(goal: Goal, stem: str) -> Formula:
    return nodes.fresh(stem, goal.symbols)


def exposed(formula: Formula, *kinds: type) -> list[Formula]:
    return list(dict.fromkeys(node for node in nodes.exposed(formula) if isinstance(node, kinds)))


def hypers(formula: Formula) -> list[Formula]:
    return [node for node in exposed(formula, nodes.Call) if node.name == "hyper"]


def is_hard(formula: Formula) -> bool:
    """Whether it holds something that the normal form leaves to the steps."""
    names = {call.name for call in formula.atoms(nodes.Call)}
    return bool(formula.has(nodes.Sum, nodes.Integral) or names & {"hyper", "betainc", "betainc_regularized"})


def open_ranges(goal: Goal) -> list[Formula]:
    """The sums and integrals in a goal that its normal form does not write out."""
    sketch = Sketch(goal)
    return [
        n
        for n in exposed(goal.difference, nodes.Sum, nodes.Integral)
        if not _literal(sketch, n) and not nodes.families(n)
    ]


def _literal(sketch: Sketch, node: Formula) -> bool:
    return (
        isinstance(node, nodes.Sum)
        and node.lower != ranges.MINUS_INFINITY
        and ranges.written_out(sketch, node) is not None
    )


@dataclass(frozen=True)
class Group:
    """Weighted sums or integrals over much the same range, whose terms are alike."""

    goal: Goal
    parts: Pairs
    lower: Formula
    upper: Formula

    @property
    def discrete(self) -> bool:
        return isinstance(self.parts[0][1], nodes.Sum)

    @property
    def variable(self) -> Formula:
        return new_variable(self.goal, self.parts[0][1].variable.name)

    @property
    def term(self) -> Formula:
        return plus(*(times(weight, body_at(node, self.variable)) for weight, node in self.parts))

    def space(self, *moving: Formula) -> Space:
        sketch = Sketch(
            self.goal.within(self.term, self.variable, self.lower, self.upper, self.discrete), self.variable, *moving
        )
        if self.discrete and self.upper == sympy.oo:
            sketch.rising_in = sketch.symbols.index(self.variable)
        return Space(sketch, self.variable, moving)


def groups(goal: Goal) -> list[Group]:
    sketch, parts = Sketch(goal), open_ranges(goal)
    by_range: dict[object, list[tuple[Formula, Formula]]] = {}
    for node, weight in (weights(goal.difference, parts) or {}).items():
        ends = [end if nodes.is_infinite(end) else sketch.rational(end) for end in node.args[2:]]
        if isinstance(node, nodes.Sum):
            ends = [end if isinstance(end, sympy.Basic) else end - end.offset for end in ends]
        by_range.setdefault((type(node), *map(str, (getattr(end, "key", end) for end in ends))), []).append(
            (weight, node)
        )
    found = []
    for members in by_range.values():
        for alike in _alike(as_group(goal, sketch, members)) if len(members) > 1 else [members]:
            found.append(as_group(goal, sketch, alike))
    return found


def as_group(goal: Goal, sketch: Sketch, parts: Sequence[tuple[Formula, Formula]]) -> Group:
    def offset(end: Formula) -> Any:
        return 0 if nodes.is_infinite(end) else sketch.rational(end).offset

    lowers, uppers = zip(*(node.args[2:] for _, node in parts), strict=True)
    return Group(goal, tuple(parts), max(lowers, key=offset), min(uppers, key=offset))


def _alike(group: Group) -> list[list[tuple[Formula, Formula]]]:
    """Parts belong together if their terms share a factor that is not rational, or a shift of one."""
    try:
        space = group.space()
        vectors = space.vectors([body_at(node, group.variable) for _, node in group.parts])
    except FAILURES:
        return [list(group.parts)]
    classes: list[tuple[set[object], list[tuple[Formula, Formula]]]] = []
    for part, vector in zip(group.parts, vectors, strict=True):
        kinds: set[object] = {element.powers for element in vector}
        with suppress(*FAILURES):
            kinds |= {other.powers for element in vector for other in space.step(element)}
        joined = [entry for entry in classes if entry[0] & kinds]
        classes = [entry for entry in classes if not entry[0] & kinds]
        classes.append((kinds.union(*(k for k, _ in joined)), [*(p for _, members in joined for p in members), part]))
    return [members for _, members in classes]
