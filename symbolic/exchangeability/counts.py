"""A user's tables of counts and moves, checked against a model."""

from collections.abc import Iterable
from typing import Any

from finetti.symbolic.errors import BadInput
from finetti.symbolic.tables.model import TableModel
from finetti.symbolic.tables.models import is_integer_entry
from finetti.symbolic.tables.moves import Move


def whole_entries(model: TableModel, table: Any, name: str) -> tuple[int, ...]:
    """The flattened table, which is 0 at every structural zero."""
    try:
        entries = model.flattened(table)
    except BadInput as error:
        raise BadInput(str(error).replace("the table", name)) from None
    inside = set(model.places)
    for place, entry in enumerate(entries):
        if not is_integer_entry(entry):
            raise BadInput(f"entry {place + 1} of {name} is {entry!r}, which is not an integer")
        if entry and place not in inside:
            raise BadInput(f"entry {place + 1} of {name} is {entry}, but that cell is a structural zero")
    return tuple(map(int, entries))


def counts_of(model: TableModel, table: Any) -> tuple[int, ...]:
    counts = whole_entries(model, table, "the table")
    if min(counts) < 0:
        raise BadInput(f"entry {counts.index(min(counts)) + 1} of the table is {min(counts)}, which is not a count")
    return counts


def moves_of(model: TableModel, moves: Any) -> list[Move]:
    if not isinstance(moves, Iterable) or isinstance(moves, str):
        raise BadInput("the moves are a collection of tables of integers")
    checked = [whole_entries(model, move, f"move {number}") for number, move in enumerate(moves, 1)]
    for number, move in enumerate(checked, 1):
        if any(model.sufficient_statistics(move)):
            raise BadInput(
                f"move {number} changes the sufficient statistics of the model; "
                "leave it out, or check the order of its cells"
            )
    return checked


def nested(entries: Iterable[Any], levels: tuple[int, ...]) -> tuple[Any, ...]:
    """A flattened table as tuples within tuples."""
    parts = tuple(entries)
    for size in reversed(levels[1:]):
        parts = tuple(parts[start : start + size] for start in range(0, len(parts), size))
    return parts
