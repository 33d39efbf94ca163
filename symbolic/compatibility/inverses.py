"""Proposals about a function of one variable, in SymPy's classes: its inverse, its value at an end, its kinks."""

from collections.abc import Callable, Iterable, Iterator
from functools import cmp_to_key
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import sympy
from sympy import oo

from finetti.symbolic.errors import OutOfReach

Expr: TypeAlias = Any

# The sign that an expression in the parameters has at every point tried; None if it varies, or is not real.
Sign: TypeAlias = Callable[[Expr], int | None]

_INVERSES = {
    sympy.exp: sympy.log,
    sympy.atan: sympy.tan,
    sympy.tanh: sympy.atanh,
    sympy.sinh: sympy.asinh,
    sympy.asin: sympy.sin,
    sympy.acos: sympy.cos,
}
_INVERSES |= {second: first for first, second in _INVERSES.items()} | {sympy.erfinv: sympy.erf}
_OFF_CENTRE = sympy.Rational(3, 7)
_CASES = (sympy.Piecewise, sympy.Abs, sympy.sign, sympy.Min, sympy.Max)


class Unordered(OutOfReach):
    def __str__(self) -> str:
        return (
            "the points at which the formula starts, ends or changes come in an order that depends on the parameters;"
            " add conditions that fix it"
        )


class Piece(NamedTuple):
    """A smooth function on an open interval."""

    low: Expr
    high: Expr
    body: Expr


def inside(low: Expr, high: Expr, share: Expr = _OFF_CENTRE) -> Expr:
    """A point of the interval, which moves from one end to the other as the share goes from 0 to 1."""
    if low == -oo:
        return share / (1 - share) - (1 - share) / share if high == oo else high - (1 - share) / share
    return low + share / (1 - share) if high == oo else low + share * (high - low)


def inverse(function: Expr, x: Expr, value: Expr, near: Expr, sign: Sign) -> Expr | None:
    """Where the function takes that value, on the branch through the point `near`."""
    if function == x:
        return value
    inner = [arg for arg in function.args if arg.has(x)]
    if len(inner) != 1:
        return _by_radicals(function, x, value, near, sign)
    part = inner[0]
    if function.is_Add or function.is_Mul:
        rest = function.func(*(arg for arg in function.args if arg is not part))
        return inverse(part, x, value - rest if function.is_Add else value / rest, near, sign)
    if function.is_Pow and part is function.exp:
        return inverse(part, x, sympy.log(value) / sympy.log(function.base), near, sign)
    if function.is_Pow and function.exp == -1:
        return inverse(part, x, 1 / value, near, sign)
    if function.is_Pow:
        whole, base = (sign(f.xreplace({x: near})) for f in (function, part))
        return inverse(part, x, base * (whole * value) ** (1 / function.exp), near, sign) if whole and base else None
    return inverse(part, x, _INVERSES[function.func](value), near, sign) if function.func in _INVERSES else None


def _by_radicals(function: Expr, x: Expr, value: Expr, near: Expr, sign: Sign) -> Expr | None:
    """For a quotient of quadratics in one inner function, as x/(1 - x) or exp(x) - exp(-x)."""
    y, w = sympy.Dummy(real=True), sympy.Dummy(real=True)
    for part in (x, *sorted(function.atoms(sympy.Function, sympy.Pow), key=sympy.default_sort_key)):
        outer = function.subs(part, y)
        if part == function or outer.has(x) or not outer.has(y) or not outer.is_rational_function(y):
            continue
        equation = sympy.Poly(sympy.numer(sympy.together(outer - w)), y)
        if equation.degree() == 1:
            slope, rest = equation.all_coeffs()
            return inverse(part, x, (-rest / slope).xreplace({w: value}), near, sign)
        if equation.degree() == 2:
            a, b, c = equation.all_coeffs()
            way = sign((2 * a * y + b).xreplace({w: function, y: part}).xreplace({x: near}))
            if not way:
                return None
            root = (-b + way * sympy.sqrt(sympy.expand(b**2 - 4 * a * c))) / (2 * a)
            return inverse(part, x, root.xreplace({w: value}), near, sign)
    return None


def at_end(function: Expr, x: Expr, end: Expr, near: Expr, sign: Sign) -> Expr:
    """The limit at an end of an interval in which no part changes sign; nan for an indeterminate form."""
    if function == x or not function.has(x):
        return end if function == x else function
    if not isinstance(function, sympy.Add | sympy.Mul | sympy.Pow | sympy.Function) or function.has(sympy.hyper):
        return sympy.nan
    parts = [at_end(arg, x, end, near, sign) for arg in function.args]
    if sympy.nan in parts:
        return sympy.nan
    infinite = [part for part in parts if part in (oo, -oo)]
    if function.is_Mul and infinite and 0 not in parts:
        return sympy.Mul(*(part if part in infinite else sign(part) or sympy.nan for part in parts))
    if function.is_Add and infinite:
        return sympy.Add(*infinite)
    if function.is_Pow and parts[0] in (0, oo, -oo) and parts[1] not in infinite:
        if not (way := sign(parts[1])):
            return sympy.nan
        return sympy.S.Zero if (parts[0] == 0) == (way > 0) else oo * (sign(function.xreplace({x: near})) or sympy.nan)
    if function.is_Pow and parts[1] in infinite:
        return sympy.exp(parts[1] * (sign(parts[0] - 1) or sympy.nan))
    if function.func in (sympy.tan, sympy.cot) and function.func(*parts) is sympy.zoo:
        return oo * (sign(function.xreplace({x: (near + 99 * end) / 100})) or sympy.nan)
    value = -oo if function.func is sympy.log and parts[0] == 0 else function.func(*parts)
    if value not in (oo, -oo) and value.has(oo, -oo, sympy.zoo, sympy.AccumBounds):
        return sympy.nan
    return sympy.S.Zero if value.is_Add and sign(value) == 0 else value


