"""A limit that is too costly for the checker, extrapolated from sizes that the caller chooses."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import mpmath
import sympy

from finetti.numeric.compiler.evaluator import Evaluator
from finetti.numeric.compiler.precision import LOCK, Settings
from finetti.symbolic.claims.claim import Claim, Relation, claim
from finetti.symbolic.claims.result import Measured, Verdict
from finetti.symbolic.errors import BadInput
from finetti.symbolic.formula import nodes
from finetti.symbolic.formula.convert import as_values

_FEWEST_SIZES = 7
_FEWEST_DIGITS = 5


def _shanks(values: Sequence[Any]) -> Any:
    """Wynn's epsilon algorithm. On geometric sizes it removes powers of the size, whatever their exponents."""
    before, column, best = [0] * len(values), list(values), values[-1]
    for step in range(1, len(values)):
        if any(a == b for a, b in pairwise(column)):
            break
        before, column = column, [c + 1 / (b - a) for c, (a, b) in zip(before[1:], pairwise(column), strict=False)]
        best = best if step % 2 else column[-1]
    return best


def extrapolated(statement: Any, at: Mapping[Any, Any], sizes: Sequence[int], settings: Settings) -> Measured:
    """It never refutes: a sequence may turn after the last size."""
    point = as_values(at)
    stated: Claim = claim(statement, [nodes.Compare("=", name, value) for name, value in point.items()])
    if stated.relation is not Relation.EQUAL or not isinstance(stated.lhs, nodes.Limit) or stated.lhs.point != sympy.oo:
        raise BadInput("what is extrapolated is a claim such as Limit(f, n, oo) = c")
    if len(sizes) < _FEWEST_SIZES or not all(hasattr(n, "__index__") and 0 < m < n for m, n in pairwise(sizes)):
        raise BadInput(f"the sizes are {_FEWEST_SIZES} or more whole numbers that rise, best by a constant factor")
    limit = nodes.substitute(stated.lhs, point)
    *values, neighbour = map(Evaluator(limit.body, [limit.variable], settings), (*sizes, sizes[-1] + 1))
    wanted = Evaluator(nodes.substitute(stated.rhs, point), (), settings)()
    method = f"extrapolated from {len(sizes)} sizes, {mpmath.nstr(mpmath.mpf(sizes[-1]), 3).removesuffix('.0')} at most"
    with LOCK.held, mpmath.workdps(settings.digits + 10):
        estimates = [_shanks(part) for part in (values, values[2:], values[:-2])]
        scale, gaps = abs(wanted) or abs(values[-1]) or 1, [abs(value - wanted) for value in values[-4:]]
        error = max(abs(estimate - wanted) for estimate in estimates[:2]) / scale
        digits = min(settings.digits, int(-mpmath.log10(error)) if error else settings.digits)
        # The algorithm also sums what diverges, and sizes of one parity hide an oscillation.
        closing = all(b < a for a, b in pairwise(gaps)) and abs(neighbour - values[-1]) <= abs(values[-1] - values[-2])
        noise = 10 * (max(estimates) - min(estimates)) + scale * mpmath.mpf(10) ** (20 - settings.digits)
        if not closing or abs(estimates[0] - wanted) > noise or digits < _FEWEST_DIGITS:
            reason = f"the last value is {mpmath.nstr(values[-1], 6)}, and they are not seen to tend to that limit"
            return Measured(stated, Verdict.UNDECIDED, method, reason)
    points = tuple(((str(limit.variable), str(size)),) for size in sizes)
    return Measured(stated, Verdict.VERIFIED, f"{method}, to {digits} digits", points=points, digits=digits)
