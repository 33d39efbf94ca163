from random import Random

import numpy as np
import pytest

from finetti.numeric.markov import compiled, completion
from finetti.numeric.markov.engine import minimal_basis
from finetti.numeric.markov.limits import Limits
from finetti.numeric.markov.plain import PlainCompletion
from finetti.numeric.markov.problem import Problem
from markov_oracles import KNOWN, design, fibers_of


@pytest.mark.parametrize(
    ("a", "b"),
    [(100003, 100019)] + [(1, 2**bits + step) for bits in (15, 31, 61, 63, 200) for step in (-1, 0, 1)],
)
def test_a_move_at_the_edge_of_each_width(a, b, route):
    moves = minimal_basis([[a, 1, 0], [0, b, 1]])
    assert moves.tolist() == [[1, -a, a * b]]
    assert moves.dtype == (np.int64 if a * b < 2**63 else object)


@pytest.mark.parametrize("bits", [10, 31, 45, 60, 64, 100])
def test_knapsacks_with_large_entries_agree_with_4ti2(bits, route, peer):
    random = Random(bits)
    for columns in (3, 3, 4):
        matrix = [[random.getrandbits(bits) + 1 for _ in range(columns)]]
        assert fibers_of(matrix, minimal_basis(matrix).tolist()) == fibers_of(matrix, peer(matrix))


@pytest.mark.parametrize(("size", "enough"), [(2**14, 0), (2**16, 1), (2**30, 1), (2**31 - 1, 2), (2**40, 2)])
def test_an_overflow_in_the_middle_of_a_completion_is_seen(size, enough):
    """The second input reduces by the first `size` times, and the last column then holds size**2."""
    vectors = np.array([[1, -1, -1, size], [size, 0, -2 * size, 0]])
    problem = Problem(vectors, (2, 1), graded=0)
    exact = PlainCompletion(problem, Limits()).run()
    assert abs(exact).max() == size**2
    for k, dtype in enumerate(completion.WIDTHS):
        moves = compiled.complete(problem, Limits(), dtype)
        assert moves is None if k < enough else moves.tolist() == exact.tolist()


@pytest.mark.parametrize("dtype", completion.WIDTHS)
def test_each_width_gives_the_same_basis_when_paused_at_every_step(dtype, monkeypatch):
    matrices = [design(KNOWN[name]) for name in ("no3way-3x3x3", "knapsack-5-large", "cycle4-2x2x2x3")]
    expected = [fibers_of(matrix, minimal_basis(matrix).tolist()) for matrix in matrices]
    monkeypatch.setattr(completion, "ALLOWANCE", 0)
    monkeypatch.setattr(completion, "WIDTHS", [dtype])
    monkeypatch.setattr(compiled, "_SLICE", 0)
    assert [fibers_of(matrix, minimal_basis(matrix).tolist()) for matrix in matrices] == expected
