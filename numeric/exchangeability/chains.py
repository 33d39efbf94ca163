"""Metropolis chains side by side, which learn their proposal while they warm up.

A proposal is an autoregressive step that is reversible for a Student law fitted to earlier draws. Its longest stride
is an independent draw from that law, and its shortest a random walk. A round of steps uses one fixed proposal, and
only the last round is kept.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from finetti.numeric.exchangeability.clock import clock
from finetti.numeric.exchangeability.posterior import Array, Posterior, disagreement, doubt_about_means, varying
from finetti.symbolic.errors import BadInput, OutOfReach

CHAINS, STEPS, TIMEOUT = 64, 1000, 600.0
MAX_DIMENSION = 200
_FREEDOM = 6  # of the Student law
_STRIDES = (1, 0.7, 0.5, 0.3, 0.15, 0.07, 0.02, 0.003)
_WARM_UP = (*[20] * 12, 50, 50, 100, 100)
_DOUBLINGS = 3
_MOST_KEPT = 4_000_000  # numbers in a round's draws

LogDensity = Callable[[Array], Array]
Noise = Callable[[Array, Array], Array]


@dataclass(frozen=True)
class Run:
    seed: Any
    chains: int
    steps: int
    timeout: float | None

    def __post_init__(self) -> None:
        for name, value, least, most in (("chains", self.chains, 32, 10_000), ("steps", self.steps, 100, 10**8)):
            if not hasattr(value, "__index__") or not least <= value <= most:
                raise BadInput(f"the number of {name} is a whole number from {least} to {most:,}, not {value!r}")


def require_small(dimension: int) -> None:
    if dimension > MAX_DIMENSION:
        raise OutOfReach(
            f"the sampler takes at most {MAX_DIMENSION} dimensions, and this needs {dimension}; "
            "merge levels, or take a smaller model"
        )


class Chains:
    """`noise(old, new)` is added to the log of the acceptance ratio. `guess` is a sample for the first proposal."""

    def __init__(self, density: LogDensity, noise: Noise | None, starts: Array, guess: Array, random: Any) -> None:
        import numpy

        self.density, self.noise, self.random = density, noise, random
        self.points, self.heights = starts, density(starts)
        self.odds = numpy.full(len(_STRIDES), 1 / len(_STRIDES))
        self.root: Array = numpy.zeros((starts.shape[1],) * 2)
        self._fit(guess)

    def _fit(self, sample: Array) -> None:
        """A little of the old scatter stays, so that chains that did not move leave the law of full rank."""
        import numpy

        self.centre = sample.mean(0)
        rows = numpy.concatenate([(sample - self.centre) / len(sample) ** 0.5, 0.1 * self.root])
        self.root = numpy.linalg.qr(rows, mode="r")

    def _round(self, steps: int, tick: Callable[[], None]) -> Array:
        import numpy

        random, (count, dimension) = self.random, self.points.shape
        white = numpy.linalg.solve(self.root.T, (self.points - self.centre).T).T
        shape, gains = (dimension + _FREEDOM) / 2, numpy.zeros(len(_STRIDES))
        every, kept = -(-steps // max(100, min(500, _MOST_KEPT // self.points.size))), []
        for step in range(steps):
            tick()
            kinds = self.odds.cumsum()[:-1].searchsorted(random.random(count))
            strides, before = numpy.take(_STRIDES, kinds), _FREEDOM + (white**2).sum(1)
            scales = strides * numpy.sqrt(before / (2 * random.standard_gamma(shape, count)))
            moved = numpy.sqrt(1 - strides**2)[:, None] * white + scales[:, None] * random.standard_normal(white.shape)
            points = self.centre + moved @ self.root
            heights = self.density(points)
            ratio = heights - self.heights + shape * numpy.log((_FREEDOM + (moved**2).sum(1)) / before)
            taken = ratio + (self.noise(self.points, points) if self.noise else 0) > -random.exponential(size=count)
            gains += numpy.bincount(kinds, taken * strides**2, len(_STRIDES))
            white = numpy.where(taken[:, None], moved, white)
            self.points = numpy.where(taken[:, None], points, self.points)
            self.heights = numpy.where(taken, heights, self.heights)
            if (steps - 1 - step) % every == 0:
                kept.append(self.points)
        merit = (gains / self.odds) ** 2 + 1e-30
        self.odds = 0.75 * merit / merit.sum() + 0.25 / len(_STRIDES)
        self._fit(numpy.concatenate(kept[len(kept) // 3 :]))
        return numpy.stack(kept, 1)

    def sample(self, run: Run, shown: Callable[[Array], Array], names: tuple[str, ...], method: str) -> Posterior:
        """Longer and longer rounds, until the chains agree. `shown` takes points to the quantities with these names."""
        import numpy

        tick = clock(run.timeout)
        for steps in _WARM_UP:
            self._round(steps, tick)
        for steps in (run.steps << doubling for doubling in range(_DOUBLINGS + 1)):
            points = self._round(steps, tick)
            values = numpy.stack([*map(shown, points)])
            if not (doubt := disagreement(points) or doubt_about_means(varying(values))):
                break
        named = f", seed {run.seed}" if hasattr(run.seed, "__index__") else ""
        reason = doubt and f"{doubt}; try more steps, though the posterior may have several modes or be improper"
        return Posterior(
            names, run.chains, f"{method}: {run.chains} chains of {steps} steps{named}", reason, values.tobytes()
        )
