"""What is found from a sample of species, as data that prints."""

from dataclasses import dataclass
from typing import Literal

from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.species.sample import Fit, SampleResult

Layout = Literal["counts", "spectrum", "sequence"]
ModelName = Literal["dirichlet", "pitman-yor", "ngg"]
Point = tuple[int, int, int, int]  # the discount as a fraction, and theta as a mantissa and a power of 2

PARAMETERS: dict[ModelName, tuple[str, ...]] = {
    "dirichlet": ("theta",),
    "pitman-yor": ("alpha", "theta"),
    "ngg": ("sigma", "b"),
}


class SpeciesFit(Fit[ModelName]):
    """One model of species at its maximum likelihood. `boundary` says in words if that lies on an edge."""

    _NAMES = PARAMETERS


@dataclass(frozen=True, repr=False)
class SpeciesResult(SampleResult[ModelName]):
    """What `species` returns. `interval` allows for the error of the fit, and `plug_in_interval` does not."""

    things, units = "species", "observations"
    _NAMES, _RANKING, _SUBSAMPLE = PARAMETERS, "AIC", "subsample"

    comparison: tuple[SpeciesFit, ...]
    discovery_probability: Evaluation
    good_turing: Evaluation
    good_toulmin: Evaluation | None
    _point: Point | None

    def _headline(self) -> tuple[str, list[str]]:
        return f"{self.n} observations of {self.k} species", self._lines(
            f"discovery probability: {self.discovery_probability} (Good-Turing: {self.good_turing})",
            f"expected new species in {self.further} more draws: {self.expected_new}"
            + f" (Good-Toulmin: {self.good_toulmin})" * (self.good_toulmin is not None),
        )
