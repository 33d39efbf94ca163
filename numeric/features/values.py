"""Formulas made fit to read: fractions where there are any, and digits for a report."""

from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import Any

import sympy

from finetti.numeric.compiler.evaluator import Evaluation, Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.isolation import last_within
from finetti.symbolic.errors import Divergent, EvaluationError, TimedOut
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.fold import folded
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.shown import typeset

_DIGITS, _INTEGRAL_DIGITS = 8, 12
_SECONDS = 120.0
_LONGEST_FRACTION = 24
_ARITHMETIC = (nodes.Plus, nodes.Times, nodes.Over, nodes.Power)


@lru_cache(maxsize=4096)
def plain(formula: Formula) -> Formula:
    """With a fraction for each part that is a short one."""
    if not formula.args:
        return formula
    constant = not formula.free_symbols and not formula.has(nodes.Integral, nodes.Condition, sympy.oo)
    if constant and isinstance(formula, nodes.Node):
        with suppress(EvaluationError):
            if exact := Evaluator(formula, (), Settings(5, 1.0, "auto")).detailed().exact:
                return as_formula(exact)
    formula = formula.func(*map(plain, formula.args))
    if isinstance(formula, nodes.Power) and (formula.args[0] == 1 or formula.args[1] == 0):
        return sympy.S.One
    if isinstance(formula, nodes.Plus | nodes.Times):
        numbers = [part for part in formula.args if _is_fraction(part)]
        if 1 < len(numbers) < len(formula.args):
            others, number = [part for part in formula.args if part not in numbers], plain(formula.func(*numbers))
            formula = nodes.plus(*others, number) if isinstance(formula, nodes.Plus) else nodes.times(number, *others)
    return folded(formula) if isinstance(formula, _ARITHMETIC) else formula


def _is_fraction(part: Formula) -> bool:
    return bool(part.is_Integer) or (isinstance(part, nodes.Over | nodes.Minus) and all(map(_is_fraction, part.args)))


@lru_cache(maxsize=1024)
def _value(formula: Formula, digits: int) -> Any:
    """A failure is kept as well, since every line of a report divides by the same integral."""
    try:
        return last_within(_SECONDS, lambda: [Evaluator(formula, (), Settings(digits, _SECONDS, "auto")).detailed()])
    except EvaluationError as error:
        return error


def _found(formula: Formula, digits: int) -> Evaluation:
    if isinstance(value := _value(formula, digits), Evaluation):
        return value
    raise value


def _from_integrals(formula: Formula) -> str | None:
    """Each double integral is done once. The digits stand if they survive every last-place error of those."""
    outer = [node for node in nodes.exposed(formula) if isinstance(node, nodes.Integral)]
    if not any(node.body.has(nodes.Binder) for node in outer):
        return None
    names = {node: sympy.Symbol(f"I{place}") for place, node in enumerate(dict.fromkeys(outer[::-1]))}
    values = [_found(node, _INTEGRAL_DIGITS).text for node in names]
    ends = ([fill(f"({value})*(1 {sign} 10^{1 - _INTEGRAL_DIGITS})") for sign in "+-"] for value in values)
    function = Evaluator(nodes.replaced(formula, names), [*names.values()], Settings(_DIGITS, _SECONDS, "auto"))
    texts = {function.detailed(*corner).text for corner in product(*ends)}
    return texts.pop() if len(texts) == 1 else None


def shown(formula: Formula) -> str:
    """The digits of a number that is not negative, with its fraction if that is short; or a formula with symbols."""
    if formula.free_symbols or formula.is_Integer:
        return typeset("{}", formula)
    try:
        if text := _from_integrals(formula):
            return text
        value = _found(formula, _DIGITS)
    except Divergent:
        return "infinite"
    except EvaluationError as error:
        advice = "; give its formula to evaluate, with a longer timeout" * isinstance(error, TimedOut)
        return f"not evaluated ({error}{advice})"
    return f"{value.exact} = {value}" if value.exact and len(value.exact) < _LONGEST_FRACTION else value.text
