"""Branch and bound: is the phase anywhere lower than at the minima that are known?

A box is dropped when its bounds, its gradient or its convexity rule it out. Three kinds are only probed: those beyond
the reach of the search, those too small to be split, and those beside a minimum at which the formula is 0/0.
"""

import heapq
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, reduce
from itertools import count

import sympy

from finetti.numeric.laplace.bounds import (
    Bounds,
    Box,
    Indeterminate,
    Range,
    Unbounded,
    add,
    bounds,
    inverse,
    is_float,
    multiply,
    without_overflow,
)
from finetti.symbolic.errors import BadInput, NotReal, OutOfReach
from finetti.symbolic.laplace.field import Expr

Place = tuple[float, ...]

_MAX_BOXES = 60_000
_AFTER_A_FIND = 300  # boxes that are searched for a still lower point
_FINEST = 2.0**-34
_TIGHT = 1e-3  # bounds that are wider than this on the smallest box come from a singularity
_BLUR = 2.0**-8  # how near a 0/0, as in sin(x)/x, bounds are of no use
_MAX_ORDER = 12


def near(first: Place, second: Place, distance: float) -> bool:
    return all(abs(a - b) <= distance * (1 + abs(b)) for a, b in zip(first, second, strict=True))


def _middle(low: float, high: float) -> float:
    """On a scale that is even near 0, and doubly logarithmic far out."""
    if low < 0 < high and (high - low > 8):
        return 0.0
    if high <= 0 and low < 0:
        return -_middle(-high, -low)
    if high == math.inf:
        return max(2.0, low) ** 2 if low >= 1 else 1.0
    return math.sqrt(max(low, 1) * high) if high > 8 * max(low, 1) else (low + high) / 2


def _width(side: Range) -> float:
    return math.asinh(side[1]) - math.asinh(side[0])


