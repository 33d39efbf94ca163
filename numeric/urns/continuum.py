"""Urns on the real line, draw by draw.

In general every value is stored. Leaf 2i of a tree is the atom at value i, and leaf 2i + 1 its kernel. Value 0 is none,
and its kernel is the base.

An urn is *steady* if every draw of a run adds the same weight and the same spread. A draw then comes from the base, or
from an earlier draw, all of which are equally likely. Only the first m draws are stored. The random numbers of a draw
are a function of its index, so draw n can be found again from its line of about log(n/m) ancestors back to those.
"""

import math
from typing import Any

import numpy
from numpy import uint64

from finetti.numeric.halting import halt_flag
from finetti.numeric.jit import entry, heed, inner
from finetti.numeric.urns.program import PICK, REGIME, U, V, X, computed, new_stack, uniform
from finetti.numeric.urns.trees import add, leaf_at

_FIRST_ROOM = 64  # values
_LINE = 1024  # kernels in a line of ancestors; in 10^11 draws, the chance of a longer one is below 10^-1000
DRAWS, VALUES, IN_WINDOW = range(3)


@inner
def _record(value: float, window: Any, path: Any, at: Any) -> None:
    at[IN_WINDOW] += window[0] < value <= window[1]
    if len(path):
        path[at[DRAWS]] = value
    at[DRAWS] += 1


@inner
def _wander(
    random: Any, code: Any, tree: Any, values: Any, stack: Any, path: Any, n: int, window: Any, at: Any, halt: Any
) -> None:
    """Until draw n, or until the tree is full."""
    steps, numbers, starts = code
    leaves = len(tree) // 2
    while at[DRAWS] < n and at[VALUES] + 1 < len(values) and tree[1] < math.inf:
        heed(halt)
        leaf = leaf_at(tree, leaves, random.random())
        place = leaf >> 1
        stack[X] = values[place]
        for part in range(1 - (leaf & 1), 3 if starts[3] else 2):  # a new value, the weight, the mass of the kernel
            stack[U], stack[PICK] = uniform(random), random.random()
            found = computed(random, steps, numbers, starts[part + 1 if place else 0], stack)
            if part:
                add(tree, leaves + 2 * place + part - 1, found if found >= 0 else math.nan)
            else:
                at[VALUES] += 1
                place = at[VALUES]
                values[place] = stack[X] = found
                tree[1] += 0 * found  # a value that is not finite ends the run
        _record(stack[X], window, path, at)


@inner
def _widen(tree: Any, size: int) -> None:
    """The tree in the first `size` nodes gets twice as many leaves."""
    for leaf in range(size):
        tree[size + leaf] = tree[size // 2 + leaf] if leaf < size // 2 else 0.0
    for node in range(size - 1, 0, -1):
        tree[node] = tree[2 * node] + tree[2 * node + 1]


@entry
def _stored(
    random: Any, theta: float, code: Any, n: int, window: Any, room: Any, found: Any, run: int, halt: Any
) -> int:
    """Go on from this run, which may have begun. Returns the first that is out of room, or the number of runs."""
    tree, values, stack = room
    totals, tallies, paths = found
    while run < len(totals):
        at, size = tallies[run], 4
        while size <= tallies[run, VALUES]:
            size *= 2
        if not at[DRAWS]:
            for node in range(4 * size):
                tree[node] = 0.0
            add(tree, 2 * size + 1, theta)
            stack[V], stack[REGIME] = uniform(random), random.random()
        while at[DRAWS] < n and tree[1] < math.inf:
            if at[VALUES] + 1 == size:
                if size == len(values):
                    return run
                _widen(tree, 4 * size)
                size *= 2
            _wander(random, code, tree[: 4 * size], values[:size], stack, paths[run], n, window, at, halt)
        totals[run] = tree[1]
        run += 1
    return run


@inner
def _uniform_at(key: Any, index: int) -> float:
    """Output number `index` of the generator SplitMix64."""
    z = key + uint64(index) * uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> uint64(27))) * uint64(0x94D049BB133111EB)
    return float(max(numpy.int64((z ^ (z >> uint64(31))) >> uint64(11)) * 2.0**-53, 2.0**-54))


