"""Independent random variables within a one-step rule, known by their moments."""

from collections.abc import Callable, Mapping
from itertools import product
from math import prod
from typing import Any

import sympy
from sympy.functions.combinatorial.numbers import stirling

from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.rescaled.diffusion import entries, variables
from finetti.symbolic.rescaled.inputs import Expr, Vector
from finetti.symbolic.rescaled.triangular import Powers


def _counts(powers: Powers, falling: Callable[[int], Expr], rates: Vector) -> Expr:
    """From factorial moments of the form falling(|j|) times the product of rates^j."""
    return sum(
        falling(sum(lower)) * prod(stirling(m, j) * q**j for m, j, q in zip(powers, lower, rates, strict=False))
        for lower in product(*(range(power + 1) for power in powers))
    )


def _multinomial(powers: Powers, size: Expr, *chances: Expr) -> Expr:
    return _counts(powers, lambda j: prod(size - i for i in range(j)), chances)


def _normal(powers: Powers, mean: Expr, variance: Expr) -> Expr:
    (m,) = powers
    even = range(0, m + 1, 2)
    return sum(sympy.binomial(m, j) * sympy.factorial2(j - 1) * variance ** (j // 2) * mean ** (m - j) for j in even)


def _listed(powers: Powers, *moments: Expr) -> Expr:
    if powers[0] > len(moments):
        raise BadInput(f"the rule needs the moments of its noise up to the order {powers[0]}")
    return (1, *moments)[powers[0]]


# Each law's number of parameters, and its moments.
_LAWS: dict[str, tuple[int | None, Callable[..., Expr]]] = {
    "binomial": (2, _multinomial),
    "multinomial": (None, _multinomial),
    "poisson": (1, lambda m, mean: _counts(m, lambda _: 1, (mean,))),
    "normal": (2, _normal),
    "uniform": (2, lambda m, a, b: sum(a**j * b ** (m[0] - j) for j in range(m[0] + 1)) / (m[0] + 1)),
    "gamma": (2, lambda m, shape, scale: prod((shape + j) * scale for j in range(m[0]))),
    "beta": (2, lambda m, a, b: prod((a + j) / (a + b + j) for j in range(m[0]))),
    "moments": (None, _listed),
}


def _bounds(name: str, values: Vector) -> Vector:
    """What cannot be negative."""
    if name in ("binomial", "multinomial"):
        return (*values, 1 - sum(values[1:]))
    if name == "moments":
        return (values[1] - values[0] ** 2,) if len(values) > 1 else ()
    return {"normal": values[1:], "uniform": (values[-1] - values[0],)}.get(name, values)


class Noise:
    def __init__(self, laws: Mapping[Any, Any]) -> None:
        self.not_negative: list[tuple[Expr, str]] = []  # each with what is wrong otherwise
        self._laws: list[tuple[Vector, Callable[..., Expr], Vector]] = []
        if not isinstance(laws, Mapping):
            raise BadInput("noise maps symbols to their laws, as in {'K': ('binomial', 'N', 'x')}")
        for names, law in laws.items():
            if not isinstance(law, list | tuple) or not law or not isinstance(law[0], str) or law[0] not in _LAWS:
                raise BadInput(f"the law of {names} is a name and its parameters; the names are {', '.join(_LAWS)}")
            symbols, values, (count, moment) = variables(names), entries(law[1:], "a parameter"), _LAWS[law[0]]
            if law[0] == "multinomial":
                count = len(symbols) + 1
            elif len(symbols) > 1:
                raise BadInput("only a multinomial law has several symbols")
            if count not in (None, len(values)):
                raise BadInput(f"the {law[0]} law of {names} needs {count} parameters")
            self._laws.append((symbols, moment, values))
            complaint = f"the parameters of {names} are outside the range of the {law[0]} law"
            self.not_negative += [(bound, complaint) for bound in _bounds(law[0], values)]
        self.symbols = {symbol for symbols, _, _ in self._laws for symbol in symbols}

    def mean(self, f: Expr) -> Expr:
        """The parameters of a law may hold the variables that were listed before it."""
        for symbols, moment, values in reversed(self._laws):
            if not f.is_polynomial(*symbols):
                raise OutOfReach(f"the rule must be a polynomial in its noise, {', '.join(map(str, symbols))}")
            f = sympy.S(sum(size * moment(powers, *values) for powers, size in sympy.Poly(f, *symbols).terms()))
        if f.free_symbols & self.symbols:
            raise BadInput("the law of a noise may depend only on those that are listed before it")
        return f
