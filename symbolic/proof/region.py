"""What a domain implies about signs, by Fourier-Motzkin elimination with each monomial as an unknown.

It may miss an implication, and then leaves more signs possible. It never rules out a sign that occurs.
"""

import math
from itertools import combinations_with_replacement
from typing import Any, TypeAlias

from flint import fmpq

from finetti.symbolic.proof.ratio import Polynomial, Ratio

Monomial: TypeAlias = tuple[int, ...]
Row: TypeAlias = tuple[dict[Monomial, Any], bool]  # coefficients of something >= 0, or > 0 if the flag is set

_MAX_ROWS = 2000


class Region:
    def __init__(self, integers: set[int]) -> None:
        self.integers = integers  # the generators that take integer values only
        self._bounds: list[tuple[Polynomial, bool]] = []
        self._nonzero: list[Polynomial] = []
        self._known: dict[str, frozenset[int]] = {}

    def copy(self) -> "Region":
        other = Region(set(self.integers))
        other._bounds, other._nonzero = list(self._bounds), list(self._nonzero)
        return other

    def assume(self, ratio: Ratio, signs: set[int]) -> None:
        # Multiplying by the denominator's square keeps the sign, where the denominator's own is unknown.
        below = self._signs(ratio.bottom) - {0}
        top = ratio.top * (min(below) if len(below) == 1 else ratio.bottom)
        self._known.clear()
        for way in (1, -1):
            if -way not in signs:
                self._bounds.append((way * top, 0 not in signs))
        if 0 not in signs:
            self._nonzero += [factor for factor, _ in ratio.top.factor()[1]] if ratio else []
            self._bounds += [] if ratio else [(top, True)]

    def is_integer(self, ratio: Ratio) -> bool:
        whole = ratio.bottom.is_one() and all(c.q == 1 for c in ratio.top.coeffs())
        return bool(whole and ratio.generators <= self.integers)

    def is_empty(self) -> bool:
        pinned = any(self._impossible([(p, True)]) and self._impossible([(-p, True)]) for p in self._nonzero)
        return pinned or self._impossible([])

    def signs(self, ratio: Ratio) -> frozenset[int]:
        """The signs that the function may take where it has a value."""
        if ratio.key not in self._known:
            self._known[ratio.key] = _times(self._signs(ratio.top), self._signs(ratio.bottom) - {0})
        return self._known[ratio.key]

    def _signs(self, polynomial: Polynomial) -> frozenset[int]:
        content, factors = polynomial.factor()
        signs = frozenset({(content > 0) - (content < 0)})
        for factor, multiplicity in factors:
            own = self._direct(factor)
            signs = _times(signs, frozenset(sign**multiplicity for sign in own))
        return signs & self._direct(polynomial) if len(factors) > 1 and len(signs) > 1 else signs

    def _direct(self, p: Polynomial) -> frozenset[int]:
        tests = {1: [(p, True)], -1: [(-p, True)], 0: [(p, False), (-p, False)]}
        possible = {sign for sign, bounds in tests.items() if not self._impossible(bounds)}
        return frozenset(possible - ({0} if p in self._nonzero else set()))

    def _impossible(self, extra: list[tuple[Polynomial, bool]]) -> bool:
        bounds = [self._tightened(*bound) for bound in (*self._bounds, *extra)]
        seen = {monomial for p, _ in bounds for monomial in p.monoms()}
        rows: list[Row] = [(dict(p.terms()), strict) for p, strict in bounds]
        for monomial in seen:
            if sum(monomial) > 1:
                rows += self._monomial_sign(monomial, bounds)
        if any(sum(monomial) > 1 for monomial in seen):
            linear = [bound for bound in bounds if bound[0].total_degree() == 1][:16]
            for (p, p_strict), (q, q_strict) in combinations_with_replacement(linear, 2):
                if all(sum(monomial) < 2 or monomial in seen for monomial in (p * q).monoms()):
                    rows.append((dict((p * q).terms()), p_strict and q_strict))
        return _infeasible(rows)

    def _tightened(self, p: Polynomial, strict: bool) -> tuple[Polynomial, bool]:
        """Between integers, 2n > 1 means n >= 1."""
        if p.is_constant() or not Ratio(p).generators <= self.integers:
            return p, strict
        offset = Ratio(p).offset
        coefficients = (p - offset).coeffs()
        unit = fmpq(math.gcd(*(int(c.p) for c in coefficients)), math.lcm(*(int(c.q) for c in coefficients)))
        least = (-offset / unit).floor() + 1 if strict else (-offset / unit).ceil()
        return (p - offset) / unit - least, False

    def _monomial_sign(self, monomial: Monomial, bounds: list[tuple[Polynomial, bool]]) -> list[Row]:
        linear = [(dict(p.terms()), strict) for p, strict in bounds if p.total_degree() <= 1]
        sign, strict = 1, True
        for i, power in enumerate(monomial):
            if power:
                unit = tuple(int(j == i) for j in range(len(monomial)))
                way = next((w for w in (1, -1) if _infeasible([*linear, ({unit: fmpq(-w)}, True)])), None)
                if way is None and power % 2:
                    return []
                sign *= (way or 1) ** power
                strict = strict and way is not None and _infeasible([*linear, ({unit: fmpq(-way)}, False)])
        return [({monomial: fmpq(sign)}, strict)]


def _times(first: frozenset[int], second: frozenset[int]) -> frozenset[int]:
    return frozenset(a * b for a in first for b in second)


def _infeasible(rows: list[Row]) -> bool:
    while len(rows) <= _MAX_ROWS:
        counts: dict[Monomial, list[int]] = {}
        for row, strict in rows:
            unknowns = [monomial for monomial in row if any(monomial)]
            if not unknowns and ((constant := sum(row.values())) < 0 or (strict and constant == 0)):
                return True
            for monomial in unknowns:
                counts.setdefault(monomial, [0, 0])[row[monomial] > 0] += 1
        if not counts:
            return False
        x = min(counts, key=lambda monomial: math.prod(counts[monomial]))
        above, below = ([row for row in rows if way * row[0].get(x, 0) > 0] for way in (1, -1))
        rows = [row for row in rows if x not in row[0]]
        for p, p_strict in above:
            for q, q_strict in below:
                combined = {m: p.get(m, 0) / p[x] - q.get(m, 0) / q[x] for m in p.keys() | q.keys()}
                rows.append(({m: c for m, c in combined.items() if c}, p_strict or q_strict))
    return False
