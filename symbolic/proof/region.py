"""What a domain implies about signs, by Fourier-Motzkin elimination with each monomial as an unknown.

It may miss an implication, and then leaves more signs possible. It never rules out a sign that occurs.
"""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import Any, TypeAlias

from flint import fmpq

from finetti.symbolic.proof.positivity import ANY_SIGN, Bound, curved_signs
from finetti.symbolic.proof.ratio import Ratio

Monomial: TypeAlias = tuple[int, ...]  # its generators in order, each as often as it is a factor
Row: TypeAlias = tuple[dict[Monomial, Any], bool]  # coefficients of something >= 0, or > 0 if the flag is set

_MAX_ROWS = 2000
_MAX_TERMS = 60  # a longer polynomial is left to `curved_signs`


class Region:
    def __init__(self, integers: set[int], inputs: dict[int, set[int]]) -> None:
        self.inputs = inputs  # the generators that each unknown depends on
        self.integers = integers  # the generators that take integer values only
        self.large: int | None = None  # a generator that is as large as need be, once the others are fixed
        self.noted: set[int] = set()  # the unknowns whose bounds are in already
        self._bounds: list[Bound] = []
        self._nonzero: list[Ratio] = []
        self._known: dict[Ratio, frozenset[int]] = {}

    def without(self, generators: set[int]) -> "Region":
        """A copy that knows nothing of these generators, and in which none is large."""
        other = Region(self.integers, self.inputs)
        other.noted = self.noted - generators
        other._bounds = [bound for bound in self._bounds if not bound[0].generators & generators]
        other._nonzero = [p for p in self._nonzero if not p.generators & generators]
        return other

    def assume(self, ratio: Ratio, signs: set[int]) -> None:
        # Multiplying by the denominator's square keeps the sign, where the denominator's own is unknown.
        below = self.signs(ratio.denominator) - {0}
        top = ratio.numerator * (min(below) if len(below) == 1 else ratio.denominator)
        self._known = {}
        for way in (1, -1):
            if -way not in signs:
                self._bounds.append(_tightened(top * way, 0 not in signs, top.generators <= self.integers))
        if 0 not in signs:
            self._nonzero += [factor for factor, _ in ratio.numerator.factors()[1]] if ratio else []
            self._bounds += [] if ratio else [(top, True)]

    def is_integer(self, ratio: Ratio) -> bool:
        whole = ratio.generators <= self.integers and ratio.bottom.is_one()
        return bool(whole and all(c.q == 1 for c in ratio.top.coeffs()))

    def is_empty(self) -> bool:
        return _impossible(tuple(self._bounds)) or any(self._eliminated(p) <= {0} for p in self._nonzero)

    def signs(self, ratio: Ratio) -> frozenset[int]:
        """The signs that the function may take where it has a value."""
        if ratio not in self._known:
            content, factors = ratio.factors()
            signs = frozenset({(content > 0) - (content < 0)})
            for factor, multiplicity in factors:
                own = self._eliminated(factor) - ({0} if multiplicity < 0 or factor in self._nonzero else set())
                signs = frozenset(a * b ** abs(multiplicity) for a in signs for b in own)
            if len(factors) > 1 and len(signs) > 1 and not ratio.numerator.top.is_constant():
                below = self.signs(ratio.denominator) - {0} if ratio.denominator != 1 else {1}
                signs &= {a * b for a in self._eliminated(ratio.numerator) for b in below}
            self._known[ratio] = signs
        return self._known[ratio]

    def _eliminated(self, p: Ratio) -> frozenset[int]:
        if self.large in p.generators and not any(self.large in self.inputs.get(i, ()) for i in p.generators):
            leading = self.signs(p.leading(self.large))
            return ANY_SIGN if 0 in leading else leading
        linked, bounds = set(p.generators), list[Bound]()
        while new := [bound for bound in self._bounds if bound[0].generators & linked and bound not in bounds]:
            bounds += new
            linked = linked.union(*(q.generators for q, _ in new))
        possible = _possible(p, tuple(bounds), p.generators <= self.integers) if len(p.top) <= _MAX_TERMS else ANY_SIGN
        if len(possible) > 1 and p.top.total_degree() > 1:
            possible &= curved_signs(p, bounds, self.signs)
        return possible


