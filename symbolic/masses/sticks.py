"""Stick breaking: the Poisson-Dirichlet masses in size-biased order. James (2022), section 1.1."""

from typing import Any

from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.masses.parameters import Law, p, r, v
from finetti.symbolic.partitions.parameters import is_negative


class StickFormulas(Law):
    """Stick r takes an independent Beta(1 - alpha, theta + r alpha) share of what the earlier ones left.

    A discount that is known to be negative needs theta = -m alpha, and gives m masses.
    """

    def __init__(self, alpha: Any = "alpha", theta: Any = "theta") -> None:
        conditions = "-theta/alpha in Naturals" if is_negative(alpha) else "0 <= alpha < 1; theta > -alpha"
        self._set(conditions, Domain(), alpha=alpha, theta=theta)

    def share_density(self, v: Any = v, r: Any = r) -> Formula:
        """The density of the share V_r. The first share is the size-biased pick."""
        density = "v^(-alpha)*(1 - v)^(theta + r*alpha - 1)/beta(1 - alpha, theta + r*alpha)"
        return self._formula(density, "0 < v < 1; r in Naturals; theta + r*alpha > 0", v=v, r=r)

    def rest_moment(self, p: Any = p, r: Any = r) -> Formula:
        """The moment of order p of the mass that r sticks leave."""
        moment = "Product(rf(theta + i*alpha, p)/rf(theta + 1 + (i - 1)*alpha, p), (i, 1, r))"
        return self._formula(moment, "r in Naturals0; r*(theta + r*alpha) >= 0; p > 0", p=p, r=r)

    def stick_moment(self, p: Any = p, r: Any = r) -> Formula:
        """The moment of order p of the r-th mass in size-biased order."""
        share = "rf(1 - alpha, p)/rf(theta + 1 + (r - 1)*alpha, p)"
        rest = self.rest_moment(p, self._formula("r - 1", "r in Naturals; theta + r*alpha >= 0", r=r))
        return self._formula(f"rest*({share})", "p > 0", rest=rest, p=p, r=r)

    def power_sum(self, p: Any = p) -> Formula:
        """The mean of the sum of the p-th powers of the masses: for a whole p, the chance that p draws are alike."""
        return self._formula("rf(1 - alpha, p - 1)/rf(theta + 1, p - 1)", "p > alpha; p > 0", p=p)
