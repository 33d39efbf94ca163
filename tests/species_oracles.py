"""Species models from their definitions, slowly, in plain mpmath and NumPy."""

import mpmath
import numpy as np


def pitman_yor_weight(n, k, alpha, theta):
    return mpmath.fprod(theta + i * alpha for i in range(1, k)) / mpmath.rf(theta + 1, n - 1)


def ngg_weight(n, k, sigma, b):
    """The defining integral, expanded by the binomial theorem."""
    with mpmath.extradps(n + 20):
        terms = (
            mpmath.binomial(n - 1, i) * (-1) ** i * b ** (i / sigma) * mpmath.gammainc(k - i / sigma, b)
            for i in range(n)
        )
        return mpmath.exp(b) * sigma ** (k - 1) / mpmath.gamma(n) * mpmath.fsum(terms)


def log_likelihood(weight, counts, discount, other):
    sizes = mpmath.fprod(mpmath.rf(1 - discount, r - 1) for r in counts)
    return mpmath.log(weight(sum(counts), len(counts), discount, other) * sizes)


def gibbs_law(weight, n, k, discount, other, further):
    """The chances of 0, 1, ... new species, from the number of ways to seat the draws one by one."""
    ways = [mpmath.mpf(1)]
    for drawn in range(n, n + further):
        stay = [(drawn - (k + j) * discount) * way for j, way in enumerate(ways)]
        ways = [a + b for a, b in zip([*stay, 0], [0, *ways], strict=True)]
    seen = weight(n, k, discount, other)
    return [way * weight(n + further, k + j, discount, other) / seen for j, way in enumerate(ways)]


def pitman_yor_law(n, k, alpha, theta, further):
    """The same in doubles, from the prediction rule. Arrays of parameters give a column each."""
    law = np.zeros((further + 1, *np.shape(alpha)))
    law[0] = 1
    pull = theta + np.multiply.outer(k + np.arange(further + 1), alpha)
    for drawn in range(further):
        moved = law[: drawn + 1] * pull[: drawn + 1] / (theta + n + drawn)
        law[: drawn + 1] -= moved
        law[1 : drawn + 2] += moved
    return law


def quantiles(law, tail=0.025):
    below = np.cumsum(np.array(law, float))
    return int(np.argmax(below >= tail)), int(np.argmax(below >= 1 - tail))


def pitman_yor_counts(n, alpha, theta, rng):
    counts = []
    for drawn in range(n):
        if not counts or rng.random() * (theta + drawn) < theta + alpha * len(counts):
            counts.append(1)
        else:
            counts[rng.choices(range(len(counts)), [count - alpha for count in counts])[0]] += 1
    return counts
