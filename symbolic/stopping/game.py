"""The winning chances of the gambler's actions when the number of trials is random, as power series.

Each is a chance times the prior's `total`. Gnedin and Derbazi (2022), section 5.
"""

from collections.abc import Callable
from typing import Any

import sympy

from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.shown import Line, Shown
from finetti.symbolic.stopping.names import j, k, stated, x, z
from finetti.symbolic.stopping.prior import Prior
from finetti.symbolic.stopping.profile import Profile


class GameFormulas(Shown):
    """A state is the number k of trials so far, and x = (1 - t) q."""

    def __init__(self, profile: Any, prior: Any) -> None:
        self.profile = profile if isinstance(profile, Profile) else Profile(profile)
        self.prior = prior if isinstance(prior, Prior) else Prior(prior)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.profile}, {self.prior})"

    def _shown(self) -> list[Line]:
        return ["Last-success game", *self.profile._shown()[1:], *self.prior._shown()[1:]]

    def _mixture(self, chance: Callable[[Formula, Formula], Formula], first: int, seen: Any, **values: Any) -> Formula:
        """`chance` takes the numbers of trials so far and in all."""
        start = sympy.S.Zero if as_formula(seen) == 0 else k
        body = fill("w*s", w=self.prior.term(start), s=chance(start, fill("k + j", k=start)))
        if start == 0 == first:  # a short form of s_0 need not reach the empty product
            return fill(
                nodes.plus(self.prior.weight(0), nodes.Sum(body, j, 1, sympy.oo) if body != 0 else body), **values
            )
        return fill(nodes.Sum(body, j, first, sympy.oo), k=seen, **values)

    def bygone_series(self, k: Any = k, x: Any = x) -> Formula:
        """P_k(x): no success is to come."""
        return self._mixture(lambda seen, total: self.profile.no_success(nodes.shifted(seen, 1), total), 0, k, x=x)

    def next_series(self, k: Any = k, x: Any = x) -> Formula:
        """Q_k(x): exactly one is to come."""
        return self._mixture(lambda seen, total: self.profile.one_success(nodes.shifted(seen, 1), total), 1, k, x=x)

    def trap_series(self, k: Any = k, x: Any = x, z: Any = z) -> Formula:
        """R_k(x, z): exactly one comes once the fraction z of the remaining time has passed."""
        return self._mixture(self.profile.one_trapped, 1, k, x=x, z=z)

    def _claim(self, left: Formula, right: str) -> Claim:
        following = {
            "p": self.profile.chance("k + 1"),
            "P": self.bygone_series("k + 1"),
            "Q": self.next_series("k + 1"),
        }
        return stated("=", left, fill(right, **following), self.profile.domain, self.prior.range(), "k in Naturals")

    def backward_recursions(self) -> tuple[Claim, Claim]:
        """That the derivatives of P_k and Q_k in x come from the outcome of trial k + 1."""
        return (
            self._claim(nodes.Derivative(self.bygone_series(), x, 1, x), "(k + 1)*(1 - p)*P"),
            self._claim(nodes.Derivative(self.next_series(), x, 1, x), "(k + 1)*(p*P + (1 - p)*Q)"),
        )

    def opening_slope(self) -> Formula:
        """The derivative of R_k(x, z) at z = 0: what it gains to let a moment pass before playing next."""

        def gain(seen: Formula, total: Formula) -> Formula:
            later = nodes.shifted(seen, 2), total
            p, s, r = (
                self.profile.chance(nodes.shifted(seen, 1)),
                self.profile.no_success(*later),
                self.profile.odds(*later),
            )
            return fill("j*p*s*(r - 1)", p=p, s=s, r=r)

        return self._mixture(gain, 1, k)

    def interlacing(self) -> Claim:
        """That this slope is a positive multiple of Q - P at k + 1, so that beta_k is alpha_(k+1)."""
        return self._claim(self.opening_slope(), "(k + 1)*p*x*(Q - P)")
