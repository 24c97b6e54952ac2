"""The part of a cube to map: inside an area of interest, and outside a mask."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import Flags
from ..cubes.grid import Grid, Window
from ..cubes.vector_files import is_vector_file
from ..errors import blame

Covers = Callable[[Window], Flags]


@dataclass(frozen=True, eq=False)
class Region:
    """Call it on a window, from any thread, for flat flags of the pixels to map.

    `window` bounds them all, and `notes` say what was assumed.
    """

    window: Window
    area: Covers | None = None
    mask: Covers | None = None
    notes: tuple[str, ...] = ()

    def __call__(self, window: Window) -> Flags:
        inside = self.area(window) if self.area else np.ones(window.height * window.width, bool)
        return inside & ~self.mask(window) if self.mask and inside.any() else inside


def region_of(grid: Grid, area: Path | None, mask: Path | None) -> Region | None:
    """The pixels whose centres are in `area`'s polygons, less those that `mask` leaves out.

    `mask` is polygons, or a raster on any grid that leaves out where it has a value other than 0.
    """
    if area is None and mask is None:
        return None
    with blame("area"):
        inside = _area(grid, area) if area else Region(Window(0, 0, grid.height, grid.width))
    with blame("mask"):
        covers, notes = _mask(grid, mask) if mask else (None, ())
    return Region(inside.window, inside.area, covers, inside.notes + notes)


def _area(grid: Grid, path: Path) -> Region:
    from ..cubes import overlay
    from ..cubes.vectors import read_shapes

    shapes = read_shapes(path, grid).need_polygons()
    outlines = overlay.outlines_of(overlay.at_least_a_pixel(shapes.in_pixels[shapes.on_grid]))
    whole = Window(0, 0, grid.height, grid.width)
    if not len(outlines.runs(whole).starts):
        raise shapes.off_grid_error("the cube")
    bounds = overlay.window_around(overlay.bounding_boxes(outlines.polygons, whole))
    return Region(bounds, lambda window: outlines.burn(window) >= 0, notes=shapes.notes)


def _mask(grid: Grid, path: Path) -> tuple[Covers, tuple[str, ...]]:
    from ..cubes.overlay import outlines_of
    from ..cubes.vectors import read_shapes
    from ..cubes.warping import Warped

    if not is_vector_file(path):
        raster = Warped(path, grid)
        return lambda window: np.abs(raster(window)) > 0, ()
    shapes = read_shapes(path, grid).need_polygons()
    outlines = outlines_of(shapes.in_pixels)
    missed = () if shapes.on_grid.any() else (f"The mask {path.name} lies off the cube.",)
    return lambda window: outlines.burn(window) >= 0, shapes.notes + missed
