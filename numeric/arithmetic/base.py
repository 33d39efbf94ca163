"""The operations that compiled code calls, common to both back ends."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from operator import is_
from typing import Any, ClassVar

from flint import fmpq

from finetti.numeric.arithmetic.values import (
    ONE,
    ZERO,
    Ball,
    Imprecise,
    Infinite,
    Value,
    accuracy,
    is_exact,
    is_integer,
    is_zero,
)
from finetti.symbolic.errors import NotReal, OutOfReach, TimedOut, Undefined
from finetti.symbolic.formula.nodes import RELATIONS


class Arithmetic(ABC):
    """One evaluation's precision, limits and caches. Rationals stay exact until they outgrow `exact_bits`."""

    name: ClassVar[str]
    rigorous: ClassVar[bool]  # whether the library under it proves its error bounds
    direct_terms: ClassVar[int]  # how long a sum has to be before anything cleverer than adding is tried

    def __init__(self, deadline: float | None = None, second_opinion: bool = False) -> None:
        self.deadline = deadline
        self.second_opinion = second_opinion  # use the other method for each integral and slow series
        self.estimated = False  # whether some radius rests on an estimate and not on a bound
        self.patience: int | None = None  # the longest loop that a probe may start
        self.hasty = False  # whether a function may give a wide ball where a narrow one is costly
        self.hurried = 0  # how often one did
        self.prec = 53
        self.exact_bits = 0
        self.remembered: dict[object, tuple[Any, ...]] = {}

    @abstractmethod
    def ball(self, x: Value) -> Ball:
        """A rational, an int or a ball as a ball."""

    @abstractmethod
    def complex(self, real: Value, imag: Value) -> Ball:
        """A complex box, with the methods of python-flint's `acb`."""

    @abstractmethod
    def power_of_two(self, exponent: int) -> Ball:
        """An exact ball, for an exponent too large to write the number out."""

    @abstractmethod
    def primitive(self, name: str, *args: Any) -> Ball:
        """The library's own function, at arguments where it is real and finite."""

    @abstractmethod
    def _use(self, prec: int) -> int:
        """Set the library's precision and return the one before."""

    def on_the_line(self, *values: Value) -> "Arithmetic":
        """The arithmetic for a method that needs these values to be real."""
        return self

    def at(self, prec: int, exact_bits: int | None = None) -> "_Precision":
        """For a `with` block."""
        return _Precision(self, prec, 256 * prec if exact_bits is None else exact_bits)

    @contextmanager
    def probing(self, patience: int | None) -> Iterator[None]:
        before, self.patience = self.patience, patience
        try:
            yield
        finally:
            self.patience = before

    def with_haste(self, hasty: bool, compute: Callable[[], Value]) -> Value:
        before, self.hasty = self.hasty, hasty
        try:
            return compute()
        finally:
            self.hasty = before

    def tick(self) -> None:
        if self.deadline is not None and time.monotonic() > self.deadline:
            raise TimedOut("the time limit passed")

    def afford(self, steps: int, what: str, limit: int = 10**9) -> None:
        if steps > (limit if self.patience is None else self.patience):
            raise OutOfReach(f"{what} takes too many steps")

    def accurately(self, compute: Callable[[], Value], bits: int, most: int, enough: Ball = None) -> Value:
        """Raise the precision until `bits` bits are known, or the radius is below `enough`, or it passes `most`."""
        prec = bits + 24
        while True:
            self.tick()
            last = prec >= most
            try:
                with _Precision(self, prec, 2 * prec):
                    value = compute() if enough is None else self._thrifty(compute, enough)
            except Imprecise:
                if last:
                    raise
                known = 0
            else:
                if isinstance(value, Infinite) or last or (known := accuracy(value)) >= bits:
                    return value
                if enough is not None and value.rad() <= enough:
                    return value
            prec = min(most, prec + bits - known + 16 if known > 0 else 3 * prec)

    def _thrifty(self, compute: Callable[[], Value], enough: Ball) -> Value:
        """In haste, and again without if that mattered. Most nodes in a thin tail need no right digit."""
        before = self.hurried
        try:
            value = self.with_haste(True, compute)
            if self.hurried == before or (not isinstance(value, Infinite) and self.ball(value).rad() <= enough):
                return value
        except Imprecise:
            if self.hurried == before:
                raise
        return self.with_haste(False, compute)

    def sign(self, x: Value) -> int:
        if isinstance(x, Infinite):
            if not x.sign:
                raise Undefined(x.reason)
            return x.sign
        if type(x) is fmpq:
            return 0 if not x else 1 if x.p > 0 else -1
        if x > 0:
            return 1
        if x < 0:
            return -1
        if x.is_zero():
            return 0
        raise Imprecise("a quantity cannot be told from 0")

    def absolute(self, x: Value) -> Value:
        return abs(x)

    def tamed(self, x: Value) -> Value:
        """A running total, as a ball once it has outgrown exact arithmetic."""
        return self.ball(x) if is_exact(x) and x.height_bits() > self.exact_bits else x

    def neg(self, x: Value) -> Value:
        return Infinite(-x.sign, x.reason, x.invertible) if isinstance(x, Infinite) else -x

    def add(self, total: Value, *terms: Value) -> Value:
        for term in terms:
            if type(term) is Infinite:
                if type(total) is Infinite and total.sign * term.sign != 1:
                    raise Undefined(f"two infinite terms are added ({term.reason})")
                total = term
            elif type(total) is not Infinite:
                total = total + term
        return total

    def mul(self, product: Value, *factors: Value) -> Value:
        for factor in factors:
            if type(factor) is Infinite:
                product = self._scaled(factor, product)
            elif type(product) is Infinite:
                product = self._scaled(product, factor)
            elif (type(product) is fmpq and not product) or (type(factor) is fmpq and not factor):
                product = ZERO
            else:
                product = product * factor
        return product

    def _scaled(self, infinite: Infinite, factor: Value) -> Infinite:
        if isinstance(factor, Infinite):
            if not (infinite.invertible and factor.invertible):
                raise Undefined(f"two infinite factors are multiplied ({infinite.reason})")
            return Infinite(infinite.sign * factor.sign, infinite.reason, True)
        if not (sign := self.sign(factor)):
            raise Undefined(f"0 times an infinite factor ({infinite.reason})")
        return Infinite(infinite.sign * sign, infinite.reason, infinite.invertible)

    def div(self, top: Value, bottom: Value) -> Value:
        if isinstance(bottom, Infinite):
            if isinstance(top, Infinite) or not bottom.invertible:
                raise Undefined(f"a division by an infinite quantity ({bottom.reason})")
            return ZERO
        if not self._nonzero(bottom):
            if isinstance(top, Infinite) or not self.sign(top):
                raise Undefined("0/0" if is_zero(top) else "a division by 0")
            return Infinite(0, "a division by 0", False)
        if isinstance(top, Infinite):
            return self._scaled(top, bottom)
        return ZERO if is_zero(top) else top / bottom

    def _nonzero(self, x: Value) -> bool:
        return self.sign(x) != 0

    def pow(self, base: Value, exponent: Value) -> Value:
        if isinstance(exponent, Infinite):
            raise Undefined(f"an infinite exponent ({exponent.reason})")
        if isinstance(base, Infinite):
            if not (is_integer(exponent) and exponent and base.invertible):
                raise Undefined(f"a power of an infinite quantity ({base.reason})")
            return ZERO if exponent < 0 else Infinite(base.sign ** int(exponent.p % 2 + 2), base.reason, True)
        if type(exponent) is fmpq and exponent.q == 1:
            return self._integer_power(base, exponent.p)
        sign = self.sign(base)
        if sign < 0:
            if not is_exact(exponent) and exponent.contains_integer():
                raise Imprecise("an exponent cannot be told from an integer")
            raise NotReal("a negative number is raised to a power that is not an integer")
        if sign == 0:
            return {1: ZERO, 0: ONE, -1: self.div(ONE, ZERO)}[self.sign(exponent)]
        if type(base) is fmpq:
            if (height := base.height_bits()) == 1:
                return ONE
            if type(exponent) is fmpq and height <= self.exact_bits // 8 and exponent.q <= height:
                degree = int(exponent.q)
                root = fmpq(base.p.root(degree), base.q.root(degree))
                if root**degree == base:
                    return self._integer_power(root, exponent.p)
        return self.primitive("pow", base, exponent)

    def _integer_power(self, base: Value, exponent: Any) -> Value:
        if not exponent:
            return ONE
        if exponent < 0:
            return self.div(ONE, self._integer_power(base, -exponent))
        if is_exact(base):
            if base.q == 1 and abs(base) <= 1:
                return base if exponent % 2 else base * base
            if base.height_bits() * exponent <= self.exact_bits:
                return base ** int(exponent)
        base = self.ball(base)
        if not base.abs_lower() > 0:  # Arb's own power is NaN on a ball around 0
            if exponent >= 1 << 30:
                bound = self.pow(base.abs_upper(), fmpq(exponent)) if not base.is_zero() else ZERO
                return self.plus_minus(ZERO, bound)
            root = self._integer_power(base, exponent // 2)
            return self.mul(root, root, base if exponent % 2 else ONE)
        if exponent < 1 << 30:
            return base ** int(exponent)
        sign = self.sign(base)
        return self.primitive("pow", sign * base, fmpq(exponent)) * sign ** int(exponent % 2)

    def compare(self, relation: str, left: Value, right: Value) -> bool:
        return self.sign(self.add(left, self.neg(right))) in RELATIONS[relation]

    def call(self, function: Callable[..., Value], *args: Value) -> Value:
        for arg in args:
            if type(arg) is Infinite and not (arg.sign and hasattr(function, "takes_infinity")):
                raise Undefined(f"{function.__name__} of an infinite quantity ({arg.reason})")
        return function(self, *args)

    def run(self, routine: Callable[..., Value], *args: Any) -> Value:
        """A sum, product, integral, limit or derivative."""
        return self.with_haste(False, lambda: routine(self, *args)) if self.hasty else routine(self, *args)

    def once(self, site: int, inputs: tuple[Value, ...], compute: Callable[[Any], Value]) -> Value:
        """A part of a loop's body that does not depend on the loop's variable."""
        kept = self.remembered.get(site)
        if kept is not None and kept[1] >= self.prec and all(map(is_, kept[0], inputs)):
            return kept[2]
        with self.probing(None), self.at(self.prec):
            value = self.with_haste(False, lambda: compute(self))
        self.remembered[site] = (inputs, self.prec, value)
        return value

    def constant(self, name: str) -> Ball:
        return self.primitive(name)

    def estimate(self) -> None:
        """Called by a method whose error is estimated and not bounded."""
        self.estimated = True

    def plus_minus(self, x: Value, error: Value) -> Ball:
        bound = self.ball(error).abs_upper()
        return self.ball(x) + bound.union(-bound)


class _Precision:
    """A class, since a generator's context manager costs too much at every node of a quadrature."""

    __slots__ = ("A", "before", "exact_bits", "prec")

    def __init__(self, A: Arithmetic, prec: int, exact_bits: int) -> None:
        self.A, self.prec, self.exact_bits = A, prec, exact_bits

    def __enter__(self) -> None:
        A = self.A
        self.before = A.prec, A.exact_bits, A._use(self.prec)
        A.prec, A.exact_bits = self.prec, self.exact_bits

    def __exit__(self, *_: object) -> None:
        A = self.A
        A.prec, A.exact_bits, library = self.before
        A._use(library)
