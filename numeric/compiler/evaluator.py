"""A formula as a function whose digits are right."""

import math
import re
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

import mpmath
import sympy
from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import ZERO, Imprecise, Infinite, Value, accuracy, is_exact, magnitude
from finetti.numeric.compiler import decimals
from finetti.numeric.compiler.precision import GUARD, LOCK, Settings, rising
from finetti.numeric.compiler.printer import compiled, literal
from finetti.numeric.workers import mapped
from finetti.symbolic.claims.claim import refuse_mixed_families
from finetti.symbolic.errors import BadInput, Divergent, NearZero, OutOfReach, TimedOut
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.pasted import spelled
from finetti.symbolic.formula.text import text
from finetti.symbolic.search.prover import is_zero

_FEWEST_BITS = 48  # two estimates may agree to a few digits by chance
_PLAIN = frozenset({int, float, str, Fraction})  # values that are no arrays
_PARTS = 256  # into which an array is cut for an executor
_PATIENCE_WITH_ZERO = 1.0  # seconds that one round may take while the value looks like 0


@dataclass(frozen=True, repr=False)
class Evaluation:
    """`text` is the value rounded to `digits` digits. `certified`: exact, or within Arb's proved bounds."""

    text: str
    digits: int
    certified: bool
    backend: str
    exact: str | None  # the value as a fraction, if it is a short one
    _raw: tuple[int, int, int, int]

    @property
    def value(self) -> Any:
        """An mpmath number that keeps all its digits, whatever `mp.dps` is."""
        sign, mantissa, exponent, bits = self._raw
        return mpmath.mp.make_mpf((sign, mpmath.libmp.MPZ(mantissa), exponent, bits))

    def __repr__(self) -> str:
        return self.text

    def __float__(self) -> float:
        return float(self.value)

    def __format__(self, spec: str) -> str:
        """As for a `Decimal`, but never with more digits than are known."""
        if not spec:
            return self.text
        number = Decimal(mpmath.nstr(self.value, self.digits + 8))  # not rounded twice
        shown = format(number, spec)
        if len(re.sub(r"\D", "", shown.lower().partition("e")[0]).lstrip("0")) > self.digits:
            raise BadInput(f"the format {spec!r} needs more than the {self.digits} digits known; ask for more digits")
        return shown

    def _repr_latex_(self) -> str:
        mantissa, _, exponent = self.text.partition("e")
        return f"${mantissa}" + (f"\\times 10^{{{exponent.lstrip('+')}}}$" if exponent else "$")


_cached = lru_cache(maxsize=256)(compiled)
_read = lru_cache(maxsize=256)(as_formula)


class Evaluator:
    """Call it with a value for each symbol: an int, a fraction, text such as "1/3" or "pi/4", or an array of them.

    A float counts as the decimal it prints as. An indexed family takes a list.
    """

    def __init__(self, formula: Formula, symbols: Sequence[Formula], settings: Settings) -> None:
        self.formula, self.symbols, self.settings = formula, tuple(symbols), settings
        if len(set(self.symbols)) < len(self.symbols):
            raise BadInput("a symbol is listed twice")
        if isinstance(formula, nodes.Condition) or not isinstance(formula, sympy.Expr):
            raise BadInput(f"{text(formula)} is not a formula with a value")
        if missing := sorted(symbol.name for symbol in formula.free_symbols - set(self.symbols)):
            raise BadInput(f"no value is given for {', '.join(missing)}; list it among the symbols, or set it with at")
        refuse_mixed_families(formula)
        self._families = nodes.families(formula)
        self._function = _cached(formula, self.symbols)
        self._executor: Executor | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Evaluator, (self.formula, self.symbols, self.settings)

    def __repr__(self) -> str:
        return f"<evaluator of {text(self.formula)} in ({', '.join(s.name for s in self.symbols)})>"

    def on(self, executor: Executor) -> "Evaluator":
        """The same function, with the points of an array shared out among the executor's workers."""
        other = Evaluator(self.formula, self.symbols, self.settings)
        other._executor = executor
        return other

    def __call__(self, *values: Any, **named: Any) -> Any:
        """An mpmath number; or, if any value is an array or a list, a NumPy array of them."""
        values = tuple(self._bind(values, named))
        if _PLAIN.issuperset(map(type, values)):
            return self._value(values)
        given = dict(zip(self.symbols, values, strict=True))
        scalars = [symbol for symbol in given if symbol not in self._families]
        if not any(hasattr(given[s], "__len__") and not isinstance(given[s], str) for s in scalars):
            return self._value(values)
        import numpy

        arrays = [a if isinstance(a := given[s], numpy.ndarray) else numpy.array(a, dtype=object) for s in scalars]
        try:
            grid = numpy.broadcast(*arrays)
        except ValueError:
            raise BadInput(f"arrays of shapes {[a.shape for a in arrays]} do not broadcast together") from None
        result = numpy.empty(grid.shape, dtype=object)
        points = [[*(given | dict(zip(scalars, point, strict=True))).values()] for point in grid]
        size = len(points) // _PARTS + 1
        parts = mapped(self._each, (points[i : i + size] for i in range(0, len(points), size)), self._executor)
        result.flat[:] = [value for part in parts for value in part]
        return result

    def _each(self, points: Sequence[Sequence[Any]]) -> list[Any]:
        return [*map(self._value, points)]

    def _value(self, given: Sequence[Any]) -> Any:
        return mpmath.mp.make_mpf(decimals.binary(self._evaluate(given)[1], self.settings.bits + GUARD))

    def detailed(self, *values: Any, **named: Any) -> Evaluation:
        """The value at one point, with how it was found."""
        A, value = self._evaluate(self._bind(values, named))
        with LOCK.held, A.at(_to_write(value, self.settings.bits) + GUARD):
            return _evaluation(A, value, self.settings)

    def _bind(self, values: Sequence[Any], named: Mapping[str, Any]) -> Sequence[Any]:
        """The values in the order of the symbols."""
        if len(values) == len(self.symbols) and not named:
            return values
        given = dict(zip(self.symbols, values, strict=False))
        given |= {sympy.Symbol(spelled(name)): value for name, value in named.items()}
        if len(values) + len(named) != len(self.symbols) or set(given) != set(self.symbols):
            raise BadInput(f"one value is needed for each of ({', '.join(s.name for s in self.symbols)})")
        return [given[symbol] for symbol in self.symbols]

    def _evaluate(self, given: Sequence[Any]) -> tuple[Arithmetic, Value]:
        deadline = self.settings.deadline()
        args: list[Any] = []
        inexact = {}
        for symbol, entry in zip(self.symbols, given, strict=True):
            if self._families and symbol in self._families:
                args.append(_entries(symbol, entry))
            elif is_exact(value := _number(symbol, entry)):
                args.append(value)
            else:
                inexact[symbol] = value  # goes into the formula, to be computed at whatever precision is needed
                args.append(ZERO)
        formula = nodes.substitute(self.formula, inexact) if inexact else self.formula
        function = _cached(formula, self.symbols) if inexact else self._function

        def vanishes(tick: Callable[[], None]) -> bool:
            point = {s: nodes.number(x) for s, x in zip(self.symbols, args, strict=True) if is_exact(x)}
            return is_zero(nodes.substitute(formula, point), tick)

        *earlier, last = self.settings.arithmetics()
        with LOCK.held:
            for arithmetic in earlier:
                try:
                    return _converged(arithmetic(deadline), function, args, self.settings, vanishes)
                except NearZero:
                    raise
                except OutOfReach:
                    pass
            try:
                return _converged(last(deadline), function, args, self.settings, vanishes)
            except OutOfReach as error:
                if "; " not in str(error):
                    error.add_note("Try another form of the formula, other values, or fewer digits.")
                raise


