import itertools
import math
import pickle
import random

import numpy as np
import pytest
import sympy

import finetti
from finetti.numeric.tables.basis import MarkovBasis
from finetti.numeric.tables.gluing import Frame, Part, glued
from finetti.numeric.tables.structure import Structure
from markov_oracles import KNOWN, degrees, design, fibers_of

STRUCTURED = [
    row for row in KNOWN.values() if "facets" in row and not row["id"].startswith(("K5", "cycle", "no3way-3x4"))
]


def joins(moves, start, goal):
    steps, seen, front = np.concatenate([moves, -moves]), {tuple(start)}, [start]
    while front and tuple(goal) not in seen:
        reached = front.pop() + steps
        fresh = {*map(tuple, reached[(reached >= 0).all(1)])} - seen
        seen |= fresh
        front += map(np.array, fresh)
    return tuple(goal) in seen


def assert_minimal(model):
    """Against the completion, which knows nothing of the structure."""
    basis = finetti.markov_basis(model)
    ours = basis.array().astype(int)[:, model.places]
    theirs = finetti.markov_basis(model.rows).array().astype(int)
    assert not (np.array(model.rows) @ ours.T).any()
    assert fibers_of(model.rows, ours) == fibers_of(model.rows, theirs)
    assert all(joins(ours, move.clip(0), (-move).clip(0)) for move in theirs)
    assert basis.count == len(ours) == sum(group.count for group in basis.classes)
    if len(ours):
        assert not joins(ours[:-1], ours[-1].clip(0), (-ours[-1]).clip(0))
        drawn = dense(model, *basis.draw(np.random.default_rng(0), 500))
        assert drawn.any(1).all()
        assert not (np.array(model.rows) @ drawn[:, model.places].T).any()
        assert not np.delete(drawn, model.places, 1).any()


def dense(model, cells, steps):
    moves = np.zeros((len(cells), model.size), int)
    np.add.at(moves, (np.arange(len(cells))[:, None], cells), steps)
    assert (abs(moves).sum(1) == abs(steps).sum(1)).all()
    return moves


@pytest.mark.parametrize("row", STRUCTURED, ids=lambda row: row["id"])
def test_known_bases(row):
    model = finetti.loglinear(row["facets"], row["levels"], row.get("zeros", ()))
    moves = finetti.markov_basis(model).array()
    assert degrees(moves) == row["degrees"]
    assert not (np.array(design(row)) @ moves[:, model.places].T).any()
    assert len({frozenset((move.tobytes(), (-move).tobytes())) for move in moves}) == row["moves"]


@pytest.mark.parametrize(
    ("formula", "levels"),
    [
        ("A + B + C + D", (2, 2, 2, 3)),
        ("[AB][AC][BC][BD][CD]", (3, 2, 2, 2)),
        ("[AB][AC][BC][CD][CE][DE]", (2, 2, 2, 2, 2)),
        ("[AB][BC][CD][AD][DE]", (2, 2, 2, 2, 2)),
        ("[AB][AC][BC] + D + E", (2, 2, 2, 2, 2)),
        ("[ABD][ACD][BCD]", (2, 3, 3, 2)),
        ("[ABC][ABD][CD]", (2, 2, 3, 2)),
        (".^3", (2, 3, 2, 3)),
        (".^2", (3, 4, 3)),
        (".^2", (4, 2, 3)),
        (".^2", (3, 1, 3)),
        ("A + C", (2, 3, 3)),
        ("1", (2, 3)),
        ("A*B", (2, 3)),
        ("symmetry", (4, 4)),
        ("quasi-symmetry", (5, 5)),
        ("quasi-independence", (4, 6)),
    ],
)
def test_each_kind_of_structure(formula, levels):
    assert_minimal(finetti.loglinear(formula, levels))


def test_gluing_parts_whose_fibers_have_many_components():
    frame, singles = Frame((2,) * 5), [frozenset([place]) for place in range(5)]
    parts = [
        Part(frame, f, frozenset(), Structure(None, None)._hierarchical(frame, f)) for f in (singles[:2], singles[2:])
    ]
    model = finetti.loglinear(".", frame.levels)
    ours, theirs = MarkovBasis(model, glued(*parts), "").array().astype(int), finetti.markov_basis(model.rows).array()
    assert len(ours) == len(theirs)
    assert all(joins(ours, move.clip(0), (-move).clip(0)) for move in theirs.astype(int))


