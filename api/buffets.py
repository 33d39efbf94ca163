"""Feature-sampling models from a Lévy intensity, and the statistics that a prediction depends on."""

from typing import Any

import sympy

from finetti.numeric.features import intensity as deriving
from finetti.numeric.features.characterization import SufficientIntensity, characterized
from finetti.numeric.features.model import FeatureModel
from finetti.numeric.features.sufficientness import Sufficientness, of_features, of_species
from finetti.numeric.fiducial.work import Work
from finetti.symbolic.claims.domain import Domain, as_conditions, assumptions, domain_for
from finetti.symbolic.errors import BadInput
from finetti.symbolic.features.jumps import a, refuse_reserved, s
from finetti.symbolic.features.models import beta_jumps, stable_beta_jumps, stable_scaled_jumps
from finetti.symbolic.fiducial.ranges import Range
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.partitions.eppf import EPPF, PredictionRule

TIMEOUT = 20.0


def _formula(thing: Any, *variables: Formula) -> Formula:
    formula = as_formula(thing)
    if isinstance(formula, nodes.Condition) or not isinstance(formula, sympy.Expr) or nodes.families(formula):
        raise BadInput(f"{formula} is not a formula in plain symbols with a value")
    refuse_reserved(formula, *variables)
    return formula


def _domain(given: Any, *things: Any) -> Domain:
    carried = (c for thing in things for c in assumptions(thing) if not c.free_symbols & {s, a})
    conditions = (*carried, *as_conditions(given))
    if any(condition.free_symbols & {s, a} for condition in conditions):
        raise BadInput("the conditions are on the parameters only: s takes every value, and `support` bounds a")
    refuse_reserved(nodes.All(*conditions))
    return Domain(domain_for(map(as_formula, things), conditions).conditions)


def feature_model(intensity: Any, given: Any = (), *, timeout: float | None = TIMEOUT) -> FeatureModel:
    """The completely random measure with this Lévy intensity, a formula in `s` between 0 and 1.

    The time limit is that of each step.

    >>> feature_model("3/s").predict(4, [1, 4]).old
    (1/5, 4/5)
    """
    work = Work(timeout)
    jumps = deriving.random_measure(work, _formula(intensity, s), _domain(given, intensity))
    return FeatureModel("Completely random measure", jumps, tuple(work.checks))


def scaled_process(
    intensity: Any, prior: Any = None, given: Any = (), *, support: Any = (0, "oo"), timeout: float | None = TIMEOUT
) -> FeatureModel:
    """The jumps of an intensity in `s` > 0, divided by the largest. That one has a `prior`, a density in `a`.

    The prior lives on `support`, and need not be normalized. Without it the largest jump keeps its own law.
    """
    if not isinstance(support, tuple | list) or len(support) != 2:
        raise BadInput('the support is a pair, such as (0, 1) or (0, "oo")')
    lower, upper = (_formula("oo" if end == float("inf") else end) for end in support)
    levy, density = _formula(intensity, s), None if prior is None else _formula(prior, a)
    work, domain = Work(timeout), _domain(given, intensity, lower, upper, *[prior] * (prior is not None))
    jumps = deriving.scaled(work, levy, density, Range(a, lower, upper, domain))
    return FeatureModel("Scaled process", jumps, tuple(work.checks))


def indian_buffet(mass: Any = "alpha", c: Any = 1) -> FeatureModel:
    """The beta process with this mass and the concentration c.

    >>> indian_buffet(2).distinct(3).mean
    11/3
    """
    return FeatureModel("Indian buffet process", beta_jumps(mass, c))


def stable_beta(mass: Any = "alpha", c: Any = "c", sigma: Any = "sigma") -> FeatureModel:
    """The stable beta process with this mass, the concentration c and the discount sigma."""
    return FeatureModel("Stable beta process", stable_beta_jumps(mass, c, sigma))


def stable_scaled(sigma: Any = "sigma", shape: Any = 1, rate: Any = 1) -> FeatureModel:
    """The stable scaled process in which a^(-sigma) has a gamma prior. By default that is its own law."""
    return FeatureModel("Stable scaled process", stable_scaled_jumps(sigma, shape, rate))


def sufficientness(
    model: FeatureModel | EPPF | PredictionRule, *, up_to: int = 6, timeout: float | None = TIMEOUT
) -> Sufficientness:
    """Which statistics of the sample the model's prediction depends on, with a witness for each.

    Samples of species are compared up to the size `up_to`. The time limit is that of each comparison.

    >>> found = sufficientness(stable_scaled("1/2"))
    >>> found.new.statistics, found.old.statistics
    (('n', 'k'), ('n', 'm'))
    """
    if isinstance(model, FeatureModel):
        return of_features(model, timeout)
    if isinstance(model, EPPF | PredictionRule):
        return of_species(model, up_to, timeout)
    raise BadInput(f"sufficientness is asked of a feature model, an EPPF or a PredictionRule, not of {model!r}")


def sufficient_intensity(*statistics: str, timeout: float | None = TIMEOUT) -> SufficientIntensity:
    """The intensities of the scaled processes whose largest jump is learnt from "n" alone, or from "n" and "k"."""
    if sorted(map(str, statistics)) not in (["n"], ["k", "n"]):
        raise BadInput('the statistics are "n", or "n" and "k"')
    return characterized(len(statistics) == 2, timeout)
