"""The classical partition models. A parameter is a number, a symbol or a formula."""

from typing import Any

import sympy

from finetti.symbolic.claims.domain import Domain, as_conditions, assumptions
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.fold import folded
from finetti.symbolic.formula.parse import parse_formula
from finetti.symbolic.partitions.eppf import EPPF
from finetti.symbolic.partitions.sizes import N, j, k, n
from finetti.symbolic.proof.goal import is_empty


def _model(formula: str, conditions: str, **parameters: Any) -> EPPF:
    values = {sympy.Symbol(name): as_formula(value) for name, value in parameters.items()}
    if any(value.free_symbols & {n, k, N, j} for value in values.values()):
        raise BadInput("n, k, N and j stand for the partition, so a parameter needs another name")
    given = [folded(nodes.substitute(condition, values)) for condition in as_conditions(conditions)]
    given += [condition for value in parameters.values() for condition in assumptions(value)]
    if is_empty(Domain(tuple(given)), lambda: None):
        raise BadInput(f"the parameters must satisfy {conditions}")
    return EPPF(folded(nodes.substitute(parse_formula(formula), values)), [c for c in given if c.free_symbols])


def pitman_yor(alpha: Any = "alpha", theta: Any = "theta") -> EPPF:
    """The two-parameter model. A discount that is known to be negative needs theta = -m alpha, for m species."""
    finite = as_sympy(as_formula(alpha)).is_negative or getattr(alpha, "is_negative", False)
    return _model(
        "Product(theta + ell*alpha, (ell, 1, k - 1))*Product(rf(1 - alpha, n[i] - 1), (i, 1, k))/rf(1 + theta, N - 1)",
        "-theta/alpha in Naturals" if finite else "0 <= alpha < 1, theta > -alpha",
        alpha=alpha,
        theta=theta,
    )


def ewens(theta: Any = "theta") -> EPPF:
    """The partition of a sample from a Dirichlet process, that is, of the Blackwell-MacQueen urn."""
    return _model("theta^k/rf(theta, N)*Product(factorial(n[i] - 1), (i, 1, k))", "theta > 0", theta=theta)


def fisher(m: Any = "m", kappa: Any = "kappa") -> EPPF:
    """Sampling from m species whose frequencies are symmetric Dirichlet with parameter kappa."""
    formula = "ff(m, k)/rf(m*kappa, N)*Product(rf(kappa, n[i]), (i, 1, k))"
    return _model(formula, "m in Naturals, kappa > 0", m=m, kappa=kappa)
