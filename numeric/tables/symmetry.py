"""The classes of a basis under the symmetries of its model that permute levels or variables."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, islice, permutations, product

import numpy
from flint import fmpz_mat

from finetti.numeric.tables.families import Array
from finetti.symbolic.errors import OutOfReach
from finetti.symbolic.tables.model import TableModel
from finetti.symbolic.tables.moves import MoveClass

_MOST_IMAGES = 3_000_000
_MOST_ORDERS = 5040


def _variable_orders(model: TableModel) -> Iterator[tuple[int, ...]]:
    """Every swap of two variables, and for up to seven variables every other order, that keeps the facets."""
    places, facets = range(len(model.levels)), {*map(frozenset, model.facets)}
    swaps = (tuple({a: b, b: a}.get(p, p) for p in places) for a, b in combinations(places, 2))
    for order in (*swaps, *islice(permutations(places), 1, _MOST_ORDERS)):
        moved = {frozenset(order[axis] for axis in facet) for facet in facets}
        if moved == facets and tuple(model.levels[axis] for axis in order) == model.levels:
            yield order


def _candidates(model: TableModel) -> Iterator[Array]:
    """Permutations of the cells. Each of them is a symmetry of a hierarchical model without structural zeros."""
    cells, shape = numpy.arange(model.size).reshape(model.levels), model.levels
    whole = model.kind == "hierarchical" and not model.zeros
    alike = ([axis for axis, other in enumerate(shape) if other == size] for size in {*shape})
    for axes in [[axis] for axis in range(len(shape))] + [group for group in alike if group[1:] and not whole]:
        levels = numpy.arange(shape[axes[0]])
        pairs = [(0, 1)] if whole or len(levels) > 40 else combinations(levels, 2)
        swaps = [numpy.where(levels == a, b, numpy.where(levels == b, a, levels)) for a, b in pairs if b < len(levels)]
        for order in (*swaps, numpy.roll(levels, 1), *[levels[::-1]] * (not whole)):
            yield cells[numpy.ix_(*(order if axis in axes else range(size) for axis, size in enumerate(shape)))].ravel()
    reached, kept = {tuple(range(len(shape)))}, []
    for turn in _variable_orders(model):
        if turn not in reached:
            kept.append(turn)
            yield cells.transpose(turn).ravel()
            while len(reached) <= _MOST_ORDERS and (
                more := {tuple(a[i] for i in b) for a, b in product(reached, kept)} - reached
            ):
                reached |= more


def _generators(model: TableModel) -> list[Array]:
    if model.kind == "hierarchical" and not model.zeros:
        return [*_candidates(model)]
    column = numpy.full(model.size, -1)
    column[[*model.places]] = range(len(model.places))
    rows, kept = numpy.array(model.rows, object), []
    for order in _candidates(model):
        moved = column[order[[*model.places]]]
        if moved.min() >= 0 and fmpz_mat([*rows.tolist(), *rows[:, moved].tolist()]).rank() == model.rank:
            kept.append(order)
    return kept


def _keys(moves: Array) -> list[object]:
    """The same for a move and its opposite."""
    first = moves[numpy.arange(len(moves)), (moves != 0).argmax(1)]
    signed = numpy.where(first[:, None] < 0, -moves, moves)
    return [tuple(move) if moves.dtype == object else move.tobytes() for move in signed]


def classes(model: TableModel, moves: Array) -> tuple[MoveClass, ...]:
    generators, keys = _generators(model), _keys(moves)
    class_of: dict[object, int] = {}
    for place, key in enumerate(keys):
        front = moves[place : place + (key not in class_of)]
        class_of.setdefault(key, place)
        while len(front) and generators:
            images = numpy.concatenate([front[:, order] for order in generators])
            fresh = {image: row for row, image in enumerate(_keys(images)) if image not in class_of}
            class_of |= dict.fromkeys(fresh, place)
            if len(class_of) > _MOST_IMAGES:
                raise OutOfReach(
                    f"the classes of this basis have more than {_MOST_IMAGES:,} moves; "
                    "loop over the basis, or draw from it"
                )
            front = images[[*fresh.values()]]
    sizes = Counter(class_of[key] for key in keys)
    found = (MoveClass(tuple(moves[place].tolist()), count) for place, count in sizes.items())
    return tuple(sorted(found, key=lambda group: group.degree))
