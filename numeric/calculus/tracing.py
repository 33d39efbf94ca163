"""An arithmetic that writes down every intermediate value of one evaluation."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import Imprecise, Infinite, Value, is_integer
from finetti.numeric.calculus.body import Body
from finetti.numeric.functions.elementary import Max, Min, ceiling, floor, member, sin_pi
from finetti.symbolic.errors import OutOfReach, Undefined

# A step of the evaluation: how many came before it, and how the conditions before it turned out.
Step: TypeAlias = tuple[int, tuple[bool, ...]]

_UNROLLED = 5000


class Tracer:
    def __init__(self, A: Arithmetic, x: Value, follow_phases: bool) -> None:
        """Unless `follow_phases`, values that depend on a sine or a floor are left out: they would be noise."""
        self.A, self.follow_phases = A, follow_phases
        self.values: dict[Step, Value] = {}
        self.terms: dict[Step, tuple[Value, ...]] = {}  # of each addition
        self.leaders: dict[Step, int] = {}  # which term of each addition is the largest
        self.phases: dict[Step, Value] = {}  # the arguments of periodic functions
        self.operands: dict[Step, tuple[Value, ...]] = {}  # of each function, and the exponent of each power
        self._steps = 0
        self._branches: tuple[bool, ...] = ()
        self._noisy: dict[int, Value] = {}
        self._note(x)

    def _note(self, value: Value, *args: Value, noisy: bool = False) -> Value:
        self._steps += 1
        if not self.follow_phases and (noisy or any(id(arg) in self._noisy for arg in args)):
            self._noisy[id(value)] = value
        elif not isinstance(value, Infinite):
            self.values[self._steps, self._branches] = value
        return value

    def _note_operands(self, *operands: Value) -> None:
        if not any(id(operand) in self._noisy for operand in operands):
            self.operands[self._steps, self._branches] = operands

    def neg(self, x: Value) -> Value:
        result = self.A.neg(x)
        if id(x) in self._noisy:
            self._noisy[id(result)] = result
        return result

    def add(self, *terms: Value) -> Value:
        total = self._note(self.A.add(*terms), *terms)
        step = (self._steps, self._branches)
        if step in self.values:
            sizes = [self.A.ball(term).abs_upper() for term in terms]
            self.terms[step] = terms
            self.leaders[step] = sizes.index(max(sizes))
        return total

    def mul(self, *factors: Value) -> Value:
        return self._note(self.A.mul(*factors), *factors)

    def div(self, top: Value, bottom: Value) -> Value:
        return self._note(self.A.div(top, bottom), top, bottom)

    def pow(self, base: Value, exponent: Value) -> Value:
        self._note_operands(exponent)
        return self._note(self.A.pow(base, exponent), base, exponent)

    def compare(self, relation: str, left: Value, right: Value) -> bool:
        self.add(left, self.neg(right))
        outcome = self.A.compare(relation, left, right)
        self._branches += (outcome,)
        return outcome

    def call(self, function: Callable[..., Value], *args: Value) -> Value:
        if function in (Min, Max):
            for i, first in enumerate(args[:8]):
                for second in args[:i]:
                    self.add(first, self.neg(second))
        finite = not any(isinstance(arg, Infinite) for arg in args)
        if hasattr(function, "landmark") and finite:
            self._note(function.landmark(*args), *args)
        phase = args[0] if hasattr(function, "periodic") else None
        if hasattr(function, "phase") and finite:
            phase = function.phase(self.A, *args)
        if periodic := phase is not None:
            self.phases[self._steps, self._branches] = phase
        if function in (floor, ceiling, member) and not self.follow_phases:
            self.phases[-self._steps, self._branches] = floor(self.A, args[0])  # a single jump counts, however slow
        elif function in (floor, ceiling):
            self._note(sin_pi(self.A, args[0]), noisy=True)  # changes sign at every jump
        self._note_operands(*args)
        return self._note(self.A.call(function, *args), *args, noisy=periodic)

    def run(self, routine: Callable[..., Value], body: Body, *args: Any) -> Value:
        for part in (*body.constants, *body.factors, *filter(callable, args[:2])):  # the limits of an integral are lazy
            with suppress(Undefined, Imprecise):
                part(self)
        if body.fixed and all(map(is_integer, args)):
            if args[1] - args[0] >= _UNROLLED:
                raise OutOfReach("a sum of very many terms stands inside another sum or an integral")
            for j in range(int(args[1].p - args[0].p) + 1):
                body.f(self, args[0] + j)
        return self._note(routine(self.A, body, *args))

    def once(self, site: int, inputs: tuple[Value, ...], compute: Callable[[Any], Value]) -> Value:
        return self.A.once(site, inputs, compute)

    def constant(self, name: str) -> Value:
        return self.A.constant(name)
