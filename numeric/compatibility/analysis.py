"""From a model to verdicts on the compatibility equations."""

from dataclasses import replace
from itertools import pairwise

import sympy

from finetti.numeric.compatibility.law import Law
from finetti.numeric.compatibility.numbers import Numbers, written
from finetti.numeric.compatibility.quantities import InfiniteMetric, Quantities
from finetti.numeric.compatibility.region import HOLDING, Region, named, plain, where
from finetti.numeric.compatibility.result import Compatibility, Working
from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import Settings
from finetti.symbolic.claims.claim import Claim
from finetti.symbolic.claims.result import Counterexample, Result, Verdict
from finetti.symbolic.compatibility.equations import Geometry, as_written
from finetti.symbolic.compatibility.forms import tidy
from finetti.symbolic.compatibility.inverses import Expr, zeros
from finetti.symbolic.compatibility.model import Model
from finetti.symbolic.errors import EvaluationError, NearZero, OutOfReach
from finetti.symbolic.formula import nodes

TABLES, _TABLE_POINTS = Settings(10, 20.0, "auto"), 3
_STILL = "the metric vanishes, and (44) divides by it: the law of the quantity does not move with the parameter"

Sides = tuple[nodes.Formula, nodes.Formula]


def analysed(model: Model) -> Compatibility:
    found = Quantities(model)
    law, region, t, chart = found.law, found.region, found.t, found.coupling.chart
    if not chart.fixed and any(not law.same(a.high, b.low) for a, b in pairwise(chart.weights)):
        raise OutOfReach("the support has a gap that mass may cross, and then the distance has no second derivative")
    m, v, square = found.moments()
    distance = found.distance(m, square)
    if distance is None:
        law.notes.append("no quantile function was found in closed form, so the distance is given in numbers only")
    try:
        g, derived = found.metric(distance)
        obstacle = _STILL * (g == 0)
    except InfiniteMetric as error:
        g, derived, obstacle = sympy.oo, False, str(error)
    numbers, geometry = None, Geometry(t, m, v, g)
    if found.direct and (distance is None or found.is_open(g)):
        parts = tuple((weight, body) for weight, body, _ in found.direct.smooth(region))
        numbers = Numbers(parts, law.x, t, tuple(region.symbols.values()), m, v)
    tabulated = numbers is not None and found.is_open(g)
    residuals: tuple[Expr | None, ...]
    if obstacle:
        second = Result(region.claim(sympy.Symbol("residual"), 0), Verdict.UNDECIDED, "", obstacle)
        first = region.hunted(region.claim(0, 0)) if g == 0 else second
        residuals = (sympy.S.Zero if g == 0 else None, None)
    else:
        left, right = geometry.sides()
        sides = as_written(plain(m), plain(v), plain(distance), model.parameter, model.other) if derived else None
        if numbers and tabulated:
            residual, second = left - right, _tabulated(region, region.claim(left, right), numbers)
        elif found.is_open(left - right):
            residual, second = left - right, region.confirmed(region.claim(left, right), search=False)
        else:
            residual, second = _closed(law, left, right, sides[1] if sides else (plain(left), plain(right)))
        first, residuals = _first(region, g, sides[0] if sides else None, second), (sympy.S.Zero, residual)
        _note_zeros(law, g)
    return Compatibility(
        model,
        plain(m),
        plain(v),
        None if distance is None else plain(distance),
        plain(g),
        tuple(None if residual is None else plain(residual) for residual in residuals),
        (weakest(law, first, 43), weakest(law, second, 44)),
        tuple(law.checks),
        tuple(law.notes),
        Working(law, found.pairs, found.tau, numbers, tabulated),
    )


def weakest(law: Law, result: Result, number: int) -> Result:
    """A proof of an equation between formulas counts only if the formulas have proofs too."""
    result = replace(result, claim=replace(result.claim, label=str(number), source=f"({number})"))
    if result.verdict is Verdict.PROVED and not law.is_proved:
        method = "exact for these formulas, of which some were checked numerically"
        return replace(result, verdict=Verdict.VERIFIED, method=method, certificate=None)
    return result


def _note_zeros(law: Law, g: Expr) -> None:
    region = law.region
    for zero in [] if g.has(sympy.Integral, nodes.Integral) else dict.fromkeys(zeros(sympy.factor(g), law.t)):
        point = region.points[0]
        within = region.sign(sympy.exp(zero)) == 1 and region.holds({**point, law.t: zero.xreplace(point)})
        if within and region.sign(g.xreplace({law.t: zero})) == 0:  # and is not 0/0
            law.notes.append(f"the metric vanishes at {law.t} = {plain(zero)}, where (44) has no meaning")


def _first(region: Region, g: Expr, sides: Sides | None, second: Result) -> Result:
    if sides and (result := region.confirmed(region.claim(*sides))).verdict in HOLDING:
        return result
    stated = region.claim(2 * g, 2 * g)
    if second.verdict is Verdict.UNDECIDED:
        return Result(stated, Verdict.UNDECIDED, "", second.reason)
    points = (second.counterexample.point,) if second.counterexample else second.points
    method = "each side is twice the metric, which was finite where it was tried"
    return Result(stated, Verdict.VERIFIED, method, points=points)


def _closed(law: Law, left: Expr, right: Expr, sides: Sides) -> tuple[Expr, Result]:
    """The residual of (44) in a short form, and the verdict."""
    region, residual = law.region, left - right
    stated = region.claim(left, right)
    if residual.has(nodes.Integral) and tidy(residual) == 0:  # the integrals are constants, and too slow for a hunt
        result = region.confirmed(stated, region.points[:3])
        return sympy.S.Zero if result.verdict in HOLDING else residual, result
    if residual.has(nodes.Integral):
        return residual, region.confirmed(stated, search=False)
    if region.sign(residual) == 0:
        whole = region.confirmed(region.claim(*sides), region.points[:3])
        result = whole if whole.verdict is Verdict.PROVED else region.hunted(stated, 4.0, search=False)
        return sympy.S.Zero if result.verdict in HOLDING else residual, result
    short = tidy(tidy(left) - tidy(right))
    if (check := region.confirmed(region.claim(nodes.difference(*sides), short))).verdict in HOLDING:
        law.checks.append(check)
        residual = short
    return residual, region.hunted(stated, search=False)


def _tabulated(region: Region, stated: Claim, numbers: Numbers) -> Result:
    ones, held, doubt = dict.fromkeys(region.symbols.values(), sympy.S.One), [], ""
    for point in (*[ones] * region.holds(ones), *region.points[:_TABLE_POINTS]):
        try:
            _, right, residual = numbers.equation(point, TABLES)
            if 0 not in residual:
                example = Counterexample(named(point), _left(stated, point), str(written(right, TABLES)))
                return Result(stated, Verdict.REFUTED, "two tables of the density, of different fineness", "", example)
            held.append(named(point))
        except EvaluationError as error:
            doubt = doubt or f"{where(point).strip()}, {error}"
    if doubt:
        return Result(stated, Verdict.UNDECIDED, "", doubt)
    method = f"holds at {len(held)} points, to {TABLES.digits} digits"
    return Result(stated, Verdict.VERIFIED, method, points=tuple(held), digits=TABLES.digits)


def _left(stated: Claim, point: dict[Expr, Expr]) -> str:
    try:
        return str(Evaluator(stated.lhs, [*map(plain, point)], TABLES).detailed(*point.values()))
    except NearZero as error:
        return f"smaller than {error.bound}"
