"""Decomposable models, whose tables are built one margin at a time."""

from dataclasses import dataclass
from typing import Any

from finetti.symbolic.tables.model import TableModel

Axes = frozenset[int]


@dataclass(frozen=True)
class Link:
    """A facet, and what it shares with all those before it."""

    facet: Axes
    separator: Axes


def links(model: TableModel) -> list[Link] | None:
    """The facets in an order with the running intersection property, if the model has one."""
    if model.kind != "hierarchical" or model.zeros or len(model.facets) > len(model.levels):
        return None
    facets = [*map(frozenset, model.facets)]
    found = []
    while facets[1:]:
        for facet in reversed(facets):  # so that the first facet tends to stay first
            others = [other for other in facets if other is not facet]
            shared = facet & frozenset().union(*others)
            if any(shared <= other for other in others):
                found.append(Link(facet, shared))
                facets = others
                break
        else:
            return None
    return [Link(facets[0], frozenset()), *reversed(found)]


def margin(table: Any, axes: Axes) -> Any:
    """The other axes are kept, with length 1."""
    return table.sum(tuple(axis for axis in range(table.ndim) if axis not in axes), keepdims=True)
