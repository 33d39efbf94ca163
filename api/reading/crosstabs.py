"""A table of counts with the names of its variables and levels."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from string import ascii_uppercase
from typing import Literal

from finetti.reading.sheets import listed
from finetti.symbolic.errors import BadInput
from finetti.symbolic.tables.model import MAX_CELLS

Layout = Literal["grid", "columns"]
Place = tuple[int, ...]


@dataclass(frozen=True)
class Choices:
    """What the user says of the data. None leaves a question to the reader, which asks where it cannot tell."""

    layout: Layout | None = None
    column: str | int | None = None
    variables: tuple[str | int, ...] = ()
    header: bool | None = None
    row_labels: bool | None = None
    totals: bool | None = None


@dataclass(frozen=True)
class Crosstab:
    """A cell that is not in `counts` holds 0. `gaps` has the refusal for each empty cell, should the model need it."""

    variables: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]
    counts: Mapping[Place, int]
    description: str
    is_labelled: bool = True
    gaps: Mapping[Place, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        within_limit(self.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.labels))

    def flat(self) -> tuple[int, ...]:
        return tuple(self.counts.get(place, 0) for place in itertools.product(*map(range, self.shape)))

    def transposed(self, variables: Sequence[str]) -> "Crosstab":
        order = [*map(self.variables.index, variables)]
        return replace(
            self,
            variables=tuple(variables),
            labels=tuple(self.labels[axis] for axis in order),
            counts={tuple(place[axis] for axis in order): count for place, count in self.counts.items()},
            gaps={tuple(place[axis] for axis in order): gap for place, gap in self.gaps.items()},
        )

    def matched(self) -> "Crosstab":
        """With the same levels in the same order for every variable. One may lack a level that was never seen."""
        if not self.is_labelled:
            return self
        keys = [[*labels] for labels in self.labels]
        if all(len({*map(str.casefold, labels)}) == len(labels) for labels in keys):
            keys = [[*map(str.casefold, labels)] for labels in keys]
        fullest = max(range(len(keys)), key=lambda axis: len(keys[axis]))
        places = {key: place for place, key in enumerate(keys[fullest])}
        for axis, own in enumerate(keys):
            if strays := [label for key, label in zip(own, self.labels[axis], strict=True) if key not in places]:
                raise BadInput(
                    f"this model matches levels by label, and {strays[0]!r} of {self.variables[axis]} is not among "
                    f"those of {self.variables[fullest]} ({listed(self.labels[fullest])}); label them alike"
                )

        def moved(place: Place) -> Place:
            return tuple(places[own[level]] for own, level in zip(keys, place, strict=True))

        return replace(
            self,
            labels=(self.labels[fullest],) * len(keys),
            counts={moved(place): count for place, count in self.counts.items()},
            gaps={moved(place): gap for place, gap in self.gaps.items()},
            notes=self.notes + ("The levels were matched by label.",) * any(own != keys[0] for own in keys),
        )


def within_limit(shape: Sequence[int]) -> None:
    if prod(shape) > MAX_CELLS or len(shape) > len(ascii_uppercase):
        raise BadInput(
            f"the table would have {listed(shape, ' x ')} cells, "
            f"and the limit is {MAX_CELLS:,} cells of {len(ascii_uppercase)} variables"
        )


def numbered(size: int) -> tuple[str, ...]:
    return tuple(map(str, range(1, size + 1)))
