"""The rescaled urn's simulator beside a plain Python loop, on one core; then its cost and memory as runs get longer."""

import random
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import finetti


def plain(b, beta, n):
    """The counts of one run."""
    scale = sum(b) * (1 - beta)
    added, counts = [weight / scale for weight in b], [0] * len(b)
    total = sum(b) + sum(added)
    for _ in range(n):
        left = random.random() * total
        for colour in range(len(b)):
            left -= b[colour] + added[colour]
            if left < 0:
                break
        added = [beta * weight for weight in added]
        added[colour] += 1
        counts[colour] += 1
    return counts


def seconds(work, *arguments, **named):
    """Of processor time, at best in five tries."""
    times = []
    for _ in range(5):
        start = time.process_time()
        work(*arguments, **named)
        times.append(time.process_time() - start)
    return min(times)


with ThreadPoolExecutor(1) as core:
    for k in (2, 3, 10, 100, 200, 1000, 10_000):
        b, n = [1] * k, 2 * 10**7 // min(1 + k // 10, 5)
        urn = finetti.RescaledUrn(b, beta="0.99")
        ours = seconds(urn.simulate, n // 32, 32, executor=core) / n
        peer = seconds(plain, b, 0.99, few := 400_000 // k) / few
        print(f"{k:5} colours: {ours * 1e9:5.1f} ns a draw; plain Python {peer * 1e9:6.0f} ns: {peer / ours:.0f} times")

    urn = finetti.RescaledUrn([1, 2, 3], [0, 0, 0], beta="0.999")
    for power in (4, 5, 6, 7):
        each = seconds(urn.simulate, 10**power, 8, executor=core) / (8 * 10**power)
        tracemalloc.start()
        urn.simulate(10**power, 8, executor=core)
        print(
            f"8 runs of 10^{power} draws: {each * 1e9:5.1f} ns a draw, peak {tracemalloc.get_traced_memory()[1]} bytes"
        )
        tracemalloc.stop()
