"""The empirical line: each band's values against panels of known reflectance in the scene."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...arrays import Flags, Floats
from ...errors import LeafcubeError, blame
from ..blocks import plan_windows, to_pixels
from ..cube import Cube
from ..grid import Window
from ..overlay import at_least_a_pixel, bounding_boxes, outlines_of, window_around
from ..vector_files import Features
from ..vectors import read_shapes
from .known import flat_reflectances, is_saturated, spectral_reflectances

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
        known, files = _known(shapes.features, given, cube)
    notes, kept, seen, saturated = list(shapes.notes), [], [], []
    for panel in np.flatnonzero(shapes.on_grid):
        if (found := _measure(cube, shapes.in_pixels[panel : panel + 1])) is not None:
            kept.append(panel)
            seen.append(found[0])
            saturated.append(found[1])
    if not shapes.on_grid.any():
        raise LeafcubeError(str(shapes.off_grid_error(cube.path.name)), "panels")
    if not kept:
        raise LeafcubeError(f"The panels in {path} lie on no data. Draw them again.", "panels")
    if len(kept) < len(shapes):
        notes.append(
            f"{len(shapes) - len(kept)} of the panels lie off the data, and were not used."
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
    slope = np.where(slope > 0, slope, 1)
    return replace(
        cube,
        gain=cube.gain / slope,
        offset=(cube.offset - intercept) / slope,
        quantity="reflectance",
        files=(*cube.files, *shapes.features.files, *files),
        notes=(*cube.notes, *notes, note),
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


def _known(features: Features, given: str | None, cube: Cube) -> tuple[Floats, tuple[Path, ...]]:
    """(panels, bands) of reflectance, and the files that it was read from."""
    count, names = len(features.geometries), list(features.attributes)
    if given is not None and Path(given).exists():
        return _matched(features, Path(given), cube), (Path(given),)
    if given is not None and re.fullmatch(r"[\d\s.,;%]+", given):
        texts = re.split(r"\s*;\s*" if ";" in given else r"\s*,\s*|\s+(?!%)", given.strip())
        if len(texts) not in (1, count):
            raise LeafcubeError(
                f"--panel-reflectance lists {len(texts)} values, but {features.path.name} has "
                f"{count} panels. Give one for each, in the file's order."
            )
    else:
        fitting = [features.find(given)] if given else [n for n in names if "refl" in n.lower()]
        if len(fitting) != 1:
            raise LeafcubeError(
                f'{features.path.name} needs one attribute "reflectance"; it has '
                f"{', '.join(names) or 'none'}. Add it, or give --panel-reflectance with an "
                "attribute's name, a list as 0.05,0.5, or a file of spectra."
            )
        texts = list(features.text(fitting[0]))
    if (flat := flat_reflectances(texts)) is not None:
        return np.broadcast_to(flat[:, None], (count, len(cube.bands))), ()
    files = tuple(features.path.parent / text for text in texts)
    if lacking := [i for i, file in enumerate(files) if not file.is_file()]:
        panel = next((i for i in lacking if flat_reflectances([texts[i]]) is None), lacking[0])
        raise LeafcubeError(
            f'Panel {panel + 1} in {features.path.name} has the reflectance "{texts[panel][:40]}". '
            "Give every panel a number, or every panel the name of a spectrum's file."
        )
    spectra = [spectral_reflectances(file, cube.bands)[1].mean(axis=0) for file in files]
    return np.array(spectra), files


def _matched(features: Features, path: Path, cube: Cube) -> Floats:
    """Each panel's spectrum in a file, by the attribute that holds the spectra's ids."""
    ids, spectra = spectral_reflectances(path, cube.bands)
    places = {name.casefold(): place for place, name in enumerate(ids)}
    for attribute in features.attributes:
        wanted = [places.get(text.casefold(), -1) for text in features.text(attribute)]
        if min(wanted) >= 0:
            return spectra[wanted]
    if len(ids) == 1:
        return spectra[[0] * len(features.geometries)]
    raise LeafcubeError(
        f"No attribute of {features.path.name} names each panel's spectrum in {path.name} "
        f"({', '.join(ids[:5])}). Add one with those names."
    )
