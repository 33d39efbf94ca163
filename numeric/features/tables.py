"""Functions of the largest jump, in floats, for the samplers. Their values come from the evaluator."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy
from numpy.polynomial import chebyshev

from finetti.numeric.clock import Clock
from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.errors import NearZero, OutOfReach
from finetti.symbolic.features.jumps import LargestJump, a
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.formula.template import fill

SECONDS = 120.0
_SETTINGS = Settings(13, 20.0, "auto")
_DEGREE = 16
_NODES = chebyshev.chebpts2(_DEGREE + 1)
_TOLERANCE = 1e-10
_NARROWEST = 1e-10  # a piece with a jump in it is halved down to this
_TAIL = 1e-10
_FARTHEST = 4096
_HALVINGS = 44


def in_floats(formula: Formula, *symbols: Formula) -> Callable[..., float]:
    function = Evaluator(formula, symbols, _SETTINGS)

    def value(*point: Any) -> float:
        with suppress(NearZero):
            return float(function(*point))
        return 0.0

    return value


def clock() -> Clock:
    return Clock(SECONDS, "the tables of the sampler were not ready in {:g} s; try fewer individuals or counts")


@dataclass(frozen=True)
class Pieces:
    """A Chebyshev series between each pair of neighbouring edges. Its values may be vectors."""

    edges: Any
    series: Any

    def __call__(self, points: Any) -> Any:
        piece = numpy.clip(numpy.searchsorted(self.edges, points) - 1, 0, len(self.series) - 1)
        local = 2 * (points - self.edges[piece]) / numpy.diff(self.edges)[piece] - 1
        values = numpy.empty((len(points), *self.series.shape[2:]))
        for index in numpy.unique(piece):
            here = piece == index
            values[here] = chebyshev.chebval(local[here], self.series[index]).T
        return values

    def integrated(self) -> "Pieces":
        series = chebyshev.chebint(self.series, lbnd=-1, axis=1) * numpy.diff(self.edges)[:, None] / 2
        series[1:, 0] += numpy.cumsum(series.sum(axis=1))[:-1]
        return Pieces(self.edges, series)


def tabulated(function: Callable[[float], Any], edges: Any) -> Pieces:
    """Each piece is halved until the last terms of its series are below the tolerance."""
    time, starts, series = clock(), [], []
    waiting = [*pairwise(edges)][::-1]
    while waiting:
        low, high = waiting.pop()
        values = []
        for node in _NODES:
            time.tick()
            values.append(function(low + (high - low) * (node + 1) / 2))
        fitted = chebyshev.chebfit(_NODES, numpy.array(values), _DEGREE)
        if abs(fitted[-3:]).max() > _TOLERANCE and high - low > _NARROWEST:
            waiting += [((low + high) / 2, high), (low, (low + high) / 2)]
        else:
            starts.append(low)
            series.append(fitted)
    return Pieces(numpy.array([*starts, edges[-1]]), numpy.array(series))


def chart(largest: LargestJump) -> tuple[Formula, Formula]:
    """The largest jump as `a` runs over the whole line, and its slope."""
    if nodes.is_infinite(largest.upper):
        return fill("l + exp(a)", l=largest.lower), fill("exp(a)")
    ends = {"l": largest.lower, "u": largest.upper}
    return fill("l + (u - l)/(1 + exp(-a))", **ends), fill("(u - l)*exp(a)/(1 + exp(a))^2", **ends)


@lru_cache(maxsize=16)
def distribution(largest: LargestJump) -> Pieces:
    """The prior's distribution function on the chart. The table grows until it holds all the mass."""
    place, slope = chart(largest)
    density = in_floats(nodes.Times(nodes.substitute(largest.density, {a: place}), slope), a)
    mass = in_floats(largest.integral())()
    reach, step = 32, 4.0
    while reach <= _FARTHEST:
        half = [*numpy.arange(step, 32, step), *(2.0**i for i in range(5, int(math.log2(reach)) + 1))]
        edges = [-edge for edge in half[::-1]] + [0.0, *half]
        table = tabulated(lambda t: density(t) / mass, edges).integrated()
        if abs(table(table.edges[-1:])[0] - 1) < 10 * _TAIL:
            return table
        reach, step = 2 * reach, step / 2
    raise OutOfReach(
        "the prior of the largest jump has a peak too narrow, or a tail too long, to be sampled; "
        "give it a finite support around its mass"
    )


def quantiles(table: Pieces, levels: Any) -> Any:
    """By bisection. The outermost levels are moved in."""
    heights = numpy.maximum.accumulate(table(table.edges))
    levels = numpy.clip(levels, _TAIL, 1 - _TAIL) * heights[-1]
    piece = numpy.searchsorted(heights, levels) - 1
    low, high = table.edges[piece], table.edges[piece + 1]
    series, local, step = table.series[piece].T, numpy.zeros(len(levels)), 0.5
    for _ in range(_HALVINGS):
        local += numpy.where(chebyshev.chebval(local, series, tensor=False) < levels, step, -step)
        step /= 2
    return low + (high - low) * (local + 1) / 2
