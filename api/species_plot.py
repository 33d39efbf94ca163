"""The accumulation curve, and the fitted spectrum against the observed one."""

from typing import TYPE_CHECKING, Any

from finetti.numeric.species.forecast import Forecast
from finetti.numeric.species.result import SpeciesResult
from finetti.numeric.species.sample import SampleResult
from finetti.numeric.species.spectrum import Spectrum
from finetti.panels import with_panels
from finetti.symbolic.errors import BadInput

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Result = SampleResult[Any]

_MOST_CLASSES = 14  # that can all be named on the axis


def plot_species(result: SpeciesResult, title: str | None = None) -> "Figure":
    """A Matplotlib figure of what `species` returned. The title is shown as it is written."""
    if not isinstance(result, SpeciesResult):
        raise BadInput(f"plot_species takes what species returns, not a {type(result).__name__}")
    from finetti.numeric.species.prediction import SpeciesForecast

    return sample_figure(result, SpeciesForecast(result.model, result._point, Spectrum(result.spectrum)), title)


def sample_figure(result: Result, forecast: Forecast, title: str | None) -> "Figure":
    has_classes = len(result.adequacy.classes) > 1
    figure, panels = with_panels(1 + has_classes, share_y=False)
    figure.set_size_inches(5 * len(panels), 4)
    _accumulation(panels[0], result, forecast)
    panels[0].set(xlabel=result.units, ylabel=result.things)
    if has_classes:
        _spectrum(panels[1], result)
        panels[1].set(ylabel=result.things)
    if title:
        figure.suptitle(title, parse_math=False)
    return figure


def _accumulation(panel: Any, result: Result, forecast: Forecast) -> None:
    import numpy as np

    from finetti.numeric.species.curve import extrapolation, rarefaction

    panel.plot(*zip(*rarefaction(result), strict=True), color="black", label="rarefaction")
    if result.further:
        further, mean, lower, upper = np.array([*extrapolation(result, forecast)]).T
        kind = "with the error of the fit" if result.allows_for_fit else "given the parameters"
        sizes, interval = result.n + further, f"{100 * result.level:g}% interval, {kind}"
        panel.plot(sizes, result.k + mean, color="C0", linestyle="--", label=f"{result.model} prediction")
        panel.fill_between(sizes, result.k + lower, result.k + upper, color="C0", alpha=0.25, lw=0, label=interval)
    panel.plot(result.n, result.k, "o", color="black", label="the sample")
    panel.set(title="Accumulation", xlim=(0, None), ylim=(0, None))
    panel.locator_params(nbins=5, integer=True)
    panel.legend(frameon=False, loc="lower right")


def _spectrum(panel: Any, result: Result) -> None:
    classes = result.adequacy.classes
    places, expected = range(len(classes)), [float(group.expected.value) for group in classes]
    observed = [group.observed for group in classes]
    panel.set_axisbelow(True)
    panel.bar(places, observed, color="0.75", label="observed")
    spread = [2 * (mean * (1 - mean / result.k)) ** 0.5 for mean in expected]
    panel.errorbar(places, expected, spread, fmt="o-", color="C0", ms=4, lw=1, label=f"{result.model}, ± about 2 s.d.")
    if max(expected) > 30 * min(expected):
        panel.set_yscale("symlog", linthresh=1, linscale=0.3)
    named = places[:: -(-len(classes) // _MOST_CLASSES)]
    panel.set_xticks(named, [classes[place].name for place in named], rotation=45, ha="right", rotation_mode="anchor")
    panel.set(xlabel="times seen", title=f"Spectrum: the fit is {result.adequacy.verdict}")
    panel.set_ylim(0, None)
    panel.legend(frameon=False)
