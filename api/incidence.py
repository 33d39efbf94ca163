"""How many features are still to be found."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, get_args

from finetti.diversity import DIGITS, LEVEL, check_accuracy, exact_parameters, several, subsamples, whole_number
from finetti.numeric.incidence.result import FeaturesResult, Layout, ModelName
from finetti.species_plot import sample_figure
from finetti.symbolic.errors import BadInput

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def features(
    data: Any,
    layout: Layout | None = None,
    column: str | int | None = None,
    model: ModelName = "stable-beta",
    further: int | str | None = None,
    *,
    individuals: int | str | None = None,
    level: float = LEVEL,
    digits: int = DIGITS,
    subsample: int | str | Iterable[int | str] = (),
    parameters: Mapping[str, Any] | None = None,
    label: str | int | Iterable[str | int] = (),
    by: str | int | Iterable[str | int] = (),
    sheet: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> FeaturesResult:
    """Fit a model to the features of a sample, and predict the new ones in `further` individuals: by default n more.

    `data` is a file's path, a matrix, a list of pairs, a set for each individual, or counts for each feature, which
    need `individuals`. With `parameters`, the model is taken as given and not fitted.

    >>> found = features({"oak": 4, "ash": 2, "elm": 1, "yew": 1}, individuals=4)
    >>> found.chao2.exact, found.interval
    ('11/2', (0, 6))
    """
    # Loaded here, so that the other commands start no slower.
    from finetti.numeric.incidence.analysis import analysed
    from finetti.numeric.incidence.estimates import Task
    from finetti.numeric.species.spectrum import LARGEST
    from finetti.reading.incidences import read_features
    from finetti.reading.presences import Choices
    from finetti.reading.sources import Source

    if layout is not None and layout not in get_args(Layout):
        raise BadInput(f"the layout is individual-rows, feature-rows, pairs, counts or spectrum, not {layout!r}")
    if model not in get_args(ModelName):
        raise BadInput(f"the model is indian-buffet, stable-beta or stable-scaled, not {model!r}")
    check_accuracy(digits, level)
    more = None if further is None else whole_number(further, "further", LARGEST)
    stated = None if individuals is None else whole_number(individuals, "individuals", LARGEST, 1)
    values = exact_parameters(parameters)
    choices = Choices(layout, column, stated, several(label), several(by))
    reading = read_features(Source(data, sheet, delimiter, decimal, encoding), choices)
    n = reading.n
    task = Task(n, reading.spectrum, n if more is None else more, int(digits))
    return analysed(task, model, values, level, subsamples(subsample, n), reading.description, reading.notes)


def plot_features(result: FeaturesResult, title: str | None = None) -> "Figure":
    """A Matplotlib figure of what `features` returned. The title is shown as it is written."""
    if not isinstance(result, FeaturesResult):
        raise BadInput(f"plot_features takes what features returns, not a {type(result).__name__}")
    from finetti.numeric.incidence.prediction import FeaturesForecast
    from finetti.numeric.species.spectrum import Spectrum

    forecast = FeaturesForecast(result.model, result._point, result.n, Spectrum(result.spectrum), result.further)
    return sample_figure(result, forecast, title)
