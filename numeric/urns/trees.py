"""Masses as the leaves of a binary tree. Node i is the sum of nodes 2i and 2i + 1, and node 1 is the root."""

from collections.abc import Sequence
from typing import Any

import numpy
from numpy import uint64  # an unsigned index spares the test for a negative one

from finetti.numeric.jit import either, inner


def tree_of(masses: Sequence[float]) -> Any:
    level = numpy.zeros(1 << (len(masses) - 1).bit_length())
    level[: len(masses)] = masses
    levels = [level]
    while len(level) > 1:
        levels.append(level := level[::2] + level[1::2])
    return numpy.concatenate([[0], *reversed(levels)])


@inner
def leaf_at(tree: Any, leaves: int, share: float) -> int:
    """The leaf at this share of the total. Rounding never leads to one without mass."""
    left, node = share * tree[1], 1
    while 2 * node < leaves:  # two levels at a time, since each step waits for the one before
        half, first, third = tree[uint64(2 * node)], tree[uint64(4 * node)], tree[uint64(4 * node + 2)]
        beyond = left - half
        right, second, fourth = left >= half, left >= first, beyond >= third
        node = 4 * node + either(right, 2 + fourth, 0 + second)
        left = either(right, either(fourth, beyond - third, beyond), either(second, left - first, left))
    if node < leaves:
        node = 2 * node + (left >= tree[uint64(2 * node)])
    while not tree[uint64(node)] > 0 and node > leaves:
        node -= 1
    return node - leaves


@inner
def add(tree: Any, node: int, amount: float) -> None:
    while node:
        tree[uint64(node)] += amount
        node >>= 1
