"""Steps that take sums and integrals out of a goal."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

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
from finetti.symbolic.proof.steps import Antiderivative, Cite, Cut, Pairs, Rewrite, Step, Substitute, Telescope
from finetti.symbolic.proof.terms import NoValue
from finetti.symbolic.search import matching
from finetti.symbolic.search.sketch import Sketch, Space
from finetti.symbolic.search.telescoping import telescoper
from finetti.symbolic.search.writer import Writer

Plan: TypeAlias = tuple[Step, ...]  # each step works on the last goal that the one before it leaves


_BY_CASES = ("Min", "Max", "Abs", "sign")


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
        for alike in _alike(_group(goal, sketch, members)) if len(members) > 1 else [members]:
            found.append(_group(goal, sketch, alike))
    return found


def _group(goal: Goal, sketch: Sketch, parts: Sequence[tuple[Formula, Formula]]) -> Group:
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


def primitive(group: Group) -> tuple[list[Cite], Formula] | None:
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


def elimination(group: Group, cites: Sequence[Cite], G: Formula) -> Plan:
    weighted = [*group.parts, *((cite.multiplier, cite.sides()[0]) for cite in cites)]
    parts, x = tuple(dict.fromkeys(node for _, node in weighted)), group.variable
    if not group.discrete:
        return (*cites, Antiderivative(parts, x, G))
    lower = _group(group.goal, Sketch(group.goal), weighted).lower
    if group.upper == sympy.oo and G != 0:
        facts = Writer([group.goal.difference, G], group.goal.domain, group.goal.tick)
        G = nodes.difference(G, facts.written(ranges.last_term(facts, nodes.Sum(G, x, lower, sympy.oo))))
    return (*cites, Telescope(parts, x, lower, group.upper, G))


def narrowed(step: Telescope, below: int, above: int) -> Telescope:
    upper = step.upper if step.upper == sympy.oo else shifted(step.upper, -above)
    return replace(step, lower=shifted(step.lower, int(below)), upper=upper)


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
