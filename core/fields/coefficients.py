"""A crop coefficient (Kc) for each field: from an attribute, or from a table of its classes."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..cubes.grid import Grid, Window
from ..cubes.overlay import Outlines, outlines_of
from ..cubes.vector_files import Features
from ..cubes.vectors import read_shapes
from ..errors import LeafcubeError, blame
from ..mapping.classes import class_attribute, match_names
from ..spectra.cells import listing, name_key, to_number
from ..spectra.tables import read_table

MAX_KC = 2.0

_KC_HEADING = re.compile(r"kc(mid|value)?|(crop)?(coefficient|coeff?|factor)(kc)?")


@dataclass(frozen=True, eq=False)
class FieldKc:
    """Call it on a window for each pixel's Kc, flat, with NaN outside the fields that have one."""

    outlines: Outlines
    values: Floats
    notes: tuple[str, ...]

    def __call__(self, window: Window) -> Floats:
        return np.append(self.values, np.nan)[self.outlines.burn(window)]


def field_kc(grid: Grid, path: Path, attribute: str | None, table: Path | None) -> FieldKc:
    """The Kc in the polygons' `attribute` or, with a `table`, that of the class in it."""
    with blame("kc_fields"):
        shapes = read_shapes(path, grid).need_polygons()
        if not shapes.on_grid.any():
            raise shapes.off_grid_error("the cube")
    features, present = shapes.features, np.flatnonzero(shapes.on_grid)
    with blame("kc_table"):
        classes = _read_classes(table) if table else {}
    with blame("kc_attribute"):
        if classes:
            name = class_attribute(features, attribute, list(classes))
        else:
            name = features.find(attribute) if attribute else _kc_attribute(features)
        text = features.text(name)
        labels = [text[index] for index in present]
        if classes:
            values = np.array([*classes.values(), np.nan])[match_names(labels, list(classes))]
        else:
            values = np.array([to_number(label.replace(",", ".")) for label in labels])
        usable = (values >= 0) & (values <= MAX_KC)
        unknown = sorted(
            {label for label, good in zip(labels, usable, strict=True) if not good} - {""}
        )
        if unknown and table:
            raise LeafcubeError(f"{table} has no Kc for {listing(unknown)}. Add a row for each.")
        if unknown or not usable.any():
            raise LeafcubeError(
                f'"{name}" in {path.name} holds {listing(unknown) or "nothing"}, but a Kc is a '
                f"number from 0 to {MAX_KC:g}. For classes, give each one's Kc with --kc-table."
            )
    note = f'{usable.sum():,} fields have their Kc from "{name}". Other pixels have it from NDVI.'
    return FieldKc(
        outlines_of(shapes.in_pixels[present[usable]]), values[usable], (*shapes.notes, note)
    )


def _kc_attribute(features: Features) -> str:
    named = [name for name in features.attributes if _KC_HEADING.fullmatch(name_key(name))]
    if len(named) != 1:
        raise LeafcubeError(
            f"Say which attribute of {features.path.name} holds the Kc, with --kc-attribute. "
            f"It has: {listing(list(features.attributes), 20) or 'none'}."
        )
    return named[0]


def _read_classes(path: Path) -> dict[str, float]:
    """A table of two columns: a class, and its Kc."""
    table = read_table(path)
    named = [name for name in table.header if _KC_HEADING.fullmatch(name_key(name))]
    if len(table.header) < 2 or len(named) != 1 or not len(table):
        raise LeafcubeError(
            f'{path} needs a column of classes and then one named "kc", with a row for each class. '
            f"Its columns are: {listing(table.header)}."
        )
    labels = table.text(next(name for name in table.header if name != named[0]))
    values = table.numbers(named[0])
    classes: dict[str, float] = {}
    for row, value in enumerate(values):
        if not labels[row]:
            raise LeafcubeError(f"{table.where(row)} names no class. Name it, or delete the row.")
        where = f'{table.where(row)}: "{labels[row]}"'
        if not 0 <= value <= MAX_KC:
            raise LeafcubeError(f"{where} needs a Kc from 0 to {MAX_KC:g}.")
        if classes.setdefault(labels[row].lower(), float(value)) != value:
            raise LeafcubeError(f"{where} is listed again with another Kc. Keep one row.")
    return classes
