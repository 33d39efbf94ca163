"""Values in Arb's balls, at rising precision until every digit is certain."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from flint import arb, fmpq

from finetti.numeric.arithmetic.on_arb import ArbArithmetic
from finetti.numeric.arithmetic.values import accuracy
from finetti.numeric.clock import Clock
from finetti.numeric.compiler import decimals
from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.compiler.precision import GUARD, Settings, run
from finetti.numeric.compiler.printer import compiled
from finetti.numeric.species.digits import rounded, working
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.rescaled.inputs import Expr

_DOUBLINGS = 9
_TIE = 200  # bits past the last digit at which a value is taken to lie on a rounding boundary


def numbers(*values: Expr) -> tuple[Expr, ...]:
    if symbols := sorted({str(symbol) for value in values for symbol in value.free_symbols}):
        raise BadInput(
            f"this needs numbers, and no value is given for {', '.join(symbols)}; make the model with numbers"
        )
    return values


def ball(value: Expr, bits: int) -> Any:
    if value.is_Rational:
        return arb(fmpq(value.p, value.q))
    A = ArbArithmetic(None)
    found = run(A, compiled(as_formula(value), ()), (), bits)
    if A.estimated:
        raise OutOfReach(f"{value} is known only by an estimate; give it as a decimal")
    return arb(found)


def certified(compute: Callable[[int, Clock], Any], digits: int, timeout: float | None) -> Evaluation:
    """`compute` aims at that many bits after the point, and returns a ball that holds the value."""
    wanted, clock = Settings(digits, timeout, "arb").bits, Clock(timeout)
    for doubling in range(_DOUBLINGS):
        with working(bits := (wanted + GUARD) << doubling, 1):
            value = compute(bits, clock)
            if value.is_zero():
                return rounded(fmpq(0), digits)
            sharp = value.is_finite() and accuracy(value) > wanted + 8
            if sharp and (decimals.rounds_alike(value, digits) or accuracy(value) > wanted + _TIE):
                return replace(rounded(value, digits), certified=True)
    raise OutOfReach(f"the value cannot be told from 0 with {bits} bits")
