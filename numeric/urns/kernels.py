"""Urns of finitely many colours, draw by draw."""

import math
from typing import Any

import numpy
from numpy import uint64  # an unsigned index spares the test for a negative one

from finetti.numeric.halting import halt_flag
from finetti.numeric.jit import entry, heed, inner
from finetti.numeric.urns.program import LOAD, U, V, computed, new_stack, uniform
from finetti.numeric.urns.trees import add, leaf_at


@inner
def _located(ends: Any, first: int, count: int, share: float) -> int:
    """The first of these cumulative chances that lies above the share."""
    while count > 1:
        half = count >> 1
        first += half * (ends[uint64(first + half - 1)] <= share)
        count -= half
    return first


@inner
def _advance(random: Any, tables: Any, row: int, room: Any, path: Any, span: Any, halt: Any, alike: bool) -> bool:
    """False if a weight was negative or had no value.

    If the colours are `alike`, the first one's row serves for each, so the weight need not wait for the colour.
    """
    _, ends, amounts, rows, entries, targets, starts, steps, numbers, _ = tables
    tree, counts, stack = room
    leaves, formulas, kept = len(tree) // 2, len(steps) > 1, len(path) > 0
    needs_u = False
    for at in range(len(steps)):
        needs_u |= steps[at] == LOAD and numbers[at] == U
    for draw in range(*span):
        heed(halt)
        colour = leaf_at(tree, leaves, random.random())
        counts[uint64(colour)] += 1
        if kept:
            path[draw] = colour
        own = row if alike else row + colour
        outcome: Any = numpy.int64(rows[uint64(own)])
        count = rows[uint64(own + 1)] - outcome
        if count > 1:
            outcome = _located(ends, outcome, count, random.random())
        if needs_u:
            stack[U] = uniform(random)
        for at in range(uint64(entries[uint64(outcome)]), uint64(entries[uint64(outcome + 1)])):
            amount = amounts[at]
            if formulas and starts[at]:
                amount = computed(random, steps, numbers, starts[at], stack)
                if not amount >= 0:
                    return False
            add(tree, leaves + (colour if alike else targets[at]), amount)
    return True


@entry
def _finite(random: Any, start: Any, tables: Any, stops: Any, room: Any, found: Any, halt: Any) -> None:
    tree, counts, stack = room
    masses, tallies, paths, latent = found
    k = len(counts)
    for run in range(len(masses)):
        for node in range(len(start)):
            tree[node] = start[node]
        for colour in range(k):
            counts[colour] = 0
        regime = _located(tables[0], 0, len(tables[0]), random.random())
        latent[run, 0] = stack[V] = uniform(random)
        latent[run, 1] = regime
        done, fine = 0, True
        for stop in range(len(stops)):
            row, path, span = regime * k, paths[run], (done, stops[stop])
            if tables[-1]:  # with a constant, each call is compiled for its own case
                fine = fine and _advance(random, tables, row, room, path, span, halt, True)
            else:
                fine = fine and _advance(random, tables, row, room, path, span, halt, False)
            done = stops[stop]
            for colour in range(k):
                masses[run, stop, colour] = tree[len(tree) // 2 + colour] if fine else math.nan
                tallies[run, stop, colour] = counts[colour]


def finite_urns(random: Any, count: int, start: Any, k: int, tables: Any, stops: Any, kept: int) -> Any:
    """The masses and the counts at each stop, the first `kept` draws, and v and the regime. A failed run has nan."""
    masses, tallies = numpy.empty((count, len(stops), k)), numpy.zeros((count, len(stops), k), numpy.int64)
    found = masses, tallies, numpy.zeros((count, kept), numpy.int32), numpy.zeros((count, 2))
    room = start.copy(), numpy.zeros(k, numpy.int64), new_stack(tables[7])
    _finite(random, start, tables, stops, room, found, halt_flag())
    return found
