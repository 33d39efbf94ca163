"""A power-series prior on the number of trials, whose times are independent and uniform on (0, 1).

With scale q, there are n trials with a chance proportional to w_n q^n. What is still to come at time t depends on q
and t only through x = (1 - t) q. Gnedin and Derbazi (2022), section 2.1.
"""

from typing import Any

import sympy

from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.domain import Domain, as_conditions
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.shown import Line, Shown, given_lines
from finetti.symbolic.stopping.names import j, k, n, q, sequence, stated, t, x


class Prior(Shown):
    """The weight of `n` trials, as a formula. A weight with no value at n = 0, such as 1/n, is 0 there.

    `radius` is the radius of convergence, which bounds x in claims. `total` may be a shorter form, in `k` and `x`, of
    the series that normalizes the posterior for k >= 1. It is used as given; `normalization` claims that it is right.
    """

    def __init__(self, weight: Any, given: Any = (), *, radius: Any = None, total: Any = None) -> None:
        self.formula, self.domain = sequence(weight, n, given, "a prior's weight")
        self.radius = None if radius is None else as_formula(radius)
        self._total = None if total is None else as_formula(total)
        at_zero = nodes.substitute(self.formula, {n: sympy.S.Zero})
        self.first = int(as_sympy(at_zero).has(sympy.zoo, sympy.nan))

    def __repr__(self) -> str:
        return f"Prior({self.formula})"

    def _shown(self) -> list[Line]:
        return ["Prior", ("weight of n trials", self.formula), *given_lines(self.domain.conditions)]

    def range(self) -> Domain:
        """The conditions on the parameters and on x."""
        if self.radius is None:
            raise BadInput("a claim about a series needs to know where it converges; give the Prior its radius, or oo")
        below = () if self.radius == sympy.oo else (nodes.Compare("<", x, self.radius),)
        return Domain((*self.domain.conditions, *as_conditions("x > 0"), *below))

    def weight(self, n: Any = n) -> Formula:
        return sympy.S.Zero if self.first and as_formula(n) == 0 else fill(self.formula, n=n)

    def term(self, k: Any = k, x: Any = x, j: Any = j) -> Formula:
        """The weight of j more trials after k, before it is normalized."""
        if as_formula(k) == 0:
            return fill("w*x^j", w=self.weight(j), x=x, j=j)
        return fill("binomial(k + j, j)*w*x^j", w=self.weight(fill("k + j", k=k, j=j)), k=k, x=x, j=j)

    def _series(self, seen: Any, scale: Any) -> Formula:
        if as_formula(seen) == 0:
            return fill(nodes.Sum(self.term(0), j, self.first, sympy.oo), x=scale)
        return fill(nodes.Sum(self.term(), j, 0, sympy.oo), k=seen, x=scale)

    def total(self, k: Any = k, x: Any = x) -> Formula:
        """1/f_k(x): the sum of `term` over j."""
        return self._series(k, x) if self._total is None or as_formula(k) == 0 else fill(self._total, k=k, x=x)

    def posterior(self, k: Any = k, x: Any = x, j: Any = j) -> Formula:
        """The chance of j more trials after k."""
        return nodes.Over(self.term(k, x, j), self.total(k, x))

    def birth_rate(self, k: Any = k, t: Any = t, q: Any = q) -> Formula:
        """The rate at which the next trial comes, if there have been k by time t."""
        left, following = fill("(1 - t)*q", t=t, q=q), nodes.shifted(as_formula(k), 1)
        return fill("c*q*a/b", c=following, q=q, a=self.total(following, left), b=self.total(k, left))

    def normalization(self) -> Claim:
        """That the posterior adds up to 1."""
        return stated("=", self._series(k, x), self.total(), self.range(), "k in Naturals")
