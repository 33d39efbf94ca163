import doctest
import itertools
import subprocess

import numpy as np
import pytest
import sympy

from finetti.numeric.markov import engine
from finetti.numeric.markov.engine import minimal_basis
from finetti.symbolic.errors import BadInput
from markov_oracles import KNOWN, box_fibers, degrees, design, ends, fibers_of, joined, random_matrix


def check_known(name):
    row = KNOWN[name]
    moves = minimal_basis(design(row))
    assert len(moves) == row["moves"]
    assert not (np.array(design(row)) @ moves.T).any()
    assert "degrees" not in row or degrees(moves) == row["degrees"]


@pytest.mark.parametrize("name", [name for name, row in KNOWN.items() if row["moves"] < 120])
def test_small_known_bases(name, route):
    check_known(name)


@pytest.mark.parametrize("name", [name for name, row in KNOWN.items() if row["moves"] >= 120])
def test_large_known_bases(name):
    check_known(name)


@pytest.mark.parametrize("entries", [range(2), range(4), range(-1, 3), range(-5, 6), range(30)], ids=str)
def test_random_matrices_agree_with_4ti2(entries, route, peer):
    for seed in range(15):
        matrix = random_matrix(seed, entries, most_excess=5)
        matrix = [[1, *row] for row in matrix] + [[1 + seed % 2 * (j % 3) for j in range(len(matrix[0]) + 1)]]
        assert fibers_of(matrix, minimal_basis(matrix).tolist()) == fibers_of(matrix, peer(matrix)), matrix


@pytest.mark.parametrize("seed", range(3))
def test_random_matrices_with_hundreds_of_moves_agree_with_4ti2(seed, peer):
    matrix = np.random.default_rng(seed).integers(1, 8, (4, 12)).tolist()
    moves = minimal_basis(matrix)
    assert len(moves) > 100
    assert fibers_of(matrix, moves.tolist()) == fibers_of(matrix, peer(matrix))


def test_with_unbounded_fibers_the_moves_join_those_of_4ti2_and_are_no_more(route, peer):
    unbounded = 0
    for seed in range(40):
        matrix = random_matrix(seed, range(-1, 3), most_excess=3)
        try:
            theirs = peer(matrix)
        except subprocess.CalledProcessError:  # 4ti2 aborts on some degenerate matrices; enumeration covers those
            continue
        moves = minimal_basis(matrix)
        assert not (np.array(matrix) @ moves.T).any()
        assert len(moves) <= len(theirs)
        assert all(joined(ends(move), moves) for move in theirs), matrix
        unbounded += (moves >= 0).all(axis=1).any()
    assert unbounded > 10


def monomial(variables, powers):
    return sympy.prod(variable ** int(power) for variable, power in zip(variables, powers, strict=True))


def toric_ideal(matrix, x):
    """By elimination from x_j = t^(column j), with every t invertible."""
    u, *t = sympy.symbols(f"t:{len(matrix) + 1}")
    relations = [u * sympy.prod(t) - 1]
    for variable, (up, down) in zip(x, map(ends, zip(*matrix, strict=True)), strict=True):
        relations.append(variable * monomial(t, down) - monomial(t, up))
    basis = sympy.groebner(relations, u, *t, *x, order="lex")
    return sympy.groebner([g for g in basis if not g.has(u, *t)], *x, order="grevlex")


@pytest.mark.parametrize(
    "matrix",
    [
        [[3, 2, 1, 0], [0, 1, 2, 3]],
        [[1, 1, 1, 1], [0, 1, 3, 4]],
        [[3, 4, 5]],
        [[2, 3, -4]],
        [[1, 1, -1, -1]],
        [[1, -1, 2, 0, 1], [0, 0, 2, 3, 1]],
        [[1, -2, 1, 0, 1], [0, 0, 3, 4, 5]],
    ],
    ids=str,
)
def test_the_moves_generate_the_toric_ideal_and_each_is_needed(matrix):
    x = sympy.symbols(f"x:{len(matrix[0])}")
    ideal = toric_ideal(matrix, x)
    binomials = [monomial(x, up) - monomial(x, down) for up, down in map(ends, minimal_basis(matrix))]
    assert sympy.groebner(binomials, *x, order="grevlex") == ideal
    for k in range(len(binomials)):
        assert sympy.groebner(binomials[:k] + binomials[k + 1 :], *x, order="grevlex") != ideal


