import random
from bisect import bisect_right
from itertools import accumulate

import pytest
from numba import njit

from finetti import ReinforcedUrn
from finetti.numeric.urns import simulation
from finetti.numeric.urns.trees import leaf_at, tree_of


def test_a_leaf_is_found_as_in_a_list_of_sums():
    found, draw = njit(lambda tree, share: leaf_at(tree, len(tree) // 2, share)), random.Random(1)
    for size in range(1, 70):
        masses = [draw.choice((0, 0, 1, 2, 7)) for _ in range(size)]
        masses[draw.randrange(size)] += 1
        tree, sums = tree_of(masses), [*accumulate(masses)]
        for step in range(64):
            assert found(tree, step / 64) == bisect_right(sums, step / 64 * sums[-1])
        tree[1] *= 1.01  # the root drifts from the sum of its leaves by rounding
        assert found(tree, 0.999) == max(place for place, mass in enumerate(masses) if mass)


@pytest.mark.parametrize(
    ("urn", "alike"),
    [
        (ReinforcedUrn([1, 2, 3], [0, 1, 9]), True),
        (ReinforcedUrn([1, 0, 3, 1, 1], "v - log(u)"), True),
        (ReinforcedUrn([1, 2], replacement=[[2, 0], [0, 2]]), True),
        (ReinforcedUrn([1, 2], replacement=[[2, 0], [0, 3]]), False),
        (ReinforcedUrn([1, 2], replacement=[[0, 2], [2, 0]]), False),
        (ReinforcedUrn([1, 2], replacement=[[2, 0], [2, 0]]), False),
        (ReinforcedUrn([1, 2], [1, 9], diffuse=True), False),
    ],
)
def test_alike_colours_draw_as_by_the_general_loop(urn, alike, monkeypatch):
    quick, are_alike, seen = urn.simulate(50, 40, path=True), simulation._are_alike, []
    monkeypatch.setattr(simulation, "_are_alike", lambda scheme: bool(seen.append(are_alike(scheme))))
    general = urn.simulate(50, 40, path=True)
    assert seen == [alike]
    assert (quick.draws == general.draws).all()
    assert (quick.total() == general.total()).all()
