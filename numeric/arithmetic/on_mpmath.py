"""The mpmath back end. It covers the whole language; its special functions carry estimated errors."""

from collections.abc import Callable
from typing import Any

from mpmath import libmp

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.box import Box
from finetti.numeric.arithmetic.interval import CONTEXT, Interval
from finetti.numeric.arithmetic.values import HALF, Ball, Imprecise, Value, accuracy, flattened, is_exact, magnitude
from finetti.symbolic.errors import OutOfReach

_LIMITS = {"maxterms": 10**6, "maxprec": 10**5}
_LARGEST = 1 << 18  # log2 of the largest argument handed to a special function


def _lowergamma(a: Any, x: Any) -> Any:
    # mpmath's own routine can recurse without end between the lower and the upper function.
    if a > 0 and x > 2 * a + CONTEXT.prec:
        return CONTEXT.gamma(a) - CONTEXT.gammainc(a, x)
    return x**a * CONTEXT.exp(-x) / a * CONTEXT.hyp1f1(1, a + 1, x, **_LIMITS)


def _relative(function: Callable[..., Any]) -> Callable[..., Any]:
    """For routines that stop at an absolute tolerance, which leaves a tiny value with few right digits."""

    def careful(*args: Any) -> Any:
        lost = -min(0, CONTEXT.mag(function(*args) or 1))
        if lost > _LARGEST:
            raise OutOfReach("a value of the zeta or polygamma function is too small for mpmath")
        with CONTEXT.extraprec(lost):
            return function(*args)

    return careful


_SPECIAL: dict[str, Callable[..., Any]] = {
    "lgamma": CONTEXT.loggamma,
    "polygamma": _relative(lambda order, x: CONTEXT.psi(int(order), x)),
    "zeta": _relative(CONTEXT.zeta),
    "gamma_upper": CONTEXT.gammainc,
    "gamma_lower": _lowergamma,
    "hyper": lambda upper, lower, z: CONTEXT.hyper(upper, lower, z, **_LIMITS),
}
_SERIES = [_SPECIAL[name] for name in ("hyper", "gamma_lower", "gamma_upper")]
_MONOTONE = {"atan", "asin", "acos", "sinh", "tanh", "asinh", "acosh", "atanh", "erf", "erfc", "log1p"}


class MpmathArithmetic(Arithmetic):
    name = "mpmath"
    rigorous = False
    direct_terms = 5000

    def ball(self, x: Value) -> Ball:
        return Interval.of(x)

    def complex(self, real: Value, imag: Value) -> Ball:
        return Box(Interval.of(real), Interval.of(imag))

    def power_of_two(self, exponent: int) -> Ball:
        return Interval.point(libmp.from_man_exp(1, exponent))

    def _use(self, prec: int) -> int:
        before, CONTEXT.prec = CONTEXT.prec, prec
        return int(before)

    def primitive(self, name: str, *args: Any) -> Ball:
        match name:
            case "pi" | "euler":
                function = libmp.mpf_pi if name == "pi" else libmp.mpf_euler
                return Interval((function(self.prec, "f"), function(self.prec, "c")))
            case "exp" | "log" | "sin" | "cos":
                return getattr(Interval.of(args[0]), name)()
            case "pow":
                return (Interval.of(args[0]).log() * args[1]).exp()
            case "cosh":
                grown = Interval.of(args[0]).exp()
                return (grown + 1 / grown) / 2
            case "digamma" if args[0] > self.power_of_two(2 * self.prec):  # log x, less something below 1/x
                return self.plus_minus(Interval.of(args[0]).log(), 1 / args[0])
        flat = flattened(args)
        if any(magnitude(x) > (_LARGEST if name != "sinh" else 2 * self.prec) for x in flat):
            raise Imprecise(f"an argument of {name} is too large")
        if name not in _MONOTONE and not all(map(_narrow, flat)):
            raise Imprecise(f"an argument of {name} is not known well enough")
        try:
            return self._perturbed(_SPECIAL.get(name) or getattr(CONTEXT, name), args)
        except (libmp.NoConvergence, ValueError, ZeroDivisionError, OverflowError, RecursionError) as error:
            raise OutOfReach(f"mpmath cannot evaluate {name} at these arguments") from error

    def _perturbed(self, function: Callable[..., Any], args: tuple[Any, ...]) -> Ball:
        """The value, with an error from a second precision and from moving each inexact argument to its ends."""
        flat = flattened(args)
        extra = max(_extra_bits(x, function is CONTEXT.gamma) for x in flat)

        def value(guard: int, moved: int = -1, end: int = 0) -> Any:
            with CONTEXT.workprec(self.prec + guard + extra):
                balls = map(Interval.of, flat)
                points = (CONTEXT.make_mpf((x if i == moved else x.mid()).ends[end]) for i, x in enumerate(balls))
                result = function(*([next(points) for _ in a] if isinstance(a, list) else next(points) for a in args))
            if CONTEXT.im(result) or not CONTEXT.isfinite(result):
                raise Imprecise("an argument cannot be told from the edge of a function's domain")
            return CONTEXT.re(result)

        # mpmath stops a series at its first tiny term. With large parameters the terms can dip, by a few bits for
        # each unit of those, and rise again: the precision must be enough to see past that.
        parameters = flat[:-1] if function in _SERIES else []
        dip = sum(3 << min(max(magnitude(x), 0), 20) for x in parameters if abs(x) > 8)
        if dip > 3000:
            raise OutOfReach("the parameters are too large for mpmath")
        centre = value(50 + dip)
        error = abs(centre - value(15 + dip)) + CONTEXT.ldexp(abs(centre), -self.prec)
        for i, x in enumerate(flat):
            if not is_exact(x) and not x.is_exact():
                ends = (0,) if accuracy(x) > 40 and centre else (0, 1)
                error += 4 * max(abs(centre - value(15 + dip, i, end)) for end in ends)
        if not centre and any(Interval.of(x).abs_upper() > 0 for x in flat):  # cancellation, or a true zero
            error += CONTEXT.ldexp(1, -self.prec)
        return Interval.point(centre._mpf_) + Interval(((-error)._mpf_, error._mpf_))


def _extra_bits(x: Value, regular_if_positive: bool) -> int:
    """What it takes to keep an argument's distance from the nearest integer, where poles and zeros lie."""
    nearest = (x + HALF).floor() if is_exact(x) else 0
    close = 0 if nearest == 0 or (nearest > 0 and regular_if_positive) else -magnitude(x - nearest)
    return max(0, magnitude(x)) + min(max(0, close), _LARGEST)


def _narrow(x: Value) -> bool:
    """Whether a special function is close to linear on the ball. The callers keep it off the poles."""
    return is_exact(x) or bool(x.rad() * 2**30 < (x.lower() if x > 1 else 1))
