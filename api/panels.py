"""The frame that every plot shares. Pyplot is never touched."""

import re
from typing import TYPE_CHECKING, Any

from finetti.figures import require_matplotlib
from finetti.symbolic.errors import BadInput

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def with_panels(count: int, share_y: bool = True) -> tuple["Figure", list[Any]]:
    require_matplotlib()
    if not count:
        raise BadInput("there is nothing to plot")
    from matplotlib.figure import Figure

    columns = count if count <= 3 else 2 if count == 4 else 3
    rows = -(-count // columns)
    figure = Figure(figsize=(7.5, 0.8 + 2.6 * rows), layout="constrained")
    panels = [*figure.subplots(rows, columns, sharey=share_y, squeeze=False).flat]
    for panel in panels:
        panel.grid(color="0.92")
        panel.spines[["top", "right"]].set_visible(False)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def with_legend(figure: "Figure", panel: Any) -> "Figure":
    lines, labels = panel.get_legend_handles_labels()
    # Matplotlib leaves out every label that starts with an underscore, and not only those that it made up.
    hidden = [line for line in panel.lines if re.match(r"_(?!child\d+$|nolegend_$)", line.get_label())]
    lines, labels = lines + hidden, labels + [line.get_label() for line in hidden]
    blanks = [" "] * len(labels)
    legend = figure.legend(lines, blanks, loc="outside lower center", ncols=min(len(labels), 6), frameon=False)
    for shown, label in zip(legend.get_texts(), labels, strict=True):
        shown.set(text=label, parse_math=False)  # it may be the user's own text
    return figure
