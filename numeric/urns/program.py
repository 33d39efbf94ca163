"""A user's formula as numbers for a stack machine, so that one compiled kernel serves every formula."""

import math
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy
import sympy
from numpy import uint64

from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.jit import inner
from finetti.symbolic.errors import OutOfReach
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.urns.weights import Stable

END, NUMBER, LOAD, SCALE, SHIFT, SELECT, ADD, MULTIPLY, POWER, LEAST, MOST, BELOW, AT_MOST = range(13)
EXP, LOG, SIN, COS, TAN, ATAN, ABS, FLOOR, ERF, ERFINV, STABLE = range(13, 24)
_FOLDS = {sympy.Add: ADD, sympy.Mul: MULTIPLY, sympy.Pow: POWER, sympy.Min: LEAST, sympy.Max: MOST}
_FOLDS |= {sympy.And: LEAST, sympy.Or: MOST, sympy.StrictLessThan: BELOW, sympy.LessThan: AT_MOST}
_CALLS = {sympy.exp: EXP, sympy.log: LOG, sympy.sin: SIN, sympy.cos: COS, sympy.tan: TAN, sympy.atan: ATAN}
_CALLS |= {sympy.Abs: ABS, sympy.floor: FLOOR, sympy.erf: ERF, sympy.erfinv: ERFINV}
_BATCH = 64
_STORE = 2 * _BATCH + 1  # cells at the far end of the stack, for each stable variable


def as_float(value: Formula) -> float:
    number = float(value if value.is_Rational else Evaluator(as_formula(value), (), Settings(17, 20, "auto"))())
    if not math.isfinite(number) or (not number and value.is_zero is False):
        raise OutOfReach("a number of the urn is outside the range of floats; rescale the masses and the weights")
    return number


class Program:
    """Formulas one after another, in postfix order. The first cells of the stack hold the variables."""

    def __init__(self, variables: Sequence[Formula]) -> None:
        self.variables, self.code = [*variables], [(END, 0.0)]
        self._starts: dict[Formula, int] = {}
        self._stables = count()

    def start_of(self, formula: Formula) -> int:
        if formula not in self._starts:
            self._starts[formula] = len(self.code)
            self.code += [*self._postfix(formula), (END, 0.0)]
        return self._starts[formula]

    def _postfix(self, node: Formula) -> Iterator[tuple[int, float]]:
        if node in self.variables:
            yield LOAD, self.variables.index(node)
        elif node in (sympy.true, sympy.false):
            yield NUMBER, float(bool(node))
        elif isinstance(node, sympy.Expr) and not node.free_symbols and not node.has(Stable):
            yield NUMBER, as_float(node)
        elif isinstance(node, sympy.GreaterThan | sympy.StrictGreaterThan):
            yield from self._postfix(node.reversed)
        elif isinstance(node, sympy.ceiling):
            yield from self._postfix(-sympy.floor(-node.args[0], evaluate=False))
        elif isinstance(node, sympy.Piecewise):
            yield NUMBER, math.nan
            for value, condition in reversed(node.args):
                yield from (*self._postfix(value), *self._postfix(condition), (SELECT, 0.0))
        elif (node.is_Mul or node.is_Add) and node.args[0].is_Number:
            yield from self._postfix(node.func(*node.args[1:]))
            yield SCALE if node.is_Mul else SHIFT, as_float(node.args[0])
        elif node.func in _FOLDS:
            yield from self._postfix(node.args[0])
            for operand in node.args[1:]:
                yield from (*self._postfix(operand), (_FOLDS[node.func], 0.0))
        elif isinstance(node, Stable):
            yield from (*self._postfix(node.args[0]), (STABLE, _STORE * next(self._stables)))
        elif node.func in _CALLS:
            yield from (*self._postfix(node.args[0]), (_CALLS[node.func], 0.0))
        else:
            known = "powers, exp, log, sin, cos, tan, atan, erf, erfinv, Abs, floor, ceiling, Min, Max and Piecewise"
            raise OutOfReach(f"the simulator cannot compute {node}; of random quantities it knows {known}")


REGISTERS = 5
U, V, X, PICK, REGIME = range(REGISTERS)
_SINE = tuple((-1) ** i * math.pi ** (2 * i + 1) / math.factorial(2 * i + 1) for i in range(10))


