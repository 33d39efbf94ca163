"""Integer lattices, each given by the rows of a basis. Arrays hold Python integers unless `narrowed`."""

import math
from typing import Any

import numpy as np
from flint import fmpz_mat
from numpy.typing import NDArray

Integers = NDArray[Any]

_SHORT = 2  # a basis with no larger entry is not worth reducing


def to_flint(rows: Integers) -> Any:
    return fmpz_mat(*rows.shape, rows.ravel().tolist())


def from_flint(matrix: Any) -> Integers:
    return np.array(list(map(int, matrix.entries())), dtype=object).reshape(matrix.nrows(), matrix.ncols())


def height(rows: Integers) -> int:
    return max(int(rows.max(initial=0)), -int(rows.min(initial=0)))


def primitive(vector: Integers) -> Integers:
    return vector // (math.gcd(*vector) or 1)


def rank(rows: Integers) -> int:
    return int(to_flint(rows).rank())


def narrowed(rows: Integers) -> Integers:
    """The same numbers in the first type that holds them and their negatives."""
    largest = height(rows)
    return rows.astype(next((t for t in (np.int16, np.int64) if largest <= np.iinfo(t).max), object), copy=False)


def echelon(rows: Integers) -> tuple[Integers, list[int]]:
    """The reduced row echelon form, in primitive rows with positive pivots, and the pivots' columns."""
    form, denominator, rank = to_flint(rows).rref()
    reduced = from_flint(form if denominator > 0 else -form)[:rank]
    for row in reduced:
        row[:] = primitive(row)
    return reduced, [int(np.flatnonzero(row)[0]) for row in reduced]


def split(basis: Integers, images: Integers) -> tuple[Integers, Integers]:
    """A short basis in two parts, given each row's image under a linear map: the second part spans the kernel."""
    reduced, pivots = echelon(images.T)
    if height(reduced) <= _SHORT and (reduced[range(len(pivots)), pivots] == 1).all():
        # Every image is an integer combination of the pivots'. This is usual for tables, and far cheaper than LLL.
        others = sorted(set(range(len(basis))) - set(pivots))
        kernel = from_flint(to_flint(basis[others]) - to_flint(reduced[:, others].T) * to_flint(basis[pivots]))
        if height(kernel) <= _SHORT:
            return basis[pivots], kernel
    width, scale = images.shape[1], 2**16 * height(basis)
    while True:  # LLL finds the whole kernel once the images weigh enough
        rows = from_flint(to_flint(np.hstack([scale * images, basis])).lll())
        moving = (rows[:, :width] != 0).any(axis=1)
        if moving.sum() == len(pivots):
            return rows[moving, width:], rows[~moving, width:]
        scale *= scale


def nearest(basis: Integers, points: Integers) -> Integers:
    """For each point, the rounded coordinates of its projection on the span of the basis."""
    rows = to_flint(basis)
    numerators, denominator = (rows * rows.transpose()).solve(rows * to_flint(points.T)).numer_denom()
    rounded: Integers = (2 * from_flint(numerators).T + int(denominator)) // (2 * int(denominator))
    return rounded


def shortened(vectors: Integers, basis: Integers) -> Integers:
    """Short representatives of the vectors modulo the lattice."""
    return from_flint(to_flint(vectors) - to_flint(nearest(basis, vectors)) * to_flint(basis))


def positive_combination(square: Integers) -> Integers:
    """The coordinates of a short, strictly positive vector in a lattice of full rank."""
    target = np.ones((1, len(square)), dtype=object)
    while not ((coordinates := nearest(square, target)) @ square > 0).all():
        target *= 2
    return coordinates


def basis_through(vector: Integers, basis: Integers) -> Integers:
    """A basis of the same lattice that starts with `vector`, whose entries have no common factor."""
    (dual,), _ = split(np.identity(len(vector), dtype=object), vector[:, None])  # dual @ vector is 1 or -1
    _, others = split(basis, basis @ dual[:, None])
    return np.vstack([vector, others])
