"""Linear recurrences solved one first-order factor at a time, each found as in Petkovšek (1992)."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice, product

from finetti.symbolic.proof.ratio import Ratio
from finetti.symbolic.search.linear import nullspace
from finetti.symbolic.search.sketch import Space, common_denominator

_MAX_DEGREE = 5
_MAX_PAIRS = 600


def quotients(space: Space, weights: Sequence[Ratio]) -> Iterator[Ratio]:
    """Each y(n)/y(n - 1) of a hypergeometric y for which y(n) is the weighted sum of y(n - 1), y(n - 2), ..."""
    one, order = space.sketch.one, len(weights)
    if order == 1:
        yield weights[0]
        return
    scale = common_denominator(weights, one)
    p = [scale, *(-w * scale for w in weights)]
    found = set()
    pairs = product(_divisors(space, space.next(p[-1], order - 1)), _divisors(space, p[0]))
    for above, below in islice(pairs, _MAX_PAIRS):
        # With y(n)/y(n - 1) = z above/below times c(n)/c(n - 1), the equation for c has these coefficients over z^i.
        terms = [c / math.prod((space.next(above / below, -j) for j in range(i)), start=one) for i, c in enumerate(p)]
        for z in _rates(space, terms):
            for c in _polynomials(space, [term / z**i for i, term in enumerate(terms)]):
                if (quotient := z * above / below * c / space.next(c, -1)) not in found:
                    found.add(quotient)
                    yield quotient


def _divisors(space: Space, p: Ratio) -> list[Ratio]:
    choices = [[(q / q.leading(space.x)) ** e for e in range(m + 1)] for q, m in space.moving_factors(p).items()]
    return [math.prod(chosen, start=space.sketch.one) for chosen in product(*choices)]


def _rates(space: Space, terms: Sequence[Ratio]) -> Iterator[Ratio]:
    """The roots of the equation that the leading coefficients make, as far as they are rational."""
    x, top = space.x, max(term.degree(space.x) for term in terms if term)
    z = space.sketch.generator(x)
    leading = (
        term.leading(x) * z ** (len(terms) - i) for i, term in enumerate(terms) if term and term.degree(x) == top
    )
    for factor in space.moving_factors(sum(leading, z * 0)):
        if factor.degree(x) == 1 and factor != z:
            yield -factor.coefficients(x)[0] / factor.leading(x)


def _polynomials(space: Space, terms: Sequence[Ratio]) -> Iterator[Ratio]:
    one, n = space.sketch.one, space.sketch.generator(space.x)
    scale = common_denominator(terms, one)
    columns = [
        sum((term * scale * (n - i) ** e for i, term in enumerate(terms)), n * 0) for e in range(_MAX_DEGREE + 1)
    ]
    for solution in nullspace([column.coefficients(space.x) for column in columns], one, space.sketch.tick):
        yield sum((c * n**e for e, c in enumerate(solution)), n * 0)


def divided(space: Space, weights: Sequence[Ratio], quotient: Ratio) -> list[Ratio]:
    """The weights of the shorter recurrence that y(n) - quotient y(n - 1) obeys."""
    shorter = [-space.sketch.one]
    for i, weight in enumerate(weights[:-1]):
        shorter.append(weight + shorter[-1] * space.next(quotient, -i))
    return shorter[1:]