@inner
def uniform(random: Any) -> float:
    return float(max(random.random(), 2.0**-54))


@inner
def _erfinv(y: float) -> float:
    """Winitzki's approximation, then Halley's method."""
    log = math.log((1 - y) * (1 + y))
    middle = 2 / (math.pi * 0.147) + log / 2
    z = math.sqrt(math.sqrt(middle * middle - log / 0.147) - middle)
    for _ in range(3):
        miss = math.erf(z) - abs(y) if z < 0.5 else (1 - abs(y)) - math.erfc(z)
        z -= miss / (2 / math.sqrt(math.pi) * math.exp(-z * z) + z * miss)
    return math.copysign(z, y)


@inner
def sin_pi(t: float) -> float:
    """sin(pi t) on [0, 1], to about 15 digits. Unlike the library's sine it has no branch to mispredict."""
    t = min(t, 1 - t)
    c, z = _SINE, t * t
    zz = z * z
    low = c[0] + c[1] * z + (c[2] + c[3] * z) * zz
    high = c[4] + c[5] * z + (c[6] + c[7] * z) * zz + (c[8] + c[9] * z) * (zz * zz)
    return float(t * (low + high * (zz * zz)))


@inner
def _stable(random: Any, alpha: float, stack: Any, end: int) -> float:
    """Kanter's representation. A batch is drawn at once, so that slow functions overlap; `end` counts those left."""
    left = int(stack[uint64(end)])
    if left == 0:
        power = (1 - alpha) / alpha
        batch, waits = stack[end - _BATCH : end], stack[end - 2 * _BATCH : end - _BATCH]
        for i in range(_BATCH):
            batch[i], waits[i] = uniform(random), random.standard_exponential()
        for i in range(_BATCH):
            turn, sine = batch[i], sin_pi(batch[i])
            batch[i], waits[i] = sin_pi(alpha * turn) / sine, sin_pi((1 - alpha) * turn) / (waits[i] * sine)
        for i in range(_BATCH):
            waits[i] = power * math.log2(waits[i])
        for i in range(_BATCH):
            batch[i] *= 2.0 ** waits[i]
        left = _BATCH
    stack[uint64(end)] = left - 1
    return float(stack[uint64(end - left)])


def new_stack(steps: Any) -> Any:
    return numpy.zeros(REGISTERS + len(steps) + _STORE * int((steps == STABLE).sum()))


@inner
def computed(random: Any, steps: Any, numbers: Any, at: int, stack: Any) -> float:
    """`a` is the top of the stack, and the rest lies below `top`."""
    top, a = REGISTERS, 0.0
    while steps[uint64(at)] != END:
        step, number = steps[uint64(at)], numbers[uint64(at)]
        if step <= LOAD:
            stack[uint64(top)] = a
            top += 1
            a = number if step == NUMBER else stack[uint64(int(number))]
        elif step <= SHIFT:
            a = a * number if step == SCALE else a + number
        elif step == SELECT:
            top -= 2
            a = stack[top + 1] if a else stack[top]
        elif step <= AT_MOST:
            top -= 1
            a = _of_two(step, stack[uint64(top)], a)
        else:
            a = _stable(random, a, stack, len(stack) - 1 - int(number)) if step == STABLE else _of_one(step, a)
        at += 1
    return a


@inner
def _of_two(step: int, a: float, b: float) -> float:
    if step <= MULTIPLY:
        return a + b if step == ADD else a * b
    if step == POWER:
        return float(a**b)
    if step <= MOST:
        return min(a, b) if step == LEAST else max(a, b)
    return 1.0 if a < b or (step == AT_MOST and a == b) else 0.0


@inner
def _of_one(step: int, a: float) -> float:
    if step <= LOG:
        return math.exp(a) if step == EXP else math.log(a)
    if step <= COS:
        return math.sin(a) if step == SIN else math.cos(a)
    if step <= ATAN:
        return math.tan(a) if step == TAN else math.atan(a)
    if step <= FLOOR:
        return abs(a) if step == ABS else a // 1.0
    return math.erf(a) if step == ERF else _erfinv(a)
