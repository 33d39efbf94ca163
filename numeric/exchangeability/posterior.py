"""Draws from several Markov chains, with standard errors, and whether they can be trusted."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.shown import Shown

Array = Any

_WORST_RATIO = 1.025  # of the spread of all draws to that within half a chain
_HEAVIEST_TAIL = 0.5  # Hill's estimate; from here on the variance is infinite
_ROUNDING = 1e-12  # no relative error is given as less
_SHOWN = 12


@dataclass(frozen=True, repr=False)
class Estimate(Shown):
    value: float
    standard_error: float

    def __repr__(self) -> str:
        places = 1 - math.floor(math.log10(self.standard_error))
        if not 0 <= places <= 12:
            digits = max(0, places + math.floor(math.log10(abs(self.value) or self.standard_error)))
            return f"{self.value:.{digits}e} ± {self.standard_error:.1e}"
        return f"{self.value:.{places}f} ± {self.standard_error:.{places}f}"


def disagreement(values: Array) -> str:
    """Why draws, laid out by chain, step and quantity, are not to be trusted; empty if nothing speaks against them.

    The ratio is the split R-hat, of the draws and of their distances from the median.
    """
    import numpy

    if not numpy.isfinite(values).all():
        return "some draws are not finite"
    if not values.size:
        return ""
    if (numpy.ptp(values, 1) > 0).mean(0).min() < 0.25:
        return "in most chains every draw gives the same value"
    half, worst = values.shape[1] // 2, 1.0
    for series in (values, abs(values - numpy.median(values, (0, 1)))):
        spread = numpy.ptp(series, (0, 1))
        halves = series[:, -2 * half :, spread > 0].reshape(2 * len(series), half, -1) / spread[spread > 0]
        within = numpy.maximum(halves.var(1).mean(0), 1e-300)
        worst = max(worst, float(numpy.sqrt(halves.var((0, 1)) / within).max(initial=1)))
    return f"the chains disagree (R-hat is {worst:.3g}, above {_WORST_RATIO})" if worst > _WORST_RATIO else ""


def doubt_about_means(values: Array) -> str:
    """`disagreement`, or a tail too heavy for a standard error."""
    import numpy

    if found := disagreement(values):
        return found
    flat = values.reshape(values.shape[0] * values.shape[1], -1)
    top = numpy.sort(abs(flat - numpy.median(flat, 0)), 0)[-3 * math.isqrt(len(flat)) :]
    top = top[:, top[0] > 0]
    heavy = numpy.log(top / top[0]).mean(0).max(initial=0) > _HEAVIEST_TAIL
    return "the draws have so heavy a tail that their mean has no standard error" * bool(heavy)


def _refuse(doubt: str) -> None:
    if doubt:
        raise OutOfReach(f"no estimate can be trusted: {doubt}")


def varying(values: Array) -> Array:
    """The quantities whose draws differ by more than rounding."""
    import numpy

    return values[..., ~(numpy.ptp(values, (0, 1)) < _ROUNDING * abs(values).max((0, 1)))]


@dataclass(frozen=True, repr=False)
class Posterior(Shown):
    """If it is not `trusted`, `reason` says why, and asking for an estimate raises `OutOfReach`."""

    names: tuple[str, ...]
    chains: int
    method: str
    reason: str
    buffer: bytes  # the draws, which as bytes cannot be changed

    @property
    def trusted(self) -> bool:
        return not self.reason

    @property
    def draws(self) -> Array:
        """A read-only array by chain, step and quantity. Different chains are independent; steps are not."""
        import numpy

        return numpy.frombuffer(self.buffer).reshape(self.chains, -1, len(self.names))

    @property
    def independent(self) -> Array:
        """The last draw of each chain, a row each."""
        _refuse(self.reason)
        return self.draws[:, -1]

    @property
    def means(self) -> dict[str, Estimate]:
        return dict(zip(self.names, self._estimates(self.draws, self.reason), strict=True))

    def expectation(self, function: Callable[..., Any]) -> Estimate:
        """The mean of a function, which is given an array of draws for each of `names`, in their order."""
        import numpy

        values = numpy.asarray(function(*self.draws.transpose(2, 0, 1)), float)
        if values.shape != self.draws.shape[:2]:
            raise BadInput("the function must return one number for each draw")
        return self._estimates(values[..., None], self.reason or doubt_about_means(values[..., None]))[0]

    def _estimates(self, values: Array, doubt: str) -> list[Estimate]:
        """The spread of the chains' means accounts for whatever dependence there is within a chain."""
        _refuse(doubt)
        means = values.mean(1)
        errors = means.std(0, ddof=1) / math.sqrt(self.chains) + _ROUNDING * abs(means.mean(0))
        return [*map(Estimate, means.mean(0).tolist(), errors.tolist())]

    def __repr__(self) -> str:
        if self.reason:
            return f"not to be trusted: {self.reason}\n  method: {self.method}"
        lines = [f"{name} = {estimate}" for name, estimate in self.means.items()]
        more = [f"and {len(lines) - _SHOWN} more"] * (len(lines) > _SHOWN)
        return "\n  ".join([f"posterior means, by {self.method}", *lines[:_SHOWN], *more])
