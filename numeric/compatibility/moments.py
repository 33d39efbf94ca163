"""An expectation as a checked closed form, or else as the integral that it is."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import sympy

from finetti.numeric.arithmetic.values import Imprecise, Infinite
from finetti.numeric.compatibility.region import HOLDING, Region, Values, plain, value, where
from finetti.numeric.isolation import last_within
from finetti.symbolic.claims.result import Result
from finetti.symbolic.compatibility.forms import integral, tidy
from finetti.symbolic.compatibility.integrals import Closed, closed, total
from finetti.symbolic.compatibility.inverses import Expr, Piece, at_end, inside, smooth_pieces
from finetti.symbolic.errors import BadInput, Divergent, FinettiError, InternalError, OutOfReach, TimedOut, Undefined

_SEARCH_SECONDS, _SYMPY_SECONDS = 6.0, 2.0


@dataclass(frozen=True)
class Moment:
    """`check` says that the integral has this closed form. It is None for an integral that stays one."""

    expression: Expr
    check: Result | None = None


def antiderivative(body: Expr, x: Expr) -> Expr | None:
    """SymPy's, if it finds one in time that the formula language can hold."""
    with suppress(FinettiError):
        found = last_within(
            _SYMPY_SECONDS, lambda: [sympy.integrate(body, x, conds="none", meijerg=False, heurisch=False)]
        )
        if not found.has(sympy.Integral, sympy.Piecewise):
            plain(found)
            return found
    return None


def proposed(region: Region, pieces: Sequence[Piece], z: Expr) -> Closed | None:
    """The search counts its steps, so that a busy machine finds the same. The time limit is for one that hangs."""
    smooth = [part for piece in pieces for part in smooth_pieces(piece, z, region.sign)]

    def search() -> list[Closed | None]:
        return [total(closed(piece, z, region.sign) or _by_antiderivative(region, piece, z) for piece in smooth)]

    try:
        return last_within(_SEARCH_SECONDS, search)
    except (TimedOut, InternalError):  # SymPy is not trusted, and however it fails the integral is still there
        return None


def _by_antiderivative(region: Region, piece: Piece, z: Expr) -> Closed | None:
    if any(f.func is not sympy.exp and f.has(z) for f in piece.body.atoms(sympy.Function)):
        return None
    if any(not power.exp.is_Integer and power.base.has(z) for power in piece.body.atoms(sympy.Pow)):
        return None
    if (primitive := antiderivative(sympy.powsimp(piece.body), z)) is None:
        return None
    # log|y| is as good an antiderivative as log(y).
    near = inside(piece.low, piece.high)
    primitive = primitive.replace(sympy.log, lambda y: sympy.log((region.sign(y.xreplace({z: near})) or 1) * y))
    low, high = (at_end(primitive, z, end, near, region.sign) for end in piece[:2])
    return None if (high - low).has(sympy.nan, sympy.oo, -sympy.oo, sympy.zoo) else Closed(high - low)


def settled(region: Region, whole: Expr, form: Expr | None, shorten: bool = True) -> Moment:
    """The form, if it is confirmed to equal the integral."""
    if form is not None and not form.has(sympy.nan, sympy.zoo):
        with suppress(BadInput):  # a function that the formula language lacks
            check = region.confirmed(region.claim(whole, form := tidy(form) if shorten else form))
            if check.verdict in HOLDING:
                return Moment(form, check)
    return Moment(whole)


def refuse_infinite(region: Region, pieces: Sequence[Piece], z: Expr, found: Closed | None, what: str) -> None:
    """The terms of a closed form say where to look. Without one, the points and the edges of the range are tried."""
    whole = integral(pieces, z)
    failing = [
        (need, region.point(result.counterexample.point))
        for need in (found.positive if found else ())
        if not need.is_number or region.sign(need) != 1
        if (result := region.hunted(region.claim(need, 0, ">"), 3.0)).counterexample
        if result.counterexample.lhs != "diverges"
    ]
    needs = [need for need, _ in failing]
    tries = [point for _, point in failing] + ([] if found and not failing else [*region.points, *region.edges])
    for point in tries:
        if _diverges(whole, point):
            remedy = _remedy(region, needs) or "add a condition that leaves such values out"
            shown = {s: x for s, x in point.items() if s in whole.free_symbols}
            everywhere = any(need.is_number for need in needs) or not shown
            if not everywhere and not needs and all(_diverges(whole, other) for other in tries):
                raise BadInput(f"the {what} is infinite at every point tried, such as{where(shown)[3:]}")
            raise BadInput(f"the {what} is infinite" + ("" if everywhere else f"{where(shown)}; {remedy}"))


def _diverges(whole: Expr, point: Values) -> bool:
    try:
        return isinstance(value(whole, point, 64), Infinite)
    except Divergent:
        return True
    except (OutOfReach, TimedOut, Imprecise, Undefined):
        return False


def _remedy(region: Region, needs: Sequence[Expr]) -> str:
    """The conditions, without the factors of fixed sign and without those that follow from another."""
    open_parts = []
    for need in needs:
        factors = sympy.Mul.make_args(sympy.factor(need))
        ways = [region.sign(factor) for factor in factors]
        part = sympy.Mul(*(way or factor for way, factor in zip(ways, factors, strict=True)))
        open_parts.append(sympy.expand(sympy.numer(sympy.together(need)) if part.is_number else part))
    if len(symbols := sympy.Tuple(*open_parts).free_symbols) == 1:
        with suppress(NotImplementedError, sympy.PolynomialError):
            s = sympy.Symbol(next(iter(symbols)).name, real=True)
            if all(part.is_polynomial() for part in open_parts):
                tests = [part.xreplace(dict.fromkeys(symbols, s)) > 0 for part in open_parts]
                solved = sympy.Intersection(*(sympy.solve_univariate_inequality(t, s, relational=False) for t in tests))
                if isinstance(solved, sympy.Interval):
                    ends = [f"{s} {r} {plain(end)}" for end, r in zip(solved.args, "><", strict=False) if end.is_finite]
                    return f"add the condition {' and '.join(ends)}"
    parts = [f"{plain(part)} > 0" for part in dict.fromkeys(open_parts) if not part.is_number]
    return f"add the condition {' and '.join(parts)}" if parts else ""
