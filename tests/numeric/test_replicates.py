from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

import finetti
from finetti.numeric.replicates import replicated


def uniforms(random, count, width):
    return random.random((count, width)), numpy.full(count, count)


def test_a_seed_gives_the_same_runs_on_any_number_of_workers(monkeypatch):
    monkeypatch.setattr(
        "finetti.numeric.replicates.import_module", lambda _: type("Module", (), {"uniforms": uniforms})
    )
    found = [replicated(uniforms, 101, 7, 2, executor=ThreadPoolExecutor(workers))[0] for workers in (1, 5)]
    assert found[0].shape == (101, 2)
    assert (found[0] == found[1]).all()
    assert len(set(found[0].flat) | set(replicated(uniforms, 101, 8, 2)[0].flat)) == 404


@pytest.mark.parametrize("within", [None, (0, 1)])
def test_a_mean_and_its_false_twin(within):
    def squares(random):
        return random.random(20_000) ** 2

    assert finetti.in_mean("m", "1/3", squares, within=within).verdict == "simulated"
    assert finetti.in_mean("m", "3/8", squares, within=within).verdict == "refuted"
    assert finetti.in_mean("m", "3/8", squares, within=within, slack=0.05).verdict == "simulated"


def test_a_rare_event_that_was_not_drawn_refutes_nothing():
    for within in (None, (0, 1)):
        assert finetti.in_mean("m", "10^-6", lambda random: numpy.zeros(1000), within=within).verdict == "undecided"
