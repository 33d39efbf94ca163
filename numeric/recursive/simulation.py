"""Runs of a recursive predictive. Under the kernel condition, only the cell of each draw bears on the future."""

from collections.abc import Iterator
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

import numpy

from finetti.numeric.halting import end_if_halted
from finetti.numeric.recursive import floats, walks
from finetti.symbolic.errors import OutOfReach
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.recursive.kernels import Colours, Finite, Line, Moves, Transition
from finetti.symbolic.recursive.weights import Weights, x

_FEW = 48  # cells up to which a pass over all of them beats a tree
_SIDE_BY_SIDE = 128
_MOST_NODES = 1 << 25
_NO_PATH = numpy.zeros((0, 0), numpy.int64)


class _Walk:
    """Some runs, from cells of these masses; or, without masses, from a diffuse base."""

    def __init__(self, random: Any, runs: int, weights: Weights, masses: Any) -> None:
        self.random, self.weights, self.done = random, weights, 0
        self.diffuse, self.few = masses is None, masses is None or len(masses) <= _FEW
        self.used = numpy.full(runs, 1 if self.diffuse else len(masses))
        if self.diffuse:
            self.state = numpy.ones((_FEW - 1, runs))
        elif self.few:
            self.state = numpy.repeat(numpy.cumsum(masses)[:-1, None], runs, axis=1)
        else:
            self._plant(numpy.tile(masses, (runs, 1)))

    def _plant(self, masses: Any) -> None:
        runs, cells = masses.shape
        leaves = 1 << int(cells - (not self.diffuse)).bit_length()
        if leaves * runs > _MOST_NODES:
            raise OutOfReach(f"a run has {cells} distinct values, too many to hold; use fewer steps or runs")
        sums, lefts = numpy.pad(masses, ((0, 0), (0, leaves - cells)))[:, ::-1], []
        while sums.shape[1] > 1:
            lefts.append(sums[:, ::2])
            sums = sums[:, ::2] + sums[:, 1::2]
        self.state = numpy.ascontiguousarray(numpy.hstack([sums, *reversed(lefts)]))

    def masses(self) -> Any:
        """Of each cell in each run."""
        if self.few:
            return numpy.diff(self.state, axis=0, prepend=0, append=1)[: self.used.max()].T.clip(0)
        sums = self.state[:, :1]
        while (width := sums.shape[1]) < self.state.shape[1]:
            left = self.state[:, width : 2 * width]
            sums = numpy.stack([left, (sums - left).clip(0)], axis=2).reshape(len(sums), -1)
        cells = self.used.max()
        return sums[:, ::-1][:, :cells] * (numpy.arange(cells) < self.used[:, None]) / self.state[:, :1]

    def take(self, steps: Any, path: bool = False) -> Iterator[Any]:
        while len(steps):
            end_if_halted()
            drawn = numpy.zeros((len(self.used), len(steps)), numpy.int64) if path else _NO_PATH
            kernel, room = (walks.few_cells, _FEW) if self.few else (walks.many_cells, self.state.shape[1])
            taken = kernel(
                self.random, steps, self.state, self.used, self.diffuse, drawn, walks.scratch(len(self.used))
            )
            if self.diffuse and self.used.max() == room:
                self._plant(self.masses())
                self.few = False
            steps, self.done = steps[taken:], self.done + taken
            yield drawn[:, :taken]

    def until(self, stop: int, path: bool = False) -> list[Any]:
        parts = (self.take(floats.steps(self.weights, *chunk), path) for chunk in floats.chunks(self.done, stop))
        return [drawn for part in parts for drawn in part if path]


