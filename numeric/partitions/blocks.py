"""The laws of K_n and of the number of new blocks, to a number of digits."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import Ball
from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import MAX_DIGITS, Settings
from finetti.numeric.compiler.printer import literal
from finetti.numeric.isolation import last_within
from finetti.numeric.partitions import chances
from finetti.numeric.partitions.law import Law, converged
from finetti.numeric.partitions.rows import has_short_recurrence
from finetti.symbolic.errors import NearZero, OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.partitions.gibbs import Conditioned, Gibbs
from finetti.symbolic.partitions.laws import Laws
from finetti.symbolic.partitions.sizes import Sizes

_SLOW_ROW = 1500  # from here on, one entry by its formula costs less than the whole row again
_MORE_DIGITS = 30


@dataclass(frozen=True)
class _Source:
    """A law twice over: all its chances as balls, which is fast, and each as a formula, which may be exact."""

    balls: Callable[[Arithmetic], Sequence[Ball]]
    chance: Callable[[int], Formula]
    first: int
    size: int
    settings: Settings

    def law(self, by_formula: bool = False) -> Law:
        def one(value: int) -> str:
            return Evaluator(self.chance(value), (), self.settings).detailed().text

        def work() -> list[Law]:
            return [converged(self.balls, self.first, self.size, self.settings, one if by_formula else None)]

        return replace(last_within(self.settings.timeout, work), _settle=self.quantile)

    def quantile(self, level: Fraction) -> int:
        """More digits settle a near tie, and the formulas an exact one."""

        def work() -> list[int]:
            finer = replace(self.settings, digits=min(self.settings.digits + _MORE_DIGITS, MAX_DIGITS))
            law = converged(self.balls, self.first, self.size, finer)
            values = law.candidates(level)
            return [values[bisect_left(values[:-1], True, key=partial(self._reaches, law, level))]]

        return last_within(self.settings.timeout, work)

    def _reaches(self, law: Law, level: Fraction, value: int) -> bool:
        """Whether the chances up to this value add up to the level. The shorter of the two sums is taken."""
        below, above = range(self.first, value + 1), range(value + 1, self.first + len(law))
        if len(below) <= len(above):
            excess = nodes.plus(*map(self.chance, below), nodes.number(-level))
        else:
            excess = nodes.plus(nodes.number(1 - level), *(nodes.minus(self.chance(other)) for other in above))
        try:
            return bool(Evaluator(excess, (), replace(self.settings, digits=5))() >= 0)
        except NearZero as error:
            raise OutOfReach(
                f"the chances up to {value} are within {error.bound} of that level, and no exact sum was found; "
                "take a level a little above or below it"
            ) from None


def block_law(laws: Laws, n: int, settings: Settings) -> Law:
    slow = n >= _SLOW_ROW and isinstance(laws, Gibbs) and not has_short_recurrence(literal(laws.discount), n)
    source = _Source(partial(chances.prior, laws=laws, n=n), partial(laws.blocks, n), 1, n, settings)
    return source.law(by_formula=slow and not isinstance(laws, Conditioned))


def new_law(laws: Laws, sizes: Sizes, further: int, settings: Settings) -> Law:
    balls = partial(chances.posterior, laws=laws, sizes=sizes, further=further)
    return _Source(balls, partial(laws.new, sizes, further), 0, sum(sizes) * (further + 1), settings).law()


def gibbs_new_law(laws: Gibbs, n: int, k: int, further: int, settings: Settings) -> Law:
    balls = partial(chances.gibbs_posterior, laws=laws, n=n, blocks=k, further=further)
    return _Source(balls, partial(laws.new_after, n, k, further), 0, n * (further + 1), settings).law()
