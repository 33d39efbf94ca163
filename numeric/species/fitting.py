"""Maximum likelihood for a Gibbs-type model with a discount and one other parameter, when 1 < k < n.

The likelihood is V(n, k) times the product of (1 - discount)_(r - 1) over the species.
"""

from flint import arb

from finetti.numeric.arithmetic.values import Ball, Exact, midpoint
from finetti.numeric.species.ngg import NGG
from finetti.numeric.species.pitman_yor import PitmanYor
from finetti.numeric.species.profile import Profile
from finetti.numeric.species.roots import Start
from finetti.numeric.species.spectrum import Spectrum

Model = PitmanYor | NGG


def log_likelihood(model: Model, spectrum: Spectrum) -> Ball:
    """The log of the EPPF: the chance of the sample's partition, in the order in which it came."""
    discount = arb(model.discount)
    sizes = sum(species * (r - discount).lgamma() for r, species in spectrum.pairs)
    return model.log_weight(spectrum.n, spectrum.k) + sizes - spectrum.k * (1 - discount).lgamma()


class Search(Profile[Model]):
    def __init__(self, family: type[Model], spectrum: Spectrum) -> None:
        self._family, self._spectrum = family, spectrum
        super().__init__(spectrum.n)

    def _likeliest(self, discount: Exact, bits: int, start: Start | None) -> tuple[Model, Exact]:
        # Along a ridge, an error in the other parameter moves the slope up to n times as much.
        n = self._spectrum.n
        model = self._family.likeliest(discount, n, self._spectrum.k, bits + n.bit_length(), start)
        return model, midpoint(arb(model.theta + (discount if self._family is PitmanYor else 0)).log())

    def _rise(self, model: Model) -> Ball:
        return model.slope(self._spectrum.n, self._spectrum.k) / self._spectrum.repeats(arb(1 - model.discount)) - 1

    def _height(self, model: Model) -> Ball:
        return log_likelihood(model, self._spectrum)

    def _only_falls_from(self, discount: Exact) -> bool:
        """Near 1 the gain is about k at most, and the cost at least 1/(1 - discount) for each repeated species."""
        return bool(8 * self._spectrum.k * (1 - discount) < self._spectrum.k - self._spectrum.between(1, 1))
