"""The choice of arithmetic for each completion."""

from finetti.numeric.markov.lattice import Integers, narrowed
from finetti.numeric.markov.limits import Limits
from finetti.numeric.markov.plain import PlainCompletion
from finetti.numeric.markov.problem import Problem


class Completer:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits

    def __call__(self, problem: Problem) -> Integers:
        return narrowed(PlainCompletion(problem, self.limits).run())
