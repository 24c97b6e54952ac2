"""Which pixels lie under shapes. Everything here is in pixels: x is the column and y the row."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import shapely

from ..arrays import Floats, Integers
from .grid import Window


def count_up(starts: Integers, counts: Integers) -> tuple[Integers, Integers]:
    """Each run start, start + 1, ... of `counts` numbers, joined, and the run that each is from."""
    runs = np.repeat(np.arange(len(counts)), counts)
    return (starts - np.cumsum(counts) + counts)[runs] + np.arange(len(runs)), runs


def bounding_boxes(geometries: np.ndarray, window: Window) -> Integers:
    """Each geometry's left, top, right and bottom in whole pixels, cut to the window."""
    bounds = np.nan_to_num(shapely.bounds(geometries))
    whole = np.hstack([np.floor(bounds[:, :2]), np.ceil(bounds[:, 2:])])
    low, high = (
        (window.column, window.row),
        (window.column + window.width, window.row + window.height),
    )
    return np.clip(whole, low * 2, high * 2).astype(np.int64)


def window_around(boxes: Integers) -> Window:
    """The smallest window that holds all of these `bounding_boxes`."""
    (left, top), (right, bottom) = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
    return Window(int(top), int(left), int(bottom - top), int(right - left))


class Runs(NamedTuple):
    """Runs of pixels along a window's rows, shape by shape. `starts` are flat indexes."""

    shapes: Integers
    starts: Integers
    lengths: Integers


@dataclass(frozen=True, eq=False)
class Outlines:
    """The indexed edges of polygons. Any number of threads may use them at once.

    `edges` is (edges, 4) of x0, y0, x1, y1, with shells and holes running opposite ways. Those of
    polygon i start at `first[i]`.
    """

    polygons: np.ndarray
    edges: Floats
    first: Integers
    tree: shapely.STRtree

    def near(self, window: Window) -> Integers:
        """The polygons whose bounds meet the window, in order."""
        row, column, height, width = window
        return np.sort(self.tree.query(shapely.box(column, row, column + width, row + height)))

    def edges_of(self, which: Integers) -> tuple[Floats, Integers]:
        """These polygons' edges, and for each the place in `which` of its polygon."""
        indexes, places = count_up(self.first[which], self.first[which + 1] - self.first[which])
        return self.edges[indexes], places

    def runs(self, window: Window) -> Runs:
        """The window's pixels whose centres are inside each polygon.

        A centre on a left or top edge is inside, so polygons that share an edge share no pixel.
        """
        which = self.near(window)
        edges, places = self.edges_of(which)
        ends = np.clip(np.ceil(edges[:, 1::2] - 0.5), window.row, window.row + window.height)
        top, bottom = np.sort(ends.astype(np.int64), axis=1).T
        rows, edge = count_up(top, bottom - top)
        x0, y0, x1, y1 = edges[edge].T
        crossings = np.round(x0 + (rows + 0.5 - y0) * (x1 - x0) / (y1 - y0), 7)
        columns = np.clip(np.ceil(crossings - 0.5) - window.column, 0, window.width)
        flat = (rows - window.row) * window.width + columns.astype(np.int64)
        # Along each row of a polygon, its edges lead in and out by turns.
        order = np.lexsort((flat, places[edge]))
        starts, stops = flat[order[::2]], flat[order[1::2]]
        keep = stops > starts
        return Runs(which[places[edge[order[::2]]]][keep], starts[keep], (stops - starts)[keep])

    def burn(self, window: Window) -> Integers:
        """For each of the window's pixels, flat, the last polygon that holds its centre, or -1."""
        runs = self.runs(window)
        pixels, run = count_up(runs.starts, runs.lengths)
        burnt = np.full(window.height * window.width, -1, np.int64)
        np.maximum.at(burnt, pixels, runs.shapes[run])
        return burnt


def outlines_of(geometries: np.ndarray) -> Outlines:
    """Index valid geometries. Points and lines among them have no edges."""
    polygons = shapely.normalize(geometries)
    parts, part_owners = shapely.get_parts(polygons, return_index=True)
    rings, ring_parts = shapely.get_rings(parts, return_index=True)
    points, point_rings = shapely.get_coordinates(rings, return_index=True)
    joined = np.flatnonzero((np.diff(point_rings) == 0) & (np.diff(points[:, 1]) != 0))
    owners = part_owners[ring_parts[point_rings[joined]]]
    first = np.searchsorted(owners, np.arange(len(polygons) + 1))
    edges = np.hstack([points[joined], points[joined + 1]])
    return Outlines(polygons, edges, first, shapely.STRtree(polygons))


def at_least_a_pixel(geometries: np.ndarray) -> np.ndarray:
    """Polygons that each hold a pixel's centre.

    Points, and polygons too small to hold one, become the pixels that they lie in. A line becomes
    a strip one pixel wide.
    """
    polygons = geometries.copy()
    lines = shapely.get_dimensions(polygons) == 1
    polygons[lines] = shapely.buffer(polygons[lines], 0.5)
    inner, present = shapely.get_coordinates(shapely.point_on_surface(polygons), return_index=True)
    doubtful = ~shapely.contains_xy(polygons[present], *(np.floor(inner) + 0.5).T)
    doubtful |= shapely.get_dimensions(polygons[present]) == 0
    for index, point in zip(present[doubtful], inner[doubtful], strict=True):
        if polygons[index].area == 0:
            corners = np.floor(shapely.get_coordinates(polygons[index]))
        elif _holds_a_centre(polygons[index : index + 1]):
            continue
        else:
            corners = np.floor(point[None])
        polygons[index] = shapely.union_all(shapely.box(*corners.T, *(corners.T + 1)))
    return polygons


def _holds_a_centre(polygon: np.ndarray) -> bool:
    left, top, right, bottom = (int(each) for each in np.floor(polygon[0].bounds))
    around = Window(top, left, bottom - top + 1, right - left + 1)
    return len(outlines_of(polygon).runs(around).starts) > 0
