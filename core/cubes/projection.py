"""Between coordinate systems, pixels and metres on the ground."""

import numpy as np
import shapely
from rasterio import Env, warp
from rasterio._err import CPLE_BaseError
from rasterio.crs import CRS

from ..arrays import Floats
from .grid import Grid

LON_LAT = "EPSG:4326"

# WGS 84.
_EQUATOR_RADIUS_M = 6_378_137.0
_ECCENTRICITY_SQUARED = 6.69437999014e-3

# Survey grids such as UTM are this true to scale, and people take their metres at face value.
_TRUE_TO_SCALE = 0.004


def is_on_earth(crs: str | None) -> bool:
    """False without a CRS, and for a local one, which no other can be converted to."""
    parsed = CRS.from_user_input(crs) if crs else None
    return parsed is not None and bool(parsed.is_geographic or parsed.is_projected)


def is_geographic(crs: str) -> bool:
    """Whether coordinates in `crs` are longitudes and latitudes."""
    return bool(CRS.from_user_input(crs).is_geographic)


def reproject(points: Floats, source: str, target: str) -> Floats:
    """(points, 2) of x and y in another CRS; all NaN if that CRS has no place for some."""
    if not len(points) or source == target:
        return points
    try:
        with Env():
            moved = np.column_stack(warp.transform(source, target, points[:, 0], points[:, 1]))
    except CPLE_BaseError:
        return np.full(points.shape, np.nan)
    return np.where(np.isfinite(moved), moved, np.nan)


def reproject_shapes(geometries: np.ndarray, source: str, target: str) -> np.ndarray:
    """Geometries in another CRS, corner by corner."""
    return shapely.transform(geometries, lambda points: reproject(points, source, target))


def pixel_matrix(grid: Grid) -> Floats:
    """The (2, 3) matrix from (column, row, 1) to (x, y)."""
    return np.array(grid.as_drawn, float).reshape(2, 3)


def to_pixel_space(geometries: np.ndarray, grid: Grid) -> np.ndarray:
    """Geometries in the grid's CRS as (column, row), where a pixel's centre is at a half."""
    matrix = pixel_matrix(grid)
    inverse = np.linalg.inv(matrix[:, :2]).T
    # Rounding keeps an edge that was drawn along the pixels' edges exactly there.
    return shapely.transform(geometries, lambda xy: np.round((xy - matrix[:, 2]) @ inverse, 7))


def from_pixel_space(geometries: np.ndarray, grid: Grid) -> np.ndarray:
    """The inverse of `to_pixel_space`."""
    matrix = pixel_matrix(grid)
    return shapely.transform(geometries, lambda xy: xy @ matrix[:, :2].T + matrix[:, 2])


def footprint(grid: Grid, margin: float = 0.0) -> shapely.Polygon:
    """The grid's outline in its CRS, grown on each side by `margin` times its longer side."""
    side = max(grid.width, grid.height)
    reach = margin * side
    outline = shapely.box(-reach, -reach, grid.width + reach, grid.height + reach)
    return from_pixel_space(np.array([outline.segmentize((side + reach) / 16)]), grid)[0]


def centre_latitude(grid: Grid) -> float | None:
    """The latitude of the grid's middle, in degrees, if it is georeferenced."""
    if not (grid.transform and grid.crs and is_on_earth(grid.crs)):
        return None
    middle = pixel_matrix(grid) @ (grid.width / 2, grid.height / 2, 1)
    latitude = float(reproject(middle[None], grid.crs, LON_LAT)[0, 1])
    return latitude if abs(latitude) <= 90 else None


def ground_matrices(geometries: np.ndarray, crs: str | None) -> Floats:
    """For each geometry, the (2, 2) matrix from a step in `crs` to metres on the ground there.

    Where the CRS is local or unknown, its units are taken to be metres.
    """
    matrices = np.tile(np.eye(2), (len(geometries), 1, 1))
    centres, which = shapely.get_coordinates(shapely.centroid(geometries), return_index=True)
    if not (crs and is_on_earth(crs) and len(which)):
        return matrices
    unit_m = CRS.from_user_input(crs).units_factor[1]
    if is_geographic(crs):
        unit_m *= _EQUATOR_RADIUS_M
    step = 10 / unit_m
    start, *ends = (
        reproject(centres + offset, crs, LON_LAT) for offset in ((0, 0), (step, 0), (0, step))
    )
    latitude = np.radians(start[:, 1])
    squash = 1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2
    radii_m = _EQUATOR_RADIUS_M * np.column_stack(
        [np.cos(latitude) / squash**0.5, (1 - _ECCENTRICITY_SQUARED) / squash**1.5]
    )
    turns = [np.radians((end - start + 180) % 360 - 180) for end in ends]
    local = np.stack([turn * radii_m / step for turn in turns], axis=2)
    local[~np.isfinite(local).all(axis=(1, 2))] = unit_m * np.eye(2)
    if not is_geographic(crs):
        error = np.abs(np.linalg.norm(local, axis=1) / unit_m - 1).max(axis=1)
        local[error < _TRUE_TO_SCALE] = unit_m * np.eye(2)
    matrices[which] = local
    return matrices


def unit_areas_m2(geometries: np.ndarray, crs: str | None) -> Floats:
    """The ground area of one square unit of `crs` at each geometry."""
    return np.abs(np.linalg.det(ground_matrices(geometries, crs)))


def buffer_metres(geometries: np.ndarray, crs: str | None, distance_m: float) -> np.ndarray:
    """The geometries grown by a distance on the ground, or shrunk by a negative one."""
    matrices = ground_matrices(geometries, crs)
    grown = shapely.buffer(_multiply(geometries, matrices), distance_m, quad_segs=16)
    return _multiply(grown, np.linalg.inv(matrices))


def _multiply(geometries: np.ndarray, matrices: Floats) -> np.ndarray:
    points, owners = shapely.get_coordinates(geometries, return_index=True)
    moved = np.einsum("pij,pj->pi", matrices[owners], points)
    return shapely.set_coordinates(geometries.copy(), moved)
