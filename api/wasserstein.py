"""The compatibility equations of a one-parameter model, and the expansions that rest on them."""

from collections.abc import Callable
from typing import Any, TypeVar

from finetti.numeric.compatibility import information, risk
from finetti.numeric.compatibility.analysis import analysed
from finetti.numeric.compatibility.result import TIMEOUT, Compatibility
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.isolation import last_within
from finetti.symbolic.claims.derived import Derived
from finetti.symbolic.compatibility.model import CDF, DENSITY, QUANTILE, model
from finetti.symbolic.compatibility.results import PosteriorTerms, PriorFreeConditions, RiskTerms
from finetti.symbolic.errors import BadInput

T = TypeVar("T")


def _within(timeout: float | None, work: Callable[[], T]) -> T:
    return last_within(Settings(1, timeout, "auto").timeout, lambda: [work()])


def _analysed(found: Any) -> Compatibility:
    if not isinstance(found, Compatibility):
        raise BadInput("the model is what compatibility(...) returned")
    return found


def compatibility(
    *,
    density: Any = None,
    cdf: Any = None,
    quantile: Any = None,
    parameter: Any = "t",
    given: Any = (),
    quantity: Any = None,
    timeout: float | None = TIMEOUT,
) -> Compatibility:
    """The mean, variance and Wasserstein geometry of a model, and whether Dolera's (43) and (44) hold.

    A density or CDF is written in x, and a quantile function in u. `given` has the support and the range of the
    parameters. `quantity` is what is predicted: a formula in the next observation y and the parameter, y by default.

    >>> compatibility(density="1/t", given="0 < x < t").distance_squared
    (t - tau)**2/3
    """
    stated = model({DENSITY: density, CDF: cdf, QUANTILE: quantile}, parameter, quantity, given)
    return _within(timeout, lambda: analysed(stated))


def fisher_information(model: Compatibility, *, timeout: float | None = TIMEOUT) -> Derived:
    """The variance of the score of one observation, as `expression`."""
    return _within(timeout, lambda: information.information(_analysed(model)))


def kullback_leibler(model: Compatibility, *, timeout: float | None = TIMEOUT) -> Derived:
    """The mean of log(f(x | t)/f(x | tau)) under t, as `expression`."""
    return _within(timeout, lambda: information.divergence(_analysed(model)))


def posterior_terms(
    model: Compatibility,
    prior: Any,
    phase: Any = None,
    at: Any = None,
    given: Any = (),
    *,
    timeout: float | None = TIMEOUT,
) -> PosteriorTerms:
    """The coefficients of 1/n in (34), (35), (39) and (40), for a posterior proportional to prior*exp(-n*phase).

    Both are formulas in the parameter, and the phase has its least value `at` that point. Without a phase, the
    divergence from the true value is taken.
    """
    return _within(timeout, lambda: risk.posterior_terms(_analysed(model), prior, phase, at, given))


def risk_terms(model: Compatibility, prior: Any, given: Any = (), *, timeout: float | None = TIMEOUT) -> RiskTerms:
    """The terms (46) and (47) of the Bayes risk, under a prior density on the range of the parameter."""
    return _within(timeout, lambda: risk.risk_terms(_analysed(model), prior, given))


def prior_free_conditions(
    model: Compatibility, shift: Any = 0, given: Any = (), *, timeout: float | None = TIMEOUT
) -> PriorFreeConditions:
    """Decide (48), (49) and (50) for the estimator t + shift/n, where t is the maximum likelihood estimate."""
    return _within(timeout, lambda: risk.prior_free_conditions(_analysed(model), shift, given))
