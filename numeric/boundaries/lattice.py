"""Fermat's arithmetical triangle, cut off at a boundary."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from flint import fmpq

from finetti.numeric.arithmetic.on_arb import ArbArithmetic
from finetti.numeric.checker.conditions import Condition
from finetti.numeric.clock import Clock
from finetti.symbolic.boundaries.rule import Point, Rule, c, d
from finetti.symbolic.errors import BadInput

MAX_TRIALS = 100_000
_UNASKED_POINTS = 150_000  # that are visited in search of the end of a boundary
_UNASKED_TRIALS = 5_000


@dataclass(frozen=True)
class Row:
    """The numbers of paths that stop at this trial, and of those that go on."""

    trials: int
    stopped: dict[Point, int]
    running: dict[Point, int]


def tester(rule: Rule, deadline: float | None) -> Callable[[Point], bool]:
    if isinstance(rule, frozenset):
        return rule.__contains__
    condition = Condition(rule, ArbArithmetic(deadline))

    def stops(point: Point) -> bool:
        if (truth := condition.holds({c: fmpq(point[0]), d: fmpq(point[1])})) is None:
            raise BadInput(
                f"at {point[0]} successes and {point[1]} failures the condition has no value, or its sides cannot be "
                "told apart; settle that point in an earlier clause, or write the condition without roots and logs"
            )
        return truth

    return stops


def rows(stops: Callable[[Point], bool], clock: Clock, last: int | None, corner: Point | None = None) -> Iterator[Row]:
    """Until no path runs, or to the last trial; with None for that, as far as is cheap. No path passes `corner`."""
    running, visited = {(0, 0): 1}, 0
    for trials in range(1, (_UNASKED_TRIALS if last is None else last) + 1):
        reached: dict[Point, int] = {}
        for (successes, failures), paths in running.items():
            for point in ((successes, failures + 1), (successes + 1, failures)):
                if corner is None or (point[0] <= corner[0] and point[1] <= corner[1]):
                    reached[point] = reached.get(point, 0) + paths
        clock.tick()
        stopped = {point: paths for point, paths in reached.items() if stops(point)}
        running = {point: paths for point, paths in reached.items() if point not in stopped}
        yield Row(trials, stopped, running)
        visited += len(reached)
        if not running or (last is None and visited > _UNASKED_POINTS):
            return
