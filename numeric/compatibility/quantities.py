"""The mean, the variance, the squared distance and the metric of the predicted quantity."""

from contextlib import suppress

import sympy

from finetti.numeric.compatibility.coupling import Coupling, coupling_of, views
from finetti.numeric.compatibility.law import law_of
from finetti.numeric.compatibility.moments import Moment, proposed, refuse_infinite, settled
from finetti.numeric.compatibility.region import Region, paired
from finetti.symbolic.compatibility.forms import integral, tidy
from finetti.symbolic.compatibility.integrals import Closed, is_plain
from finetti.symbolic.compatibility.inverses import Expr, Piece, Unordered
from finetti.symbolic.compatibility.model import Model
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes


class InfiniteMetric(Exception):
    """The model is a sound one, but the equations have no meaning for it."""


class Quantities:
    """`coupling` matches the quantiles at two parameters. `direct` does so in x, with the density, if it can."""

    def __init__(self, model: Model) -> None:
        self.model, self.region = model, Region(model.symbols, model.conditions)
        self.pairs = paired(model, self.region)
        self.law = law_of(model, self.region)
        self.t, self.tau = self.law.t, self.pairs.symbols[model.other]
        self.coupling, self.direct = coupling_of(self.law, self.pairs, self.tau)

    def is_open(self, expression: Expr) -> bool:
        """Whether it still holds an integral over the law that moves with the parameter."""
        ours = {self.coupling.chart.z, self.law.x, self.law.z}
        return any(
            ours & set(node.variables) and node.has(self.t, self.tau) for node in expression.atoms(sympy.Integral)
        )

    def _kept(self, moment: Moment) -> Expr:
        self.law.checks += [] if moment.check is None else [moment.check]
        self.law.certain &= moment.check is not None
        return moment.expression

    def moments(self) -> tuple[Expr, Expr, Expr | None]:
        """The mean, the variance, and the second moment if it has a closed form."""
        region, law = self.region, self.law
        routes = views(law) if law.read(self.model.quantity).has(law.x) else [self.coupling]
        order = routes if all(is_plain(piece.body, law.x) for piece in law.density) else routes[::-1]

        def power(route: Coupling, k: int) -> list[Piece]:
            return [weight._replace(body=body**k * weight.body) for weight, body, _ in route.smooth(region)]

        def search(k: int) -> tuple[list[Piece], Expr, Closed | None]:
            for route in order:
                if found := proposed(region, power(route, k), route.chart.z):
                    return power(route, k), route.chart.z, found
            return power(routes[0], k), routes[0].chart.z, None

        pieces, z, second = search(2)
        refuse_infinite(region, pieces, z, second, "variance")
        linear, variable, first = search(1)
        mean, square = (
            found.value if found else self._separated(routes[-1], [body**k for body in routes[-1].values])
            for k, found in ((1, first), (2, second))
        )
        m = self._kept(settled(region, integral(linear, variable), mean))
        v = settled(region, integral(pieces, z) - m**2, None if square is None else square - m**2)
        return m, self._kept(v), None if v.check is None else tidy(square)

    def _separated(self, coupling: Coupling, bodies: list[Expr]) -> Expr | None:
        self.law.certain = False  # that such moments are finite is only seen at points
        return coupling.chart.separated(bodies, (self.t, self.tau))

    def distance(self, m: Expr, square: Expr | None) -> Expr | None:
        chart, t, tau = self.coupling.chart, self.t, self.tau
        if not chart.fixed:
            return None
        values = [(body, body.xreplace({t: tau})) for body in self.coupling.values]
        whole = integral(chart.weighted([(a - b) ** 2 for a, b in values]), chart.z)
        if square is None:
            return whole

        def on(region: Region) -> Moment:
            if (cross := proposed(region, chart.weighted([a * b for a, b in values]), chart.z)) is None:
                return settled(region, whole, self._separated(self.coupling, [(a - b) ** 2 for a, b in values]))
            both, apart = square + square.xreplace({t: tau}) - 2 * tidy(cross.value), (m - m.xreplace({t: tau})) ** 2
            form = min(tidy(both), apart + tidy(both - apart), key=sympy.count_ops)
            return settled(region, whole, form, shorten=False)

        with suppress(Unordered):
            return self._kept(on(self.pairs))
        with suppress(Unordered):  # a kink that moves with the parameter
            order = nodes.Compare("<", self.model.parameter, self.model.other)
            if (half := on(paired(self.model, self.region, [order]))).check is not None:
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
                cdf = integral([p._replace(body=p.body.xreplace({chart.z: w})) for p in below], w)
                cdf = coupling.cdf[i] if coupling.cdf else cdf
                unknown = not coupling.cdf or cdf.diff(t).has(sympy.meijerg, sympy.Subs, sympy.Derivative)
                speed -= body.diff(chart.z) * (sympy.Derivative(cdf, t) if unknown else cdf.diff(t)) / weight.body
            found.append(weight._replace(body=sympy.powsimp(speed**2 * weight.body)))
        return found

    def metric(self, distance: Expr | None) -> tuple[Expr, bool]:
        """The metric, and whether it is a second derivative of the closed form of the distance."""
        region, second, wholes = self.region, None, list[Expr]()
        if distance is not None and not distance.has(sympy.Piecewise) and not self.is_open(distance):
            second = (distance.diff(self.tau, 2) / 2).xreplace({self.tau: self.t})
        for coupling in dict.fromkeys(filter(None, (self.coupling, self.direct))):
            speeds, z = self._speeds(coupling), coupling.chart.z
            if (whole := integral(speeds, z)).has(sympy.Derivative):
                wholes.insert(0, whole)
                continue
            wholes.append(whole)
            if (found := proposed(region, speeds, z)) or not self.direct:
                try:
                    refuse_infinite(region, speeds, z, found, "metric")
                except BadInput as error:
                    raise InfiniteMetric(error) from None
            for form in (second, found and found.value):
                if (moment := settled(region, whole, form)).check is not None:
                    return self._kept(moment), form is second
        return self._kept(Moment(wholes[-1])), False
