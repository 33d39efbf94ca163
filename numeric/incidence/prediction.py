"""The law of the number of new features: Poisson, or negative binomial where the mass has a gamma law."""

import math

import numpy as np
from flint import arb, arb_mat, fmpq

from finetti.numeric.arithmetic.values import ZERO, Ball, Exact, Value, two_to
from finetti.numeric.incidence.jumps import Jumps
from finetti.numeric.incidence.result import Interval, Point
from finetti.numeric.species.coefficients import Array
from finetti.numeric.species.digits import working
from finetti.numeric.species.pitman_yor import log_rising
from finetti.numeric.species.quantiles import CountLaw
from finetti.numeric.species.spectrum import Spectrum
from finetti.symbolic.errors import OutOfReach

_BITS = 96
_LARGEST = 2**53  # up to which doubles tell whole numbers apart
_STEP = two_to(-24)  # of a finite difference, as a share of the distance to the edge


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
    if not mean + 50 * spread < _LARGEST:
        raise OutOfReach("the number of new features is too large for its quantiles to be found")

    def log_chances(counts: Array) -> tuple[Array, float]:
        return np.array([float(log_chance(count, mean, size)) for count in counts.tolist()]), 1e-14

    lower, upper = CountLaw(log_chances, round(float(mean)), spread, _LARGEST).interval((1 - level) / 2)
    return (lower.value, upper.value), max(lower.slack, upper.slack)


class Forecast:
    """What a model says of any number of further individuals, up to `further`."""

    def __init__(self, point: Point, n: int, spectrum: Spectrum, further: int) -> None:
        self._n, self._spectrum, self._estimated = n, spectrum, point.estimated
        self._level, self._size = fmpq(*point.level), point.size and fmpq(*point.size)
        self.jumps = point.jumps and Jumps(*(fmpq(*ratio) for ratio in point.jumps))
        extremes = [self._size or ZERO]
        if self.jumps:
            extremes += [self.jumps.decay, 1 / self.jumps.decay, 1 / (self.jumps.discount or fmpq(1))]
        self.scale = n * spectrum.k + further + int(max(extremes).ceil())
        self._information: Ball | None = None

    def _mean(self, further: int) -> Ball:
        return self._level * (self.jumps.new(self._n, further) if self.jumps else arb(further))

    def mean(self, further: int) -> float:
        with working(_BITS, self.scale):
            return float(self._mean(further))

    def interval(self, further: int, level: float) -> tuple[Interval, int]:
        with working(_BITS, self.scale):
            return quantiles(self._mean(further), self._size, level)

    def wider_interval(self, further: int, level: float) -> Interval | None:
        """The Poisson mean gets a gamma law, whose relative variance is that of its estimate by the delta method."""
        if self.jumps is None or self._estimated is None:
            return None
        if not further:
            return 0, 0
        with working(_BITS, self.scale):
            variance = 1 / arb(self._size or self._spectrum.k) + self._variance(self.jumps, self._estimated, further)
            if not variance > 0:
                raise OutOfReach("the likelihood is flat at its maximum")
            return quantiles(self._mean(further), (1 / variance).mid(), level)[0]

    def _variance(self, jumps: Jumps, estimated: tuple[bool, bool], further: int) -> Ball:
        """Of the log of new features per feature seen, from the observed information."""
        n, axes = self._n, [axis for axis in (0, 1) if estimated[axis]]
        if not axes:
            return arb(0)

        def moved(*steps: tuple[int, int]) -> Jumps:
            shift: list[Exact] = [_STEP * sum(sign for along, sign in steps if along == axis) for axis in (0, 1)]
            return Jumps(jumps.discount + (1 - jumps.discount) * shift[0], jumps.decay * (1 + shift[1]))

        def log_ratio(model: Jumps) -> Ball:
            return (model.new(n, further) / model.new(0, n)).log()

        def curvature(i: int, j: int) -> Ball:
            signs = ((a, b) for a in (1, -1) for b in (1, -1))
            return -sum(a * b * moved((i, a), (j, b)).log_likelihood(n, self._spectrum) for a, b in signs)

        if self._information is None:
            self._information = arb_mat([[curvature(i, j) for j in axes] for i in axes])
        if not self._information.det() > 0:
            raise OutOfReach("the likelihood is flat at its maximum")
        slopes = arb_mat([[log_ratio(moved((axis, 1))) - log_ratio(moved((axis, -1)))] for axis in axes])
        return (slopes.transpose() * self._information.solve(slopes))[0, 0]
