"""Management zones: a field divided by its map's values into a few smooth, workable patches."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Floats, Integers
from ..cubes import overlay
from ..cubes.grid import Window
from ..progress import SILENT, Progress
from .coverage import Patch, cut_up
from .maps import Map
from .partition import partition

# By default a patch is at least this share of its field, and this many pixels.
_DEFAULT_SHARE, _DEFAULT_PIXELS = 0.02, 4.0

# A field is worked on in cells. This many lie along the side of the smallest patch.
_CELLS_ALONG_PATCH = 6
_MAX_CELLS = 500_000
_MAX_CELLS_ALONG_PIXEL = 2
_MOST_CELLS_BY_MATRIX = 200
_LEVELS = 64


@dataclass(frozen=True, eq=False)
class Zones:
    """Patches in pixels, field by field. Those of one field with the same `level` are one zone."""

    patches: np.ndarray
    fields: Integers
    levels: Integers


def find_zones(
    source: Map,
    polygons: np.ndarray,
    count: int,
    smallest: Floats | None,
    progress: Progress = SILENT,
) -> Zones:
    """Divide each polygon's part on the map into up to `count` zones.

    No patch is under its field's `smallest` area, in pixels, unless a whole part of the field is.
    """
    whole = Window(0, 0, source.grid.height, source.grid.width)
    outline = shapely.box(0, 0, whole.width, whole.height)
    boxes = overlay.bounding_boxes(polygons, whole)
    found: list[tuple[int, int, shapely.Polygon]] = []
    for done, (index, patches) in enumerate(cut_up(source, polygons)):
        progress("Drawing zones", done / len(polygons))
        field = polygons[index] & outline
        least = (
            max(_DEFAULT_SHARE * field.area, _DEFAULT_PIXELS)
            if smallest is None
            else smallest[index]
        )
        window = overlay.window_around(boxes[index : index + 1])
        cell = max(
            least**0.5 / _CELLS_ALONG_PATCH, (window.height * window.width / _MAX_CELLS) ** 0.5
        )
        step, zoom = max(1, int(cell)), int(np.clip(1 / cell, 1, _MAX_CELLS_ALONG_PIXEL))
        sums, weights = (
            each.repeat(zoom, 0).repeat(zoom, 1) for each in _cells(patches, window, step)
        )
        if not weights.any():
            continue
        cell = step / zoom
        levels = _classify(sums, weights, count, max(least**0.5, 1.5) / cell)
        corner = np.array([window.column, window.row])
        found += [(index, *each) for each in partition(field, levels, corner, cell, least)]
    found.sort(key=lambda each: each[:2])
    table = np.array(found, object).reshape(-1, 3)
    return Zones(table[:, 2], table[:, 0].astype(int), table[:, 1].astype(int))


def natural_breaks(values: Floats, weights: Floats, count: int) -> Floats:
    """The limits between up to `count` classes with the least variance inside them (Fisher 1958).

    The values are first binned, with the outer half percent at each end in the outer bins, so that
    a few wild pixels get no class of their own.
    """
    wild = len(values) // 200
    low, high = np.sort(values)[[wild, -1 - wild]]
    if high - low <= 1e-6 * max(abs(low), abs(high)):
        return np.empty(0)
    width = (high - low) / _LEVELS
    held = np.bincount(np.clip((values - low) / width, 0, _LEVELS - 1).astype(int), weights)
    filled = np.flatnonzero(held > 0)
    mass, moment = (np.append(0, np.cumsum(held[filled] * filled**power)) for power in (0, 1))
    # The least variance inside classes is the largest sum of mass × mean² over them.
    between = mass - mass[:, None]
    gain = np.where(
        between > 0, (moment - moment[:, None]) ** 2 / np.maximum(between, 1e-30), -np.inf
    )
    best, starts = gain[0], []
    for _ in range(min(count, len(filled)) - 1):
        options = best[:, None] + gain
        starts.append(options.argmax(axis=0))
        best = options.max(axis=0)
    cuts = [len(filled)]
    for start in reversed(starts):
        cuts.append(start[cuts[-1]])
    inner = np.array(cuts[:0:-1], int)
    return low + width * (filled[inner - 1] + 1 + filled[inner]) / 2


def _cells(patches: Iterable[Patch], window: Window, step: int) -> tuple[Floats, Floats]:
    """The weighted sum of the values, and the sum of the weights, in squares of `step` pixels."""
    shape = (-(-window.height // step), -(-window.width // step))
    sums, weights = np.zeros((2, shape[0] * shape[1]))
    for patch in patches:
        rows, columns = np.nonzero((patch.cover > 0) & np.isfinite(patch.values))
        cover, values = patch.cover[rows, columns], patch.values[rows, columns]
        rows, columns = (
            rows + patch.window.row - window.row,
            columns + patch.window.column - window.column,
        )
        cells = rows // step * shape[1] + columns // step
        sums += np.bincount(cells, cover * values, len(sums))
        weights += np.bincount(cells, cover, len(sums))
    return sums.reshape(shape), weights.reshape(shape)


def _classify(sums: Floats, weights: Floats, count: int, side: float) -> Integers:
    """Each cell's class from 0, smoothed for patches that are `side` cells across.

    The values are smoothed a little, and then the classes twice as much, by a vote. Smoothing only
    the values would draw a strip of the middle zone along every sharp step from low to high.
    """
    known = weights > 0
    top, bottom = _blurred(np.array([sums, weights]), side / 6)[:, known]
    breaks = natural_breaks(top / bottom, weights[known], count)
    classes = np.full(sums.shape, -1)
    classes[known] = np.searchsorted(breaks, top / bottom)
    votes = _blurred(weights * (classes == np.arange(len(breaks) + 1)[:, None, None]), side / 3)
    winners = votes.argmax(axis=0)
    if not (silent := ~votes.any(axis=0)).any():
        return winners
    from scipy.ndimage import distance_transform_edt

    # Cells that no vote reaches, in the field or around it, join the nearest that one does.
    return winners[
        tuple(distance_transform_edt(silent, return_distances=False, return_indices=True))
    ]


def _blurred(layers: Floats, sigma: float) -> Floats:
    """(layers, rows, columns) under a Gaussian that reaches 4 sigma, with nothing past the edges.

    For a small plot, two matrix products take a tenth of the time of scipy's filter.
    """
    if max(layers.shape) > _MOST_CELLS_BY_MATRIX:
        from scipy.ndimage import gaussian_filter

        return gaussian_filter(layers, (0, sigma, sigma), mode="constant")
    steps = np.arange(max(layers.shape))
    bell = np.exp(-0.5 * (steps / sigma) ** 2) * (steps <= 4 * sigma + 0.5)
    matrix = bell[np.abs(steps - steps[:, None])]
    _, rows, columns = layers.shape
    return matrix[:rows, :rows] @ layers @ matrix[:columns, :columns]