@pytest.mark.parametrize("entries", [range(1, 5), range(-2, 3)], ids=str)
def test_fibers_are_connected_and_are_not_without_any_one_move(entries, route):
    for seed in range(12):
        matrix = random_matrix(seed, entries, most_rows=2, most_excess=3)
        moves = minimal_basis(matrix)
        assert all(joined(fiber, moves) for fiber in box_fibers(matrix, 3)), matrix
        for k, move in enumerate(moves):
            assert not joined(ends(move), np.delete(moves, k, axis=0), most=1000), matrix


def test_a_fiber_that_4ti2_leaves_apart(route):
    """With `-g project-and-lift`, 4ti2 1.6.9 returns 12 moves, and none for the fiber of (4, 7)."""
    matrix = [[0, 3, 3, 1, 0, 2, 4], [4, 0, 2, 3, 3, 2, 1]]
    moves = minimal_basis(matrix)
    assert len(moves) == 13
    assert fibers_of(matrix, moves.tolist())[4, 7] == 1
    assert all(joined(fiber, moves) for fiber in box_fibers(matrix, 3))


def test_all_small_tables_are_connected_but_not_by_the_basic_moves_alone():
    matrix = np.array(design(KNOWN["no3way-2x3x3"]))
    moves, fibers = minimal_basis(matrix), {}
    for cells in itertools.combinations_with_replacement(range(18), 6):
        table = np.bincount(cells, minlength=18)
        fibers.setdefault((matrix @ table).tobytes(), set()).add(tuple(table.tolist()))
    assert all(joined(fiber, moves) for fiber in fibers.values() if len(fiber) > 1)
    assert sum(not joined(fiber, moves[:9]) for fiber in fibers.values() if len(fiber) > 1) == 6


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ([[0, 0, 0]], [[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
        (np.zeros((0, 2), dtype=int), [[1, 0], [0, 1]]),
        ([[1, 0, 1]], [[1, 0, -1], [0, 1, 0]]),
        ([[2, -3]], [[3, 2]]),
        ([[-2, -3]], [[3, -2]]),
        ([[1, 1, 0], [0, 0, 0], [2, 2, 0], [1, 1, 0], [0, 0, 7]], [[1, -1, 0]]),
        ([[1, -1, 0, 0], [0, 0, 1, 2]], [[1, 1, 0, 0], [0, 0, 2, -1]]),
        (np.array([[200, 255]], dtype=np.uint8), [[51, -40]]),
        ([[sympy.Integer(2), 4]], [[2, -1]]),
    ],
    ids=str,
)
def test_degenerate_matrices(matrix, expected, route):
    moves = minimal_basis(matrix)
    assert moves.tolist() == expected
    assert moves.dtype == np.int64


@pytest.mark.parametrize("matrix", [[[1, 0], [0, 1]], [[5]], [[]], [[1, 2], [3, 4], [5, 6]]], ids=str)
def test_no_moves(matrix):
    assert minimal_basis(matrix).shape == (0, len(matrix[0]))


def test_order_and_sign():
    matrix = design(KNOWN["no3way-3x3x4"])
    moves = minimal_basis(matrix).tolist()
    assert all(next(filter(None, move)) > 0 for move in moves)
    assert moves == sorted(moves, key=lambda move: (sum(ends(move)[0]), [-entry for entry in move]))
    assert moves == minimal_basis(matrix).tolist()


@pytest.mark.parametrize(
    ("matrix", "message"),
    [([], "no rows"), ([[1, 2], [3]], "row 2 .* has 1 entries"), ([[1, 0.5]], "row 1, column 2 .* not an integer")],
)
def test_bad_matrices(matrix, message):
    with pytest.raises(BadInput, match=message):
        minimal_basis(matrix)


def test_the_example_in_the_docstring():
    assert tuple(doctest.testmod(engine)) == (0, 1)
