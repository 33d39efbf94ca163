"""Fisher information and Kullback-Leibler divergence, of the law of an observation."""

from contextlib import suppress
from itertools import pairwise

import sympy
from sympy import oo

from finetti.numeric.compatibility.law import Law
from finetti.numeric.compatibility.moments import proposed, refuse_infinite, settled
from finetti.numeric.compatibility.region import Region, paired, plain
from finetti.numeric.compatibility.result import Compatibility
from finetti.symbolic.claims.derived import Derived
from finetti.symbolic.claims.result import Result, Verdict
from finetti.symbolic.compatibility.forms import integral, tidy
from finetti.symbolic.compatibility.inverses import Expr, Piece, Unordered, changed, smooth_pieces
from finetti.symbolic.errors import BadInput, OutOfReach
from finetti.symbolic.formula import nodes


def density_of(law: Law) -> list[Piece]:
    """That of a quantile function needs its inverse."""
    if law.density:
        return law.density
    assert law.chart
    pieces = []
    for weight, position in zip(law.chart.weights, law.chart.positions, strict=True):
        for part in smooth_pieces(weight._replace(body=position), law.chart.z, law.region.sign):
            if not (found := changed(part._replace(body=weight.body), law.chart.z, part.body, law.x, law.region.sign)):
                raise OutOfReach("the quantile function could not be inverted; give the density")
            pieces.append(found[0])
    return pieces


def _logarithm(density: Expr) -> Expr:
    """A sum in which nothing underflows. A factor of unknown sign goes in by its size."""
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(density))
    return sympy.Add(*(power * sympy.expand_log(sympy.log(abs(base))) for base, power in powers))


def _support(law: Law) -> list[Expr]:
    assert law.chart
    if law.density:
        return [law.density[0].low, law.density[-1].high]
    ends = []
    for i, upper in ((0, False), (-1, True)):
        piece = law.chart.weights[i]._replace(body=law.chart.positions[i])
        ends.append(law.limit(smooth_pieces(piece, law.chart.z, law.region.sign)[i], law.chart.z, upper))
    return ends


def _moves(law: Law, end: Expr) -> bool:
    if end.has(sympy.Limit):
        raise OutOfReach("the ends of the support were not found; give the density")
    return bool(end.has(law.t) and law.region.sign(end.diff(law.t)) != 0)


def expectation(region: Region, pieces: list[Piece], z: Expr, what: str) -> Derived:
    """A closed form, or else the integral itself if it has a value where it is tried."""
    whole, found = integral(pieces, z), proposed(region, pieces, z)
    refuse_infinite(region, pieces, z, found, what)
    check = settled(region, whole, found and found.value).check
    return Derived(**vars(_itself(region, whole) if check is None else check))


def _itself(region: Region, whole: Expr) -> Result:
    result = region.confirmed(region.claim(whole, whole), region.points[:3], search=False)
    method = "the definition; no closed form was found" * (result.verdict is Verdict.VERIFIED)
    return Result(result.claim, result.verdict, method, result.reason, points=result.points)


def information(found: Compatibility) -> Derived:
    law = found.working.law
    chart, t = law.chart, law.t
    assert chart
    if any(_moves(law, end) for end in _support(law)):
        raise BadInput(f"the support moves with {t}, so the model has no Fisher information")
    if law.density:
        if (step := _moving_jump(law)) is not None:
            raise BadInput(f"the density jumps at x = {plain(step)}, so the model has no Fisher information")
        scores = [(p.body.diff(t) / p.body if p.body.is_Add else _score(p.body, t)) for p in law.density]
        scores = [score.xreplace({law.x: position}) for score, position in zip(scores, chart.positions, strict=True)]
        return expectation(law.region, chart.weighted([score**2 for score in scores]), chart.z, "Fisher information")
    z, pieces, densities = chart.z, [], []
    for weight, position in zip(chart.weights, chart.positions, strict=True):
        for part in smooth_pieces(weight._replace(body=position), z, law.region.sign):
            density = weight.body / part.body.diff(z)
            score = _score(density, t) - _score(density, z) * part.body.diff(t) / part.body.diff(z)
            if score.has(sympy.nan, sympy.zoo):
                raise BadInput("the law has an atom, and so no density")
            pieces.append(part._replace(body=tidy(score) ** 2 * weight.body))
            densities.append((part._replace(body=density), part.body))
    for (a, place), (b, _) in pairwise(densities):
        if law.jump([a, b], z) is not None and _moves(law, place.xreplace({z: a.high})):
            raise BadInput("the density jumps at a point that moves, so the model has no Fisher information")
    return expectation(law.region, pieces, z, "Fisher information")