@inner
def _traced(random: Any, key: Any, code: Any, masses: Any, room: Any, draw: int) -> bool:
    """Put the value in `stack[X]`, and say whether it is new. Draw i uses outputs 3i to 3i + 2, not `random`."""
    (steps, numbers, starts), (theta, weight, spread), (values, line, stack) = code, masses, room
    i, moves, is_new, start, each = draw, 0, False, starts[1], 1 / (weight + spread)
    while True:
        point = _uniform_at(key, 3 * i) * (theta + i * (weight + spread)) - theta
        line[uint64(moves)] = i
        moves += (point <= 0) | (_uniform_at(key, 3 * i + 1) * (weight + spread) <= spread)
        is_new |= (i == draw) & (moves > 0)
        if point <= 0 or moves == len(line):
            start = starts[0]
            break
        i = int(min(point * each, i - 1))
        if i < len(values):
            stack[X] = values[uint64(i)]
            break
    for move in range(moves - 1, -1, -1):
        stack[U] = _uniform_at(key, 3 * line[uint64(move)] + 2)
        stack[X], start = computed(random, steps, numbers, start, stack), starts[1]
    return bool(is_new)


@entry
def _steady(
    random: Any, keys: Any, theta: float, code: Any, n: int, window: Any, room: Any, found: Any, halt: Any
) -> None:
    (steps, numbers, starts), (values, _, stack), (totals, tallies, paths) = code, room, found
    for run in range(len(keys)):
        stack[V], stack[REGIME] = uniform(random), random.random()
        weight = spread = 0.0
        for part in range(2, 4):
            weight, spread = spread, computed(random, steps, numbers, starts[part], stack)
        totals[run] = theta + n * (weight + spread) if weight >= 0 and spread >= 0 else math.nan
        for draw in range(n if totals[run] < math.inf else 0):
            heed(halt)
            tallies[run, VALUES] += _traced(random, keys[run], code, (theta, weight, spread), room, draw)
            if not abs(stack[X]) < math.inf:
                totals[run] = math.nan
                break
            if draw < len(values):
                values[draw] = stack[X]
            _record(stack[X], window, paths[run], tallies[run])


def _results(count: int, kept: int) -> tuple[Any, Any, Any]:
    """The total mass, the tallies, and the first `kept` draws. A run that fails has a mass that is not finite."""
    return numpy.zeros(count), numpy.zeros((count, 3), numpy.int64), numpy.zeros((count, kept))


def steady_urns(random: Any, count: int, theta: float, code: Any, n: int, window: Any, kept: int, most: int) -> Any:
    """The first `most` draws of a run are stored."""
    room, found = (
        (numpy.empty(min(n, most)), numpy.empty(_LINE, numpy.int64), new_stack(code[0])),
        _results(count, kept),
    )
    keys = random.integers(1 << 64, size=count, dtype=uint64)
    _steady(random, keys, theta, code, n, window, room, found, halt_flag())
    return found


def stored_urns(random: Any, count: int, theta: float, code: Any, n: int, window: Any, kept: int, most: int) -> Any:
    """A run that needs room for more than `most` values, a power of 2, ends the block with fewer than n draws."""
    tree, values, stack = numpy.zeros(4 * _FIRST_ROOM), numpy.zeros(_FIRST_ROOM), new_stack(code[0])
    found, run = _results(count, kept), 0
    while (run := _stored(random, theta, code, n, window, (tree, values, stack), found, run, halt_flag())) < count:
        if len(values) >= most:
            break
        tree, values = (numpy.pad(array, (0, len(array))) for array in (tree, values))
    return found
