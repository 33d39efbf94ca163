"""Linear equations for moments in which each moment leans on itself and on lower ones.

The same solution serves m' = A m and m(n + 1) = A m(n). Put e(v, j) for t^j exp(v t)/j! in the first case and for
binomial(n, j) v^(n - j) in the second. The derivative, or the shift, takes it to v e(v, j) + e(v, j - 1).
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

import sympy

from finetti.symbolic.errors import OutOfReach
from finetti.symbolic.rescaled.inputs import Expr

Powers = tuple[int, ...]
Row = dict[Powers, Any]

_MOST_MOMENTS = 300


def closure(row: Callable[[Powers], Row], wanted: Mapping[Powers, Any]) -> dict[Powers, Row]:
    """The equations of the wanted moments, and of all that they lean on."""
    rows: dict[Powers, Row] = {}
    waiting = list(wanted)
    while waiting:
        if (powers := waiting.pop()) not in rows:
            rows[powers] = row(powers)
            waiting += rows[powers]
        if len(rows.keys() | waiting) > _MOST_MOMENTS:
            raise OutOfReach(f"this moment leans on more than {_MOST_MOMENTS} others; ask for lower powers")
    return rows


def solved(
    rows: Mapping[Powers, Row], start: Callable[[Powers], Any], wanted: Mapping[Powers, Any], field: Any
) -> list[tuple[Expr, int, Expr]]:
    """The wanted combination of moments, as terms (v, j, coefficient of e(v, j)). Entries belong to the field."""
    leaning = {powers: [lower for lower in row if lower != powers and row[lower]] for powers, row in rows.items()}
    try:
        order = list(TopologicalSorter(leaning).static_order())
    except CycleError:
        raise OutOfReach("moments of one degree lean on each other, and only triangular systems are solved") from None
    found: dict[Powers, dict[tuple[Any, int], Any]] = {}

    def combined(weights: Mapping[Powers, Any]) -> dict[tuple[Any, int], Any]:
        total: dict[tuple[Any, int], Any] = defaultdict(lambda: field.zero)
        for powers, weight in weights.items():
            for key, size in found[powers].items():
                total[key] += weight * size
        return {key: size for key, size in total.items() if size}

    for powers in order:
        own = field.convert(rows[powers].get(powers, 0))
        terms = found[powers] = defaultdict(lambda: field.zero)
        for (rate, j), size in combined({lower: rows[powers][lower] for lower in leaning[powers]}).items():
            if not rate - own:
                terms[own, j + 1] += size
                continue
            for i in range(j + 1):
                terms[rate, j - i] -= size / (own - rate) ** (i + 1)
        so_far = sum((size for (_, j), size in terms.items() if not j), field.zero)
        terms[own, 0] += field.convert(start(powers)) - so_far
    return [
        (sympy.factor(field.to_sympy(rate)), j, sympy.factor(field.to_sympy(size)))
        for (rate, j), size in combined(wanted).items()
    ]
