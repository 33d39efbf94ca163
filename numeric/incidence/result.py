"""What is found from the features of a sample of individuals, as data that prints."""

from dataclasses import dataclass
from typing import Literal

from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.layout import Grid, Report
from finetti.numeric.species.result import Adequacy, listed_parameters, preference

Layout = Literal["individual-rows", "feature-rows", "pairs", "counts", "spectrum"]
ModelName = Literal["indian-buffet", "stable-beta", "stable-scaled"]
Ratio = tuple[int, int]
Interval = tuple[int, int]

PARAMETERS: dict[ModelName, tuple[str, ...]] = {
    "indian-buffet": ("mass", "c"),
    "stable-beta": ("mass", "c", "sigma"),
    "stable-scaled": ("sigma", "shape", "rate"),
}


@dataclass(frozen=True)
class FeaturesFit:
    """One model at its maximum likelihood. `boundary` says in words if that lies on an edge of the parameters."""

    model: ModelName
    estimates: tuple[Evaluation | None, ...]
    log_likelihood: Evaluation
    aic: Evaluation
    aic_given_k: Evaluation
    boundary: str | None

    @property
    def parameters(self) -> dict[str, Evaluation | None]:
        """A parameter is None if the data do not determine it."""
        return dict(zip(PARAMETERS[self.model], self.estimates, strict=True))


@dataclass(frozen=True)
class Point:
    """A model in integers, which can be pickled. Without `jumps`, each individual brings `level` new features."""

    jumps: tuple[Ratio, Ratio] | None  # the discount and the decay
    level: Ratio  # the posterior mean of the mass
    size: Ratio | None  # of the negative binomial law, or None for Poisson's
    estimated: tuple[bool, bool] | None  # which of the discount and the decay were fitted; None if nothing was


@dataclass(frozen=True, repr=False)
class FeaturesResult(Report):
    """`plug_in_interval` holds posterior quantiles given the parameters, to within `interval_slack`.

    `interval` allows for the error of their fit as well, approximately, if `allows_for_fit`; else it is the same.
    """

    n: int
    k: int
    spectrum: tuple[tuple[int, int], ...]
    model: ModelName
    estimates: tuple[Evaluation | None, ...]
    is_fitted: bool
    expected_next: Evaluation
    further: int
    expected_new: Evaluation
    level: float
    interval: Interval | None
    interval_slack: int
    plug_in_interval: Interval | None
    allows_for_fit: bool
    chao2: Evaluation
    chao2_new: Evaluation
    rarefaction: tuple[tuple[int, Evaluation], ...]
    comparison: tuple[FeaturesFit, ...]
    adequacy: Adequacy
    read_as: str
    notes: tuple[str, ...]
    _point: Point

    @property
    def parameters(self) -> dict[str, Evaluation | None]:
        """A parameter is None if the data do not determine it."""
        return dict(zip(PARAMETERS[self.model], self.estimates, strict=True))

    def _headline(self) -> tuple[str, list[str]]:
        ends = "not found" if self.plug_in_interval is None else "{} to {}".format(*self.plug_in_interval)
        slack = f" (approximate: each end within {self.interval_slack})" * bool(self.interval_slack)
        origin = "maximum likelihood" if self.is_fitted else "as given"
        wider = [self.interval] if self.interval and self.allows_for_fit else []
        return f"{_counted(self.n, 'individual')} with {_counted(self.k, 'feature')}", [
            f"read as: {self.read_as}",
            f"model: {self.model}, {listed_parameters(self.parameters)} ({origin})",
            f"expected new features in the next individual: {self.expected_next}",
            f"expected new features in {self.further} more: {self.expected_new} (from Chao2: {self.chao2_new})",
            *(f"{100 * self.level:g}% interval: about {a} to {b}, with the error of the fit" for a, b in wider),
            f"{100 * self.level:g}% credible interval: {ends}{slack}, taking the parameters as known",
            f"Chao2 estimate of all features, seen or not: {self.chao2}",
        ]

    def _sections(self) -> list[tuple[str, Grid]]:
        classes = [(group.name, str(group.observed), group.expected.text) for group in self.adequacy.classes]
        fits: Grid = [("model", "log-likelihood", "AIC", "AIC given k", "parameters")]
        fits += (
            (fit.model, fit.log_likelihood.text, fit.aic.text, fit.aic_given_k.text, listed_parameters(fit.parameters))
            for fit in self.comparison
        )
        scores: dict[str, Evaluation] = {fit.model: fit.aic_given_k for fit in self.comparison}
        rarefied = [(str(size), mean.text) for size, mean in self.rarefaction]
        return [
            *((note, []) for note in self.notes),
            (self.adequacy.statement, [("times seen", "features", "expected"), *classes] if classes[1:] else []),
            *([(f"Given the number of features, AIC is {preference(scores)}.", fits)] if scores else []),
            ("Rarefaction, without replacement:", [("individuals", "expected features"), *rarefied]),
        ]


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)
