"""Masses as the leaves of a binary tree. Node i is the sum of nodes 2i and 2i + 1, and node 1 is the root."""

from collections.abc import Sequence
from typing import Any

import numpy
from numpy import uint64  # an unsigned index spares the test for a negative one

from finetti.numeric.jit import inner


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
    while node < leaves:
        node *= 2
        right = (left >= tree[uint64(node)]) & (tree[uint64(node + 1)] > 0)
        left -= tree[uint64(node)] * right
        node += right
    return node - leaves


@inner
def add(tree: Any, node: int, amount: float) -> None:
    while node:
        tree[uint64(node)] += amount
        node >>= 1
