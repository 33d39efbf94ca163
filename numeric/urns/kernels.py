"""Urns, draw by draw. The masses are the leaves of a binary tree, where every node is the sum of its two children."""

import math
from typing import Any

import numpy
from numpy import uint64  # an unsigned index spares the test for a negative one

from finetti.numeric.jit import cached, inner
from finetti.numeric.urns.program import LOAD, REGISTERS, computed, stack_size, uniform

U, V, X, PICK, REGIME = range(REGISTERS)


@inner
def _drawn(tree: Any, leaves: int, share: float) -> int:
    """The leaf at this share of the total. Rounding never leads to one without mass."""
    left, node = share * tree[1], 1
    while node < leaves:
        node *= 2
        right = (left >= tree[uint64(node)]) & (tree[uint64(node + 1)] > 0)
        left -= tree[uint64(node)] * right
        node += right
    return node - leaves


@inner
def _add(tree: Any, node: int, amount: float) -> None:
    while node:
        tree[uint64(node)] += amount
        node >>= 1


@inner
def _located(ends: Any, first: int, count: int, share: float) -> int:
    """The first of these cumulative chances that lies above the share."""
    while count > 1:
        half = count >> 1
        first += half * (ends[uint64(first + half - 1)] <= share)
        count -= half
    return first


@inner
def _advance(random: Any, tables: Any, row: int, tree: Any, counts: Any, stack: Any, path: Any, span: Any) -> bool:
    """False if a weight was negative or had no value."""
    _, ends, amounts, rows, entries, targets, starts, steps, numbers = tables
    leaves, formulas, kept = len(tree) // 2, len(steps) > 1, len(path) > 0
    needs_u = False
    for at in range(len(steps)):
        needs_u |= steps[at] == LOAD and numbers[at] == U
    for draw in range(*span):
        colour = _drawn(tree, leaves, random.random())
        counts[uint64(colour)] += 1
        if kept:
            path[draw] = colour
        outcome: Any = numpy.int64(rows[uint64(row + colour)])
        count = rows[uint64(row + colour + 1)] - outcome
        if count > 1:
            outcome = _located(ends, outcome, count, random.random())
        if needs_u:
            stack[U] = uniform(random)
        for entry in range(uint64(entries[uint64(outcome)]), uint64(entries[uint64(outcome + 1)])):
            amount = amounts[entry]
            if formulas and starts[entry]:
                amount = computed(random, steps, numbers, starts[entry], stack)
                if not amount >= 0:
                    return False
            _add(tree, leaves + targets[entry], amount)
    return True


@cached(nogil=True, error_model="numpy")
def finite_urns(random: Any, count: int, start: Any, k: int, tables: Any, stops: Any, kept: int) -> Any:
    """The masses and the counts at each stop, the first `kept` draws, and v and the regime. A failed run has nan."""
    masses, tallies = numpy.empty((count, len(stops), k)), numpy.zeros((count, len(stops), k), numpy.int64)
    paths, latent = numpy.zeros((count, kept), numpy.int32), numpy.zeros((count, 2))
    tree, counts, stack = numpy.zeros(len(start)), numpy.zeros(k, numpy.int64), numpy.zeros(stack_size(tables[7]))
    for run in range(count):
        for node in range(len(start)):
            tree[node] = start[node]
        for colour in range(k):
            counts[colour] = 0
        regime = _located(tables[0], 0, len(tables[0]), random.random())
        latent[run, 0] = stack[V] = uniform(random)
        latent[run, 1] = regime
        done, fine = 0, True
        for stop in range(len(stops)):
            fine = fine and _advance(random, tables, regime * k, tree, counts, stack, paths[run], (done, stops[stop]))
            done = stops[stop]
            for colour in range(k):
                masses[run, stop, colour] = tree[len(tree) // 2 + colour] if fine else math.nan
                tallies[run, stop, colour] = counts[colour]
    return masses, tallies, paths, latent


@inner
def _wander(
    random: Any, code: Any, tree: Any, values: Any, stack: Any, path: Any, n: int, window: Any, at: Any
) -> None:
    """Until draw n, or until the tree is full. Leaf 2i is the atom at value i, and leaf 2i + 1 its kernel.

    Value 0 is none, and its kernel is the base. `at` counts the draws, the values and the draws in the window.
    """
    steps, numbers, starts = code
    leaves = len(tree) // 2
    while at[0] < n and at[1] + 1 < len(values) and tree[1] < math.inf:
        leaf = _drawn(tree, leaves, random.random())
        place = leaf >> 1
        stack[X] = values[place]
        for part in range(1 - (leaf & 1), 3 if starts[3] else 2):  # a new value, the weight, the mass of the kernel
            stack[U], stack[PICK] = uniform(random), random.random()
            found = computed(random, steps, numbers, starts[part + 1 if place else 0], stack)
            if part:
                _add(tree, leaves + 2 * place + part - 1, found if found >= 0 else math.nan)
            else:
                at[1] += 1
                place = at[1]
                values[place] = stack[X] = found
                tree[1] += 0 * found  # a value that is not finite ends the run
        at[2] += window[0] < stack[X] <= window[1]
        if len(path):
            path[at[0]] = stack[X]
        at[0] += 1


@cached(nogil=True, error_model="numpy")
def continuum_urns(random: Any, count: int, theta: float, code: Any, n: int, window: Any, kept: int) -> Any:
    """The total mass, the numbers of new values and of draws in the window, and the first `kept` draws."""
    totals, tallies, paths = numpy.zeros(count), numpy.zeros((count, 2), numpy.int64), numpy.zeros((count, kept))
    stack = numpy.zeros(stack_size(code[0]))
    for run in range(count):
        tree, values, at = numpy.zeros(16), numpy.zeros(4), numpy.zeros(3, numpy.int64)
        _add(tree, 9, theta)
        stack[V], stack[REGIME] = uniform(random), random.random()
        while at[0] < n and tree[1] < math.inf:
            if at[1] + 1 == len(values):
                larger, more = numpy.zeros(2 * len(tree)), numpy.zeros(2 * len(values))
                for leaf in range(len(tree) // 2):
                    _add(larger, len(tree) + leaf, tree[len(tree) // 2 + leaf])
                    more[leaf >> 1] = values[leaf >> 1]
                tree, values = larger, more
            _wander(random, code, tree, values, stack, paths[run], n, window, at)
        totals[run], tallies[run, 0], tallies[run, 1] = tree[1], at[1], at[2]
    return totals, tallies, paths
