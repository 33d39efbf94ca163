"""Whether a formula is a law, and on which interval."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise, permutations

import sympy
from sympy import oo

from finetti.numeric.arithmetic.values import Imprecise, Infinite, magnitude
from finetti.numeric.compatibility.region import Region, plain, value, where
from finetti.symbolic.claims.result import Result, Verdict, point_text
from finetti.symbolic.compatibility.forms import integral, tidy
from finetti.symbolic.compatibility.inverses import (
    Expr,
    Piece,
    Unordered,
    at_end,
    branch,
    changed,
    compared,
    inside,
    parts_in,
    smooth_pieces,
    zeros,
)
from finetti.symbolic.compatibility.model import CDF, DENSITY, QUANTILE, Model, U, X
from finetti.symbolic.compatibility.pivots import Chart
from finetti.symbolic.errors import BadInput, OutOfReach, Undefined
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_sympy
from finetti.symbolic.formula.nodes import Formula

SHARES = [sympy.Rational(k, 211) for k in (90, 1, 15, 50, 125, 160, 195, 210)]
_NARROWER = "if that value is not meant, add a condition that leaves it out"
_SIGN_SECONDS = 3.0


def interval(low: Expr, high: Expr, x: Expr) -> str:
    return f"{plain(low)} < {x} < {plain(high)}"


def between(piece: Piece, x: Expr) -> list[Formula]:
    ends = ((piece.low, ">"), (piece.high, "<"))
    return [nodes.Compare(relation, plain(x), plain(end)) for end, relation in ends if end not in (oo, -oo)]


@dataclass
class Law:
    """A model's `density`, with its `cdf` on each piece if that was given; or for a quantile function a `chart`."""

    model: Model
    region: Region
    density: list[Piece] = field(default_factory=list)
    cdf: list[Expr] = field(default_factory=list)
    chart: Chart | None = None
    checks: list[Result] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    certain: bool = True  # whether every sign that was needed has a proof

    def __post_init__(self) -> None:
        self.x, self.t = sympy.Symbol("x", real=True), self.region.symbols[self.model.parameter]
        self.z = sympy.Symbol(nodes.fresh("z", self.model.symbols).name, real=True)

    @property
    def is_proved(self) -> bool:
        return self.certain and all(check.verdict is Verdict.PROVED for check in self.checks)

    def read(self, formula: Formula, variable: Formula = X, name: Expr = None) -> Expr:
        return as_sympy(formula).xreplace({**self.region.symbols, variable: self.x if name is None else name})

    def limit(self, piece: Piece, x: Expr, upper: bool) -> Expr:
        end = piece[upper]
        found = at_end(piece.body, x, end, inside(piece.low, piece.high), self.region.sign)
        return sympy.Limit(piece.body, x, end, "-" if upper else "+") if found is sympy.nan else found

    def same(self, a: Expr, b: Expr) -> bool:
        return a == b or (not sympy.Tuple(a, b).atoms() & {oo, -oo} & {a, b} and self.region.sign(a - b) == 0)

    def jump(self, pieces: Sequence[Piece], x: Expr) -> Expr | None:
        """A point at which two pieces do not meet."""
        joints = (a.high for a, b in pairwise(pieces) if a.high == b.low and not self._meet(a, b, x))
        return next(joints, None)

    def _meet(self, a: Piece, b: Piece, x: Expr) -> bool:
        return self.same(self.limit(a, x, True), self.limit(b, x, False))

    def negative(self, pieces: Sequence[Piece], x: Expr, what: str, thorough: bool = True) -> str | None:
        """Where the function is below 0, as text; None if no such point is found."""
        for piece in pieces:
            for point in (*self.region.points, *self.region.edges):
                for share in SHARES:
                    place = inside(piece.low, piece.high, share)
                    at = {x: place.xreplace(point), **point}
                    try:
                        found = value(
                            piece.body.xreplace({x: place}) if not at[x].is_Rational else piece.body,
                            {s: v for s, v in at.items() if v.is_Rational},
                        )
                    except (OutOfReach, Imprecise):
                        continue
                    except Undefined as error:
                        raise BadInput(f"the {what} has no value{where(at)}: {error}; {_NARROWER}") from None
                    if not isinstance(found, Infinite) and found < 0:
                        return where(at)
        for piece in pieces if thorough else ():
            result = self.region.hunted(self.region.claim(piece.body, 0, ">=", between(piece, x)), _SIGN_SECONDS)
            if result.counterexample and result.counterexample.lhs != "diverges":
                return f" at {point_text(result.counterexample.point)}" if result.counterexample.point else ""
            self.checks += [result] * (result.verdict in (Verdict.PROVED, Verdict.VERIFIED))
            self.certain &= result.verdict is Verdict.PROVED
        return None


