"""Simulating a recursive predictive, beside plain Python loops. Times are processor times, added over the cores."""

import random
import time
import tracemalloc
from bisect import bisect

import finetti

WEIGHTS = "(n + 2)/(n + 3)"


def plain_colours(base, steps):
    """The recursion as it is written."""
    a = list(base)
    colours = range(len(a))
    for n in range(steps):
        q = (n + 2) / (n + 3)
        u, drawn = random.random(), 0
        while drawn < len(a) - 1 and u >= a[drawn]:
            u -= a[drawn]
            drawn += 1
        for colour in colours:
            a[colour] *= q
        a[drawn] += 1 - q
    return sum(colour * mass for colour, mass in enumerate(a))


def plain_diffuse(steps):
    """A draw copies an earlier one, found by bisection, or comes from the base law. All draws are kept."""
    totals, values, mean = [1.0], [None], 0.5
    for n in range(steps):
        q = (n + 2) / (n + 3)
        earlier = bisect(totals, random.random() * totals[-1])
        values.append(values[earlier] if earlier else random.random())
        totals.append(totals[-1] / q)
        mean = q * mean + (1 - q) * values[-1]
    return mean


def nanoseconds(work, draws):
    def once():
        start = time.process_time()
        work()
        return time.process_time() - start

    return 1e9 * min(once() for _ in range(3)) / draws


def ours(model, f, steps, runs):
    model.simulate(f, 10, 32)
    return nanoseconds(lambda: model.simulate(f, steps, runs), steps * runs)


def on_colours(count):
    return finetti.recursive_predictive(WEIGHTS, [f"1/{count}"] * count), [*range(count)]


print("Nanoseconds a draw, in 2048 runs of 20,000 steps")
for count in (2, 4, 16, 100, 1000):
    fast, steps = ours(*on_colours(count), 20_000, 2048), 400_000 // count
    slow = nanoseconds(lambda count=count, steps=steps: plain_colours([1 / count] * count, steps), steps)
    print(f"  {count:4} colours {fast:6.1f}; plain loop {slow:7.0f}: {slow / fast:4.0f} times")
diffuse = finetti.recursive_predictive(WEIGHTS, finetti.predictive_kernel(1, support=(0, 1)))
slow = nanoseconds(lambda: [plain_diffuse(20_000) for _ in range(10)], 200_000)
for f in ("x < 1/3", "x"):
    fast = ours(diffuse, f, 20_000, 2048)
    print(f"  diffuse, f = {f:7} {fast:6.1f}; plain loop {slow:7.0f}: {slow / fast:4.0f} times")

print("Against the number of steps, in 256 runs")
for name, (model, f) in {"4 colours": on_colours(4), "diffuse": (diffuse, "x")}.items():
    for steps in (10**4, 10**5, 10**6):
        start = time.process_time()
        model.simulate(f, steps, 256)
        cost = 1e9 * (time.process_time() - start) / (256 * steps)
        tracemalloc.start()
        model.simulate(f, steps, 2)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"  {name:9} {steps:9,} steps: {cost:5.1f} ns a draw; {peak:.1f} MB at most in 2 runs")
    tracemalloc.start()
    model.simulate(f, 10**7, 2)
    print(f"  {name:9} {10**7:9,} steps: {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB at most in 2 runs")
    tracemalloc.stop()
