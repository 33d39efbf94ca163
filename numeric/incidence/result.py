"""What is found from the features of a sample of individuals, as data that prints."""

from dataclasses import dataclass
from typing import Literal

from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.species.sample import Fit, SampleResult

Layout = Literal["individual-rows", "feature-rows", "pairs", "counts", "spectrum"]
ModelName = Literal["indian-buffet", "stable-beta", "stable-scaled"]
Ratio = tuple[int, int]

PARAMETERS: dict[ModelName, tuple[str, ...]] = {
    "indian-buffet": ("mass", "c"),
    "stable-beta": ("mass", "c", "sigma"),
    "stable-scaled": ("sigma", "shape", "rate"),
}


@dataclass(frozen=True, repr=False)
class FeaturesFit(Fit[ModelName]):
    """One model of features at its maximum likelihood. `aic_given_k` leaves out the chance of their number."""

    _NAMES = PARAMETERS

    aic_given_k: Evaluation

    def _scores(self) -> dict[str, Evaluation]:
        return super()._scores() | {"AIC given k": self.aic_given_k}


@dataclass(frozen=True)
class Point:
    """A model in integers, which can be pickled. Without `jumps`, each individual brings `level` new features."""

    jumps: tuple[Ratio, Ratio] | None  # the discount and the decay
    level: Ratio  # the posterior mean of the mass
    size: Ratio | None  # of the negative binomial law, or None for Poisson's


@dataclass(frozen=True, repr=False)
class FeaturesResult(SampleResult[ModelName]):
    """What `features` returns. `interval` allows for the error of the fit, and `plug_in_interval` does not."""

    things, units = "features", "individuals"
    _NAMES, _RANKING, _SUBSAMPLE = PARAMETERS, "Given the number of features, AIC", "individuals"

    comparison: tuple[FeaturesFit, ...]
    expected_next: Evaluation
    chao2: Evaluation
    chao2_new: Evaluation
    _point: Point

    def _headline(self) -> tuple[str, list[str]]:
        lines = self._lines(
            f"expected new features in the next individual: {self.expected_next}",
            f"expected new features in {self.further} more: {self.expected_new} (from Chao2: {self.chao2_new})",
        )
        title = f"{_counted(self.n, 'individual')} with {_counted(self.k, 'feature')}"
        return title, [*lines, f"Chao2 estimate of all features, seen or not: {self.chao2}"]


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)
