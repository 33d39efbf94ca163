"""Posterior expansions and Bayes risks of a model, to first order in 1/n."""

from typing import Any

import sympy
from sympy import oo

from finetti.numeric.arithmetic.values import Infinite
from finetti.numeric.compatibility.analysis import TABLES, weakest
from finetti.numeric.compatibility.information import density_of, divergence, expectation, information
from finetti.numeric.compatibility.law import SHARES, interval
from finetti.numeric.compatibility.region import HOLDING, Region, named, plain, value
from finetti.numeric.compatibility.result import Compatibility
from finetti.numeric.compiler import decimals
from finetti.symbolic.claims.domain import Domain, as_conditions, assumptions
from finetti.symbolic.claims.result import Counterexample, Result, Verdict, point_text
from finetti.symbolic.compatibility.equations import Geometry, Posterior, correction
from finetti.symbolic.compatibility.forms import integral, slope, tidy
from finetti.symbolic.compatibility.inverses import Expr, Piece, inside, smooth_pieces
from finetti.symbolic.compatibility.model import X, valued
from finetti.symbolic.compatibility.results import PosteriorTerms, PriorFreeConditions, RiskTerms
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_sympy
from finetti.symbolic.formula.nodes import Formula


class _Setting:
    """The model again, over a range that also has the symbols of a prior or an estimator."""

    def __init__(self, found: Compatibility, things: list[Any], given: Any) -> None:
        model, self.found = found.model, found
        if found.residuals[1] is None:
            raise BadInput(found.equations[1].reason)
        self.formulas = [valued(thing, "prior, phase or estimator") for thing in things]
        more = [*(c for thing in things for c in assumptions(thing)), *as_conditions(given)]
        symbols = sympy.Tuple(*self.formulas).free_symbols
        if X in symbols - model.symbols:
            raise BadInput(
                f"a prior, a phase or an estimator is a function of the parameter {model.parameter}, not of x"
            )
        self.conditions = Domain((*model.conditions, *more)).facts()
        twins = [nodes.substitute(condition, {model.parameter: model.other}) for condition in model.conditions]
        self.region = Region({*model.symbols, *symbols, model.other}, [*dict.fromkeys((*self.conditions, *twins))])
        self.t, self.checks = self.region.symbols[model.parameter], list[Result]()
        self.geometry = Geometry(self.t, *map(self.read, (found.mean, found.variance, found.metric)))

    def read(self, formula: Formula) -> Expr:
        return as_sympy(formula).xreplace(self.region.symbols)

    def short(self, expression: Expr, conditions: tuple[Formula, ...] = ()) -> Formula:
        """A shorter form, if the checker confirms it."""
        if expression.has(sympy.nan, sympy.zoo):
            raise BadInput(
                "the prior, the metric or the curvature of the phase is 0 at that point, or has no value; "
                "choose another point"
            )
        if not expression.has(sympy.Integral) and (form := tidy(expression)) != expression:
            form = sympy.S.Zero if self.region.sign(expression) == 0 else form
            check = self.region.confirmed(self.region.claim(expression, form, "=", conditions))
            if check.verdict in HOLDING:
                self.checks.append(check)
                return plain(form)
        return plain(expression)

    def require(self, left: Expr, relation: str, message: str) -> None:
        result = self.region.hunted(self.region.claim(left, 0, relation), 3.0)
        if found := result.counterexample:
            raise BadInput(message + (f" (it fails at {point_text(found.point)})" if found.point else ""))
        if result.verdict is Verdict.UNDECIDED:
            raise BadInput(f"{message}, and that could not be confirmed: {result.reason}")

    def information(self) -> Expr:
        if (found := information(self.found)).expression is None:
            raise OutOfReach(f"the Fisher information was not found: {found.reason}")
        self.checks.append(found)
        return self.read(found.expression)


