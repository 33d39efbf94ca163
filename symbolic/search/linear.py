"""Rational solutions of linear equations with parameters: algebraic, difference and differential ones."""

from collections import Counter
from collections.abc import Callable, Sequence

from finetti.symbolic.proof.ratio import Ratio, Stuck
from finetti.symbolic.search.sketch import Space, common_denominator, product_of

_MAX_DEGREE = 80


def nullspace(columns: Sequence[Sequence[Ratio]], one: Ratio, tick: Callable[[], None]) -> list[list[Ratio]]:
    """One solution for each column that depends on those before it, with weight 1 on that column."""
    zero = one * 0
    rows = [
        {j: c[i] for j, c in enumerate(columns) if i < len(c) and c[i]}
        for i in range(max(map(len, columns), default=0))
    ]
    pivots: dict[int, dict[int, Ratio]] = {}
    for j in range(len(columns)):
        if candidates := [row for row in rows if j in row]:
            chosen = min(candidates, key=lambda row: (len(row[j].top) + len(row[j].bottom), len(row)))
            rows = [row for row in rows if row is not chosen]
            pivot = pivots[j] = {k: c / chosen[j] for k, c in chosen.items()}
            for row in (row for row in rows if j in row):
                tick()
                factor = row[j]
                for k, c in pivot.items():
                    row[k] = row.get(k, zero) - factor * c
                    if not row[k]:
                        del row[k]
    solutions = []
    for free in (j for j in range(len(columns)) if j not in pivots):
        values = {free: one}
        for j in sorted((j for j in pivots if j < free), reverse=True):
            values[j] = -sum((c * values[k] for k, c in pivots[j].items() if k in values), zero)
        solutions.append([values.get(j, zero) for j in range(len(columns))])
    return solutions


def first_order(space: Space, a: Ratio, sides: Sequence[Ratio]) -> list[tuple[list[Ratio], Ratio]]:
    """A basis of the weights and rational g for which a g(x + 1) - g(x), or g' + a g, is the sides' weighted sum.

    The denominator of g is bounded as in Abramov (1995) or Risch (1969), and then its degree as in Gosper (1978).
    """
    x, one = space.sketch.generator(space.x), space.sketch.one
    below = common_denominator(sides, one)
    denominator = _shift_denominator(space, a, below) if space.discrete else _derivative_denominator(space, a, below)
    degree = _degree(space, a, sides) + denominator.degree(space.x)
    if degree > _MAX_DEGREE:
        raise Stuck("a certificate would have too high a degree")
    if space.discrete:
        first, second = a / space.next(denominator), -(denominator**-1)
    else:
        first, second = denominator**-1, a / denominator + (denominator**-1).derivative(space.x)
    scale = common_denominator([first, second, below**-1], one)
    first, second = first * scale, second * scale
    columns = [
        first * ((x + 1) ** i if space.discrete else (x**i).derivative(space.x)) + second * x**i
        for i in range(degree + 1)
    ]
    count = len(columns)
    columns += [-side * scale for side in sides]
    solutions = nullspace([column.coefficients(space.x) for column in columns], one, space.sketch.tick)
    return [(s[count:], sum((c * x**i for i, c in enumerate(s[:count])), one * 0) / denominator) for s in solutions]


def offset_in_class(space: Space, p: Ratio) -> tuple[Ratio, int]:
    """A monic polynomial q and an integer s with p = q(x + s) up to a constant; q is the same for all shifts of p."""
    p /= p.leading(space.x)
    coefficients = p.coefficients(space.x)
    shift = int((coefficients[-2] / (len(coefficients) - 1)).offset.floor())
    return space.next(p, -shift), shift


def _shift_denominator(space: Space, a: Ratio, below: Ratio) -> Ratio:
    leading, trailing = space.next(a.numerator * below, -1), a.denominator * below
    common = Ratio(space.next(leading).top.gcd(trailing.top).gcd((a.denominator).top))
    leading, trailing = leading / space.next(common, -1), trailing / common
    classes: dict[Ratio, tuple[Counter[int], Counter[int]]] = {}
    for side, polynomial in enumerate((leading, trailing)):
        for p, m in space.moving_factors(polynomial).items():
            q, shift = offset_in_class(space, p)
            classes.setdefault(q, (Counter(), Counter()))[side][shift] += m
    factors = {}
    for q, (tops, bottoms) in classes.items():
        if tops and bottoms and max(tops) - min(bottoms) > _MAX_DEGREE:
            raise Stuck("a certificate would have too high a degree")
        for shift in range(min(bottoms, default=0), max(tops, default=-(10**6)) + 1) if bottoms else ():
            above = sum(m for s, m in tops.items() if s >= shift)
            factors[space.next(q, shift)] = min(above, sum(m for s, m in bottoms.items() if s <= shift))
    return product_of(factors, space.sketch.one)


def _derivative_denominator(space: Space, a: Ratio, below: Ratio) -> Ratio:
    poles = space.moving_factors(a.denominator)
    factors = {p: max(m - poles.get(p, 1), 0) for p, m in space.moving_factors(below).items()}
    return product_of(factors, space.sketch.one)


def _degree(space: Space, a: Ratio, sides: Sequence[Ratio]) -> int:
    """That of g, as numerator less denominator."""
    x = space.x
    right = max((side.degree(x) for side in sides if side), default=-(10**6))
    excess = a - 1 if space.discrete else a
    if excess and excess.degree(x) >= 0:
        return right - excess.degree(x)
    rate = (-excess.leading(x)).constant if excess and excess.degree(x) == -1 else 0
    return max(right + 1, int(rate.numerator)) if rate is not None and rate.denominator == 1 else right + 1
