"""A table with columns of coordinates, as a GPS logger or a spreadsheet saves it."""

import re
from pathlib import Path

import numpy as np
import shapely

from ..arrays import Floats
from ..errors import LeafcubeError
from ..spectra.cells import listing, name_key
from ..spectra.tables import Table, read_table
from .projection import LON_LAT

# Patterns of the headings of x and y, and the CRS that they imply.
_HEADINGS = (
    ("(gps|decimal)?(lon|long|lng|longitude)", "(gps|decimal)?(lat|latitude)", LON_LAT),
    ("(utm)?(easting|east)|utme", "(utm)?(northing|north)|utmn", None),
    ("(point|utm|coord)?x(coord|coordinate)?", "(point|utm|coord)?y(coord|coordinate)?", None),
)
_UNITS = "(dd|deg|degrees?|wgs84|m|px|e|n)?"
_ANGLE = re.compile(
    r"""([NSEW-]?)\s*([\d.]+)\s*°?\s*(?:([\d.]+)\s*['′]\s*)?(?:([\d.]+)\s*(?:"|″|'')\s*)?([NSEW]?)"""
)


def read_points(path: Path) -> tuple[np.ndarray, str | None, dict[str, np.ma.MaskedArray]]:
    """The table's geometries, their CRS if the headings imply one, and its columns as text."""
    table = read_table(path)
    columns = {
        name: np.ma.masked_equal(np.array(cells, object), "")
        for name, cells in table.columns.items()
    }
    if wkt := _heading(table, "wkt|wktgeom|geometry|geom"):
        del columns[wkt]
        return shapely.from_wkt(np.array(table.text(wkt), object), "fix"), None, columns
    for east, north, crs in _HEADINGS:
        if (x := _heading(table, east)) and (y := _heading(table, north)):
            points = np.column_stack([_coordinates(table, x), _coordinates(table, y)])
            geometries = shapely.points(points)
            geometries[np.isnan(points).any(axis=1)] = None
            return geometries, crs, columns
    raise LeafcubeError(
        f'{path} has no columns of coordinates. Name them "longitude" and "latitude", or "x" and '
        f'"y" in the raster\'s CRS. The columns are: {listing(table.header, 20)}.'
    )


def _heading(table: Table, pattern: str) -> str | None:
    named = (name for name in table.header if re.fullmatch(f"({pattern}){_UNITS}", name_key(name)))
    return next(named, None)


def _coordinates(table: Table, name: str) -> Floats:
    """A column of numbers, or of angles such as 52°24'10"N."""
    values, cells = table.numbers(name), table.text(name)
    for row in np.flatnonzero(np.isnan(values)):
        if not cells[row]:
            continue
        angle = _ANGLE.fullmatch(cells[row].upper().replace(",", "."))
        parts = [part or "0" for part in angle.groups()[1:4]] if angle else ["?"]
        if not (angle and all(part.replace(".", "", 1).isdecimal() for part in parts)):
            raise LeafcubeError(
                f'{table.where(row)}: "{cells[row]}" under "{name}" is not a coordinate. '
                "Write it as a plain number."
            )
        sign = -1 if {angle[1], angle[5]} & set("SW-") else 1
        values[row] = sign * sum(float(part) / 60**place for place, part in enumerate(parts))
    return values
