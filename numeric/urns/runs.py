"""What simulated urns held and showed."""

from dataclasses import dataclass
from typing import Any

from finetti.numeric.layout import Grid, Report
from finetti.symbolic.errors import BadInput
from finetti.symbolic.urns.scheme import subset

_SHOWN = 12


def _mean(values: Any) -> str:
    error = f" ± {values.std(ddof=1) / len(values) ** 0.5:.2g}" if len(values) > 1 else ""
    return f"{values.mean():.5g}{error}"


@dataclass(frozen=True, repr=False, eq=False)
class _Runs(Report):
    seed: int | None

    def __post_init__(self) -> None:
        for array in (value for value in vars(self).values() if hasattr(value, "setflags")):
            array.setflags(write=False)


@dataclass(frozen=True, repr=False, eq=False)
class UrnRuns(_Runs):
    """`masses` and `counts` are indexed by run, stop and colour. The methods give one number for each run.

    If the path was asked for, `draws` holds the place of each draw's colour, and `new` whether its value was new.
    `v` and `regime` are what was picked for exchangeable weights; the laws are numbered from 1.
    """

    colours: tuple[Any, ...]
    stops: tuple[int, ...]
    masses: Any
    counts: Any
    values: Any
    v: Any
    regime: Any
    draws: Any
    new: Any

    def _stop(self, n: int | None) -> int:
        if n is not None and n not in self.stops:
            raise BadInput(f"the urns were not recorded after {n} draws; list that number in the call to simulate")
        return -1 if n is None else self.stops.index(n)

    def predictive(self, colours: Any = None, n: int | None = None) -> Any:
        """The chance that the next draw is of these colours. By default: the first colour, at the last stop."""
        return self.masses[:, self._stop(n), subset(self.colours, colours)].sum(axis=1) / self.total(n)

    def frequency(self, colours: Any = None, n: int | None = None) -> Any:
        return self.counts[:, self._stop(n), subset(self.colours, colours)].sum(axis=1) / self.stops[self._stop(n)]

    def distinct(self, n: int | None = None) -> Any:
        return self.values[:, self._stop(n)]

    def total(self, n: int | None = None) -> Any:
        return self.masses[:, self._stop(n)].sum(axis=1)

    def _headline(self) -> tuple[str, list[str]]:
        seed = "" if self.seed is None else f", seed {self.seed}"
        return f"{len(self.masses)} urns of {self.stops[-1]} draws{seed}", [
            f"distinct values: {_mean(self.distinct())}"
        ]

    def _sections(self) -> list[tuple[str, Grid]]:
        rows = [(str(c), _mean(self.predictive([c])), _mean(self.frequency([c]))) for c in self.colours[:_SHOWN]]
        more = f" The first {_SHOWN} colours of {len(self.colours)}." * (len(self.colours) > _SHOWN)
        return [(f"Means, with their standard errors.{more}", [("colour", "prediction", "frequency"), *rows])]


@dataclass(frozen=True, repr=False, eq=False)
class ContinuumRuns(_Runs):
    """One number for each run; `frequency` is the share of the draws in the window. `draws` is the path, if asked for.

    `new_values` counts the draws from the base and from the kernels: the distinct values, unless these have atoms.
    """

    n: int
    total: Any
    new_values: Any
    frequency: Any
    draws: Any

    def _headline(self) -> tuple[str, list[str]]:
        seed = "" if self.seed is None else f", seed {self.seed}"
        lines = [f"new values: {_mean(self.new_values)}", f"frequency in the window: {_mean(self.frequency)}"]
        return f"{len(self.total)} urns of {self.n} draws{seed}", lines
