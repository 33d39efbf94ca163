"""Whether the trials stop with probability 1, and the mass of the paths that never do."""

import decimal
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import sympy
from flint import arb, fmpq

from finetti.numeric.arithmetic.values import ONE, ZERO, Value, is_exact, midpoint
from finetti.numeric.boundaries.drift import Lines, Stretch, level_signs, levels, stretches, surely_stops
from finetti.numeric.boundaries.lattice import Row
from finetti.numeric.boundaries.results import BoundaryEscape
from finetti.numeric.boundaries.weights import Weights
from finetti.numeric.compiler import decimals
from finetti.numeric.species.digits import rounded
from finetti.symbolic.boundaries.prior import Atoms, Beta, Density
from finetti.symbolic.boundaries.rule import Point, Rule, c, d, p
from finetti.symbolic.boundaries.shape import Shape
from finetti.symbolic.boundaries.walls import survival
from finetti.symbolic.errors import OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula, as_sympy
from finetti.symbolic.formula.nodes import Formula

_FIRST_LOOK = 16  # trials
_FARTHEST_WALL = 200
_CELLS = 24  # into which a stretch of chances is cut
_NEGLIGIBLE = 1e-9
_ROW_FOR_DENSITY = 64  # each of its points costs an integral


@dataclass(frozen=True)
class _Bounds:
    lower: Value
    upper: Value
    is_positive: bool = False


def escape(rule: Rule, triangle: Iterator[Row], weights: Weights, digits: int) -> BoundaryEscape:
    def exactly(mass: Value, reason: str) -> BoundaryEscape:
        return _result(_Bounds(mass, mass), reason, digits)

    if isinstance(rule, frozenset):
        *_, row = triangle
        if row.running:
            return exactly(weights.of(row.running), f"no point of the boundary lies beyond {row.trials} trials")
        return exactly(ZERO, f"every path stops within {row.trials} trials")
    seen = [*itertools.islice(triangle, _FIRST_LOOK)]
    if not seen[-1].running:
        return exactly(ZERO, f"every path stops within {seen[-1].trials} trials")
    shape = Shape(rule)
    lines = Lines(shape, weights)
    fate = _Atomic(rule, weights) if isinstance(weights.belief, Atoms) else _Spread(shape, weights)
    if fate.is_sure:
        return exactly(ZERO, "the drift or the recurrence of the trials carries them to the boundary")
    if (mass := _past_a_wall(shape, seen[0].running, weights)) is not None:
        return exactly(mass, "the boundary is a straight wall, and the probability of missing it has a closed form")
    row = early = seen[-1]
    for row in triangle:
        early = row if row.trials <= _ROW_FOR_DENSITY else early
        if not row.running:
            return exactly(ZERO, f"every path stops within {row.trials} trials")
        if all(map(lines.is_safe, row.running)):
            return exactly(weights.of(row.running), f"no path can stop after {row.trials} trials")
        if isinstance(fate, _Atomic) and row.trials % 64 == 0 and _sharp(fate.bounds(row), digits) is not None:
            break
    bounds = fate.bounds(row) if isinstance(fate, _Atomic) else fate.bounds(row, early, lines)
    if bounds.upper == 0:
        return exactly(ZERO, f"the paths that go on after {row.trials} trials stop later, with probability 1")
    if bounds.is_positive:
        return _result(bounds, f"some paths drift away for good; the bounds come from {row.trials} trials", digits)
    reason = (
        f"paths still run after {row.trials} trials, and neither their drift nor their recurrence settles their fate"
    )
    return _result(bounds, reason, digits)


class _Atomic:
    """The chance has one of a few values."""

    def __init__(self, rule: Formula, weights: Weights) -> None:
        assert isinstance(weights.belief, Atoms)
        total = sum(weights.number(weight) for _, weight in weights.belief.atoms)
        self._open = []
        for chance, weight in weights.belief.atoms:
            shape = Shape(rule, {0: c, 1: d}.get(as_sympy(chance)))
            if not surely_stops(shape, as_sympy(chance)):
                self._open.append((weights.number(chance), weights.number(weight) / total, Lines(shape, weights)))
        self.is_sure = not self._open

    def bounds(self, row: Row) -> _Bounds:
        lower, upper, is_positive = ZERO, ZERO, False
        for chance, weight, lines in self._open:
            x = chance if chance in (ZERO, ONE) else arb(chance)
            for point, paths in row.running.items():
                upper += (mass := weight * paths * x ** point[0] * (1 - x) ** point[1])
                if mass > 0 and (risk := lines.risk(point, chance, chance)) is not None:
                    lower, is_positive = lower + mass * (1 - risk), True
        return _Bounds(lower, upper, is_positive)