class Search:
    def __init__(
        self, phase: Expr, variables: Sequence[Expr], ranges: Sequence[Sequence[Expr]], tick: Callable[[], None]
    ) -> None:
        self.phase = without_overflow(phase.rewrite([sympy.Min, sympy.Max], sympy.Abs))
        self._written, self.variables, self.tick = phase, variables, tick
        self._limits: dict[float, Range] = {}
        self.domain = tuple((float(low), float(high)) for low, high in ranges)
        self._rounded = {float(end) for ends in ranges for end in ends if end.is_finite and not is_float(end)}
        self.value = self._bounds(self.phase)
        self.slopes = [self._bounds(sympy.powsimp(self.phase.diff(x))) for x in variables]
        sizes = [
            abs(float(x))
            for x in (*phase.atoms(sympy.Rational), *(end for r in ranges for end in r))
            if x.is_finite and x
        ]
        self.reach = min(
            max([*sizes, *(1 / size for size in sizes), 2]) * (1e60 if len(variables) == 1 else 2**20), 1e150
        )

    def _bounds(self, e: Expr) -> Bounds:
        """An end of the range that is no float, such as pi, counts as part of the boxes that touch it."""
        within = bounds(e, self.variables)

        def moved(x: float, way: float) -> float:
            return math.nextafter(x, way) if x in self._rounded else x

        def widened(box: Box) -> Range:
            return within(tuple((moved(low, -math.inf), moved(high, math.inf)) for low, high in box))

        return widened if self._rounded else within

    def at(self, place: Sequence[float]) -> Range:
        try:
            return self.value(tuple((float(x), float(x)) for x in place))
        except Indeterminate:
            return self._limit(place[0])
        except Unbounded:
            return math.inf, math.inf
        except NotReal:
            where = ", ".join(f"{x} = {value:.6g}" for x, value in zip(self.variables, place, strict=True))
            raise BadInput(
                f"the phase is not real at {where}; give the range of integration, as in x > 0, "
                "or put Abs round a base that is negative there"
            ) from None

    def _limit(self, x: float) -> Range:
        if x not in self._limits:
            self._limits[x] = math.inf, math.inf
            with suppress(NotImplementedError, TypeError, ValueError, sympy.PoleError):
                side = "-" if x == self.domain[0][1] else "+"
                if (limit := sympy.limit(self._written, self.variables[0], sympy.Rational(x), side)).is_comparable:
                    self._limits[x] = bounds(limit, ())(())
        return self._limits[x]

    def _is_blurred(self, place: Place) -> bool:
        low, high = self.at(place)
        return place[0] in self._limits or not high - low < _TIGHT * (1 + min(abs(low), abs(high)))

    def lower_point(self, anchors: Sequence[tuple[Place, int]], level: Range) -> Place | None:
        """A point as low as the level that is no anchor. Each anchor is a minimum, with its order."""
        lead, found, order = None, 0, count()
        heap = [(-math.inf, next(order), self.domain)]
        blurred = [anchor for anchor, _ in anchors if self._is_blurred(anchor)]
        for step in range(_MAX_BOXES):
            self.tick()
            if not heap or (lead and step > found + _AFTER_A_FIND):
                return lead
            box = heapq.heappop(heap)[2]
            centre = tuple(_middle(*side) for side in box)
            there = self.at(centre)
            if there[1] >= level[0] and any(all(near(c, x, _BLUR) for c in zip(*box, strict=True)) for x in blurred):
                continue
            low, box = self._narrowed(box, centre, there)
            if low > level[1] or any(self._rises_from(box, *anchor) for anchor in anchors):
                continue
            widest = max(range(len(box)), key=lambda i: _width(box[i]))
            far = any(max(side[0], -side[1]) > self.reach for side in box)
            last = far or _width(box[widest]) < _FINEST
            centre = tuple(_middle(*side) for side in box)
            there = self.at(centre)
            is_new = not any(near(centre, anchor, 2**10 * _FINEST) for anchor, _ in anchors)
            may_tie = there[1] < math.inf and (there[0] <= level[1] or there[0] - low < _TIGHT * (1 + abs(there[0])))
            if there[1] < level[0] or (last and is_new and may_tie and not lead):
                lead, found = self._descended(centre), step
                level = (min(level[0], self.at(lead)[0] - 1e-300),) * 2
            for side in () if last else ((box[widest][0], centre[widest]), (centre[widest], box[widest][1])):
                heapq.heappush(heap, (there[0], next(order), (*box[:widest], side, *box[widest + 1 :])))
        if lead:
            return lead
        raise OutOfReach(
            f"after {_MAX_BOXES} boxes, a lower value of the phase was still not ruled out; "
            "narrow the range of integration"
        )

    def _narrowed(self, box: Box, centre: Place, there: Range) -> tuple[float, Box]:
        """A lower bound, and the face of the box to which the gradient leads."""
        low = -math.inf
        try:
            low = self.value(box)[0]
            slopes = [slope(box) for slope in self.slopes]
        except Unbounded:
            return low, box
        sides = list(box)
        for i, (slope, side, ends) in enumerate(zip(slopes, box, self.domain, strict=True)):
            if (slope[0] > 0 or slope[1] < 0) and side[0] < side[1]:
                down = int(slope[1] < 0)
                if side[down] != ends[down]:
                    return math.inf, box
                sides[i] = side if math.isinf(side[down]) else (side[down],) * 2
        if there[1] < math.inf:
            with suppress(Unbounded):
                changes = (multiply(s, add(side, (-x, -x))) for s, side, x in zip(slopes, box, centre, strict=True))
                low = max(low, reduce(add, changes, there)[0])
        return low, tuple(sides)

    def _rises_from(self, box: Box, anchor: Place, order: int) -> bool:
        """Whether the phase rises along every line from the anchor into the box."""
        hull = tuple((min(low, x), max(high, x)) for (low, high), x in zip(box, anchor, strict=True))
        try:
            self.value(hull)
            if len(box) > 1:
                return _is_definite([[entry(hull) for entry in row] for row in self._hessian])
            if not 0 < order <= _MAX_ORDER:
                return False
            while len(self._derivatives) <= order:
                derivative = self.phase.diff(self.variables[0], len(self._derivatives))
                self._derivatives.append(self._bounds(derivative))
            low, high = self._derivatives[order](hull)
        except Unbounded:
            return False
        return low > 0 or (high < 0 and order % 2 == 1 and anchor[0] == self.domain[0][1])

    @cached_property
    def _derivatives(self) -> list[Bounds]:
        return [self.value, *self.slopes]

    @cached_property
    def _hessian(self) -> list[list[Bounds]]:
        return [[self._bounds(self.phase.diff(x, y)) for y in self.variables] for x in self.variables]

    def _descended(self, start: Place) -> Place:
        import numpy
        from scipy.optimize import minimize

        ranges = [(max(low, -self.reach), min(high, self.reach)) for low, high in self.domain]
        options = {"xatol": 1e-11, "fatol": math.inf, "maxfev": 600 * len(start)}
        if not near(start, tuple(numpy.clip(start, -self.reach, self.reach)), 0):
            return start
        best = start
        with numpy.errstate(all="ignore"):
            for _ in range(2):  # the simplex may have collapsed onto a face
                found = minimize(
                    lambda x: min(sum(self.at(x)), 1e300), best, method="Nelder-Mead", bounds=ranges, options=options
                )
                best = tuple(map(float, found.x))
        return best


def _is_definite(matrix: list[list[Range]]) -> bool:
    """Whether every symmetric matrix within these bounds is positive definite, by elimination."""
    while matrix:
        (pivot, *head), *rows = matrix
        if not pivot[0] > 0:
            return False
        scale = multiply((-1, -1), inverse(pivot))
        matrix = [
            [add(entry, multiply(multiply(row[0], scale), top)) for entry, top in zip(row[1:], head, strict=True)]
            for row in rows
        ]
    return True
