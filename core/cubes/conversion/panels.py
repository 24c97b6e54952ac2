"""The empirical line: each band's values against panels of known reflectance in the scene."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...arrays import Flags, Floats
from ...errors import LeafcubeError, blame
from ..blocks import plan_windows, to_pixels
from ..cube import Cube
from ..grid import Window
from ..overlay import at_least_a_pixel, bounding_boxes, outlines_of, window_around
from ..vectors import read_shapes
from .counts import check_dark_signal, is_saturated, without_saturated_pixels
from .known import panel_reflectances

MAX_PANELS = 1000
_MOST_PIXELS = 20_000
# Panels closer in reflectance than this cannot fix a line's slope and its intercept as well.
_LEAST_CONTRAST = 0.05
_WORST_MISFIT = 0.1


def against_panels(cube: Cube, path: Path, given: str | None) -> Cube:
    """The cube as reflectance. One kind of panel gives a line through zero; more give a full fit.

    `given` is an attribute of the polygons, a list of reflectances, or a file of spectra.
    """
    with blame("panels"):
        shapes = read_shapes(path, cube.grid)
        if len(shapes) > MAX_PANELS:
            raise LeafcubeError(f"{path} has over {MAX_PANELS:,} shapes. Give only the panels.")
    with blame("panel_reflectance"):
        known, files = panel_reflectances(shapes.features, given, cube.bands)
    notes, kept, seen, saturated = list(shapes.notes), [], [], []
    for panel in np.flatnonzero(shapes.on_grid):
        if (found := _measure(cube, shapes.in_pixels[panel : panel + 1])) is not None:
            kept.append(panel)
            seen.append(found[0])
            saturated.append(found[1])
    if not shapes.on_grid.any():
        raise LeafcubeError(str(shapes.off_grid_error(cube.path.name)), "panels")
    if not kept:
        raise LeafcubeError(
            f"The panels in {path} lie on no data, or are saturated. Draw them again.", "panels"
        )
    if len(kept) < len(shapes):
        unused = len(shapes) - len(kept)
        notes.append(
            f"{unused} of the panels lie off the data or are saturated, and were not used."
        )

    sound = ~np.any(saturated, axis=1)
    if not sound.any():
        cube = cube.without(np.any(saturated, axis=0), "in which a panel is saturated")
        sound[:] = True
    notes += [
        f"Panel {kept[i] + 1} is saturated, and was not used." for i in np.flatnonzero(~sound)
    ]
    values, known = np.array(seen)[sound], known[kept][sound]
    cube = cube.without(np.isnan(known).any(axis=0), "beyond the panels' known reflectance")
    slope, intercept, note = _line(values, np.nan_to_num(known), cube.good, path)
    cube = cube.without(~(slope > 0), "in which the panels have no light")
    if not intercept.any():
        check_dark_signal(cube, slope, "Give --dark, or mark a dark panel as well as a bright one.")
    slope = np.where(slope > 0, slope, 1)
    return replace(
        without_saturated_pixels(cube).noting(*notes, note),
        gain=cube.gain / slope,
        offset=(cube.offset - intercept) / slope,
        quantity="reflectance",
        files=(*cube.files, *shapes.features.files, *files),
    )


def _line(values: Floats, known: Floats, good: Flags, path: Path) -> tuple[Floats, Floats, str]:
    """Each band's least-squares value = slope × reflectance + intercept, from (panels, bands)."""
    free = np.median(np.ptp(known[:, good], axis=0)) >= _LEAST_CONTRAST
    x, y = (each - each.mean(axis=0) * free for each in (known, values))
    slope = (x * y).sum(axis=0) / np.maximum((x * x).sum(axis=0), 1e-12)
    intercept = (values - slope * known).mean(axis=0) * free
    lit = good & (slope > 0)
    misses = np.abs((values - intercept)[:, lit] / slope[lit] - known[:, lit])
    misfit = np.median(misses, axis=1).max() if lit.sum() > good.sum() / 2 else np.inf
    if misfit > _WORST_MISFIT:
        raise LeafcubeError(
            f"The panels in {path} do not lie on one rising line: their brightness in the cube "
            "does not follow their reflectance. Check that each polygon lies inside its panel, out "
            "of shadow, and has the right reflectance.",
            "panels",
        )
    if not free:
        return slope, intercept, "With one kind of panel, a value of 0 was taken to be black."
    note = f"The line was fitted to {len(values)} panels"
    return slope, intercept, note + (f", and misses by up to {misfit:.3f}." if len(x) > 2 else ".")


def _measure(cube: Cube, geometry: np.ndarray) -> tuple[Floats, Flags] | None:
    """Each band's median under a panel, which edge pixels cannot sway, and if it is saturated."""
    polygon = at_least_a_pixel(geometry)
    area = window_around(bounding_boxes(polygon, Window(0, 0, cube.grid.height, cube.grid.width)))
    if not (area.height and area.width):
        return None
    outlines, usable = outlines_of(polygon), cube.usable
    step = -(-area.height * area.width // _MOST_PIXELS)
    with cube.source.open() as read:
        stored = np.hstack(
            [
                read(window, usable)
                .reshape(len(usable), -1)[:, outlines.burn(window) >= 0][:, ::step]
                .copy()
                for window in plan_windows(cube, area)
            ]
        )
    if not stored.size:
        return None
    pixels, valid = to_pixels(cube, usable, stored[:, None])
    if not valid.any():
        return None
    median, saturated = np.zeros(len(cube.bands)), np.zeros(len(cube.bands), bool)
    median[usable] = np.median(pixels[valid], axis=0)
    saturated[usable] = is_saturated(stored[:, valid]).mean(axis=1) > 0.3
    return median, saturated
