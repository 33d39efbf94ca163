"""The compiled body of a sum, product, integral, limit or derivative."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import HALF, Imprecise, Infinite, Value, is_exact, magnitude, midpoint
from finetti.numeric.calculus.ratios import Ratio
from finetti.numeric.functions.elementary import Abs, cos, sin
from finetti.symbolic.errors import OutOfReach, Undefined

# These take an arithmetic, so that they can be run again at a higher precision, on a box, or under a tracer.
Function: TypeAlias = Callable[[Any, Value], Value]
Constant: TypeAlias = Callable[[Any], Value]


MAX_SCALE = 1 << 14
MAX_DEPTH = 1 << 17


def known(*values: Value) -> tuple[Constant, ...]:
    return tuple(partial(lambda value, _: value, value) for value in values)


class Wave(NamedTuple):
    amplitude: Function
    phase: Function
    sine: bool

    def __call__(self, A: Any, x: Value) -> Value:
        return A.mul(self.amplitude(A, x), A.call(sin if self.sine else cos, self.phase(A, x)))


class Scale(NamedTuple):
    """What the constants of a body say about where its features can lie."""

    bits: int  # each constant, and its distance from an integer, is between 2^-bits and 2^bits
    height: int  # the rational ones have at most this many bits
    largest: int  # the largest that could count the terms of a sum
    depth: int  # features are looked for from 2^-depth to 2^depth
    final: int = 0  # if a minor term was seen to gain beyond what the constants suggest: from where none does

    def reaching(self, depth: int) -> "Scale":
        return self._replace(depth=depth, final=depth) if depth > self.depth else self


def exponents(first: int, last: int) -> Iterator[int]:
    """Every integer at first, then ever more sparsely, up to `last`."""
    while first < last:
        yield first
        first += max(1, first // 4)
    yield last


@dataclass(frozen=True)
class Body:
    f: Function
    constants: tuple[Constant, ...] = ()  # its largest parts without the variable, but for `factors`
    waves: tuple[Wave, ...] = ()  # f as a sum of waves, if it is one
    factors: tuple[Constant, ...] = ()  # those that only scale it, and so say nothing about its shape
    closed: bool = False  # no integral, series, limit or derivative inside depends on the variable
    fixed: bool = False  # the range depends on no enclosing variable
    majorant: Function | None = None  # about as large at most, without the sines and floors that f has
    site: int | None = None  # with `inputs`, tells whether two calls have the same body
    inputs: tuple[Value, ...] = ()
    ratio: Callable[[Arithmetic], Ratio | None] = lambda _: None  # of its terms, where they are hypergeometric

    def envelope(self, A: Any, x: Value) -> Value:
        """Something as large as f that does not oscillate with it."""
        if not self.waves:
            return self.f(A, x)
        for wave in self.waves:
            wave.phase(A, x)  # shown to a tracer
        return A.add(*(A.call(Abs, wave.amplitude(A, x)) for wave in self.waves))

    def changed(self, point: Function, factor: Function | None = None) -> "Body":
        """The body at `point(t)`, times `factor(t)`."""

        def moved(f: Function, scaled: bool = True) -> Function:
            if scaled and factor:
                return lambda A, t: A.mul(f(A, point(A, t)), factor(A, t))
            return lambda A, t: f(A, point(A, t))

        waves = tuple(Wave(moved(w.amplitude), moved(w.phase, False), w.sine) for w in self.waves)
        majorant = self.majorant and moved(self.majorant)
        return Body(moved(self.f), self.constants, waves, self.factors, self.closed, majorant=majorant)

    def bound(self) -> "Body":
        """The majorant, to be surveyed where probes of f itself say nothing about the points between them."""
        if self.majorant is None:
            raise OutOfReach("the formula oscillates or jumps without end, and no bound for it is known")
        return Body(self.majorant, self.constants, (), self.factors, self.closed)

    def reflected(self) -> "Body":
        return self.changed(lambda A, t: A.neg(t))

    def scale(self, A: Arithmetic, *others: Value) -> Scale:
        values = list(others)
        for constant in self.constants:
            with suppress(Undefined, Imprecise):  # it may belong to a branch that is never taken
                values.append(constant(A))
        bits = height = count = 1
        for value in values:
            if isinstance(value, Infinite) or not A.ball(value).abs_lower() > 0:
                continue
            size = magnitude(value)
            bits = max(bits, abs(size))
            if 0 <= size < 64:
                gap = value - (midpoint(value) + HALF).floor()
                bits = max(bits, -magnitude(gap) if A.ball(gap).abs_lower() > 0 else 0)
            if is_exact(value):
                height = max(height, value.height_bits())
                count = max(count, 1 << size if 0 <= size <= 17 else 1)
        return Scale(bits, height, count, 64 + 2 * min(bits, MAX_SCALE))
