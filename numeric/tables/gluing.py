"""The minimal basis of a model that splits along a face into two parts.

A table is a table of each part, with the same margin on the face, and a pairing of their observations. Swaps connect
the pairings: in a decomposable model they and their lifts are Dobra's moves. Two tables of one degree are connected by
moves of lower degree exactly if that is so in each part. So a pair of fibers with a and b such components needs
a b - 1 moves: each move of the first part beside each component of the second, and each of the second beside one table.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy

from finetti.numeric.tables.cycles import cycles
from finetti.numeric.tables.families import CHUNK, Array, Copies, Family, Union, distinct
from finetti.symbolic.errors import OutOfReach

_MOST_FIBERS = 2_000_000

Cells = tuple[int, ...]


@dataclass(frozen=True)
class Frame:
    """The shape of the whole table, in which a part has its cells at level 0 of the other variables."""

    levels: tuple[int, ...]

    @cached_property
    def strides(self) -> list[int]:
        return [int(numpy.prod(self.levels[place + 1 :], dtype=int)) for place in range(len(self.levels))]

    def axis(self, variables: Iterable[int]) -> Array:
        """Several variables as one."""
        places = numpy.zeros(1, int)
        for variable in sorted(variables):
            places = (places[:, None] + numpy.arange(self.levels[variable]) * self.strides[variable]).ravel()
        return places

    def margin(self, cells: Any, variables: Iterable[int]) -> Any:
        """The cells with every other variable at level 0."""
        return sum((cells // self.strides[v] % self.levels[v] * self.strides[v] for v in variables), 0 * cells)


class Part:
    """A *profile* is a sorted list of cells of the face. A table that fits it is a cell of `own` for each."""

    def __init__(self, frame: Frame, facets: Sequence[frozenset[int]], face: frozenset[int], moves: Family) -> None:
        self.frame, self.facets, self.face, self.moves = frame, facets, face, moves
        self.own = frame.axis(frozenset().union(*facets) - face)
        self._fibers: dict[Cells, dict[Cells, Cells]] = {(): {(): ()}}

    def aligned(self, block: Array) -> tuple[Array, Array]:
        """The moves with both halves in the order of their profile, and the profiles."""
        halves = block.reshape(len(block), 2, -1)
        margins = self.frame.margin(halves, self.face)
        ordered = numpy.take_along_axis(halves, margins.argsort(2, kind="stable"), 2)
        return ordered.reshape(block.shape), numpy.sort(margins[:, 0], 1)

    def _statistics(self, cells: Array) -> list[list[int]]:
        """For each cell, a number for each margin that it counts in."""
        margins = numpy.stack([self.frame.margin(cells, facet) for facet in self.facets], 1)
        numbers: list[list[int]] = (margins * len(self.facets) + numpy.arange(len(self.facets))).tolist()
        return numbers

    def fibers(self, profile: Cells) -> dict[Cells, Cells]:
        """One table for each value of the sufficient statistics."""
        if profile not in self._fibers:
            before = self.fibers(profile[:-1])
            found: dict[Cells, Cells] = {}
            if len(before) * len(self.own) > 10 * _MOST_FIBERS:
                raise OutOfReach("the basis has too many moves to be listed; draw from it instead")
            for cell, more in zip(self.own.tolist(), self._statistics(self.own + profile[-1]), strict=True):
                found |= {tuple(sorted((*key, *more))): (*table, cell) for key, table in before.items()}
            self._fibers[profile] = found
        return self._fibers[profile]

    def representatives(self, profile: Cells) -> Iterable[Cells]:
        return self.fibers(profile).values()

    @cached_property
    def _split_fibers(self) -> dict[Cells, set[Cells]]:
        """The statistics of the part's own moves, by profile. Every other fiber is one component."""
        found = defaultdict(set)
        for block in self.moves.blocks():
            for move, profile in zip(block, self.aligned(block)[1].tolist(), strict=True):
                key = sorted(value for values in self._statistics(move[: len(profile)]) for value in values)
                found[tuple(profile)].add(tuple(key))
        return found

    def components(self, profile: Cells) -> list[Cells]:
        """One table for each component. Tables that share a cell are connected by moves of lower degree."""
        split = self._split_fibers.get(profile, set())
        found = [table for key, table in self.fibers(profile).items() if key not in split]
        for key in sorted(split):
            groups: list[tuple[set[int], Cells]] = []
            for table in self._tables(profile, Counter(key)):
                cells = {a + b for a, b in zip(profile, table, strict=True)}
                joined = cells.union(*(group for group, _ in groups if group & cells))
                groups = [*(pair for pair in groups if not pair[0] & cells), (joined, table)]
            found += [table for _, table in groups]
        return found

    def _tables(self, profile: Cells, wanted: Counter[int], least: int = 0) -> Iterator[Cells]:
        if not profile:
            yield ()
            return
        for cell, used in zip(self.own.tolist(), self._statistics(self.own + profile[0]), strict=True):
            if cell >= least and all(wanted[value] for value in used):
                rest = self._tables(profile[1:], wanted - Counter(used), cell * (profile[1:2] == profile[:1]))
                yield from ((cell, *table) for table in rest)


class _Lifts(Family):
    def __init__(self, part: Part, other: Part, beside: Callable[[Cells], Iterable[Cells]]) -> None:
        self.part, self.other, self.beside, self.weight = part, other, beside, part.moves.weight

    def blocks(self) -> Iterator[Array]:
        for block in self.part.moves.blocks():
            moves, profiles = self.part.aligned(block)
            groups = defaultdict(list)
            for row, profile in enumerate(profiles.tolist()):
                groups[tuple(profile)].append(row)
            for profile, rows in groups.items():
                tables = numpy.tile([*self.beside(profile)], 2)
                step = max(1, CHUNK // tables.size)
                for start in range(0, len(rows), step):
                    yield (moves[rows[start : start + step], None] + tables).reshape(-1, block.shape[1])

    def draw(self, random: Any, count: int) -> Iterator[Array]:
        for block in self.part.moves.draw(random, count):
            beside = random.choice(self.other.own, (len(block), block.shape[1] // 2))
            yield self.part.aligned(block)[0] + numpy.tile(beside, 2)


def glued(first: Part, second: Part) -> Family:
    swaps = Copies(cycles([first.own, second.own], 2), first.frame.axis(first.face))
    lifts = _Lifts(first, second, second.components), _Lifts(second, first, first.representatives)
    return Union([swaps, *lifts])


class Unmodelled(Family):
    """Variables that no term holds: an observation may change them freely."""

    def __init__(self, moves: Family, modelled: Array, free: Array) -> None:
        self.moves, self.modelled, self.free = moves, modelled, free

    def blocks(self) -> Iterator[Array]:
        cells = numpy.repeat(self.modelled, len(self.free) - 1)
        yield numpy.stack([cells, cells + numpy.tile(self.free[1:], len(self.modelled))], 1)
        yield from self.moves.blocks()

    def draw(self, random: Any, count: int) -> Iterator[Array]:
        others = random.binomial(count, 0.5) * bool(self.moves.weight)
        for block in self.moves.draw(random, others) if others else ():
            yield block + random.choice(self.free, block.shape)
        levels = distinct(random, len(self.free), 2, count - others)
        yield random.choice(self.modelled, (count - others, 1)) + self.free[levels]
