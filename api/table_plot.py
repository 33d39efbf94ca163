"""The law of a test statistic on the fiber, beside its chi-squared approximation."""

from typing import TYPE_CHECKING

from finetti.numeric.clock import Clock
from finetti.numeric.fibers.result import NAMES, TableTest, written
from finetti.panels import with_legend, with_panels
from finetti.symbolic.errors import BadInput

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TIMEOUT = 300


def plot_null_law(result: TableTest, title: str | None = None) -> "Figure":
    """A Matplotlib figure of what `table` returned. The title is shown as it is written."""
    if not isinstance(result, TableTest):
        raise BadInput(f"plot_null_law takes what table returns, not a {type(result).__name__}")
    figure, [panel] = with_panels(1)
    import numpy as np
    from scipy.stats import chi2

    from finetti.numeric.fibers.analysis import null_law

    law, is_exact = null_law(result, Clock(_TIMEOUT))
    values, chances = np.array(law.values), np.array(law.chances)
    is_extreme = values >= result.statistic * (1 - 1e-8)
    name = "exact law" if is_exact else "simulated law"
    for side, colour, label in ((~is_extreme, "0.6", name), (is_extreme, "C3", "at least as extreme")):
        if side.any() and law.width:
            panel.bar(values[side], chances[side] / law.width, law.width, color=colour, alpha=0.7, label=label)
        elif side.any():
            panel.vlines(values[side], 0, chances[side], color=colour, lw=3, label=label)
    top = 1.15 * chances.max() / (law.width or 1)
    is_near = result.statistic <= values[-1] + 2 * (values[-1] - values[0])
    if law.width and result.law == "hypergeometric" and result.ordering != "probability":
        points = np.linspace(values[0], max(values[-1], result.statistic * is_near), 300)
        panel.plot(points, chi2.pdf(points, result.df), color="C0", label=f"chi-squared, {result.df} d.f.")
    observed = f"observed, {result.statistic:.4g}"
    if is_near:
        panel.axvline(result.statistic, color="black", linestyle="--", lw=1, label=observed)
    else:
        panel.text(0.99, 0.1, f"{observed} →", transform=panel.transAxes, ha="right")
    error = f" ± {result.standard_error:g}" if result.standard_error else ", exact"
    heading = f"p = {written(result.p_value)}{error}" + ", not to be trusted" * (not result.is_trusted)
    panel.set(xlabel=NAMES[result.ordering], ylabel="density" if law.width else "probability", ylim=(0, top))
    panel.set(title=heading, axisbelow=True)
    figure.set_size_inches(8, 4.4)
    if title:
        figure.suptitle(title, parse_math=False)
    return with_legend(figure, panel)
