"""Where chains start: around the fit of a log-linear family. It need not be accurate."""

from typing import Any

from finetti.numeric.exchangeability.posterior import Array

_NEWTON_STEPS = 60


def normalised(logs: Array) -> Array:
    """Log probabilities, along the last axis."""
    import numpy

    shifted = logs - logs.max(-1, keepdims=True)
    return shifted - numpy.log(numpy.exp(shifted).sum(-1, keepdims=True))


def around_fit(design: Array, masses: Array, ridge: float, random: Any, count: int) -> tuple[Array, Array]:
    """The parameters that maximise the likelihood less a ridge penalty, and normal deviations to suit its curvature."""
    import numpy

    point, total = numpy.zeros(len(design)), masses.sum()
    for _ in range(_NEWTON_STEPS):
        chances = numpy.exp(normalised(point @ design))
        centred = design - (design @ chances)[:, None]
        rows = [(centred * (total * chances) ** 0.5).T, ridge**0.5 * numpy.eye(len(design))]
        inverse = numpy.linalg.inv(numpy.linalg.qr(numpy.concatenate(rows), mode="r"))
        step = inverse @ (inverse.T @ (centred @ masses - ridge * point))
        point = point + step / max(1, abs(step @ centred).max())  # no log probability moves by much more than 1
    return point, random.standard_normal((count, len(design))) @ inverse.T
