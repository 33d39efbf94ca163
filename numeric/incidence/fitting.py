"""Maximum likelihood for the discount and the decay. The mass or the prior's rate only matches the features' number."""

from functools import cached_property

from flint import arb, fmpq

from finetti.numeric.arithmetic.values import ZERO, Ball, Exact, midpoint, two_to
from finetti.numeric.incidence.jumps import Jumps
from finetti.numeric.incidence.result import ModelName
from finetti.numeric.species.harmonic import HarmonicSums
from finetti.numeric.species.profile import Profile
from finetti.numeric.species.roots import Start, root_near
from finetti.numeric.species.spectrum import Spectrum

_NOISE = 8  # bits of c that may be wrong


class JumpSearch(Profile[Jumps]):
    def __init__(self, model: ModelName, n: int, spectrum: Spectrum) -> None:
        self._name, self._n, self._spectrum = model, n, spectrum
        self._level = ZERO  # the log of the latest decay
        super().__init__(n * spectrum.k, model != "indian-buffet")

    @cached_property
    def _absences(self) -> HarmonicSums:
        return HarmonicSums([(self._n - r, many) for r, many in reversed(self._spectrum.pairs)])

    def _likeliest(self, discount: Exact, bits: int, start: Start | None) -> tuple[Jumps, Exact]:
        n, k = self._n, self._spectrum.k

        def at(level: Exact) -> Jumps:
            return Jumps(discount, midpoint(arb(level).exp()))

        if self._name != "stable-scaled":
            # Along a ridge, an error in the decay moves the slope up to n k times as much.
            bits += (n * k).bit_length()
            start = start or (self._level, fmpq(1, 4))
            self._level = root_near(lambda x: at(x).decay_score(n, k, self._absences), *start, bits)
        return at(self._level), self._level

    def _rise(self, model: Jumps) -> Ball:
        return model.discount_score(self._n, self._spectrum)

    def _height(self, model: Jumps) -> Ball:
        return model.log_likelihood(self._n, self._spectrum)

    def _only_falls_from(self, discount: Exact) -> bool:
        """Near 1, a repeated feature that some lack costs 1/(1 - discount), and the gain is of order k log n."""
        costly = self._spectrum.between(2, self._n - (self._name == "stable-beta"))
        return bool(8 * self._spectrum.k * self._n.bit_length() * (1 - discount) < costly)

    def best(self, bits: int) -> Jumps:
        """A small sample may put c at exactly 0, which rounding would only ever come near."""
        best = super().best(bits)
        is_zero = abs(best.concentration) < two_to(_NOISE - bits) * best.discount
        return Jumps(best.discount, best.discount) if is_zero else best
