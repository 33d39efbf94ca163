"""The predicted quantity as a function of one variable, in such a way that equal values of it are matched optimally."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import sympy
from sympy import oo

from finetti.numeric.compatibility.law import SHARES, Law, between
from finetti.numeric.compatibility.moments import antiderivative, proposed
from finetti.numeric.compatibility.region import HOLDING, Region, plain
from finetti.symbolic.compatibility import pivots
from finetti.symbolic.compatibility.forms import integral, tidy
from finetti.symbolic.compatibility.inverses import (
    Expr,
    Piece,
    Unordered,
    changed,
    compared,
    cut,
    inside,
    smooth_pieces,
    zeros,
)
from finetti.symbolic.compatibility.pivots import Chart
from finetti.symbolic.errors import BadInput, OutOfReach


def chart_of(law: Law, density: Sequence[Piece], cdf: list[Expr]) -> Chart:
    """A fixed chart if a pivot is found, and otherwise the density itself. A CDF that turns up is put in `cdf`."""
    x, t, region = law.x, law.t, law.region

    def first(candidates: Sequence[Expr]) -> Chart | None:
        for pivot in dict.fromkeys(candidates):
            for t0 in dict.fromkeys((region.points[0][t], region.points[1 % len(region.points)][t])):
                chart = pivots.charted(density, pivot, x, t, law.z, _simple(region, t, t0), region.sign)
                if chart and _carries(law, density, chart):
                    return chart
        return None

    if found := first([*pivots.candidates(density, cdf, x, t)]):
        return found
    mean = proposed(region, [p._replace(body=x * p.body) for p in density], x)
    if mean and (second := proposed(region, [p._replace(body=x**2 * p.body) for p in density], x)):
        m, square = tidy(mean.value), second.value
        if found := first([x - m, x / sympy.sqrt(tidy(square)), (x - m) / sympy.sqrt(tidy(square - m**2))]):
            return found
    if not cdf:
        cdf += _integrated(law, density)
        if cdf and (found := first([*pivots.candidates(density, cdf, x, t)])):
            return found
    return _in_x(law, density)


def _simple(region: Region, t: Expr, t0: Expr) -> Expr:
    """1 or 0 makes the shortest weight, if the parameter can be that."""
    return next((n for n in map(sympy.Integer, (1, 0)) if region.holds({**region.points[0], t: n})), t0)


def _integrated(law: Law, density: Sequence[Piece]) -> list[Expr]:
    found, mass = [], sympy.S.Zero
    for piece in density:
        if (primitive := antiderivative(piece.body, law.x)) is None:
            return []
        low, high = (law.limit(piece._replace(body=primitive), law.x, upper) for upper in (False, True))
        if sympy.Tuple(low, high).has(sympy.Limit, oo, -oo):
            return []
        found.append(primitive - low + mass)
        mass += high - low
        stated = law.region.claim(found[-1].diff(law.x), piece.body, "=", between(piece, law.x))
        if law.region.hunted(stated, 3.0).verdict not in HOLDING:
            return []
    return found if law.same(mass, sympy.S.One) else []


def _carries(law: Law, density: Sequence[Piece], chart: Chart) -> bool:
    """Whether each position carries its weight to the density, from end to end."""
    checks, z = [], chart.z
    for piece, weight, position in zip(density, chart.weights, chart.positions, strict=True):
        way = law.region.sign(position.diff(z).xreplace({z: inside(weight.low, weight.high)}))
        ends = [law.limit(weight._replace(body=position), z, upper) for upper in (False, True)][:: way or 1]
        if not way or not all(map(law.same, ends, piece[:2])):
            return False
        carried = piece.body.xreplace({law.x: position}) * way * position.diff(z)
        checks.append(law.region.hunted(law.region.claim(carried, weight.body, "=", between(weight, z)), 3.0))
    if all(check.verdict in HOLDING for check in checks):
        law.checks += checks
        return True
    return False


@dataclass(frozen=True)
class Coupling:
    """The quantity is `values[i]` on piece i of the chart. `cdf` is the CDF on each piece, if it is known."""

    chart: Chart
    values: tuple[Expr, ...]
    cdf: tuple[Expr, ...] = ()

    def smooth(self, region: Region) -> list[tuple[Piece, Expr, int]]:
        """Each weight with the quantity, cut at its kinks, and the number of the chart's piece."""
        return [
            (Piece(part.low, part.high, weight.body), part.body, i)
            for i, (weight, body) in enumerate(zip(self.chart.weights, self.values, strict=True))
            for part in smooth_pieces(weight._replace(body=body), self.chart.z, region.sign)
        ]


def views(law: Law) -> list[Coupling]:
    """The quantity under the density, if that was given, and then in the law's own chart."""
    assert law.chart
    quantity, charts = law.read(law.model.quantity), [_in_x(law, law.density)] * bool(law.density) + [law.chart]
    return [
        Coupling(chart, tuple(quantity.xreplace({law.x: place}) for place in chart.positions), tuple(law.cdf))
        for chart in dict.fromkeys(charts)
    ]


