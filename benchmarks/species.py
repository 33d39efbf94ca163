"""`finetti.species` beside the plain route in NumPy, and on spectra of 10^8 observations.

The peer fits Pitman-Yor alone, in doubles, by Newton's method on the likelihood written term by term, and then steps
the law of the new species through the prediction rule. finetti also fits two more models, tests the fit and rarefies.
"""

import time
from collections import Counter

import numpy as np

import finetti


def zipf(size, power):
    """A seeded spectrum of about that many observations."""
    weights = np.arange(1, 3_000_000) ** -power
    counts = np.random.default_rng(1).poisson(size * weights / weights.sum())
    return dict(Counter(counts[counts > 0].tolist()))


def peer(spectrum):
    counts = np.repeat([*spectrum], [*spectrum.values()])
    n, k = counts.sum(), len(counts)
    blocks, draws, sizes = np.arange(1.0, k), np.arange(1.0, n), np.concatenate([np.arange(1.0, r) for r in counts])
    alpha, theta = 0.6, 1.0
    for _ in range(50):
        new, drawn, old = 1 / (theta + alpha * blocks), 1 / (theta + draws), 1 / (sizes - alpha)
        score = [blocks @ new - old.sum(), new.sum() - drawn.sum()]
        mixed = blocks @ new**2
        step = np.linalg.solve([[blocks**2 @ new**2 + old @ old, mixed], [mixed, new @ new - drawn @ drawn]], score)
        alpha, theta = alpha + step[0], theta + step[1]
        if abs(step).max() < 1e-9:
            break
    law, pull = np.zeros(k), theta + alpha * (k + np.arange(k))  # doubling a sample does not double its species
    law[0], low, high = 1, 0, 2
    for drawn in range(n, 2 * n):
        moved = law[low : high - 1] * pull[low : high - 1] / (theta + drawn)
        law[low : high - 1] -= moved
        law[low + 1 : high] += moved
        low, high = low + (law[low] < 1e-20), high + (law[high - 1] > 1e-20)
    return alpha, tuple(np.searchsorted(law.cumsum(), [0.025, 0.975]).tolist())


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


print("Processor time. In each case there are as many further draws as observations.")
finetti.species({"a": 2, "b": 1})  # loads the modules
for size in (10**4, 10**5, 10**6):
    spectrum = zipf(size, 1.5)
    found, taken = timed(finetti.species, spectrum, "spectrum")
    (alpha, interval), plain = timed(peer, spectrum)
    assert abs(alpha - found.parameters["alpha"].value) < 1e-7
    assert interval == found.plug_in_interval
    print(f"n = {found.n:9}: {taken:5.2f} s, peer {plain:5.2f} s, {plain / taken:5.1f} times as fast")

LARGE = {
    "Zipf 1.5": zipf(10**8, 1.5),
    "Zipf 1.1": zipf(10**8, 1.1),
    "every frequency": dict.fromkeys(range(1, 14143), 1),
}
for name, spectrum in LARGE.items():
    for model in ("dirichlet", "pitman-yor", "ngg"):
        found, taken = timed(finetti.species, spectrum, "spectrum", model=model)
        print(
            f"{name:15} n = {found.n:9}, {len(spectrum):5} frequencies, {model:10} {taken:5.2f} s, "
            f"interval {found.interval}, slack {found.interval_slack}"
        )
