"""The Arb back end, whose balls are proved to contain the value."""

from collections.abc import Callable
from typing import Any

from flint import acb, arb, ctx, fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import (
    Ball,
    Imprecise,
    Value,
    accuracy,
    flattened,
    is_exact,
    is_integer,
    magnitude,
)
from finetti.symbolic.errors import OutOfReach

_ELEMENTARY = {"exp", "log", "sin", "cos"}
_CANCELLING = {"hyper", "gamma_upper", "gamma_lower"}  # with large parameters, more precision is not the cure


class ArbArithmetic(Arithmetic):
    name = "arb"
    rigorous = True
    direct_terms = 50_000

    def ball(self, x: Value) -> Ball:
        return x if type(x) is arb else arb(x)

    def complex(self, real: Value, imag: Value) -> Ball:
        return acb(real, imag)

    def power_of_two(self, exponent: int) -> Ball:
        return arb((1, exponent))

    def _use(self, prec: int) -> int:
        before: int = ctx.prec
        if before != prec:
            ctx.prec = prec
        return before

    def primitive(self, name: str, *args: Any) -> Ball:
        if name in _ELEMENTARY:
            return _finite(getattr(self.ball(args[0]), name)())
        if name == "pow":
            return _finite(self.ball(args[0]) ** self.ball(args[1]))
        if name == "gamma" and type(x := args[0]) is fmpq and x.height_bits() < 16 and x.p > 0:
            return arb.gamma_fmpq(x)
        if not args:
            return arb.pi() if name == "pi" else arb.const_euler()
        flat = flattened(args)
        if not all(map(is_exact, flat)):
            return _finite(self._special(name, args))
        # Arb spends precision on cancellation and on large arguments. At exact ones it can simply be given more.
        prec = self.prec + 24 + max(0, *map(magnitude, flat))
        for _ in range(5):
            self.tick()
            before = self._use(prec)
            try:
                value = self._special(name, args)
            finally:
                self._use(before)
            if value.is_finite() and accuracy(value) >= self.prec - 20:
                break
            prec *= 2
        if not value.is_finite() or (name in _CANCELLING and accuracy(value) < 8 and max(map(magnitude, flat)) > 8):
            raise OutOfReach(f"Arb cannot evaluate {name} at these arguments")
        return value

    def _special(self, name: str, args: tuple[Any, ...]) -> Ball:
        if name == "hyper":
            upper, lower, z = args
            if (len(upper), len(lower)) == (2, 1):
                (a, b), (c,) = upper, lower
                flags = {"ab": a - b, "ac": a - c, "bc": b - c, "abc": a + b - c}
                blurred = any(not is_exact(x) and x.contains_integer() for x in flags.values())
                if blurred and not abs(z) * 10 < 7:  # Arb's transformations then divide by a ball around 0, slowly
                    raise OutOfReach("Arb cannot evaluate hyper with parameters that nearly differ by an integer")
                integral = {flag: is_integer(difference) for flag, difference in flags.items()}
                return self.ball(z).hypgeom_2f1(*map(self.ball, (a, b, c)), **integral)
            return self.ball(z).hypgeom([*map(self.ball, upper)], [*map(self.ball, lower)])
        if name == "polygamma":
            return self._from_complex(acb(self.ball(args[1])).polygamma(args[0]))
        first, *others = map(self.ball, args[::-1] if name.startswith("gamma_") else args)
        return getattr(first, name)(*others)

    def _from_complex(self, z: Any) -> Ball:
        return z.real


class AnalyticArithmetic(ArbArithmetic):
    """Evaluation on a complex box, which succeeds only if the formula is analytic there.

    Every branch is chosen by `sign`, which here is that of the real part over the whole box. So no branch cut
    is touched, and `Abs`, `Min` and `Piecewise` are the continuation of the one piece that applies.
    """

    def __init__(self, real: Arithmetic) -> None:
        super().__init__(real.deadline)
        self.real, self.prec, self.exact_bits = real, real.prec, real.exact_bits
        self.patience = min(real.patience or self.direct_terms, self.direct_terms)

    def ball(self, x: Value) -> Ball:
        return x if type(x) is acb else acb(x)

    def on_the_line(self, *values: Value) -> Arithmetic:
        if any(type(x) is acb for x in values):
            raise OutOfReach("the function is known only on the real line")
        return self.real

    def sign(self, x: Value) -> int:
        if type(x) is acb and not x.real > 0 and not x.real < 0:
            raise Imprecise("the box touches a branch cut")
        return super().sign(x.real if type(x) is acb else x)

    def absolute(self, x: Value) -> Value:
        return x * self.sign(x)

    def _nonzero(self, x: Value) -> bool:
        return bool(x.abs_lower() > 0) if type(x) is acb and not x.contains(0) else super()._nonzero(x)

    def primitive(self, name: str, *args: Any) -> Ball:
        flat = flattened(args)
        if not any(type(x) is acb for x in flat):
            return self.real.primitive(name, *args)
        if name in ("atan", "asinh") and not abs(args[0].imag) < 1:
            self.sign(args[0])  # their cuts run up and down from i and -i
        return _finite(self.ball(args[0]) ** self.ball(args[1]) if name == "pow" else self._special(name, args))

    def _from_complex(self, z: Any) -> Ball:
        return z

    def once(self, site: int, inputs: tuple[Value, ...], compute: Callable[[Any], Value]) -> Value:
        on_a_box = any(type(x) is acb for x in inputs)
        return (super().once if on_a_box else self.real.once)(site, inputs, compute)

    def estimate(self) -> None:
        raise OutOfReach("an estimate is no bound")

    def bound(self, function: Callable[[Any, Value], Value], box: Any) -> Any:
        """The function's values on the box, or NaN where it is not known to be analytic."""
        return enclosure(lambda: function(self, box))


def enclosure(compute: Callable[[], Value]) -> Any:
    try:
        return acb(compute())
    except (ArithmeticError, TypeError, AttributeError):  # a real-only step met a box, or the value is infinite
        return acb("nan")


def _finite(value: Ball) -> Ball:
    if not value.is_finite():
        raise Imprecise("a ball is too wide for the function applied to it")
    return value
