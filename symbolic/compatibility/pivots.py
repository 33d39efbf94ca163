"""A model as a moving image of one fixed law. The points that share a value of the pivot are matched optimally."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy
from sympy import oo

from finetti.symbolic.compatibility.forms import integral, tidy
from finetti.symbolic.compatibility.inverses import Expr, Piece, Sign, changed, inside, parts_in
from finetti.symbolic.formula.convert import as_formula


@dataclass(frozen=True)
class Chart:
    """On each interval of `z`, a density `weights[i].body`, and the observation `positions[i]` as a function of z.

    In a `fixed` chart the weights are free of the parameter, and so z labels the quantiles. Otherwise z is x itself.
    """

    z: Expr
    weights: tuple[Piece, ...]
    positions: tuple[Expr, ...]
    fixed: bool

    def weighted(self, bodies: Sequence[Expr]) -> list[Piece]:
        return [weight._replace(body=body * weight.body) for weight, body in zip(self.weights, bodies, strict=True)]

    def separated(self, bodies: Sequence[Expr], moving: Sequence[Expr]) -> Expr | None:
        """The expectation through moments that are free of the parameters, as in a location or a scale family."""
        if not self.fixed or len(set(bodies)) > 1:
            return None
        found = sympy.S.Zero
        for term in sympy.Add.make_args(sympy.expand(bodies[0], power_exp=False, log=False)):
            factor, rest = term.as_independent(self.z, as_Add=False)
            if rest.has(*moving):
                return None
            # As one of our nodes, since SymPy would try to evaluate a constant integral of its own, without end.
            found += factor * (1 if rest == 1 else as_formula(integral(self.weighted([rest] * len(bodies)), self.z)))
        return found


def candidates(pieces: Sequence[Piece], hints: Sequence[Expr], x: Expr, t: Expr) -> Iterator[Expr]:
    """Functions of x and t whose law may be free of t."""
    low, high = pieces[0].low, pieces[-1].high
    yield x
    ends = [end for end in (low, high) if end not in (oo, -oo)]
    if any(end.has(t) for end in ends):
        yield from [(x - low) / (high - low)] if len(ends) == 2 else [x / ends[0], x - ends[0]]
    for part in parts_in(sympy.Tuple(*(piece.body for piece in pieces), *hints), x):
        if not part.has(t):
            continue
        scale, rest = part.as_independent(x, as_Add=False)
        base, power = rest.as_base_exp()
        if part.is_Mul and base != sympy.E and power.is_Integer and power % 2 == 0:
            yield base * (scale if scale.is_positive else -scale).as_independent(t, as_Add=False)[1] ** (1 / power)
        if part.is_Pow and part.exp.has(t) and not part.exp.has(x):
            yield part.base ** (part.exp + 1)
        yield -part if part.could_extract_minus_sign() else part


def charted(pieces: Sequence[Piece], pivot: Expr, x: Expr, t: Expr, z: Expr, t0: Expr, sign: Sign) -> Chart | None:
    """The chart of a pivot, if its law seems to be the same as at t = t0."""
    weights, positions = [], []
    for piece in pieces:
        # The density of the pivot, as a function of x, is constant along the lines on which the pivot is.
        density = piece.body / pivot.diff(x)
        drift = density.diff(t) - density.diff(x) * pivot.diff(t) / pivot.diff(x)
        if sign((drift / density).xreplace({x: inside(piece.low, piece.high)})) != 0:
            return None
        if not (found := changed(piece, x, pivot, z, sign)):
            return None
        (low, high, weight), position = found
        if any(end.has(t) and sign(end.diff(t)) != 0 for end in (low, high)):
            return None
        weights.append(Piece(*(tidy(part.xreplace({t: t0})) for part in (low, high, weight))))
        positions.append(position)
    if any(weight.body.has(sympy.nan, sympy.zoo) for weight in weights):
        return None
    return Chart(z, tuple(weights), tuple(positions), fixed=True)
