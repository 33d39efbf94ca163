"""The accumulation curve in doubles, for drawing."""

from collections.abc import Iterator

from finetti.numeric.species.analysis import credible_interval
from finetti.numeric.species.digits import working
from finetti.numeric.species.estimates import model_at
from finetti.numeric.species.result import SpeciesResult
from finetti.numeric.species.spectrum import Spectrum
from finetti.symbolic.errors import OutOfReach

_BITS = 24


def spaced_sizes(largest: int, points: int) -> list[int]:
    """Denser near 0, where the curve bends."""
    return sorted({round(largest * (step / points) ** 2) for step in range(points + 1)})


def rarefaction(result: SpeciesResult, points: int = 40) -> list[tuple[int, float]]:
    spectrum = Spectrum(result.spectrum)
    with working(_BITS, result.n):
        return [(size, float(spectrum.rarefied(size))) for size in spaced_sizes(result.n, points)]


def extrapolation(result: SpeciesResult, points: int = 10) -> Iterator[tuple[int, float, float, float]]:
    """Further draws, the mean number of new species, and the ends of its interval, which are NaN if not found."""
    spectrum, point = Spectrum(result.spectrum), result._point
    for further in spaced_sizes(result.further, points):
        mean = float(further * result.discovery_probability.value)
        if point is not None:
            with working(_BITS, result.n + further):
                mean = float(model_at(result.model, point, _BITS).expected_new(result.n, result.k, further))
        try:
            yield further, mean, *credible_interval(result.model, point, spectrum, further, mean, result.level)[0]
        except OutOfReach:
            yield further, mean, float("nan"), float("nan")
