"""Masses in size-biased order, as logarithms: a row of listed masses for each partition, and what each leaves over.

If every mass arrives after an exponential time whose rate is that mass, the order of arrival is size-biased.
"""

from fractions import Fraction
from typing import Any

import numpy
from numpy.random import Generator

from finetti.numeric.masses.variates import log_beta, log_gamma
from finetti.numeric.masses.zolotarev import log_tilted_stable

Listed = tuple[Any, Any]


def total(logs: Any, rest: Any) -> Any:
    return numpy.logaddexp.reduce(numpy.column_stack([logs, rest]), axis=1)


def waiting(logs: Any, rest: Any) -> Any:
    """The mass that is left just before each pick."""
    return numpy.logaddexp.accumulate(numpy.column_stack([logs, rest])[:, ::-1], axis=1)[:, :0:-1]


def scaled(listed: Listed, log_factor: Any) -> Listed:
    return listed[0] + log_factor[:, None], listed[1] + log_factor


def normalized(logs: Any, rest: Any) -> Listed:
    return scaled((logs, rest), -total(logs, rest))


def broken(random: Generator, alpha: Fraction, theta: Fraction, size: int, sticks: int) -> Listed:
    """PD(alpha, theta). With a negative discount the masses run out, and zeros follow."""
    shapes = numpy.array([max(float(theta + stick * alpha), 0) for stick in range(1, sticks + 1)])
    shares, kept = log_beta(random, float(1 - alpha), shapes, (size, sticks))
    left = numpy.cumsum(kept, axis=1)
    shares[:, 1:] += left[:, :-1]
    return shares, left[:, -1].copy()


def jumps(random: Generator, alpha: Fraction, activity: Any, count: int, sticks: int) -> Listed:
    """The normalized jumps of a generalized gamma process, given that none or one has been seen by the time `tilt`.

    New jumps arrive at the times s for which s^alpha is a Poisson process of rate 1. One that arrives at s is a
    Gamma(1 - alpha) variable over s, and those still to come add up to a stable variable tilted by s.
    """
    size = (activity.size, sticks)
    gaps = random.standard_exponential(size)
    gaps[:, :count] = 0
    reached = activity[:, None] + numpy.cumsum(gaps, axis=1)
    logs = log_gamma(random, float(1 - alpha), size) - numpy.log(reached) / float(alpha)
    return normalized(logs, log_tilted_stable(random, alpha, reached[:, -1]))


def raced(random: Generator, masses: Any) -> Listed:
    """Known masses, with nothing left over."""
    with numpy.errstate(divide="ignore"):
        logs = numpy.log(masses)
    order = numpy.argsort(log_gamma(random, 1, logs.shape) - logs, axis=1)
    return numpy.take_along_axis(logs, order, axis=1), numpy.full(len(logs), -numpy.inf)


def _arrivals(random: Generator, logs: Any, rest: Any) -> Any:
    """Given the order, each wait is exponential at the rate of all the mass that has not yet come."""
    return numpy.logaddexp.accumulate(log_gamma(random, 1, logs.shape) - waiting(logs, rest), axis=1)


def merged(random: Generator, first: Listed, second: Listed, sticks: int) -> Listed:
    """The first masses of the union. Each part must list that many, or leave nothing over."""
    logs = numpy.hstack([first[0], second[0]])
    times = numpy.hstack([_arrivals(random, *first), _arrivals(random, *second)])
    logs = numpy.take_along_axis(logs, numpy.argsort(times, axis=1, kind="stable"), axis=1)
    return logs[:, :sticks].copy(), total(logs[:, sticks:], numpy.logaddexp(first[1], second[1]))
