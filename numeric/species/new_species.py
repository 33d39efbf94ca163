"""The posterior law of the number of new species in m further draws, for a model of Gibbs type.

P(j new) is V(n + m, k + j)/V(n, k) times m!/j! times the coefficient of t^m in (1 - t)^(k sigma - n) g(t)^j.
"""

import math

import numpy as np
from flint import arb

from finetti.numeric.species.coefficients import Array, log_coefficients
from finetti.numeric.species.fitting import Model
from finetti.numeric.species.quantiles import CountLaw


class NewSpecies(CountLaw):
    """Build it at a working precision. `mean` need only be near the truth."""

    def __init__(self, model: Model, n: int, k: int, further: int, mean: float) -> None:
        self._model, self._n, self._k, self._further = model, n, k, further
        self._scale = arb(further + 1).lgamma() - model.log_weight(n, k)
        centre = min(round(mean), further)
        super().__init__(self._log_chances, centre, math.sqrt(centre * (further - centre) / further), further)

    def _log_chances(self, new: Array) -> tuple[Array, float]:
        n, k, sigma = self._n, self._k, self._model.discount
        logs, error = log_coefficients(self._further, new, float(n - k * sigma), float(sigma))
        factors = (self._model.log_weight(n + self._further, k + j) - arb(j + 1).lgamma() for j in new.tolist())
        whole = [float(self._scale + factor + log) for factor, log in zip(factors, logs.tolist(), strict=True)]
        return np.array(whole), error
