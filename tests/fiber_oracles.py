"""Fibers, fits and p-values by brute force. Nothing here comes from finetti."""

import itertools
from fractions import Fraction
from math import factorial, prod

import mpmath
import numpy as np


def margins_matrix(shape, facets):
    cells = [*itertools.product(*map(range, shape))]
    return [
        [int(all(cell[axis] == level for axis, level in zip(facet, levels, strict=True))) for cell in cells]
        for facet in facets
        for levels in itertools.product(*(range(shape[axis]) for axis in facet))
    ]


def all_tables(matrix, counts, fixed=()):
    """Cell by cell, for a matrix with no negative entry and no empty column."""
    columns = np.array(matrix).T

    def rest(cell, left):
        if left[~columns[cell:].any(0)].any():
            return
        if cell == len(counts):
            yield ()
            return
        for count in [counts[cell]] if cell in fixed else itertools.count():
            if (left < count * columns[cell]).any():
                return
            yield from ((count, *tail) for tail in rest(cell + 1, left - count * columns[cell]))

    return [*rest(0, np.array(counts) @ columns)]


def chances(tables, law="hypergeometric"):
    weights = [Fraction(1, 1 if law == "uniform" else prod(map(factorial, table))) for table in tables]
    total = sum(weights)
    return [weight / total for weight in weights]


def scaled_fit(matrix, counts, rounds=3000):
    """Iterative proportional fitting, for a matrix of zeros and ones."""
    means, counts = np.ones(len(counts)), np.array(counts)
    for row in [*np.array(matrix, bool)] * rounds:
        means[row] *= counts[row].sum() / max(means[row].sum(), 1e-300)
    return means


def p_value(tables, counts, means, ordering, law="hypergeometric"):
    def statistic(table):
        pairs = [(x, m) for x, m in zip(table, means, strict=True) if m > 0]
        if ordering == "pearson":
            return sum((x - m) ** 2 / m for x, m in pairs)
        if ordering == "deviance":
            return 2 * sum(x * np.log(x / m) for x, m in pairs if x)
        return np.log(float(prod(map(factorial, table))))

    least = statistic(counts) - 1e-9
    return sum(chance for table, chance in zip(tables, chances(tables, law), strict=True) if statistic(table) >= least)


def fisher_two_by_two(a, b, c, d):
    """In 80 digits, for a small first row."""
    with mpmath.workdps(80):
        ways = [mpmath.binomial(a + c, k) * mpmath.binomial(b + d, a + b - k) for k in range(a + b + 1)]
        return sum(way for way in ways if way <= ways[a] * (1 + mpmath.mpf(10) ** -60)) / sum(ways)