def zeros(function: Expr, x: Expr) -> list[Expr]:
    """Candidates for its zeros. Some may not be real."""
    if not function.has(x):
        return []
    if function.is_Mul or function.is_Pow:
        return [zero for arg in (function.args if function.is_Mul else [function.base]) for zero in zeros(arg, x)]
    if isinstance(function, sympy.Abs):
        return zeros(function.args[0], x)
    y, found = sympy.Dummy(real=True), []
    for part in function.atoms(sympy.Abs):
        if part.has(x):
            return [zero for way in (1, -1) for zero in zeros(function.xreplace({part: way * part.args[0]}), x)]
    for part in function.atoms(sympy.Min, sympy.Max):
        if part.has(x):
            return [zero for arg in part.args for zero in zeros(function.xreplace({part: arg}), x)]
    if function.is_rational_function(x):
        top = sympy.Poly(sympy.numer(sympy.together(function)), x)
        found = [*sympy.roots(top, cubics=False, quartics=False)]
    elif (root := inverse(function, x, y, x, lambda _: 1)) is not None:
        found = [sympy.powdenest(root.xreplace({y: sympy.S.Zero}), force=True)]
    return [zero for zero in found if not zero.has(sympy.I, sympy.nan, sympy.zoo, oo, -oo)]


def switches(function: Expr, x: Expr) -> Iterator[Expr]:
    """What changes sign where the function changes its formula."""
    for node in sympy.preorder_traversal(function):
        if isinstance(node, sympy.core.relational.Relational):
            yield node.lhs - node.rhs
        elif isinstance(node, sympy.Abs | sympy.sign):
            yield node.args[0]
        elif isinstance(node, sympy.Min | sympy.Max):
            yield from (a - b for i, a in enumerate(node.args) for b in node.args[:i])


def compared(a: Expr, b: Expr, sign: Sign) -> int:
    if a == b or {a, b} & {oo, -oo}:
        return 0 if a == b else 1 if a == oo or b == -oo else -1
    if (order := sign(a - b)) is None:
        raise Unordered
    return order


def cut(low: Expr, high: Expr, points: Iterable[Expr], sign: Sign) -> list[Expr]:
    """The ends, and between them in rising order the real points that lie inside."""
    real = (point for point in dict.fromkeys(points) if sign(point**2 + 1) == 1 and sign(sympy.exp(point)) == 1)
    inner = [point for point in real if compared(low, point, sign) < 0 < compared(high, point, sign)]
    ordered = [low, *sorted(inner, key=cmp_to_key(lambda a, b: compared(a, b, sign))), high]
    return [low, *(b for a, b in pairwise(ordered) if compared(a, b, sign))]


def branch(function: Expr, x: Expr, near: Expr, sign: Sign) -> Expr:
    """The formula without cases that the function has around a point."""

    def side(difference: Expr) -> int:
        if (found := sign(difference.xreplace({x: near}))) is None:
            raise Unordered
        return found

    def order(a: Expr, b: Expr) -> int:
        return side(a - b)

    def holds(test: Expr) -> bool:
        relations = test.atoms(sympy.core.relational.Relational)
        return bool(test.xreplace({r: r.func(side(r.lhs - r.rhs), 0) for r in relations}))

    if not function.has(x) or not function.has(*_CASES):
        return function
    if isinstance(function, sympy.Piecewise):
        return branch(next((value for value, test in function.args if holds(test)), sympy.S.Zero), x, near, sign)
    parts = [branch(arg, x, near, sign) for arg in function.args]
    if isinstance(function, sympy.Abs | sympy.sign):
        return side(parts[0]) * (parts[0] if isinstance(function, sympy.Abs) else sympy.S.One)
    if isinstance(function, sympy.Min | sympy.Max):
        return (min if isinstance(function, sympy.Min) else max)(parts, key=cmp_to_key(order))
    return function.func(*parts)


def smooth_pieces(piece: Piece, x: Expr, sign: Sign) -> list[Piece]:
    kinks = [zero for switch in switches(piece.body, x) for zero in zeros(switch, x)]
    ends = cut(piece.low, piece.high, kinks, sign)
    return [Piece(low, high, branch(piece.body, x, inside(low, high), sign)) for low, high in pairwise(ends)]


def parts_in(function: Expr, x: Expr) -> list[Expr]:
    """Its distinct subexpressions that hold x, the shortest first."""
    found = {node for node in sympy.preorder_traversal(function) if isinstance(node, sympy.Expr) and node.has(x)}
    return sorted(found - {x}, key=lambda node: (sympy.count_ops(node), sympy.default_sort_key(node)))


def changed(piece: Piece, x: Expr, new: Expr, z: Expr, sign: Sign) -> tuple[Piece, Expr] | None:
    """The same measure in the variable z = new(x), and x in terms of z. None unless the change seems monotone."""
    shares = (sympy.Rational(k, 23) for k in (10, 1, 6, 17, 22))
    near, *others = (inside(piece.low, piece.high, share) for share in shares)
    slope = new.diff(x)
    if not (way := sign(slope.xreplace({x: near}))) or any(sign(slope.xreplace({x: p})) != way for p in others):
        return None
    ends = [at_end(new, x, end, near, sign) for end in piece[:2]][::way]
    if sympy.nan in ends or (old := inverse(new, x, z, near, sign)) is None:
        return None
    return Piece(ends[0], ends[1], piece.body.xreplace({new: z}).xreplace({x: old}) * old.diff(z) * way), old
