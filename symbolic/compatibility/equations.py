"""The formulas of Dolera's section 3, in the mean m, the variance v and the metric g of the predicted quantity.

The squared distance is g(t) h^2 + g'(t) h^3/2 + ... at tau = t + h. So on the diagonal its derivatives in (tau, tau),
(t, tau) and (t, t, tau) are 2 g, -2 g and -g'.
"""

from dataclasses import dataclass

import sympy

from finetti.symbolic.compatibility.forms import slope
from finetti.symbolic.compatibility.inverses import Expr
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.parse import parse_formula

_SECOND = ("v2/2 + m1^2", "tt/2 - ttu*v1/(2*uu)")


def as_written(m: Formula, v: Formula, distance: Formula, t: Formula, tau: Formula) -> list[tuple[Formula, Formula]]:
    """The sides of (43) and (44), with their derivatives not carried out."""

    def by_t(formula: Formula, order: int) -> Formula:
        return nodes.Derivative(formula, t, order, t)

    parts = {"m1": by_t(m, 1), "v1": by_t(v, 1), "v2": by_t(v, 2), "uu": nodes.Derivative(distance, tau, 2, t)}
    parts |= {
        "tt": nodes.Derivative(by_t(distance, 2), tau, 0, t),
        "ttu": nodes.Derivative(by_t(distance, 2), tau, 1, t),
    }
    left, right = (nodes.substitute(parse_formula(s), {sympy.Symbol(k): f for k, f in parts.items()}) for s in _SECOND)
    return [(parts["uu"], nodes.Minus(nodes.Derivative(by_t(distance, 1), tau, 1, t))), (left, right)]


def second_sides(m1: Expr, v1: Expr, v2: Expr, g: Expr, g1: Expr) -> tuple[Expr, Expr]:
    """The sides of (44), from formulas or from numbers. A digit counts derivatives."""
    return v2 / 2 + m1**2, g + g1 * v1 / (4 * g)


@dataclass(frozen=True)
class Geometry:
    t: Expr
    m: Expr
    v: Expr
    g: Expr

    def sides(self) -> tuple[Expr, Expr]:
        t, m, v, g = self.t, self.m, self.v, self.g
        return second_sides(slope(m, t), slope(v, t), slope(v, t, 2), g, slope(g, t))

    def conditions(self, step: Expr, n: Expr) -> tuple[Expr, Expr, Expr]:
        """Left minus right of (48), (49) and (50) for the estimator t + step/n, up to o(1/n)."""
        v1 = slope(self.v, self.t)
        return (
            -v1 * step / n,
            v1 + 2 * self.g * step / n,
            self.sides()[0] - self.g + slope(self.g, self.t) * step / (2 * n),
        )


@dataclass(frozen=True)
class Posterior:
    """A posterior that gathers at t, by the logarithmic slope of its prior and two derivatives of its phase."""

    t: Expr
    prior_slope: Expr
    curvature: Expr
    skew: Expr

    @property
    def drift(self) -> Expr:
        return self.prior_slope - self.skew / (2 * self.curvature)

    def mean(self, function: Expr) -> Expr:
        """The coefficient of 1/n in the posterior mean of a function of t; of the squared distance, it is (35)."""
        return (slope(function, self.t, 2) / 2 + slope(function, self.t) * self.drift) / self.curvature

    def risk(self, model: Geometry) -> Expr:
        """That coefficient in (34)."""
        return self.mean(model.v) + slope(model.m, self.t) ** 2 / self.curvature

    def shift(self, model: Geometry) -> Expr:
        """In (39)."""
        return (self.drift + slope(model.g, self.t) / (4 * model.g)) / self.curvature

    def least_distance(self, model: Geometry) -> Expr:
        """In (40)."""
        return model.g / self.curvature


def correction(prior: Expr, information: Expr, natural_slope: Expr, t: Expr) -> Expr:
    """Gamma of Lemma 1, for an exponential family whose natural parameter has that derivative in t."""
    mean_slope = information / natural_slope
    spread = prior * mean_slope / information  # the variance of the statistic, times the prior density of its mean
    return ((spread.diff(t) / mean_slope).diff(t)) / (2 * prior)
