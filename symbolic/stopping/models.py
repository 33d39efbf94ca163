"""The classical profiles and priors. A parameter is a number, a symbol or a formula."""

from typing import Any

from finetti.symbolic.claims.domain import Domain, as_conditions, assumptions
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill
from finetti.symbolic.proof.goal import is_empty
from finetti.symbolic.stopping.names import RESERVED
from finetti.symbolic.stopping.prior import Prior
from finetti.symbolic.stopping.profile import Profile


def _positive(name: str, value: Any) -> list[Formula]:
    """The conditions that make a parameter positive."""
    if taken := sorted(map(str, as_formula(value).free_symbols & set(RESERVED))):
        raise BadInput(f"the game reserves {taken[0]}, so {name} needs another name")
    given = [*(fill(condition, **{name: value}) for condition in as_conditions(f"{name} > 0")), *assumptions(value)]
    if is_empty(Domain(tuple(given)), lambda: None):
        raise BadInput(f"{name} must be positive, and {value} is not")
    return [condition for condition in given if condition.free_symbols]


def records() -> Profile:
    """The chance 1/k that the k-th of exchangeable items is the best so far: the best-choice problem."""
    return Profile("1/k", no_success="k/n")


def karamata_stirling(theta: Any = "theta") -> Profile:
    """The chance that the k-th draw from a Blackwell-MacQueen urn is a new species."""
    given = _positive("theta", theta)
    none = fill("rf(k, n - k)/rf(k + theta, n - k)", theta=theta)
    return Profile(fill("theta/(theta + k - 1)", theta=theta), given, no_success=none)


def log_series_prior() -> Prior:
    """Weights 1/n. The trials come as a Polya-Lundberg process."""
    return Prior("1/n", radius=1, total="1/(k*(1 - x)^k)")


def geometric_prior() -> Prior:
    """Every number of trials has the weight 1."""
    return Prior(1, radius=1, total="1/(1 - x)^(k + 1)")


def negative_binomial_prior(nu: Any = "nu") -> Prior:
    given = _positive("nu", nu)
    total = fill("rf(nu, k)/(factorial(k)*(1 - x)^(k + nu))", nu=nu)
    return Prior(fill("rf(nu, n)/factorial(n)", nu=nu), given, radius=1, total=total)


def poisson_prior() -> Prior:
    """The trials come as a Poisson process, and x is how many are still expected."""
    return Prior("1/factorial(n)", radius="oo", total="exp(x)/factorial(k)")
