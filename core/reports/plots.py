"""What all figures share. Dialogs draw them inside QGIS, so they need only numpy and matplotlib.

Text, axes and background take their colours from matplotlib's `rcParams` at the time of drawing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Floats
from ..training.evidence import Curve

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's palette for the colour-blind, less the black and yellow that themes can hide.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
BLUE, VERMILION, GREEN = COLOURS[:3]
GREY = "#8c8c8c"
RAMP = "viridis"

_DASHES = ("-", "--", ":", "-.")
_MOST_IN_LEGEND = 12


@dataclass(frozen=True)
class Plot:
    """A figure that any front end can show.

    `paint` draws on matplotlib axes. `aspect` is the height over the width that suits it best.
    """

    title: str
    caption: str
    paint: Callable[[Any], None]
    aspect: float = 0.71

    def draw(self, figure: "Figure") -> None:
        """Replace what the figure holds with this plot, without its title and caption."""
        figure.clear()
        figure.set_layout_engine("constrained")
        axes = figure.add_subplot()
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color=GREY, alpha=0.2, linewidth=0.6)
        axes.set_axisbelow(True)
        self.paint(axes)


def literal(text: str, most: int = 60) -> str:
    """A user's text, shortened, as matplotlib must get it to draw it and not read it as TeX."""
    text = "".join(each if each.isprintable() else " " for each in text[: most + 1])
    text = text if len(text) <= most else text[: most - 1] + "…"
    # A legend hides labels that start with an underscore.
    return " " * text.startswith("_") + text.replace("$", r"\$")


def label(axes: Any, x: str, y: str) -> None:
    """Name both axes."""
    axes.set_xlabel(literal(x))
    axes.set_ylabel(literal(y, 44))


def legend(axes: Any, title: str = "") -> None:
    """A legend above the axes, where it hides nothing."""
    handles, labels = (each[:_MOST_IN_LEGEND] for each in axes.get_legend_handles_labels())
    columns = int(np.clip(70 // (max(map(len, labels)) + 6), 1, 5))
    axes.legend(
        handles,
        labels,
        title=literal(title) or None,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncol=columns,
        frameon=False,
        fontsize="small",
        title_fontsize="small",
        handlelength=1.3,
        columnspacing=1.1,
    )


def draw_curves(
    axes: Any, curves: Sequence[Curve], colours: Sequence[Any] = COLOURS, marker: str = ""
) -> None:
    """Lines, with a legend if there are several. Without a marker, they break at gaps in x."""
    for number, curve in enumerate(curves):
        dots = marker or ("o" if len(curve.x) < 25 else "")
        axes.plot(
            *((curve.x, curve.y) if dots else _broken_at_gaps(curve.x, curve.y)),
            color=colours[number % len(colours)],
            linestyle=_DASHES[number // len(colours) % len(_DASHES)],
            linewidth=1.3,
            marker=dots,
            markersize=3.5,
            label=literal(curve.name, 32) or "?",
        )
    if len(curves) > 1:
        legend(axes)


def draw_points(axes: Any, x: Floats, y: Floats, **colours: Any) -> Any:
    """A scatter that stays readable, and small on disk, from ten points to a million."""
    count = max(len(x), 1)
    return axes.scatter(
        x,
        y,
        s=float(np.clip(500 / count**0.55, 3, 28)),
        alpha=float(np.clip(14 / count**0.5, 0.15, 0.85)),
        linewidths=0,
        rasterized=count > 1000,
        **(colours or {"color": BLUE}),
    )


def _broken_at_gaps(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    steps = np.diff(x)
    gaps = np.flatnonzero(steps > max(4 * float(np.median(steps)), 25)) + 1
    return np.insert(x.astype(float), gaps, np.nan), np.insert(y.astype(float), gaps, np.nan)