def _moving_jump(law: Law) -> Expr | None:
    for a, b in pairwise(law.density):
        if any(_moves(law, end) for end in (a.high, b.low)) and (
            a.high != b.low or law.jump([a, b], law.x) is not None
        ):
            return a.high
    return None


def _score(density: Expr, t: Expr) -> Expr:
    """The logarithmic derivative, factor by factor."""
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(density))
    return sympy.Add(
        *(e.diff(t) * sympy.log(base) + e * base.diff(t) / base for base, e in powers if sympy.Tuple(base, e).has(t))
    )


def divergence(found: Compatibility) -> Derived:
    """K(t || tau). It is infinite where the support at t is not within that at tau."""
    working, model = found.working, found.model
    law, tau = working.law, working.tau
    t, x, pieces = law.t, law.x, density_of(law)
    ends = zip((pieces[0].low, pieces[-1].high), (">=", "<="), strict=True)
    within = [nodes.Compare(r, plain(end), plain(end.xreplace({t: tau}))) for end, r in ends if _moves(law, end)]
    if any(a.high != b.low and sympy.Tuple(a.high, b.low).has(t) for a, b in pairwise(pieces)):
        raise OutOfReach("the support has a gap that moves")
    logarithms = [(_logarithm(piece.body), x <= piece.high if piece is not pieces[-1] else True) for piece in pieces]
    other = sympy.Piecewise(*logarithms).xreplace({t: tau})
    direct = [p._replace(body=(own - other) * p.body) for p, (own, _) in zip(pieces, logarithms, strict=True)]

    def on(conditions: list[nodes.Formula]) -> Derived:
        region = paired(model, law.region, conditions)
        smooth = [part for piece in direct for part in smooth_pieces(piece, x, region.sign)]
        chart = law.chart
        if law.density and chart and chart.fixed and len(smooth) == 1:
            ratio = (logarithms[0][0] - other).xreplace({x: chart.positions[0]})
            return expectation(region, chart.weighted([ratio]), chart.z, "divergence")
        return expectation(region, smooth, x, "divergence")

    try:
        first = on(within)
    except BadInput as error:
        if within and "no point" in str(error):  # only the same support is within itself, as under a shift
            equal = nodes.Compare("=", model.parameter, model.other)
            return _by_cases(working.pairs, [(sympy.S.Zero, equal), (oo, nodes.All())], [])
        raise
    except Unordered:
        with suppress(Unordered):
            orders = [nodes.Compare(relation, model.parameter, model.other) for relation in "<>"]
            halves = [on([*within, order]) for order in orders]
            cases = [(half.claim.rhs, order) for half, order in zip(halves, orders, strict=True)]
            cases = [(oo, nodes.Not(nodes.All(*within)))] * bool(within) + cases
            return _by_cases(working.pairs, [*cases, (sympy.S.Zero, nodes.All())], halves)
        raise OutOfReach("the kinks of the density come in an order that depends on the parameters") from None
    if not within:
        return first
    test = within[0] if len(within) == 1 else nodes.All(*within)
    return _by_cases(working.pairs, [(first.claim.rhs, test), (oo, nodes.All())], [first])


def _by_cases(region: Region, cases: list[tuple[nodes.Formula, nodes.Formula]], parts: list[Derived]) -> Derived:
    """Each case was checked under its own condition."""
    definitions = {part.claim.rhs: part.claim.lhs for part in parts}
    left, right = (nodes.Cases(*((table.get(body, body), test) for body, test in cases)) for table in (definitions, {}))
    if (doubt := next((part for part in parts if part.verdict is Verdict.UNDECIDED), None)) is not None:
        return doubt
    method = "; ".join(dict.fromkeys(part.method for part in parts)) or "the supports differ"
    return Derived(region.claim(left, right), Verdict.VERIFIED, f"case by case: {method}")
