"""The empirical Bayes estimates by number of claims, and the fitted counts against the observed ones."""

from typing import TYPE_CHECKING

from finetti.numeric.empirical.result import EmpiricalBayes
from finetti.panels import with_panels
from finetti.symbolic.errors import BadInput

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_empirical_bayes(result: EmpiricalBayes, title: str | None = None) -> "Figure":
    """A Matplotlib figure of what `empirical_bayes` returned. The title is shown as it is written."""
    if not isinstance(result, EmpiricalBayes):
        raise BadInput(f"plot_empirical_bayes takes what empirical_bayes returns, not a {type(result).__name__}")
    figure, (estimates, counts) = with_panels(2, share_y=False)
    figure.set_size_inches(9, 3.6)
    claims, fit = [*result.counts], "gamma fit" if result.has_gamma_fit else "Poisson (no gamma fit exists)"
    size = 4 if len(claims) <= 40 else 0
    estimates.plot(
        [*result.robbins],
        [*map(float, result.robbins.values())],
        "o",
        color="black",
        ms=6,
        mfc="none",
        zorder=3,
        label="Robbins",
    )
    estimates.plot(claims, [*map(float, result.gamma.values())], "s-", color="C0", ms=size, lw=1, label=fit)
    exponential = [*map(float, result.exponential.values())]
    estimates.plot(claims, exponential, "^--", color="C1", ms=size, lw=1, label="exponential")
    estimates.set(ylabel="expected claims in the next period", title="Estimates")
    counts.set_axisbelow(True)
    counts.bar(claims, [*result.counts.values()], color="0.75", edgecolor="0.75", label="observed")
    counts.plot(claims, [float(group.fitted) for group in result.classes], "s-", color="C0", ms=size, lw=1, label=fit)
    if (largest := max(result.counts.values())) > 30 * min(filter(None, result.counts.values())):
        counts.set_yscale("symlog", linthresh=1, linscale=0.3)
        counts.set_ylim(0, 3 * largest)
    counts.set(ylabel="policies", title="Counts", ylim=(0, None))
    for panel in (estimates, counts):
        panel.set_xlabel("claims")
        panel.locator_params(axis="x", integer=True, min_n_ticks=1)
        panel.legend(frameon=False)
    if title:
        figure.suptitle(title, parse_math=False)
    return figure
