"""A weighted sum of harmonic sums, prepared once so that a fit can take it at many points."""

import itertools
from collections.abc import Sequence

from flint import fmpz_poly

from finetti.numeric.arithmetic.values import Ball

_SHORT_GAP = 8  # terms that cost less than a digamma
_BLOCK = 24  # terms over one denominator


class HarmonicSums:
    """The sum of weight * (1/x + ... + 1/(x + count - 1)) over pairs (count, weight), which come by rising count.

    A long gap between counts is crossed by digammas. Other terms are joined into exact rational functions, whose
    coefficients are positive, so that nothing cancels at x > 0.
    """

    def __init__(self, pairs: Sequence[tuple[int, int]]) -> None:
        self._digammas: dict[int, int] = {}
        self._blocks: list[tuple[fmpz_poly, fmpz_poly]] = []
        top, bottom = fmpz_poly(), fmpz_poly([1])
        remaining = sum(weight for _, weight in pairs)
        for (reached, _), (count, weight) in itertools.pairwise([(0, 0), *pairs]):
            if count - reached > _SHORT_GAP:
                self._digammas[reached] = self._digammas.get(reached, 0) - remaining
                self._digammas[count] = remaining
            else:
                for j in range(reached, count):
                    factor = fmpz_poly([j, 1])
                    top, bottom = top * factor + remaining * bottom, bottom * factor
            if bottom.degree() >= _BLOCK:
                self._blocks.append((top, bottom))
                top, bottom = fmpz_poly(), fmpz_poly([1])
            remaining -= weight
        self._blocks.append((top, bottom))

    def __call__(self, x: Ball) -> Ball:
        far = sum(weight * (x + count).digamma() for count, weight in self._digammas.items())
        return far + sum(top(x) / bottom(x) for top, bottom in self._blocks)
