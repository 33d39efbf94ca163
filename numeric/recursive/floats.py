"""Formulas on arrays of doubles. The tree is walked, so no text is executed."""

from functools import lru_cache, reduce
from typing import Any

import numpy
import sympy

from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.errors import BadInput, NearZero, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.recursive.weights import Weights, n

CHUNK = 1 << 13

_SETTINGS = Settings(17, 60.0, "auto")
_NAMED: dict[str, Any] = {"Abs": numpy.abs, "ceiling": numpy.ceil, "atan": numpy.arctan}
_NAMED |= {name: getattr(numpy, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tanh", "cosh", "floor", "sign")}
_FOLDED: dict[Any, Any] = {nodes.Plus: numpy.add, nodes.Times: numpy.multiply, nodes.Over: numpy.divide}
_FOLDED |= {nodes.Power: numpy.power, nodes.Some: numpy.logical_or, "Min": numpy.minimum, "Max": numpy.maximum}


def refuse_parameters(formula: Formula, *variables: Formula) -> None:
    if parameters := sorted(map(str, formula.free_symbols - set(variables))):
        raise BadInput(f"numbers need a value in place of {', '.join(parameters)} in {formula}")


@lru_cache(maxsize=4096)
def number(formula: Formula) -> float:
    refuse_parameters(formula)
    return float(formula) if formula.is_Rational else float(_one_by_one(formula, n, numpy.zeros(1))[0])


def numbers(formulas: Any) -> Any:
    return numpy.array([number(f if f.is_Rational else as_formula(f)) for f in formulas])


def end_of(end: Formula) -> float:
    return float(end.doit()) if nodes.is_infinite(end) else number(end)


def _one_by_one(formula: Formula, variable: Formula, points: Any) -> Any:
    function = Evaluator(formula, (variable,), _SETTINGS)

    def value(point: float) -> float:
        try:
            return float(function(int(point) if point.is_integer() else point))
        except NearZero:
            return 0.0
        except Undefined as error:
            at = f" at {variable} = {point:g}" * (variable in formula.free_symbols)
            raise BadInput(f"{formula} has no value{at}: {error}") from None

    distinct, places = numpy.unique(points, return_inverse=True)
    return numpy.array([*map(value, distinct.tolist())])[places].reshape(numpy.shape(points))


def rough(node: Formula, variable: Formula, points: Any) -> Any:
    """In plain floating point as far as NumPy has the functions."""

    def at(part: Formula) -> Any:
        return rough(part, variable, points)

    match node:
        case sympy.Symbol():
            return points
        case nodes.All():
            return reduce(numpy.logical_and, map(at, node.args), numpy.True_)
        case nodes.Not():
            return ~at(node.operand)
        case nodes.Compare():
            return numpy.isin(numpy.sign(at(node.left) - at(node.right)), [*nodes.RELATIONS[node.relation]])
        case nodes.Cases() if not node.has(nodes.Member):
            return numpy.select([at(test) for _, test in node.args], [at(value) for value, _ in node.args], numpy.nan)
        case _ if variable not in node.free_symbols and not isinstance(node, nodes.Condition):
            return numpy.float64(number(node))
        case nodes.Minus():
            return -at(node.operand)
        case nodes.Plus(args=(1, nodes.Minus(operand=nodes.Call(name="exp", operands=(power,))))):
            return -numpy.expm1(at(power))
        case nodes.Call(name=name, operands=(operand,)) if name in _NAMED:
            return _NAMED[name](at(operand))
        case nodes.Call(name=name) if name in _FOLDED:
            return reduce(_FOLDED[name], map(at, node.operands))
        case _ if type(node) in _FOLDED:
            return reduce(_FOLDED[type(node)], map(at, node.args))
    return _one_by_one(node, variable, points)


def values(formula: Formula, variable: Formula, points: Any) -> Any:
    """Floating point is kept if it has ten right digits at the ends and the middle; else the evaluator does all."""
    refuse_parameters(formula, variable)
    if not len(points):
        return numpy.zeros(0)
    with numpy.errstate(all="ignore"):
        found = rough(formula, variable, points) + numpy.zeros(len(points))
    probes = [points.argmin(), len(points) // 2, points.argmax()]
    right = _one_by_one(formula, variable, points[probes])
    if numpy.isfinite(found).all() and numpy.allclose(found[probes], right, rtol=1e-10, atol=1e-300):
        return found
    return _one_by_one(formula, variable, points)


@lru_cache(maxsize=32)
def steps(weights: Weights, start: int, stop: int) -> Any:
    """1 - q_n for these n. They are asked for a `CHUNK` at a time, so that a long run needs no more memory."""
    weights.reach(stop)
    if weights.length:
        return numpy.array([number(nodes.difference(sympy.S.One, weights.at(i))) for i in range(start, stop)])
    found = values(weights.step, n, numpy.arange(start, stop, dtype=float))
    if (outside := (found < 0) | (found > 1)).any():
        raise BadInput(f"the weights must lie strictly between 0 and 1, and q_{start + outside.argmax()} does not")
    return found


def chunks(start: int, stop: int) -> Any:
    return ((first, min(first + CHUNK, stop)) for first in range(start, stop, CHUNK))
