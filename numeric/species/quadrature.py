"""The trapezoid rule for several smooth positive integrands that share one peak on the real line."""

import itertools
from collections.abc import Callable, Sequence
from operator import add, mul

from flint import arb

from finetti.numeric.arithmetic.values import Ball
from finetti.symbolic.errors import OutOfReach

Node = tuple[Ball, Ball, Sequence[Ball]]  # the place, its weight, and the integrands there

_STRAIGHT = 6  # widths from the centre within which the nodes are almost evenly spaced
_HALVINGS = 14
_FARTHEST = 400


def rule(integrands: Callable[[Ball], Sequence[Ball]], centre: Ball, width: Ball, bits: int) -> list[Node]:
    """Nodes at centre + width c sinh(t/c), for t on a grid that is halved until the integrals have that accuracy.

    Each integrand must fall for good once it is negligible, as a log-concave one does.
    """

    def node(t: float) -> Node:
        sinh, cosh = (arb(t) / _STRAIGHT).sinh_cosh()
        place = (centre + width * _STRAIGHT * sinh).mid()
        return place, width * cosh, integrands(place)

    tolerance = arb(2) ** -bits
    nodes = [node(0)]
    sums, ends = totals(nodes), []
    for step in (-2.0, 2.0):
        for t in itertools.count(step, step):
            nodes.append(node(t))
            parts = totals(nodes[-1:])
            sums = [*map(add, sums, parts)]
            if all(part < tolerance * whole for part, whole in zip(parts, sums, strict=True)):
                break
            if abs(t) > _FARTHEST:
                raise OutOfReach("an integral of the NGG model has a tail that cannot be followed")
        ends.append(t)
    step = 2.0
    agreement = arb(2) ** -(bits * 2 // 3)  # a halving about doubles the right bits
    for _ in range(_HALVINGS):
        fresh = [node(ends[0] + step * (i + 0.5)) for i in range(round((ends[1] - ends[0]) / step))]
        nodes += fresh
        step /= 2
        pairs = [*zip(sums, totals(fresh), strict=True)]
        if all(abs(old - new) <= agreement * old for old, new in pairs):
            return [(place, weight * step, values) for place, weight, values in nodes]
        sums = [old + new for old, new in pairs]
    raise OutOfReach("an integral of the NGG model does not converge")


def totals(nodes: Sequence[Node]) -> list[Ball]:
    _, weights, rows = zip(*nodes, strict=True)
    return [sum(map(mul, weights, column)) for column in zip(*rows, strict=True)]
