"""How often the 95% intervals of `species` and `features` hold the number of new things that a simulation then brings.

The samplers share no code with finetti. To save time only the model that predicts is fitted, to three digits, and the
plug-in interval is found for the first samples alone.
"""

import math
import sys
from collections import Counter

import numpy as np

from finetti.numeric.arithmetic.values import ONE
from finetti.numeric.incidence import estimates as feature_estimates
from finetti.numeric.incidence.prediction import FeaturesForecast
from finetti.numeric.incidence.result import Point
from finetti.numeric.species import estimates
from finetti.numeric.species.prediction import SpeciesForecast
from finetti.numeric.species.spectrum import Spectrum

SAMPLES, PLUG_IN_SAMPLES = map(int, sys.argv[1:] or (300, 40))


def pitman_yor(rng, size, alpha, theta):
    """The species of each draw, by breaking a stick among the draws that are left."""
    counts, left = [], size
    while left:
        share = rng.beta(1 - alpha, theta + alpha * (len(counts) + 1))
        counts.append(1 + rng.binomial(left - 1, share))
        left -= counts[-1]
    return rng.permutation(np.repeat(np.arange(len(counts)), counts))


def ngg(rng, size, sigma, b, jumps=50_000):
    """From the largest jumps of a stable process, thinned by exp(-s). The rest is dust, in which every draw is new."""
    rate = b / math.gamma(1 - sigma)
    sizes = (rng.exponential(size=jumps).cumsum() / rate) ** (-1 / sigma)
    dust = rate * sigma / (1 - sigma) * sizes[-1] ** (1 - sigma)
    masses = np.r_[sizes[rng.exponential(size=jumps) > sizes], dust].cumsum()
    drawn = masses.searchsorted(rng.random(size) * masses[-1])
    return np.where(drawn == len(masses) - 1, -1 - np.arange(size), drawn)


def species_case(rng, model, n, further, *truth):
    drawn = (ngg if model == "ngg" else pitman_yor)(rng, n + further, *truth)
    spectrum = Spectrum.of_counts(Counter(drawn[:n].tolist()).values())

    def forecast(is_fitted):
        return SpeciesForecast(model, estimates.fitted(model, spectrum, 3).point if is_fitted else None, spectrum)

    return len(np.unique(drawn)) - spectrum.k, forecast


def features_case(rng, model, n, further, mass, c, sigma):
    """The sequential rule. Given its largest jump, the scaled process is the case c = 1 - sigma."""
    means = mass * np.cumprod(np.r_[1, (c + sigma + np.arange(n + further - 1)) / (c + 1 + np.arange(n + further - 1))])
    counts = np.zeros(0, int)
    for i in range(n):
        counts = np.r_[
            counts + (rng.random(len(counts)) * (i + c) < counts - sigma), np.ones(rng.poisson(means[i]), int)
        ]
    task = feature_estimates.Task(n, Spectrum.of_counts(counts.tolist()), further, 3)

    def forecast(is_fitted):
        point = feature_estimates.fitted(model, task, ONE).point if is_fitted else Point(None, (0, 1), None)
        return FeaturesForecast(model, point, n, task.spectrum, further)

    return rng.poisson(means[n:].sum()), forecast


CASES = [
    (species_case, "dirichlet", 30, 300, 0, 100),
    (species_case, "dirichlet", 500, 5000, 0, 20),
    (species_case, "pitman-yor", 20, 200, 0.5, 1),
    (species_case, "pitman-yor", 10, 100, 0.5, 50),
    (species_case, "pitman-yor", 300, 300, 0.5, 10),
    (species_case, "pitman-yor", 300, 3000, 0.5, 10),
    (species_case, "pitman-yor", 300, 30_000, 0, 20),
    (species_case, "pitman-yor", 300, 30_000, 0.1, 20),
    (species_case, "pitman-yor", 3000, 30_000, 0.7, 5),
    (species_case, "ngg", 100, 1000, 0.5, 0.01),
    (species_case, "ngg", 300, 300, 0.6, 20),
    (species_case, "ngg", 300, 3000, 0.3, 30),
    (features_case, "indian-buffet", 10, 100, 5, 3, 0),
    (features_case, "stable-beta", 15, 75, 20, 2, 0.5),
    (features_case, "stable-beta", 30, 3000, 20, 2, 0),
    (features_case, "stable-beta", 30, 3000, 20, 2, 0.1),
    (features_case, "stable-beta", 5, 50, 4, 5, 0.3),
    (features_case, "stable-scaled", 20, 200, 10, 0.6, 0.4),
]

print(f"Coverage in {SAMPLES} samples, and in {PLUG_IN_SAMPLES} for the plug-in interval.")
for case, model, n, further, *truth in CASES:
    rng, sides, narrow = np.random.default_rng(1), [], []
    for sample in range(SAMPLES):
        new, forecast = case(rng, model, n, further, *truth)
        found = forecast(sample < PLUG_IN_SAMPLES)
        low, high = found.averaged(further, 0.95)
        sides.append((low <= new <= high, new < low, new > high))
        if sample < PLUG_IN_SAMPLES:
            low, high = found.plug_in(further, 0.95)[0]
            narrow.append(low <= new <= high)
    inside, under, over = np.mean(sides, 0)
    print(
        f"{model:13} {truth!s:15} n = {n:4}, M = {further:5}: {inside:4.0%} ({under:.0%} below, {over:.0%} above), "
        f"plug-in {sum(narrow) / (len(narrow) or np.nan):4.0%}",
        flush=True,
    )
