"""From a computation at a chosen accuracy to numbers whose every digit is right."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from flint import arb, ctx
from mpmath import libmp

from finetti.numeric.arithmetic.values import Value, accuracy, is_exact
from finetti.numeric.compiler import decimals
from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.compiler.precision import GUARD, LOCK, bits_for
from finetti.symbolic.errors import OutOfReach

Numbers = dict[str, Evaluation]

INFINITE = Evaluation("oo", 0, True, "arb", None, tuple(map(int, libmp.finf)))  # type: ignore[arg-type]

DOUBLE = 53  # bits

_MORE_BITS = (12, 36, 80, 144, 272)
_TIE = 60  # bits past the last digit at which a value is taken to lie on a rounding boundary


@contextmanager
def working(bits: int, size: int) -> Iterator[None]:
    """Arb's precision for results of that accuracy. Log-gammas and scores cancel by a few powers of the size."""
    with LOCK.held:
        before, ctx.prec = ctx.prec, bits + 6 * size.bit_length() + 64
        try:
            yield
        finally:
            ctx.prec = before


def rounded(value: Value, digits: int) -> Evaluation:
    sign, mantissa, exponent, size = map(int, decimals.binary(value, bits_for(digits) + GUARD))
    text = decimals.decimal(value, digits)
    return Evaluation(text, digits, is_exact(value), "arb", decimals.fraction(value), (sign, mantissa, exponent, size))


def settled(compute: Callable[[int], Mapping[str, Value]], digits: int, size: int, **longer: int) -> Numbers:
    """Repeat at rising accuracy until the change between two runs cannot move a digit of any value.

    `longer` gives the digits of those values that need more.
    """
    before: Mapping[str, Value] = {}
    for more in _MORE_BITS:
        bits = max(bits_for(digits), 32) + more
        with working(bits, size):
            latest = compute(bits)
            if latest.keys() == before.keys():
                balls = [(name, _widened(latest[name], before[name]), longer.get(name, digits)) for name in latest]
                if all(_is_sharp(ball, kept) or accuracy(ball) > bits_for(kept) + _TIE for _, ball, kept in balls):
                    return {name: rounded(ball, kept) for name, ball, kept in balls}
        before = latest
    raise OutOfReach("the digits do not settle as the precision rises; a value may be exactly 0")


def rough(value: float, error: float, digits: int) -> Evaluation | None:
    """As many of those digits as the error leaves right, if it leaves any."""
    with working(DOUBLE, 1):
        ball = arb(value, error)
        return next((rounded(ball, kept) for kept in range(digits, 0, -1) if _is_sharp(ball, kept)), None)


def _widened(value: Value, earlier: Value) -> Value:
    if is_exact(value) and value == earlier:
        return value
    return arb(value) + arb(0, (arb(value) - earlier).abs_upper())


def _is_sharp(value: Value, digits: int) -> bool:
    return is_exact(value) or (value.is_finite() and decimals.rounds_alike(value, digits))