def _batches(count: int, masses: Any) -> Iterator[int]:
    size = _SIDE_BY_SIDE if masses is None else max(1, min(_SIDE_BY_SIDE, (1 << 16) // len(masses)))
    return (min(size, count - first) for first in range(0, count, size))


@lru_cache(maxsize=64)
def _quantiles(density: Formula, lower: float, upper: float) -> Any:
    """The quantile function of the density on that interval, to 1e-10 in probability."""
    from scipy.stats.sampling import NumericalInversePolynomial, UNURANError

    def pdf(point: float) -> float:
        if not lower < point < upper:
            point = numpy.nextafter(point, upper if point <= lower else lower)
        return float(numpy.nan_to_num(floats.rough(density, x, numpy.float64(point))))

    spread = numpy.geomspace(1e-6, 1e6, 601)
    trials = numpy.concatenate([spread, -spread, lower + spread, upper - spread])
    trials = numpy.linspace(lower, upper, 41) if numpy.isfinite(upper - lower) else trials
    trials = trials[(lower < trials) & (trials < upper)]
    with numpy.errstate(all="ignore"):
        centre = max(trials, key=lambda t: pdf(t) * min(t - lower, upper - t, 1))
        try:
            table = NumericalInversePolynomial(SimpleNamespace(pdf=pdf), center=centre, domain=(lower, upper))
        except UNURANError as error:
            raise OutOfReach(
                f"the density {density} cannot be sampled; it may have a pole or a gap ({error})"
            ) from None
    # The table follows the density only as far as it stays positive.
    a, b = map(float, table.ppf([0.001, 0.999]))
    line = Line(density, *(as_formula(str(end).replace("inf", "oo")) for end in (lower, upper)))
    share = floats.number(line.mean(as_formula(1), as_formula(a), as_formula(b))) / floats.number(
        line.mean(as_formula(1))
    )
    if abs(share - 0.998) > 1e-6:
        raise OutOfReach(f"the density {density} cannot be sampled, since its mass lies in parts far from each other")
    return table.ppf


def prepare(shape: Finite) -> list[Any]:
    """The quantile functions that runs need. They are tabulated before any thread starts."""
    if isinstance(shape, Transition):
        raise OutOfReach("a kernel given by its density is not simulated; give its cells with cuts=")
    if isinstance(shape, Colours):
        return []
    floats.refuse_parameters(shape.density, x)
    ends = [*map(floats.end_of, (shape.lower, *(() if isinstance(shape, Moves) else shape.cuts), shape.upper))]
    return [_quantiles(shape.density, *ends[i : i + 2]) for i in range(len(ends) - 1)]


def _moments(masses: Any, values: Any, within: float = 0) -> tuple[Any, Any]:
    mean = (masses * values).sum(axis=1)
    return mean, (masses * (values - mean[:, None]) ** 2).sum(axis=1) + masses[:, 0] * within


def on_cells(random: Any, count: int, weights: Weights, stops: list[int], masses: Any, values: Any) -> tuple[Any, Any]:
    """The predictive mean and variance of g at each stop, in each run."""
    found = []
    for runs in _batches(count, masses):
        walk, row = _Walk(random, runs, weights, masses), []
        for stop in stops:
            walk.until(stop)
            row.append(_moments(walk.masses(), values))
        found.append(row)
    return _joined(found)


def on_atoms(
    random: Any, count: int, weights: Weights, stops: list[int], shape: Moves, g: Formula, mean: float, variance: float
) -> tuple[Any, Any]:
    """The same under a diffuse base, where g has that mean and variance. Atoms are placed after the walk."""
    found = []
    for runs in _batches(count, None):
        walk, row, values = _Walk(random, runs, weights, None), [], numpy.full((runs, 1), mean)
        for stop in stops:
            walk.until(stop)
            masses = walk.masses()
            atoms = prepare(shape)[0](random.random(runs * (masses.shape[1] - values.shape[1])))
            values = numpy.hstack([values, floats.values(g, x, atoms).reshape(runs, -1)])
            row.append(_moments(masses, values, variance))
        found.append(row)
    return _joined(found)


def _joined(batches: list[list[tuple[Any, Any]]]) -> tuple[Any, Any]:
    means, variances = numpy.concatenate([numpy.array(row) for row in batches], axis=2).transpose(1, 2, 0)
    return means, variances


def paths(random: Any, count: int, weights: Weights, length: int, shape: Finite, masses: Any) -> Any:
    """The observations: places of colours, or real numbers."""
    found = []
    for runs in _batches(count, masses):
        walk = _Walk(random, runs, weights, masses)
        cells = numpy.hstack([*walk.until(length - 1, True), *walk.take(numpy.zeros(1), True)])
        found.append(_within(random, cells, shape, masses))
    return numpy.concatenate(found)


def _within(random: Any, cells: Any, shape: Finite, masses: Any) -> Any:
    """A draw from the kernel on each of these cells."""
    u = random.random(cells.shape)
    if isinstance(shape, Colours):
        order = numpy.array([i for cell in shape.cells for i in cell])
        sizes = numpy.array([*map(len, shape.cells)])
        last = numpy.cumsum(sizes) - 1
        totals = numpy.cumsum(floats.numbers(shape.base)[order])
        places = totals.searchsorted(totals[last][cells] - u * masses[cells])
        return order[places.clip((last - sizes + 1)[cells], last[cells])]
    quantiles = prepare(shape)
    if not isinstance(shape, Moves):
        for cell, quantile in enumerate(quantiles):
            u[cells == cell] = quantile(u[cells == cell])
        return u
    atoms = quantiles[0](random.random((len(cells), cells.max() + 1)))
    found = numpy.empty(cells.shape)
    for move in reversed(shape.moves):
        to, chance = (floats.values(part, x, atoms.ravel()).reshape(atoms.shape) for part in move)
        found = numpy.where((u >= 0) | (move is shape.moves[-1]), numpy.take_along_axis(to, cells, 1), found)
        u -= numpy.take_along_axis(chance, cells, 1)
    return found
