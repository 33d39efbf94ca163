"""The remainder of an expansion at one point of its parameters, in units of the order that it is said to have."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import mpmath
import sympy
from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import Exact, Imprecise, Infinite, Value, accuracy, is_zero, magnitude, two_to
from finetti.numeric.checker.compare import Finding, Outcome
from finetti.numeric.checker.conditions import Condition
from finetti.numeric.checker.sampler import Sample
from finetti.numeric.checker.trends import Trend
from finetti.numeric.compiler.precision import LOCK, Settings, run
from finetti.numeric.compiler.printer import compiled, constants
from finetti.numeric.laplace.cubature import Cubature, multiple_integrals
from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.errors import Divergent, OutOfReach, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula

_MAX_BITS = 1 << 17
_PERIODS = 27720  # a multiple of 1, ..., 12
_WAVES = {"sin", "cos", "tan", "cot", "sec", "csc", "floor", "ceiling"}


class Outside(Exception):
    """The conditions leave out this size."""


@dataclass(frozen=True)
class Reading:
    """The variable is 2^`exponent`, or the inverse of that away from its point."""

    exponent: int
    variable: Exact
    sides: Outcome  # the right side without its remainder
    unit: Any  # log2 of the stated order
    ratio: Any  # log2 of the remainder in that unit; None if it cannot be told from 0


class Remainder:
    def __init__(self, claim: Claim, symbols: Sequence[Formula], settings: Settings) -> None:
        self.order = order = next(iter(claim.rhs.atoms(nodes.Order)))
        self.settings, self.symbols = settings, (*symbols, order.variable)
        self._integrals = multiple_integrals(claim.lhs, order) if order.point == sympy.oo else {}
        without, with_it = (nodes.replaced(claim.rhs, {order: x}) for x in (sympy.S.Zero, order.size))
        self._left = compiled(nodes.replaced(claim.lhs, self._integrals), (*self.symbols, *self._integrals.values()))
        self._right = compiled(without, self.symbols)
        self._unit = compiled(nodes.difference(with_it, without), self.symbols)
        doubled = nodes.replaced(claim.rhs, {order: nodes.Times(2, order.size)})
        self._double_unit = compiled(nodes.difference(doubled, without), self.symbols)
        self._angles = [compiled(wave.args[-1], self.symbols) for wave in _with_poles(claim.lhs, order.variable)]
        self._point = compiled(order.point, symbols)
        parts = [*constants(claim.lhs, {order.variable}), *_shaping(with_it, order.variable)]
        self._constants = [compiled(part, symbols) for part in set(parts) if not nodes.families(part)]
        A = settings.arithmetics()[0]()
        facts = (fact for fact in claim.domain.facts() if order.variable in fact.free_symbols)
        self._conditions = [Condition(fact, A) for fact in facts if not nodes.families(fact)]
        self.is_costly = bool(claim.statement.has(nodes.Ranged, nodes.Limit))
        self.wavers = any(_wavers(node, order.variable) for node in nodes.exposed(claim.statement))
        step = fmpq(1) if order.variable in claim.domain.integers() or not self.wavers else fmpq(7, 11)
        alternates = self.wavers or any(_wavers(node, None) for node in claim.statement.atoms(nodes.Power))
        self._offsets = [step * i for i in range(1 if not alternates else 2 if self.is_costly else 12)]
        self._cubatures: dict[Any, list[Cubature]] = {}

    @property
    def ways(self) -> tuple[int, ...]:
        point = self.order.point
        return (1,) if point == sympy.oo else (-1,) if nodes.is_infinite(point) else (1, -1)

    def scale(self, sample: Sample, deadline: float) -> int:
        """Each constant of the claim is between 2^-scale and 2^scale. Before that, a sequence may well turn."""
        sizes = [1]
        for constant in self._constants:
            with suppress(Undefined, OutOfReach, Imprecise):
                value = run(self.settings.arithmetics()[0](deadline), constant, sample.values, 128)
                sizes += [] if isinstance(value, Infinite) or not accuracy(value) else [abs(magnitude(value))]
        return max(sizes)

    def ladders(self, scale: int) -> Iterator[list[int]]:
        """Exponents of the sizes, in the order in which they are tried."""
        if not self.is_costly and scale < 256:
            yield [max(32, 2 * scale) << i for i in range(6)]
        for first in (32 + scale,) if self._integrals else (8 + min(scale, 8) // 2, 2 * scale + 16):
            yield [*range(first, first + 25, 6)]
        if self._integrals:
            return
        yield [*range(4, 13, 2)]
        yield [*range(3, 8)]

    def trend(self, readings: Sequence[Reading], of_unit: bool = False) -> Trend:
        values = [reading.unit if of_unit else reading.ratio for reading in readings]
        return Trend([mpmath.mpf(reading.exponent) for reading in readings], values, mpmath.ldexp(1, 1 - self._bits))

    @property
    def _bits(self) -> int:
        """To which the ratio is computed."""
        return 16 if self._integrals else 56 if self.is_costly else 300

    def read(self, sample: Sample, way: int, exponent: int, deadline: float, again: bool = False) -> Reading:
        """Where the formula wavers, the worst of several neighbouring sizes. `again` asks for the other method."""
        found = []
        for offset in self._offsets:
            with suppress(Outside):
                found.append(self._read(sample, way, exponent, offset, deadline, again))
        if not found:
            raise Outside
        worst = max(found, key=lambda reading: -mpmath.inf if reading.ratio is None else reading.ratio)
        return replace(worst, unit=found[0].unit)

    def _read(self, sample: Sample, way: int, exponent: int, offset: Exact, deadline: float, again: bool) -> Reading:
        *earlier, last = (arithmetic(deadline, again) for arithmetic in self.settings.arithmetics())
        # Just above a power of 2, sqrt(n) is nearly whole. The stride leaves that, and keeps the small residues.
        stride = 1 if self.is_costly or exponent < 32 else 2**exponent // (97 * _PERIODS) * _PERIODS + 1
        size = way * (two_to(exponent) + offset * stride)
        x = size
        if not nodes.is_infinite(self.order.point):
            if type(point := run(last, self._point, sample.values, 64)) is not fmpq:
                raise OutOfReach("the variable must tend to a rational number; shift it so that it tends to 0")
            x = point + 1 / size
        if not all(c.holds({**sample.entries.values, self.order.variable: x}) for c in self._conditions):
            raise Outside
        with LOCK.held:
            for A in earlier:
                with suppress(OutOfReach):
                    return self._reading(A, sample, exponent, x)
            return self._reading(last, sample, exponent, x)

    def _reading(self, A: Arithmetic, sample: Sample, exponent: int, x: Exact) -> Reading:
        values, bits = (*sample.values, x), self._bits + 8 * A.second_opinion
        unit = _finite(A.accurately(lambda: self._unit(A, *values), bits + 8, _MAX_BITS), "right")
        if not accuracy(unit) or is_zero(unit):
            raise (Undefined if is_zero(unit) else OutOfReach)("the stated order cannot be told from 0")
        double = _finite(A.accurately(lambda: self._double_unit(A, *values), 16, _MAX_BITS), "right")
        if not abs(A.ball(double) / unit - 2) < fmpq(1, 8):
            raise OutOfReach("the right side is far from linear in its remainder; take logarithms, or solve for it")
        if any(magnitude(_finite(run(A, angle, values, 64 + 4 * exponent), "left")) > 24 for angle in self._angles):
            raise Undefined("the left side comes near a pole again and again, between the sizes that can be tried")
        rough = _finite(run(A, self._right, values, 64 + 4 * exponent), "right")
        lead = max(0, magnitude(rough) - magnitude(unit)) if accuracy(rough) and not is_zero(rough) else 0
        prec = lead + bits + exponent + 16
        while prec <= _MAX_BITS:
            A.tick()
            try:
                with A.at(prec):
                    parts = [rule.integral(A, x, lead + bits) for rule in self._rules(sample, A)]
                    left = _finite(self._left(A, *values, *parts), "left")
                    right = _finite(self._right(A, *values), "right")
                    ratio = abs(A.ball(left - right) / unit)
                    seen = accuracy(ratio) >= bits and not ratio.is_zero()
                    if seen or ratio.is_zero() or (not accuracy(ratio) and magnitude(ratio) < -bits):
                        sides = Outcome(Finding.FAILS, "", left, right, A, prec)
                        return Reading(exponent, x, sides, _log(A, unit), _log(A, ratio) if seen else None)
                    missing = bits - accuracy(ratio) + 8 if accuracy(ratio) else max(bits, magnitude(ratio))
            except Imprecise:
                missing = prec
            prec, lead = prec + missing, lead + missing
        raise OutOfReach("the remainder is too small beside the two sides")

    def _rules(self, sample: Sample, A: Arithmetic) -> list[Cubature]:
        if sample.values not in self._cubatures:
            at = {s: nodes.number(x) for s, x in zip(sample.symbols, sample.values, strict=True) if type(x) is fmpq}
            self._cubatures[sample.values] = [
                Cubature(nodes.substitute(integral, at), self.order.variable, A.tick) for integral in self._integrals
            ]
        return self._cubatures[sample.values]


def _shaping(node: Formula, variable: Formula) -> list[Formula]:
    """The constants of an expansion, but for its coefficients, which cannot make a remainder grow for a while."""
    if variable not in node.free_symbols:
        return []
    if isinstance(node, nodes.Plus | nodes.Minus | nodes.Times) or (
        isinstance(node, nodes.Over) and not any(variable in s.free_symbols for s in node.denominator.atoms(nodes.Plus))
    ):
        return [part for arg in node.args for part in _shaping(arg, variable)]
    return constants(node, {variable})


def _wavers(node: Formula, variable: Formula | None) -> bool:
    """Whether it may differ from one size to the next, however large they are."""
    if variable is not None and variable not in node.free_symbols:
        return False
    if isinstance(node, nodes.Power):
        return isinstance(node.base, nodes.Minus) and bool(node.exponent.free_symbols)
    return isinstance(node, nodes.Member) or (isinstance(node, nodes.Call) and node.name in _WAVES)


def _with_poles(formula: Formula, variable: Formula) -> Iterator[Formula]:
    """The periodic functions that give it a pole in each period."""
    for node in nodes.exposed(formula):
        waves, names = [node], {"tan", "cot", "sec", "csc"}
        if isinstance(node, nodes.Over):
            parts = node.denominator.args if isinstance(node.denominator, nodes.Times) else [node.denominator]
            waves, names = [part.base if isinstance(part, nodes.Power) else part for part in parts], {"sin", "cos"}
        yield from (w for w in waves if isinstance(w, nodes.Call) and w.name in names and variable in w.free_symbols)


def _finite(value: Value, side: str) -> Value:
    if isinstance(value, Infinite):
        raise (Divergent if side == "left" else Undefined)(f"on the {side}, {value.reason}")
    return value


def _log(A: Arithmetic, value: Value) -> Any:
    with A.at(400):
        mantissa, exponent = abs(A.ball(value)).mid().man_exp()
    with mpmath.workprec(400 + int(exponent).bit_length()):
        return mpmath.log(int(mantissa), 2) + int(exponent)
