"""The exact tail of a statistic over the paths of a network, by meeting in the middle.

Beginnings and endings of paths are listed, and merged where they share a node and a value. The beginnings are then
carried across the gap in blocks, and each looks up the weight of the endings that make it extreme.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from finetti.numeric.clock import Clock
from finetti.numeric.fibers.fitting import Fit
from finetti.numeric.fibers.limits import TooLarge
from finetti.numeric.fibers.network import Network, Stage, all_pairs, spread
from finetti.numeric.fibers.terms import Observed, Term, surprise

MAX_PATHS = 150_000_000  # that are carried across the gap
_MAX_LISTED = 4_000_000  # at one stage
_MAX_MERGED = 25_000_000  # at all stages
_WORTH_A_LOOK = 3  # edges for each path listed, below which a pass over all edges pays


class Paths(NamedTuple):
    """Where each partial path is, its part of the statistic, and the log of its weight."""

    nodes: Any
    values: Any
    weights: Any

    def merged(self) -> "Paths":
        """In order of node, then of value."""
        order = self.values.argsort()
        order = order[self.nodes[order].argsort(kind="stable")]
        nodes, values, weights = (part[order] for part in self)
        is_new = np.append(True, (nodes[1:] != nodes[:-1]) | (values[1:] != values[:-1]))
        starts = np.flatnonzero(is_new)
        peaks = np.maximum.reduceat(weights, starts)
        sums = np.add.reduceat(np.exp(weights - peaks[is_new.cumsum() - 1]), starts)
        return Paths(nodes[starts], values[starts], peaks + np.log(sums))


@dataclass(frozen=True)
class _Scoring:
    """Terms are rounded to a grid on which sums are exact, so that equal values stay equal in any order of adding.

    No term is negative, so a value past `ceiling` is extreme whatever follows, and is cut down to it.
    """

    statistic: Term
    law: Term
    ceiling: float  # a power of 2

    def rounded(self, counts: Any, means: Any) -> Any:
        unit = self.ceiling * 2.0**-51
        return np.rint(np.minimum(self.statistic(counts, means), self.ceiling) / unit) * unit

    def added(self, stage: Stage, nodes: Any, edges: Any, paths: Paths, which: Any) -> tuple[Any, Any]:
        values = np.minimum(paths.values[which] + stage.total(self.rounded, nodes, edges), self.ceiling)
        return values, paths.weights[which] - stage.total(self.law, nodes, edges)

    def forward(self, stage: Stage, paths: Paths) -> Iterator[Paths]:
        for which, edges in spread(stage.lengths[paths.nodes]):
            nodes = paths.nodes[which]
            yield Paths(stage.target(nodes, edges), *self.added(stage, nodes, edges, paths, which))

    def backward(self, stage: Stage, paths: Paths, sizes: Any) -> Iterator[Paths]:
        """`sizes` counts the paths at each node."""
        nodes, edges = all_pairs(stage.lengths)
        targets, starts = stage.target(nodes, edges), sizes.cumsum() - sizes
        for edge, rank in spread(sizes[targets]):
            yield Paths(nodes[edge], *self.added(stage, nodes[edge], edges[edge], paths, starts[targets[edge]] + rank))

    def across(self, stages: Sequence[Stage], paths: Paths) -> Iterator[Paths]:
        pending = [iter([paths])]
        while pending:
            if (block := next(pending[-1], None)) is None:
                pending.pop()
            elif len(pending) > len(stages):
                yield block
            else:
                pending.append(self.forward(stages[len(pending) - 1], block))


class _Outlook:
    """The least and the most that the rest of a path can add, from each node to the end or back to the start."""

    def __init__(self, stages: Sequence[Stage], scoring: _Scoring, is_ahead: bool, clock: Clock) -> None:
        sizes = [*(len(stage.lengths) for stage in stages), 1]
        self._least, self._most = ([np.full(size, far) for size in sizes] for far in (np.inf, -np.inf))
        self._least[-is_ahead][0] = self._most[-is_ahead][0] = 0
        for layer, stage in [*enumerate(stages)][:: -1 if is_ahead else 1]:
            for nodes, edges in spread(stage.lengths):
                clock.left()
                values, ends = stage.total(scoring.rounded, nodes, edges), (nodes, stage.target(nodes, edges))
                for pick, known in ((np.minimum, self._least), (np.maximum, self._most)):
                    pick.at(
                        known[layer + 1 - is_ahead],
                        ends[not is_ahead],
                        known[layer + is_ahead][ends[is_ahead]] + values,
                    )

    def settled(self, paths: Paths, layer: int, threshold: float, ceiling: float) -> Paths:
        """Paths that are extreme whatever follows get one value, and so do those that never are. Dead ends go."""
        least, most = (paths.values + known[layer][paths.nodes] for known in (self._least, self._most))
        values = np.where(least >= threshold, ceiling, np.where(most < threshold, 0, paths.values))
        return Paths(*(part[least < np.inf] for part in (paths.nodes, values, paths.weights)))


class _Endings:
    def __init__(self, paths: Paths, sizes: Any) -> None:
        self._ends, self._sizes, self._values = sizes.cumsum(), sizes, np.append(paths.values, np.inf)
        tails, reach = paths.weights.copy(), 1
        while reach < sizes.max():  # sums by doubling, which keeps the rounding error logarithmic
            near = np.flatnonzero(paths.nodes[reach:] == paths.nodes[:-reach])
            tails[near] = np.logaddexp(tails[near], tails[near + reach])
            reach *= 2
        self._tails = np.append(tails, -np.inf)

    def weight(self, nodes: Any, least: Any = None) -> Any:
        """The log of the weight of a node's endings, or of those with a value of at least `least`."""
        ends = self._ends[nodes]
        places = ends - self._sizes[nodes]
        for power in reversed(range(0 if least is None else int(self._sizes.max()).bit_length())):
            probes = np.minimum(places + (1 << power), ends)
            places = np.where(self._values[probes - 1] < least, probes, places)
        return np.where(places < ends, self._tails[places], -np.inf)


