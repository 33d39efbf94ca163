"""Formulas that oscillate: as amplitudes times sines and cosines where that is possible, else through a bound."""

from collections.abc import Callable
from typing import NamedTuple

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula, Over, minus, plus, times
from finetti.symbolic.formula.parse import parse_formula

_MAX_WAVES = 64

# What stands for a function that oscillates or jumps, given its argument and a level of -1, 0 or 1.
_STAND_INS: dict[str, Callable[[Formula, int], Formula]] = {
    **dict.fromkeys(("sin", "cos"), lambda _, level: nodes.number(level)),
    **dict.fromkeys(("tan", "cot", "sec", "csc"), lambda *_: Over(0, 0)),
    **dict.fromkeys(("floor", "ceiling"), lambda argument, level: nodes.shifted(argument, abs(level))),
}

# Functions that oscillate for some parameters only: where, and a bound there. In the operands x, y and z.
_SWINGS = {
    "wright": ("(x > 0) & (z < 0)", "wright(x, y, -z)"),
    "mittag_leffler": ("(x >= 2) & (y < 0)", "exp((-y)^(1/x)*cos(pi/x))"),
}


class Wave(NamedTuple):
    """`amplitude * sin(phase)`, or the same with a cosine. The part that does not oscillate has phase 0."""

    amplitude: Formula
    phase: Formula
    sine: bool


class _NotPolynomial(Exception):
    pass


def waves(formula: Formula, x: Formula) -> list[Wave]:
    """The waves in x. Empty unless the formula is a polynomial, of small degree, in sines and cosines of x."""
    try:
        return _waves(formula, x) if _oscillates(formula, x) else []
    except _NotPolynomial:
        return []


def _oscillates(formula: Formula, x: Formula) -> bool:
    calls = (node for node in nodes.walk(formula) if isinstance(node, nodes.Call))
    return x in formula.free_symbols and any(c.name in ("sin", "cos") and x in c.free_symbols for c in calls)


def _waves(node: Formula, x: Formula) -> list[Wave]:
    if not _oscillates(node, x):
        return [Wave(node, sympy.S.Zero, False)]
    match node:
        case nodes.Call() if node.name in ("sin", "cos") and not _oscillates(node.operands[0], x):
            return [Wave(sympy.S.One, node.operands[0], node.name == "sin")]
        case nodes.Plus():
            return _merged([wave for term in node.args for wave in _waves(term, x)])
        case nodes.Minus():
            return [wave._replace(amplitude=minus(wave.amplitude)) for wave in _waves(node.operand, x)]
        case nodes.Times():
            return _product([_waves(factor, x) for factor in node.args])
        case nodes.Over() if not _oscillates(node.denominator, x):
            return [w._replace(amplitude=Over(w.amplitude, node.denominator)) for w in _waves(node.numerator, x)]
        case nodes.Power() if node.exponent.is_Integer and 1 <= node.exponent <= 8:
            return _product([_waves(node.base, x)] * int(node.exponent))
    raise _NotPolynomial


def _product(factors: list[list[Wave]]) -> list[Wave]:
    result, *others = factors
    for factor in others:
        result = _merged([wave for first in result for second in factor for wave in _pair(first, second)])
    return result


def _pair(first: Wave, second: Wave) -> list[Wave]:
    amplitude = times(first.amplitude, second.amplitude)
    if first.phase == 0 or second.phase == 0:
        return [(second if first.phase == 0 else first)._replace(amplitude=amplitude)]
    half, sine = Over(amplitude, 2), first.sine != second.sine
    return [
        Wave(minus(half) if first.sine and second.sine else half, plus(first.phase, second.phase), sine),
        Wave(minus(half) if second.sine and not first.sine else half, plus(first.phase, minus(second.phase)), sine),
    ]


