"""Proposals for the moments of the usual laws: gamma, beta and Gaussian integrals, after changes of variable.

Each comes with what must be positive for its terms to converge.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import sympy
from sympy import exp, gamma, log, oo

from finetti.symbolic.compatibility.inverses import Expr, Piece, Sign, changed, parts_in

_Z, _REST, _NEXT = (sympy.Dummy(name, positive=True) for name in ("z", "rest", "next"))  # z, 1 - z and 1 + z
_LINE = sympy.Dummy("z", real=True)
_DEPTH, _CHANGES, _MAX_STEPS, _MAX_TERMS, _LONGEST = 2, 6, 14, 300, 160


class Closed(NamedTuple):
    value: Expr
    positive: tuple[Expr, ...] = ()


def total(parts: Iterator[Closed | None]) -> Closed | None:
    found = Closed(sympy.S.Zero)
    for part in parts:
        if part is None:
            return None
        found = Closed(found.value + part.value, tuple(dict.fromkeys(found.positive + part.positive)))
    return found


def is_plain(function: Expr, x: Expr) -> bool:
    """Whether it is made of polynomials and their exponentials, and so needs no change of variable."""
    waves = [
        node for node in function.atoms(exp) if node.args[0].is_polynomial(x) and sympy.degree(node.args[0], x) < 3
    ]
    return bool(function.xreplace({node: sympy.Dummy() for node in waves if node.has(x)}).is_polynomial(x))


def closed(piece: Piece, x: Expr, sign: Sign) -> Closed | None:
    return _searched(piece, x, sign, count(), _DEPTH)


def _searched(piece: Piece, x: Expr, sign: Sign, steps: Iterator[int], depth: int) -> Closed | None:
    if sympy.count_ops(piece.body) > _LONGEST:
        return None
    z, standard = _standard(piece, x)
    if standard.body == 0:
        return Closed(sympy.S.Zero)
    terms = sympy.Add.make_args(_expanded(standard, z))
    if len(terms) > _MAX_TERMS:
        return None
    known = {term: _looked_up(term, standard, sign) for term in terms}
    rest = sympy.Add(*(term for term in terms if known[term] is None)).xreplace({_REST: 1 - z, _NEXT: 1 + z})
    found = total(value for value in known.values() if value)
    if rest == 0 or not depth:
        return found if rest == 0 else None
    # The user's own grouping shows the inner functions best.
    tries = [(piece, x, Closed(sympy.S.Zero))] + [(standard._replace(body=rest), z, found)] * any(known.values())
    for part, variable, done in tries:
        for attempt in _changes(part, variable, sign):
            if next(steps) > _MAX_STEPS:
                return None
            if result := total(_searched(new, y, sign, steps, depth - 1) for new, y in attempt):
                return total(iter((done, result)))
    return None


def _changes(piece: Piece, x: Expr, sign: Sign) -> Iterator[list[tuple[Piece, Expr]]]:
    y = sympy.Dummy(real=True)
    inner = {arg for node in piece.body.atoms(sympy.Function, sympy.Pow) for arg in node.args}
    parts = [part for part in parts_in(piece.body, x) if part in inner or isinstance(part, exp | log)]
    parts.sort(key=lambda part: not part.diff(x).has(x))  # a linear change seldom helps
    for part in parts[:_CHANGES]:
        if found := changed(piece, x, part, y, sign):
            yield [(found[0], y)]
    if piece[:2] == (-oo, oo):
        yield [(piece._replace(high=sympy.S.Zero), x), (piece._replace(low=sympy.S.Zero), x)]


def _standard(piece: Piece, x: Expr) -> tuple[Expr, Piece]:
    """Moved to (0, 1), (0, oo) or the whole line."""
    low, high, body = piece
    if (low, high) == (-oo, oo):
        return _LINE, Piece(low, high, body.xreplace({x: _LINE}))
    if low == -oo or high == oo:
        end, way = (low, 1) if high == oo else (high, -1)
        scale = way * end if (way * end).is_positive else sympy.S.One
        return _Z, Piece(sympy.S.Zero, oo, scale * body.xreplace({x: end + way * scale * _Z}))
    return _Z, Piece(sympy.S.Zero, sympy.S.One, (high - low) * body.xreplace({x: low + (high - low) * _Z}))


def _expanded(piece: Piece, z: Expr) -> Expr:
    """A sum of products, in which what is under a power or a logarithm is factored into z, 1 - z and 1 + z."""
    names = {z - 1: -_REST, 1 - z: _REST} if piece.high == 1 else {z + 1: _NEXT} if piece.low == 0 else {}
    constants: dict[Expr, Expr] = {}

    def factored(base: Expr) -> Expr:
        base = base.xreplace({_REST: 1 - z, _NEXT: 1 + z})
        if not base.is_rational_function(z):
            return base
        powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(sympy.factor(base)))
        return sympy.Mul(*(names.get(factor, factor) ** power for factor, power in powers))

    def normal(node: Expr) -> Expr:
        if not node.has(z) or not node.args:
            return node
        if isinstance(node, exp):
            return exp(sympy.expand(normal(node.args[0])))
        parts = [*map(normal, node.args)]
        if isinstance(node, log):
            return sympy.expand_log(log(factored(parts[0])))
        if node.is_Pow and not (node.exp.is_Integer and node.exp > 0):
            powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(factored(parts[0])))
            ours = [(base, e) for base, e in powers if base in (_Z, _REST, _NEXT, sympy.E)]
            rest = factored(parts[0]) / sympy.Mul(*(base**e for base, e in ours))
            return rest ** parts[1] * sympy.Mul(*(base ** (e * parts[1]) for base, e in ours))
        return node.func(*parts)

    def hidden(node: Expr) -> Expr:
        """Constants and exponents stay as they are."""
        if not node.has(z, _REST, _NEXT):
            return node if node.is_Atom else constants.setdefault(node, sympy.Dummy())
        if node.is_Add or node.is_Mul:
            return node.func(*map(hidden, node.args))
        if node.is_Pow and node.exp.is_Integer and node.exp > 0:
            return hidden(node.base) ** node.exp
        return node if node.is_Atom else constants.setdefault(node, sympy.Dummy())

    body = piece.body
    if body.is_rational_function(z) and not body.is_polynomial(z):  # a pole may cancel
        body = sympy.factor(body)
    return sympy.expand(hidden(normal(body))).xreplace({name: node for node, name in constants.items()})


def _looked_up(term: Expr, piece: Piece, sign: Sign) -> Closed | None:
    z = _LINE if piece.low == -oo else _Z
    other = _REST if piece.high == 1 else _NEXT
    constant, varying = term.as_independent(z, other, as_Add=False)
    powers = dict.fromkeys((z, other, log(z), log(other), sympy.E), sympy.S.Zero)
    for factor in sympy.Mul.make_args(varying) if varying != 1 else ():
        base, power = factor.as_base_exp()
        if not base.has(z, other):
            base, power = sympy.E, power * log(base)
        if base not in powers:
            return None
        powers[base] += power
    exponent = sympy.expand(powers.pop(sympy.E).xreplace({log(z): (l1 := sympy.Dummy())}))
    exponent = sympy.expand(exponent.xreplace({log(other): (l2 := sympy.Dummy())}).xreplace({_NEXT: 1 + z}))
    p, q = (sympy.factor(powers[base] + exponent.coeff(name)) for base, name in ((z, l1), (other, l2)))
    exponent, (j, k) = exponent.xreplace({l1: 0, l2: 0}), (powers[log(z)], powers[log(other)])
    exponent = sympy.S(exponent)
    if sympy.Tuple(p, q).has(z, other, l1, l2) or not all(n.is_Integer and n >= 0 for n in (j, k)):
        return None
    if exponent.has(_REST) or not exponent.is_polynomial(z) or sympy.degree(exponent + z**2 * l1, z) > 2:
        return None
    c0, c1, c2 = (sympy.factor(exponent.coeff(z, i)) for i in range(3))
    a, b = sympy.Dummy(), sympy.Dummy()
    if z is _LINE:
        if c2 == 0 or j or k or q != 0 or not (p.is_Integer and p >= 0):
            return None
        value = sympy.sqrt(sympy.pi / -c2) * exp(b**2 / (-4 * c2))
        return Closed(constant * exp(c0) * value.diff(b, p).xreplace({b: c1}), (-c2,))
    if c1 == c2 == 0 and other is _REST:
        kernel, at, needs = gamma(a) * gamma(b) / gamma(a + b), {a: p + 1, b: q + 1}, (p + 1 + k, q + 1 + j)
        if q.is_Integer and q >= 0 and not k:
            kernel = sympy.factorial(q) / sympy.rf(a, q + 1)
        elif p.is_Integer and p >= 0 and not j:
            kernel = sympy.factorial(p) / sympy.rf(b, p + 1)
    elif c1 == c2 == 0:
        kernel, at, needs = gamma(a) * gamma(-b - a) / gamma(-b), {a: p + 1, b: q}, (p + 1 + k, -q - p - 1)
    elif other is _NEXT and q == 0 and not k and 0 in (c1, c2):
        degree = 2 if c1 == 0 else 1
        kernel, at, needs = gamma(a / degree) / (degree * (-c1 - c2) ** (a / degree)), {a: p + 1}, (p + 1, -c1 - c2)
    else:
        return None
    if any(need.is_number and sign(need) != 1 for need in needs):
        return Closed(sympy.S.Zero, needs)
    value = sympy.diff(kernel, (a, j), (b, k)).xreplace({name: sympy.expand(e) for name, e in at.items()})
    return None if value.has(sympy.nan, sympy.zoo, oo) else Closed(constant * exp(c0) * value, needs)
