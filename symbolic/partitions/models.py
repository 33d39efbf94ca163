"""The partition models of Gibbs type. A parameter is a number, a symbol or a formula."""

from collections.abc import Mapping
from typing import Any

import sympy

from finetti.symbolic.claims.domain import assumptions
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_sympy
from finetti.symbolic.formula.parse import parse_formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.partitions.eppf import EPPF, ready_made
from finetti.symbolic.partitions.gibbs import Conditioned, GeneralizedGamma, Gibbs, PitmanYor
from finetti.symbolic.partitions.parameters import Parameters, is_negative
from finetti.symbolic.partitions.sizes import N, in_sizes, j, k, n

_FACTORIALS = "Product(factorial(n[i] - 1), (i, 1, k))"


@ready_made
def pitman_yor(alpha: Any = "alpha", theta: Any = "theta") -> EPPF:
    """The two-parameter model. A discount that is known to be negative needs theta = -m alpha, for m species."""
    finite = is_negative(alpha)
    put = Parameters(
        "-theta/alpha in Naturals" if finite else "0 <= alpha < 1, theta > -alpha", alpha=alpha, theta=theta
    )
    opened = "Product(theta + ell*alpha, (ell, 1, k - 1))"
    weights = put(f"{opened}/rf(1 + theta, N - 1)")
    if finite:  # written so, the weights past the last species are exactly 0 even if alpha is irrational
        species = sympy.cancel(as_sympy(put("-theta/alpha")))
        weights = fill("ff(m - 1, k - 1)*c^(k - 1)/rf(1 + t, N - 1)", m=species, c=put("-alpha"), t=put("theta"))
    formula = put(f"{opened}*Product(rf(1 - alpha, n[i] - 1), (i, 1, k))/rf(1 + theta, N - 1)")
    return EPPF(formula, put.given, _laws=PitmanYor(weights, put("alpha"), put("theta")))


@ready_made
def ewens(theta: Any = "theta") -> EPPF:
    """The partition of a sample from a Dirichlet process, that is, of the Blackwell-MacQueen urn."""
    put, weights = Parameters("theta > 0", theta=theta), "theta^k/rf(theta, N)"
    return EPPF(put(f"{weights}*{_FACTORIALS}"), put.given, _laws=PitmanYor(put(weights), sympy.S.Zero, put("theta")))


@ready_made
def fisher(m: Any = "m", kappa: Any = "kappa") -> EPPF:
    """Sampling from m species whose frequencies are symmetric Dirichlet with parameter kappa."""
    put = Parameters("m in Naturals, kappa > 0", m=m, kappa=kappa)
    laws = PitmanYor(put("ff(m, k)*kappa^k/rf(m*kappa, N)"), put("-kappa"), put("m*kappa"))
    return EPPF(put("ff(m, k)/rf(m*kappa, N)*Product(rf(kappa, n[i]), (i, 1, k))"), put.given, _laws=laws)


def _of(laws: Gibbs, given: Any) -> EPPF:
    return EPPF(laws.eppf(), given, _laws=laws)


@ready_made
def ngg(sigma: Any = "sigma", b: Any = "b") -> EPPF:
    """The partition of a sample from a normalized generalized gamma process."""
    put = Parameters("0 < sigma < 1, b > 0", sigma=sigma, b=b)
    return _of(GeneralizedGamma(put("sigma"), put("b")), put.given)


@ready_made
def gnedin(gamma: Any = "gamma") -> EPPF:
    """Gnedin's model: finitely many species, whose number has a heavy tail."""
    put = Parameters("0 < gamma < 1", gamma=gamma)
    weights = put("factorial(k - 1)*rf(1 - gamma, k - 1)*rf(gamma, N - k)/(factorial(N - 1)*rf(1 + gamma, N - 1))")
    formula = nodes.Times(weights, put("Product(factorial(n[i]), (i, 1, k))"))
    return EPPF(formula, put.given, _laws=Gibbs(weights, put("-1")))


def log_series_compound(z: Any = "z") -> EPPF:
    """A Poisson number of species with log-series counts, given their total. It is the Ewens model."""
    return ewens(z)


@ready_made
def negative_binomial_compound(alpha: Any = "alpha", z: Any = "z") -> EPPF:
    """A Poisson number of species with extended negative binomial counts, given their total.

    The partition of n is not what is left of that of n + 1, so the model has laws but predicts nothing.
    """
    negative = is_negative(alpha) or is_negative(z)
    put = Parameters("alpha < 0, z < 0" if negative else "0 < alpha < 1, z > 0", alpha=alpha, z=z)
    weights = put("(alpha*z)^k/Sum(gfc(N, ell, alpha)*z^ell, (ell, 1, N))")
    return _of(Conditioned(weights, put("alpha"), put("alpha*z")), put.given)


def with_weights(weights: Any, discount: Any, given: Any) -> EPPF:
    """Nothing here says that the weights obey their recursion."""
    put, formula = Parameters("discount < 1", discount=discount), in_sizes(weights)
    if isinstance(formula, nodes.Condition) or formula.free_symbols & {n, j}:
        raise BadInput("Gibbs weights are a formula in n and k")
    carried = [c for c in assumptions(weights) if not c.free_symbols & {n, k, N}]
    return _of(Gibbs(formula, put("discount")), [given, carried, put.given])


def mixed_ewens(prior: Any, given: Any) -> EPPF:
    """The prior is a density in theta > 0, or a mapping from values of theta to their chances."""
    if isinstance(prior, Mapping):
        parts = [Parameters("theta > 0, chance >= 0", theta=theta, chance=chance) for theta, chance in prior.items()]
        weights = nodes.plus(*(put("chance*theta^k/rf(theta, N)") for put in parts))
        given = [given, *(put.given for put in parts)]
    else:
        density, theta = Parameters("0 < 1", prior=prior)("prior"), sympy.Symbol("theta")
        weights = nodes.Integral(nodes.Times(parse_formula("theta^k/rf(theta, N)"), density), theta, 0, sympy.oo)
        given = [given, [c for c in assumptions(prior) if theta not in c.free_symbols]]
    return EPPF(nodes.Times(weights, parse_formula(_FACTORIALS)), given, _laws=Gibbs(weights, sympy.S.Zero))
