"""Whether draws follow a law, quickly enough for hundreds of comparisons."""

import numpy

from finetti import in_law


def verdict(draws, law):
    """Two samples are compared by Kolmogorov and Smirnov's statistic, at p-values near 1e-5 and 1e-9."""
    if not isinstance(law, numpy.ndarray):
        return in_law("X", "Y", lambda _: draws, law).verdict
    first, second = numpy.sort(draws), numpy.sort(law)
    points = numpy.concatenate([first, second])
    gap = abs(first.searchsorted(points, "right") / first.size - second.searchsorted(points, "right") / second.size)
    statistic = gap.max() / (1 / first.size + 1 / second.size) ** 0.5
    return "simulated" if statistic < 2.5 else "undecided" if statistic < 3.3 else "refuted"
