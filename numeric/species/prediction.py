"""The number of new species: its mean and its two intervals."""

from functools import cached_property

import numpy as np

from finetti.numeric.species.averaging import Posterior, averaged_interval, posterior
from finetti.numeric.species.coefficients import Array
from finetti.numeric.species.digits import DOUBLE, working
from finetti.numeric.species.doubles import log_growth, log_rising
from finetti.numeric.species.estimates import model_at
from finetti.numeric.species.forecast import Forecast
from finetti.numeric.species.new_species import NewSpecies
from finetti.numeric.species.result import ModelName, Point
from finetti.numeric.species.sample import Interval
from finetti.numeric.species.spectrum import Spectrum

_MEAN_BITS = 24
_FIRST_DRAWS = 16  # whose terms in a variance are added one by one


class SpeciesForecast(Forecast):
    """Given the discount, Pitman-Yor and NGG mix the same laws over a stable process's total mass, and their second
    parameter only says where that mass is likely to be. So they share the interval in which it is unknown.
    """

    def __init__(self, model: ModelName, point: Point | None, spectrum: Spectrum) -> None:
        self._model, self._point, self._spectrum = model, point, spectrum
        self._size = spectrum.n + (2 ** max(0, point[2].bit_length() + point[3]) if point else 0)

    def mean(self, further: int) -> float:
        n, k = self._spectrum.n, self._spectrum.k
        if self._point is None:
            return further * (k == n)
        with working(_MEAN_BITS, self._size + further):
            return float(model_at(self._model, self._point, _MEAN_BITS).expected_new(n, k, further))

    def plug_in(self, further: int, level: float) -> tuple[Interval, int]:
        mean = self.mean(further)
        if self._point is None or not further:
            return (round(mean), round(mean)), 0
        with working(DOUBLE, self._size + further):
            model = model_at(self._model, self._point, DOUBLE)
            return NewSpecies(model, self._spectrum.n, self._spectrum.k, further, mean).central(level)

    @cached_property
    def _posterior(self) -> Posterior:
        """Of Pitman-Yor's alpha, and of theta + alpha as the scale."""
        n, k = self._spectrum.n, self._spectrum.k

        def log_weight(alpha: Array, scale: Array) -> Array:
            return (k - 1) * np.log(alpha) + log_rising(scale / alpha, k - 1) - log_rising(scale + (1 - alpha), n - 1)

        return posterior(log_weight, self._spectrum, n, self._model != "dirichlet")

    def averaged(self, further: int, level: float) -> Interval:
        if not further:
            return 0, 0
        found = self._posterior
        moments = new_moments(found.discount, found.scale, self._spectrum.n, self._spectrum.k, further)
        return averaged_interval(found.weight, *moments, further, level)


def new_moments(alpha: Array, scale: Array, n: int, k: int, further: int) -> tuple[Array, Array]:
    """The mean and the variance of the new species under Pitman-Yor with theta = scale - alpha.

    Each draw multiplies the r-th rising moment of k + theta/alpha by 1 + r alpha/(theta + n).
    """
    start, total = k - 1 + scale / alpha, scale + (n - alpha)
    growth = np.expm1(log_growth(total, further, alpha))
    first = min(further, _FIRST_DRAWS)
    # The log of the second factor over the square of the first. Its tail is an integral, to one part in 3000.
    bend = sum(np.log1p(-((alpha / (scale + n + i)) ** 2)) for i in range(first))
    bend -= alpha**2 * (further - first) / (scale + n + first - 0.5) / (scale + n + further - 0.5)
    return start * growth, start * (1 + growth) * (growth + (start + 1) * (1 + growth) * np.expm1(bend))
