"""A plain plot of named curves, for a derivation's own numbers."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from finetti.panels import with_legend, with_panels
from finetti.symbolic.errors import BadInput

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Curves = Mapping[str, tuple[Iterable[Any], Iterable[Any]]]


def plot_curves(curves: Curves | Mapping[str, Curves], x: str = "", y: str = "", *, log: bool = False) -> "Figure":
    """Each name maps to its x and y values. For several panels, map their titles to such curves."""
    if not isinstance(curves, Mapping):
        raise BadInput("the curves are a mapping from names to x and y values, as in {'mean': (xs, ys)}")
    nested = all(isinstance(part, Mapping) for part in curves.values())
    titled: Mapping[str, Any] = curves if nested else {"": curves}
    figure, panels = with_panels(len(titled))
    if len(panels) == 1:
        figure.set_size_inches(7.5, 4.2)
    for (title, drawn), panel in zip(titled.items(), panels, strict=True):
        for place, (name, points) in enumerate(drawn.items()):
            try:
                xs, ys = ([*map(float, values)] for values in points)
                panel.plot(xs, ys, ("-", "--", ":", "-.")[place % 4], marker="o" * (len(xs) < 20), label=str(name))
            except (TypeError, ValueError):
                raise BadInput(f"the curve {name} needs two lists of numbers, of one length") from None
        panel.set(xscale="log" if log else "linear", yscale="log" if log else "linear")
        panel.set_title(str(title), parse_math=False)
        panel.set_xlabel(x, parse_math=False)
    panels[0].set_ylabel(y, parse_math=False)
    return with_legend(figure, panels[0])
