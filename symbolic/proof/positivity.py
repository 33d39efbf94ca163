"""The sign of a polynomial of higher degree, from the signs of polynomials in fewer variables."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

from flint import fmpq, fmpq_poly

from finetti.symbolic.proof.ratio import Ratio

Bound: TypeAlias = tuple[Ratio, bool]  # an end of an interval or something >= 0, and whether equality is ruled out
Signs: TypeAlias = Callable[[Ratio], frozenset[int]]

ANY_SIGN = frozenset({-1, 0, 1})
_MAX_TERMS, _MAX_DEGREE = 200, 40


def curved_signs(p: Ratio, bounds: Sequence[Bound], signs: Signs) -> frozenset[int]:
    """The signs left possible. `signs` is asked only of polynomials whose variables come before p's last."""
    if len(p.top) > _MAX_TERMS or p.top.total_degree() > _MAX_DEGREE:
        return ANY_SIGN
    x = max(p.generators)
    lowers, uppers = (list(_ends(bounds, x, way))[-3:] for way in (1, -1))
    if len(p.generators) == 1:
        return _by_sturm(p, x, lowers, uppers)
    possible, coefficients = ANY_SIGN, p.coefficients(x)
    if len(coefficients) == 3:
        c, b, a = coefficients
        if 0 not in (leading := signs(a)) and 1 not in (discriminant := signs(b * b - a * c * 4)):
            possible = leading | (discriminant & {0})
    s = Ratio(p.ring.gen(x))
    for lower, low_open in lowers:
        possible &= _of_powers(p.at(x, lower + s).coefficients(x), low_open, True, signs)
        for upper, high_open in uppers:  # the coefficients in Bernstein's basis
            mapped = (p.at(x, (lower + upper * s) / (s + 1)) * (s + 1) ** p.degree(x)).coefficients(x)
            mapped += [p * 0] * (len(coefficients) - len(mapped))
            possible &= _of_powers(mapped, low_open, high_open, signs)
    for upper, high_open in uppers:
        possible &= _of_powers(p.at(x, upper - s).coefficients(x), high_open, True, signs)
    return possible


def _ends(bounds: Sequence[Bound], x: int, way: int) -> Iterator[Bound]:
    for bound, strict in bounds:
        if max(bound.generators, default=None) == x and (slope := bound.derivative(x).constant) and slope * way > 0:
            yield -bound.coefficients(x)[0] / slope, strict


def _of_powers(coefficients: Sequence[Ratio], low_open: bool, high_open: bool, signs: Signs) -> frozenset[int]:
    """For s from 0 to oo. At a closed end only the first or the last coefficient counts."""
    each = [signs(c) for c in coefficients]
    possible = frozenset().union(*each)
    if {-1, 1} <= possible:
        return ANY_SIGN
    strict = any(0 not in s for s in each) and (low_open or 0 not in each[0]) and (high_open or 0 not in each[-1])
    return possible - {0} if strict else possible | {0}


def _by_sturm(p: Ratio, x: int, lowers: Sequence[Bound], uppers: Sequence[Bound]) -> frozenset[int]:
    """One sign, if Sturm's theorem finds no root on the closed interval."""
    low = max((end.constant for end, _ in lowers if end.constant is not None), default=None)
    high = min((end.constant for end, _ in uppers if end.constant is not None), default=None)
    polynomial = fmpq_poly([c.constant for c in p.coefficients(x)])
    far = sum(map(abs, polynomial.coeffs())) / abs(polynomial.leading_coefficient()) + abs(low or 0) + abs(high or 0)
    low, high = (-far - 1 if low is None else low), (far + 1 if high is None else high)
    chain = [polynomial, polynomial.derivative()]
    while chain[-1].degree() > 0:
        chain.append(-(chain[-2] % chain[-1]))

    def changes(point: fmpq) -> int:
        values = [value for link in chain if (value := link(point))]
        return sum(a * b < 0 for a, b in pairwise(values))

    if polynomial(low) * polynomial(high) <= 0 or changes(low) != changes(high):
        return ANY_SIGN
    return frozenset({1 if polynomial(low) > 0 else -1})
