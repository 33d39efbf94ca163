"""The largest masses of a partition of which only the first sticks are listed."""

from typing import Any

import numpy

from finetti.numeric.masses.orders import waiting
from finetti.numeric.masses.variates import Floats
from finetti.symbolic.errors import OutOfReach

_MISSED = 1e-16  # no likelier than one value of a uniform float


def largest(logs: Any, rest: Any, count: int) -> Floats:
    """A listed mass x has its true rank if the rest is smaller, or if no mass above x can plausibly be missing.

    Whatever the law, of what the first picks leave at most 1/y masses have a share above y, and the m later picks miss
    each with a chance below (1 - y)^m. That is tried after every pick, so the chance allowed is divided among them.
    """
    sticks = logs.shape[1]
    padded = numpy.pad(logs, ((0, 0), (0, max(count - sticks, 0))), constant_values=-numpy.inf)
    ranked = -numpy.sort(-padded, axis=1)[:, :count]
    open_rows = ranked[:, -1] < rest
    log_shares = numpy.minimum(ranked[open_rows, -1:] - waiting(logs[open_rows], rest[open_rows]), 0)
    with numpy.errstate(divide="ignore"):
        missed = numpy.arange(sticks, 0, -1) * numpy.log1p(-numpy.exp(log_shares)) - log_shares
    if doubtful := int((missed.min(axis=1) > numpy.log(_MISSED / sticks)).sum()):
        raise OutOfReach(f"in {doubtful} of the partitions the rest may hide a larger mass; draw them with more sticks")
    return numpy.asarray(numpy.exp(ranked))
