"""The urn's draws at a cost that is logarithmic in the number of colours.

The fixed balls b and the added balls B are two trees of masses. The added ones are not rescaled at each draw: the unit
in which they are counted grows instead. Now and then the unit is set back to 1. That visits only the nodes that are not
0, and a colour becomes 0 within a few such visits of its last draw, so each draw pays for a bounded number of paths.
"""

from typing import Any

import numpy
from numpy import uint64

from finetti.numeric.halting import halt_flag
from finetti.numeric.jit import entry, heed, inner
from finetti.numeric.urns.trees import add

_LARGEST_UNIT, _NEGLIGIBLE = 1e100, 1e-200


@inner
def _shrink(tree: Any, factor: float) -> None:
    """Depth first, and not below a node that was 0."""
    node = 1
    while node:
        mass = tree[node]
        tree[node] = mass * factor if mass * factor > _NEGLIGIBLE else 0.0
        if mass and 2 * node < len(tree):
            node *= 2
        else:
            while node & 1:
                node >>= 1
            node += node > 0


@inner
def _colour_at(share: float, fixed: Any, unit: float, added: Any) -> int:
    """Rounding never leads to one without mass."""
    left, node = share * (unit * fixed[1] + added[1]), 1
    while 2 * node < len(added):
        node *= 2
        first = unit * fixed[uint64(node)] + added[uint64(node)]
        right = (left >= first) & (fixed[uint64(node + 1)] + added[uint64(node + 1)] > 0)
        left -= first * right
        node += right
    return node - len(added) // 2


@entry
def _advance(random: Any, fixed: Any, start: Any, beta: float, every: int, added: Any, found: Any, halt: Any) -> None:
    shares, counts, drawn = found
    (runs, rows, size), leaves = shares.shape, len(added) // 2
    for run in range(runs):
        unit = 1.0
        for node in range(len(added)):
            added[node] = start[node]
        for row in range(rows):
            for step in range(every):
                heed(halt)
                colour = _colour_at(random.random(), fixed, unit, added)
                counts[run, uint64(colour)] += 1
                if len(drawn):
                    drawn[step] = colour
                if unit > beta * _LARGEST_UNIT:
                    _shrink(added, beta / unit)
                    unit = 1.0
                else:  # above beta = 1 the unit dwindles, and subnormal numbers are slow
                    unit = unit / beta if unit > _NEGLIGIBLE else 0.0
                add(added, leaves + colour, unit)
            total = unit * fixed[1] + added[1]
            for colour in range(size):
                shares[run, row, colour] = (unit * fixed[leaves + colour] + added[leaves + colour]) / total


def tree_runs(
    random: Any, count: int, rows: int, every: int, fixed: Any, start: Any, beta: float, size: int, kept: bool = False
) -> tuple[Any, Any, Any]:
    """The predictive means after each `every` draws, and the last counts. With `kept`, the last `every` colours too.

    The trees `fixed` and `start` hold b and B0, with alpha as the unit.
    """
    counts, drawn = numpy.zeros((count, size), numpy.int64), numpy.empty(every * kept, numpy.int64)
    found = numpy.empty((count, rows, size)), counts, drawn
    _advance(random, fixed, start, beta, every, start.copy(), found, halt_flag())
    return found