@lru_cache(maxsize=20_000)
def _possible(p: Ratio, bounds: tuple[Bound, ...], whole: bool) -> frozenset[int]:
    tests = {1: [(p, True)], -1: [(-p, True)], 0: [(p, False), (-p, False)]}
    return frozenset(
        s for s, more in tests.items() if not _impossible((*bounds, *(_tightened(*b, whole) for b in more)))
    )


@lru_cache(maxsize=20_000)
def _tightened(p: Ratio, strict: bool, whole: bool) -> Bound:
    """Between integers, 2n > 1 means n >= 1."""
    if not (whole and p.generators):
        return p, strict
    coefficients = (p - p.offset).top.coeffs()
    unit = fmpq(math.gcd(*(int(c.p) for c in coefficients)), math.lcm(*(int(c.q) for c in coefficients)))
    least = (-p.offset / unit).floor() + 1 if strict else (-p.offset / unit).ceil()
    return (p - p.offset) / unit - least, False


@lru_cache(maxsize=2000)
def _impossible(bounds: tuple[Bound, ...]) -> bool:
    rows: list[Row] = [(_row(p), strict) for p, strict in bounds]
    if curved := {monomial for row, _ in rows for monomial in row if len(monomial) > 1}:
        linear = tuple(bound for bound in bounds if bound[0].top.total_degree() < 2)
        rows += [row for monomial in curved for row in _monomial_sign(monomial, linear)]
        for (p, p_strict), (q, q_strict) in combinations_with_replacement(linear[:24], 2):
            if all(tuple(sorted((a, b))) in curved for a in p.generators for b in q.generators):
                rows.append((_row(p * q), p_strict and q_strict))
    return _infeasible(rows)


@lru_cache(maxsize=20_000)
def _row(p: Ratio) -> dict[Monomial, Any]:
    used = sorted(p.generators)
    return {tuple(i for i in used for _ in range(powers[i])): c for powers, c in p.top.terms()}


@lru_cache(maxsize=2000)
def _generator_sign(i: int, linear: tuple[Bound, ...]) -> tuple[int, bool]:
    """1 or -1 if it is known, and whether 0 is ruled out."""
    rows = [(_row(p), strict) for p, strict in linear]
    way = next((w for w in (1, -1) if _infeasible([*rows, ({(i,): fmpq(-w)}, True)])), 0)
    return way, bool(way) and _infeasible([*rows, ({(i,): fmpq(-way)}, False)])


def _monomial_sign(monomial: Monomial, linear: tuple[Bound, ...]) -> Iterable[Row]:
    known = {i: _generator_sign(i, linear) for i in monomial}
    sign = math.prod(way for i, (way, _) in known.items() if monomial.count(i) % 2)
    return [({monomial: fmpq(sign)}, all(strict for _, strict in known.values()))] if sign else []


def _infeasible(rows: list[Row]) -> bool:
    while len(rows) <= _MAX_ROWS:
        counts: dict[Monomial, list[int]] = {}
        for row, strict in rows:
            unknowns = [monomial for monomial in row if monomial]
            if not unknowns and ((constant := sum(row.values())) < 0 or (strict and constant == 0)):
                return True
            for monomial in unknowns:
                counts.setdefault(monomial, [0, 0])[row[monomial] > 0] += 1
        if not counts:
            return False
        if free := {monomial for monomial, sides in counts.items() if 0 in sides}:
            rows = [row for row in rows if free.isdisjoint(row[0])]
            continue
        x = min(counts, key=lambda monomial: math.prod(counts[monomial]))
        above, below = ([row for row in rows if way * row[0].get(x, 0) > 0] for way in (1, -1))
        rows = [row for row in rows if x not in row[0]]
        for p, p_strict in above:
            for q, q_strict in below:
                combined = {m: p.get(m, 0) / p[x] - q.get(m, 0) / q[x] for m in p.keys() | q.keys()}
                rows.append(({m: c for m, c in combined.items() if c}, p_strict or q_strict))
    return False
