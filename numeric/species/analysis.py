"""From a spectrum to everything that is reported about it."""

from collections.abc import Mapping, Sequence

from flint import fmpq

from finetti.numeric.arithmetic.values import Exact
from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.species import estimates
from finetti.numeric.species.adequacy import LIMIT, adequacy
from finetti.numeric.species.digits import DOUBLE, rounded, settled, working
from finetti.numeric.species.forecast import compared
from finetti.numeric.species.prediction import SpeciesForecast
from finetti.numeric.species.result import PARAMETERS, ModelName, SpeciesFit, SpeciesResult
from finetti.numeric.species.spectrum import Spectrum
from finetti.symbolic.errors import OutOfReach


def analysed(
    spectrum: Spectrum,
    model: ModelName,
    parameters: Mapping[str, Exact],
    further: int,
    level: float,
    subsamples: Sequence[int],
    digits: int,
    read_as: str,
    remarks: Sequence[str],
) -> SpeciesResult:
    n, k = spectrum.n, spectrum.k
    if n == 1 and not parameters:
        raise OutOfReach(
            "one observation is equally likely under every model, so nothing can be fitted; "
            "give more, or give the parameters"
        )
    notes = [*remarks]
    if parameters:
        chosen = estimates.given(model, parameters, spectrum, digits, further)
    else:
        chosen = estimates.fitted(model, spectrum, digits, further)
        notes += filter(None, [chosen.fit.boundary])

    def fit(name: ModelName) -> SpeciesFit:
        return (chosen if name == model and not parameters else estimates.fitted(name, spectrum, digits)).fit

    comparison = compared(PARAMETERS if n > 1 else (), fit, notes)
    discovery, new = chosen.predicted
    intervals = SpeciesForecast(model, chosen.point, spectrum).intervals(further, level, not parameters, notes)
    tested = LIMIT
    if chosen.point is not None:
        with working(DOUBLE, n):
            tested = adequacy(spectrum, fmpq(*chosen.point[:2]), not parameters and chosen.point[0] > 0)
    rarefied = settled(lambda bits: {str(size): spectrum.rarefied(size) for size in subsamples}, digits, n)
    return SpeciesResult(
        n=n,
        k=k,
        spectrum=spectrum.pairs,
        model=model,
        estimates=chosen.fit.estimates,
        is_fitted=not parameters,
        discovery_probability=discovery,
        good_turing=rounded(spectrum.good_turing(), digits),
        further=further,
        expected_new=new,
        good_toulmin=_good_toulmin(spectrum, further, digits),
        level=level,
        **intervals,
        rarefaction=tuple((size, rarefied[str(size)]) for size in subsamples),
        comparison=comparison,
        adequacy=tested,
        read_as=read_as,
        notes=tuple(notes),
        _point=chosen.point,
    )


def _good_toulmin(spectrum: Spectrum, further: int, digits: int) -> Evaluation | None:
    """None where the series diverges, or gives a number that cannot be."""
    if further > spectrum.n:
        return None
    try:
        [found] = settled(lambda bits: {"new": spectrum.good_toulmin(further)}, digits, spectrum.n).values()
    except OutOfReach:
        return None
    return found if 0 <= found.value <= further else None
