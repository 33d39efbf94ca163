"""The winning chances of single actions, as balls: sums over the posterior that run along the trials once."""

from collections.abc import Callable, Iterator, Sequence
from operator import mul

from flint import arb, fmpq

from finetti.numeric.arithmetic.values import Ball, Imprecise, Value, is_exact
from finetti.numeric.stopping.sequences import Posterior, up_to


def successes(chances: Sequence[Value], number: Callable[[int], Value] = arb) -> Iterator[tuple[Value, Value]]:
    """s_0 and s_1 of the first 0, 1, 2, ... of these trials."""
    none, one = number(1), number(0)
    yield none, one
    for p in chances:
        none, one = none * (1 - p), one * (1 - p) + none * p
        yield none, one


def mixed(masses: Sequence[Ball], chances: Sequence[Value]) -> tuple[Ball, Ball, Ball]:
    """The means of s_0 and s_1, and the last s_0."""
    mean_none = mean_one = last = arb(0)
    for mass, (last, one) in zip(masses, successes(chances), strict=True):
        mean_none, mean_one = mean_none + mass * last, mean_one + mass * one
    return mean_none, mean_one, last


def bygone(posterior: Posterior) -> Ball:
    mean, _, last = mixed(posterior.masses, posterior.chances[1:])
    return mean + up_to(posterior.tail * (mean + last))  # s_0 only falls


def next_success(posterior: Posterior) -> Ball:
    return mixed(posterior.masses, posterior.chances[1:])[1] + up_to(posterior.tail)


def lead_of_bygone(chances: Sequence[Value]) -> Value:
    """s_0 - s_1 of these trials, exactly if they are exact."""
    *_, (none, one) = successes(chances, fmpq)
    return none - one


def is_sure(p: Value) -> bool:
    if not is_exact(p) and not p < 1 and not p == 1:
        raise Imprecise("a chance of success cannot be told from 1")
    return bool(p == 1)


def odds_rule(chances: Sequence[Value]) -> Iterator[tuple[int, Ball]]:
    """For 1, 2, ... trials: the first at which to accept a success, and the chance that this wins.

    Bruss, Sum the odds to one and stop (2000). `none` and `odds` are those of the trials after `first`.
    """
    first, none, odds = 1, arb(1), arb(0)
    for total in range(1, len(chances)):
        if total == 1 or is_sure(p := chances[total]):
            first, none, odds = total, arb(1), arb(0)
        else:
            none, odds = none * (1 - p), odds + p / (1 - p)
        while odds > 1:
            first += 1
            none, odds = none / (1 - chances[first]), odds - chances[first] / (1 - chances[first])
        doubt = arb(0) if odds < 1 else up_to(odds - 1)  # a later start gains at most the excess of the odds
        yield first, none * (chances[first] + (1 - chances[first]) * odds) + doubt


def informed(posterior: Posterior) -> Ball:
    """The chance of a gambler who is told how many trials are to come."""
    wins = (chance for _, chance in odds_rule(posterior.chances))
    return sum(map(mul, posterior.masses[1:], wins), up_to(posterior.tail))
