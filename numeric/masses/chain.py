"""Paths of the Mittag-Leffler Markov chain."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from finetti.numeric.draws import generator
from finetti.numeric.masses.arguments import Frozen, concentration, exponentiated, number, stable_index, whole
from finetti.numeric.masses.stable import sample_mittag_leffler
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.masses.chain import ChainFormulas, ConditionedFormulas
from finetti.symbolic.shown import Line, Shown

if TYPE_CHECKING:
    from finetti.numeric.masses.variates import Floats

_MOST_POINTS = 20_000  # the work grows as the square of the count


@dataclass(frozen=True, eq=False, repr=False)
class ChainPaths(Frozen, Shown):
    """Independent paths, one a row. Column r of `diversities` is Z_r, and column r - 1 of `ratios` is B_r."""

    alpha: float
    log_ratios: "Floats"
    log_last: "Floats"

    def __repr__(self) -> str:
        size, steps = self.log_ratios.shape
        return f"ChainPaths(size={size}, steps={steps})"

    def _shown(self) -> list[Line]:
        return ["Paths of a Mittag-Leffler chain: {} drawn, to step {}".format(*self.log_ratios.shape)]

    @property
    def log_diversities(self) -> "Floats":
        import numpy

        return numpy.cumsum(numpy.column_stack([self.log_last, self.log_ratios[:, ::-1]]), axis=1)[:, ::-1]

    @property
    def diversities(self) -> "Floats":
        return exponentiated(self.log_diversities, "use log_diversities")

    @property
    def totals(self) -> "Floats":
        """T_r = Z_r^(-1/alpha)."""
        return exponentiated(-self.log_diversities / self.alpha, "use log_diversities")

    @property
    def ratios(self) -> "Floats":
        return exponentiated(self.log_ratios, "use log_ratios")


class MittagLefflerChain(ChainFormulas):
    """The chain Z_0 < Z_1 < ... in which Z_r is ML(alpha, theta + r). A parameter is a number or a formula.

    >>> MittagLefflerChain("1/2", 1).sample(1000, steps=3).diversities.shape
    (1000, 4)
    """

    def given(self, count: Any, tilt: Any = "lambda") -> "ConditionedChain":
        """The chain given that a Poisson process of rate T_0 has `count` points by the time `tilt`."""
        if (theta := self._parameter("theta")) != 0:
            raise BadInput(f"only the chain with theta = 0 is conditioned on a count, and theta is {theta}")
        return ConditionedChain(self._parameter("alpha"), count, tilt, self.domain)

    def sample(self, size: int = 1, *, steps: int, seed: Any = 0) -> ChainPaths:
        """Drawn backwards, since the last state is independent of the ratios."""
        import numpy

        from finetti.numeric.masses.variates import log_beta

        alpha = stable_index(self._parameter("alpha"))
        theta = concentration(self._parameter("theta"), alpha)
        random, shape = generator(seed), (whole("size", size), whole("steps", steps, 0))
        first = numpy.array([float((theta + step) / alpha + 1) for step in range(steps)])
        ratios, _ = log_beta(random, first, float(1 / alpha - 1), shape)
        return ChainPaths(
            float(alpha), ratios, sample_mittag_leffler(alpha, theta + steps, size, seed=random, log=True)
        )


class ConditionedChain(ConditionedFormulas):
    """What `MittagLefflerChain.given` returns."""

    def sample(self, size: int = 1, *, steps: int, seed: Any = 0) -> ChainPaths:
        from finetti.numeric.masses.conditioning import conditioned

        alpha = stable_index(self._parameter("alpha"))
        count, tilt = (number(name, self._parameter(name)) for name in ("count", "tilt"))
        if count.denominator != 1 or count < 0 or tilt <= 0:
            raise BadInput(f"{self} needs a whole count from 0 up and a positive tilt")
        if count > _MOST_POINTS:
            raise OutOfReach(f"the sampler takes a count up to {_MOST_POINTS}")
        shape = whole("size", size), whole("steps", steps, 0)
        ratios, total = conditioned(generator(seed), alpha, int(count), float(tilt) ** float(alpha), *shape)
        return ChainPaths(float(alpha), ratios, -float(alpha) * total)
