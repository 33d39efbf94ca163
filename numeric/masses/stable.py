"""Draws of positive stable and Mittag-Leffler variables."""

from typing import TYPE_CHECKING, Any

from finetti.numeric.draws import generator
from finetti.numeric.masses.arguments import activities, concentration, exponentiated, stable_index, whole

if TYPE_CHECKING:
    from finetti.numeric.masses.variates import Floats

_REMEDY = "pass log=True for the logarithms"


def sample_stable(alpha: Any, size: int, *, tilt: Any = 0, seed: Any = 0, log: bool = False) -> "Floats":
    """Draws with the density `exp(tilt^alpha - tilt*t)*stable_pdf(t, alpha)`. Each may have a tilt of its own.

    >>> round(float(sample_stable("1/2", 100_000, tilt=25).mean()), 3)
    0.1
    """
    from finetti.numeric.masses.zolotarev import log_tilted_stable

    index = stable_index(alpha)
    logs = log_tilted_stable(generator(seed), index, activities(tilt, index, whole("size", size)))
    return logs if log else exponentiated(logs, _REMEDY)


def sample_mittag_leffler(alpha: Any, theta: Any, size: int, *, seed: Any = 0, log: bool = False) -> "Floats":
    """Draws with the density `mittag_leffler_pdf(s, alpha, theta)`: the alpha-diversity of PD(alpha, theta).

    >>> round(float((sample_mittag_leffler("1/2", 1, 100_000) ** 2).mean()), 1)
    6.0
    """
    from finetti.numeric.masses.zolotarev import log_mittag_leffler

    index = stable_index(alpha)
    logs = log_mittag_leffler(generator(seed), index, concentration(theta, index), whole("size", size))
    return logs if log else exponentiated(logs, _REMEDY)
