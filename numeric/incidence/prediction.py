"""The law of the number of new features: Poisson, or negative binomial where the mass has a gamma law."""

import math
from functools import cached_property

import numpy as np
from flint import arb, fmpq

from finetti.numeric.arithmetic.values import ZERO, Ball, Value
from finetti.numeric.incidence.jumps import Jumps
from finetti.numeric.incidence.result import ModelName, Point
from finetti.numeric.species import doubles
from finetti.numeric.species.averaging import LARGEST_COUNT, Posterior, averaged_interval, posterior
from finetti.numeric.species.coefficients import Array
from finetti.numeric.species.digits import working
from finetti.numeric.species.forecast import Forecast
from finetti.numeric.species.pitman_yor import log_rising
from finetti.numeric.species.quantiles import CountLaw
from finetti.numeric.species.sample import Interval
from finetti.numeric.species.spectrum import Spectrum
from finetti.symbolic.errors import OutOfReach

_BITS = 96


def log_chance(count: int, mean: Value, size: Value | None) -> Ball:
    """Under the negative binomial law of that size, or Poisson's if there is none."""
    kernel = count * arb(mean).log() - arb(count + 1).lgamma()
    if size is None:
        return kernel - mean
    return kernel + log_rising(size, count) - count * arb(size + mean).log() - size * arb(mean / size).log1p()


def quantiles(mean: Ball, size: Value | None, level: float) -> tuple[Interval, int]:
    """The ends of the central interval, and how far the true quantiles may be from them."""
    if mean.is_zero():
        return (0, 0), 0
    spread = math.sqrt(float(mean + (0 if size is None else mean**2 / size)))
    if not mean + 50 * spread < LARGEST_COUNT:
        raise OutOfReach("the number of new features is too large for its quantiles to be found")

    def log_chances(counts: Array) -> tuple[Array, float]:
        return np.array([float(log_chance(count, mean, size)) for count in counts.tolist()]), 1e-14

    return CountLaw(log_chances, round(float(mean)), spread, LARGEST_COUNT).central(level)


class FeaturesForecast(Forecast):
    """For any number of further individuals up to `further`."""

    def __init__(self, model: ModelName, point: Point, n: int, spectrum: Spectrum, further: int) -> None:
        self._model, self._n, self._spectrum = model, n, spectrum
        self._level, self._size = fmpq(*point.level), point.size and fmpq(*point.size)
        self.jumps = point.jumps and Jumps(*(fmpq(*ratio) for ratio in point.jumps))
        extremes = [self._size or ZERO]
        if self.jumps:
            extremes += [self.jumps.decay, 1 / self.jumps.decay, 1 / (self.jumps.discount or fmpq(1))]
        self.scale = n * spectrum.k + further + int(max(extremes).ceil())

    def _mean(self, further: int) -> Ball:
        return self._level * (self.jumps.new(self._n, further) if self.jumps else arb(further))

    def mean(self, further: int) -> float:
        with working(_BITS, self.scale):
            return float(self._mean(further))

    def plug_in(self, further: int, level: float) -> tuple[Interval, int]:
        with working(_BITS, self.scale):
            return quantiles(self._mean(further), self._size, level)

    @cached_property
    def _posterior(self) -> Posterior:
        """Of the discount, and of the decay as the scale, given the number of features."""
        n, k = self._n, self._spectrum.k
        sizes, counts = doubles.condensed(self._spectrum.pairs, n + 1)

        def log_rest(sigma: Array, decay: Array) -> Array:
            # Of (decay + n - r)_r / (n - r + 1)_r, in whichever of its two forms has the smaller terms.
            d = decay[..., None]
            count, other = np.where(d < sizes, 1 - d, sizes), np.where(d < sizes, d + n, n - sizes + 1)
            absences = doubles.log_rising(d + (n - sizes), count) - doubles.log_rising(other, count)
            return -absences @ counts - k * np.log(_seen(sigma, decay, n) / sigma)

        return posterior(log_rest, self._spectrum, n, self._model != "indian-buffet", self._model != "stable-scaled")

    def averaged(self, further: int, level: float) -> Interval:
        """Under Jeffreys' prior, the mean number of features in n individuals has a gamma law of shape k + 1/2."""
        if not further:
            return 0, 0
        n, sigma, decay = self._n, self._posterior.discount, self._posterior.scale
        ratio = np.expm1(doubles.log_growth(decay + (n - sigma), further, sigma)) / _seen(sigma, decay, n)
        mean = (self._spectrum.k + 0.5) * ratio
        return averaged_interval(self._posterior.weight, mean, mean * (1 + ratio), None, level)


def _seen(sigma: Array, decay: Array, n: int) -> Array:
    """1 - (c)_n / (decay)_n, as a sum of positive terms."""
    growth = doubles.log_growth(decay + (1 - sigma), n - 1, sigma)
    return sigma / decay * np.exp(-growth) - np.expm1(-growth)
