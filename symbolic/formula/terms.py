"""A summand as a product of the factors that make a term hypergeometric, read off as it is written."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

import sympy

from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula, Over, difference, minus, plus, shifted, times

_HIGHEST_POWER = 8

# The arguments of the gamma functions above the line, and of those below it.
_GAMMAS: dict[str, Callable[..., tuple[list[Formula], list[Formula]]]] = {
    "gamma": lambda x: ([x], []),
    "factorial": lambda x: ([shifted(x, 1)], []),
    "rf": lambda x, k: ([plus(x, k)], [x]),
    "ff": lambda x, k: ([shifted(x, 1)], [shifted(difference(x, k), 1)]),
    "binomial": lambda x, k: ([shifted(x, 1)], [shifted(k, 1), shifted(difference(x, k), 1)]),
    "beta": lambda a, b: ([a, b], [plus(a, b)]),
}


class Factor(NamedTuple):
    """Raised to `power`: `slope*j + rest` itself, its gamma function, or, if geometric, `rest^(slope*j)`."""

    kind: Literal["linear", "gamma", "geometric"]
    power: int
    slope: Formula
    rest: Formula


class _Other(Exception):
    pass


def hypergeometric_factors(term: Formula, j: Formula) -> list[Factor]:
    """The factors that depend on j. Empty unless all are of the three kinds."""
    try:
        return list(_factors(term, j, 1))
    except _Other:
        return []


def _factors(node: Formula, j: Formula, power: int) -> Iterator[Factor]:
    if j not in node.free_symbols:
        return
    match node:
        case nodes.Times() | nodes.Minus():
            for arg in node.args:
                yield from _factors(arg, j, power)
        case nodes.Over():
            yield from _factors(node.numerator, j, power)
            yield from _factors(node.denominator, j, -power)
        case nodes.Power() if j not in node.base.free_symbols:
            yield Factor("geometric", power, _linear(node.exponent, j)[0], node.base)
        case nodes.Power():
            negative = isinstance(node.exponent, nodes.Minus)
            size = node.exponent.operand if negative else node.exponent
            if not (size.is_Integer and 0 < size * abs(power) <= _HIGHEST_POWER):
                raise _Other
            yield from _factors(node.base, j, power * int(-size if negative else size))
        case nodes.Call() if node.name == "exp":
            yield Factor("geometric", power, sympy.S.One, nodes.Call("exp", _linear(node.operands[0], j)[0]))
        case nodes.Call() if node.name in _GAMMAS:
            for sign, arguments in zip((1, -1), _GAMMAS[node.name](*node.operands), strict=True):
                yield from (Factor("gamma", sign * power, *_linear(x, j)) for x in arguments if j in x.free_symbols)
        case _:
            yield Factor("linear", power, *_linear(node, j))


def _linear(node: Formula, j: Formula) -> tuple[Formula, Formula]:
    """The slope and the rest."""
    if j not in node.free_symbols:
        return sympy.S.Zero, node
    match node:
        case sympy.Symbol():
            return sympy.S.One, sympy.S.Zero
        case nodes.Plus():
            slopes, rests = zip(*(_linear(term, j) for term in node.args), strict=True)
            return plus(*slopes), plus(*rests)
        case nodes.Minus():
            slope, rest = map(minus, _linear(node.operand, j))
            return slope, rest
        case nodes.Times() if len(moving := [arg for arg in node.args if j in arg.free_symbols]) == 1:
            fixed = [arg for arg in node.args if arg is not moving[0]]
            slope, rest = (times(*fixed, part) for part in _linear(moving[0], j))
            return slope, rest
        case nodes.Over() if j not in node.denominator.free_symbols:
            slope, rest = (Over(part, node.denominator) for part in _linear(node.numerator, j))
            return slope, rest
    raise _Other
