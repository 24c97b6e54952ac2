"""A finished map as a picture, with its legend and scale bar, and as a histogram."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Flags, Floats
from ..cubes.grid import Grid
from ..mapping.status import Status
from ..mapping.summary import MapSummary
from .plots import GREY, RAMP, label, literal
from .wording import with_units

UNMAPPED_COLOURS = {Status.NOT_VEGETATION: "#dcdcd6", Status.UNLIKE_TRAINING: "#d55e00"}

_MOST_PIXELS_A_SIDE = 1200


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """Evenly picked pixels of a map, with NaN where they have no value.

    `to_ground` is the (2, 2) matrix from a step of (columns, rows) here to east and north, in
    metres, or in the map's own pixels where `in_metres` is false. `limits` end the colour ramp.
    """

    summary: MapSummary
    values: Floats
    unmapped: dict[Status, Flags]
    to_ground: Floats
    in_metres: bool
    limits: tuple[float, float]

    @property
    def corners(self) -> Floats:
        """The (4, 2) corners on the ground, from the first pixel's."""
        rows, columns = self.values.shape
        return np.array([(0, 0), (columns, 0), (columns, rows), (0, rows)]) @ self.to_ground.T

    @property
    def aspect(self) -> float:
        """Height over width, as drawn."""
        width, height = np.ptp(self.corners, axis=0)
        return float(height / width)


def read_thumbnail(summary: MapSummary, limits: tuple[float, float]) -> Thumbnail:
    """Read no more of a map than a page can show, in bounded memory."""
    from ..fields.maps import open_map

    with open_map(summary.path) as source:
        values, status = source.thinned(_MOST_PIXELS_A_SIDE)
        return thumbnail_of(summary, values, status, source.grid, limits)


def thumbnail_of(
    summary: MapSummary, values: Floats, status: Floats, grid: Grid, limits: tuple[float, float]
) -> Thumbnail:
    """The thumbnail of (rows, columns) values and statuses that are spread evenly over `grid`."""
    values, shape = np.where(np.isinf(values), np.nan, values), values.shape
    unmapped = {each: (status == each) & np.isnan(values) for each in UNMAPPED_COLOURS}
    matrix, in_metres = _ground_matrix(grid)
    return Thumbnail(
        summary,
        values,
        {each: flags for each, flags in unmapped.items() if flags.any()},
        matrix * (grid.width / shape[1], grid.height / shape[0]),
        in_metres,
        limits,
    )


def _ground_matrix(grid: Grid) -> tuple[Floats, bool]:
    """From (columns, rows) to metres east and north at the map's middle, or else to pixels."""
    import shapely

    from ..cubes.projection import ground_matrices, is_on_earth, pixel_matrix

    matrix = pixel_matrix(grid)
    if grid.transform and is_on_earth(grid.crs):
        middle = shapely.Point(matrix @ (grid.width / 2, grid.height / 2, 1))
        return ground_matrices(np.array([middle]), grid.crs)[0] @ matrix[:, :2], True
    return matrix[:, :2] / np.hypot(*matrix[:, 0]), False


def draw_map(thumbnail: Thumbnail, axes: Any) -> None:
    """The map with north up and true shapes, a scale bar, a colour bar and a key to the rest."""
    from matplotlib import colormaps
    from matplotlib.colors import to_rgba_array
    from matplotlib.patches import Polygon
    from matplotlib.transforms import Affine2D

    colours = colormaps[RAMP](_normaliser(thumbnail)(np.ma.masked_invalid(thumbnail.values)))
    for status, flags in thumbnail.unmapped.items():
        colours[flags] = to_rgba_array(UNMAPPED_COLOURS[status])[0]
    rows, columns = thumbnail.values.shape
    placing = np.eye(3)
    placing[:2, :2] = thumbnail.to_ground
    axes.imshow(
        (255 * colours).round().astype(np.uint8),
        extent=(0, columns, rows, 0),
        interpolation="nearest",
        transform=Affine2D(placing) + axes.transData,
    )
    corners = thumbnail.corners
    axes.add_patch(Polygon(corners, fill=False, edgecolor=GREY, linewidth=0.6, clip_on=False))
    (west, south), (east, north) = corners.min(axis=0), corners.max(axis=0)
    # A flight line's sliver still needs room for its scale bar and legend.
    across, up = (
        max(0.5 * (north - south) - (east - west), 0),
        max(0.3 * (east - west) - (north - south), 0),
    )
    axes.set(xlim=(west - across / 2, east + across / 2), ylim=(south - up / 2, north + up / 2))
    axes.set_axis_off()
    _draw_scale(thumbnail, axes)
    _draw_legend(thumbnail, axes)


