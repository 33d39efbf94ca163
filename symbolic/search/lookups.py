"""Integrals and series that hold, or that define, one of the special functions of `table.TRANSFORMS`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Call, Formula, Over, body_at
from finetti.symbolic.proof import table
from finetti.symbolic.proof.goal import Goal
from finetti.symbolic.proof.ratio import Stuck
from finetti.symbolic.proof.steps import Lookup
from finetti.symbolic.proof.terms import NoValue
from finetti.symbolic.search.parts import Plan, exposed, new_variable
from finetti.symbolic.search.sketch import Sketch

_SPECIAL = ("stable_pdf", "mittag_leffler_pdf", "mittag_leffler", "wright", "ngg_weight")
_ONE = sympy.S.One


def _calls(formula: Formula) -> list[Formula]:
    return [call for call in dict.fromkeys(nodes.walk(formula)) if isinstance(call, Call) and call.name in _SPECIAL]


def lookups(goal: Goal) -> Iterator[Plan]:
    if not _calls(goal.difference):
        return
    for node in exposed(goal.difference, nodes.Integral, nodes.Sum):
        t = new_variable(goal, node.variable.name)
        for name in table.TRANSFORMS:
            fact = table.fact(name)
            if type(fact.lhs) is type(node) and node.upper == sympy.oo:
                pattern = _calls(fact.statement)[0]
                for call in _calls(body_at(node, t)) if _calls(fact.lhs) else _calls(goal.difference):
                    with suppress(Stuck, NoValue):
                        if call.name == pattern.name:
                            step = _matched(goal, node, t, name, pattern, call)
                            step.goals(goal)  # this tactic is final, so it offers only a step that applies
                            yield (step,)


def _matched(goal: Goal, node: Formula, t: Formula, name: str, pattern: Formula, call: Formula) -> Lookup:
    """In the table, t stands in an operand as t or as x*t^c, and beside the function as t^(a - 1)*exp(-b*t)."""
    fact, values = table.fact(name), {}
    for place, operand in zip(pattern.operands, call.operands, strict=True):
        if isinstance(place, nodes.Times):
            values[place.args[0]] = nodes.substitute(operand, {t: _ONE})
        elif place.is_Symbol and place != fact.lhs.variable:
            values[place] = operand
    body, discrete = body_at(node, t), isinstance(node, nodes.Sum)
    sketch = Sketch(goal.within(body, t, node.lower, node.upper, discrete), t)
    if wanted := fact.statement.free_symbols - values.keys():
        rest = nodes.replaced(body, {call: _ONE})
        slope = sketch.rational(Over(nodes.times(t, nodes.Derivative(rest, t, 1, t)), rest))
        power, rate = (*slope.coefficients(sketch.symbols.index(t)), slope * 0, slope * 0)[:2]
        found = {sympy.Symbol("a"): power + 1, sympy.Symbol("b"): -rate}
        values |= {symbol: sketch.spelled(found[symbol]) for symbol in wanted}
    step = Lookup(node, t, name, tuple(sorted(values.items(), key=str)))
    if not sympy.Tuple(*values.values()).free_symbols <= goal.symbols:
        raise Stuck("a parameter moves")
    if (known := body_at(step.sides()[0], t)) == body:
        return step
    multiplier = sketch.written(sketch.settled(Over(body, known)))
    if t in multiplier.free_symbols:
        raise Stuck("the terms are not in proportion")
    return replace(step, multiplier=multiplier)