def _number(symbol: Formula, given: Any) -> Any:
    """An exact rational, or else a formula without symbols."""
    if type(given) is int:
        return fmpq(given)
    if type(given) is Fraction:
        return fmpq(*given.as_integer_ratio())
    if isinstance(given, float) and math.isfinite(given):  # as `as_formula` reads it, without the parser
        return fmpq(*Decimal(str(given)).as_integer_ratio())
    formula = _read(given) if type(given) is str else as_formula(given)
    if formula.free_symbols or isinstance(formula, nodes.Condition) or not isinstance(formula, sympy.Expr):
        raise BadInput(f"the value of {symbol} must be a number, not {text(formula)}")
    return formula if (value := literal(formula)) is None else value


def _entries(family: Formula, given: Any) -> tuple[Value, ...]:
    items = given.strip("[]() ").split(",") if isinstance(given, str) else given
    values = tuple(_number(family, item) for item in items) if hasattr(items, "__iter__") else (None,)
    if not all(map(is_exact, values)):
        raise BadInput(f"{family} is indexed, so its value must be a list of rational numbers")
    return values


def _to_write(value: Value, bits: int) -> int:
    """The precision for rounding a value. A ball such as 1 +- exp(-10^9) is known to more bits than can be afforded."""
    return min(accuracy(value) % (1 << 40), 16 * bits + (1 << 14)) + bits + GUARD


def _converged(
    A: Arithmetic,
    function: Callable[..., Value],
    args: Sequence[Any],
    settings: Settings,
    vanishes: Callable[..., bool],
) -> tuple[Arithmetic, Value]:
    bits, digits = max(settings.bits, _FEWEST_BITS), settings.digits
    doubt: OutOfReach = OutOfReach("the cancellation is beyond the highest precision allowed")
    ties = open_rounds = 0
    started = time.monotonic()
    try:
        for value in rising(A, function, args, bits + 8):
            if isinstance(value, Infinite):
                raise Divergent(value.reason)
            if not isinstance(value, Imprecise) and accuracy(value) >= bits + 8:
                with A.at(_to_write(value, bits)):
                    # A value that lies on a rounding boundary, such as 0.25 to one digit, may be rounded either way.
                    if (ties := ties + 1) > 2 or decimals.rounds_alike(value, digits):
                        return A, value
            elif isinstance(value, Imprecise) or accuracy(value) <= 0:
                open_rounds += 1
                if isinstance(value, Imprecise):
                    doubt = OutOfReach(f"{value}, at any precision tried")
                elif open_rounds == 2 and vanishes(A.tick):
                    return A, ZERO
                elif magnitude(value) < -bits:
                    doubt = NearZero(decimals.power_of_ten_above(value))
                settled = isinstance(value, Imprecise) or isinstance(doubt, NearZero)
                if settled and open_rounds > 1 and time.monotonic() - started > _PATIENCE_WITH_ZERO:
                    break
            started = time.monotonic()
    except TimedOut:
        if not isinstance(doubt, NearZero):
            raise
    raise doubt


def _evaluation(A: Arithmetic, value: Value, settings: Settings) -> Evaluation:
    certified = not A.estimated and (A.rigorous or is_exact(value))
    sign, mantissa, exponent, size = decimals.binary(value, settings.bits + GUARD)
    raw = (int(sign), int(mantissa), int(exponent), int(size))
    exact = None if A.estimated else decimals.fraction(value)
    return Evaluation(decimals.decimal(value, settings.digits), settings.digits, certified, A.name, exact, raw)
