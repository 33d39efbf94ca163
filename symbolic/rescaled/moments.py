"""Moments of the urn, whose predictive means move by x -> keep*x + refill + jump*[the colour was drawn].

The arithmetic is that of the numbers passed in, so the same code runs on rationals, rational functions and balls.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import comb, prod
from typing import Any, NamedTuple

from finetti.symbolic.rescaled.triangular import Powers, Row, closure


class Move(NamedTuple):
    keep: Any
    refill: Sequence[Any]
    jump: Any


def moves(alpha: Any, beta: Any, b: Any, total: Any, some: Sequence[Any]) -> Iterator[Move]:
    """Of the first draw, the second and so on, for colours with `some` of the `b` fixed balls."""
    while True:
        before, total = total, beta * total + (1 - beta) * b + alpha
        yield Move(beta * before / total, [(1 - beta) * weight / total for weight in some], alpha / total)


def raised(base: Any, power: int) -> Any:
    """0^0 is 1, which SymPy's rational functions refuse."""
    return base**power if power else base * 0 + 1


def _binomial(slope: Any, level: Any, power: int) -> list[Any]:
    return [comb(power, j) * raised(slope, j) * raised(level, power - j) for j in range(power + 1)]


def predictive_row(powers: Powers, move: Move) -> Row:
    """The mean of a monomial after one draw. The degree does not rise, since the chances add up to 1."""
    missed, gained = [], []
    for power, refill in zip(powers, move.refill, strict=True):
        missed.append(_binomial(move.keep, refill, power))
        drawn = _binomial(move.keep, refill + move.jump, power)
        gained.append([0, *(drawn[j] - missed[-1][j] for j in range(power))])
    row = {}
    for lower in product(*(range(power + 1) for power in powers)):
        plain = [missed[i][j] for i, j in enumerate(lower)]
        changes = (prod(plain[:i] + plain[i + 1 :], start=gained[i][j]) for i, j in enumerate(lower) if j)
        row[lower] = sum(changes, prod(plain, start=raised(move.jump, 0)))
    return row


def count_row(powers: Powers, move: Move) -> Row:
    """The same for x^i O^j up to the second degree, where O counts the draws of the colour."""
    keep, (refill,), jump = move
    one = raised(jump, 0)
    if not powers[1]:
        return {(*lower, 0): size for lower, size in predictive_row(powers[:1], move).items()}
    if powers[0]:
        return {(1, 1): keep + jump, (0, 1): refill, (2, 0): keep, (1, 0): refill + jump}
    return {powers: one, (1, 0): one} | ({(1, 1): 2 * one} if powers[1] == 2 else {})


@dataclass(frozen=True)
class Moment:
    """The mean of the monomial with these powers, in quantities that start at `start`."""

    row: Callable[[Powers, Move], Row]
    powers: Powers
    start: Sequence[Any]

    def rows(self, move: Move) -> dict[Powers, Row]:
        return closure(lambda powers: self.row(powers, move), {self.powers: 1})

    def first(self, powers: Powers) -> Any:
        return prod(raised(value, power) for value, power in zip(self.start, powers, strict=True))

    def after(self, steps: Iterator[Move], n: int, tick: Callable[[], None] = lambda: None) -> Any:
        values: dict[Powers, Any] = {self.powers: self.first(self.powers)}
        for done, move in zip(range(n), steps, strict=False):
            tick()
            if not done:
                values = {powers: self.first(powers) for powers in self.rows(move)}
            values = {
                powers: sum(size * values[lower] for lower, size in self.row(powers, move).items()) for powers in values
            }
        return values[self.powers]
