"""The Levy intensity s^(-1 - discount) (1 - s)^(decay - 1), scaled so that one individual has one feature on average.

The stable-beta process has decay c + sigma, the Indian buffet has discount 0, and the stable scaled process, given
its largest jump, has decay 1. Every sum over the individuals is in closed form, so nothing costs more for a larger n.
"""

from dataclasses import dataclass

from flint import arb

from finetti.numeric.arithmetic.values import Ball, Exact
from finetti.numeric.species.harmonic import HarmonicSums
from finetti.numeric.species.pitman_yor import log_rising, reciprocals
from finetti.numeric.species.spectrum import Spectrum


@dataclass(frozen=True)
class Jumps:
    discount: Exact
    decay: Exact

    @property
    def concentration(self) -> Exact:
        return self.decay - self.discount

    def _log_step(self, n: int) -> Ball:
        """Of the mean number of new features in individual n + 1, which is (c + sigma)_n / (c + 1)_n."""
        return log_rising(self.decay, n) - log_rising(self.concentration + 1, n)

    def new(self, n: int, further: int) -> Ball:
        """The mean number of features that `further` individuals have and the n before lack. The sum telescopes."""
        if not further:
            return arb(0)
        if not self.discount:
            return self.decay * reciprocals(self.decay + n, further)
        last = self._log_step(n + further - 1).exp() * (self.decay + n + further - 1)
        return (last - self._log_step(n).exp() * (self.concentration + n)) / self.discount

    def log_normaliser(self, n: int) -> Ball:
        return self.new(0, n).log() + log_rising(self.concentration + 1, n - 1)

    def log_weight(self, n: int, r: int) -> Ball:
        """Less `log_normaliser`, it is the log of the chance that a feature seen is in r given individuals only."""
        return log_rising(1 - self.discount, r - 1) + log_rising(self.decay, n - r)

    def log_likelihood(self, n: int, spectrum: Spectrum) -> Ball:
        """Of who has which feature, given the number of features, which are taken in random order."""
        rest, decay = arb(-self.discount), arb(self.decay)
        weights = sum(many * ((rest + r).lgamma() + (decay + (n - r)).lgamma()) for r, many in spectrum.pairs)
        return weights - spectrum.k * ((rest + 1).lgamma() + decay.lgamma() + self.log_normaliser(n))

    def _expected_scores(self, n: int) -> tuple[Ball, Ball]:
        """The derivatives of the log of ((decay)_n - (c)_n) / discount, in minus the discount and in the decay."""
        c, harmonic = self.concentration, reciprocals(self.decay, n)
        if not self.discount:
            slope = harmonic - (arb(2).zeta(self.decay) - arb(2).zeta(self.decay + n)) / harmonic
            return slope / 2, slope
        ratio = (log_rising(c + 1, n - 1) - log_rising(self.decay, n)).exp()
        pull, rest = ratio * (1 + c * reciprocals(c + 1, n - 1)), 1 - c * ratio
        return 1 / self.discount - pull / rest, (harmonic - pull) / rest

    def discount_score(self, n: int, spectrum: Spectrum) -> Ball:
        """It has the sign of the likelihood's slope. Some feature must have been seen twice."""
        return spectrum.k * self._expected_scores(n)[0] / spectrum.repeats(arb(1 - self.discount)) - 1

    def decay_score(self, n: int, k: int, absences: HarmonicSums) -> Ball:
        """It has the sign of the likelihood's slope. Some individual must lack some feature."""
        return (absences(arb(self.decay)) / (k * self._expected_scores(n)[1])).log()
