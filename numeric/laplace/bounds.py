"""Bounds of an expression over a box that may be wide or unbounded, in floating point with outward rounding.

Balls are no use here: one that holds [1, 10^30] also holds 0.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import TypeAlias

import sympy
from flint import arb

from finetti.numeric.arithmetic.on_arb import ArbArithmetic
from finetti.numeric.arithmetic.values import Infinite
from finetti.numeric.compiler.precision import run
from finetti.numeric.compiler.printer import compiled
from finetti.symbolic.errors import NotReal, OutOfReach
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.laplace.field import Expr

Range: TypeAlias = tuple[float, float]
Box: TypeAlias = tuple[Range, ...]
Bounds: TypeAlias = Callable[[Box], Range]

_SLACK = 2.0**-50  # the C library's functions are within a few units of the last place
_ROUNDING = 1e-12  # how far rounding may take an argument below 0, at an end where it is 0


class Unbounded(ArithmeticError):
    """The box may hold a singularity."""


class Indeterminate(Unbounded):
    """At this point the expression reads 0/0, or 0 times infinity."""


class LogSumExp(sympy.Function):  # type: ignore[misc]
    """It rises with each argument and never overflows, so its bounds are tight, and so are those of its slopes."""

    is_real = True

    def fdiff(self, argindex: int = 1) -> Expr:
        return sympy.exp(-LogSumExp(*(arg - self.args[argindex - 1] for arg in self.args)))

    def _eval_evalf(self, prec: int) -> Expr:
        return sympy.log(sum(map(sympy.exp, self.args)))._eval_evalf(prec)


def without_overflow(e: Expr) -> Expr:
    """The same function, with no exponential inside a logarithm where that can be helped."""

    def logarithm(u: Expr) -> Expr:
        base, exponent = u.as_base_exp()
        if isinstance(u, sympy.cosh):
            return LogSumExp(u.args[0], -u.args[0]) - sympy.log(2)
        if exponent != 1 and base.is_positive:
            return exponent * logarithm(base)
        if (u.is_Add or u.is_Mul) and all(arg.is_positive for arg in u.args):
            return (LogSumExp if u.is_Add else sympy.Add)(*map(logarithm, u.args))
        return sympy.log(u)

    return e.replace(
        lambda node: isinstance(node, sympy.log) and node.has(sympy.exp, sympy.cosh),
        lambda node: logarithm(sympy.together(node.args[0])),
    )


def is_float(number: Expr) -> bool:
    return bool(number.is_Rational and sympy.Rational(float(number)) == number)


def _outward(low: float, high: float) -> Range:
    if math.isnan(low) or math.isnan(high):
        raise Unbounded
    low, high = min(low, 1e308), max(high, -1e308)
    return low - abs(low) * _SLACK, high + abs(high) * _SLACK


def _kept(x: float) -> float:
    """An underflow keeps its sign."""
    return x or math.copysign(math.ulp(0), x)


def add(a: Range, b: Range) -> Range:
    return _outward(a[0] + b[0], a[1] + b[1])


def multiply(a: Range, b: Range) -> Range:
    corners = [_kept(x * y) if x and y else 0.0 for x in a for y in b]
    return _outward(min(corners), max(corners))


def _determinate_product(a: Range, b: Range) -> Range:
    if (0, 0) in (a, b) and any(map(math.isinf, (*a, *b))):
        raise Indeterminate
    return multiply(a, b)


def inverse(a: Range) -> Range:
    if a[0] < -_ROUNDING and a[1] > _ROUNDING:
        raise Unbounded
    if a[0] + a[1] < 0:
        return multiply((-1, -1), inverse((-a[1], -a[0])))
    return _outward(1 / a[1] if a[1] > 0 else math.inf, 1 / a[0] if a[0] > 0 else math.inf)


def _size(a: Range) -> Range:
    return max(a[0], -a[1], 0.0), max(-a[0], a[1])


def _monotone(function: Callable[[float], float], least: float = -math.inf) -> Callable[[Range], Range]:
    def value(x: float) -> float:
        try:
            return function(x)
        except OverflowError:
            return math.copysign(math.inf, function(math.copysign(2, x)))

    def bounds(a: Range) -> Range:
        if a[0] < least - _ROUNDING:
            raise NotReal if a[1] < least else Unbounded
        return _outward(*sorted(value(max(x, least)) for x in a))

    return bounds


_log = _monotone(lambda x: math.log(x) if x else -math.inf, 0)
_exp = _monotone(lambda x: _kept(math.exp(x)) if x > -math.inf else 0.0)


def _cos(a: Range, shift: float = 0) -> Range:
    if not a[1] - a[0] < 7 or _size(a)[1] > 1e9:
        return -1, 1
    ends = [math.sin(x) if shift else math.cos(x) for x in a]
    turns = range(math.ceil(a[0] / math.pi - shift - 1e-6), math.floor(a[1] / math.pi - shift + 1e-6) + 1)
    return _outward(min(values := ends + [(-1.0) ** k for k in turns]), max(values))


def _loggamma(a: Range) -> Range:
    low, high = _monotone(lambda x: math.lgamma(x) if x else math.inf, 0)(a)
    return add((-0.1214863 if a[0] < 1.4617 and a[1] > 1.4616 else low, high), (-1e-14, 1e-14))


def _log_sum_exp(*ranges: Range) -> Range:
    def value(xs: Sequence[float]) -> Range:
        *others, top = sorted(xs)
        rest = 0.0 if math.isinf(top) else math.log1p(sum(math.exp(x - top) for x in others))
        return add((top, top), (rest * (1 - _ROUNDING), rest * (1 + _ROUNDING)))

    return value([low for low, _ in ranges])[0], value([high for _, high in ranges])[1]


def _away_from_zero(a: Range) -> Range:
    if a[0] <= 0 <= a[1]:
        raise Unbounded
    return 0, 0


_FUNCTIONS: dict[str, Callable[[Range], Range]] = {
    **{name: _monotone(getattr(math, name)) for name in ("atan", "sinh", "tanh", "asinh", "erf", "erfc")},
    "exp": _exp,
    "log": _log,
    "Abs": _size,
    "cosh": lambda a: _monotone(math.cosh)(_size(a)),
    "cos": _cos,
    "sin": lambda a: _cos(a, 0.5),
    "sign": lambda a: (1 if a[0] > 0 else -1, -1 if a[1] < 0 else 1),
    "DiracDelta": _away_from_zero,
    "loggamma": _loggamma,
    "gamma": lambda a: _exp(_loggamma(a)),
}


def bounds(e: Expr, variables: Sequence[Expr]) -> Bounds:
    """It raises `Unbounded` where it cannot tell, and `NotReal` on a box where the expression is nowhere real."""
    if e in variables:
        place = variables.index(e)
        return lambda box: box[place]
    if not e.has(*variables):
        exact = e.is_infinite or is_float(e)
        if not (value := e.evalf(30)).is_extended_real:
            raise NotReal(f"{e} is not a real number")
        constant = (float(value),) * 2 if exact else _outward(float(value), float(value))
        return lambda _: constant
    if isinstance(e, sympy.Piecewise | sympy.floor | sympy.ceiling):
        raise OutOfReach("the phase is given by cases, or may jump; split the integral there")
    if isinstance(e, sympy.polygamma) and e.args[0].is_Integer:
        return _polygamma(int(e.args[0]), bounds(e.args[1], variables))
    if isinstance(e, LogSumExp):
        terms = [bounds(arg, variables) for arg in e.args]
        return lambda box: _log_sum_exp(*(term(box) for term in terms))
    name = type(e).__name__
    if not (e.is_Add or e.is_Mul or e.is_Pow or name in _FUNCTIONS):
        return _by_arb(e, variables)
    first, *others = parts = [bounds(arg, variables) for arg in e.args]
    if e.is_Add or e.is_Mul:
        operation = add if e.is_Add else multiply if variables[1:] else _determinate_product
        return lambda box: reduce(operation, [part(box) for part in parts])
    if not e.is_Pow:
        function = _FUNCTIONS[name]
        return lambda box: function(first(box))
    if not e.exp.is_Integer:
        return lambda box: _exp(multiply(others[0](box), _log(first(box))))
    count = abs(int(e.exp))
    raised = _monotone(lambda x: _whole_power(x, count))

    def power(box: Box) -> Range:
        value = raised(first(box) if count % 2 else _size(first(box)))
        return inverse(value) if e.exp < 0 else value

    return power


def _whole_power(x: float, count: int) -> float:
    try:
        return _kept(x**count) if x else 0.0
    except OverflowError:
        return math.copysign(math.inf, x) if count % 2 else math.inf


def _polygamma(order: int, argument: Bounds) -> Bounds:
    def value(x: float) -> float:
        if not 0 < x < math.inf:
            return (0.0 if order else math.inf) if x else (-1) ** (order + 1) * math.inf
        return float(sympy.polygamma(order, sympy.Float(x, 20)).evalf(20))

    function = _monotone(value, 0)
    return lambda box: function(argument(box))


def _by_arb(e: Expr, variables: Sequence[Expr]) -> Bounds:
    function = compiled(as_formula(e), [*map(as_formula, variables)])
    used = [e.has(x) for x in variables]

    def on_balls(box: Box) -> Range:
        balls = [arb(low).union(high) if needed else arb(0) for (low, high), needed in zip(box, used, strict=True)]
        try:
            value = run(ArbArithmetic(), function, balls, 64)
        except NotReal:
            raise
        except (ArithmeticError, ValueError):
            raise Unbounded from None
        if isinstance(value, Infinite):
            raise Unbounded
        return _outward(float(arb(value).lower()), float(arb(value).upper()))

    return on_balls
