import pickle
from itertools import product

import numpy
import pytest
from scipy.sparse.csgraph import connected_components

from finetti import BadInput, OutOfReach, connectivity, loglinear, markov_basis

MODEL = loglinear("A + B", (3, 3))


@pytest.mark.parametrize("seed", range(12))
def test_the_components_are_those_of_the_listed_fiber(seed):
    random = numpy.random.default_rng(seed)
    table = random.integers(0, 2, (3, 3))
    moves = [move for move in markov_basis(MODEL) if random.random() < 0.3]
    rows = ([row for row in product(range(4), repeat=3) if sum(row) == total] for total in table.sum(1))
    fiber = [other for other in product(*rows) if (numpy.sum(other, 0) == table.sum(0)).all()]
    steps = [[tuple(numpy.subtract(x, y).ravel()) in moves for x in fiber] for y in fiber]
    count, labels = connected_components(numpy.array(steps), directed=False)
    expected = {frozenset(x for x, label in zip(fiber, labels, strict=True) if label == part) for part in range(count)}
    found = connectivity(MODEL, table, moves)
    assert set(map(frozenset, found.components)) == expected
    assert (found.size, bool(found)) == (len(fiber), count == 1)
    assert numpy.array_equal(found.components[0][0], table)


def test_the_basic_moves_do_not_connect_latin_squares():
    basis = markov_basis(loglinear("(A + B + C)^2", (3, 3, 3)))
    latin = numpy.indices((3, 3, 3)).sum(0) % 3 // 2
    apart = connectivity(basis, latin, [move for move in basis if sum(map(abs, move)) == 8])
    assert (apart.size, len(apart.components)) == (12, 12)
    assert repr(connectivity(basis, latin, basis)) == "connected: 12 tables"
    assert pickle.loads(pickle.dumps(apart)) == apart


def test_limits_and_bad_tables():
    with pytest.raises(OutOfReach, match="more than 50 tables"):
        connectivity(MODEL, [5] * 9, [], limit=50)
    with pytest.raises(OutOfReach, match="64-bit"):
        connectivity(MODEL, [2**63, *[0] * 8], [])
    with pytest.raises(BadInput, match="entry 2 of the table is -1"):
        connectivity(MODEL, [0, -1, *[0] * 7], [])
    with pytest.raises(BadInput, match="structural zero"):
        connectivity(loglinear("quasi-independence", (3, 3)), [1] * 9, [])
