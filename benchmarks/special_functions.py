"""The special functions at hard arguments, beside their textbook formulas in mpmath at 50 digits."""

import json
import statistics
import time
from collections import Counter
from pathlib import Path

import mpmath
from mpmath import binomial, exp, factorial, gamma, inf, mpf, nsum, quad, rf, rgamma

import finetti
from finetti.numeric.isolation import last_within


def wright(sigma, tau, y):
    return nsum(lambda j: y**j * rgamma(sigma * j + tau) / factorial(j), [0, inf])


def gfc(n, k, alpha):
    return sum((-1) ** i * binomial(k, i) * rf(-i * alpha, n) for i in range(int(k) + 1)) / factorial(k)


def ngg_weight(n, k, sigma, b):
    area = quad(lambda w: w ** (k - 1) * (1 - (b / w) ** (1 / sigma)) ** (n - 1) * exp(-w), [b, inf])
    return exp(b) * sigma ** (k - 1) / gamma(n) * area


TEXTBOOK = {
    "wright": wright,
    "gfc": gfc,
    "ngg_weight": ngg_weight,
    "gstirling": lambda n, k, sigma: gfc(n, k, sigma) / sigma**k if sigma else abs(mpmath.stirling1(n, k)),
    "stable_pdf": lambda x, alpha: wright(-alpha, 0, -(x**-alpha)) / x,
    "mittag_leffler_pdf": lambda s, a, t: gamma(t + 1) / gamma(t / a + 1) * s ** (t / a) * wright(-a, 1 - a, -s),
    "mittag_leffler": lambda alpha, z: nsum(lambda j: z**j * rgamma(alpha * j + 1), [0, inf]),
    "uppergamma": mpmath.gammainc,
    "log": mpmath.log,
}


def textbook(node):
    if not hasattr(node, "operands"):
        number = node.doit()
        return mpf(number.p) / number.q
    return TEXTBOOK[node.name](*map(textbook, node.operands))


def plain(written):
    try:
        return textbook(finetti.formula(written))
    except (ArithmeticError, ValueError, mpmath.libmp.NoConvergence):
        return None


def outcome(method, row):
    try:
        value = last_within(20, lambda: [method(row["expr"])])
    except finetti.FinettiError:
        value = None
    if value is None:
        return "no answer"
    digits = min(40, len(row["value"].partition("e")[0].strip("-0.")) - 3)
    error = abs(value / mpf(row["value"]) - 1)
    return "right" if error <= mpf(10) ** -digits else "some digits" if error < 0.1 else "no right digit"


mpmath.mp.dps = 50
rows = json.loads((Path(__file__).parent.parent / "tests" / "data" / "special_functions.json").read_text())
methods = {
    "finetti": lambda written: finetti.evaluator(written, [], 40)(),
    "finetti on mpmath": lambda written: finetti.evaluator(written, [], 40, backend="mpmath")(),
    "textbook mpmath": plain,
}
finetti.evaluator("1", [])()  # the parser is built once, and not in every child
for name, method in methods.items():
    outcomes, times = Counter(), []
    for row in rows:
        start = time.perf_counter()
        outcomes[outcome(method, row)] += 1
        times.append(time.perf_counter() - start)
    print(f"{name:18}", dict(outcomes), f"median {statistics.median(times):.2f} s, longest {max(times):.1f} s")

for written in ("gfc(30000, 15000, 1/pi)", "gfc(30000, 100, 123456789/987654321)", "gfc(30000, 1000, -7/3)"):
    start = time.perf_counter()
    finetti.evaluate(written)
    print(f"{written:38} {time.perf_counter() - start:.1f} s")
