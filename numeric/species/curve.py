"""The accumulation curve in doubles, for drawing."""

import math
from collections.abc import Iterator
from typing import Any

from finetti.numeric.species.digits import working
from finetti.numeric.species.forecast import Forecast
from finetti.numeric.species.sample import SampleResult
from finetti.numeric.species.spectrum import Spectrum
from finetti.symbolic.errors import OutOfReach

_BITS = 24


def _spaced_sizes(largest: int, points: int) -> list[int]:
    """Denser near 0, where the curve bends."""
    return sorted({round(largest * (step / points) ** 2) for step in range(points + 1)})


def rarefaction(result: SampleResult[Any], points: int = 40) -> list[tuple[int, float]]:
    spectrum = Spectrum(result.spectrum)
    with working(_BITS, result.n):
        return [(size, float(spectrum.rarefied(size, result.n))) for size in _spaced_sizes(result.n, points)]


def extrapolation(result: SampleResult[Any], forecast: Forecast, points: int = 12) -> Iterator[tuple[float, ...]]:
    """Further units, the mean number of new things, and the ends of `interval`, which are NaN if not found."""
    for more in _spaced_sizes(result.further, points):
        ends: tuple[float, float]
        try:
            ends = (
                forecast.averaged(more, result.level)
                if result.allows_for_fit
                else forecast.plug_in(more, result.level)[0]
            )
        except OutOfReach:
            ends = math.nan, math.nan
        yield more, forecast.mean(more), *ends
