"""What the results on species and on features share, as data that prints."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, TypeVar

from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.layout import Grid, Report
from finetti.symbolic.shown import Shown

Interval = tuple[int, int]
Name = TypeVar("Name", bound=str)

BY_PRIOR = " The interval with the error of the fit rests largely on its prior."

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


@dataclass(frozen=True, repr=False)
class Parametrized(Generic[Name]):
    _NAMES: ClassVar[Mapping[Any, tuple[str, ...]]]  # of each model's parameters

    model: Name
    estimates: tuple[Evaluation | None, ...]

    @property
    def parameters(self) -> dict[str, Evaluation | None]:
        """A parameter is None if the data do not determine it."""
        return dict(zip(self._NAMES[self.model], self.estimates, strict=True))

    def _listed(self) -> str:
        pairs = self.parameters.items()
        return ", ".join(f"{name} = {value}" if value else f"{name} undetermined" for name, value in pairs)


@dataclass(frozen=True, repr=False)
class Fit(Parametrized[Name], Shown):
    """One model at its maximum likelihood. `boundary` says in words if that lies on an edge of the parameters."""

    log_likelihood: Evaluation
    aic: Evaluation
    boundary: str | None

    def _scores(self) -> dict[str, Evaluation]:
        """By their headings. Models are ranked by the last."""
        return {"log-likelihood": self.log_likelihood, "AIC": self.aic}

    def __repr__(self) -> str:
        edge = f" ({self.boundary})" * bool(self.boundary)
        scores = ", ".join(f"{heading} {score}" for heading, score in self._scores().items())
        return f"<{self.model}: {self._listed()}{edge}; {scores}>"


@dataclass(frozen=True, repr=False)
class SampleResult(Parametrized[Name], Report):
    """`plug_in_interval` holds posterior quantiles given the parameters, to within `interval_slack`.

    `interval` allows for the error of their fit as well, approximately, if `allows_for_fit`; else it is the same.
    """

    things: ClassVar[str]
    units: ClassVar[str]
    _RANKING: ClassVar[str]  # how the sentence on the best model starts
    _SUBSAMPLE: ClassVar[str]

    n: int
    k: int
    spectrum: tuple[tuple[int, int], ...]
    is_fitted: bool
    further: int
    expected_new: Evaluation
    level: float
    interval: Interval | None
    interval_slack: int
    plug_in_interval: Interval | None
    allows_for_fit: bool
    rarefaction: tuple[tuple[int, Evaluation], ...]
    comparison: tuple[Fit[Name], ...]
    adequacy: Adequacy
    read_as: str
    notes: tuple[str, ...]

    def _lines(self, *predictions: str) -> list[str]:
        share = f"{100 * self.level:g}%"
        ends = "not found" if self.plug_in_interval is None else "{} to {}".format(*self.plug_in_interval)
        slack = f" (approximate: each end within {self.interval_slack})" * bool(self.interval_slack)
        wider = [self.interval] if self.interval and self.allows_for_fit else []
        return [
            f"read as: {self.read_as}",
            f"model: {self.model}, {self._listed()} ({'maximum likelihood' if self.is_fitted else 'as given'})",
            *predictions,
            *(f"{share} interval: about {low} to {high}, with the error of the fit" for low, high in wider),
            f"{share} {'plug-in' if self.is_fitted else 'credible'} interval: {ends}{slack}, "
            "taking the parameters as known",
        ]

    def _sections(self) -> list[tuple[str, Grid]]:
        classes = [(group.name, str(group.observed), group.expected.text) for group in self.adequacy.classes]
        rarefied = [(str(size), mean.text) for size, mean in self.rarefaction]
        return [
            *((note, []) for note in self.notes),
            (self.adequacy.statement, [("times seen", self.things, "expected"), *classes] if classes[1:] else []),
            *([self._ranking()] if self.comparison else []),
            ("Rarefaction, without replacement:", [(self._SUBSAMPLE, f"expected {self.things}"), *rarefied]),
        ]

    def _ranking(self) -> tuple[str, Grid]:
        grid: Grid = [("model", *self.comparison[0]._scores(), "parameters")]
        grid += ((fit.model, *map(str, fit._scores().values()), fit._listed()) for fit in self.comparison)
        scores = {fit.model: [*fit._scores().values()][-1].value for fit in self.comparison}
        best, *rest = sorted(scores, key=lambda model: scores[model])
        close = [model for model in rest if scores[model] - scores[best] < _DECISIVE - 0.01]
        caveat = f", but within {_DECISIVE} for {' and '.join(close)}" * bool(close)
        return f"{self._RANKING} is least for {best}{caveat}.", grid
