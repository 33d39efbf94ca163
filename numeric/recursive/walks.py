"""The simulators. Each takes many runs through a chunk of steps side by side, and draws a cell at each step."""

from typing import Any

import numpy

from finetti.numeric.jit import cached

_HUGE = 1e100


@cached(nogil=True, error_model="numpy")
def few_cells(random: Any, steps: Any, below: Any, drawn: Any) -> None:
    """`below[j, run]` is the predictive mass of cells 0, ..., j. `drawn[run, step]` is filled unless it is empty."""
    cuts, runs = below.shape
    u = numpy.empty(runs)
    for i in range(len(steps)):
        s = steps[i]
        for run in range(runs):
            u[run] = random.random()
        for j in range(cuts):
            row = below[j]
            if drawn.size:
                for run in range(runs):
                    drawn[run, i] += u[run] >= row[run]
            for run in range(runs):
                row[run] += s * ((u[run] < row[run]) - row[run])


@cached(nogil=True, error_model="numpy")
def many_cells(random: Any, steps: Any, trees: Any, used: Any, diffuse: bool, drawn: Any) -> int:
    """The number of steps taken, which falls short once a tree is full.

    In `trees[run]`, node i holds the sum of nodes 2i and 2i + 1, and the leaves are the cells. Old mass is not shrunk:
    new mass is inflated. Under a diffuse base, leaf 0 is the base law, and a draw from it opens a new leaf.
    """
    runs, leaves = trees.shape[0], trees.shape[1] // 2
    u, at = numpy.empty(runs), numpy.empty(runs, numpy.uint64)
    one = numpy.uint64(1)
    for i in range(len(steps)):
        odds, full = min(steps[i] / (1 - steps[i]), _HUGE), 0
        for run in range(runs):
            u[run], at[run] = random.random() * trees[run, 1], 1
        level = 1
        while level < leaves:  # a level for all runs at once, so that their loads overlap
            level *= 2
            for run in range(runs):
                node = at[run] + at[run]
                right = (u[run] >= trees[run, node]) & (trees[run, node + one] > 0)
                u[run] -= right * trees[run, node]
                at[run] = node + numpy.uint64(right)
        for run in range(runs):
            node, gain = at[run], odds * trees[run, 1]
            if diffuse and node == leaves:
                node = numpy.uint64(leaves + used[run])
                used[run] += 1
                full = max(full, used[run])
            if drawn.size:
                drawn[run, i] = node - numpy.uint64(leaves)
            while node >= one:
                trees[run, node] += gain
                node >>= one
            total = trees[run, 1]
            if total > _HUGE:
                for place in range(2 * leaves):
                    trees[run, place] /= total
        if full == leaves:
            return i + 1
    return len(steps)
