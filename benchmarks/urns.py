"""The urn simulators beside plain Python loops, and their cost and memory against the number of draws."""

import math
import random
import time
import tracemalloc
from functools import partial

import finetti

draw = random.Random(1)


def plain_colours(n, k, weight):
    masses, counts = [1.0] * k, [0] * k
    for _ in range(n):
        colour = draw.choices(range(k), masses)[0]
        masses[colour] += weight()
        counts[colour] += 1


def plain_values(n, theta, weight):
    values, masses = [None], [theta]
    for _ in range(n):
        place = draw.choices(range(len(masses)), masses)[0]
        if not place:
            place = len(masses)
            values.append(draw.random())
            masses.append(0.0)
        masses[place] += weight(values[place])


def plain_steps(n):
    """Every draw is a step from an earlier one, or comes from the base."""
    values = []
    for _ in range(n):
        place = draw.randrange(len(values) + 1)
        values.append(values[place] + 2 * draw.random() - 1 if place < len(values) else draw.random())


def stable(alpha=0.7):
    angle, wait = math.pi * draw.random(), draw.expovariate(1)
    ratio = math.sin((1 - alpha) * angle) / (wait * math.sin(angle))
    return math.sin(alpha * angle) / math.sin(angle) * ratio ** ((1 - alpha) / alpha)


def seconds(work):
    """The least processor time of three tries, all threads added up."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def per_draw(urn, n, runs):
    urn.simulate(2, 1)
    return seconds(lambda: urn.simulate(n, runs)) / (n * runs) * 1e9


Urn, coin = finetti.ReinforcedUrn, partial(draw.choice, (1, 9))
CASES = {
    "2 colours, weights 1 or 9": (Urn([1, 1], [1, 9]), partial(plain_colours, k=2, weight=coin)),
    "100 colours, weights 1 or 9": (Urn([1] * 100, [1, 9]), partial(plain_colours, k=100, weight=coin)),
    "diffuse, weights 1 or 9": (
        Urn(20, [1, 9], diffuse=True),
        partial(plain_values, theta=20, weight=lambda _: coin()),
    ),
    "2 colours, exponential weights": (
        Urn([1, 1], "-log(u)"),
        partial(plain_colours, k=2, weight=lambda: -math.log(1 - draw.random())),
    ),
    "2 colours, stable weights": (
        Urn([1, 1], finetti.stable_weights("0.7")),
        partial(plain_colours, k=2, weight=stable),
    ),
    "continuum, weights 1 + x": (
        finetti.ContinuumUrn(20, "1 + x"),
        partial(plain_values, theta=20, weight=lambda x: 1 + x),
    ),
    "continuum, a kernel": (finetti.ContinuumUrn(1, 0, kernel="x + 2*u - 1"), plain_steps),
}

print("Processor time for a draw. The target is 50 times the plain loop.")
for name, (urn, plain) in CASES.items():
    ours, theirs = per_draw(urn, 10**5, 64), seconds(partial(plain, 10**5)) * 1e4
    print(f"{name:32} {ours:6.1f} ns, plain {theirs:6.0f} ns, {theirs / ours:5.0f} times as fast")

print("\nAgainst the number of draws: time for a draw, and peak memory for one urn.")
LONG = {"2 colours": CASES["2 colours, weights 1 or 9"][0], "diffuse": CASES["diffuse, weights 1 or 9"][0]}
LONG |= {"continuum": CASES["continuum, weights 1 + x"][0], "a kernel": CASES["continuum, a kernel"][0]}
for name, urn in LONG.items():
    for n in (10**3, 10**5, 10**7):
        tracemalloc.start()
        urn.simulate(n, 1)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{name:10} n = {n:8}: {per_draw(urn, n, 10**7 // n):6.1f} ns, {peak / 1000:5.0f} kB")
