"""Functions that are only named. Each stands for its Taylor polynomial, whose coefficients are new symbols."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import sympy

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.functions import ARITY
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.laplace.field import Expr
from finetti.symbolic.latex.escape import GREEK


def with_names(thing: Any, variables: Sequence[Formula]) -> tuple[Formula, set[Formula]]:
    """The formula with the symbol H in place of H(x), and those symbols. In text, such a name is one letter."""
    names: set[str] = set()
    if isinstance(thing, str):

        def bare(match: re.Match[str]) -> str:
            if match[1] in ARITY or match[1] in "Oo" or (len(match[1]) > 1 and match[1] not in GREEK):
                return match[0]
            names.add(match[1])
            return match[1].ljust(len(match[0]))

        arguments = r"\s*,\s*".join(re.escape(x.name) for x in variables)
        thing = re.sub(rf"\b([A-Za-z]+)\(\s*{arguments}\s*\)", bare, thing)
    elif isinstance(thing, sympy.Basic):
        calls = [
            c for c in thing.atoms(sympy.core.function.AppliedUndef) if [*map(str, c.args)] == [*map(str, variables)]
        ]
        names = {call.name for call in calls}
        thing = thing.xreplace({call: sympy.Symbol(call.name) for call in calls})
    return as_formula(thing), set(map(sympy.Symbol, names))


def derivatives(name: Formula, size: int, degree: int) -> Iterator[tuple[tuple[int, ...], Formula]]:
    """H2 is the second derivative of H; in two variables, H21 is the second in x of the first in y."""
    for orders in sorted(product(range(degree + 1), repeat=size), key=lambda orders: (sum(orders), orders[::-1])):
        if sum(orders) <= degree:
            yield orders, sympy.Symbol(name.name + ("_" if size > 1 and max(orders) > 9 else "").join(map(str, orders)))


def taylor(name: Formula, at: Mapping[Formula, Expr], degree: int, known: Mapping[Formula, Expr]) -> Formula:
    terms = []
    for orders, symbol in derivatives(name, len(at), degree):
        if (value := known.get(symbol, symbol)) != 0:
            moves = [(as_formula(x - start), k) for (x, start), k in zip(at.items(), orders, strict=True) if k]
            top = nodes.times(as_formula(value), *(nodes.Power(move, k) if k > 1 else move for move, k in moves))
            below = math.prod(map(math.factorial, orders))
            terms.append(nodes.Over(top, below) if below > 1 else top)
    return nodes.plus(*terms)


def neighbourhood(
    name: Formula,
    at: Mapping[Formula, Expr],
    ranges: Sequence[tuple[Expr, Expr]],
    degree: int,
    known: dict[Formula, Expr],
) -> tuple[list[tuple[Expr, Expr]], list[Formula]]:
    """A box on which the Taylor polynomial of the phase is least at that point, and what this takes for granted.

    The first derivatives inside the range are entered into `known` as 0.
    """
    table = dict(derivatives(name, len(at), degree))
    ways = [1 if x == low else -1 if x == high else 0 for x, (low, high) in zip(at.values(), ranges, strict=True)]
    size = len(ways)
    if size > 1 and any(ways):
        raise BadInput("an unspecified phase in several variables has its minimum inside the region")
    known |= {symbol: sympy.S.Zero for orders, symbol in table.items() if sum(orders) == 1 and not any(ways)}
    left = {
        orders: value for orders, symbol in table.items() if any(orders) and (value := known.get(symbol, symbol)) != 0
    }
    first = min(map(sum, left))
    if size == 1:
        if first % 2 and not ways[0]:
            raise BadInput(f"inside the range, {table[first,]} must be 0 as well for a minimum")
        needs = [rise := left[first,] * (ways[0] or 1) ** first]
    else:
        hessian = sympy.Matrix(size, size, lambda i, j: left.get(tuple((k == i) + (k == j) for k in range(size)), 0))
        needs = [sympy.expand(hessian[:k, :k].det()) for k in range(1, size + 1)]
        rise = needs[-1] / hessian.trace() ** (size - 1)  # at most the least eigenvalue
    radius = rise / (rise + sum(abs(value) for orders, value in left.items() if sum(orders) > first) * size)
    box = []
    for x, (low, high) in zip(at.values(), ranges, strict=True):
        needs += [gap for gap in (x - low, high - x) if gap.free_symbols and not gap.has(sympy.oo)]
        below, above = (radius if gap.has(sympy.oo) else radius * gap / (1 + gap) for gap in (x - low, high - x))
        box.append((x - below, x + above))
    return box, [nodes.Compare(">", as_formula(need), 0) for need in needs]
