"""A stopping condition as the signs of a few expressions in c and d, and what rules each of them far out."""

from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass

import sympy

from finetti.symbolic.boundaries.rule import c, d, p
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_sympy
from finetti.symbolic.formula.nodes import Formula

_MOST_SPLITS = 6
_HIGHEST_POWER = 12
_SLIGHT = sympy.Rational(1, 1000)  # a logarithm grows more slowly than this power


@dataclass(frozen=True)
class Side:
    """`form` has the sign of left minus right. After n trials with a share p of successes, it is about `lead` times
    a power of n; `lead` is None if that is not known. `slopes` are those of a linear form, in c and in d."""

    form: Formula
    lead: Formula | None
    slopes: tuple[Formula, Formula] | None


class Shape:
    """With `axis` set to c or d, that count stays 0."""

    def __init__(self, condition: Formula, axis: Formula | None = None) -> None:
        self._condition = _split(condition if axis is None else nodes.substitute(condition, {axis: sympy.S.Zero}), 0)
        self._sides = {node: _side(node) for node in _leaves(self._condition) if isinstance(node, nodes.Compare)}
        self.sides = tuple(dict.fromkeys(self._sides.values()))
        self.is_linear = all(node in self._sides and self._sides[node].slopes for node in _leaves(self._condition))

    def stops(self, signs: Callable[[Side], Set[int]]) -> bool | None:
        """Whether the condition holds, given the signs that each side may have. None if they leave it open."""

        def truth(node: Formula) -> bool | None:
            if isinstance(node, nodes.Compare):
                possible, wanted = signs(self._sides[node]), nodes.RELATIONS[node.relation]
                return True if possible <= wanted else False if possible.isdisjoint(wanted) else None
            if isinstance(node, nodes.Member):
                return None
            parts = [*map(truth, node.args)]
            if isinstance(node, nodes.Not):
                return None if parts[0] is None else not parts[0]
            decisive = isinstance(node, nodes.Some)
            return decisive if decisive in parts else None if None in parts else not decisive

        return truth(self._condition)


def _leaves(node: Formula) -> Iterator[Formula]:
    if isinstance(node, nodes.Compare | nodes.Member):
        yield node
    else:
        for part in node.args:
            yield from _leaves(part)


def _split(node: Formula, depth: int) -> Formula:
    """Without Abs, Min and Max: each becomes two cases."""
    if not isinstance(node, nodes.Compare):
        return node if isinstance(node, nodes.Member) else node.func(*(_split(part, depth) for part in node.args))
    calls = (n for n in nodes.exposed(node) if isinstance(n, nodes.Call) and n.name in ("Abs", "Min", "Max"))
    if (call := next(calls, None)) is None or depth == _MOST_SPLITS:
        return node
    first, *rest = call.operands
    second = nodes.Call(call.name, *rest) if rest[1:] else rest[0] if rest else first
    second = nodes.Minus(first) if call.name == "Abs" else second
    test = nodes.Compare("<=" if call.name == "Min" else ">=", first, second)
    one, other = (nodes.replaced(node, {call: value}) for value in (first, second))
    # The last case follows from the first two, and settles the matter where the test is open.
    cases = nodes.All(test, one), nodes.All(nodes.Not(test), other), nodes.All(one, other)
    return _split(nodes.Some(*cases), depth + 1)


def _side(node: Formula) -> Side:
    written = nodes.difference(node.left, node.right)
    for part in nodes.walk(written):
        is_steep = isinstance(part, nodes.Power) and (
            part.exponent.free_symbols or not abs(as_sympy(part.exponent)).evalf() <= _HIGHEST_POWER
        )
        if is_steep or isinstance(part, nodes.Binder | nodes.Cases):
            return Side(written, None, None)
    form, below = as_sympy(written).as_numer_denom()
    if form.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo) or not (below.is_positive or _degree(below) is not None):
        return Side(written, None, None)
    terms = sympy.Add.make_args(sympy.expand(form, log=False, power_base=False))
    polynomial = sympy.Poly(sympy.Add(*(term for term in terms if term.is_polynomial(c, d))), c, d)
    rest, degree = [_growth(term) for term in terms if not term.is_polynomial(c, d)], polynomial.total_degree()
    if any(growth is None or growth >= degree or polynomial.is_zero for growth in rest):
        return Side(written, None, None)
    lead = sympy.expand(sum(k * p**i * (1 - p) ** j for (i, j), k in polynomial.terms() if i + j == degree))
    slopes = polynomial.coeff_monomial(c), polynomial.coeff_monomial(d)
    return Side(form, lead, None if rest or degree > 1 else slopes)


def _degree(expression: Formula) -> Formula | None:
    """The power of n like which it grows, if it is built from c, d and positive numbers without a minus."""
    if not expression.free_symbols:
        return sympy.S.Zero if expression.is_positive else None
    if expression.is_Symbol:
        return sympy.S.One
    if expression.is_Pow and expression.exp.is_Rational:
        return None if (base := _degree(expression.base)) is None else base * expression.exp
    if not (expression.is_Add or expression.is_Mul) or None in (parts := [*map(_degree, expression.args)]):
        return None
    return sympy.Max(*parts) if expression.is_Add else sympy.Add(*parts)


def _growth(expression: Formula) -> Formula | None:
    """A power of n that bounds its size."""
    if not expression.free_symbols:
        return sympy.S.Zero
    if (exact := _degree(expression)) is not None:
        return exact
    if isinstance(expression, sympy.log):
        inner = expression.args[0]
        is_iterated = isinstance(inner, sympy.log) and (_degree(inner.args[0]) or 0) > 0
        return _SLIGHT if is_iterated or _degree(inner) is not None else None
    if expression.is_Pow and expression.exp.is_Rational and expression.exp > 0:
        return None if (base := _growth(expression.base)) is None else base * expression.exp
    if not (expression.is_Add or expression.is_Mul) or None in (parts := [*map(_growth, expression.args)]):
        return None
    return sympy.Max(*parts) if expression.is_Add else sympy.Add(*parts)
