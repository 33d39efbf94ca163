"""A claim at one point."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import sympy

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import (
    INFINITY,
    Imprecise,
    Infinite,
    Value,
    accuracy,
    is_exact,
    is_zero,
    magnitude,
)
from finetti.numeric.compiler import decimals
from finetti.numeric.compiler.precision import GUARD, LOCK, Settings, run
from finetti.numeric.compiler.printer import compiled
from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.errors import EvaluationError, NotReal, OutOfReach, TimedOut
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula

_SHOWN_DIGITS = 15
_LAST_ROUND = 0.3  # seconds; after a round that took longer, sides that both look like 0 are not pressed further
_MAX_BITS = 1 << 16


class Finding(Enum):
    HOLDS = auto()
    FAILS = auto()
    NO_VALUE = auto()  # 0/0, or both sides infinite
    NOT_REAL = auto()
    UNKNOWN = auto()
    TIMED_OUT = auto()


@dataclass(frozen=True)
class Outcome:
    finding: Finding
    reason: str = ""
    left: Value = None
    right: Value = None
    A: Any = None  # the arithmetic that gave the two values
    prec: int = 0

    @property
    def exact(self) -> bool:
        return is_exact(self.left) and is_exact(self.right) and not self.A.estimated

    @property
    def diverges(self) -> bool:
        return isinstance(self.left, Infinite) or isinstance(self.right, Infinite)

    @property
    def shared_bits(self) -> int:
        """How many leading bits two different values have in common."""
        if self.diverges:
            return 0
        with LOCK.held, self.A.at(self.prec):
            return max(0, max(map(magnitude, (self.left, self.right))) - magnitude(self.left - self.right))


class Comparison:
    """`known` are functions for sides that are compiled already."""

    def __init__(
        self, claim: Claim, symbols: tuple[Formula, ...], settings: Settings, known: Mapping[Formula, Any] | None = None
    ) -> None:
        self.claim, self.settings = claim, settings
        self.sides = [(known or {}).get(side) or compiled(side, symbols) for side in (claim.lhs, claim.rhs)]
        self.signs = nodes.RELATIONS[claim.relation.value]
        self._mentions_infinity = any(side in (sympy.oo, nodes.Minus(sympy.oo)) for side in (claim.lhs, claim.rhs))

    def at(self, values: tuple[Any, ...], bits: int, deadline: float | None, second_opinion: bool = False) -> Outcome:
        for arithmetic in self.settings.arithmetics():
            with LOCK.held:
                outcome = self._with(arithmetic(deadline, second_opinion), values, bits)
            if outcome.finding is not Finding.UNKNOWN:
                break
        return outcome

    def _with(self, A: Arithmetic, values: tuple[Any, ...], bits: int) -> Outcome:
        prec, doubt = bits + GUARD, "the cancellation is too strong"
        first_noise = None
        while prec <= max(_MAX_BITS, 4 * bits):
            started, where, sides = time.monotonic(), "left", []
            try:
                for function in self.sides:
                    sides.append(run(A, function, values, prec))
                    where = "right"
            except Imprecise as error:
                if prec > 8 * (bits + GUARD):
                    return Outcome(Finding.UNKNOWN, f"on the {where}, {error}")
                prec *= 2
                continue
            except EvaluationError as error:
                kinds = {NotReal: Finding.NOT_REAL, TimedOut: Finding.TIMED_OUT, OutOfReach: Finding.UNKNOWN}
                return Outcome(kinds.get(type(error), Finding.NO_VALUE), f"on the {where}, {error}")
            left, right = sides
            with A.at(prec):
                if isinstance(left, Infinite) or isinstance(right, Infinite):
                    return self._infinite(A, left, right)
                gap = left - right
                if gap > 0 or gap < 0 or is_zero(gap):
                    return Outcome(
                        Finding.HOLDS if A.sign(gap) in self.signs else Finding.FAILS, "", left, right, A, prec
                    )
                noise = magnitude(gap) if not gap.is_zero() else -(1 << 40)
                sizes = [magnitude(side) for side in sides if not is_zero(side) and accuracy(side) > 0]
            first_noise = noise if first_noise is None else first_noise
            # Where both sides look like 0, digits are counted from the size of the rounding errors that cancelled.
            slow = time.monotonic() - started > _LAST_ROUND or prec > 12 * (bits + GUARD)
            missing = noise - max(sizes) + bits if sizes else 1 - (slow and noise < min(first_noise, 0) - bits)
            if missing <= 0 or gap.is_zero():
                if 0 in self.signs:
                    return Outcome(Finding.HOLDS, "", left, right, A, prec)
                doubt = "the two sides cannot be told apart, and the inequality is strict"
                if slow:
                    break
            prec = prec + missing + GUARD if sizes and 0 < missing < prec else 2 * prec
        return Outcome(Finding.UNKNOWN, doubt)

    def _infinite(self, A: Arithmetic, left: Value, right: Value) -> Outcome:
        where, infinite = ("left", left) if isinstance(left, Infinite) else ("right", right)
        both = isinstance(left, Infinite) and isinstance(right, Infinite)
        if both and not self._mentions_infinity:
            return Outcome(Finding.NO_VALUE, f"both sides are infinite ({infinite.reason})")
        left_sign, right_sign = (side.sign if isinstance(side, Infinite) else 0 for side in (left, right))
        if any(isinstance(side, Infinite) and not side.sign for side in (left, right)):
            if self.signs != {0} or both:
                return Outcome(Finding.NO_VALUE, f"on the {where}, {infinite.reason}")
            holds = False
        else:
            holds = (left_sign > right_sign) - (left_sign < right_sign) in self.signs
        reason = "" if self._mentions_infinity else f"on the {where}, {infinite.reason}"
        return Outcome(Finding.HOLDS if holds else Finding.FAILS, reason, left, right, A, A.prec)


def shown(outcome: Outcome) -> tuple[str, str]:
    """Both values, with right digits only, and enough of them to show the difference."""
    A, sides = outcome.A, (outcome.left, outcome.right)
    known = [0 if isinstance(side, Infinite) else min(accuracy(side), 1 << 16) for side in sides]
    with LOCK.held, A.at(max(known) + 64):
        digits = max(_SHOWN_DIGITS, min(outcome.shared_bits * 3 // 10 + 6, 200))

        def written(side: Value, bits: int) -> str:
            if isinstance(side, Infinite):
                return {1: "oo", -1: "-oo"}[side.sign] if side.reason == INFINITY.reason else "diverges"
            if short := decimals.fraction(side):
                return short
            for figures in range(min(digits, bits * 3 // 10 - 1), 0, -1):
                if decimals.rounds_alike(side, figures):
                    return decimals.decimal(side, figures)
            return f"smaller than {decimals.power_of_ten_above(side)}"

        return written(sides[0], known[0]), written(sides[1], known[1])
