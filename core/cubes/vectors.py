"""Points and polygons, laid on a raster's grid."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import shapely

from ..arrays import Flags, Floats
from ..errors import LeafcubeError
from . import projection
from .grid import Grid
from .vector_files import Features, read_features

# A projection fails far from its own zone, so shapes are cut this far from the grid.
_REACH_DEG = 5.0
# A straight edge is curved in another CRS: by about 2 cm if it is this long.
_LONGEST_EDGE_M = 1000.0
_METRES_PER_DEGREE = 111_000.0


@dataclass(frozen=True, eq=False)
class Shapes:
    """`features` are as the file has them. `geometries` are theirs in the CRS of `grid`.

    These are flat and valid, and empty where a feature has no geometry or is far from the grid.
    `crs` is the one that the features were taken to be in, and `notes` say what was assumed.
    """

    features: Features
    grid: Grid
    geometries: np.ndarray
    crs: str | None
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.geometries)

    @property
    def in_pixels(self) -> np.ndarray:
        """The geometries as (column, row)."""
        return projection.to_pixel_space(self.geometries, self.grid)

    @property
    def on_grid(self) -> Flags:
        """Which geometries touch the grid."""
        return shapely.intersects(self.geometries, projection.footprint(self.grid))

    @property
    def pixel_areas_m2(self) -> Floats:
        """The ground area of one pixel at each geometry; NaN without georeferencing."""
        if self.grid.transform is None:
            return np.full(len(self), np.nan)
        in_units = abs(np.linalg.det(projection.pixel_matrix(self.grid)[:, :2]))
        return in_units * projection.unit_areas_m2(self.geometries, self._ground_crs)

    @property
    def _ground_crs(self) -> str | None:
        return (self.grid.crs or self.crs) if self.grid.transform else None

    def buffered(self, distance_m: float) -> "Shapes":
        """Grown by metres on the ground (by pixels, without georeferencing), or shrunk."""
        grown = projection.buffer_metres(self.geometries, self._ground_crs, distance_m)
        return replace(self, geometries=grown)

    def need_polygons(self) -> "Shapes":
        """These shapes, if there are polygons among them."""
        if not np.any(shapely.get_dimensions(self.features.geometries) == 2):
            raise LeafcubeError(
                f"{self.features.path} holds no polygons. Draw the outlines as polygons, or make "
                "them from points with QGIS's Buffer tool."
            )
        return self

    def off_grid_error(self, raster: str) -> LeafcubeError:
        """The error for shapes that all miss the grid, with where each lies."""
        return LeafcubeError(
            f"Nothing in {self.features.path.name} lies on {raster}: the shapes are at "
            f"{_place(self.features.geometries, self.crs)}, and {raster} is at "
            f"{_place(np.array([projection.footprint(self.grid)]), self.grid.crs)}. "
            "Check that they belong together, and that the layer's CRS is set rightly."
        )


def read_shapes(path: Path, grid: Grid) -> Shapes:
    """Read a vector file, a layer of one (`path|layername=x`) or a table of points, in any CRS."""
    return place_shapes(read_features(path), grid)


def place_shapes(features: Features, grid: Grid) -> Shapes:
    """Lay features on a grid."""
    flat = _tidy(features.geometries)
    if shapely.is_empty(flat).all():
        raise LeafcubeError(f"The features of {features.path} have no geometry.")
    if grid.transform is None:
        return _place_on_pixels(features, flat, grid)
    crs = features.crs if projection.is_on_earth(features.crs) else None
    if crs and projection.is_geographic(crs) and not _could_be_degrees(flat):
        # GeoJSON that names no CRS counts as degrees, whatever its numbers are.
        crs = None
    if not (grid.crs and projection.is_on_earth(grid.crs)):
        return Shapes(features, grid, flat, crs)
    if crs:
        return Shapes(features, grid, _reproject(flat, crs, grid), crs)
    if _could_be_degrees(flat) and not shapely.intersects(flat, projection.footprint(grid)).any():
        note = f"{features.path.name} names no CRS: it was taken as longitude and latitude."
        moved = _reproject(flat, projection.LON_LAT, grid)
        return Shapes(features, grid, moved, projection.LON_LAT, (note,))
    note = f"{features.path.name} names no CRS: it was taken to be in the raster's."
    return Shapes(features, grid, flat, grid.crs, (note,))


def _place_on_pixels(features: Features, flat: np.ndarray, grid: Grid) -> Shapes:
    west, south, east, north = shapely.total_bounds(flat)
    on_earth = projection.is_on_earth(features.crs)
    if south >= 0 and not on_earth:
        flat = shapely.transform(flat, lambda xy: xy * (1, -1))
    note = "The raster is not georeferenced: coordinates and distances were taken as pixels."
    shapes = Shapes(features, grid, flat, None, (note,))
    # QGIS gives a CRS even to a layer drawn over pixels. A real farm in degrees is told from
    # such a layer by fitting inside one pixel.
    if on_earth and (max(east - west, north - south) < 1 or not shapes.on_grid.any()):
        raise LeafcubeError(
            f"The raster is not georeferenced, so the places in {features.path.name} cannot be "
            "found on it. Georeference the raster, or draw the shapes over it in QGIS."
        )
    return shapes


def _could_be_degrees(geometries: np.ndarray) -> bool:
    return bool(np.all(np.abs(shapely.total_bounds(geometries)) <= (360, 90, 360, 90)))


def _tidy(geometries: np.ndarray) -> np.ndarray:
    """Flat and valid, with an empty polygon for what is missing."""
    flat = shapely.force_2d(geometries)
    points, owners = shapely.get_coordinates(flat, return_index=True)
    flat[owners[~np.isfinite(points).all(axis=1)]] = None
    flat[shapely.is_missing(flat)] = shapely.Polygon()
    for index in np.flatnonzero(~shapely.is_valid(flat) | (shapely.get_type_id(flat) == 7)):
        # Part by part, since parts that overlap would otherwise cancel each other.
        mended = shapely.make_valid(shapely.get_parts(flat[index]))
        parts = shapely.get_parts(shapely.get_parts(mended))
        dimensions = shapely.get_dimensions(parts)
        flat[index] = shapely.union_all(parts[dimensions == dimensions.max(initial=0)])
    return flat


def _reproject(flat: np.ndarray, crs: str, grid: Grid) -> np.ndarray:
    target = str(grid.crs)
    if crs == target:
        return flat
    unit_m = _METRES_PER_DEGREE if projection.is_geographic(crs) else 1.0
    outline = projection.reproject(shapely.get_coordinates(projection.footprint(grid)), target, crs)
    if np.isnan(outline).any():
        return np.full(len(flat), shapely.Polygon())
    reach = _REACH_DEG * _METRES_PER_DEGREE / unit_m
    near = shapely.box(*(outline.min(axis=0) - reach), *(outline.max(axis=0) + reach))
    far = ~shapely.covers(near, shapely.envelope(flat))
    flat = flat.copy()
    flat[far] = shapely.intersection(flat[far], near)
    dense = shapely.segmentize(flat, _LONGEST_EDGE_M / unit_m)
    return _tidy(projection.reproject_shapes(dense, crs, target))


def _place(geometries: np.ndarray, crs: str | None) -> str:
    """Roughly where geometries are, in words."""
    middle = np.nanmedian(shapely.get_coordinates(geometries), axis=0, keepdims=True)
    if crs and projection.is_on_earth(crs):
        east, north = projection.reproject(middle, crs, projection.LON_LAT)[0]
        if abs(north) <= 90:
            return f"longitude {east:.4f}, latitude {north:.4f}"
    return f"x {middle[0, 0]:.10g}, y {middle[0, 1]:.10g}"
