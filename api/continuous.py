"""Continuous laws given by formulas: priors, posteriors, predictions and the fiducial argument."""

from typing import Any

from finetti.numeric.fiducial.argument import Fiducial, fiducial_law
from finetti.numeric.fiducial.law import ContinuousLaw, from_cdf, from_density, named, read
from finetti.numeric.fiducial.work import Work
from finetti.symbolic.claims.domain import Domain, as_conditions
from finetti.symbolic.errors import BadInput

TIMEOUT = 10.0


def continuous_law(
    density: Any = None,
    *,
    cdf: Any = None,
    variable: Any = "x",
    given: Any = (),
    improper: bool = False,
    timeout: float | None = TIMEOUT,
) -> ContinuousLaw:
    """A law from its density or its CDF, checked to be one. `given` holds its support; `timeout` is for each step.

    >>> continuous_law("1", variable="p", given="0 < p < 1").rescaled("sin(theta) = 2*p - 1", "theta").density
    cos(theta)/2
    """
    if (density is None) == (cdf is None):
        raise BadInput("give either a density or a cdf")
    if cdf is None:
        formula, domain = read(density, given)
        return from_density(Work(timeout), formula, named(variable), domain, not improper)
    if improper:
        raise BadInput("an improper law has no CDF; give its density")
    formula, domain = read(cdf, given)
    return from_cdf(Work(timeout), formula, named(variable), domain)


def fiducial(
    model: ContinuousLaw | None = None,
    *,
    density: Any = None,
    cdf: Any = None,
    parameter: Any = "t",
    given: Any = (),
    variable: Any = "x",
    observed: Any = (),
    timeout: float | None = TIMEOUT,
) -> Fiducial:
    """The fiducial law of the parameter, from the CDF, the density or the law of one observation or statistic.

    `given` holds the support and the range of the parameter. `observed` narrows the observations that are meant.

    >>> fiducial(cdf="1 - exp(-t*x)", parameter="t", given="x > 0; t > 0").density
    x*exp(-t*x)
    """
    if model is None:
        model = continuous_law(density, cdf=cdf, variable=variable, given=given, timeout=timeout)
    elif not isinstance(model, ContinuousLaw):
        raise BadInput("say what the formula is, as in fiducial(cdf=...) or fiducial(density=...)")
    elif cdf is not None or density is not None or as_conditions(given):
        raise BadInput("a law has its own formula and conditions; give no cdf, density or given beside it")
    return fiducial_law(model, named(parameter), Domain(as_conditions(observed)))
