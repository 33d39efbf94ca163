"""A law on a range of whole numbers, with every digit of every chance right."""

import heapq
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import mpmath
from flint import arb

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.on_arb import ArbArithmetic
from finetti.numeric.arithmetic.values import Ball, Imprecise, accuracy
from finetti.numeric.compiler import decimals
from finetti.numeric.compiler.precision import LOCK, Settings
from finetti.numeric.layout import Grid, Report
from finetti.numeric.partitions.rows import TWO_LIMBS
from finetti.symbolic.errors import BadInput, OutOfReach

_ROUNDS = 7
_FEW = 4
_ROWS = 15


@dataclass(frozen=True, repr=False)
class Law(Report, Mapping[int, Any]):
    """Maps each value, from `first` on, to its chance as an mpmath number. `pmf` holds the same as decimals.

    `certified`: the errors are within Arb's proved bounds.
    """

    first: int
    pmf: tuple[str, ...]
    mean: str
    digits: int
    certified: bool
    _settle: Callable[[Fraction], int] | None = field(
        default=None, compare=False
    )  # a quantile that the digits leave open

    def __getitem__(self, value: int) -> Any:
        if value not in range(self.first, self.first + len(self.pmf)):
            raise KeyError(value)
        written = self.pmf[int(value) - self.first]
        return mpmath.mp.make_mpf(mpmath.libmp.from_str(written, 4 * self.digits + 24, "n"))

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.first, self.first + len(self.pmf)))

    def __len__(self) -> int:
        return len(self.pmf)

    def __getstate__(self) -> dict[str, Any]:
        try:
            pickle.dumps(self._settle)
        except (pickle.PicklingError, AttributeError, TypeError):  # the model is a function that cannot be pickled
            return vars(self) | {"_settle": None}
        return vars(self)

    def _headline(self) -> tuple[str, list[str]]:
        return f"A law on {self.first}, ..., {self.first + len(self) - 1}", [f"mean: {self.mean}"]

    def _sections(self) -> list[tuple[str, Grid]]:
        likeliest = sorted(heapq.nlargest(_ROWS, self, key=self.__getitem__))
        prose = "Its chances:" if len(self) <= _ROWS else f"Its {_ROWS} likeliest values; pmf has them all:"
        return [(prose, [("value", "chance"), *((str(value), self.pmf[value - self.first]) for value in likeliest)])]

    def quantile(self, level: Any) -> int:
        """The least value at which the chances have added up to `level`."""
        try:
            wanted = Fraction(str(level))
        except (ValueError, ZeroDivisionError):
            wanted = Fraction(0)
        if not 0 < wanted < 1:
            raise BadInput(f"a level is a number between 0 and 1, not {level!r}")
        if len(values := self.candidates(wanted)) == 1:
            return values[0]
        if not self._settle:
            raise OutOfReach(
                f"to {self.digits} digits, the chances add up to exactly that level next to {values[0]}; "
                "make the law again from its model, which this copy does not hold"
            )
        return self._settle(wanted)

    def candidates(self, level: Fraction) -> range:
        """The values that may be the quantile, as far as the digits tell."""
        lower = level <= Fraction(1, 2)  # a sum from the nearer end keeps its relative accuracy
        with LOCK.held, mpmath.workdps(self.digits + 12):
            mass = mpmath.mpf(level.numerator if lower else level.denominator - level.numerator) / level.denominator
            blur, total, found = mass * mpmath.mpf(10) ** (1 - self.digits), mpmath.mpf(0), []
            for value in sorted(self, reverse=not lower):
                if (total := total + self[value]) >= mass - blur:
                    found.append(value)
                if total > mass + blur:
                    break
        return range(min(found), max(found) + 1)


def _decimal(x: Ball, digits: int, lenient: bool) -> str | None:
    """None if the ball is too wide. A lenient call lets a value on a rounding boundary go either way."""
    if x.is_zero():
        return "0"
    if not x > 0:
        return None
    exponent = int((x.mid().log() / arb.const_log10()).mid().floor().unique_fmpz())
    for power in (exponent, exponent + 1):
        scaled = x * arb(10) ** (digits - 1 - power)
        rounded = ((scaled.mid() if lenient and scaled.rad() < 2.0**-40 else scaled) + 0.5).floor().unique_fmpz()
        if rounded is None:
            return None
        if len(figures := str(rounded)) == digits:
            return decimals.formatted(False, figures, power)
    return None


def converged(
    balls: Callable[[Arithmetic], Sequence[Ball]],
    first: int,
    size: int,
    settings: Settings,
    one: Callable[[int], str] | None = None,
) -> Law:
    """`balls` gives the chances from 0 on. `one` gives a single decimal, sooner than another whole round would."""
    A, digits = ArbArithmetic(settings.deadline()), settings.digits
    prec = settings.bits + 2 * size.bit_length()  # at which about one ball straddles a rounding boundary
    prec = TWO_LIMBS if prec + (4 if one else 16) <= TWO_LIMBS else prec + 32
    for attempt in range(_ROUNDS):
        with LOCK.held:
            try:
                with A.at(prec, 2 * prec):
                    chances = balls(A)
                    _require_law(chances)
            except Imprecise:
                prec *= 2
                continue
            with A.at(prec + 64):
                mean = _decimal(sum(value * chance for value, chance in enumerate(chances)), digits, attempt > 0)
                pmf = [_decimal(chance, digits, attempt > 0) for chance in chances[first:]]
        known = min(accuracy(chance) for chance in chances if not chance.is_zero())
        if mean and (None not in pmf or (one and pmf.count(None) <= _FEW)):
            texts = (text or (one or str)(value) for value, text in enumerate(pmf, first))
            return Law(first, tuple(texts), mean, digits, not A.estimated)
        prec = prec + max(settings.bits - known, 0) + 64 if known > 0 else 3 * prec
    raise OutOfReach("some chance cannot be told from 0 at any precision tried; give the parameters as fractions")


def _require_law(chances: Sequence[Ball]) -> None:
    if negative := [value for value, chance in enumerate(chances) if chance < 0]:
        raise BadInput(f"this is no partition model: it gives {negative[0]} blocks a negative chance")
    if not (total := sum(chances, arb(0))).contains(1):
        raise BadInput(f"this is no partition model: its chances add up to {decimals.decimal(total, 6)}, not to 1")
