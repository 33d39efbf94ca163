"""From a spectrum to everything that is reported about it."""

from collections.abc import Mapping, Sequence

from flint import fmpq

from finetti.numeric.arithmetic.values import Exact
from finetti.numeric.compiler.evaluator import Evaluation
from finetti.numeric.species import estimates
from finetti.numeric.species.adequacy import adequacy
from finetti.numeric.species.digits import rounded, settled, working
from finetti.numeric.species.new_species import NewSpecies
from finetti.numeric.species.result import PARAMETERS, Adequacy, ModelName, Point, SpeciesResult
from finetti.numeric.species.spectrum import Spectrum
from finetti.symbolic.errors import OutOfReach

_DOUBLE = 53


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
    if n == 1:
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
    comparison = []
    for name in PARAMETERS:
        try:
            comparison.append(chosen if name == model and not parameters else estimates.fitted(name, spectrum, digits))
        except OutOfReach as error:
            notes.append(f"The comparison leaves out {name}, because {error}.")
    discovery, new = chosen.predicted
    interval, slack = None, 0
    try:
        interval, slack = credible_interval(model, chosen.point, spectrum, further, float(new.value), level)
    except OutOfReach as error:
        notes.append(f"There is no interval, because {error}.")
    if chosen.point is None:
        tested = Adequacy("untested", "The fit is not tested: the limit matches the sample exactly.")
    else:
        with working(_DOUBLE, n):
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
        interval=interval,
        interval_slack=slack,
        rarefaction=tuple((size, rarefied[str(size)]) for size in subsamples),
        comparison=tuple(estimate.fit for estimate in comparison),
        adequacy=tested,
        read_as=read_as,
        notes=tuple(notes),
        _point=chosen.point,
    )


def credible_interval(
    model: ModelName, point: Point | None, spectrum: Spectrum, further: int, mean: float, level: float
) -> tuple[tuple[int, int], int]:
    """Its ends, and how far the true quantiles may be from them."""
    if point is None or not further:
        certain = further if spectrum.k == spectrum.n else 0
        return (certain, certain), 0
    with working(_DOUBLE, spectrum.n + further + 2 ** max(0, point[2].bit_length() + point[3])):
        law = NewSpecies(estimates.model_at(model, point, _DOUBLE), spectrum.n, spectrum.k, further, mean)
    lower, upper = law.interval((1 - level) / 2)
    return (lower.value, upper.value), max(lower.slack, upper.slack)


def _good_toulmin(spectrum: Spectrum, further: int, digits: int) -> Evaluation | None:
    """None where the series diverges, or gives a number that cannot be."""
    if further > spectrum.n:
        return None
    try:
        [found] = settled(lambda bits: {"new": spectrum.good_toulmin(further)}, digits, spectrum.n).values()
    except OutOfReach:
        return None
    return found if 0 <= found.value <= further else None
