"""The tables that share the sufficient statistics of a given one. NumPy is imported only once a fiber is made."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, get_args

from finetti.numeric.clock import Clock
from finetti.numeric.draws import generator
from finetti.numeric.fibers.limits import TooLarge
from finetti.numeric.fibers.result import FiberLaw
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.shown import Shown
from finetti.symbolic.tables.model import TableModel

if TYPE_CHECKING:
    from finetti.numeric.fibers.network import Network

MAX_ENTRIES = 50_000_000  # of the tables that are returned at once


class Fiber(Shown):
    """Tables come as an integer array whose first axis runs over them. Cells outside the model keep their counts."""

    def __init__(self, model: TableModel, counts: tuple[int, ...], timeout: float) -> None:
        import numpy

        from finetti.numeric.fibers.fitting import fitted

        self.model, self._timeout = model, timeout
        self._fit = fitted(model, numpy.array(counts, numpy.int64), Clock(timeout))

    def __repr__(self) -> str:
        return f"<a fiber of {str(self.model)[1:-1]}>"

    @cached_property
    def _network(self) -> "Network | None":
        from finetti.numeric.fibers.network import Network

        try:
            return Network(self._fit, Clock(self._timeout))
        except TooLarge:
            return None

    def _counted(self) -> "Network":
        if self._network is None:
            raise OutOfReach("the fiber is too large to be counted; tables can still be drawn from it")
        return self._network

    @property
    def size(self) -> int:
        return self._counted().size

    def tables(self) -> Any:
        if self.size * self.model.size > MAX_ENTRIES:
            raise OutOfReach(f"{self.size:,} tables are too many to be listed; draw some")
        return self._fit.whole(self._counted().tables())

    def probabilities(self) -> list[Any]:
        """Of each of `tables` under the hypergeometric law, as exact fractions."""
        from fractions import Fraction
        from math import perm, prod

        tables = self.tables().reshape(self.size, -1)
        tops = tables.max(0)
        if self.size * (tops - tables.min(0)).sum(dtype=float) > MAX_ENTRIES / 50:
            raise OutOfReach("the fractions are too many and too long; draw tables instead")
        weights = [prod(map(perm, tops.tolist(), gaps)) for gaps in (tops - tables).tolist()]
        total = sum(weights)
        return [Fraction(weight, total) for weight in weights]

    def draw(self, count: int, seed: Any = 0, law: FiberLaw = "hypergeometric") -> Any:
        """Independent tables. Where that is out of reach, `walk` gives dependent ones."""
        import numpy

        from finetti.numeric.fibers.junction import links
        from finetti.numeric.fibers.terms import LAWS

        random, clock = self._prepared(count, seed, law)
        if self._network is not None and self._network.can_draw:
            return self._fit.whole(self._network.draws(LAWS[law], random, count, clock))
        if law == "uniform" or (chain := links(self.model)) is None:
            raise OutOfReach("the fiber is too large for independent draws; use walk, which gives dependent ones")
        from finetti.numeric.fibers.sampling import independent

        return self._fit.whole(numpy.concatenate([*independent(self._fit, chain, random, count, clock)]))

    def walk(self, count: int, seed: Any = 0, law: FiberLaw = "hypergeometric", spacing: int = 1) -> Any:
        """The Metropolis chain on the Markov basis from the given table, after every `spacing` steps."""
        import numpy

        from finetti.numeric.fibers.sampling import Chain, Walk

        random, clock = self._prepared(count, seed, law)
        spacing = counted(spacing, "the spacing", 1)
        if not self._fit.df:
            return self.tables().repeat(count, 0)
        chain = Chain(self._fit.table.copy(), random)
        blocks = Walk(self._fit, law == "uniform", clock).tables(chain, int(count), spacing, clock)
        return self._fit.whole(numpy.concatenate([*blocks]))

    def _prepared(self, count: int, seed: Any, law: FiberLaw) -> tuple[Any, Clock]:
        if law not in get_args(FiberLaw):
            raise BadInput(f"the law is hypergeometric or uniform, not {law!r}")
        counted(count, "the number of tables", 1, MAX_ENTRIES // self.model.size)
        return generator(seed), Clock(self._timeout)