@pytest.mark.parametrize("seed", range(25))
def test_random_hierarchical_models(seed):
    draw = random.Random(seed)
    levels = draw.choice([(2, 2, 2, 2), (2, 3, 2, 2), (3, 2, 3), (2, 2, 2, 2, 2)])
    facets = [draw.sample(range(len(levels)), draw.choice([1, 2, 2, 3])) for _ in range(draw.randint(2, 5))]
    assert_minimal(finetti.loglinear(facets, levels))


@pytest.mark.parametrize("seed", range(15))
def test_random_structural_zeros(seed):
    draw = random.Random(seed)
    formula, shape = draw.choice(
        [("A + B", (5, 5)), ("A + B", (4, 6)), ("symmetry", (4, 4)), ("quasi-symmetry", (4, 4))]
    )
    zeros = draw.sample([*itertools.product(*map(range, shape))], draw.randint(1, 12))
    assert_minimal(finetti.loglinear(formula, shape, zeros))


@pytest.mark.parametrize(
    ("formula", "levels"),
    [(".^2", (3, 3, 4)), ("[AB][AC][BC][CD]", (2, 2, 2, 2)), ("quasi-independence", (4, 4)), ("A + C", (2, 2, 2))],
)
def test_every_listed_move_is_drawn_with_both_signs(formula, levels):
    model = finetti.loglinear(formula, levels)
    basis = finetti.markov_basis(model)
    drawn = {*map(tuple, dense(model, *basis.draw(np.random.default_rng(1), 100_000)).tolist())}
    assert all(move in drawn and tuple(-x for x in move) in drawn for move in basis)


def test_huge_families_are_never_listed():
    square = finetti.markov_basis(finetti.loglinear("A + B", (100, 100)))
    assert square.count == math.comb(100, 2) ** 2
    assert sorted(next(iter(square)))[::9999] == [-1, 1]
    with pytest.raises(finetti.OutOfReach, match="too many"):
        square.array()
    assert finetti.markov_basis(finetti.loglinear(".^2", (2, 6, 6))).array().shape == (113_865, 72)
    cube = finetti.loglinear(".", (60, 60, 60))
    moves = dense(cube, *finetti.markov_basis(cube).draw(np.random.default_rng(0), 20)).reshape(-1, 60, 60, 60)
    assert not any(moves.sum(axes).any() for axes in itertools.combinations((1, 2, 3), 2))


def test_classes():
    def sizes(model):
        return sorted((group.degree, group.count) for group in finetti.markov_basis(model).classes)

    assert sizes(finetti.loglinear(".^2", (3, 3, 4))) == [(4, 54), (6, 36), (6, 144), (8, 216)]
    assert sizes(finetti.loglinear("quasi-independence", (5, 5))) == [(2, 30), (3, 10)]
    assert sizes(finetti.loglinear("quasi-symmetry", (4, 4))) == [(3, 4), (4, 3)]
    assert sizes([[3, 2, 1, 0], [0, 1, 2, 3]]) == [(2, 1), (2, 2)]


def test_the_toric_ideal_is_that_of_elimination():
    model = finetti.loglinear("A + B", (2, 3))
    p, (a, b) = model.symbols(), (sympy.symbols("a:2"), sympy.symbols("b:3"))
    graph = sympy.groebner([x - a[i] * b[j] for x, (i, j) in zip(p, model.cells, strict=True)], *a, *b, *p)
    eliminated = [f for f in graph.exprs if f.free_symbols <= set(p)]
    assert sympy.groebner(finetti.toric_ideal(model), *p) == sympy.groebner(eliminated, *p)


@pytest.mark.parametrize("formula", [".^2", "A + B + C", "[AB][BC]"])
def test_a_basis_can_be_pickled(formula):
    basis = finetti.markov_basis(finetti.loglinear(formula, (3, 3, 4)))
    assert [*pickle.loads(pickle.dumps(basis))] == [*basis]
