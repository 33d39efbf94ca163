"""A policy has Poisson claims at a rate of its own. What is expected next year of one that had k claims?

There are n policies with S claims in all, m = S/n on average. A gamma law of the rates has the shape r.
"""

import sympy

from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.formula.text import text

k, m, r, beta = sympy.symbols("k m r beta")

# The posterior mean (k + r)*m/(r + m), in a form that is exact at k = m.
GAMMA_MEAN = "m + (k - m)*m/(r + m)"
LOG_NEGATIVE_BINOMIAL = "loggamma(k + r) - loggamma(r) - loggamma(k + 1) + r*log(r/(r + m)) + k*log(m/(r + m))"
LOG_POISSON = "k*log(m) - m - loggamma(k + 1)"
# The derivative in r, but for (m - k)/(r + m), which adds up to 0 over the policies.
SHAPE_SCORE = "digamma(k + r) - digamma(r) + log(r/(r + m))"


def exponential_slope(policies: int, claims: int, hyperprior: Formula | None) -> Formula:
    """The estimate is k + 1 times this, if the rates are exponential with a parameter beta.

    It is the posterior mean of 1/(beta + 1), which minimises the mean squared Wasserstein distance between the
    posteriors of a rate (Dolera 2022, section 4.5). Without a hyperprior, it is the limit of that for many policies.
    """
    if hyperprior is None:
        return nodes.Over(claims, claims + policies)
    if hyperprior.free_symbols - {beta} or isinstance(hyperprior, nodes.Condition):
        raise BadInput(f"the hyperprior is a density in beta alone, and {text(hyperprior)} is not")
    weighted = (fill("(beta/(1 + beta))^n/(1 + beta)^s*w", n=policies, s=s, w=hyperprior) for s in (claims + 1, claims))
    return nodes.Over(*(nodes.Integral(body, beta, 0, sympy.oo) for body in weighted))
