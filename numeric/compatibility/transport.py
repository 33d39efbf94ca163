"""The metric and the distance from a density alone, with estimated errors.

Each piece of the support is laid on the whole line, and covered from its mode outward by panels on which the density
is a polynomial to the tolerance. Integrating those polynomials gives the CDF F and its derivatives in the parameter,
each from the nearer tail, and a quantile moves at the speed -F_t/f.
"""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any

import sympy
from flint import arb, arb_mat, arb_poly, ctx, fmpq
from sympy import oo

from finetti.numeric.arithmetic.on_arb import ArbArithmetic
from finetti.numeric.arithmetic.values import Imprecise, Infinite, accuracy
from finetti.numeric.compatibility.region import plain
from finetti.numeric.compiler.precision import LOCK
from finetti.numeric.compiler.printer import compiled
from finetti.symbolic.compatibility.inverses import Expr, Piece
from finetti.symbolic.errors import OutOfReach

_MAX_PANELS, _MAX_BITS = 2000, 1 << 16
_UNSETTLED = "the density could not be tabulated: its tails are too heavy, or it is not smooth"


@cache
def _rule(size: int, prec: int) -> tuple[list[arb], arb_mat, arb_mat, arb_mat]:
    """Chebyshev's nodes, and the matrices from values to coefficients, to integrals from -1, and to the last terms."""
    with ctx.workprec(prec + 6 * size):
        angles = [fmpq(2 * (size - k) - 1, 2 * size) for k in range(size)]
        nodes = [arb.cos_pi_fmpq(angle).mid() for angle in angles]
        powers = arb_mat([[x**j for j in range(size)] for x in nodes]).inv()
        sums = arb_mat([[(x ** (j + 1) + (-1) ** j) / (j + 1) for j in range(size)] for x in (*nodes, arb(1))])
        last = arb_mat([[2 * arb.cos_pi_fmpq(j * angle) / size for angle in angles] for j in (size - 2, size - 1)])
        return nodes, powers.mid(), (sums * powers).mid(), last.mid()


@dataclass
class _Panel:
    piece: int
    low: arb
    high: arb
    rows: list[list[arb]]  # at each node: the density and its two derivatives in t, then H, H_s, H_t, H_st and H_tt
    sums: arb_mat  # the integrals of the first three from the lower end, to each node and to the upper end


class Tables:
    """For a quantity H that is monotone in x. Each piece has its density, and H on it."""

    def __init__(self, parts: Sequence[tuple[Piece, Expr]], x: Expr, t: Expr, symbols: Sequence[Expr]) -> None:
        s = sympy.Dummy(real=True)
        self.t, self.symbols, self.functions = t, symbols, []
        for (low, high, density), quantity in parts:
            if (low, high) == (-oo, oo):
                place = sympy.sinh(s)
            elif low == -oo or high == oo:
                place = low + sympy.exp(s) if high == oo else high - sympy.exp(-s)
            else:
                place = low + (high - low) / (1 + sympy.exp(-s))
            f, h = density.xreplace({x: place}) * place.diff(s), quantity.xreplace({x: place})
            columns = (f, f.diff(t), f.diff(t, 2), h, h.diff(s), h.diff(t), h.diff(s, t), h.diff(t, 2))
            self.functions.append([compiled(plain(c), [*map(plain, (s, *symbols))]) for c in columns])

    def metric(self, point: Mapping[Expr, Any], bits: int, deadline: float | None) -> list[arb]:
        """g and its derivative."""
        with LOCK.held, (A := ArbArithmetic(deadline)).at(2 * bits + 64):
            table, g, slope = _Table(self, point, bits, A), arb(0), arb(0)
            for panel, weights, masses in table.walk():
                part = arb(0)
                for (f, f1, _, _, hs, h1, hs1, h2), weight, (_, r1, r2) in zip(
                    panel.rows, weights, masses, strict=True
                ):
                    speed = h1 - hs * r1 / f
                    change = h2 - hs1 * r1 / f - hs * (r2 - r1 * f1 / f) / f
                    part += weight * speed**2 * f
                    slope += weight * speed * (2 * change * f + speed * f1)
                g += part
            return [g.mid(), slope.mid()]

    def distance(self, point: Mapping[Expr, Any], tau: Any, bits: int, deadline: float | None) -> list[arb]:
        with LOCK.held, (A := ArbArithmetic(deadline)).at(2 * bits + 64):
            table, other = _Table(self, point, bits, A), _Table(self, {**point, self.t: tau}, bits, A)
            joints = [other.below[i] for i, p in enumerate(other.panels) if i and p.piece != other.panels[i - 1].piece]
            if joints:  # the other quantile function has kinks, and a panel must end at each
                table = _Table(self, point, bits, A, [table.locate(mass)[:2] for mass in joints])
            found = arb(0)
            for panel, weights, masses in table.walk():
                A.tick()
                for row, weight, (mass, _, _) in zip(panel.rows, weights, masses, strict=True):
                    found += weight * row[0] * (row[3] - other.locate(mass)[2]) ** 2
            return [found.mid()]


