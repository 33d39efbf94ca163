"""The weights q_n of a recursive predictive (Berti, Pratelli and Rigo, 2021), and the sums and products of them."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.stopping.names import reduced

RESERVED = n, k, x, y, z = sympy.symbols("n k x y z")


def formula_in(thing: Any, what: str, *variables: Formula) -> Formula:
    """A formula with a value, in these variables and in parameters."""
    formula = as_formula(thing)
    kind = f"a formula in {' and '.join(map(str, variables))}" if variables else "a constant"
    if isinstance(formula, nodes.Condition) or not isinstance(formula, sympy.Expr) or nodes.families(formula):
        raise BadInput(f"{what} is {kind}, and {formula} is none")
    if taken := sorted(map(str, formula.free_symbols & set(RESERVED) - set(variables))):
        raise BadInput(f"{what} is {kind}; {taken[0]} is reserved, so it cannot be a parameter of {formula}")
    return formula


@dataclass(frozen=True)
class Weights:
    """`length` is None for a formula, and else the number of weights that were listed."""

    formula: Formula
    length: int | None = None

    @staticmethod
    def of(weights: Any) -> "Weights":
        if isinstance(weights, str) or not isinstance(weights, Iterable):
            return Weights(formula_in(weights, "the weight q_n", n))
        if isinstance(weights, Mapping | Set) or not (listed := [formula_in(q, "a listed weight") for q in weights]):
            raise BadInput("the weights are a formula in n, or a list q_0, q_1, ... that is not empty")
        return Weights(nodes.Cases(*((q, nodes.Compare("=", n, i)) for i, q in enumerate(listed))), len(listed))

    def __str__(self) -> str:
        return ", ".join(str(self.at(i)) for i in range(self.length)) if self.length else str(self.formula)

    def at(self, index: int) -> Formula:
        self.reach(index + 1)
        return self.formula.args[index][0] if self.length else nodes.substitute(self.formula, {n: nodes.number(index)})

    def reach(self, steps: float) -> None:
        if self.length and steps > self.length:
            raise BadInput(f"only {self.length} weights are listed; for more steps or a limit, give a formula in n")

    @cached_property
    def step(self) -> Formula:
        """1 - q_n, the share of the newest observation."""
        return reduced(fill("1 - q", q=self.formula))

    def squares(self, first: Any = n) -> Formula:
        """The sum of (1 - q_k)^2 from that index on, which is 1/d_n^2."""
        return nodes.Sum(fill("s^2", s=fill(self.step, n=k)), k, as_formula(first), sympy.oo)

    def kept(self, first: Any, last: Any) -> Formula:
        """The share of the variance under the predictive that is left, on average, after these steps."""
        return nodes.Product(fill("1 - s^2", s=fill(self.step, n=k)), k, as_formula(first), as_formula(last))
