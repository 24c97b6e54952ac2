"""Between a cube's pixels and its map coordinates."""

import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..core.cubes.grid import UNPLACED, Window
from ..core.jobs.requests.info import CubeInfo

Point = tuple[float, float]


def pixel_at(cube: CubeInfo, point: Point) -> tuple[int, int] | None:
    """The (row, column) under a point in the cube's CRS, or None outside the cube."""
    row, column = _place(cube, point)
    inside = 0 <= row < cube.height and 0 <= column < cube.width
    return (int(row), int(column)) if inside else None


def window_around(cube: CubeInfo, points: Iterable[Point]) -> Window | None:
    """The cube's pixels in the rectangle around some points, or None if there are none."""
    rows, columns = zip(*(_place(cube, point) for point in points), strict=True)
    top, left = max(math.floor(min(rows)), 0), max(math.floor(min(columns)), 0)
    bottom, right = min(math.ceil(max(rows)), cube.height), min(math.ceil(max(columns)), cube.width)
    return Window(top, left, bottom - top, right - left) if bottom > top and right > left else None


def polygon(corners: Sequence[Point]) -> dict:
    """A GeoJSON polygon."""
    return {"type": "Polygon", "coordinates": [[*corners, corners[0]]]}


def write_area(path: Path, shapes: Iterable[dict], crs: str | None) -> Path:
    """Write GeoJSON geometries, which are in the CRS of that WKT, as a file for the engine."""
    features = [{"type": "Feature", "properties": {}, "geometry": shape} for shape in shapes]
    named = {"type": "name", "properties": {"name": crs}}
    collection = {"type": "FeatureCollection", "crs": named, "features": features}
    path.write_text(json.dumps(collection), encoding="utf-8")
    return path


def _place(cube: CubeInfo, point: Point) -> Point:
    a, b, c, d, e, f = (cube.transform or UNPLACED)[:6]
    x, y, determinant = point[0] - c, point[1] - f, a * e - b * d
    return (a * y - d * x) / determinant, (e * x - b * y) / determinant