def coupling_of(law: Law, pairs: Region, tau: Expr) -> tuple[Coupling, Coupling | None]:
    """The best coupling, and if there is one, a coupling by a density in x, in which the quantity is monotone."""
    quantity, x = law.read(law.model.quantity), law.x
    law.chart = chart = law.chart or chart_of(law, law.density, law.cdf)
    if not quantity.has(x):
        unit = Piece(sympy.S.Zero, sympy.S.One, sympy.S.One)
        return Coupling(Chart(law.z, (unit,), (law.z,), True), (quantity,)), None
    first, coupling = views(law)[0], views(law)[-1]
    direct = first if law.density else None
    if quantity == x:
        return coupling, direct
    parts = coupling.smooth(law.region)
    values = [weight._replace(body=body) for weight, body, _ in parts]
    if (step := law.jump(values, chart.z)) is not None:
        place = chart.positions[next(i for weight, _, i in parts if weight.high == step)].xreplace({chart.z: step})
        raise BadInput(f"the quantity jumps at y = {plain(tidy(place))}; it must be continuous")
    slopes = [weight._replace(body=body.diff(first.chart.z)) for weight, body, _ in first.smooth(law.region)]
    for way in (1, -1):
        if law.negative([p._replace(body=way * p.body) for p in slopes], first.chart.z, "quantity") is None:
            return coupling, direct
    if chart.fixed and _is_affine(law, values, chart.z, pairs, tau):
        return coupling, None
    density = _pushed(law, parts, chart.z)
    law.notes.append("the quantity is not monotone, so the distance is taken between its own laws")
    law.certain = False
    image = chart_of(law, density, cdf := list[Expr]())
    direct = Coupling(_in_x(law, density), (x,) * len(density), tuple(cdf))
    return Coupling(image, image.positions, tuple(cdf)), direct


def _in_x(law: Law, density: Sequence[Piece]) -> Chart:
    return Chart(law.x, tuple(density), (law.x,) * len(density), fixed=False)


def _is_affine(law: Law, values: Sequence[Piece], z: Expr, pairs: Region, tau: Expr) -> bool:
    """Whether the quantity at tau is a rising linear function of that at t, which keeps the order of its values."""
    if any(sympy.Tuple(piece.low, piece.high).has(law.t) for piece in values):
        return False
    slopes = [piece._replace(body=piece.body.diff(z)) for piece in values]
    seen = [piece.body.xreplace({z: inside(piece.low, piece.high, share)}) for piece in slopes for share in SHARES[:4]]
    if any(law.region.sign(slope**2) is None for slope in seen):
        return False
    if (first := next((slope for slope in seen if law.region.sign(slope**2)), None)) is None:
        return all(piece.body == 0 for piece in slopes)
    ratio = first.xreplace({law.t: tau}) / first
    if pairs.sign(ratio) != 1 or any(pairs.sign(slope.xreplace({law.t: tau}) - ratio * slope) != 0 for slope in seen):
        return False
    checks = [
        pairs.hunted(pairs.claim(p.body.xreplace({law.t: tau}), ratio * p.body, "=", between(p, z)), 3.0)
        for p in slopes
    ]
    checks.append(pairs.hunted(pairs.claim(ratio, 0, ">="), 3.0))
    law.checks += checks if (holds := all(check.verdict in HOLDING for check in checks)) else []
    return holds


def _pushed(law: Law, parts: Sequence[tuple[Piece, Expr, int]], z: Expr) -> list[Piece]:
    """The density of the quantity: the sum over the stretches on which it is monotone."""
    sign, y, images = law.region.sign, sympy.Dummy(real=True), []
    refusal = OutOfReach(
        "the quantity is not monotone in y, or changes direction with a parameter, and its own law was not found;"
        " narrow the range of the parameters, or give that law"
    )
    try:
        for weight, body, _ in parts:
            for low, high in pairwise(cut(weight.low, weight.high, zeros(sympy.factor(body.diff(z)), z), sign)):
                if not (found := changed(Piece(low, high, weight.body), z, body, y, sign)):
                    raise refusal
                images.append(found[0])
        ends = cut(-oo, oo, (end for image in images for end in image[:2] if end not in (oo, -oo)), sign)
        density = [
            Piece(
                low,
                high,
                sympy.Add(
                    *(i.body for i in images if compared(i.low, low, sign) <= 0 <= compared(i.high, high, sign))
                ).xreplace({y: law.x}),
            )
            for low, high in pairwise(ends)
        ]
    except Unordered:
        raise refusal from None
    density = [piece for piece in density if piece.body != 0]
    before = integral([w._replace(body=w.body * sympy.atan(body - 1)) for w, body, _ in parts], z)
    after = integral([piece._replace(body=piece.body * sympy.atan(law.x - 1)) for piece in density], law.x)
    if (
        law.region.confirmed(law.region.claim(before, after), law.region.points[:3], search=False).verdict
        not in HOLDING
    ):
        raise refusal
    return density
