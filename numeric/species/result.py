"""What is found from a sample of species, as data that prints."""

from dataclasses import dataclass
from typing import Literal

from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.layout import Grid, Report
from finetti.symbolic.shown import Shown

Layout = Literal["counts", "spectrum", "sequence"]
ModelName = Literal["dirichlet", "pitman-yor", "ngg"]
Point = tuple[int, int, int, int]  # the discount as a fraction, and theta as a mantissa and a power of 2

PARAMETERS: dict[ModelName, tuple[str, ...]] = {
    "dirichlet": ("theta",),
    "pitman-yor": ("alpha", "theta"),
    "ngg": ("sigma", "b"),
}

_DECISIVE = 2  # a gap in AIC


@dataclass(frozen=True)
class FrequencyClass:
    """The species seen from `low` to `high` times; the last class has no `high`."""

    low: int
    high: int | None
    observed: int
    expected: Evaluation

    @property
    def name(self) -> str:
        return f"{self.low}+" if self.high is None else f"{self.low}" + f"-{self.high}" * (self.high > self.low)

    @property
    def misfit(self) -> float:
        """Its term in Pearson's statistic."""
        return float((self.observed - self.expected.value) ** 2 / self.expected.value)


@dataclass(frozen=True)
class Adequacy:
    verdict: Literal["poor", "doubtful", "adequate", "untested"]
    statement: str
    classes: tuple[FrequencyClass, ...] = ()


@dataclass(frozen=True)
class SpeciesFit(Shown):
    """One model at its maximum likelihood. `boundary` says in words if that lies on an edge of the parameters."""

    model: ModelName
    estimates: tuple[Evaluation | None, ...]
    log_likelihood: Evaluation
    aic: Evaluation
    boundary: str | None

    @property
    def parameters(self) -> dict[str, Evaluation | None]:
        """A parameter is None if the data do not determine it."""
        return dict(zip(PARAMETERS[self.model], self.estimates, strict=True))

    def __repr__(self) -> str:
        values = ", ".join(f"{name} = {value or 'not determined'}" for name, value in self.parameters.items())
        edge = f" ({self.boundary})" * bool(self.boundary)
        return f"<{self.model}: {values}{edge}; log-likelihood {self.log_likelihood}, AIC {self.aic}>"


@dataclass(frozen=True, repr=False)
class SpeciesResult(Report):
    """`interval` holds posterior quantiles given the parameters. The true ones are within `interval_slack` of them."""

    n: int
    k: int
    spectrum: tuple[tuple[int, int], ...]
    model: ModelName
    estimates: tuple[Evaluation | None, ...]
    is_fitted: bool
    discovery_probability: Evaluation
    good_turing: Evaluation
    further: int
    expected_new: Evaluation
    good_toulmin: Evaluation | None
    level: float
    interval: tuple[int, int] | None
    interval_slack: int
    rarefaction: tuple[tuple[int, Evaluation], ...]
    comparison: tuple[SpeciesFit, ...]
    adequacy: Adequacy
    read_as: str
    notes: tuple[str, ...]
    _point: Point | None

    @property
    def parameters(self) -> dict[str, Evaluation | None]:
        """A parameter is None if the data do not determine it."""
        return dict(zip(PARAMETERS[self.model], self.estimates, strict=True))

    def _headline(self) -> tuple[str, list[str]]:
        ends = "not found" if self.interval is None else "{} to {}".format(*self.interval)
        slack = f" (approximate: each end within {self.interval_slack})" * bool(self.interval_slack)
        origin = "maximum likelihood" if self.is_fitted else "as given"
        return f"{self.n} observations of {self.k} species", [
            f"read as: {self.read_as}",
            f"model: {self.model}, {listed_parameters(self.parameters)} ({origin})",
            f"discovery probability: {self.discovery_probability} (Good-Turing: {self.good_turing})",
            f"expected new species in {self.further} more draws: {self.expected_new}"
            + f" (Good-Toulmin: {self.good_toulmin})" * (self.good_toulmin is not None),
            f"{100 * self.level:g}% credible interval: {ends}{slack}, taking the parameters as known",
        ]

    def _sections(self) -> list[tuple[str, Grid]]:
        classes = [(group.name, str(group.observed), group.expected.text) for group in self.adequacy.classes]
        fits: Grid = [
            (fit.model, fit.log_likelihood.text, fit.aic.text, listed_parameters(fit.parameters))
            for fit in self.comparison
        ]
        scores: dict[str, Evaluation] = {fit.model: fit.aic for fit in self.comparison}
        rarefied = [(str(size), mean.text) for size, mean in self.rarefaction]
        return [
            *((note, []) for note in self.notes),
            (self.adequacy.statement, [("times seen", "species", "expected"), *classes] if classes[1:] else []),
            *(
                [(f"AIC is {preference(scores)}.", [("model", "log-likelihood", "AIC", "parameters"), *fits])]
                if fits
                else []
            ),
            ("Rarefaction, without replacement:", [("subsample", "expected species"), *rarefied]),
        ]


def preference(scores: dict[str, Evaluation]) -> str:
    best, *rest = sorted(scores, key=lambda model: scores[model].value)
    close = [model for model in rest if scores[model].value - scores[best].value < _DECISIVE - 0.01]
    return f"least for {best}" + f", but within {_DECISIVE} for {' and '.join(close)}" * bool(close)


def listed_parameters(parameters: dict[str, Evaluation | None]) -> str:
    return ", ".join(f"{name} = {value}" if value else f"{name} undetermined" for name, value in parameters.items())
