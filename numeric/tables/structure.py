"""Finding the structure of a model that gives its minimal basis without a completion."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import combinations

import numpy

from finetti.numeric.tables import cycles
from finetti.numeric.tables.families import Array, Copies, Family, Listed, Union, listed
from finetti.numeric.tables.gluing import Frame, Part, Unmodelled, glued
from finetti.symbolic.tables.model import TableModel

Facets = Sequence[frozenset[int]]


def _restricted(facets: Facets, variables: Collection[int]) -> Facets:
    terms = {facet.intersection(variables) for facet in facets}
    return sorted((term for term in terms if not any(term < other for other in terms)), key=sorted)


def _splits(facets: Facets) -> Iterator[tuple[frozenset[int], frozenset[int]]]:
    """Sets of variables that a face cuts off from the rest, with that face."""
    variables = frozenset().union(*facets)
    for facet in facets:
        for start in sorted(variables - facet):
            inside, reach = frozenset[int](), frozenset([start])
            while reach - facet != inside:
                inside = reach - facet
                reach = reach.union(*(other for other in facets if other & inside))
            if reach != variables:
                yield inside, reach - inside


class Structure:
    """`complete` gives the minimal basis of a part that has no structure. `methods` collects what was used."""

    def __init__(self, complete: Callable[[TableModel], Array], tick: Callable[[], None]) -> None:
        self.complete, self.tick = complete, tick
        self.methods: dict[str, None] = {}

    def _by(self, method: str, family: Family) -> Family:
        self.methods[method] = None
        return family

    def family(self, model: TableModel) -> Family | None:
        size = model.levels[0]
        if model.kind == "symmetry":
            pairs = (pair for pair in combinations(range(size), 2) if not {pair, pair[::-1]} & model.zeros)
            moves = numpy.array([(i * size + j, j * size + i) for i, j in pairs], int).reshape(-1, 2)
            return self._by("pairs of cells", Union([Listed(moves)]))
        if model.kind == "quasi-symmetry" and all(i == j for i, j in model.zeros):
            return self._by("cycles", Union(cycles.Circuits(size, length) for length in range(3, size + 1)))
        if model.kind != "hierarchical":
            return None
        if model.zeros:
            if len(model.levels) != 2 or model.facets != ((0,), (1,)):
                return None
            return self._by("chordless cycles", cycles.quasi_independence(model.levels, model.zeros, self.tick))
        frame, varying = Frame(model.levels), {place for place, count in enumerate(model.levels) if count > 1}
        facets = _restricted([*map(frozenset, model.facets)], varying)
        modelled, family = frozenset().union(*facets), self._hierarchical(frame, facets)
        if free := varying - modelled:
            return self._by("pairs of cells", Unmodelled(family, frame.axis(modelled), frame.axis(free)))
        return family

    def _hierarchical(self, frame: Frame, facets: Facets) -> Family:
        variables = frozenset().union(*facets)
        if len(facets) == 1:
            return Union([])
        if everywhere := variables.intersection(*facets):
            return Copies(
                self._hierarchical(frame, _restricted(facets, variables - everywhere)), frame.axis(everywhere)
            )
        if split := min(_splits(facets), key=lambda pair: len(pair[0]), default=None):
            inside, face = split
            halves = (_restricted(facets, side) for side in (variables - inside, inside | face))
            return self._by("gluing", glued(*(Part(frame, f, face, self._hierarchical(frame, f)) for f in halves)))
        groups: dict[tuple[bool, ...], list[int]] = {}  # variables that always come together are one
        for variable in sorted(variables):
            groups.setdefault(tuple(variable in facet for facet in facets), []).append(variable)
        return self._prime([*map(frame.axis, groups.values())], [*zip(*groups, strict=True)])

    def _prime(self, axes: list[Array], membership: Sequence[Sequence[bool]]) -> Family:
        if len(membership) == len(axes) and all(sum(row) == len(axes) - 1 for row in membership):
            ordered = sorted(axes, key=len, reverse=True)
            if len(ordered[2]) == 2:
                lengths = range(2, len(ordered[1]) + 1)
                return self._by("cycles", Union(cycles.cycles(ordered, length) for length in lengths))
            if [*map(len, ordered[1:])] == [3, 3]:
                return self._by("embedding 3 x 3 x 5", cycles.three_by_three(ordered[::-1]))
        facets = tuple(tuple(place for place, inside in enumerate(row) if inside) for row in membership)
        part = TableModel("hierarchical", tuple(map(str, range(len(axes)))), tuple(map(len, axes)), facets)
        cells = numpy.ravel(sum(numpy.ix_(*axes)))
        halves = ([*cells.repeat(move.clip(0)), *cells.repeat((-move).clip(0))] for move in self.complete(part))
        return self._by("project-and-lift", listed(halves))
