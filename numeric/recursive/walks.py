"""The simulators. Each takes many runs through a chunk of steps side by side, and draws a cell at each step."""

import math
from typing import Any

import numpy

from finetti.numeric.jit import entry

_HUGE = 1e100


def scratch(runs: int) -> tuple[Any, Any, Any]:
    return numpy.empty(runs), numpy.empty(runs), numpy.empty(runs, numpy.uint64)


@entry
def few_cells(random: Any, steps: Any, below: Any, used: Any, diffuse: bool, drawn: Any, room: Any) -> int:
    """The number of steps taken, which falls short once a run has used every cell.

    `below[j, run]` is the predictive mass of cells 0, ..., j. `drawn[run, step]` is filled unless it is empty. Under a
    diffuse base, cell 0 is the base law, and a draw from it opens a new cell. `room` is what `scratch` gives.
    """
    runs, cuts, u = len(used), 0, room[0]
    for cells in used:
        cuts = max(cuts, cells - 1)
    for i in range(len(steps)):
        s, opens = steps[i], False
        for run in range(runs):
            u[run] = random.random()
            if diffuse and u[run] < below[0, run]:
                u[run], opens, cuts = 1, True, max(cuts, used[run])  # no draw is 1, which lies beyond every cell
        for j in range(cuts):
            if drawn.size:
                for run in range(runs):
                    drawn[run, i] += u[run] >= below[j, run]
            for run in range(runs):
                below[j, run] += s * ((1.0 if u[run] < below[j, run] else 0.0) - below[j, run])
        for run in range(runs * opens):
            if u[run] == 1:
                for j in range(used[run], cuts):
                    below[j, run] = 1
                if drawn.size:
                    drawn[run, i] = used[run]
                used[run] += 1
        if opens and cuts == len(below):
            return i + 1
    return len(steps)


@entry
def many_cells(random: Any, steps: Any, trees: Any, used: Any, diffuse: bool, drawn: Any, room: Any) -> int:
    """The same in a tree for each run.

    In `trees[run]`, place 0 holds the total mass, and node i that of its left child, 2i. The cells are the leaves from
    the right, so rounding never leads to an empty one. Old mass is not shrunk: new mass is inflated.
    """
    runs, leaves = trees.shape
    u, gain, at = room
    for i in range(len(steps)):
        odds, most = min(steps[i] / (1 - steps[i]), _HUGE), 0
        for run in range(runs):
            total = trees[run, 0]
            u[run], gain[run], at[run], trees[run, 0] = random.random() * total, odds * total, 1, total + odds * total
        level = 1
        while level < leaves:  # a level for all runs at once, so that their loads overlap
            level *= 2
            for run in range(runs):
                node = at[run]
                left = trees[run, node]
                right = 0.5 + math.copysign(0.5, u[run] - left)  # a comparison would be compiled to a branch
                trees[run, node] = left + (gain[run] - right * gain[run])
                u[run] -= right * left
                at[run] = node + node + numpy.uint64(numpy.int64(right))
        for run in range(runs):
            cell = 2 * leaves - 1 - numpy.int64(at[run])
            if diffuse and cell == 0:  # the way there went right at every node, and changed none
                cell = used[run]
                used[run] += 1
                most, place = max(most, cell + 1), 2 * leaves - 1 - cell
                while place > 1:
                    trees[run, place // 2] += gain[run] * (1 - place % 2)
                    place //= 2
            if drawn.size:
                drawn[run, i] = cell
            total = trees[run, 0]
            if total > _HUGE:
                for place in range(leaves):
                    trees[run, place] /= total
        if most == leaves:
            return i + 1
    return len(steps)