def posterior_terms(found: Compatibility, prior: Any, phase: Any, at: Any, given: Any) -> PosteriorTerms:
    if phase is not None and at is None:
        raise BadInput("say with at= where the phase has its minimum")
    setting = _Setting(found, [prior, *(thing for thing in (phase, at) if thing is not None)], given)
    t, tau, model = setting.t, setting.region.symbols[found.model.other], setting.geometry
    p, *rest = map(setting.read, setting.formulas)
    point = {t: rest[-1]} if at is not None else {}

    def there(expression: Expr) -> Expr:
        return (
            as_sympy(nodes.substitute(plain(expression), {plain(k): plain(x) for k, x in point.items()})).xreplace(
                setting.region.symbols
            )
            if point
            else expression
        )

    if point and not all(setting.region.holds({**x, t: point[t].xreplace(x)}) for x in setting.region.points):
        raise BadInput(f"{plain(point[t])} is not in the range of {t}; choose a point inside it")
    if phase is None:
        setting.information()  # refuses a model that is not regular
        closed = divergence(found)
        if closed.expression is None or closed.expression.has(nodes.Cases):
            raise OutOfReach("the divergence is not smooth, or was not found; give a phase")
        setting.checks.append(closed)
        curvature, skew = (slope(setting.read(closed.expression), tau, k).xreplace({tau: t}) for k in (2, 3))
    else:
        setting.require(there(rest[0].diff(t)), "=", "the phase must have the derivative 0 at its minimum")
        curvature, skew = rest[0].diff(t, 2), rest[0].diff(t, 3)
        setting.require(there(curvature), ">", "the phase must have a positive second derivative at its minimum")
    setting.require(there(p), ">", "the prior density must be positive")
    posterior = Posterior(t, sympy.expand(sympy.powsimp(sympy.expand(p.diff(t) / p))), curvature, skew)
    distance = found.distance_squared
    shift = setting.short(there(posterior.shift(model)))
    size = nodes.fresh("n", set(setting.region.symbols))
    return PosteriorTerms(
        risk=setting.short(there(posterior.risk(model))),
        distance=None if distance is None else setting.short(there(posterior.mean(setting.read(distance)))),
        shift=shift,
        least_distance=setting.short(there(posterior.least_distance(model))),
        gap=setting.short(there(setting.read(found.residuals[1]) / curvature)),
        estimator=nodes.plus(plain(there(t)), plain(setting.read(shift) / size)),
        checks=tuple(setting.checks),
    )


def risk_terms(found: Compatibility, prior: Any, given: Any) -> RiskTerms:
    setting = _Setting(found, [prior], given)
    t, model, p = setting.t, setting.geometry, setting.read(setting.formulas[0])
    ranges = [c for c in setting.conditions if found.model.parameter in c.free_symbols]
    others = Region(
        set(setting.region.symbols) - {found.model.parameter, found.model.other},
        [c for c in setting.conditions if c not in ranges],
    )
    others.symbols = {name: setting.region.symbols[name] for name in others.symbols}
    s = sympy.Symbol(t.name, real=True)
    test = as_sympy(nodes.substitute(nodes.All(*ranges), {**setting.region.symbols, found.model.parameter: s}))
    stated = Piece(-oo, oo, sympy.Piecewise((p.xreplace({t: s}), test), (0, True)))
    pieces = [piece for piece in smooth_pieces(stated, s, others.sign) if piece.body != 0]
    setting.require(p, ">=", "the prior density must not be negative")
    mass = others.confirmed(others.claim(integral(pieces, s), 1))
    if mass.verdict not in HOLDING:
        over = interval(pieces[0].low, pieces[-1].high, s) if pieces else "the range"
        why = f"its integral over {over} is {mass.counterexample.lhs}" if mass.counterexample else mass.reason
        raise BadInput(f"the prior density does not integrate to one: {why.replace('is diverges', 'diverges')}")
    fisher = setting.information()

    def averaged(function: Expr, what: str) -> Formula:
        body = setting.read(setting.short(function)).xreplace({t: s})
        result = expectation(others, [piece._replace(body=body * piece.body) for piece in pieces], s, what)
        setting.checks.append(result)
        return result.claim.rhs

    leading = averaged(model.v, "prior mean of the variance")
    # By the law of total variance, this is (47) once its terms in v are integrated by parts.
    first_order = averaged(slope(model.m, t) ** 2 / fisher, "coefficient of 1/n in the risk")
    gamma = integrand = None
    if (natural := _natural_slope(setting)) is not None and not p.has(sympy.Piecewise):
        mean_slope = fisher / natural
        skew = 2 * natural.diff(t) * mean_slope + natural * mean_slope.diff(t)
        gamma = setting.short(correction(p, fisher, natural, t))
        integrand = setting.short(Posterior(t, p.diff(t) / p, fisher, skew).risk(model) + model.v * setting.read(gamma))
    return RiskTerms(tuple(setting.checks), leading, first_order, gamma, integrand)