def scale_bar(span: float, in_metres: bool) -> tuple[float, str]:
    """A round length of at most a third of `span`, and its label."""
    power = 10.0 ** math.floor(math.log10(span / 3))
    length = max(step * power for step in (1, 2, 5) if step * power <= span / 3 * 1.000001)
    if not in_metres:
        return length, f"{length:g} pixel{'s' * (length != 1)}"
    return length, f"{length / 1000:g} km" if length >= 1000 else f"{length:g} m"


def _draw_scale(thumbnail: Thumbnail, axes: Any) -> None:
    from matplotlib.transforms import offset_copy

    west, east = axes.get_xlim()
    length, text = scale_bar(east - west, thumbnail.in_metres)
    below = offset_copy(axes.get_xaxis_transform(), axes.figure, y=-12, units="points")
    style = {"transform": below, "color": axes.xaxis.label.get_color(), "clip_on": False}
    axes.plot([west, west + length], [0, 0], linewidth=3, solid_capstyle="butt", **style)
    axes.text(west + length, 0, f"  {text}", va="center", **style)
    if thumbnail.in_metres:
        axes.text(east, 0, "N ↑", ha="right", va="center", **style)


def _draw_legend(thumbnail: Thumbnail, axes: Any) -> None:
    from matplotlib.cm import ScalarMappable
    from matplotlib.patches import Patch

    if not np.isnan(thumbnail.values).all():
        summary = thumbnail.summary
        bar = axes.figure.colorbar(
            ScalarMappable(_normaliser(thumbnail), RAMP),
            cax=axes.inset_axes((1.04, 0, 0.04 * min(1, 1.5 * thumbnail.aspect**0.5), 1)),
            extend="both",
            label=literal(with_units(summary.trait, summary.units), 44),
        )
        bar.outline.set_visible(False)
    if keys := [
        Patch(color=UNMAPPED_COLOURS[each], label=literal(thumbnail.summary.label(each)))
        for each in thumbnail.unmapped
    ]:
        axes.legend(
            handles=keys,
            loc="upper left",
            bbox_to_anchor=(0, 0),
            borderaxespad=0,
            borderpad=0,
            title=" \n ",
            ncol=2 if thumbnail.aspect < 1.3 else 1,
            frameon=False,
            fontsize="small",
            handlelength=1,
        )


def draw_histogram(thumbnail: Thumbnail, axes: Any) -> None:
    """The share of mapped pixels by value, in the map's colours."""
    from matplotlib import colormaps

    values = thumbnail.values[~np.isnan(thumbnail.values)]
    low, high = thumbnail.limits
    margin = 0.3 * (high - low)
    values = np.clip(values, low - margin, high + margin)
    span = (min(low, values.min()), max(high, values.max()))
    counts, edges = np.histogram(values, int(np.clip(len(values) ** 0.5, 8, 48)), span)
    middles = (edges[:-1] + edges[1:]) / 2
    colours = colormaps[RAMP](_normaliser(thumbnail)(middles))
    axes.bar(middles, 100 * counts / len(values), 0.92 * np.diff(edges), color=colours)
    summary = thumbnail.summary
    label(axes, with_units(summary.trait, summary.units), "Mapped pixels (%)")


def _normaliser(thumbnail: Thumbnail) -> Any:
    from matplotlib.colors import Normalize

    return Normalize(*thumbnail.limits)
