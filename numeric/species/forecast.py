"""What a model of species or of features says of any number of further units, and how it compares."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TypedDict, TypeVar

from finetti.numeric.species.sample import Interval, Name
from finetti.symbolic.errors import OutOfReach

Found = TypeVar("Found")


class Intervals(TypedDict):
    interval: Interval | None
    interval_slack: int
    plug_in_interval: Interval | None
    allows_for_fit: bool


class Forecast(ABC):
    @abstractmethod
    def mean(self, further: int) -> float:
        """The number of new things expected, given the parameters."""

    @abstractmethod
    def plug_in(self, further: int, level: float) -> tuple[Interval, int]:
        """Its central interval given the parameters, and how far the true quantiles may be from the ends."""

    @abstractmethod
    def averaged(self, further: int, level: float) -> Interval:
        """Its central interval if the parameters are unknown."""

    def intervals(self, further: int, level: float, is_fitted: bool, notes: list[str]) -> Intervals:
        """The fields of a result. It adds a note for each interval that cannot be found."""
        narrow, slack, wide = None, 0, None
        try:
            narrow, slack = self.plug_in(further, level)
        except OutOfReach as error:
            notes.append(f"There is no {'plug-in ' * is_fitted}interval, because {error}.")
        try:
            wide = self.averaged(further, level) if is_fitted else None
        except OutOfReach as error:
            notes.append(f"There is no interval with the error of the fit, because {error}.")
        return Intervals(
            interval=wide or narrow, interval_slack=slack, plug_in_interval=narrow, allows_for_fit=bool(wide)
        )


def compared(names: Iterable[Name], fit: Callable[[Name], Found], notes: list[str]) -> tuple[Found, ...]:
    """The fit of each model. It adds a note for each that cannot be fitted."""
    fits = []
    for name in names:
        try:
            fits.append(fit(name))
        except OutOfReach as error:
            notes.append(f"The comparison leaves out {name}, because {error}.")
    return tuple(fits)
