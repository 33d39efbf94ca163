"""The point where a falling formula crosses 0, to stated digits."""

from contextlib import suppress
from dataclasses import replace

import sympy
from flint import arb, ctx, fmpq

from finetti.numeric.arithmetic.values import Ball, Exact, two_to
from finetti.numeric.clock import Clock
from finetti.numeric.compiler.evaluator import Evaluation, Evaluator
from finetti.numeric.compiler.precision import LOCK, Settings
from finetti.numeric.roots import Probe, narrowed
from finetti.symbolic.errors import NearZero, OutOfReach, Undefined
from finetti.symbolic.fiducial.ranges import Range
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.nodes import Formula

_FARTHEST = 1 << 13  # powers of 2
_ROUNDS = 7
_START = fmpq(67, 64)  # round numbers are where formulas have their removable singularities


class Crossing:
    """`excess` falls in the variable of the range, and has no other symbol; the ends of the range have none."""

    def __init__(self, excess: Formula, span: Range, settings: Settings) -> None:
        self.excess, self.span, self.settings = excess, span, settings
        self.clock, self.certified = Clock(settings.timeout), True
        u = [sympy.Symbol("u")]
        chart = span.chart(u[0])  # it resolves a point near either end, and the ends may be irrational
        self.point = Evaluator(chart, u, settings)
        rough = replace(settings, digits=10 + settings.digits // 3)
        self.height = Evaluator(nodes.substitute(excess, {span.variable: chart}), u, rough)

    def _height(self, u: Exact) -> Ball:
        self.clock.tick()
        try:
            found = self.height.detailed(nodes.number(u))
        except NearZero as small:
            return arb(0, small.bound)
        self.certified &= found.certified
        return arb(found.text) * arb(1, f"1e{2 - found.digits}")

    def _inner_height(self, u: Exact) -> Ball:
        """A removable singularity is a point of open sign, which the bracket closes around."""
        try:
            return self._height(u)
        except Undefined:
            return arb(0)

    def _bracket(self) -> tuple[Probe, Probe]:
        """Points of sure sign, which are a factor of 2 apart unless one between them is too close to tell."""
        probes: dict[int, Probe] = {}

        def ends(power: int) -> tuple[int | None, int | None]:
            probes[power] = (u := _START * two_to(power)), self._height(u)
            below, above = ([k for k, (_, y) in probes.items() if sign * y > 0] for sign in (1, -1))
            return max(below, default=None), min(above, default=None)

        (low, high), stride = ends(0), 1
        while low is None or high is None:
            if stride > _FARTHEST:
                side = "above" if low is None else "below"
                raise OutOfReach(
                    f"the distribution function stays {side} that level as far as it was followed; "
                    "take a level further from 0 and 1"
                )
            (low, high), stride = ends(-stride if low is None else stride), 2 * stride
        while low < high and (middle := (low + high) // 2) not in probes:
            low, high = (old if new is None else new for old, new in zip((low, high), ends(middle), strict=True))
        if low > high:
            raise OutOfReach("the distribution function is not monotone at these values")
        return probes[low], probes[high]

    def found(self) -> Evaluation:
        with LOCK.held, ctx.workprec(self.settings.bits + 64):
            left, right = self._bracket()
            for attempt in range(_ROUNDS):
                width = left[0] * two_to(-((self.settings.bits + 12) << attempt))
                low, high = narrowed(self._inner_height, left, right, width)
                below, above = (self.point.detailed(nodes.number(u)) for u in (low, high))
                if below.text == above.text:
                    return replace(below, certified=self.certified and below.certified, exact=None)
                if exact := self._exactly(below, above):
                    return exact
                left, right = (low, self._height(low)), (high, self._height(high))
        raise OutOfReach(f"the quantile lies between {below} and {above}, and no more digits can be had; ask for fewer")

    def _exactly(self, below: Evaluation, above: Evaluation) -> Evaluation | None:
        """No bracket settles the digits of 0, or of a number half way between two roundings."""
        low, high = (sympy.Rational(end.text) for end in (below, above))
        guess = nodes.number(sympy.S.Zero if low <= 0 <= high else (low + high) / 2)
        with suppress(Undefined, OutOfReach):
            height = Evaluator(self.excess, [self.span.variable], self.height.settings).detailed(guess)
            if height.text == "0":
                return Evaluator(guess, [], self.settings).detailed()
        return None