def _merged(parts: list[Wave]) -> list[Wave]:
    """Waves of one phase become one. A phase is compared as a combination of the phases that were written."""
    groups: dict[tuple[frozenset[tuple[Formula, int]], bool], list[Formula]] = {}
    for amplitude, phase, sine in parts:
        multiples = _multiples(phase)
        if multiples and multiples[min(multiples, key=str)] < 0:
            multiples = {term: -count for term, count in multiples.items()}
            amplitude = minus(amplitude) if sine else amplitude
        if multiples or not sine:
            groups.setdefault((frozenset(multiples.items()), sine), []).append(amplitude)
    if len(groups) > _MAX_WAVES:
        raise _NotPolynomial
    return [
        Wave(plus(*amplitudes), plus(*(_repeated(*pair) for pair in sorted(multiples, key=str))), sine)
        for (multiples, sine), amplitudes in groups.items()
    ]


def _repeated(term: Formula, count: int) -> Formula:
    return plus(*[term if count > 0 else minus(term)] * abs(count))


def _multiples(phase: Formula) -> dict[Formula, int]:
    if isinstance(phase, nodes.Minus):
        return {term: -count for term, count in _multiples(phase.operand).items()}
    if not isinstance(phase, nodes.Plus):
        return {} if phase == 0 else {phase: 1}
    total: dict[Formula, int] = {}
    for part in phase.args:
        for term, count in _multiples(part).items():
            total[term] = total.get(term, 0) + count
    return {term: count for term, count in total.items() if count}


def majorant(formula: Formula, x: Formula) -> Formula | None:
    """For a formula with sines, floors or tests of membership in x: one without them, that is about as large at most.

    Probes of the formula itself could all fall where it happens to be small. None if there is no such part.
    """
    return _majorant(formula, x) if _is_rough(formula, x) else None


def _is_rough(node: Formula, x: Formula) -> bool:
    parts = (
        p
        for p in nodes.walk(node)
        if isinstance(p, nodes.Member) or (isinstance(p, nodes.Call) and p.name in (*_STAND_INS, *_SWINGS))
    )
    return x in node.free_symbols and any(x in part.free_symbols for part in parts)


def _majorant(node: Formula, x: Formula) -> Formula:
    if not _is_rough(node, x):
        return nodes.Call("Abs", node)
    match node:
        case nodes.Plus() | nodes.Times():
            return node.func(*(_majorant(arg, x) for arg in node.args))
        case nodes.Minus():
            return _majorant(node.operand, x)
        case nodes.Cases():
            return plus(*(_majorant(value, x) for value, _ in node.args))
        case nodes.Call() if node.name in ("Abs", "Min", "Max"):
            return plus(*(_majorant(operand, x) for operand in node.operands))
        case nodes.Call() if node.name in ("sin", "cos", "sign"):
            return sympy.S.One
        case nodes.Power() if node.exponent.is_Integer:
            return nodes.Power(_majorant(node.base, x), node.exponent)
        case Over():
            return times(_majorant(node.numerator, x), _extremes(Over(1, node.denominator), x))
    return _extremes(node, x)


def _extremes(node: Formula, x: Formula) -> Formula:
    """The sizes with every sine at -1, 0 and 1, and every floor at and beside its argument, added up."""

    def smoothed(part: Formula, level: int) -> Formula:
        if not _is_rough(part, x):
            return part
        if isinstance(part, nodes.Cases | nodes.Binder):
            return Over(0, 0)  # no bound is known, and so none is given a value
        args = [smoothed(arg, level) for arg in part.args]
        if isinstance(part, nodes.Power) and _is_rough(part.exponent, x):
            return nodes.Power(nodes.Call("Abs", args[0]), args[1])
        if isinstance(part, nodes.Call) and part.name in _STAND_INS:
            return _STAND_INS[part.name](args[1], level)
        if isinstance(part, nodes.Call) and part.name in _SWINGS:
            where, bound = _SWINGS[part.name]
            swing = parse_formula(f"Piecewise(({level}*{bound}, {where}), (f, True))")
            values = zip(sympy.symbols("f x y z"), (part.func(*args), *args[1:]), strict=False)
            return nodes.substitute(swing, dict(values))
        return part.func(*args)

    return plus(*dict.fromkeys(nodes.Call("Abs", smoothed(node, level)) for level in (-1, 0, 1)))
