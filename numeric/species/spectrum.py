"""The frequency spectrum, which is all that a sample of species says, and the estimates that need no model."""

import itertools
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from flint import arb, ctx, fmpq

from finetti.numeric.arithmetic.values import Exact, Value
from finetti.numeric.species.harmonic import HarmonicSums

LARGEST = 10**12  # of a sample, and of a number of further draws
_EXACT_TERMS = 500


@dataclass(frozen=True)
class Spectrum:
    """Pairs (r, the number of species seen exactly r times), both positive, by rising r."""

    pairs: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, pairs: Iterable[tuple[int, int]]) -> "Spectrum":
        return cls(tuple(sorted((r, species) for r, species in pairs if r and species)))

    @classmethod
    def of_counts(cls, counts: Iterable[int]) -> "Spectrum":
        return cls.of(Counter(counts).items())

    @cached_property
    def n(self) -> int:
        return sum(r * species for r, species in self.pairs)

    @cached_property
    def _running(self) -> list[int]:
        return [0, *itertools.accumulate(species for _, species in self.pairs)]

    @property
    def k(self) -> int:
        return self._running[-1]

    @cached_property
    def repeats(self) -> HarmonicSums:
        """At x, the derivative of the sum of log (x)_(r - 1) over the species."""
        return HarmonicSums([(r - 1, species) for r, species in self.pairs])

    def between(self, low: int, high: int) -> int:
        """The number of species seen from `low` to `high` times."""
        start, end = (bisect_left(self.pairs, (r, 0)) for r in (low, high + 1))
        return self._running[end] - self._running[start]

    def good_turing(self) -> Exact:
        return fmpq(self.between(1, 1), self.n)

    def good_toulmin(self, further: int) -> Value:
        """The alternating series for the number of new species. Its terms grow unless `further` is at most n."""
        ratio = fmpq(-further, self.n)
        near = sum((species * ratio**r for r, species in self.pairs if r <= _EXACT_TERMS), fmpq(0))
        far = [species * arb(ratio) ** r for r, species in self.pairs if r > _EXACT_TERMS]
        return -near - sum(far)

    def rarefied(self, size: int, units: int | None = None) -> Value:
        """The mean number of species in `size` of the n observations, taken without replacement.

        With `units`, r counts the units that hold a species, and the subsample is of those.
        """
        n = units or self.n
        if size <= 1:
            return fmpq(size * self.n, n)
        rest = n - size
        scale = arb(rest + 1).lgamma() - arb(n + 1).lgamma()
        found = fmpq(self.k)
        for r, species in self.pairs:
            if r > rest:
                break
            if r * size > n * ctx.prec:  # a species is missed with a chance below exp(-r size / n)
                return found + self.k * arb(0, arb(-ctx.prec).exp().upper())
            found -= species * (scale + arb(n - r + 1).lgamma() - arb(rest - r + 1).lgamma()).exp()
        return found
