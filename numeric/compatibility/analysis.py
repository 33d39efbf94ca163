"""From a model to its mean, variance, distance and metric, and to verdicts on the compatibility equations."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import sympy

from finetti.numeric.compatibility.coupling import Coupling, coupling_of
from finetti.numeric.compatibility.law import Law, law_of
from finetti.numeric.compatibility.moments import InfiniteMoment, Moment, proposed, refuse_infinite, settled
from finetti.numeric.compatibility.numbers import Numbers, written
from finetti.numeric.compatibility.region import HOLDING, Region, Values, named, plain, where
from finetti.numeric.compatibility.result import Compatibility, Working
from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.result import Counterexample, Result, Verdict
from finetti.symbolic.compatibility.equations import Geometry, as_written
from finetti.symbolic.compatibility.forms import integral, tidy
from finetti.symbolic.compatibility.integrals import Closed, is_plain
from finetti.symbolic.compatibility.inverses import Expr, Piece, Unordered, zeros
from finetti.symbolic.compatibility.model import Model
from finetti.symbolic.compatibility.pivots import Chart
from finetti.symbolic.errors import EvaluationError, OutOfReach
from finetti.symbolic.formula import nodes

_TABLE_DIGITS, _TABLE_POINTS, _TABLE_SECONDS = 10, 3, 15.0


def analysed(model: Model) -> Compatibility:
    return _Analysis(model).result()


def paired(model: Model, more: Sequence[nodes.Formula] = ()) -> Region:
    """The range of two values of the parameter."""
    twins = [nodes.substitute(condition, {model.parameter: model.other}) for condition in model.conditions]
    return Region({*model.symbols, model.other}, [*dict.fromkeys((*model.conditions, *twins)), *more])


class _Analysis:
    def __init__(self, model: Model) -> None:
        self.model, self.region = model, Region(model.symbols, model.conditions)
        self.pairs = paired(model).like(self.region, model.parameter, model.other)
        self.law: Law = law_of(model, self.region)
        self.t, self.tau = self.law.t, self.pairs.symbols[model.other]
        self.coupling: Coupling = coupling_of(self.law, self.pairs, self.tau)
        self.z, self.parts = self.coupling.chart.z, self.coupling.smooth(self.region)

    def _kept(self, moment: Moment) -> Expr:
        self.law.checks += [moment.check] if moment.check else []
        return moment.expression

    def _routes(self) -> list[Coupling]:
        """Ways to write an expectation. The first is the one to show if none gives a closed form."""
        law, quantity = self.law, self.law.read(self.model.quantity)
        assert law.chart
        charts = [Chart(law.x, tuple(law.density), (law.x,) * len(law.density), False)] * bool(law.density) + [
            law.chart
        ]
        routes = [Coupling(c, tuple(quantity.xreplace({law.x: place}) for place in c.positions)) for c in charts]
        return [*dict.fromkeys(routes)] if quantity.has(law.x) else [self.coupling]

    def _moments(self) -> tuple[Expr, Expr, Expr | None]:
        """The mean, the variance, and the second moment if it has a closed form."""
        region, routes = self.region, self._routes()

        def power(route: Coupling, k: int) -> list[Piece]:
            return [weight._replace(body=body**k * weight.body) for weight, body, _ in route.smooth(region)]

        def search(k: int) -> tuple[list[Piece], Expr, Closed | None]:
            for route in (
                routes if all(is_plain(piece.body, self.law.x) for piece in self.law.density) else reversed(routes)
            ):
                if found := proposed(region, power(route, k), route.chart.z):
                    return power(route, k), route.chart.z, found
            return power(routes[0], k), routes[0].chart.z, None

        pieces, z, second = search(2)
        refuse_infinite(region, pieces, z, second, "variance")
        *mean, first = search(1)
        m = self._kept(settled(region, integral(*mean), first and first.value))
        v = settled(region, integral(pieces, z) - m**2, second and second.value - m**2)
        return m, self._kept(v), tidy(second.value) if second and v.check else None

    def _distance(self, m: Expr, square: Expr | None) -> Expr | None:
        chart, t, tau, z = self.coupling.chart, self.t, self.tau, self.z
        if not chart.fixed:
            return None
        values = [(body, body.xreplace({t: tau})) for body in self.coupling.values]
        whole = integral(chart.weighted([(a - b) ** 2 for a, b in values]), z)
        if square is None:
            return whole

        def form(region: Region) -> Expr | None:
            cross = proposed(region, chart.weighted([a * b for a, b in values]), z)
            if cross is None:
                return None
            both, apart = square + square.xreplace({t: tau}) - 2 * tidy(cross.value), (m - m.xreplace({t: tau})) ** 2
            return min(tidy(both), apart + tidy(both - apart), key=sympy.count_ops)

        with suppress(Unordered):
            return self._kept(settled(self.pairs, whole, form(self.pairs), shorten=False))
        with suppress(Unordered):
            order = nodes.Compare("<", self.model.parameter, self.model.other)
            region = paired(self.model, [order]).like(self.region, self.model.parameter, self.model.other)
            if (half := settled(region, whole, form(region), shorten=False)).check:
                rising = self._kept(half)
                return sympy.Piecewise((rising, t <= tau), (rising.xreplace({t: tau, tau: t}), True))
        return whole

    def _speeds(self, coupling: Coupling) -> list[Piece]:
        """The squared speed of the quantity's quantiles, weighted."""
        t, chart, found = self.t, coupling.chart, []
        w = sympy.Symbol(nodes.fresh("w", self.model.symbols).name, real=True)
        for weight, body, i in coupling.smooth(self.region):
            speed = body.diff(t)
            if not chart.fixed:
                below = (*chart.weights[:i], chart.weights[i]._replace(high=chart.z))
                cdf = (
                    coupling.cdf[i]
                    if coupling.cdf
                    else integral([p._replace(body=p.body.xreplace({chart.z: w})) for p in below], w)
                )
                unknown = not coupling.cdf or cdf.diff(t).has(sympy.meijerg, sympy.Subs, sympy.Derivative)
                speed -= body.diff(chart.z) * (sympy.Derivative(cdf, t) if unknown else cdf.diff(t)) / weight.body
            found.append(weight._replace(body=sympy.powsimp(speed**2 * weight.body)))
        return found

    def _metric(self, distance: Expr | None) -> tuple[Expr, bool]:
        """The metric, and whether it is a second derivative of the closed form of the distance."""
        speeds, z, law = self._speeds(self.coupling), self.z, self.law
        whole = integral(speeds, z)
        if whole.has(sympy.Derivative):
            return whole, False
        found = proposed(self.region, speeds, z)
        if found or self.coupling.chart.fixed:
            refuse_infinite(self.region, speeds, z, found, "metric")
        if distance is not None and not distance.has(sympy.Piecewise) and not _integrates(distance, z):
            if (
                half := settled(self.region, whole, (distance.diff(self.tau, 2) / 2).xreplace({self.tau: self.t}))
            ).check:
                return self._kept(half), True
        if not found and law.cdf and self.coupling.chart == law.chart and law.chart.fixed:
            direct = self._speeds(replace(self._routes()[0], cdf=tuple(law.cdf)))
            found = None if integral(direct, law.x).has(sympy.Derivative) else proposed(self.region, direct, law.x)
        return self._kept(settled(self.region, whole, found and found.value)), False

    def result(self) -> Compatibility:
        region, t, chart = self.region, self.t, self.coupling.chart
        if not chart.fixed and any(
            not self.law.same(a.high, b.low) for a, b in zip(chart.weights, chart.weights[1:], strict=False)
        ):
            raise OutOfReach(
                "the support has a gap that mass may cross, and then the distance has no second derivative"
            )
        m, v, square = self._moments()
        distance = self._distance(m, square)
        numbers = None
        if not chart.fixed:
            parts = tuple((weight, body) for weight, body, _ in self.parts)
            numbers = Numbers(parts, self.z, t, tuple(region.symbols.values()), m, v)
            self.law.notes.append(
                "no quantile function was found in closed form, so the distance is given in numbers only"
            )
        try:
            g, direct = self._metric(distance)
        except InfiniteMoment as error:
            g, direct, obstacle = sympy.oo, False, f"{error}"
        else:
            obstacle = "the metric vanishes, and (44) divides by it: the law of the quantity does not move" * (g == 0)
        geometry = Geometry(t, m, v, g)
        tabulated = numbers is not None and _integrates(g, self.z)
        working = Working(self.law, self.pairs, self.tau, geometry, numbers, tabulated)
        if obstacle:
            stated = region.claim(2 * sympy.Symbol("g"), 2 * sympy.Symbol("g"))
            first = region.hunted(region.claim(0, 0)) if g == 0 else Result(stated, Verdict.UNDECIDED, "", obstacle)
            equations = [first, Result(region.claim(sympy.Symbol("residual"), 0), Verdict.UNDECIDED, "", obstacle)]
            residuals = (sympy.S.Zero if g == 0 else None, None)
        else:
            residual, second = self._second(geometry, distance if direct else None, numbers if tabulated else None)
            equations = [self._first(geometry, distance if direct else None, second), second]
            residuals = (sympy.S.Zero, residual)
            self._note_zeros(g)
        return Compatibility(
            self.model,
            *(None if e is None else plain(e) for e in (m, v, distance, g)),
            residuals=tuple(None if r is None else plain(r) for r in residuals),
            equations=tuple(
                self._weakest(result, label) for result, label in zip(equations, ("43", "44"), strict=True)
            ),
            checks=tuple(self.law.checks),
            notes=tuple(self.law.notes),
            working=working,
        )

    def _note_zeros(self, g: Expr) -> None:
        for zero in [] if g.has(sympy.Integral) else dict.fromkeys(zeros(sympy.factor(g), self.t)):
            if self.region.sign(sympy.exp(zero)) == 1 and self.region.holds({**self.region.points[0], self.t: zero}):
                self.law.notes.append(f"the metric vanishes at {self.t} = {plain(zero)}, where (44) has no meaning")

    def _weakest(self, result: Result, label: str) -> Result:
        """A proof of an equation between formulas counts only if the formulas have proofs too."""
        result = replace(result, claim=replace(result.claim, label=label, source=f"({label})"))
        if result.verdict is Verdict.PROVED and not self.law.is_proved:
            method = "exact for these formulas, of which some were checked numerically"
            return replace(result, verdict=Verdict.VERIFIED, method=method, certificate=None)
        return result

    def _written(self, geometry: Geometry, distance: Expr) -> list[tuple[nodes.Formula, nodes.Formula]]:
        return as_written(plain(geometry.m), plain(geometry.v), plain(distance), self.model.parameter, self.model.other)

    def _first(self, geometry: Geometry, distance: Expr | None, second: Result) -> Result:
        if distance is not None:
            result = self.region.confirmed(self.region.claim(*self._written(geometry, distance)[0]))
            if result.verdict in HOLDING:
                return result
        stated = self.region.claim(2 * geometry.g, 2 * geometry.g)
        points = second.points or ((second.counterexample.point,) if second.counterexample else ())
        if second.verdict is Verdict.UNDECIDED:
            return Result(stated, Verdict.UNDECIDED, "", second.reason)
        return Result(
            stated,
            Verdict.VERIFIED,
            "each side is twice the metric, which was finite where it was tried",
            points=points,
        )

    def _second(self, geometry: Geometry, distance: Expr | None, numbers: Numbers | None) -> tuple[Expr, Result]:
        region, (left, right) = self.region, geometry.sides()
        stated, residual = region.claim(left, right), left - right
        if numbers:
            return residual, self._tabulated(stated, numbers)
        if any(_integrates(side, z) for side in (left, right) for z in (self.z, self.law.x, self.law.z)):
            return residual, region.confirmed(stated)
        sides = self._written(geometry, distance)[1] if distance is not None else (plain(left), plain(right))
        short = tidy(tidy(left) - tidy(right))
        if short != 0 and region.sign(residual) == 0:
            short = sympy.S.Zero
        check = region.confirmed(region.claim(nodes.difference(*sides), short))
        if check.verdict not in HOLDING:
            return residual, region.hunted(stated)
        if short == 0:
            whole = region.confirmed(region.claim(*sides))
            return short, whole if whole.verdict is Verdict.PROVED else region.hunted(stated, search=False)
        self.law.checks.append(check)
        return short, region.hunted(region.claim(tidy(left), tidy(right)), search=False)

    def _tabulated(self, stated: Claim, numbers: Numbers) -> Result:
        settings, held, doubt = Settings(_TABLE_DIGITS, _TABLE_SECONDS, "auto"), [], ""
        for point in self._plainest():
            try:
                _, right, residual = numbers.equation(point, settings)
                if 0 not in residual:
                    at = (
                        Evaluator(stated.lhs, [*map(plain, point)], settings).detailed(*point.values()),
                        written(right, settings),
                    )
                    example = Counterexample(named(point), *map(str, at))
                    return Result(
                        stated, Verdict.REFUTED, "two tables of the density, of different fineness", "", example
                    )
            except EvaluationError as error:
                doubt = doubt or f"{where(point).strip()}, {error}"
                continue
            held.append(named(point))
        if doubt:
            return Result(stated, Verdict.UNDECIDED, "", doubt)
        return Result(
            stated,
            Verdict.VERIFIED,
            f"holds at {len(held)} points, to {_TABLE_DIGITS} digits",
            points=tuple(held),
            digits=_TABLE_DIGITS,
        )

    def _plainest(self) -> list[Values]:
        ones = dict.fromkeys(self.region.symbols.values(), sympy.S.One)
        return [*[ones] * self.region.holds(ones), *self.region.points[:_TABLE_POINTS]]


def _integrates(expression: Expr, z: Expr) -> bool:
    return any(z in node.variables for node in expression.atoms(sympy.Integral))
