"""From the frequencies of the features to everything that is reported about them."""

from collections.abc import Mapping, Sequence

import numpy as np
from flint import arb, fmpq

from finetti.numeric.arithmetic.values import ONE, ZERO, Exact, Value
from finetti.numeric.incidence import estimates
from finetti.numeric.incidence.jumps import Jumps
from finetti.numeric.incidence.prediction import FeaturesForecast
from finetti.numeric.incidence.result import PARAMETERS, FeaturesFit, FeaturesResult, ModelName
from finetti.numeric.species.adequacy import LIMIT, grouped, pearson
from finetti.numeric.species.coefficients import Array
from finetti.numeric.species.digits import DOUBLE, rounded, settled, working
from finetti.numeric.species.forecast import compared
from finetti.numeric.species.pitman_yor import log_rising
from finetti.numeric.species.sample import Adequacy
from finetti.numeric.species.spectrum import Spectrum
from finetti.symbolic.errors import BadInput


def analysed(
    task: estimates.Task,
    model: ModelName,
    parameters: Mapping[str, Exact],
    level: float,
    subsamples: Sequence[int],
    read_as: str,
    remarks: Sequence[str],
) -> FeaturesResult:
    n, spectrum, further, digits = task.n, task.spectrum, task.further, task.digits
    notes, shape = [*remarks], parameters.get("shape", ONE)
    is_fitted = not parameters or (model == "stable-scaled" and [*parameters] == ["shape"])
    if not shape > 0:
        raise BadInput("the shape must be above 0")
    chosen = estimates.fitted(model, task, shape) if is_fitted else estimates.given(model, task, parameters)
    notes += filter(None, [chosen.fit.boundary])
    if is_fitted and model == "stable-scaled":
        notes.append(
            "The shape is held, not fitted: one sample says nothing of the spread of the largest jump's prior."
        )

    def fit(name: ModelName) -> FeaturesFit:
        return (chosen if name == model and is_fitted else estimates.fitted(name, task, shape)).fit

    comparison = compared(PARAMETERS if n > 1 else (), fit, notes)
    forecast = FeaturesForecast(model, chosen.point, n, spectrum, further)
    intervals = forecast.intervals(further, level, is_fitted, notes)
    tested = LIMIT
    if forecast.jumps is not None:
        estimated = (forecast.jumps.discount > 0) + (model != "stable-scaled") if is_fitted else 0
        with working(DOUBLE, forecast.scale):
            tested = _adequacy(forecast.jumps, n, spectrum, estimated)
    unseen = _chao2_unseen(n, spectrum)
    if not spectrum.between(2, 2) and unseen:
        notes.append("No feature was seen exactly twice, so Chao2 takes its bias-corrected form.")

    def model_free(bits: int) -> dict[str, Value]:
        rarefied = {str(size): spectrum.rarefied(size, n) for size in subsamples}
        return rarefied | {"new": _chao2_new(unseen, fmpq(spectrum.between(1, 1), n), further)}

    numbers = settled(model_free, digits, forecast.scale)
    return FeaturesResult(
        n=n,
        k=spectrum.k,
        spectrum=spectrum.pairs,
        model=model,
        estimates=chosen.fit.estimates,
        is_fitted=is_fitted,
        expected_next=chosen.expected_next,
        further=further,
        expected_new=chosen.expected_new,
        level=level,
        **intervals,
        chao2=rounded(spectrum.k + unseen, digits),
        chao2_new=numbers["new"],
        rarefaction=tuple((size, numbers[str(size)]) for size in subsamples),
        comparison=comparison,
        adequacy=tested,
        read_as=read_as,
        notes=tuple(notes),
        _point=chosen.point,
    )


def _chao2_unseen(n: int, spectrum: Spectrum) -> Exact:
    once, twice = spectrum.between(1, 1), spectrum.between(2, 2)
    return fmpq(n - 1, n) * (fmpq(once**2, 2 * twice) if twice else fmpq(once * (once - 1), 2))


def _chao2_new(unseen: Exact, first: Exact, further: int) -> Value:
    """Chao's extrapolation: the unseen features are equally common, and as common as the singletons suggest."""
    if not (unseen and further):
        return ZERO
    return -unseen * (-further * arb(first / unseen).log1p()).expm1()


def _adequacy(jumps: Jumps, n: int, spectrum: Spectrum, estimated: int) -> Adequacy:
    """Given their number, the features' frequencies are independent, with a beta-binomial law that lacks 0."""
    scale = arb(spectrum.k).log() - jumps.log_normaliser(n)

    def log_expected(sizes: Array) -> tuple[Array, float]:
        logs = (log_rising(n - r + 1, r) - log_rising(1, r) + jumps.log_weight(n, r) for r in sizes.tolist())
        return np.array([float(scale + log) for log in logs]), 1e-14

    return pearson(spectrum, grouped(log_expected, spectrum.k, n), estimated, "features")
