"""Families of moves that are listed a block at a time, or drawn from without being listed.

A block is an array with a row for each move of one degree d: the d cells that gain 1, then the d that lose 1. A cell is
its place in the flattened table. An *axis* is an array of what each of its levels adds to that place.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, islice
from math import comb, prod
from typing import Any

import numpy

Array = Any
CHUNK = 1 << 18  # entries of a block, roughly


def batches(items: Iterable[Any], size: int) -> Iterator[Array]:
    source = iter(items)
    while batch := [*islice(source, max(size, 1))]:
        yield numpy.array(batch)


def distinct(random: Any, size: int, length: int, count: int) -> Array:
    """Rows of that many different numbers below `size`, in random order."""
    picks = random.integers(size - numpy.arange(length), size=(count, length))
    for column in range(length - 2, -1, -1):
        picks[:, column + 1 :] += picks[:, column + 1 :] >= picks[:, column, None]
    return picks


class Family(ABC):
    """`weight` is its share of the draws, beside others. Long moves are mostly refused, so they are drawn less."""

    weight = 1.0

    @abstractmethod
    def blocks(self) -> Iterator[Array]: ...

    @abstractmethod
    def draw(self, random: Any, count: int) -> Iterator[Array]:
        """Blocks with that many rows in all. They may hold moves beyond the listed ones, and hold each of those."""

    def degrees(self) -> Counter[int] | None:
        """The number of moves of each degree, if it is known without the list."""
        return None


class Union(Family):
    def __init__(self, parts: Iterable[Family]) -> None:
        self.parts = [part for part in parts if part.weight]
        self.weight = sum(part.weight for part in self.parts)

    def blocks(self) -> Iterator[Array]:
        for part in self.parts:
            yield from part.blocks()

    def draw(self, random: Any, count: int) -> Iterator[Array]:
        shares = random.multinomial(count, [part.weight / self.weight for part in self.parts])
        for part, share in zip(self.parts, shares, strict=True):
            yield from part.draw(random, int(share)) if share else ()

    def degrees(self) -> Counter[int] | None:
        found = [part.degrees() for part in self.parts]
        return None if None in found else sum(filter(None, found), Counter())


class Listed(Family):
    def __init__(self, block: Array) -> None:
        self.block, self.weight = block, (4 / block.shape[1]) ** 2 * bool(len(block))

    def blocks(self) -> Iterator[Array]:
        yield self.block

    def draw(self, random: Any, count: int) -> Iterator[Array]:
        yield self.block[random.integers(len(self.block), size=count)]

    def degrees(self) -> Counter[int]:
        return Counter({self.block.shape[1] // 2: len(self.block)})


def listed(moves: Iterable[Sequence[int]]) -> Family:
    by_length: dict[int, list[Sequence[int]]] = {}
    for move in moves:
        by_length.setdefault(len(move), []).append(move)
    return Union(Listed(numpy.array(by_length[length])) for length in sorted(by_length))


class Copies(Family):
    """The same moves at each level of another axis."""

    def __init__(self, family: Family, axis: Array) -> None:
        self.family, self.axis, self.weight = family, axis, family.weight

    def blocks(self) -> Iterator[Array]:
        for block in self.family.blocks():
            for shifts in batches(self.axis, CHUNK // block.size):
                yield (shifts[:, None, None] + block).reshape(-1, block.shape[1])

    def draw(self, random: Any, count: int) -> Iterator[Array]:
        for block in self.family.draw(random, count):
            yield block + random.choice(self.axis, (len(block), 1))

    def degrees(self) -> Counter[int] | None:
        found = self.family.degrees()
        return found and Counter({degree: count * len(self.axis) for degree, count in found.items()})


class Pattern(Family):
    """A small move, put on every choice of levels.

    `seed` has a row for each of its cells, with a level for each axis. `images` gives, in blocks, the `count` different
    moves that it becomes as the levels it uses are permuted.
    """

    def __init__(self, axes: Sequence[Array], seed: Array, images: Callable[[], Iterable[Array]], count: int) -> None:
        self.axes, self.seed, self.images, self.used = axes, seed, images, (seed.max(0) + 1).tolist()
        self.count = count * prod(comb(len(axis), used) for axis, used in zip(axes, self.used, strict=True))
        self.weight = (4 / len(seed)) ** 2 * bool(self.count)

    def blocks(self) -> Iterator[Array]:
        for images in self.images():
            yield from self._placed(images, 0, numpy.zeros((1, *images.shape[:2]), int))

    def _placed(self, images: Array, done: int, cells: Array) -> Iterator[Array]:
        if done == len(self.axes):
            yield cells.reshape(-1, len(self.seed))
            return
        for levels in batches(combinations(self.axes[done].tolist(), self.used[done]), CHUNK // cells.size):
            more = cells[:, None] + levels[:, images[:, :, done]]
            yield from self._placed(images, done + 1, more.reshape(-1, *cells.shape[1:]))

    def draw(self, random: Any, count: int) -> Iterator[Array]:
        chosen = (
            axis[distinct(random, len(axis), used, count)] for axis, used in zip(self.axes, self.used, strict=True)
        )
        yield sum(levels[:, places] for levels, places in zip(chosen, self.seed.T, strict=True))

    def degrees(self) -> Counter[int]:
        return Counter({len(self.seed) // 2: self.count})
