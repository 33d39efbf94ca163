"""Where a score turns from positive to negative."""

from collections.abc import Callable

from finetti.numeric.arithmetic.values import Ball, Exact, two_to
from finetti.numeric.roots import Probe, narrowed
from finetti.symbolic.errors import OutOfReach

Score = Callable[[Exact], Ball]
Start = tuple[Exact, Exact]  # a guess at a root, and the first step from it


def root_between(score: Score, left: Probe, right: Probe, bits: int) -> Exact:
    low, high = narrowed(lambda x: score(x).mid(), left, right, two_to(-bits))
    return (low + high) / 2


def root_near(score: Score, guess: Exact, step: Exact, bits: int) -> Exact:
    """The only root of a score that is positive to its left."""
    here = guess, score(guess).mid()
    step = step if here[1] > 0 else -step
    for _ in range(100):
        there = here[0] + step, score(here[0] + step).mid()
        if not there[1].is_finite():
            break
        if (there[1] > 0) != (here[1] > 0):
            return root_between(score, *((here, there) if step > 0 else (there, here)), bits)
        here, step = there, 4 * step
    raise OutOfReach("the likelihood has no maximum that can be bracketed")
