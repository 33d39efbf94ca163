"""Drawn mass partitions, and the operators on them."""

from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from finetti.numeric.draws import generator
from finetti.numeric.masses.arguments import Frozen, number, whole
from finetti.symbolic.errors import BadInput
from finetti.symbolic.shown import Line, Shown

if TYPE_CHECKING:
    from finetti.numeric.masses.variates import Floats

STICKS = 20


@dataclass(frozen=True, eq=False, repr=False)
class Masses(Frozen, Shown):
    """Independent mass partitions, one a row: the first masses in size-biased order, and the mass left over.

    An operator acts on the first mass, which is the size-biased pick, and so uses up one stick. Nothing is truncated:
    what it lists are the first masses of the exact result. `operations` counts the operators applied so far.
    """

    log_sticks: "Floats"
    log_rest: "Floats"
    operations: int = 0

    def __repr__(self) -> str:
        size, sticks = self.log_sticks.shape
        return f"Masses(size={size}, sticks={sticks}, rest up to {self.rest.max():.3g})"

    def _shown(self) -> list[Line]:
        title = "Mass partitions: {} drawn, with {} sticks each".format(*self.log_sticks.shape)
        return [title, f"the rest of each is at most {self.rest.max():.3g}"]

    @property
    def sticks(self) -> "Floats":
        import numpy

        return numpy.exp(self.log_sticks)

    @property
    def rest(self) -> "Floats":
        """The total of the masses that are not listed."""
        import numpy

        return numpy.exp(self.log_rest)

    @property
    def pick(self) -> "Floats":
        """The size-biased pick of each partition."""
        import numpy

        return numpy.exp(self.log_sticks[:, 0])

    def largest(self, count: int = 1) -> "Floats":
        """The largest masses in falling order. It refuses if the rest may hide a larger one."""
        from finetti.numeric.masses.ranking import largest

        return largest(self.log_sticks, self.log_rest, whole("count", count))

    def deleted(self) -> "Masses":
        """Size-biased deletion: the pick is taken out, and the other masses are scaled to add up to 1."""
        from finetti.numeric.masses import orders

        others = self.log_sticks[:, 1:], self.log_rest
        if (orders.total(*others) == -float("inf")).any():
            raise BadInput("a partition has only one mass, so nothing is left when that is deleted")
        self._spare(1)
        return Masses(*orders.normalized(*others), self.operations + 1)

    def fragmented(self, alpha: Any, *, sticks: int | None = None, seed: Any = 0) -> "Masses":
        """Single-block fragmentation: the pick is shattered by an independent PD(alpha, 1 - alpha) partition.

        It lists one stick fewer than before. Where nothing is left over it can list any number, by default 20 more.
        """
        from finetti.numeric.masses import orders

        if not 0 <= (discount := number("alpha", alpha)) < 1:
            raise BadInput(f"fragmentation needs 0 <= alpha < 1, and alpha is {alpha}")
        size, listed = self.log_sticks.shape
        usual = listed + STICKS if self._complete() else max(listed - 1, 1)
        self._spare(count := whole("sticks", usual if sticks is None else sticks))
        random = self._generator(seed)
        pieces = orders.broken(random, discount, Fraction(1) - discount, size, count)
        parts = (self.log_sticks[:, 1:], self.log_rest), orders.scaled(pieces, self.log_sticks[:, 0])
        return Masses(*orders.merged(random, *parts, count), self.operations + 1)

    def _complete(self) -> bool:
        return bool((self.log_rest == -float("inf")).all())

    def _spare(self, sticks: int) -> None:
        if sticks >= (listed := self.log_sticks.shape[1]) and not self._complete():
            raise BadInput(f"this takes {sticks + 1} sticks, and the partitions list {listed}; draw them with more")

    def _generator(self, seed: Any) -> Any:
        """A number seeds a stream for each operation, or the same seed would tie the pieces to the masses."""
        import numpy

        if (random := generator(seed)) is seed:
            return random
        return numpy.random.default_rng(numpy.random.SeedSequence(int(seed), spawn_key=(self.operations,)))