def _natural_slope(setting: _Setting) -> Expr | None:
    """In an exponential family, the derivative of log f in x and t is a function of t times one of x."""
    law = setting.found.working.law
    try:
        pieces = density_of(law)
    except OutOfReach:
        return None
    if any(piece.high.has(law.t) for piece in pieces):
        return None
    mixed = [piece._replace(body=tidy((piece.body.diff(law.x) / piece.body).diff(law.t))) for piece in pieces]
    seen = [piece.body.xreplace({law.x: inside(piece.low, piece.high, share)}) for piece in mixed for share in SHARES]
    natural = next((tidy(f) for f in seen if law.region.sign(f**2)), None)
    if natural is None or any(law.region.sign((f / natural).diff(law.t)) != 0 for f in seen):
        return None
    return setting.read(plain(natural.as_independent(law.t, as_Add=False)[1]))


def prior_free_conditions(found: Compatibility, shift: Any, given: Any) -> PriorFreeConditions:
    setting = _Setting(found, [shift], given)
    name = nodes.fresh("n", found.model.symbols)
    if name in setting.region.symbols:
        raise BadInput(f"the shift is the coefficient of 1/{name} in the estimator, and so is free of {name}")
    residuals, conditions, n = [], [], sympy.Symbol(name.name, positive=True)
    for number, residual in enumerate(setting.geometry.conditions(setting.read(setting.formulas[0]), n), 48):
        parts = [setting.read(setting.short(part)) for part in (residual.xreplace({n: oo}), -residual.diff(n) * n**2)]
        residuals.append(plain(parts[0] + parts[1] / n))
        results = [_vanishes(setting, part) for part in parts]
        worst = min(
            results,
            key=lambda r: [Verdict.REFUTED, Verdict.UNDECIDED, Verdict.VERIFIED, Verdict.PROVED].index(r.verdict),
        )
        conditions.append(weakest(found.working.law, worst, number))
    return PriorFreeConditions(tuple(setting.checks), tuple(residuals), tuple(conditions))


def _vanishes(setting: _Setting, part: Expr) -> Result:
    stated, working, g = setting.region.claim(part, 0), setting.found.working, setting.geometry.g
    if working.numbers and working.tabulated and part.has(sympy.Derivative):
        point, names = setting.region.points[0], sympy.symbols("g g1", cls=sympy.Dummy)
        own = {symbol: point[setting.region.symbols[name]] for name, symbol in working.law.region.symbols.items()}
        balls = dict(zip(names, working.numbers.metric(own, TABLES), strict=True))
        found = value(part.subs(slope(g, setting.t), names[1]).subs(g, names[0]), {**point, **balls})
        if isinstance(found, Infinite) or not abs(found) > 0:
            return Result(stated, Verdict.UNDECIDED, "", "it cannot be told from 0 at the one point that was tabulated")
        example = Counterexample(
            named(own), decimals.decimal(found, 3) if decimals.rounds_alike(found, 3) else "not 0", "0"
        )
        return Result(stated, Verdict.REFUTED, "two tables of the density, of different fineness", "", example)
    return setting.region.confirmed(stated) if part.has(sympy.Integral) else setting.region.hunted(stated)