class _Spread:
    """The chance has a density, so single values of it do not count."""

    def __init__(self, shape: Shape, weights: Weights) -> None:
        self._weights, found = weights, stretches(shape)
        self._open = [s for s in found or () if not surely_stops(shape, s.middle) and self._has_mass(s) is not False]
        self.is_sure = found is not None and not self._open

    def _has_mass(self, stretch: Stretch) -> bool | None:
        if not isinstance(belief := self._weights.belief, Density):
            return True
        try:
            margin = sympy.Rational(1, 10**29)  # covers the gap at a root
            inner, outer = (stretch.low, stretch.high), (max(stretch.low - margin, 0), min(stretch.high + margin, 1))
            if self._weights.number(nodes.Integral(belief.density, p, *inner)) > 0:
                return True
            return False if self._weights.number(nodes.Integral(belief.density, p, *outer)) == 0 else None
        except OutOfReach:
            return None

    def bounds(self, row: Row, early: Row, lines: Lines) -> _Bounds:
        belief, number = self._weights.belief, self._weights.number
        lower, is_positive = ZERO, False
        for stretch in filter(self._has_mass, self._open):
            # Paths that escape at one chance of a stretch get so far from the lines that they can at any other.
            middle = number(stretch.middle)
            is_positive = is_positive or any(lines.risk(point, middle, middle) is not None for point in row.running)
            if isinstance(belief, Beta):
                lower += self._surviving(row, stretch, lines, number(belief.alpha), number(belief.beta))
        return _Bounds(lower, self._weights.of((row if isinstance(belief, Beta) else early).running), is_positive)

    def _surviving(self, row: Row, stretch: Stretch, lines: Lines, a: Value, b: Value) -> Value:
        low, high = self._weights.number(stretch.low), self._weights.number(stretch.high)
        shares = (fmpq(i * i * (3 * _CELLS - 2 * i), _CELLS**3) for i in range(_CELLS + 1))  # finer near the ends
        cuts, total = [arb(low + (high - low) * share) for share in shares], ZERO
        below = [cut.beta_lower(a + row.trials, b, regularized=True) for cut in cuts]
        for failures in range(row.trials + 1):
            point = (row.trials - failures, failures)
            if failures:  # the posterior's distribution function, from that at the point before (DLMF 8.17.18)
                x, y = arb(a + point[0]), arb(b + failures)
                factor = (x + y).gamma() / ((x + 1).gamma() * y.gamma())
                steps = (factor * cut**x * (1 - cut) ** (y - 1) if 0 < cut < 1 else 0 for cut in cuts)
                below = [before + step for before, step in zip(below, steps, strict=True)]
            if point in row.running:
                mass = arb(row.running[point] * self._weights.path(point))
                for (left, before), (right, after) in itertools.pairwise(zip(cuts, below, strict=True)):
                    if after - before > _NEGLIGIBLE and (risk := lines.risk(point, left, right)) is not None:
                        total += mass * (after - before) * (1 - risk)
        return total


def _past_a_wall(shape: Shape, starts: Mapping[Point, int], weights: Weights) -> Value | None:
    """The escaping mass, if the condition is on up*c - down*d alone and each first step lands before a wall."""
    slopes = next((side.slopes for side in shape.sides if side.slopes and 0 not in side.slopes), None)
    if not (shape.is_linear and slopes and (ratio := sympy.cancel(-slopes[0] / slopes[1])).is_Rational and ratio > 0):
        return None
    up, down = ratio.p, ratio.q
    if min(up, down) > 1 or up + down > _FARTHEST_WALL or (marks := levels([*shape.sides], up, down)) is None:
        return None

    def stops(level: int) -> bool | None:
        return shape.stops(lambda side: level_signs(side, level, up))

    mass = ZERO
    for point in starts:
        start = up * point[0] - down * point[1]
        ahead = {mark - start for mark in (*marks, start - 1, start + 1) if mark != start and stops(mark) is not False}
        if not ahead or min(ahead) < 0 < max(ahead):
            if ahead and up == down:  # it is shut in
                continue
            return None
        sign, distance = (1, min(ahead)) if min(ahead) > 0 else (-1, -max(ahead))
        toward, away = (up, down)[::sign]
        if distance > _FARTHEST_WALL or not all(stops(start + sign * (distance + k)) for k in range(toward)):
            return None
        if (part := _averaged(point, sign, distance, toward, away, weights)) is None:
            return None
        mass += part
    return mass


def _averaged(point: Point, sign: int, distance: int, toward: int, away: int, weights: Weights) -> Value | None:
    found, belief = survival(distance, toward, away), weights.belief
    chance = found.toward if sign > 0 else 1 - found.toward
    value = (chance if point[0] else 1 - chance) * found.value
    if not isinstance(belief, Atoms):
        density = nodes.substitute(belief.density, {p: as_formula(chance)})
        body = nodes.times(as_formula(value), as_formula(sympy.diff(found.toward, p)), density)
        try:
            return weights.number(nodes.Integral(body, p, 0, found.end)) / weights.number(belief.total)
        except OutOfReach:
            return None
    steps = [as_sympy(x) if sign > 0 else 1 - as_sympy(x) for x, _ in belief.atoms]
    if away > 1 or not all(step.is_Rational for step in steps):
        return None
    masses = [weights.number(weight) for _, weight in belief.atoms]
    parts = (w * weights.number(value.subs(p, x)) for x, w in zip(steps, masses, strict=True) if x < found.end)
    return sum(parts, ZERO) / sum(masses)


def _sharp(bounds: _Bounds, digits: int) -> Value | None:
    if bounds.lower is bounds.upper or (is_exact(bounds.lower) and bounds.lower == bounds.upper):
        return bounds.lower
    ball = arb(bounds.lower).union(bounds.upper)
    return ball if ball > 0 and decimals.rounds_alike(ball, digits) else None


def _result(bounds: _Bounds, reason: str, digits: int) -> BoundaryEscape:
    def outward(value: Value, rounding: str) -> decimal.Decimal:
        end = (
            value
            if is_exact(value)
            else midpoint(value.upper() if rounding == decimal.ROUND_CEILING else value.lower())
        )
        end = min(max(end, ZERO), ONE)
        return decimal.Context(digits, rounding, decimal.MIN_EMIN).divide(int(end.p), int(end.q))

    mass = _sharp(bounds, digits)
    stops = True if bounds.upper == 0 else False if bounds.is_positive or bounds.lower > 0 else None
    ends = outward(bounds.lower, decimal.ROUND_FLOOR), outward(bounds.upper, decimal.ROUND_CEILING)
    return BoundaryEscape(stops, None if mass is None else rounded(mass, digits), *ends, reason)
