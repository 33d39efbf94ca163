"""The interval that allows for the error of a fit: the law of the new things, averaged over the parameters' posterior.

A model has a discount in [0, 1) and a positive scale, and may hold either fixed. The priors are proper and close to
Jeffreys': the arcsine law for the discount, and for the scale a density in its log that is flat from 1 to n and falls
as a square root outside. So there is a posterior on the boundary too, and where the likelihood has no maximum.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from finetti.numeric.species.coefficients import Array
from finetti.numeric.species.doubles import condensed, log_rising
from finetti.numeric.species.sample import Interval
from finetti.numeric.species.spectrum import Spectrum
from finetti.symbolic.errors import OutOfReach

LARGEST_COUNT = 2**53  # up to which doubles tell whole numbers apart

_SURVEY = 12  # cells on an axis, while its range is sought
_NODES = {1: 480, 2: 48}  # and in the end, by the number of axes
_ZOOMS = 40
_DROP = 17  # of the log of the density from its peak, past which it is left out
_ANGLES = (0.0, np.pi / 2 - 2e-8)  # the discount is the square of the sine, and must not round to 1
_LOG_SCALES = (-70.0, 100.0)
_NO_DISCOUNT = 1e-30  # as good as 0, and it can be divided by


@dataclass(frozen=True)
class Posterior:
    """Points with weights that add up to 1."""

    discount: Array
    scale: Array
    weight: Array


def posterior(
    log_rest: Callable[[Array, Array], Array], spectrum: Spectrum, n: int, has_discount: bool, has_scale: bool = True
) -> Posterior:
    """The likelihood is exp(log_rest(discount, scale)) times (1 - discount)_(r - 1) for each thing seen r times."""
    sizes, counts = condensed(spectrum.pairs, 2**128)

    def rows(angles: Array, cells: int) -> tuple[Array, Array, Array]:
        discount = np.maximum(np.sin(angles.reshape(-1, 1)) ** 2, _NO_DISCOUNT)
        shared = (log_rising(sizes, -discount) - log_rising(1.0, -discount)) @ counts[:, None]

        def log_density(logs: Array) -> Array:
            scale = np.exp(logs)
            return shared + log_rest(discount, scale) - np.log((1 + 1 / scale) * (1 + scale / n)) / 2

        logs, width = _cells(log_density, _LOG_SCALES, len(discount), cells) if has_scale else (0 * discount, 1)
        return discount + 0 * logs, np.exp(logs), log_density(logs) + np.log(width)

    def log_marginal(angles: Array) -> Array:
        return np.logaddexp.reduce(rows(angles, _SURVEY)[2], axis=1)[None]

    nodes = _NODES[has_discount + has_scale]
    discount, scale, logs = rows(_cells(log_marginal, _ANGLES, 1, nodes)[0] if has_discount else np.zeros(1), nodes)
    if not np.isfinite(peak := logs.max()):
        raise OutOfReach("the likelihood cannot be followed in doubles")
    kept = logs >= peak - _DROP
    weight = np.exp(logs[kept] - peak)
    return Posterior(discount[kept], scale[kept], weight / weight.sum())


def _cells(log_density: Callable[[Array], Array], ends: tuple[float, float], rows: int, cells: int) -> Array:
    """For each of several densities with one peak, the middles and the width of equal cells that hold its mass."""
    low, span = np.full((rows, 1), ends[0]), np.full((rows, 1), ends[1] - ends[0])
    for _ in range(_ZOOMS):
        logs = log_density(low + span * (np.arange(_SURVEY) + 0.5) / _SURVEY)
        matters = ~(logs < logs.max(axis=1, keepdims=True) - _DROP)
        before, after = (np.maximum(m.argmax(axis=1, keepdims=True) - 0.5, 0) for m in (matters, matters[:, ::-1]))
        share = 1 - (before + after) / _SURVEY
        low, span = low + span * before / _SURVEY, span * share
        if share.min() > 0.6:
            break
    return low + span * (np.arange(cells) + 0.5) / cells, span / cells


def averaged_interval(weight: Array, mean: Array, variance: Array, largest: int | None, level: float) -> Interval:
    """The central interval of a mixture of counts, each taken as binomial or negative binomial with those moments.

    A count that is nearer to `largest` than to 0 is counted down from there.
    """
    top, tail = largest or LARGEST_COUNT, (1 - level) / 2
    is_down = (mean > top / 2) & (largest is not None)
    near = np.maximum(np.where(is_down, top - mean, mean), 1e-12)
    excess = np.maximum(variance / near, 0.1) - 1
    excess = np.where(np.abs(excess) < 1e-6, 1e-6, excess)  # Poisson's law, for all purposes

    def below(j: int) -> float:
        chances = _distribution(np.where(is_down, top - j - 1.0, j), near, excess)
        return float(weight @ np.where(is_down, 1 - chances, chances))

    reach = np.sqrt(near * (1 + excess) / tail) + 1  # Cantelli's inequality, for each count and so for the mixture
    span = range(int(np.clip((mean - reach).min(), 0, top)), int(min((mean + reach).max() + 1, top)))
    low, high = (span.start + bisect_left(span, share, key=below) for share in (tail, 1 - tail))
    if high == LARGEST_COUNT:
        raise OutOfReach("the number is too large for its quantiles to be found")
    return low, high


def _distribution(j: Array, mean: Array, excess: Array) -> Array:
    """P(count <= j), where the variance is the mean times 1 + excess. It is an incomplete beta function."""
    from scipy.special import betainc

    size = mean / np.abs(excess)
    b, x = np.where(excess > 0, size, size - j), np.where(excess > 0, excess / (1 + excess), -excess)
    return np.where(b > 0, 1 - betainc(j + 1, b, x), 1.0)
