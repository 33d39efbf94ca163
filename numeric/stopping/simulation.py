"""The game played out, trial by trial."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from finetti.numeric.compiler.evaluator import Evaluation, Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.draws import binomial_tail, judged
from finetti.numeric.replicates import in_short_blocks
from finetti.numeric.runs import seed_number
from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.result import Counterexample, Measured
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput
from finetti.symbolic.shown import Shown

_BATCH = 1 << 18  # games that are played side by side
_TRIALS = 1 << 24  # in a batch, about, at most


@dataclass(frozen=True)
class Strategy:
    """Success `number`, counted from now, is accepted from the moment `cutoffs[number]` on.

    A player who knows that n trials are to come accepts it from the number `firsts[n]` on instead.
    """

    cutoffs: Sequence[float] = ()
    firsts: Any = None

    def accepts(self, number: int, moments: Any, totals: Any) -> Any:
        return moments >= self.cutoffs[number] if self.firsts is None else number >= self.firsts[totals]


@dataclass(frozen=True, repr=False)
class Simulation(Shown):
    """`seed` is None if a generator was given."""

    wins: int
    runs: int
    seed: int | None

    @property
    def estimate(self) -> float:
        return self.wins / self.runs

    @property
    def standard_error(self) -> float:
        return math.sqrt(self.estimate * (1 - self.estimate) / self.runs)

    def __repr__(self) -> str:
        places = 1 - math.floor(math.log10(self.standard_error or 1 / self.runs))
        return f"{self.estimate:.{places}f} ± {self.standard_error:.{places}f}"

    def agrees_with(self, chance: Any, name: str = "chance") -> Measured:
        """`simulated` if this share of wins is no surprise at that chance, which the claim calls `name`."""
        written = chance.text if isinstance(chance, Evaluation) else str(chance)
        stated = claim(f"{name} = {written}")
        if not 0 <= (expected := float(Evaluator(stated.rhs, (), Settings(17, 60, "auto"))())) <= 1:
            raise BadInput(f"a chance is a number from 0 to 1, and {written} is not")
        p_value = min(1.0, 2 * binomial_tail(self.wins, self.runs, expected))
        seed = "" if self.seed is None else f", seed {self.seed}"
        method = f"{self!r} in {self.runs} games{seed}"
        return judged(stated, p_value, method, Counterexample((), f"about {self!r}", written))


def simulate(
    masses: Sequence[float],
    chances: Sequence[float],
    strategy: Strategy | None,
    runs: int,
    seed: Any,
    tick: Callable[[], None],
    executor: Executor | None,
) -> Simulation:
    """A strategy wins if the first success that it accepts is the last. None bets that no success is to come."""
    import numpy

    runs, law = counted(runs, "runs", 1), numpy.array(masses) / sum(masses)
    trials = round(math.fsum(law * numpy.arange(len(law))))
    most = min(_BATCH, 1 + _TRIALS // (1 + trials))
    wins = in_short_blocks(_won, runs, most, seed, law, chances, strategy, executor=executor, tick=tick)
    return Simulation(int(wins.sum()), runs, seed_number(seed))


def _won(random: Any, size: int, law: Any, chances: Sequence[float], strategy: Strategy | None) -> Any:
    import numpy

    totals = numpy.sort(random.choice(len(law), size, p=law))
    left = numpy.ones(size)  # the time left after the latest trial
    stopped, winning = numpy.full(size, strategy is None), numpy.full(size, strategy is None)
    for number in range(1, totals[-1] + 1):
        first = int(numpy.searchsorted(totals, number))
        left[first:] *= random.random(size - first) ** (1 / (totals[first:] - number + 1))
        games = first + (random.random(size - first) < chances[number]).nonzero()[0]
        accepted = strategy is not None and strategy.accepts(number, 1 - left[games], totals[games])
        winning[games] = accepted & ~stopped[games]
        stopped[games] |= winning[games]
    return winning.sum(keepdims=True)