def _log_sum(logs: Any) -> float:
    peak = float(np.max(logs))
    return peak + math.log(np.exp(logs - peak).sum()) if peak > -math.inf else peak


def _joined(blocks: Iterator[Paths]) -> Paths:
    return Paths(*map(np.concatenate, zip(*blocks, strict=True)))


def _both_ends(
    stages: Sequence[Stage], scoring: _Scoring, threshold: float, clock: Clock
) -> tuple[Paths, Sequence[Stage], Paths, Any]:
    """The beginnings, the stages of the gap, the endings, and the number of those at each node."""
    front = back = Paths(np.zeros(1, np.intp), np.zeros(1), np.zeros(1))
    sizes, start, end, work = np.ones(1, np.int64), 0, len(stages), 0
    edges = sum(stage.lengths.sum(dtype=float) for stage in stages)
    outlook = cache(lambda is_ahead: _Outlook(stages, scoring, is_ahead, clock))
    while end - start > 1:
        clock.left()
        ahead, behind = stages[start].lengths[front.nodes].sum(), stages[end - 1].gathered(sizes.astype(float)).sum()
        work += min(ahead, behind)
        if min(ahead, behind) > _MAX_LISTED or work > _MAX_MERGED:
            break
        if is_ahead := bool(ahead <= behind):
            paths, start = _joined(scoring.forward(stages[start], front)), start + 1
        else:
            paths, end = _joined(scoring.backward(stages[end - 1], back, sizes)), end - 1
        if edges < _WORTH_A_LOOK * work:
            paths = outlook(is_ahead).settled(paths, start if is_ahead else end, threshold, scoring.ceiling)
        if is_ahead:
            front = paths.merged()
        else:
            back = paths.merged()
            sizes = np.bincount(back.nodes, minlength=len(stages[end].lengths))
    return front, stages[start:end], back, sizes


def _likely_counts(fit: Fit, size: int) -> tuple[Any, Any]:
    """Bounds on each cell. The tables outside them weigh, together, less than 1e-15 of the observed one."""
    modes = fit.means.astype(np.int64)
    least = surprise(modes, fit.means)
    allowed = least + (surprise(fit.counts, fit.means) - least).sum() * (1 + 1e-9) + math.log(size) + 35
    found = []
    for sign in (-1, 1):
        counts = modes
        for power in range(60, -1, -1):
            tried = np.maximum(counts + (sign << power), 0)
            counts = np.where(surprise(tried, fit.means) <= allowed, tried, counts)
        found.append(counts)
    return found[0], found[1]


def log_tail(network: Network, fit: Fit, statistic: Term, law: Term, clock: Clock) -> tuple[float, float]:
    """The logs of the p-value and of the observed table's probability."""
    stages, observed = network.stages, Observed.of(statistic, fit)
    if not stages:
        return 0.0, 0.0
    if law is surprise and network.size > _MAX_LISTED:
        lowest, highest = _likely_counts(fit, network.size)
        stages = [stage.within(lowest, highest) for stage in stages]
    moving = np.concatenate([stage.cells for stage in stages])
    counts, means = fit.counts[moving], fit.means[moving]
    scoring = _Scoring(statistic, law, 2.0 ** math.frexp(statistic(counts, means).sum() + observed.error)[1])
    threshold = scoring.rounded(counts, means).sum() - observed.error
    front, gap, back, sizes = _both_ends(stages, scoring, threshold, clock)
    ways = np.ones(len(sizes))
    for stage in reversed(gap):
        ways = np.minimum(stage.gathered(ways).clip(1), 2.0 * MAX_PATHS)  # a dead end is work too
    if ways[front.nodes].sum() > MAX_PATHS:
        raise TooLarge("the fiber is too large for an exact p-value")
    endings, extreme, whole = _Endings(back, sizes), [], []
    for nodes, values, weights in scoring.across(gap, front):
        clock.left()
        extreme.append(_log_sum(weights + endings.weight(nodes, threshold - values)))
        whole.append(_log_sum(weights + endings.weight(nodes)))
    total = _log_sum(np.array(whole))
    return min(_log_sum(np.array(extreme)) - total, 0.0), -float(law(counts, means).sum()) - total
