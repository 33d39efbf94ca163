"""Maximum likelihood for a Gibbs-type model with a discount and one other parameter, when 1 < k < n.

The likelihood is V(n, k) times the product of (1 - discount)_(r - 1) over the species. The other parameter is profiled
out, the profile's slope is read on a grid of discounts, and every peak that shows is refined and compared.
"""

import itertools
from collections.abc import Iterator

from flint import arb, fmpq

from finetti.numeric.arithmetic.values import ZERO, Ball, Exact
from finetti.numeric.roots import Probe
from finetti.numeric.species.digits import working
from finetti.numeric.species.ngg import NGG
from finetti.numeric.species.pitman_yor import PitmanYor, summed_reciprocals
from finetti.numeric.species.roots import root_between
from finetti.numeric.species.spectrum import Spectrum

Model = PitmanYor | NGG

_GRID = 16
_SCAN_BITS = 32


def log_likelihood(model: Model, spectrum: Spectrum) -> Ball:
    """The log of the EPPF: the chance of the sample's partition, in the order in which it came."""
    discount = arb(model.discount)
    sizes = sum(species * (r - discount).lgamma() for r, species in spectrum.pairs)
    return model.log_weight(spectrum.n, spectrum.k) + sizes - spectrum.k * (1 - discount).lgamma()


def _cost(spectrum: Spectrum, discount: Ball) -> Ball:
    """The sum over the species of 1/(1 - discount) + ... + 1/(r - 1 - discount)."""
    return summed_reciprocals(1 - discount, ((r - 1, species) for r, species in spectrum.pairs))


class Search:
    """It scans once, and then gives the best model at any accuracy."""

    def __init__(self, family: type[Model], spectrum: Spectrum) -> None:
        self._family, self._spectrum = family, spectrum
        with working(_SCAN_BITS, spectrum.n):
            probes = [*self._scan()]
        self._peak_at_zero = not probes[0][1] > 0
        self._brackets = [(left, right) for left, right in itertools.pairwise(probes) if left[1] > 0 >= right[1]]

    def _model(self, discount: Exact, bits: int) -> Model:
        # Along a ridge, an error in the other parameter moves the slope up to n times as much.
        n = self._spectrum.n
        return self._family.likeliest(discount, n, self._spectrum.k, bits + n.bit_length())

    def _slope(self, discount: Exact, bits: int) -> Ball:
        gain = self._model(discount, bits).slope(self._spectrum.n, self._spectrum.k)
        return (gain / _cost(self._spectrum, arb(discount)) - 1).mid()

    def _scan(self) -> Iterator[Probe]:
        """Near 1 the gain is about k at most, and the cost at least 1/(1 - discount) for each repeated species."""
        k = self._spectrum.k
        repeated = k - self._spectrum.between(1, 1)
        discount = ZERO
        while True:
            yield discount, (slope := self._slope(discount, _SCAN_BITS))
            if slope < 0 and 8 * k * (1 - discount) < repeated:
                return
            discount += min(fmpq(1, _GRID), (1 - discount) / 2)

    def best(self, bits: int) -> Model:
        discounts = [ZERO] * self._peak_at_zero
        discounts += (root_between(lambda x: self._slope(x, bits), *ends, bits) for ends in self._brackets)
        models = [self._model(discount, bits) for discount in discounts]
        return max(models, key=lambda model: log_likelihood(model, self._spectrum).mid()) if models[1:] else models[0]
