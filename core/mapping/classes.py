"""Each pixel's class, such as its species, from a class raster or from polygons."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from ..arrays import Integers
from ..cubes.grid import Grid, Window
from ..cubes.vector_files import Features, is_vector_file
from ..errors import LeafcubeError, blame
from ..spectra.cells import listing, to_number

Classes = Callable[[Window], Integers]
"""Gives each of a window's pixels, flat, its class's index or -1. Any thread may call it."""


def classes_of(grid: Grid, path: Path, field: str | None, names: Sequence[str]) -> Classes:
    """Which of `names` each pixel is, by the polygons' attribute `field` or by a raster.

    A raster's values match by their category names, or else as numbers. Where polygons overlap,
    the later one counts.
    """
    with blame("classes"):
        if is_vector_file(path):
            return _from_polygons(grid, path, field, names)
        return _from_raster(grid, path, names)


def match_names(labels: Iterable[str], names: Sequence[str]) -> Integers:
    """Each label's index in `names`, or -1. Case, spacing and a number's spelling do not count."""
    exact = {name: index for index, name in enumerate(names)}
    alike = {_key(name): index for name, index in exact.items()}
    return np.array([exact.get(label, alike.get(_key(label), -1)) for label in labels], np.int64)


def class_attribute(features: Features, field: str | None, names: Sequence[str]) -> str:
    """The attribute that holds some of `names`: `field`, or else the only one that does."""
    fields = [features.find(field)] if field else list(features.attributes)
    holding = [name for name in fields if np.any(match_names(set(features.text(name)), names) >= 0)]
    if len(holding) == 1:
        return holding[0]
    if holding:
        raise LeafcubeError(
            f"In {features.path.name}, the attributes {listing(holding)} could each hold the "
            "class. Say which does."
        )
    found = f" It holds {listing(sorted(set(features.text(fields[0]))))}." if field else ""
    subject = f'The attribute "{fields[0]}"' if field else "The table"
    raise LeafcubeError(
        f"{subject} of {features.path.name} has none of the classes {listing(names)}.{found} "
        "Spell the classes alike in both."
    )


def _key(name: str) -> str | float:
    number = to_number(name.strip())
    return " ".join(name.replace("_", " ").casefold().split()) if np.isnan(number) else number


def _from_polygons(grid: Grid, path: Path, field: str | None, names: Sequence[str]) -> Classes:
    from ..cubes.overlay import outlines_of
    from ..cubes.vectors import read_shapes

    shapes = read_shapes(path, grid).need_polygons()
    with blame("class_field"):
        attribute = class_attribute(shapes.features, field, names)
    if not shapes.on_grid.any():
        raise shapes.off_grid_error("the cube")
    labels = np.array(shapes.features.text(attribute))
    # A polygon without a class, such as the farm's outline, hides none that has one.
    labelled = labels != ""
    outlines = outlines_of(shapes.in_pixels[labelled])
    indexes = np.append(match_names(labels[labelled].tolist(), names), -1)
    return lambda window: indexes[outlines.burn(window)]


def _from_raster(grid: Grid, path: Path, names: Sequence[str]) -> Classes:
    from ..cubes.warping import Warped

    raster = Warped(path, grid)
    categories = _category_names(path)
    indexes = match_names(categories.values(), names).tolist()
    classes = {value: index for value, index in zip(categories, indexes, strict=True) if index >= 0}
    numbers = (to_number(name.strip()) for name in names)
    classes = classes or {value: i for i, value in enumerate(numbers) if not np.isnan(value)}
    if not classes:
        has = f"the classes {listing(list(categories.values()))}" if categories else "only numbers"
        raise LeafcubeError(
            f"{path.name} has {has}, but the classes needed are {listing(names)}. Give polygons "
            "with these names in an attribute, or use the raster's numbers as the classes."
        )
    values, found = np.array(sorted(classes.items())).T

    def classify(window: Window) -> Integers:
        pixels = raster(window)
        place = np.minimum(np.searchsorted(values, pixels), len(values) - 1)
        return np.where(values[place] == pixels, found[place], -1).astype(np.int64)

    return classify


def _category_names(path: Path) -> dict[float, str]:
    """The names of a raster's values. Rasterio shows them only in the raster's copy as a VRT."""
    import rasterio.shutil

    from ..cubes.warping import open_plain_raster

    with open_plain_raster(path) as raster, rasterio.MemoryFile(ext=".vrt") as copy:
        rasterio.shutil.copy(raster, copy.name, driver="VRT")
        band = copy.read().decode(errors="replace").partition("</VRTRasterBand>")[0]
    listed = re.findall(r"<Category(?: ?/>|>([^<]*))", band)
    return {float(value): html.unescape(name) for value, name in enumerate(listed) if name}
