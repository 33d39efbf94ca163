"""Metropolis chains side by side, which learn their proposal while they warm up.

A proposal is an autoregressive step that is reversible for a Student law fitted to earlier draws. Its longest stride
is an independent draw from that law, and its shortest a random walk. A round of steps uses one fixed proposal, and
only the last round is kept. Within a round the chains are independent, so groups of them can go to different workers.
"""

import pickle
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from finetti.numeric.clock import ticking
from finetti.numeric.exchangeability.posterior import Array, Posterior, disagreement, doubt_about_means, varying
from finetti.numeric.replicates import streams
from finetti.numeric.workers import mapped
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput, OutOfReach

CHAINS, STEPS, TIMEOUT = 64, 1000, 600.0
MAX_DIMENSION = 200
_FREEDOM = 6  # of the Student law
_STRIDES = (1, 0.7, 0.5, 0.3, 0.15, 0.07, 0.02, 0.003)
_WARM_UP = (*[20] * 12, 50, 50, 100, 100)
_DOUBLINGS = 3
_MOST_KEPT = 4_000_000  # numbers in a round's draws
_GROUP, _MOST_GROUPS = 256, 32  # a step of fewer chains is mostly the overhead of NumPy
_LEG = 100  # steps that a worker takes at once

LogDensity = Callable[[Array], Array]
Noise = Callable[[Any, Array, Array], Array]


@dataclass(frozen=True)
class Run:
    seed: Any
    chains: int
    steps: int
    timeout: float | None
    executor: Executor | None = None

    def __post_init__(self) -> None:
        counted(self.chains, "the number of chains", 32, 10_000)
        counted(self.steps, "the number of steps", 100, 10**8)


def require_small(dimension: int) -> None:
    if dimension > MAX_DIMENSION:
        raise OutOfReach(
            f"the sampler takes at most {MAX_DIMENSION} dimensions, and this needs {dimension}; "
            "merge levels, or take a smaller model"
        )


@dataclass(frozen=True)
class _Group:
    """Chains with one generator. `white` are their points where the Student law is standard."""

    random: Any
    points: Array
    heights: Array
    white: Array


@dataclass(frozen=True)
class _Round:
    density: LogDensity
    noise: Noise | None
    centre: Array
    root: Array
    odds: Array
    every: int

    def leg(self, to_go: range, tick: Callable[[], None] | None, group: _Group) -> tuple[_Group, list[Array], Array]:
        """The group after these steps, which count down to 0; its points at every so many; what each stride gained."""
        import numpy

        random, points, heights, white = group.random, group.points, group.heights, group.white
        count, shape = len(points), (points.shape[1] + _FREEDOM) / 2
        kept, gains, ends, lengths = [], numpy.zeros(len(_STRIDES)), self.odds.cumsum()[:-1], numpy.array(_STRIDES)
        with numpy.errstate(all="ignore"):
            for left in to_go:
                if tick:
                    tick()
                kinds = ends.searchsorted(random.random(count))
                strides, before = lengths[kinds], _FREEDOM + (white**2).sum(1)
                scales = strides * numpy.sqrt(before / (2 * random.standard_gamma(shape, count)))
                moved = numpy.sqrt(1 - strides**2)[:, None] * white
                moved += scales[:, None] * random.standard_normal(white.shape)
                proposed = self.centre + moved @ self.root
                reached = self.density(proposed)
                ratio = reached - heights + shape * numpy.log((_FREEDOM + (moved**2).sum(1)) / before)
                ratio += self.noise(random, points, proposed) if self.noise else 0
                taken = ratio > -random.exponential(size=count)
                gains += numpy.bincount(kinds, taken * strides**2, len(_STRIDES))
                white = numpy.where(taken[:, None], moved, white)
                points = numpy.where(taken[:, None], proposed, points)
                heights = numpy.where(taken, reached, heights)
                if left % self.every == 0:
                    kept.append(points)
        return _Group(random, points, heights, white), kept, gains


def _require_pickled(density: LogDensity) -> None:
    try:
        pickle.dumps(density)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise BadInput(f"the prior cannot be sent to a process; define it at the top of a module ({error})") from None


class Chains:
    """`noise(random, old, new)` is added to the log of the acceptance ratio. `guess` gives the first proposal."""

    def __init__(self, density: LogDensity, noise: Noise | None, starts: Array, guess: Array, random: Any) -> None:
        import numpy

        self.density, self.noise = density, noise
        count = min(len(starts) // _GROUP, _MOST_GROUPS)
        randoms = [*islice(streams(random), count)] if count > 1 else [random]
        parts = zip(randoms, numpy.array_split(starts, len(randoms)), strict=True)
        self.groups = [_Group(own, points, density(points), None) for own, points in parts]
        self.odds, self.size = numpy.full(len(_STRIDES), 1 / len(_STRIDES)), starts.size
        self.root: Array = numpy.zeros((starts.shape[1],) * 2)
        self._fit(guess)

    def _fit(self, sample: Array) -> None:
        """A little of the old scatter stays, so that chains that did not move leave the law of full rank."""
        import numpy

        self.centre = sample.mean(0)
        rows = numpy.concatenate([(sample - self.centre) / len(sample) ** 0.5, 0.1 * self.root])
        self.root = numpy.linalg.qr(rows, mode="r")

    def _round(self, steps: int, tick: Callable[[], None], executor: Executor | None) -> Array:
        import numpy

        every = -(-steps // max(100, min(500, _MOST_KEPT // self.size)))
        rule = _Round(self.density, self.noise, self.centre, self.root, self.odds, every)
        whites = (numpy.linalg.solve(self.root.T, (group.points - self.centre).T).T for group in self.groups)
        self.groups = [replace(group, white=white) for group, white in zip(self.groups, whites, strict=True)]
        kept: list[Array] = []
        gains = numpy.zeros(len(_STRIDES))
        for left in range(steps - 1, -1, -_LEG):
            leg = partial(rule.leg, range(left, max(left - _LEG, -1), -1), None if executor else tick)
            groups, seen, gained = zip(*mapped(leg, self.groups, executor, tick), strict=True)
            self.groups, gains = [*groups], gains + sum(gained)
            kept += map(numpy.concatenate, zip(*seen, strict=True))
        merit = (gains / self.odds) ** 2 + 1e-30
        self.odds = 0.75 * merit / merit.sum() + 0.25 / len(_STRIDES)
        self._fit(numpy.concatenate(kept[len(kept) // 3 :]))
        return numpy.stack(kept, 1)

    def sample(self, run: Run, shown: Callable[[Array], Array], names: tuple[str, ...], method: str) -> Posterior:
        """Longer and longer rounds, until the chains agree. `shown` takes points to the quantities with these names."""
        import numpy

        tick, executor = ticking(run.timeout), run.executor if len(self.groups) > 1 else None
        if isinstance(executor, ProcessPoolExecutor):
            _require_pickled(self.density)
        for steps in _WARM_UP:
            self._round(steps, tick, executor)
        for steps in (run.steps << doubling for doubling in range(_DOUBLINGS + 1)):
            points = self._round(steps, tick, executor)
            values = numpy.stack([*map(shown, points)])
            if not (doubt := disagreement(points) or doubt_about_means(varying(values))):
                break
        named = f", seed {run.seed}" if hasattr(run.seed, "__index__") else ""
        reason = doubt and f"{doubt}; try more steps, though the posterior may have several modes or be improper"
        return Posterior(
            names, run.chains, f"{method}: {run.chains} chains of {steps} steps{named}", reason, values.tobytes()
        )
