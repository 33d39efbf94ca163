import numpy
import pytest

import finetti

GAME = finetti.LastSuccessGame(finetti.karamata_stirling(5), finetti.negative_binomial_prior("1/2"))
ACTIONS = {"bygone": "bygone", "next": "next", "trap": "best_trap", "optimal": "optimal", "informed": "informed"}


@pytest.mark.parametrize("strategy", ACTIONS)
def test_a_strategy_wins_as_often_as_computed_and_as_no_other(strategy):
    played = GAME.simulate(0, "0.8", strategy, runs=400_000, seed=1)
    verdicts = {name: played.agrees_with(getattr(GAME, action)(0, "0.8")).verdict for name, action in ACTIONS.items()}
    assert verdicts == dict.fromkeys(ACTIONS, "refuted") | {strategy: "simulated"}


def test_a_given_z():
    assert GAME.simulate(2, "0.8", "trap", z="0.9").agrees_with(GAME.trap(2, "0.8", "0.9")).verdict == "simulated"


def test_the_myopic_rule_is_optimal_only_in_the_monotone_case():
    poisson = finetti.LastSuccessGame("1/k", finetti.poisson_prior())
    assert poisson.simulate(0, 8, "myopic") == poisson.simulate(0, 8, "optimal")
    mixed = finetti.LastSuccessGame("1/k", "1/(n^2*factorial(n)) + Piecewise((10^(-12), n = 25), (0, True))")
    assert mixed.simulate(0, 4, "myopic").wins < mixed.simulate(0, 4, "optimal").wins


def test_a_seed_fixes_the_games():
    first, again, other = (
        GAME.simulate(1, "1/2", runs=5000, seed=seed) for seed in (3, numpy.random.default_rng(3), 4)
    )
    assert first.wins == again.wins != other.wins
    assert "in 5000 games, seed 3" in first.agrees_with("1/3").method


@pytest.mark.parametrize(
    ("wins", "runs", "chance", "verdict"),
    [
        (5150, 10_000, "1/2", "simulated"),
        (5250, 10_000, "1/2", "undecided"),
        (4650, 10_000, "1/2", "refuted"),
        (0, 100, "1/100", "simulated"),
        (1, 100, "1/10000", "simulated"),
        (1, 100, 0, "refuted"),
        (100, 100, 1, "simulated"),
    ],
)
def test_the_verdict_follows_the_binomial_tail(wins, runs, chance, verdict):
    assert finetti.Simulation(wins, runs, 0).agrees_with(chance).verdict == verdict


@pytest.mark.parametrize(
    "options", [{"strategy": "best"}, {"runs": 0}, {"seed": -1}, {"z": 0}, {"strategy": "trap", "z": 2}]
)
def test_bad_input(options):
    with pytest.raises(finetti.BadInput):
        GAME.simulate(1, "1/2", **options)