def law_of(model: Model, region: Region) -> Law:
    law = Law(model, region)
    if model.kind == QUANTILE:
        _from_quantile(law)
    else:
        test = law.read(nodes.All(*model.support))
        stated = sympy.Piecewise((law.read(model.formula), test), (outside := sympy.Dummy(), True))
        pieces = [p for p in smooth_pieces(Piece(-oo, oo, stated), law.x, region.sign) if p.body != outside]
        if not pieces:
            raise BadInput("no x satisfies the conditions on it")
        (_from_density if model.kind == DENSITY else _from_cdf)(law, pieces)
    return law


def _from_quantile(law: Law) -> None:
    u, sign = sympy.Symbol("u", positive=True), law.region.sign
    if law.model.support:
        test = sympy.Piecewise((1, law.read(nodes.All(*law.model.support), U, u)), (0, True))
        if test.has(X) or any(branch(test, u, share, sign) != 1 for share in SHARES):
            raise BadInput(
                "a quantile function fixes its own support, for 0 < u < 1; leave out the conditions on u and x"
            )
    pieces = smooth_pieces(Piece(sympy.S.Zero, sympy.S.One, law.read(law.model.formula, U, u)), u, sign)
    chart = Chart(u, tuple(p._replace(body=sympy.S.One) for p in pieces), tuple(p.body for p in pieces), True)
    if inverted := sorted(pieces[0].body.atoms(sympy.erfinv), key=str) if len(pieces) == 1 else []:
        chart, way = _through_erf(law, pieces[0], u, inverted[0])
        slopes = [chart.weights[0]._replace(body=way * chart.positions[0].diff(law.z))]
    else:
        slopes = [piece._replace(body=piece.body.diff(u)) for piece in pieces]
    if (place := law.negative(slopes, chart.z, QUANTILE)) is not None:
        meaning = "".join(f", where {note}" for note in law.notes)
        raise BadInput(f"the quantile function is not monotone: it decreases{place}{meaning}; {_NARROWER}")
    for a, b in pairwise(pieces):
        if sign(step := law.limit(b, u, False) - law.limit(a, u, True)) not in (0, 1):
            raise BadInput(f"the quantile function is not monotone: it steps by {plain(step)} at u = {plain(a.high)}")
    if any(piece.high.has(law.t) for piece in pieces) and (step := law.jump(pieces, u)) is not None:
        raise OutOfReach(f"the quantile function jumps at u = {plain(step)}, so the distance has no second derivative")
    if any(piece.high.has(law.t) for piece in pieces):  # the kinks move, so the cases stay in the formula
        chart = Chart(u, (Piece(sympy.S.Zero, sympy.S.One, sympy.S.One),), (law.read(law.model.formula, U, u),), True)
    law.chart = chart


def _through_erf(law: Law, piece: Piece, u: Expr, inverted: Expr) -> tuple[Chart, int]:
    """The chart in which a value of erfinv is the variable, and whether that rises or falls with u."""
    z, y, sign = law.z, sympy.Dummy(real=True), law.region.sign
    if not (found := changed(piece._replace(body=sympy.S.One), u, inverted.args[0], y, sign)) or inverted.has(law.t):
        raise OutOfReach(f"{inverted} could not be taken as the variable of integration; give the CDF or the density")
    (low, high, weight), level = found
    if any(end in (oo, -oo) or sign(1 - end**2) not in (0, 1) for end in (low, high)):
        span = f"from {plain(low)} to {plain(high)}"
        raise BadInput(f"{inverted} has no value for some u: its argument runs {span}, and must stay within -1 and 1")
    density = weight.xreplace({y: sympy.erf(z)}) * sympy.erf(z).diff(z)
    position = piece.body.xreplace({inverted: z}).xreplace({u: level.xreplace({y: sympy.erf(z)})})
    law.notes.append(f"{z} stands for {inverted}")
    chart = Chart(z, (Piece(sympy.erfinv(low), sympy.erfinv(high), density),), (position,), True)
    return chart, sign(inverted.args[0].diff(u).xreplace({u: SHARES[0]})) or 0


def _windows(law: Law, pieces: Sequence[Piece], marks: Sequence[Expr]) -> Iterator[list[Piece]]:
    """The pieces between any two of these points, or of the points at which a part of the formula vanishes."""
    x, sign = law.x, law.region.sign
    parts = [part for piece in pieces for part in parts_in(piece.body, x)]
    ends = [pieces[0].low, pieces[-1].high, sympy.S.Zero, *marks, *(zero for part in parts for zero in zeros(part, x))]
    real: list[Expr] = []
    for end in ends:
        if (end in (oo, -oo) or sign(sympy.exp(end)) == 1) and not any(law.same(end, other) for other in real):
            real.append(end)
    for low, high in permutations(real, 2):
        with suppress(Unordered):
            if (
                compared(pieces[0].low, low, sign) <= 0 > compared(low, high, sign)
                and compared(high, pieces[-1].high, sign) <= 0
            ):
                kept = [p for p in pieces if compared(p.high, low, sign) > 0 > compared(p.low, high, sign)]
                if kept:
                    kept[0] = kept[0]._replace(low=low)
                    kept[-1] = kept[-1]._replace(high=high)
                    yield kept


