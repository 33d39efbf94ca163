"""The exact points at which the phase is least. A search finds them, SymPy proposes their form, and both are tested."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product

import mpmath
import sympy

from finetti.numeric.compiler.precision import LOCK
from finetti.numeric.isolation import last_within
from finetti.numeric.laplace.bounds import bounds
from finetti.numeric.laplace.parameters import ROOT_DIGITS, Parameters, Values
from finetti.numeric.laplace.search import Place, Search, near
from finetti.symbolic.errors import BadInput, FinettiError, NotReal, OutOfReach
from finetti.symbolic.formula.convert import as_formula
from finetti.symbolic.formula.text import text
from finetti.symbolic.laplace.field import Expr, Field
from finetti.symbolic.laplace.integrand import Integrand, Spot
from finetti.symbolic.laplace.peaks import Peak, peak_at

MAX_MINIMA = 16
_SOLVE_SECONDS = 8.0
_SAME = sympy.Rational(1, 10 ** (ROOT_DIGITS // 2))
_NEAR = 0.05  # how far a search in floating point may stop from a very flat minimum


class Minima:
    def __init__(self, f: Integrand, field: Field, parameters: Parameters) -> None:
        self.f, self.field, self.parameters = f, field, parameters
        self.known: list[Peak] = []
        self._solved: dict[tuple[Expr | None, ...], list[Spot]] = {}
        self._trouble: OutOfReach | None = None

    def lowest(self) -> list[Peak]:
        """They must be the same ones at every value of the parameters that is tried."""
        f, parameters = self.f, self.parameters
        shaping = sympy.Tuple(f.phase, *f.ranges).free_symbols
        distinct = {tuple((s, x) for s, x in point.items() if s in shaping): point for point in parameters.points[::-1]}
        points = [point for point in parameters.points if point in distinct.values()][: 5 if f.variables[1:] else None]
        first = self._at(points[0])
        for point in points[1:]:
            if (other := self._at(point)) != first:
                places = (
                    f"{' and '.join(f.described(peak.spot) for peak in peaks)}{self._when(at)}"
                    for peaks, at in ((first, points[0]), (other, point))
                )
                raise BadInput(
                    f"the phase is least at {', but at '.join(places)}; add a condition that tells these apart"
                )
        return first

    def _when(self, point: Values) -> str:
        shaping = sympy.Tuple(self.f.phase, *self.f.ranges).free_symbols
        return self.parameters.where({s: x for s, x in point.items() if s in shaping}).replace(" at ", " when ", 1)

    def _at(self, point: Values) -> list[Peak]:
        f, value = self.f, self.parameters.value
        ranges = [[end.xreplace(point) for end in ends] for ends in f.ranges]
        if empty := [x for x, (low, high) in zip(f.variables, ranges, strict=True) if not low < high]:
            raise BadInput(
                f"the range of {empty[0]} is empty or reversed{self._when(point)}; "
                "put the lower end first, or add a condition"
            )
        phase = f.phase.xreplace(point)
        try:
            if phase.has(sympy.zoo, sympy.nan):
                raise NotReal
            search = Search(phase, f.variables, ranges, self.parameters.tick)
        except NotReal:
            raise BadInput(
                f"the phase has no real value{self._when(point)}; add a condition that rules this out"
            ) from None
        if idle := [x for x in f.variables if not phase.has(x)]:
            raise BadInput(
                f"the phase does not depend on {idle[0]}{self._when(point)}; add a condition that rules this out"
            )
        for x, ends in zip(f.variables, ranges, strict=True):
            if (
                sympy.Tuple(*ends).has(sympy.oo, -sympy.oo)
                and phase.has(sympy.sin, sympy.cos)
                and sympy.periodicity(phase, x)
            ):
                raise OutOfReach(
                    f"the phase is periodic in {x}, and has infinitely many minima; integrate over one period"
                )
        while len(self.known) <= MAX_MINIMA:
            live = {
                peak: place
                for peak in self.known
                if (place := self._place(peak.spot, point)) and self._dips(peak, point)
            }
            lowest = [p for p in live if all(value(p.height - other.height, point) <= 0 for other in live)]
            level = bounds(value(lowest[0].height, point), ())(()) if lowest else (float("inf"),) * 2
            orders = {peak: int(order) if (order := peak.orders[0].xreplace(point)).is_Integer else 0 for peak in live}
            lead = search.lower_point([(place, orders[peak]) for peak, place in live.items()], level)
            if lead is None:
                if not lowest:
                    raise BadInput(f"the phase has no finite value in the range{self._when(point)}")
                return lowest
            self.known.append(self._identified(lead, point, search))
        raise OutOfReach(f"the phase has more than {MAX_MINIMA} low points; split the range")

    def _place(self, spot: Spot, point: Values) -> Place | None:
        """None for a point that is not real or lies outside."""
        value = self.parameters.value
        if not all(value(x, point).is_real for x in spot):
            return None
        gaps = (gap for x, (low, high) in zip(spot, self.f.ranges, strict=True) for gap in (x - low, high - x))
        inside = all(gap.has(sympy.oo) or value(gap, point) >= 0 for gap in gaps)
        return tuple(float(value(x, point)) for x in spot) if inside else None

    def _dips(self, peak: Peak, point: Values) -> bool:
        values = [self.parameters.value(need, point) for need in (peak.height, *peak.needs)]
        return all(x.is_real for x in values) and all(x > 0 for x in values[1:])

    def _identified(self, lead: Place, point: Values, search: Search) -> Peak:
        f, value = self.f, self.parameters.value
        ceiling = search.at(lead)[1]
        self._trouble = None
        self._refuse_escape(lead, point, ceiling, everywhere=False)
        for spot in self._proposals(lead, point):
            place = self._place(spot, point)
            if not place or not near(place, lead, _NEAR):
                continue
            height = value(f.at(f.phase, spot), point)
            if height == -sympy.oo:
                raise BadInput(
                    f"the phase has no minimum{self._when(point)}: it falls without bound towards {f.described(spot)}"
                )
            if not height.is_real or height > ceiling + 1e-13 * abs(ceiling) + 1e-300:
                continue
            if known := next((peak for peak in self.known if peak.spot == spot), None):
                if not self._dips(known, point):
                    raise BadInput(
                        f"the minimum at {f.described(spot)} changes its kind{self._when(point)}; "
                        "add a condition that rules this out"
                    )
                continue
            try:
                if self._is_critical(spot) and self._dips(peak := peak_at(self.field, f, spot), point):
                    return peak
            except OutOfReach as error:
                self._trouble = self._trouble or OutOfReach(f"the phase is least at {f.described(spot)}, but {error}")
        self._refuse_escape(lead, point, ceiling, everywhere=True)
        where = ", ".join(f"{x} = {y:.6g}" for x, y in zip(f.variables, lead, strict=True))
        if max(map(abs, lead)) >= search.reach / 2:
            raise OutOfReach(f"the phase seems to have no minimum{self._when(point)}: it still falls at {where}")
        raise self._trouble or OutOfReach(
            f"the phase is least near {where}{self._when(point)}, and no closed form was found for that point"
        )

    @property
    def _kinks(self) -> list[Expr]:
        return [node.args[0] for node in self.f.phase.rewrite([sympy.Min, sympy.Max], sympy.Abs).atoms(sympy.Abs)]

    def _is_critical(self, spot: Spot) -> bool:
        f = self.f
        if any(not self.parameters.sign(f.at(kink, spot)) for kink in self._kinks):
            return True
        slopes = (
            f.at(f.phase.diff(x), spot) for x, y, ends in zip(f.variables, spot, f.ranges, strict=True) if y not in ends
        )
        return not any(slope.is_finite and self.parameters.sign(slope) for slope in slopes)

    def _refuse_escape(self, lead: Place, point: Values, ceiling: float, everywhere: bool) -> None:
        """The search ran off along an axis, until floating point could see no further fall."""
        f = self.f
        start = dict(zip(f.variables, map(sympy.Rational, lead), strict=True))
        for x, ends, y in zip(f.variables, f.ranges, lead, strict=True):
            end = ends[y > 0]
            if end.is_infinite and (everywhere or abs(y) > 15):
                along = f.phase.xreplace(point).xreplace({s: value for s, value in start.items() if s != x})
                with suppress(NotImplementedError, TypeError, ValueError, sympy.PoleError):
                    limit = sympy.limit(along, x, end)
                    lowest = limit.min if isinstance(limit, sympy.AccumBounds) else limit
                    if not (
                        lowest.is_extended_real and lowest <= ceiling + 1e-9 * abs(ceiling) + 1e-300 and limit == lowest
                    ):
                        continue
                    break
        else:
            return
        raise BadInput(
            f"the phase has no minimum{self._when(point)}: it falls to {text(limit)} as {x} tends to {text(end)}"
        )

    def _proposals(self, lead: Place, point: Values) -> Iterator[Spot]:
        f = self.f
        yield from (peak.spot for peak in self.known)
        ends = [
            next(
                (end for end in ends if end.is_finite is not False and near((float(end.xreplace(point)),), (y,), 1e-6)),
                None,
            )
            for y, ends in zip(lead, f.ranges, strict=True)
        ]
        for tolerance, unit in product((1e-6, 1e-3, _NEAR / 2), (sympy.S.One, sympy.pi)):
            guesses = (unit * _simple(y / float(unit), tolerance) for y in lead)
            yield tuple(guess if end is None else end for guess, end in zip(guesses, ends, strict=True))
        for fixed in dict.fromkeys((tuple(ends), (None,) * len(ends))):
            yield from self._solutions(fixed)
        if not sympy.Tuple(f.phase, *f.ranges).free_symbols - set(f.variables) and not self._trouble:
            yield from self._root(lead, ends)

    def _solutions(self, fixed: tuple[Expr | None, ...]) -> list[Spot]:
        f = self.f
        table = {x: value for x, value in zip(f.variables, fixed, strict=True) if value is not None}
        free = [x for x in f.variables if x not in table]

        def solve() -> Iterator[list[Spot]]:
            kinks = [[kink] for kink in self._kinks]
            gradient = [sympy.numer(sympy.together(f.phase.diff(x).subs(table))) for x in free]
            for kink in f.phase.atoms(sympy.Abs) if len(free) == 1 else ():
                kinks += [[gradient[0].replace(sympy.sign(kink.args[0]), side)] for side in (1, -1)]
            found: list[Spot] = []
            for equations in [*kinks * (len(free) == 1), gradient]:
                yield found
                with suppress(Exception):  # whatever goes wrong in SymPy's solver, it has proposed nothing
                    for solution in sympy.solve(equations, free, dict=True, check=False, cubics=False, quartics=False):
                        spot = tuple(map(sympy.factor, sympy.Tuple(*f.variables).xreplace(table | solution)))
                        with suppress(BadInput):
                            found += [spot] * (not any(as_formula(x) is None or x.has(*free) for x in spot))
            yield found

        if fixed not in self._solved:
            self._solved[fixed] = []
            with suppress(FinettiError):
                self._solved[fixed] = last_within(_SOLVE_SECONDS, solve) if free else []
        return self._solved[fixed]

    def _root(self, lead: Place, ends: list[Expr | None]) -> Iterator[Spot]:
        """A symbol for each coordinate, with its value by Newton's method."""
        f, roots = self.f, self.parameters.roots
        table = {x: end for x, end in zip(f.variables, ends, strict=True) if end is not None}
        start = {x: y for x, y in zip(f.variables, lead, strict=True) if x not in table}
        try:
            with LOCK.held:
                gradient = [f.phase.diff(x).subs(table) for x in start]
                found = sympy.nsolve(gradient, [*start], [*start.values()], prec=ROOT_DIGITS, maxsteps=40)
        except (ValueError, ZeroDivisionError, TypeError, NameError, IndexError, mpmath.libmp.NoConvergence):
            return
        for x, value in zip(start, found, strict=True):
            twins = (way * s for s, y in roots.items() for way in (1, -1) if abs(way * y - value) < _SAME * abs(value))
            if (twin := next(twins, None)) is not None:
                table[x] = twin
                continue
            taken = {s.name for s in (*roots, *self.parameters.symbols, *f.variables)}
            name = next(name for i in range(len(taken) + 1) if (name := f"{x}{i}") not in taken)
            table[x] = sympy.Symbol(name, real=True)
            roots[table[x]] = sympy.Rational(value)
        yield tuple(table[x] for x in f.variables)


def _simple(x: float, tolerance: float) -> Expr:
    """The fraction of small denominator that is near."""
    for denominator in (1, 2, 4, 12, 100, 10**4):
        if abs((guess := Fraction(x).limit_denominator(denominator)) - x) <= tolerance:
            break
    return sympy.Rational(guess.numerator, guess.denominator)
