"""Elementary functions. Each takes the arithmetic first, and raises `NotReal` outside its real domain."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from flint import fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import (
    HALF,
    ONE,
    ZERO,
    Imprecise,
    Infinite,
    Value,
    is_exact,
    is_integer,
    is_zero,
    magnitude,
    midpoint,
)
from finetti.symbolic.errors import NotReal, Undefined
from finetti.symbolic.formula.nodes import INTEGER_SETS

Function = TypeVar("Function", bound=Callable[..., Value])


def takes_infinity(function: Function) -> Function:
    """Marks a function that has a value at oo or -oo."""
    function.takes_infinity = True  # type: ignore[attr-defined]
    return function


def periodic(function: Function) -> Function:
    """Marks a function that has something new to show at every unit step of its argument."""
    function.periodic = True  # type: ignore[attr-defined]
    return function


def oscillating(phase: Callable[..., Value | None]) -> Callable[[Function], Function]:
    """Marks a function that swings like a sine of `phase`, wherever that is not None."""

    def marked(function: Function) -> Function:
        function.phase = phase  # type: ignore[attr-defined]
        return function

    return marked


def steep_at(landmark: Callable[..., Value]) -> Callable[[Function], Function]:
    """Marks a function that may hide a spike where `landmark` of its arguments changes sign."""

    def marked(function: Function) -> Function:
        function.landmark = landmark  # type: ignore[attr-defined]
        return function

    return marked


@takes_infinity
def exp(A: Arithmetic, x: Value) -> Value:
    if isinstance(x, Infinite):
        return x if x.sign > 0 else ZERO
    return ONE if is_zero(x) else A.primitive("exp", x)


def log(A: Arithmetic, x: Value, base: Value = None) -> Value:
    if base is not None:
        return A.div(log(A, x), log(A, base))
    if (side := A.sign(x)) <= 0:
        if side < 0:
            raise NotReal("the logarithm of a negative number")
        return Infinite(-1, "the logarithm of 0", False)
    if is_exact(x) and magnitude(x - 1) < -8:
        return A.primitive("log1p", x - 1)
    return ZERO if is_zero(x - 1) else A.primitive("log", x)


def sqrt(A: Arithmetic, x: Value) -> Value:
    return A.pow(x, HALF)


@periodic
def sin(A: Arithmetic, x: Value) -> Value:
    return ZERO if is_zero(x) else A.primitive("sin", x)


@periodic
def cos(A: Arithmetic, x: Value) -> Value:
    return ONE if is_zero(x) else A.primitive("cos", x)


@periodic
def sin_pi(A: Arithmetic, x: Value) -> Value:
    """sin(pi x), exact wherever it is rational."""
    if not is_exact(x):
        return A.primitive("sin", A.constant("pi") * x)
    whole = (x + HALF).floor()
    x = x - whole if whole % 2 == 0 else whole - x
    if x in (0, HALF, -HALF, fmpq(1, 6), fmpq(-1, 6)):
        return x * (2 if x.q == 2 else 3)
    return A.primitive("sin", A.constant("pi") * x)


@periodic
def cos_pi(A: Arithmetic, x: Value) -> Value:
    return sin_pi(A, x + HALF)


def _odd(name: str) -> Callable[[Arithmetic, Value], Value]:
    def function(A: Arithmetic, x: Value) -> Value:
        return ZERO if is_zero(x) else A.primitive(name, x)

    function.__name__ = name
    return function


sinh, asinh = _odd("sinh"), _odd("asinh")


def cosh(A: Arithmetic, x: Value) -> Value:
    return ONE if is_zero(x) else A.primitive("cosh", x)


@takes_infinity
def tanh(A: Arithmetic, x: Value) -> Value:
    return fmpq(x.sign) if isinstance(x, Infinite) else _odd("tanh")(A, x)


def coth(A: Arithmetic, x: Value) -> Value:
    return A.div(ONE, tanh(A, x))


@takes_infinity
def atan(A: Arithmetic, x: Value) -> Value:
    return A.constant("pi") * x.sign / 2 if isinstance(x, Infinite) else _odd("atan")(A, x)


def within_unit(A: Arithmetic, x: Value, name: str) -> bool:
    """Whether x is strictly between -1 and 1; it may also be at an end."""
    room = min(A.sign(1 - x), A.sign(1 + x))
    if room < 0:
        raise NotReal(f"{name} of a number beyond 1 in size")
    return room > 0


def asin(A: Arithmetic, x: Value) -> Value:
    return _odd("asin")(A, x) if within_unit(A, x, "asin") else A.constant("pi") * x / 2


def acos(A: Arithmetic, x: Value) -> Value:
    return A.primitive("acos", x) if within_unit(A, x, "acos") else A.mul(A.constant("pi"), (1 - x) / 2)


def atanh(A: Arithmetic, x: Value) -> Value:
    return _odd("atanh")(A, x) if within_unit(A, x, "atanh") else Infinite(A.sign(x), "atanh at 1 or -1", False)


def acosh(A: Arithmetic, x: Value) -> Value:
    if (side := A.sign(x - 1)) < 0:
        raise NotReal("acosh of a number below 1")
    return A.primitive("acosh", x) if side else ZERO


def Abs(A: Arithmetic, x: Value) -> Value:
    return A.absolute(x)


def sign(A: Arithmetic, x: Value) -> Value:
    return fmpq(A.sign(x))


@takes_infinity
def Max(A: Arithmetic, largest: Value, *others: Value) -> Value:
    for other in others:
        try:
            largest = largest if A.compare(">=", largest, other) else other
        except Imprecise:
            largest = (largest + other + A.absolute(largest - other)) / 2
    return largest


@takes_infinity
def Min(A: Arithmetic, *args: Value) -> Value:
    return A.neg(Max(A, *map(A.neg, args)))


@periodic
def floor(A: Arithmetic, x: Value) -> Value:
    below = fmpq(midpoint(x).floor())
    if A.sign(x - below) < 0 or A.sign(x - below - 1) >= 0:
        raise Imprecise("the argument of floor or ceiling cannot be told from an integer")
    return below


@periodic
def ceiling(A: Arithmetic, x: Value) -> Value:
    return -floor(A, -x)


def integer(x: Value, what: str) -> int:
    """A value that only an integer can fill."""
    if is_integer(x):
        return int(x.p)
    if isinstance(x, Infinite) or is_exact(x) or not x.contains_integer():
        raise Undefined(f"{what} must be an integer")
    if x.is_exact():
        return int(midpoint(x).p)
    raise Imprecise(f"{what} cannot be shown to be an integer")


@periodic
def member(A: Arithmetic, x: Value, set_name: str) -> Value:
    """1 if x is in the set, and 0 if not."""
    if set_name not in INTEGER_SETS:
        return ONE
    try:
        value, least = integer(x, "a number"), INTEGER_SETS[set_name]
    except Undefined:
        return ZERO
    return ONE if least is None or value >= least else ZERO


def entry(A: Arithmetic, family: Sequence[Value], index: Value) -> Value:
    """Entries count from 1, as in n_1, ..., n_k."""
    position = integer(index, "an index")
    if isinstance(family, tuple) and not 1 <= position <= len(family):
        raise Undefined(f"entry {position} is asked of a list with entries 1 to {len(family)}")
    return family[position - 1]
