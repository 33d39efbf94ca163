"""Maximum likelihood for the discount and the decay. The mass or the prior's rate only matches the features' number.

The decay is profiled out, the profile's slope is read on a grid of discounts, and every peak is refined and compared.
"""

import itertools
from collections.abc import Iterator

from flint import arb, fmpq

from finetti.numeric.arithmetic.values import ONE, ZERO, Ball, Exact, midpoint, two_to
from finetti.numeric.incidence.jumps import Jumps
from finetti.numeric.incidence.result import ModelName
from finetti.numeric.roots import Probe
from finetti.numeric.species.digits import working
from finetti.numeric.species.roots import root_between, root_near
from finetti.numeric.species.spectrum import Spectrum

_GRID = 16
_SCAN_BITS = 64
_NOISE = 4  # bits of a root that may be wrong


class JumpSearch:
    """It scans once, and then gives the best model at any accuracy. The likelihood must have a maximum."""

    def __init__(self, model: ModelName, n: int, spectrum: Spectrum) -> None:
        self._model, self._n, self._spectrum = model, n, spectrum
        self._level = ZERO  # the log of the latest decay, from which the next search starts
        with working(_SCAN_BITS, n * spectrum.k):
            probes = [] if model == "indian-buffet" else [*self._scan()]
        self._peak_at_zero = not probes or not probes[0][1] > 0
        self._brackets = [(left, right) for left, right in itertools.pairwise(probes) if left[1] > 0 >= right[1]]

    def _likeliest(self, discount: Exact, bits: int) -> Jumps:
        if self._model == "stable-scaled":
            return Jumps(discount, ONE)

        def at(level: Exact) -> Jumps:
            return Jumps(discount, midpoint(arb(level).exp()))

        # Along a ridge, an error in the decay moves the slope up to n k times as much.
        bits += (self._n * self._spectrum.k).bit_length()
        self._level = root_near(lambda x: at(x).decay_score(self._n, self._spectrum), self._level, fmpq(1, 4), bits)
        return at(self._level)

    def _slope(self, discount: Exact, bits: int) -> Ball:
        return self._likeliest(discount, bits).discount_score(self._n, self._spectrum).mid()

    def _scan(self) -> Iterator[Probe]:
        """Near 1, a repeated feature that some lack costs 1/(1 - discount), and the gain is of order k log n."""
        discount, gain = ZERO, 8 * self._spectrum.k * self._n.bit_length()
        costly = self._spectrum.between(2, self._n - (self._model == "stable-beta"))
        while True:
            yield discount, (slope := self._slope(discount, _SCAN_BITS))
            if slope < 0 and gain * (1 - discount) < costly:
                return
            discount += min(fmpq(1, _GRID), (1 - discount) / 2)

    def best(self, bits: int) -> Jumps:
        """A small sample may put the discount or c at exactly 0, which rounding would only ever come near."""
        roots = [root_between(lambda x: self._slope(x, bits), *ends, bits) for ends in self._brackets]
        noise = two_to(_NOISE - bits)
        found = [self._likeliest(x if x > noise else ZERO, bits) for x in [ZERO] * self._peak_at_zero + roots]
        if found[1:]:
            found.sort(key=lambda jumps: -jumps.log_likelihood(self._n, self._spectrum).mid())
        best = found[0]
        return Jumps(best.discount, best.discount) if abs(best.concentration) < 16 * noise * best.discount else best
