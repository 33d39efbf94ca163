"""`finetti blocks`, whole process, beside the obvious programs in plain mpmath."""

import json
import os
import subprocess
import sys
import time

TRIANGLE = """
import mpmath
mpmath.mp.dps = 35
n, alpha, theta = {n}, mpmath.mpf('{alpha}'), mpmath.mpf({theta})
steps, row = [j * alpha for j in range(n + 1)], [0, mpmath.mpf(1)] + [0] * n
for m in range(1, n):
    for j in range(m + 1, 0, -1):
        row[j] = (m - steps[j]) * row[j] + row[j - 1]
weight, pmf = 1 / mpmath.rf(theta + 1, n - 1), []
for k in range(1, n + 1):
    pmf.append(mpmath.nstr(weight * row[k], 30))
    weight *= theta + steps[k]
print(pmf[n // 2])
"""
# One quadrature per k, cut at the mode. A tenth of them are timed, and the Stirling row is left out.
QUADRATURES = """
import mpmath
mpmath.mp.dps = 35
n, sigma, b = {n}, mpmath.mpf('{sigma}'), mpmath.mpf({b})
for k in range(5, n + 1, 10):
    log = lambda w: (k - 1) * mpmath.log(w) + (n - 1) * mpmath.log1p(-((b / w) ** (1 / sigma))) - w
    mode = max((b * 1.1**i for i in range(1, 100)), key=log)
    top = log(mode)
    mpmath.quad(lambda w: mpmath.exp(log(w) - top), [b, mode, 2 * mode, mpmath.inf])
"""


def timed(*arguments):
    """Seconds, peak megabytes and the output."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1024, output


def ours(n, model, **values):
    settings = [word for name, value in values.items() for word in ("--set", f"{name}={value}")]
    return min(timed("-m", "finetti", "blocks", "-n", str(n), "--model", model, *settings, "--json") for _ in range(3))


for alpha, theta in [("0.3", 2), ("0.3867", 2), ("0.71234", 2), ("-0.37", 3700)]:
    seconds, memory, output = ours(3000, "pitman-yor", alpha=alpha, theta=theta)
    peer, _, value = timed("-c", TRIANGLE.format(n=3000, alpha=alpha, theta=theta))
    assert json.loads(output)["pmf"][1500][:25] == value[:25]
    print(f"n = 3000, alpha {alpha:8} {seconds:.2f} s, {memory:.0f} MB; peer {peer:.1f} s: {peer / seconds:.1f} times")
for sigma in ("0.5", "0.37"):
    seconds, memory, _ = ours(1000, "ngg", sigma=sigma, b=2)
    peer = 10 * timed("-c", QUADRATURES.format(n=1000, sigma=sigma, b=2))[0]
    print(f"NGG, n = 1000, sigma = {sigma:4} {seconds:5.2f} s; quadratures {peer:.0f} s: {peer / seconds:.0f} times")
for model, values in [
    ("pitman-yor", {"alpha": "3/10", "theta": 2}),
    ("ngg", {"sigma": "3/4", "b": 10}),
    ("pitman-yor", {"alpha": "0.3867", "theta": 2}),
]:
    seconds, memory, _ = ours(10_000, model, **values)
    print(f"n = 10000, {model} {values}: {seconds:.1f} s, {memory:.0f} MB")
