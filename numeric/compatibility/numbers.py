"""A model's quantities at one value of its parameters."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy
from flint import arb

from finetti.numeric.arithmetic.on_arb import ArbArithmetic
from finetti.numeric.arithmetic.values import Imprecise, Infinite, accuracy, magnitude
from finetti.numeric.compatibility.region import value
from finetti.numeric.compatibility.transport import Tables
from finetti.numeric.compiler import decimals
from finetti.numeric.compiler.evaluator import Evaluation, _evaluation
from finetti.numeric.compiler.precision import LOCK, Settings
from finetti.symbolic.compatibility.equations import second_sides
from finetti.symbolic.compatibility.forms import slope
from finetti.symbolic.compatibility.inverses import Expr, Piece
from finetti.symbolic.errors import NearZero, OutOfReach

_ROUNDS = 4


def agreed(compute: Callable[[int], list[arb]], settings: Settings, may_vanish: bool = False) -> list[arb]:
    """Balls from two tables of different fineness, whose gap is far wider than the error of the finer."""
    bits = settings.bits + 14
    before = compute(bits)
    for done in range(_ROUNDS):
        bits += max(12, bits // 8) << done
        after = compute(bits)
        with LOCK.held, ArbArithmetic(None).at(2 * bits):
            balls = [
                b + arb(0, 2 * abs(a - b).upper()) + b * arb(0, arb(2) ** -bits)
                for a, b in zip(before, after, strict=True)
            ]
            sharp = [
                accuracy(ball) > settings.bits + 2 and decimals.rounds_alike(ball, settings.digits) for ball in balls
            ]
            tiny = may_vanish and all(sharp[:-1]) and magnitude(balls[-1]) < magnitude(balls[0]) - settings.bits - 8
        if all(sharp) or (tiny and 0 in balls[-1]):
            return balls
        before = after
    raise OutOfReach("tables of the density at rising precision do not agree; the metric may be infinite")


def written(ball: arb, settings: Settings) -> Evaluation:
    A = ArbArithmetic(None)
    A.estimate()
    with LOCK.held, A.at(2 * settings.bits + 64):
        if 0 in ball:
            raise NearZero(decimals.power_of_ten_above(ball))
        return _evaluation(A, ball, settings)


@dataclass(frozen=True)
class Numbers:
    """For a model without a closed quantile function. `parts` are the pieces of its density, each with the quantity."""

    parts: tuple[tuple[Piece, Expr], ...]
    x: Expr
    t: Expr
    symbols: tuple[Expr, ...]
    mean: Expr
    variance: Expr

    def __getstate__(self) -> dict[str, Any]:
        return {name: field for name, field in vars(self).items() if name != "_tables"}

    @cached_property
    def _tables(self) -> Tables:
        return Tables(self.parts, self.x, self.t, self.symbols)

    def equation(self, point: Mapping[Expr, Any], settings: Settings) -> list[arb]:
        """The metric, the right side of (44), and its residual."""
        deadline, t = settings.deadline(), self.t
        slopes = (slope(self.mean, t), slope(self.variance, t), slope(self.variance, t, 2))

        def compute(bits: int) -> list[arb]:
            g, g1 = self._tables.metric(point, bits, deadline)
            left_over = 1e6 if deadline is None else deadline - time.monotonic()
            try:
                known = [value(sympy.S(e), point, bits + 40, left_over) for e in slopes]
            except Imprecise as error:
                raise OutOfReach(str(error)) from None
            if any(isinstance(number, Infinite) for number in known) or not g > 0:
                raise OutOfReach("the metric vanishes, or the mean or the variance has no derivative")
            with LOCK.held, ArbArithmetic(None).at(2 * bits):
                m1, v1, v2 = (arb(number).mid() for number in known)
                left, right = second_sides(m1, v1, v2, g, g1)
                return [g, right.mid(), (left - right).mid()]

        return agreed(compute, settings, may_vanish=True)

    def metric(self, point: Mapping[Expr, Any], settings: Settings) -> list[arb]:
        """The metric and its derivative."""
        deadline = settings.deadline()
        return agreed(lambda bits: self._tables.metric(point, bits, deadline), settings, may_vanish=True)

    def distance(self, point: Mapping[Expr, Any], tau: Any, settings: Settings) -> arb:
        deadline = settings.deadline()
        return agreed(lambda bits: self._tables.distance(point, tau, bits, deadline), settings)[0]
