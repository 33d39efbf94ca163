"""Samples from a feature model, with no truncation of its jumps.

Given the largest jump, the features are the points of a Poisson process. So the numbers of them that 1, 2, ...
individuals show are independent Poisson variables, and so are the numbers that successive individuals add.
"""

from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy

from finetti.numeric.draws import generator
from finetti.numeric.features import kernels
from finetti.numeric.features.tables import Pieces, chart, clock, distribution, in_floats, quantiles, tabulated
from finetti.numeric.replicates import MAX_RUNS, replicated
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.features.jumps import ZERO, Jumps, a, m, n
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.shown import Shown

MAX_COLUMNS = 10**5
MAX_CELLS = 10**9  # in bytes
_MAX_MEAN = 1e15
_STEPS = 4  # into which the range of the largest jump is first cut

# For each column, a formula in n and m, and their values.
Columns = tuple[tuple[Formula, int, int], ...]


@dataclass(frozen=True, eq=False)
class FeatureDraws(Shown):
    """In run r there are `distinct[r]` features, and `spectrum[r, i]` of them are shown by i + 1 individuals."""

    distinct: Any
    spectrum: Any

    def __repr__(self) -> str:
        return f"<{len(self.distinct)} runs, with {self.distinct.mean():.5g} features on average>"


@dataclass(frozen=True, eq=False)
class _Plan:
    """The means of a run are `means` times its scale, unless they are `varying` with the largest jump."""

    means: Any = None
    gamma: tuple[float, float] | None = None
    prior: Pieces | None = None
    varying: Pieces | None = None  # log(1 + x) of each mean, or the log of the scale: errors in it are then harmless


def _on_chart(jumps: Jumps, formula: Formula) -> Formula:
    return nodes.substitute(formula, {a: chart(jumps.largest)[0]}) if jumps.largest else formula


def _means(jumps: Jumps, columns: Columns) -> Callable[[float], Any]:
    compiled = {formula: in_floats(_on_chart(jumps, formula), a, n, m) for formula in {column[0] for column in columns}}

    def values(place: float) -> Iterator[float]:
        time = clock()
        for formula, size, count in columns:
            time.tick()
            yield compiled[formula](place, size, count)

    return lambda place: numpy.array([*values(place)])


@lru_cache(maxsize=16)
def _plan(jumps: Jumps, columns: Columns) -> _Plan:
    means, largest = _means(jumps, columns), jumps.largest
    if largest is None or jumps.is_random_measure:
        return _Plan(means(0.0)[None])
    if largest.shape is not None:
        return _Plan(means(0.0)[None], (in_floats(largest.shape)(), in_floats(largest.rate)()))
    prior = distribution(largest)
    least, most = quantiles(prior, numpy.array([0.0, 1.0]))
    edges = numpy.linspace(least, most, _STEPS + 1)
    if jumps.is_entangled:
        return _Plan(prior=prior, varying=tabulated(lambda place: numpy.log1p(means(place)), edges))
    scale = in_floats(nodes.Call("log", _on_chart(jumps, jumps.scale)), a)
    return _Plan(means(0.0)[None], prior=prior, varying=tabulated(scale, edges))


def draws(random: Any, count: int, plan: _Plan, with_total: bool) -> Any:
    """A Poisson draw for each column. `with_total`: the first mean includes the others, and the draw does too."""
    scales, means = numpy.ones(count), plan.means
    if plan.gamma:
        scales = random.gamma(plan.gamma[0], 1 / plan.gamma[1], count)
    elif plan.prior and plan.varying:
        logs = numpy.minimum(plan.varying(quantiles(plan.prior, random.random(count))), 300)
        scales, means = (scales, numpy.expm1(logs)) if means is None else (numpy.exp(logs), means)
    if not (scales * means.sum(axis=1)).max() < _MAX_MEAN:
        raise OutOfReach("a run has more than 10^15 features; take fewer individuals, or a smaller mass")
    if with_total:
        means = numpy.column_stack([means[:, 0] - means[:, 1:].sum(axis=1), means[:, 1:]])
    found = kernels.poissons(random, scales, numpy.maximum(means, 0))
    if with_total:
        found[:, 0] = found.sum(axis=1)
    return found


def _require(jumps: Jumps, name: str, value: Any, least: int, most: int) -> int:
    if missing := sorted(map(str, jumps.parameters)):
        raise BadInput(f"a sample needs a value for {', '.join(missing)}; give it with subs")
    return counted(value, name, least, most)


def _replicated(jumps: Jumps, columns: Columns, with_total: bool, runs: Any, seed: Any, executor: Any) -> Any:
    runs = _require(jumps, "runs", runs, 1, min(MAX_RUNS, MAX_CELLS // 8 // len(columns)))
    return replicated(draws, runs, generator(seed), _plan(jumps, columns), with_total, executor=executor)


def _spectrum(jumps: Jumps, size: int, up_to: int) -> Columns:
    formula = jumps.shown_by(n, m)
    return tuple((formula, size, count) for count in range(1, up_to + 1))


def spectra(jumps: Jumps, size: Any, up_to: Any, runs: Any, seed: Any, executor: Executor | None) -> FeatureDraws:
    size = _require(jumps, "the number of individuals", size, 1, 10**18)
    rare = _spectrum(jumps, size, _require(jumps, "up_to", up_to, 0, min(size, MAX_COLUMNS)))
    found = _replicated(jumps, ((jumps.gained(ZERO, size), 0, 0), *rare), True, runs, seed, executor)
    return FeatureDraws(found[:, 0], found[:, 1:])


def paths(jumps: Jumps, sizes: Iterable[Any], runs: Any, seed: Any, executor: Executor | None) -> Any:
    if not isinstance(sizes, Iterable) or (isinstance(sizes, Sized) and len(sizes) > MAX_COLUMNS):
        raise BadInput("the sizes are a list of at most 10^5 whole numbers")
    _require(jumps, "runs", runs, 1, MAX_RUNS)
    steps = [*pairwise([0, *sizes])]
    if not steps or not all(hasattr(after, "__index__") and after > before for before, after in steps):
        raise BadInput("the sizes are whole numbers from 1 up, in rising order")
    first, later = jumps.gained(ZERO, m), jumps.gained(n, m)
    columns = tuple((later if before else first, int(before), int(after - before)) for before, after in steps)
    return _replicated(jumps, columns, False, runs, seed, executor).cumsum(axis=1)


@lru_cache(maxsize=16)
def _whole_plan(jumps: Jumps, size: int) -> _Plan:
    """Kept by the size, since comparing so many columns would take longer than a sample."""
    return _plan(jumps, _spectrum(jumps, size, size))


def matrix(jumps: Jumps, size: Any, seed: Any) -> Any:
    size, random = _require(jumps, "the number of individuals", size, 1, MAX_COLUMNS), generator(seed)
    if jumps.largest and jumps.is_entangled:  # one value of the largest jump needs no table
        (place,) = quantiles(distribution(jumps.largest), random.random(1))
        plan = _Plan(_means(jumps, _spectrum(jumps, size, size))(place)[None])
    else:
        plan = _whole_plan(jumps, size)
    (spectrum,) = draws(random, 1, plan, False)
    if int(spectrum.sum()) * size > MAX_CELLS:
        raise OutOfReach(f"a matrix of {size} individuals and {spectrum.sum()} features is too large; use simulate")
    shows, times = kernels.allotted(random, spectrum)
    return shows.take(times.argsort(), axis=0).T
