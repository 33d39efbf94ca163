"""The Mittag-Leffler chain with theta = 0, given the count of a Poisson process of rate T_0.

The state is a count n and an activity L = tilt^alpha; T then has a density proportional to t^n exp(-tilt t) times the
stable one. Each step raises L, and lowers n unless it is 0. Propositions 2 and 3 of James (2022) are n = 0 and 1.
"""

import math
from fractions import Fraction
from typing import Any

import numpy
from numpy.random import Generator

from finetti.numeric.masses.variates import log_beta, log_gamma
from finetti.numeric.masses.zolotarev import log_tilted_stable


def conditioned(
    random: Generator, alpha: Fraction, count: int, activity: float, size: int, steps: int
) -> tuple[Any, Any]:
    """The logarithms of the ratios, and of the last total.

    The n points fall on k jumps with a chance proportional to gfc(n, k, alpha) L^k. A step adds g to L and has the
    ratio L/(L + g), where g has the density g^(shape - 1) exp(-g) Sum gfc(n - 1, k, alpha) (L + g)^k up to a factor.
    """
    a, shape, left = float(alpha), float(1 / alpha - 1), max(count - steps, 0)
    rows = _log_gfc_rows(a, left, count)
    seen = _chosen(random, rows.pop() + numpy.arange(count + 1) * math.log(activity), size)
    level, ratios = numpy.full(size, math.log(activity)), numpy.empty((size, steps))
    for step in range(steps):
        if rows:
            later = _seen_after_step(random, rows.pop(), seen, shape)
            seen, rise = later, log_gamma(random, shape + (later - seen + 1), size)
            ratios[:, step] = -numpy.logaddexp(0, rise - level)
        else:  # B = 1 - V (1 - Y), for V of the law Beta(shape, 1) and Y = L/(L + g)
            rise, (share, other) = log_gamma(random, 1 / a, size), log_beta(random, shape, 1, size)
            ratios[:, step] = -numpy.logaddexp(0, share + rise - numpy.logaddexp(level, other + rise))
        level = numpy.logaddexp(level, rise)
    unseen = log_tilted_stable(random, alpha, numpy.exp(level))
    return ratios, numpy.logaddexp(unseen, log_gamma(random, left - seen * a, size) - level / a)


def _log_gfc_rows(alpha: float, first: int, last: int) -> list[Any]:
    """By the triangular recurrence, whose terms are positive."""
    row, rows = numpy.zeros(1), []
    for n in range(last):
        rows += [row] * (n >= first)
        with numpy.errstate(divide="ignore"):
            joins = row + numpy.log(n - alpha * numpy.arange(n + 1))
        row = numpy.logaddexp(numpy.append(joins, -numpy.inf), numpy.append(-numpy.inf, row + math.log(alpha)))
    return [*rows, row]


def _chosen(random: Generator, log_weights: Any, size: int) -> Any:
    weights = numpy.exp(log_weights - log_weights.max())
    return random.choice(weights.size, size, p=weights / weights.sum())


def _seen_after_step(random: Generator, row: Any, seen: Any, shape: float) -> Any:
    """Expanding (L + g)^m, the term in L^(k - 1) g^j belongs to k jumps before the step and m = k - 1 + j after it."""
    factorials = numpy.array([math.lgamma(j + 1) for j in range(row.size)])
    moments = numpy.append(0, numpy.cumsum(numpy.log(shape + numpy.arange(row.size - 1)))) - factorials
    later = numpy.empty_like(seen)
    for k in numpy.unique(seen):
        weights = (row + factorials)[k - 1 :] + moments[: row.size - k + 1]
        later[seen == k] = k - 1 + _chosen(random, weights, int((seen == k).sum()))
    return later