def _from_density(law: Law, pieces: list[Piece]) -> None:
    x, region = law.x, law.region
    if not (pieces := [piece for piece in pieces if piece.body != 0]):
        raise BadInput("the density does not integrate to one: it is 0")
    advice = ""
    if not law.model.support and (pieces[0].low, pieces[-1].high) == (-oo, oo) and not _may_be_density(law, pieces):
        marks = (sympy.S.One, -sympy.S.One, *region.symbols.values())
        fits = [window for window in _windows(law, pieces, marks) if _may_be_density(law, window)]
        advice = "; if its support is not the whole line, give it as a condition such as x > 0"
        if len(fits) == 1:
            pieces, advice = fits[0], ""
            law.notes.append(f"the support was taken to be {interval(pieces[0].low, pieces[-1].high, x)}")
    try:
        place = law.negative(pieces, x, DENSITY)
    except BadInput as error:
        raise BadInput(f"{error}{advice}") from None
    if place is not None:
        raise BadInput(f"the density is negative{place}{advice or f'; {_NARROWER}'}")
    mass = region.confirmed(region.claim(integral(pieces, x), 1))
    if found := mass.counterexample:
        at = f" at {point_text(found.point)}" if found.point else ""
        amount = "diverges" if found.lhs == "diverges" else f"is {found.lhs}"
        over = interval(pieces[0].low, pieces[-1].high, x)
        raise BadInput(f"the density does not integrate to one: its integral over {over} {amount}{at}{advice}")
    if mass.verdict is Verdict.UNDECIDED:
        raise OutOfReach(f"whether the density integrates to one could not be told: {mass.reason}")
    law.checks.append(mass)
    law.density = pieces


def _may_be_density(law: Law, pieces: Sequence[Piece]) -> bool:
    with suppress(BadInput, OutOfReach, Undefined, Imprecise, Unordered):
        if law.negative(pieces, law.x, DENSITY, thorough=False) is None:
            masses = (value(integral(pieces, law.x), point, 64) for point in law.region.points[:3])
            return all(not isinstance(mass, Infinite) and (mass == 1 or magnitude(mass - 1) < -20) for mass in masses)
    return False


def _from_cdf(law: Law, pieces: list[Piece]) -> None:
    x = law.x

    def rises(window: Sequence[Piece]) -> bool:
        return law.same(law.limit(window[0], x, False), sympy.S.Zero) and law.same(
            law.limit(window[-1], x, True), sympy.S.One
        )

    def slopes(window: Sequence[Piece]) -> list[Piece]:
        return [piece._replace(body=tidy(piece.body.diff(x))) for piece in window]

    def sound(window: Sequence[Piece]) -> bool:
        with suppress(BadInput, Unordered):
            return law.negative(slopes(window), x, CDF, thorough=False) is None
        return False

    if not rises(pieces):
        marks = [zero for piece in pieces for zero in zeros(piece.body - 1, x)]
        ranges = [window for window in _windows(law, pieces, (*marks, sympy.S.One)) if rises(window)]
        if not ranges:
            raise BadInput(_fault_of_cdf(law, pieces, slopes(pieces)))
        if len(fits := [window for window in ranges if sound(window)] or ranges[:1]) > 1:
            options = " and on ".join(interval(window[0].low, window[-1].high, x) for window in fits)
            raise BadInput(f"the CDF rises from 0 to 1 on {options}; give the support as a condition")
        pieces = fits[0]
        law.notes.append(f"the CDF rises from 0 to 1 on {interval(pieces[0].low, pieces[-1].high, x)}")
    density = slopes(pieces)
    if (place := law.negative(density, x, CDF)) is not None:
        raise BadInput(f"the CDF is not monotone: it decreases{place}; {_NARROWER}")
    if (step := law.jump(pieces, x)) is not None:
        raise BadInput(f"the CDF jumps at x = {plain(step)}; the law must be continuous")
    law.density = [piece for piece in density if piece.body != 0]
    law.cdf = [piece.body for piece, slope in zip(pieces, density, strict=True) if slope.body != 0]
    if law.region.confirmed(
        law.region.claim(integral(law.density, x), 1), law.region.points[:2], search=False
    ).counterexample:
        raise BadInput("the CDF is not continuous: its derivative does not integrate to one")


def _fault_of_cdf(law: Law, pieces: Sequence[Piece], slopes: Sequence[Piece]) -> str:
    x, over = law.x, interval(pieces[0].low, pieces[-1].high, law.x)
    with suppress(BadInput):
        if (place := law.negative(slopes, x, CDF, thorough=False)) is not None:
            return f"the CDF is not monotone: it decreases{place}; {_NARROWER}"
    ends = law.limit(pieces[0], x, False), law.limit(pieces[-1], x, True)
    found = (
        "" if sympy.Tuple(*ends).has(sympy.Limit) else f": on {over} it goes from {plain(ends[0])} to {plain(ends[1])}"
    )
    advice = f"check the range of x, and that each parameter has its own, such as {law.t} > 0"
    return f"no interval was found on which the CDF rises from 0 to 1{found}; {advice}"
