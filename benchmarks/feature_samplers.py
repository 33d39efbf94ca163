"""The feature samplers beside a plain Python loop that serves the buffet one individual at a time."""

import math
import random
import time

import finetti

SIZE, TARGET = 1000, 50
ALPHA, C, SIGMA = 3, 2, 0.5


def poisson(mean):
    count, left = 0, random.expovariate(1)
    while left < mean:
        count, left = count + 1, left + random.expovariate(1)
    return count


def buffet(mean, growth, concentration):
    """The counts of the features. `mean` is that of the first individual's new features."""
    counts = []
    for n in range(SIZE):
        for feature, count in enumerate(counts):
            if random.random() * (n + concentration) < count - SIGMA:
                counts[feature] += 1
        counts += [1] * poisson(mean)
        mean *= growth(n)
    return counts


def stable_beta():
    return buffet(ALPHA, lambda n: (C + SIGMA + n) / (C + 1 + n), C)


def stable_scaled():
    mean = random.gammavariate(2, 1) * SIGMA / (1 - SIGMA)
    return buffet(mean, lambda n: (n + 1) / (n + 2 - SIGMA), 1 - SIGMA)


def seconds(work, times):
    """The least CPU time of a call, over all threads, in three rounds."""
    best = math.inf
    for _ in range(3):
        start = time.process_time()
        for seed in range(times):
            work(seed)
        best = min(best, (time.process_time() - start) / times)
    return best


def compare(model, loop):
    random.seed(0)
    plain = seconds(lambda _: loop(), 30)
    print(f"{model.name}, n = {SIZE}: the plain loop takes {1e3 * plain:.1f} ms a run")
    samplers = {
        "all counts": (lambda seed: model.simulate(SIZE, 5000, seed, up_to=SIZE), 5000, 1),
        "path of the features": (lambda seed: model.paths(range(1, SIZE + 1), 5000, seed), 5000, 1),
        "whole matrix": (lambda seed: model.sample(SIZE, seed), 1, 50),
    }
    for name, (work, runs, times) in samplers.items():
        start = time.process_time()
        work(0)
        first, each = time.process_time() - start, seconds(work, times) / runs
        ratio = f"{plain / each:.0f} times the loop (target {TARGET})"
        print(f"  {name:21} {1e6 * each:7.1f} µs a run, {ratio}; first call {first:.2f} s")


if __name__ == "__main__":
    compare(finetti.stable_beta(ALPHA, C, SIGMA), stable_beta)
    compare(finetti.stable_scaled(SIGMA, shape=2), stable_scaled)
