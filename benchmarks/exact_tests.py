"""Two-way Monte Carlo beside `scipy.stats.random_table` plus the statistic, and the exact method on large fibers."""

import time

import numpy as np
from scipy import stats

import finetti

HAIR_AND_EYES = [[68, 20, 15, 5], [119, 84, 54, 29], [26, 17, 14, 14], [7, 94, 10, 16]]
BERKELEY = [
    512,
    353,
    120,
    138,
    53,
    22,
    89,
    17,
    202,
    131,
    94,
    24,
    313,
    207,
    205,
    279,
    138,
    351,
    19,
    8,
    391,
    244,
    299,
    317,
]


def peer(counts, samples):
    means = stats.contingency.expected_freq(counts)
    tables = stats.random_table(counts.sum(1), counts.sum(0), seed=0).rvs(samples)
    return np.mean(((tables - means) ** 2 / means).sum((1, 2)) >= ((counts - means) ** 2 / means).sum() - 1e-9)


def seconds(work, *arguments, **options):
    """The least processor time of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work(*arguments, **options)
        times.append(time.process_time() - start)
    return min(times)


random = np.random.default_rng(0)
for counts, samples in [
    (np.array([[12, 5], [7, 9]]), 1_000_000),
    (np.array(HAIR_AND_EYES), 200_000),
    (random.poisson(300, (4, 5)), 200_000),
    (random.poisson(10**5, (3, 3)), 200_000),
    (random.poisson(0.6, (12, 12)), 100_000),
    (random.poisson(5, (50, 50)), 2000),
]:
    ours, theirs = seconds(finetti.table, counts, method="monte-carlo", samples=samples), seconds(peer, counts, samples)
    name = f"{counts.shape[0]} x {counts.shape[1]}, n = {counts.sum():,}, {samples:,} tables"
    print(f"{name:42}{ours:6.2f} s, SciPy {theirs:5.2f} s, ratio {ours / theirs:.2f}")

for name, counts, model in [
    ("4 x 4", [[1, 3, 10, 6], [2, 3, 10, 7], [1, 6, 14, 12], [0, 1, 9, 11]], None),
    ("3 x 3", [[50, 40, 45], [42, 55, 38], [35, 48, 60]], None),
    ("2 x 2 x 6, no three-way interaction", np.reshape(BERKELEY, (2, 2, 6)), "(A + B + C)^2"),
]:
    start = time.process_time()
    found = finetti.table(counts, model, method="exact")
    print(f"{name:42}{time.process_time() - start:6.2f} s, exact on {found.fiber_size:,} tables")
