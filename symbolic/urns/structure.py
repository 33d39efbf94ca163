"""Identities in the replacement that settle a property for every n. Each holds in every regime, so in their mixture.

The contents are always a sum of the initial masses and of rows that may be added. An identity that is linear or
bilinear in the contents therefore holds at every step if it holds for those vectors.
"""

from collections import defaultdict
from collections.abc import Callable
from itertools import product

import sympy

from finetti.symbolic.formula.nodes import Formula
from finetti.symbolic.urns.laws import Tick
from finetti.symbolic.urns.scheme import Rows, Scheme
from finetti.symbolic.urns.weights import Stable, is_drawn, u

Vector = dict[int, Formula]


def _vanishes(value: Formula) -> bool:
    return bool(value == 0 or sympy.cancel(value) == 0)


def _vectors(scheme: Scheme, rows: Rows) -> list[Vector]:
    """With a copy of the random variables that is independent of any other."""
    added = [outcome.added(colour) for colour in scheme.reachable(rows) for outcome in rows[colour]]
    copy = {name: sympy.Dummy() for row in added for amount in row.values() for name in (u, *amount.atoms(Stable))}
    return [dict(enumerate(scheme.masses)), *({j: a.xreplace(copy) for j, a in row.items()} for row in added)]


def _everywhere(scheme: Scheme, holds: Callable[[Scheme, Rows], bool]) -> bool:
    """For a diffuse base, on every set: each cell is cut at an unknown place."""
    seen = scheme.refined([sympy.Dummy() for _ in scheme.colours]) if scheme.diffuse else scheme
    return all(holds(seen, rows) for _, rows in seen.regimes)


def _keeps_shares(scheme: Scheme, rows: Rows, tick: Tick) -> bool:
    total, start = sum(scheme.masses), [*enumerate(scheme.masses)]
    for row in _vectors(scheme, rows):
        tick()
        size = sum(row.values())
        if not all(_vanishes(row.get(j, 0) * total - mass * size) for j, mass in start):
            return False
    return True


def is_martingale(scheme: Scheme, tick: Tick) -> bool:
    """From contents m, the drift of colour j is a sum over totals t of a quadratic form in m, over |m|^2 (|m| + t)."""

    def holds(seen: Scheme, rows: Rows) -> bool:
        if seen.is_colour_free(rows):
            return True
        by_total: dict[Formula, list[tuple[int, Formula, Vector]]] = defaultdict(list)
        for colour in seen.reachable(rows):
            for outcome in rows[colour]:
                added = outcome.added(colour)
                by_total[sympy.cancel(sum(added.values()))].append((colour, outcome.chance, added))
        for (total, group), a, b in product(by_total.items(), _vectors(seen, rows), _vectors(seen, rows)):
            tick()
            drift: Vector = defaultdict(int)
            for first, second in ((a, b), (b, a)):
                size = sum(second.values())
                for colour, chance, added in (item for item in group if item[0] in first):
                    for j in added.keys() | second.keys():
                        drift[j] += first[colour] * chance * (added.get(j, 0) * size - second.get(j, 0) * total)
            if not all(map(_vanishes, drift.values())):
                return False
        return True

    return _everywhere(scheme, holds)


def is_exchangeable(scheme: Scheme, tick: Tick) -> bool:
    """The shares never move; or the rows are fixed, have one total, and m[i] R[i, j] is symmetric for all contents m.

    Then neighbours can change places: the chance of the pair, and the contents after it, stay the same.
    """

    def holds(seen: Scheme, rows: Rows) -> bool:
        colours = seen.reachable(rows)
        if any(rows[i][1:] or any(map(is_drawn, rows[i][0].added(i).values())) for i in colours):
            return _keeps_shares(seen, rows, tick)
        if seen.is_colour_free(rows):
            return True
        matrix = {i: rows[i][0].added(i) for i in colours}
        if not all(_vanishes(sum(row.values()) - sum(matrix[colours[0]].values())) for row in matrix.values()):
            return _keeps_shares(seen, rows, tick)
        for m, i in product(_vectors(seen, rows), colours):
            tick()
            if not all(_vanishes(m.get(i, 0) * r - m.get(j, 0) * matrix[j].get(i, 0)) for j, r in matrix[i].items()):
                return False
        return True

    return _everywhere(scheme, holds)
