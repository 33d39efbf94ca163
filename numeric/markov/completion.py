"""The choice of arithmetic for each completion. It rests on counted work, never on the clock, so runs repeat."""

import numpy as np

from finetti.numeric.markov.lattice import Integers, narrowed
from finetti.numeric.markov.limits import Limits
from finetti.numeric.markov.plain import PlainCompletion, TooLong
from finetti.numeric.markov.problem import Problem

ALLOWANCE = 10**6  # the work done in plain Python before Numba is loaded, which takes about as long
WIDTHS = (np.int32, np.int64)


class Completer:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.allowance = ALLOWANCE

    def __call__(self, problem: Problem) -> Integers:
        return narrowed(self._complete(problem))

    def _complete(self, problem: Problem) -> Integers:
        if 2 * len(problem.vectors) ** 2 < self.allowance:  # the least it can cost
            plain = PlainCompletion(problem, self.limits, self.allowance)
            try:
                return plain.run()
            except TooLong:
                pass
            finally:
                self.allowance -= plain.work
        self.allowance = 0
        from finetti.numeric.markov import compiled

        for dtype in WIDTHS:
            if (moves := compiled.complete(problem, self.limits, dtype)) is not None:
                return moves
        return PlainCompletion(problem, self.limits).run()
