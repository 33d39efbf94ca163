"""Exact laws and moments after n steps, in any ring. Each function takes the weights q_0, ..., q_{n-1}.

Under the kernel condition, the values g(X_n) = alpha(X_n)(f) follow the recursion with point masses.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from math import comb, prod
from typing import Any

from finetti.symbolic.errors import OutOfReach

MOST_STATES = 50_000

Powers = tuple[int, ...]
Tidy = Callable[[Any], Any]


@cache
def _mergers(powers: Powers) -> tuple[tuple[Powers, int, int], ...]:
    """Each choice of the factors a(g^p) that take the newest draw: what is left, how many took it, and the ways."""
    counts, found = Counter(powers), []
    for taken in product(*(range(count + 1) for count in counts.values())):
        chosen = Counter(dict(zip(counts, taken, strict=True)))
        merged = [sum(chosen.elements())] * any(taken)
        ways = prod(comb(counts[p], chosen[p]) for p in counts)
        found.append((tuple(sorted([*(counts - chosen).elements(), *merged])), sum(taken), ways))
    return tuple(found)


def moment_terms(weights: Sequence[Any], order: int, tidy: Tidy) -> dict[Powers, Any]:
    """E a_n(f)^order, as the coefficients of products of the moments nu(g^p). The last step is expanded first."""
    terms: dict[Powers, Any] = {(1,) * order: 1}
    for q in reversed(weights):
        earlier: dict[Powers, Any] = defaultdict(int)
        for powers, coefficient in terms.items():
            for left, taken, ways in _mergers(powers):
                earlier[left] += coefficient * (ways * q ** (len(powers) - taken) * (1 - q) ** taken)
        terms = {powers: tidy(coefficient) for powers, coefficient in earlier.items()}
    return terms


def _updated(state: Sequence[Any], q: Any, drawn: int, tidy: Tidy) -> tuple[Any, ...]:
    return tuple(tidy(q * mass + (1 - q) if cell == drawn else q * mass) for cell, mass in enumerate(state))


def path_chance(weights: Sequence[Any], masses: Sequence[Any], cells: Sequence[int], tidy: Tidy) -> Any:
    """The chance that the first draws fall in these cells. The last of them needs no weight."""
    chance, state = 1, masses
    for i, cell in enumerate(cells):
        state = _updated(state, weights[i - 1], cells[i - 1], tidy) if i else state
        chance *= state[cell]
    return tidy(chance)


def predictive_law(weights: Sequence[Any], masses: Sequence[Any], values: Sequence[Any], tidy: Tidy) -> dict[Any, Any]:
    """The law of a_n(f), if g takes these values on cells of these masses."""
    lumped: dict[Any, Any] = defaultdict(int)
    for value, mass in zip(values, masses, strict=True):
        lumped[value] += mass
    states: dict[tuple[Any, ...], Any] = {tuple(lumped.values()): 1}
    for done, q in enumerate(weights):
        later: dict[tuple[Any, ...], Any] = defaultdict(int)
        for state, chance in states.items():
            for cell, mass in enumerate(state):
                later[_updated(state, q, cell, tidy)] += chance * mass
            if len(later) > MOST_STATES:
                raise OutOfReach(f"after {done + 1} steps there are over {MOST_STATES} states; use moments or simulate")
        states = {state: tidy(chance) for state, chance in later.items()}
    law: dict[Any, Any] = defaultdict(int)
    for state, chance in states.items():
        law[tidy(sum(mass * value for mass, value in zip(state, lumped, strict=True)))] += chance
    return {value: tidy(chance) for value, chance in law.items()}
