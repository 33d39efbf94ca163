"""A formula as a sum of amplitudes times sines and cosines, by the product-to-sum rules."""

from typing import NamedTuple

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula, Over, minus, plus, times

_MAX_WAVES = 64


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
