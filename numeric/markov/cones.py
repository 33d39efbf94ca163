"""Non-negative vectors in a lattice and orthogonal to it, by exact pivoting.

Floating-point linear programs cannot serve: entries may have any size, and a wrong sign here is a wrong basis.
"""

import math

import numpy as np

from finetti.numeric.markov.lattice import Integers, echelon, primitive
from finetti.numeric.markov.limits import Limits


def farkas(rows: Integers, limits: Limits) -> tuple[bool, Integers]:
    """One side of Farkas's alternative: a non-negative vector whose last entry is positive.

    With True it is orthogonal to the rows and has minimal support. With False it is in their span.
    """
    tableau, basic = limits.guard(echelon, rows)
    # Row k is positive in column basic[k], where the others are zero. Least indices cannot cycle (Bland's rule).
    while infeasible := np.flatnonzero(tableau[:, -1] > 0).tolist():
        leaving = min(infeasible, key=basic.__getitem__)
        pivot = primitive(-tableau[leaving])
        if not (pivot > 0).any():
            return False, -pivot
        basic[leaving] = entering = int(np.argmax(pivot > 0))
        for k in np.flatnonzero(tableau[:, entering]):
            limits.tick()
            tableau[k] = primitive(pivot[entering] * tableau[k] - tableau[k, entering] * pivot)
        tableau[leaving] = pivot
    relation = np.zeros(rows.shape[1], dtype=object)
    pivots = tableau[range(len(basic)), basic]
    relation[-1] = math.lcm(*pivots)
    relation[basic] = -tableau[:, -1] * relation[-1] // pivots
    return True, primitive(relation)


def grading_or_ray(basis: Integers, columns: list[int], limits: Limits) -> tuple[bool, Integers]:
    """True and positive weights on the columns that no lattice vector changes, or False and a ray on them."""
    rows = basis[:, columns]
    graded, found = farkas(np.hstack([rows, rows.sum(axis=1, keepdims=True)]), limits)
    return graded, primitive(found[:-1] + found[-1]) if graded else found[:-1]


def bounded_columns(basis: Integers, limits: Limits) -> list[int]:
    """The columns that are bounded on every fiber: those where each non-negative lattice vector is zero."""
    columns = list(range(basis.shape[1]))
    while True:
        graded, found = grading_or_ray(basis, columns, limits)
        if graded:
            return columns
        columns = [column for column, entry in zip(columns, found, strict=True) if not entry]


def positive_vector(basis: Integers, limits: Limits) -> Integers:
    """A primitive vector in the span that is positive in every column but the zero ones. There must be one."""
    total = np.zeros(basis.shape[1], dtype=object)
    for column in np.flatnonzero((basis != 0).any(axis=0)):
        if not total[column]:
            _, ray = farkas(np.roll(basis, -1 - column, axis=1), limits)
            total += np.roll(ray, 1 + column)
    return primitive(total)