class _Table:
    def __init__(
        self,
        source: Tables,
        point: Mapping[Expr, Any],
        bits: int,
        A: ArbArithmetic,
        stops: Sequence[tuple[int, arb]] = (),
    ) -> None:
        self.A, self.bits, self.size, self.tolerance = A, bits, 8 + bits // 3, arb(2) ** -bits
        self.values = [fmpq(point[symbol].p, point[symbol].q) for symbol in source.symbols]
        self.nodes, self.powers, self.sums, self.last = _rule(self.size, A.prec)
        self.panels: list[_Panel] = []
        for piece, functions in enumerate(source.functions):
            mode, ends = self._mode(functions[0]), [s for i, s in stops if i == piece]
            left, right = (self._outward(piece, functions, mode, way, ends) for way in (-1, 1))
            self.panels += [*reversed(left), *right]
        masses = [panel.sums[self.size, 0] for panel in self.panels]
        self.below, self.above = ([*accumulate(m, initial=arb(0))] for m in (masses, masses[::-1]))
        self._polynomials: dict[int, tuple[arb_poly, arb_poly, arb_poly]] = {}
        if not abs(self.below[-1] - 1) < self.tolerance * 2**20:
            raise OutOfReach("the density could not be tabulated: some of its mass lies far from its mode")

    def _value(self, function: Callable[..., Any], s: arb, strict: bool) -> arb:
        """Near an end, 1 - x cancels, and so the precision is raised until the value is known."""
        prec = start = self.A.prec
        while prec < _MAX_BITS:
            try:
                with self.A.at(prec):
                    found = function(self.A, s, *self.values)
                    if not isinstance(found, Infinite):
                        ball = self.A.ball(found)
                        if accuracy(ball) > self.bits + 16 or (not strict and prec > start and ball.is_finite()):
                            return ball.mid()
            except Imprecise:
                pass
            prec *= 2
        raise OutOfReach(_UNSETTLED)

    def _mode(self, density: Callable[..., Any]) -> arb:
        """By steps that grow while they gain, and then shrink until the density is nearly flat."""
        best, step = arb(0), arb(1)
        top = self._value(density, best, True)
        for _ in range(_MAX_PANELS):
            near = [(self._value(density, s, True), s) for s in ((best + step).mid(), (best - step).mid())]
            height, place = near[near[1][0] > near[0][0]]
            if height > top:
                top, best, step = height, place, step * 2
            elif all(2 * h > top for h, _ in near):
                return best
            else:
                step /= 4
        raise OutOfReach(_UNSETTLED)

    def _outward(
        self, piece: int, functions: Sequence[Callable[..., Any]], start: arb, way: int, stops: Sequence[arb]
    ) -> list[_Panel]:
        found: list[_Panel] = []
        width, peaks = arb(1), [arb(0)] * 3
        for _ in range(_MAX_PANELS):
            self.A.tick()
            end = (start + way * width).mid()
            end = next((s for s in sorted(stops)[::way] if (s - start) * way > 0 and (end - s) * way > 0), end)
            low, high = (start, end)[::way]
            places = [((low + high + (high - low) * x) / 2).mid() for x in self.nodes]
            density = [self._value(functions[0], s, True) for s in places]
            if (error := self._error(density)) > self.tolerance or not min(density) ** 2 > self.tolerance * max(
                density
            ) ** 2:
                width /= 2
                continue
            columns = [density, *([self._value(f, s, False) for s in places] for f in functions[1:])]
            sums = self.sums * arb_mat(columns[:3]).transpose() * ((high - low) / 2)
            found.append(_Panel(piece, low, high, [[*row] for row in zip(*columns, strict=True)], sums.mid()))
            sizes = [
                [abs(r[0]) + abs(r[1]) + abs(r[2]), r[0] * r[3] ** 2, r[0] * (r[4] ** 2 + r[5] ** 2)]
                for r in found[-1].rows
            ]
            peaks = [max(peak, *(row[k].mid() for row in sizes)) for k, peak in enumerate(peaks)]
            reach = 1 + end**2
            if all(size * reach <= peak * self.tolerance for size, peak in zip(sizes[-(way > 0)], peaks, strict=True)):
                return found
            start, width = end, width * (2 if error * 2 ** (self.size // 2) < self.tolerance else 1)
        raise OutOfReach(_UNSETTLED)

    def _error(self, values: list[arb]) -> arb:
        return (sum(abs(c) for c in (self.last * arb_mat([values]).transpose()).entries()) / max(values)).mid()

    def walk(self) -> list[tuple[_Panel, list[arb], list[list[arb]]]]:
        """Each panel with its weights, and F, F_t and F_tt at its nodes. Past the median, F is taken less 1."""
        n, found = self.size, {}
        middle = bisect_left(self.below, arb(0.5))
        for order, way in (
            (range(min(middle, len(self.panels))), 1),
            (range(len(self.panels) - 1, middle - 1, -1), -1),
        ):
            start = [arb(0)] * 3
            for i in order:
                panel = self.panels[i]
                end = [start[k] + way * panel.sums[n, k] for k in range(3)]
                masses = [[(start if way > 0 else end)[k] + panel.sums[j, k] for k in range(3)] for j in range(n)]
                weights = [self.sums[n, j] * (panel.high - panel.low) / 2 for j in range(n)]
                found[i], start = (panel, weights, masses), end
        return [found[i] for i in sorted(found)]

    def locate(self, mass: arb) -> tuple[int, arb, arb]:
        """The piece, the place and the quantity at which F, or F - 1 if it is negative, has this value."""
        count = len(self.panels)
        i = min(max(bisect_left(self.below if mass > 0 else self.above, abs(mass).mid()) - 1, 0), count - 1)
        i, rest = (i, mass - self.below[i]) if mass > 0 else (count - 1 - i, mass + self.above[i + 1])
        panel = self.panels[i]
        if i not in self._polynomials:
            f, h = (arb_poly((self.powers * arb_mat([[r[k]] for r in panel.rows])).mid().entries()) for k in (0, 3))
            f *= (panel.high - panel.low) / 2
            self._polynomials[i] = f, f.integral() - f.integral()(-1), h
        f, cumulative, h = self._polynomials[i]
        j = bisect_left([panel.sums[k, 0] for k in range(self.size)], rest.mid())
        low, high = (arb(-1), *self.nodes, arb(1))[j : j + 2]
        x = (low + high) / 2
        for _ in range(self.bits):
            before, x = x, min(high, max(low, (x - (cumulative(x) - rest) / f(x)).mid()))
            if abs(x - before) < self.tolerance:
                break
        return panel.piece, ((panel.low + panel.high + (panel.high - panel.low) * x) / 2).mid(), h(x).mid()
