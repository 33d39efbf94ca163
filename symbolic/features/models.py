"""The named feature models, whose formulas need no search."""

from typing import Any

import sympy

from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.features.jumps import ZERO, Jumps, LargestJump, refuse_reserved
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.partitions.parameters import Parameters


def _parameters(conditions: str, **named: Any) -> Parameters:
    for value in named.values():
        refuse_reserved(as_formula(value))
    return Parameters(conditions, **named)


def beta_jumps(mass: Any, c: Any) -> Jumps:
    put = _parameters("mass > 0, c > 0", mass=mass, c=c)
    levy = put("mass*c*(1 - s)^(c - 1)/s")
    return Jumps(
        levy,
        levy,
        moment=put("mass*factorial(m - 1)*rf(c, n - m)/rf(c + 1, n - 1)"),
        new=put("mass*c/(c + n)"),
        old=put("m/(n + c)"),
        seen=put("mass*c*(digamma(c + n) - digamma(c))"),
        domain=Domain(tuple(put.given)),
    )


def stable_beta_jumps(mass: Any, c: Any, sigma: Any) -> Jumps:
    if as_formula(sigma) == 0:
        return beta_jumps(mass, c)
    put = _parameters("mass > 0, 0 < sigma < 1, c > -sigma", mass=mass, c=c, sigma=sigma)
    levy = put("mass*gamma(1 + c)/(gamma(1 - sigma)*gamma(c + sigma))*s^(-1 - sigma)*(1 - s)^(c + sigma - 1)")
    return Jumps(
        levy,
        levy,
        moment=put("mass*rf(1 - sigma, m - 1)*rf(c + sigma, n - m)/rf(c + 1, n - 1)"),
        new=put("mass*rf(c + sigma, n)/rf(c + 1, n)"),
        old=put("(m - sigma)/(n + c)"),
        seen=put("mass/sigma*((c + n)*rf(c + sigma, n)/rf(c + 1, n) - c)"),
        domain=Domain(tuple(put.given)),
    )


def stable_scaled_jumps(sigma: Any, shape: Any, rate: Any) -> Jumps:
    put = _parameters("0 < sigma < 1, shape > 0, rate > 0", sigma=sigma, shape=shape, rate=rate)
    levy = put("sigma*s^(-1 - sigma)")
    largest = LargestJump(
        put("sigma*rate^shape/gamma(shape)*a^(-1 - shape*sigma)*exp(-rate*a^(-sigma))"),
        ZERO,
        sympy.oo,
        scale=put("a^(-sigma)"),
        transform=put("rf(shape, k)*rate^shape/(rate + Phi)^(shape + k)"),
        shape=put("shape"),
        rate=put("rate"),
    )
    return Jumps(
        levy,
        levy,
        moment=put("sigma*rf(1 - sigma, m - 1)*factorial(n - m)/rf(1 - sigma, n)"),
        new=put("sigma*factorial(n)/rf(1 - sigma, n + 1)"),
        old=put("(m - sigma)/(n + 1 - sigma)"),
        seen=put("factorial(n)/rf(1 - sigma, n) - 1"),
        domain=Domain(tuple(put.given)),
        largest=largest,
    )
