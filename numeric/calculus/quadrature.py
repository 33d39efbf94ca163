"""Adaptive quadrature over a set of panels, to a tolerance relative to the whole."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import TypeAlias

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.values import ZERO, Ball, Exact, Infinite, Value, magnitude, two_to
from finetti.numeric.calculus.rules import LEVELS, rule
from finetti.symbolic.errors import OutOfReach, Undefined

_MAX_PANELS = 50_000

# An integrand's value at a node, given the radius that is good enough there.
Sampler: TypeAlias = Callable[[Exact, Ball], Value]


@dataclass
class Panel:
    sample: Sampler
    low: Exact
    high: Exact
    instead: Callable[[], None] | None = None  # what to do in place of halving it
    level: int = -1
    value: Ball = None
    size: Ball = None  # the integral of the absolute value
    error: Ball = None


class Quadrature:
    def __init__(self, A: Arithmetic) -> None:
        self.A = A
        self.bits = A.prec - 12
        self.rest: Value = A.ball(0)  # what is known without a panel
        self._size = A.ball(0)
        self._settled: list[Panel] = []
        self._open: list[tuple[int, int, Panel]] = []
        self._order = count()

    @property
    def tolerance(self) -> Ball:
        return (self._size * two_to(-self.bits)).abs_lower()

    def add(self, panel: Panel) -> None:
        if next(self._order) > _MAX_PANELS * 4:
            raise OutOfReach("the quadrature does not settle; the integrand oscillates or is rough")
        self._climb(panel)
        self._refine(panel)

    def include(self, value: Ball, size: Ball) -> None:
        """A part that was integrated by other means."""
        self.rest = self.A.add(self.rest, value)
        self._size = max(self._size, size.abs_lower())

    def diverge(self, sign: int, reason: str) -> None:
        if isinstance(self.rest, Infinite) and self.rest.sign != sign:
            sign = 0
        self.rest = Infinite(sign, reason, bool(sign))

    def _climb(self, panel: Panel) -> None:
        A, width = self.A, panel.high - panel.low
        panel.level += 1
        enough = self.tolerance / (256 * width)
        value = size = A.ball(0)
        for node, weight in rule(panel.level, self.bits + 16, A.second_opinion):
            sample = panel.sample(panel.low + width * node, enough)
            if isinstance(sample, Infinite):
                raise Undefined(f"the integrand is infinite inside the range ({sample.reason})")
            term = A.ball(sample) * weight
            value, size = value + term, size + term.abs_upper()
        value = value * width
        if panel.value is not None:
            panel.error = (value - panel.value).abs_lower()  # what rounding explains is in the radius already
            value = A.plus_minus(value, panel.value.rad()) if not panel.error > 0 else value
        panel.value, panel.size = value, (size * width).abs_upper()

    def _refine(self, panel: Panel) -> None:
        self._climb(panel)
        # Only a panel with a few right bits may set the scale: an unresolved one can be far too large.
        if panel.error * 16 < panel.size and panel.size > self._size:
            self._size = panel.size
        if panel.error > 0:
            heapq.heappush(self._open, (-magnitude(panel.error), next(self._order), panel))
        else:
            self._settled.append(panel)

    def _promising(self, panel: Panel) -> bool:
        """Whether the top of the ladder will do, if right bits keep coming in proportion to the nodes."""
        if panel.level == LEVELS - 1:
            return False
        right = magnitude(panel.size) - magnitude(panel.error)
        needed = min(self.bits, magnitude(panel.size) - magnitude(self.tolerance)) if self._size > 0 else self.bits
        last, top = (len(rule(level, self.bits + 16, self.A.second_opinion)) for level in (panel.level - 1, LEVELS - 2))
        return (right + 4) * top * (2 if panel.level == 1 else 1) >= needed * last

    def total(self) -> Value:
        while self._open and not self._open[0][2].error <= self.tolerance:
            panel = heapq.heappop(self._open)[2]
            if self._promising(panel):
                self._refine(panel)
            elif panel.instead:
                panel.instead()
            else:
                middle = (panel.low + panel.high) / 2
                if magnitude(panel.high - panel.low) < magnitude(middle) - 4 * self.bits - 200:
                    raise OutOfReach("the integrand has a singularity inside the range that cannot be located")
                self.add(Panel(panel.sample, panel.low, middle))
                self.add(Panel(panel.sample, middle, panel.high))
        if isinstance(self.rest, Infinite):
            return self.rest
        panels = self._settled + [entry[2] for entry in self._open]
        errors = (4 * p.error + p.size * two_to(-self.bits - 8) for p in panels)
        return self.A.add(
            self.rest, self.A.plus_minus(self.A.add(ZERO, *(p.value for p in panels)), self.A.add(ZERO, *errors))
        )
