"""The game played out, trial by trial."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from finetti.numeric.compiler.evaluator import Evaluation, Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.numeric.draws import binomial_tail, generator, judged
from finetti.symbolic.claims.claim import claim
from finetti.symbolic.claims.result import Counterexample, Measured
from finetti.symbolic.errors import BadInput
from finetti.symbolic.shown import Shown

_BATCH = 1 << 18

# Whether a success is accepted, from its number counted from now, its moments and the numbers of trials in all.
Accepts = Callable[[int, Any, Any], Any]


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
    accepts: Accepts | None,
    runs: int,
    seed: Any,
    tick: Callable[[], None],
) -> Simulation:
    """A strategy wins if the first success that it accepts is the last. None bets that no success is to come."""
    import numpy

    if not hasattr(runs, "__index__") or runs < 1:
        raise BadInput(f"runs is a whole number from 1 up, not {runs!r}")
    random = generator(seed)
    wins = 0
    for done in range(0, runs, _BATCH):
        size = min(_BATCH, runs - done)
        totals = numpy.sort(random.choice(len(masses), size, p=numpy.array(masses) / sum(masses)))
        left = numpy.ones(size)  # the time left after the latest trial
        stopped, winning = numpy.full(size, accepts is None), numpy.full(size, accepts is None)
        for number in range(1, totals[-1] + 1):
            tick()
            first = int(numpy.searchsorted(totals, number))
            left[first:] *= random.random(size - first) ** (1 / (totals[first:] - number + 1))
            games = first + (random.random(size - first) < chances[number]).nonzero()[0]
            winning[games] = accepts is not None and ~stopped[games] & accepts(number, 1 - left[games], totals[games])
            stopped[games] |= winning[games]
        wins += int(winning.sum())
    return Simulation(wins, int(runs), None if isinstance(seed, numpy.random.Generator) else int(seed))
