"""What is found about a stopping boundary, as data that prints."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction

from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.layout import Report
from finetti.symbolic.boundaries.rule import Point

_MOST_SHOWN = 40


def _shown(value: Evaluation) -> str:
    return value.exact if value.exact is not None and len(value.exact) <= 20 else value.text


@dataclass(frozen=True)
class EndPoint:
    """`exact` is the probability as a fraction, if the prior is beta or discrete with fractions for its numbers."""

    successes: int
    failures: int
    paths: int
    probability: Evaluation
    exact: Fraction | None


@dataclass(frozen=True, repr=False)
class BoundaryForecast(Report):
    """Where the trials stop, up to `trials`. `running` is the probability that they go on beyond, and `mean_trials`
    is None unless that is 0."""

    ends: tuple[EndPoint, ...]
    trials: int
    stopped: Evaluation
    running: Evaluation
    mean_trials: Evaluation | None

    @property
    def probabilities(self) -> dict[Point, Evaluation]:
        return {(end.successes, end.failures): end.probability for end in self.ends}

    def _headline(self) -> tuple[str, list[str]]:
        lines = [f"stopped: {_shown(self.stopped)}", f"still running: {_shown(self.running)}"]
        lines += [f"mean number of trials: {_shown(self.mean_trials)}"] if self.mean_trials else []
        return f"{len(self.ends)} end points within {self.trials} trials", lines

    def _sections(self) -> list[tuple[str, list[tuple[str, ...]]]]:
        rows: list[tuple[str, ...]] = [
            (str(end.successes), str(end.failures), f"{Decimal(end.paths):.20g}", _shown(end.probability))
            for end in self.ends[:_MOST_SHOWN]
        ]
        title = f"The first {_MOST_SHOWN} end points:" if self.ends[_MOST_SHOWN:] else "End points:"
        return [(title, [("successes", "failures", "paths", "probability"), *rows])] if rows else []


@dataclass(frozen=True, repr=False)
class BoundaryEscape(Report):
    """`stops`: whether the trials end with probability 1, or None if that is not known. The probability that they
    never end lies from `lower` to `upper`; it is `mass`, if that is known to all the digits."""

    stops: bool | None
    mass: Evaluation | None
    lower: Decimal
    upper: Decimal
    reason: str

    def _headline(self) -> tuple[str, list[str]]:
        titles = {True: "stops with probability 1", False: "may never stop", None: "undecided"}
        if self.mass is not None:
            mass = _shown(self.mass)
        else:
            kept = max(3, 2 + self.upper.adjusted() - (self.upper - self.lower).adjusted())
            mass = (
                f"from {Context(kept, ROUND_FLOOR).plus(self.lower)} to {Context(kept, ROUND_CEILING).plus(self.upper)}"
            )
        return titles[self.stops], [f"escaping mass: {mass}", f"reason: {self.reason}"]
