"""The accumulation curve in doubles, for drawing."""

import math
from collections.abc import Iterator

from finetti.numeric.incidence.prediction import Forecast
from finetti.numeric.incidence.result import FeaturesResult
from finetti.numeric.species.curve import spaced_sizes
from finetti.numeric.species.digits import working
from finetti.numeric.species.spectrum import Spectrum
from finetti.symbolic.errors import OutOfReach

_BITS = 24


def rarefaction(result: FeaturesResult, points: int = 40) -> list[tuple[int, float]]:
    spectrum = Spectrum(result.spectrum)
    with working(_BITS, result.n):
        return [(size, float(spectrum.rarefied(size, result.n))) for size in spaced_sizes(result.n, points)]


def extrapolation(result: FeaturesResult, points: int = 12) -> Iterator[tuple[float, ...]]:
    """Further individuals, the mean number of new features, and the ends of each interval, or NaN if not found."""
    forecast = Forecast(result._point, result.n, Spectrum(result.spectrum), result.further)
    for further in spaced_sizes(result.further, points):
        ends: tuple[float, ...]
        try:
            wider = forecast.wider_interval(further, result.level) if result.allows_for_fit else None
            ends = *forecast.interval(further, result.level)[0], *(wider or ())
        except OutOfReach:
            ends = (math.nan,) * (4 if result.allows_for_fit else 2)
        yield further, forecast.mean(further), *ends
