"""A multiple integral of G exp(-nH) at a very large n, by Gauss rules around the minima of H.

Nested quadrature would take hours. These rules use values of the integrand alone, and none of its series.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import product

import sympy
from flint import acb_poly, arb, arb_mat, ctx, fmpq

from finetti.numeric.arithmetic.base import Arithmetic
from finetti.numeric.arithmetic.on_arb import ArbArithmetic
from finetti.numeric.arithmetic.values import Ball, Exact, Imprecise, Infinite, Value, magnitude, two_to
from finetti.numeric.compiler.printer import compiled
from finetti.numeric.laplace.bounds import Unbounded, bounds
from finetti.numeric.laplace.minima import Minima
from finetti.numeric.laplace.parameters import Parameters
from finetti.symbolic.claims.domain import Domain
from finetti.symbolic.errors import BadInput, OutOfReach, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.laplace.field import Expr, Field
from finetti.symbolic.laplace.integrand import layers, read
from finetti.symbolic.laplace.peaks import Summit

_MAX_POINTS = 400_000
_MAX_BOXES = 3000


def multiple_integrals(formula: Formula, order: nodes.Order) -> dict[Formula, Formula]:
    """A new symbol for each that has this form. A single one counts if its phase waves for ever."""
    found = {}
    for node in nodes.exposed(formula):
        if layers(node) and order.variable in node.free_symbols:
            with suppress(OutOfReach, BadInput):
                f = read(node, order.variable, {})
                if f.variables[1:] or (f.phase.has(sympy.sin, sympy.cos) and node.has(sympy.oo)):
                    found[node] = sympy.Dummy()
    return found


@cache
def _gauss_rule(index: Expr, order: int, two_sided: bool, size: int, prec: int) -> list[tuple[Ball, Ball]]:
    """Nodes y and weights over the weight function y^(index - 1) exp(-y^order), from its moments."""
    A = ArbArithmetic()
    with A.at(prec + 40 * size):
        power = A.ball(compiled(as_formula(index), ())(A))
        moments = [((power + k) / order).gamma() / order * (1 + (-1) ** k if two_sided else 1) for k in range(2 * size)]
        hankel = arb_mat([moments[i : i + size] for i in range(size)])
        lower = hankel.solve(arb_mat([[-m] for m in moments[size:]])).entries()
        roots = acb_poly([*(c.mid() for c in lower), 1]).roots(tol=arb(2) ** (-prec - 10 * size), maxprec=8 * ctx.prec)
        points = [root.real.mid() for root in roots]
        powers = arb_mat([[y**k if k else 1 for y in points] for k in range(size)])
        weights = powers.solve(arb_mat([[m] for m in moments[:size]])).entries()
        return [
            (y, w * (abs(y) ** order).exp() / (1 if index == 1 else y ** (power - 1)))
            for y, w in zip(points, weights, strict=True)
        ]


class Cubature:
    """For an integral without parameters."""

    def __init__(self, integral: Formula, large: Formula, tick: Callable[[], None]) -> None:
        self.parameters = Parameters((), Domain(), tick)
        try:
            self.f = f = read(integral, large, {})
            field = Field(self.parameters, 2 * len(f.variables))
            self.peaks = [Summit(field, f, peak.spot) for peak in Minima(f, field, self.parameters).lowest()]
        except BadInput as error:
            raise OutOfReach(str(error)) from None
        self._symbols = [*map(as_formula, f.variables), large]
        rise = nodes.Call("exp", nodes.Minus(nodes.Times(large, as_formula(f.phase))))
        self._body = compiled(nodes.Times(as_formula(f.factor * f.amplitude), rise), self._symbols)
        self._size = 4
        self._refuse_poles()
        self._refuse_heavy_ends()

    def _number(self, A: Arithmetic, e: Expr) -> Ball:
        return A.ball(compiled(as_formula(e.xreplace(self.parameters.roots)), ())(A))

    def _refuse_poles(self) -> None:
        f = self.f
        inside = tuple((max(float(low) + 1e-9, -1e30), min(float(high) - 1e-9, 1e30)) for low, high in f.ranges)
        powers = (node.base for node in f.amplitude.atoms(sympy.Pow) if not (node.exp.is_Integer and node.exp > 0))
        logs = (node.args[0] for node in f.amplitude.atoms(sympy.log, sympy.gamma))
        waves = (sympy.sin(2 * node.args[0]) for node in f.amplitude.atoms(sympy.tan, sympy.cot, sympy.sec, sympy.csc))
        for base in (base for base in (*powers, *logs, *waves) if base.has(*f.variables)):
            within, waiting = bounds(base, f.variables), [inside]
            for _ in range(_MAX_BOXES):
                if not waiting:
                    break
                box = waiting.pop()
                with suppress(Unbounded):
                    if within(box)[0] > 0 or within(box)[1] < 0:
                        continue
                widths = [math.asinh(high) - math.asinh(low) for low, high in box]
                (low, high), i = box[(i := widths.index(max(widths)))], i
                middle = math.sinh((math.asinh(low) + math.asinh(high)) / 2)
                waiting += [(*box[:i], side, *box[i + 1 :]) for side in ((low, middle), (middle, high))]
            else:
                raise OutOfReach(f"the amplitude may be singular inside the region, where {base} is 0")

    def _refuse_heavy_ends(self) -> None:
        """Towards each face, edge and corner, the mass of a shell must fall."""
        A, f = ArbArithmetic(), self.f
        with A.at(1500), suppress(Imprecise):
            spot = [self._number(A, x) for x in self.peaks[0].spot]
            for ways in product((0, 1, None), repeat=len(spot)):
                masses = []
                for distance in (two_to(40), two_to(80)):
                    place, volume = list[Value](), A.ball(1)
                    for x, ends, way in zip(spot, f.ranges, ways, strict=True):
                        end, sign = ends[way or 0], 1 if way else -1
                        if way is None:
                            place.append(x + fmpq(self.peaks[0].ways[len(place)] or 1, 2**20 + 1))
                        else:
                            place.append(sign * distance if end.is_infinite else self._number(A, end) - sign / distance)
                            volume *= distance if end.is_infinite else 1 / distance
                    with suppress(Undefined):
                        value = self._body(A, *place, two_to(20))
                        masses += [] if isinstance(value, Infinite) else [abs(A.ball(value)) * volume]
                if {*ways} != {None} and len(masses) == 2 and masses[1] > masses[0] * fmpq(9, 10):
                    raise OutOfReach(
                        "the integrand does not fall fast enough at the boundary; the integral may diverge"
                    )

    def integral(self, A: Arithmetic, n: Exact, bits: int) -> Value:
        """With the difference of two rules for its error."""
        if not A.rigorous:
            raise OutOfReach("a multiple integral at a large size needs the arb back end")
        A.estimate()
        size = self._size + 2 * A.second_opinion
        coarse = self._sum(A, n, size)
        while (size + 1) ** len(self.f.variables) <= _MAX_POINTS:
            fine, volume = self._sum(A, n, size + 1)
            error = abs(fine - coarse[0]).abs_upper()
            if (
                error.is_zero()
                or magnitude(error) < max(magnitude(fine) - bits - 4, magnitude(volume) - A.prec + 8)
                or error < 4 * fine.rad()
            ):
                self._size = size if not A.second_opinion else self._size
                return A.plus_minus(fine, error)
            size, coarse = size + 1, (fine, volume)
        raise OutOfReach("the cubature takes too many points; try a lower order")

    def _sum(self, A: Arithmetic, n: Exact, size: int) -> tuple[Ball, Ball]:
        """The rule's value, and the sum of its terms' sizes."""
        total = absolute = arb(0)
        ends = [[None if end.is_infinite else self._number(A, end) for end in ends] for ends in self.f.ranges]
        for peak in self.peaks:
            columns, volume = self._frame(A, peak, n)
            centre = [self._number(A, x) for x in peak.spot]
            rules = [_gauss_rule(a.index, a.order, not a.way, size, -(-A.prec // 256) * 256) for a in peak.axes]
            moves = [
                [([y * c for c in column], w) for y, w in rule] for rule, column in zip(rules, columns, strict=True)
            ]
            for choice in product(*moves):
                place = [sum((move[i] for move, _ in choice), x) for i, x in enumerate(centre)]
                if any(
                    (low is not None and x < low) or (high is not None and x > high)
                    for x, (low, high) in zip(place, ends, strict=True)
                ):
                    raise OutOfReach("the peak of the integrand is too wide for its region")
                A.tick()
                term = math.prod((w for _, w in choice), start=volume) * self._body(A, *place, n)
                total, absolute = total + term, absolute + abs(term)
        return total, absolute

    def _frame(self, A: Arithmetic, peak: Summit, n: Exact) -> tuple[list[list[Ball]], Ball]:
        """For each variable of the rule, the move that a unit of it makes; and the Jacobian."""
        gaussian = [i for i, axis in enumerate(peak.axes) if axis.is_gaussian]
        lower, diagonal = (
            peak.hessian.xreplace(self.parameters.roots).LDLdecomposition(hermitian=False)
            if gaussian
            else (peak.hessian,) * 2
        )
        columns, volume = [], arb(1)
        for i, axis in enumerate(peak.axes):
            column = [arb(0)] * len(peak.axes)
            scale = diagonal[gaussian.index(i), gaussian.index(i)] / 2 if axis.is_gaussian else axis.scale
            length = (self._number(A, scale) * n) ** fmpq(-1, axis.order)
            column[i], volume = length * (axis.way or 1), volume * length
            for row, j in enumerate(gaussian) if axis.is_gaussian else ():
                column[j] = length * self._number(A, lower.inv(method="LU")[gaussian.index(i), row])
            columns.append(column)
        return columns, volume
