"""The bases whose moves are cycles of a graph, and that of 3 x 3 x K tables without three-way interaction."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, partial
from itertools import combinations, permutations, product
from math import comb, factorial
from typing import Any

import numpy

from finetti.numeric.tables.families import CHUNK, Array, Family, Pattern, Union, batches, distinct, listed

# Besides cycles, 3 x 3 x K needs two kinds of move, as Aoki and Takemura found. Each slice of them is a swap: the rows
# (i, i') and columns (j, j') at which it adds 1 to (i, j) and (i', j') and takes 1 from (i, j') and (i', j).
_SWAPS = (
    ((1, 2, 2, 0), (1, 2, 0, 1), (0, 2, 1, 2), (0, 1, 2, 1)),
    ((0, 2, 2, 1), (1, 2, 2, 0), (1, 2, 1, 2), (0, 2, 0, 2), (0, 1, 1, 0)),
)


def _loops(rows: Array, columns: Array, doublings: int) -> Array:
    """The moves that go through these rows and columns in turn. Each doubling repeats them, negated, on a new axis."""
    rows, columns = numpy.broadcast_arrays(rows[:, None], columns)
    gains, losses = (numpy.stack([turned, columns], -1) for turned in (rows, numpy.roll(rows, -1, -1)))
    for _ in range(doublings):
        gains, losses = (
            numpy.concatenate([numpy.insert(a, a.shape[-1], 0, -1), numpy.insert(b, b.shape[-1], 1, -1)], -2)
            for a, b in ((gains, losses), (losses, gains))
        )
    both = numpy.concatenate([gains, losses], -2)
    return both.reshape(-1, *both.shape[2:])


def _all_loops(length: int, doublings: int) -> Iterator[Array]:
    for columns in batches((p for p in permutations(range(length)) if p[0] < p[-1]), 2520):
        for rows in batches(((0, *p) for p in permutations(range(1, length))), CHUNK // (8 * columns.size)):
            yield _loops(rows, columns, doublings)


def cycles(axes: Sequence[Array], length: int) -> Family:
    """Cycles through that many levels of the first two axes, doubled on two levels of each further one."""
    images = partial(_all_loops, length, len(axes) - 2)
    first = numpy.arange(length)[None]
    return Pattern(axes, _loops(first, first, len(axes) - 2)[0], images, factorial(length) * factorial(length - 1) // 2)


@cache
def _images(swaps: tuple[tuple[int, int, int, int], ...]) -> Array:
    """One of each pair of opposite moves, as the levels are permuted. That also gives their transposes."""
    gains = [cell for k, (i, m, j, n) in enumerate(swaps) for cell in ((i, j, k), (m, n, k))]
    losses = [cell for k, (i, m, j, n) in enumerate(swaps) for cell in ((i, n, k), (m, j, k))]
    shape = (3, 3, len(swaps))
    pairs = zip(shape, numpy.array(gains + losses).T, strict=True)
    i, j, k = (numpy.array([*permutations(range(size))])[:, levels] for size, levels in pairs)
    cells = numpy.ravel_multi_index((i[:, None, None], j[:, None], k), shape).reshape(-1, 2 * len(gains))
    masks = (1 << cells).reshape(len(cells), 2, -1).sum(2)
    kept = {frozenset(pair): place for place, pair in enumerate(masks.tolist())}
    return numpy.stack(numpy.unravel_index(cells[sorted(kept.values())], shape), -1)


def three_by_three(axes: Sequence[Array]) -> Family:
    """The first two axes have three levels."""

    def pattern(images: Array) -> Family:
        return Pattern(axes, images[0], partial(iter, [images]), len(images))

    hexagons = (cycles([*axes[turn:], *axes[:turn]], 3) for turn in range(3))
    return Union([cycles(axes, 2), *hexagons, *(pattern(_images(s)) for s in _SWAPS if len(s) <= len(axes[2]))])


class Circuits(Family):
    """Quasi-symmetry: a cycle of levels gains along its arrows, and loses along their opposites."""

    def __init__(self, size: int, length: int) -> None:
        self.size, self.length, self.weight = size, length, (2 / length) ** 2

    def _moves(self, levels: Array) -> Array:
        following = numpy.roll(levels, -1, 1)
        return numpy.hstack([levels * self.size + following, following * self.size + levels])

    def blocks(self) -> Iterator[Array]:
        chosen = combinations(range(self.size), self.length)
        tours = ((first, *p) for first, *rest in chosen for p in permutations(rest) if p[0] < p[-1])
        return map(self._moves, batches(tours, CHUNK // (2 * self.length)))

    def draw(self, random: Any, count: int) -> Iterator[Array]:
        yield self._moves(distinct(random, self.size, self.length, count))

    def degrees(self) -> Counter[int]:
        return Counter({self.length: comb(self.size, self.length) * factorial(self.length - 1) // 2})


def chordless(
    shape: Sequence[int], zeros: Collection[tuple[int, ...]], tick: Callable[[], None]
) -> Iterator[list[int]]:
    """Quasi-independence: the cycles without a chord in the graph that joins a row and a column at each free cell."""
    height, width = shape
    near: list[set[int]] = [set() for _ in range(height + width)]
    for i, j in product(range(height), range(width)):
        if (i, j) not in zeros:
            near[i].add(height + j)
            near[height + j].add(i)
    for start in range(height):
        # Each path holds what its inner vertices touch, or what comes before its start: it may not go there.
        paths = [([start, first], set(range(start + 1))) for first in sorted(near[start])]
        while paths:
            tick()
            path, barred = paths.pop()
            ahead = near[path[-1]] - barred - {path[1]}
            for vertex in sorted(ahead):
                if vertex not in near[start]:
                    paths.append(([*path, vertex], barred | near[path[-1]]))
                elif vertex > path[1]:
                    rows, columns = path[::2], [column - height for column in (*path[1::2], vertex)]
                    yield [i * width + j for i, j in zip(rows + rows[1:] + rows[:1], columns * 2, strict=True)]


class FewZeros(Family):
    """With at most one structural zero in each row and column, no chordless cycle has more than three rows."""

    def __init__(self, shape: Sequence[int], zeros: Collection[tuple[int, ...]]) -> None:
        height, width = shape
        self.swaps = cycles([numpy.arange(height) * width, numpy.arange(width)], 2)
        self.rows, self.columns = (numpy.array(sorted(zeros)) * [width, 1]).T
        self.is_zero = numpy.zeros(height * width, bool)
        self.is_zero[self.rows + self.columns] = True

    def _hexagons(self, chosen: Array) -> Array:
        return numpy.hstack([self.rows[chosen] + self.columns[numpy.roll(chosen, turn, 1)] for turn in (1, 2)])

    def blocks(self) -> Iterator[Array]:
        for block in self.swaps.blocks():
            yield block[~self.is_zero[block].any(1)]
        yield from map(self._hexagons, batches(combinations(range(len(self.rows)), 3), CHUNK // 6))

    def draw(self, random: Any, count: int) -> Iterator[Array]:
        if hexagons := random.binomial(count, 0.2) * (len(self.rows) > 2):
            yield self._hexagons(distinct(random, len(self.rows), 3, hexagons))
        count -= hexagons
        while count:
            (block,) = self.swaps.draw(random, count)
            yield (block := block[~self.is_zero[block].any(1)])
            count -= len(block)


def quasi_independence(shape: Sequence[int], zeros: Collection[tuple[int, ...]], tick: Callable[[], None]) -> Family:
    if min(shape) >= 4 and all(len({*levels}) == len(zeros) for levels in zip(*zeros, strict=True)):
        return FewZeros(shape, zeros)
    return listed(chordless(shape, zeros, tick))
