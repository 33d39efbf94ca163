"""The inner loops of the feature samplers."""

from typing import Any

import numpy

from finetti.numeric.jit import cached

_SMALL = 1.0  # a smaller mean brings less than a point, which is cheaper than a Poisson draw


@cached(nogil=True)
def poissons(random: Any, scales: Any, means: Any) -> Any:
    """Independent Poisson draws, a row for each scale. `means` has one row for all of them, or a row for each.

    A stretch of small means is one Poisson process, whose points are placed by bisection of the running total. So
    the many zeros of a spectrum cost nothing, and a point costs O(log columns).
    """
    columns = means.shape[1]
    draws = numpy.zeros((len(scales), columns), numpy.int64)
    totals, peaks = numpy.empty(columns), numpy.empty(columns)
    for run in range(len(scales)):
        row, scale = means[run % len(means)], scales[run]
        if run < len(means):  # both run from the last column back, where the means are least
            total = peak = 0.0
            for column in range(columns - 1, -1, -1):
                total, peak = total + row[column], max(peak, row[column])
                totals[columns - 1 - column], peaks[column] = total, peak
        first = 0
        while first < columns and scale * peaks[first] > _SMALL:
            draws[run, first] = random.poisson(scale * row[first])
            first += 1
        if first < columns:
            total = totals[columns - 1 - first]
            for _ in range(random.poisson(scale * total)):
                draws[run, columns - 1 - numpy.searchsorted(totals, total * (1 - random.random()))] += 1
    return draws


@cached(nogil=True)
def allotted(random: Any, spectrum: Any) -> Any:
    """A row for each feature, which marks a uniform choice of so many individuals: Floyd's algorithm.

    With the rows come their times of appearance: the first individual, plus a uniform draw that breaks ties.
    """
    size, features, feature = len(spectrum), spectrum.sum(), 0
    shows, times = numpy.zeros((features, size), numpy.bool_), numpy.empty(features)
    for count in range(1, size + 1):
        for _ in range(spectrum[count - 1]):
            row, first = shows[feature], size
            for last in range(size - count, size):
                chosen = min(int(random.random() * (last + 1)), last)
                row[numpy.uint64(last)] = row[numpy.uint64(chosen)]
                row[numpy.uint64(chosen)] = True
                first = min(first, chosen)
            times[feature] = first + random.random()
            feature += 1
    return shows, times
