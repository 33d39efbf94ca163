"""Where the trials end up for a given chance of success. All of it rests on the strong law of large numbers."""

import itertools
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import lru_cache

import sympy
from flint import arb

from finetti.numeric.arithmetic.values import ZERO, Value
from finetti.numeric.boundaries.weights import Weights
from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.boundaries.rule import Point, c, d, p
from finetti.symbolic.boundaries.shape import Shape, Side
from finetti.symbolic.errors import EvaluationError
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula

ANY = frozenset((-1, 0, 1))
_SETTINGS = Settings(40, 5.0, "auto")


@lru_cache(maxsize=4096)
def _approximate(constant: Formula) -> Formula | None:
    if constant.is_Rational:
        return constant
    try:
        return sympy.Rational(Evaluator(as_formula(constant), (), _SETTINGS).detailed().text)
    except EvaluationError:
        return None


def signs(constant: Formula) -> Set[int]:
    return ANY if (value := _approximate(constant)) is None else {int(sympy.sign(value))}


def far_signs(side: Side, chance: Formula) -> Set[int]:
    if side.lead is None:
        return ANY
    found = signs(side.lead.subs(p, chance))
    return ANY if found == {0} and side.form != 0 else found


def _at(side: Side, successes: Formula, failures: Formula) -> Formula:
    return side.form.xreplace({c: sympy.S(successes), d: sympy.S(failures)}).expand()


def levels(sides: list[Side], up: int, down: int) -> list[int] | None:
    """If the sides depend on up*c - down*d alone, its values next to all those at which a sign changes."""
    found: set[int] = set()
    for side in sides:
        if not side.slopes or signs(side.slopes[0] * down + side.slopes[1] * up) != {0}:
            return None
        if side.form.free_symbols:
            if (level := _approximate(-_at(side, 0, 0) * up / side.slopes[0])) is None or abs(level) > 10**30:
                return None
            found |= {int(level) + step for step in (-2, -1, 0, 1, 2)}
    return sorted(found)


def level_signs(side: Side, level: int, up: int) -> Set[int]:
    return signs(_at(side, sympy.Rational(level, up), 0))


def surely_stops(shape: Shape, chance: Formula) -> bool:
    """Whether there is an argument that the condition comes to hold, with probability 1."""
    if shape.stops(lambda side: far_signs(side, chance)) or any(_is_hit(shape, side, chance) for side in shape.sides):
        return True
    if not chance.is_Rational or chance in (0, 1):
        return False
    # A side without drift is a recurrent walk, which visits each of its levels infinitely often.
    up, down = chance.q - chance.p, chance.p
    level_sides = [side for side in shape.sides if side.slopes and far_signs(side, chance) == ANY]
    for level in levels(level_sides, up, down) or ():
        known = {
            side: level_signs(side, level, up) if side in level_sides else far_signs(side, chance)
            for side in shape.sides
        }
        if shape.stops(known.__getitem__):
            return True
    return False


def _is_hit(shape: Shape, line: Side, chance: Formula) -> bool:
    """Whether the trials drift across this line, cannot jump over it, and stop anywhere on it."""
    if not line.slopes or (start := _at(line, 0, 0)) == 0:
        return False
    steps = [sympy.cancel(-slope / start) for slope in line.slopes]  # as shares of the way to the line
    if not all(step.is_Rational for step in steps) or signs(steps[0] * chance + steps[1] * (1 - chance)) != {1}:
        return False
    first, second = line.slopes
    point = [1 / max(steps), 0][:: 1 if steps[0] >= steps[1] else -1]  # on the line

    def on_line(side: Side) -> Set[int]:
        is_parallel = side.slopes and signs(side.slopes[0] * second - side.slopes[1] * first) == {0}
        return signs(_at(side, point[0], point[1])) if is_parallel else ANY

    return all((length / max(steps)).is_Integer for length in (1, *steps)) and bool(shape.stops(on_line))


@dataclass(frozen=True)
class Stretch:
    """Chances between which no side changes its sign far out. The ends are fractions just inside."""

    low: Formula
    high: Formula

    @property
    def middle(self) -> Formula:
        return (self.low + self.high) / 2


def stretches(shape: Shape) -> list[Stretch] | None:
    """All chances from 0 to 1, but for tiny gaps round the roots of the leading terms. Each gap has just one root."""
    leads = {sympy.Poly(side.lead, p) for side in shape.sides if side.lead is not None and side.lead.has(p)}
    width, rational, others = sympy.Rational(1, 10**30), sympy.Poly(p * (1 - p), p), set()
    for lead in leads:
        ratios = [sympy.cancel(k / lead.LC()) for k in lead.all_coeffs()]
        if all(ratio.is_Rational for ratio in ratios):
            rational *= sympy.Poly(ratios, p)
        elif lead.degree() == 1:
            others.add(-ratios[1])
        else:
            return None
    gaps = [ends for ends, _ in rational.sqf_part().intervals(eps=width, inf=0, sup=1)]
    for root in map(_approximate, others):
        if root is None:
            return None
        gaps += [(root - width, root + width)] * bool(-width <= root <= 1 + width)
    found = [Stretch(before[1], after[0]) for before, after in itertools.pairwise(sorted(gaps))]
    return found if all(stretch.low < stretch.high for stretch in found) else None


class Lines:
    """The linear sides of a shape, with their coefficients as numbers."""

    def __init__(self, shape: Shape, weights: Weights) -> None:
        self.shape = shape
        self._lines = {
            side: [weights.number(k) for k in (*side.slopes, _at(side, 0, 0))] for side in shape.sides if side.slopes
        }

    def _distances(self, point: Point) -> Iterator[tuple[Side, int, Value, Value, Value]]:
        """For each line that the point is off: its sign there, the distance, and the two steps away from the line."""
        for side, (first, second, constant) in self._lines.items():
            value = first * point[0] + second * point[1] + constant
            if sign := (value > 0) - (value < 0):
                yield side, sign, sign * value, sign * first, sign * second

    def is_safe(self, point: Point) -> bool:
        """Whether no path from this point can stop."""
        known = {side: {sign} for side, sign, _, up, down in self._distances(point) if up >= 0 and down >= 0}
        return self.shape.stops(lambda side: known.get(side, ANY)) is False

    def risk(self, point: Point, low: Value, high: Value) -> Value | None:
        """A bound on the probability of stopping later, for any chance between these; None if none is below 1.

        By Hoeffding's lemma, exp(-8 drift x/(up - down)^2) is a supermartingale in the distance x from a line.
        """
        known, risk = {}, ZERO
        for side, sign, distance, up, down in self._distances(point):
            drifts = [up * chance + down * (1 - chance) for chance in (low, high)]
            if up >= 0 and down >= 0:
                known[side] = {sign}
            elif all(drift > 0 for drift in drifts) and abs(up - down) > 0:
                known[side] = {sign}
                risk += (-8 * arb(drifts[0]).min(drifts[1]) * distance / (up - down) ** 2).exp()
        return risk if risk < 1 and self.shape.stops(lambda side: known.get(side, ANY)) is False else None
