"""Paths of a rescaled urn beside those of its diffusion."""

from typing import TYPE_CHECKING, Any

import sympy

from finetti.numeric.draws import generator
from finetti.numeric.rescaled.balls import numbers
from finetti.numeric.rescaled.urn import RescaledUrn
from finetti.panels import with_legend, with_panels
from finetti.symbolic.counting import counted
from finetti.symbolic.errors import BadInput
from finetti.symbolic.rescaled.inputs import exact

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_POINTS = 400
_SHORTEST_STEP = sympy.Rational(1, 200)  # of the diffusion, whose sampler needs more terms for a shorter one


def plot_rescaled_urn(
    urn: RescaledUrn, t: Any = 4, colours: Any = None, *, observed: Any = None, paths: int = 1, seed: Any = 0
) -> "Figure":
    """The predictive mean of a colour, or of several together, in the time n*(1 - beta)^2; by default of the first.

    The panels show simulated urns and exact paths of the diffusion, with the diffusion's mean and standard deviation.
    An `observed` sequence gets a panel of its own, and sets the time.
    """
    import numpy

    if not isinstance(urn, RescaledUrn):
        raise BadInput("the first argument is a RescaledUrn; that of a fit is fit.urn")
    limit, places = urn.diffusion(), [0] if colours is None else urn.colours.subset(colours)
    tick, horizon, *_ = numbers((1 - urn.beta) ** 2, exact(t, "t"), *urn.parameters)
    seen = None if observed is None else urn.predictive_path(observed)[:, places].sum(axis=1)
    n = int(horizon / tick) if seen is None else len(seen) - 1
    if n < 1 or not places or counted(paths, "paths", 1) > 100:
        raise BadInput("a plot needs a colour, the time of one draw or more, and at most 100 paths")
    horizon, every, random, start = n * tick, max(1, n // _POINTS), generator(seed), urn.predictive()
    steps = max(1, min(_POINTS, int(horizon / _SHORTEST_STEP)))
    urn_times, times = numpy.arange(0, n + 1, every) * float(tick), numpy.linspace(0, float(horizon), steps + 1)
    drawn = {} if seen is None else {"observed": (urn_times, [seen[::every]])}
    runs = [urn.path(n, every, random)[:, places].sum(axis=1) for _ in range(paths)]
    drawn[f"urn, β = {float(urn.beta):.6g}"] = urn_times, runs
    runs = [limit.path(horizon, start, steps, random)[:, places].sum(axis=1) for _ in range(paths)]
    drawn["Wright-Fisher diffusion"] = times, runs

    p, x = (sum(shares[place] for place in places) for shares in (limit.p, start))
    pair, fine = type(limit)([p, 1 - p], limit.rate), numpy.linspace(0, float(horizon), _POINTS)
    mean, square = (sympy.lambdify("t", pair.moment([m, 0], "t", x), "numpy")(fine) + 0 * fine for m in (1, 2))
    spread = numpy.sqrt((square - mean**2).clip(0))
    figure, panels = with_panels(len(drawn))
    for panel, (title, (xs, curves)) in zip(panels, drawn.items(), strict=True):
        panel.fill_between(fine, mean - spread, mean + spread, color="0.88", label="± one standard deviation")
        panel.plot(fine, mean, "--", color="0.3", linewidth=1, label="mean of the diffusion")
        for curve in curves:
            panel.plot(xs, curve, linewidth=0.8)
        panel.set(title=title, xlabel="t = n(1 − β)²", ylim=(-0.02, 1.02), xlim=(0, float(horizon)))
    names = " + ".join(str(urn.colours.labels[place]) for place in places)
    panels[0].set_ylabel(f"chance of colour {names}", parse_math=False)
    return with_legend(figure, panels[0])
