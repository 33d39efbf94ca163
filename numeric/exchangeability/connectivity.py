"""The parts into which a set of moves divides a fiber."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from finetti.numeric.tables.basis import MarkovBasis
from finetti.symbolic.errors import OutOfReach
from finetti.symbolic.exchangeability.counts import nested
from finetti.symbolic.shown import Shown
from finetti.symbolic.tables.moves import Move

_LARGEST = 2**61  # so that the sum of two entries fits in 64 bits


@dataclass(frozen=True, repr=False)
class Connectivity(Shown):
    """Each component lists its tables, as nested tuples. The given table is the first of the first."""

    components: tuple[tuple[tuple[Any, ...], ...], ...]

    @property
    def connected(self) -> bool:
        return len(self.components) == 1

    @property
    def size(self) -> int:
        """The number of tables in the fiber."""
        return sum(map(len, self.components))

    def __bool__(self) -> bool:
        return self.connected

    def __repr__(self) -> str:
        tables = f"{self.size} table{'s' * (self.size != 1)}"
        if self.connected:
            return f"connected: {tables}"
        sizes = ", ".join(str(len(component)) for component in self.components[:10])
        more = ", ..." * (len(self.components) > 10)
        return f"not connected: {tables} in {len(self.components)} components, of sizes {sizes}{more}"


def _reached(start: Move, steps: Any, limit: int, tick: Callable[[], None]) -> list[Move]:
    import numpy

    queue, seen = [start], {start}
    for table in queue:
        tick()
        if max(table) >= _LARGEST:
            raise OutOfReach("the counts are too large for 64-bit integers")
        neighbours = steps + numpy.array(table)
        fresh = set(map(tuple, neighbours[neighbours.min(1) >= 0].tolist())) - seen
        seen |= fresh
        queue += sorted(fresh)
        if len(queue) > limit:
            raise OutOfReach(f"the fiber has more than {limit:,} tables; raise the limit, or take a smaller table")
    return queue


def components(
    basis: MarkovBasis, table: Move, moves: Sequence[Move], limit: int, tick: Callable[[], None]
) -> Connectivity:
    """The basis reaches the whole fiber, which is then searched again with the given moves alone."""
    import numpy

    def both_ways(rows: Sequence[Sequence[int]]) -> Any:
        if any(max(map(abs, row)) >= _LARGEST for row in rows):
            raise OutOfReach("the moves are too large for 64-bit integers")
        steps = numpy.array(rows, numpy.int64).reshape(-1, len(table))
        return numpy.concatenate([steps, -steps])

    steps, found, placed = both_ways(moves), [], set[Move]()
    for start in _reached(table, both_ways(basis.array().tolist()), limit, tick):
        if start not in placed:
            found.append(_reached(start, steps, limit, tick))
            placed.update(found[-1])
    return Connectivity(tuple(tuple(nested(member, basis.model.levels) for member in part) for part in found))
