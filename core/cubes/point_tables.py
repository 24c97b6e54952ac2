"""A table with columns of coordinates, as a GPS logger or a spreadsheet saves it."""

import re
from pathlib import Path

import numpy as np
import shapely

from ..arrays import Floats
from ..errors import LeafcubeError
from ..spectra.cells import listing, name_key
from ..spectra.naming import fully_named
from ..spectra.tables import Table, read_table
from .projection import LON_LAT
from .vector_files import Features, text_attributes

# Patterns of the headings of x and y, and the CRS that they imply.
_HEADINGS = (
    ("(gps|decimal)?(lon|long|lng|longitude)", "(gps|decimal)?(lat|latitude)", LON_LAT),
    ("(utm)?(easting|east)|utme", "(utm)?(northing|north)|utmn", None),
    ("(point|utm|coord)?x(coord|coordinate)?", "(point|utm|coord)?y(coord|coordinate)?", None),
)
_UNITS = "(dd|deg|degrees?|wgs84|m|(us)?ft|feet|px)?[ensw]?"
_ANGLE = re.compile(
    r"([NSEW-]?)\s*([\d.]+)\s*(?:[°º˚ ]\s*(?:([\d.]+)\s*(?:['′’]\s*(?:([\d.]+)\s*)?)?)?)?"
    r"""(?:["″”]|'')?\s*([NSEW]?)"""
)


def read_points(path: Path) -> Features:
    """The table's geometries, in a CRS if the headings imply one, with its columns as text."""
    table = read_table(path)
    columns, files = text_attributes(fully_named(table.columns, table.units)), (table.path,)
    if wkt := _heading(table, "wkt|wktgeom|geometry|geom"):
        del columns[wkt]
        geometries = shapely.from_wkt(np.array(table.text(wkt), object), "fix")
        return Features(path, geometries, None, columns, files)
    for east, north, crs in _HEADINGS:
        if (x := _heading(table, east)) and (y := _heading(table, north)):
            points = np.column_stack([_coordinates(table, x), _coordinates(table, y)])
            geometries = shapely.points(points)
            geometries[np.isnan(points).any(axis=1)] = None
            return Features(path, geometries, crs, columns, files)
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
    for row in np.flatnonzero(np.isnan(values)).tolist():
        if not cells[row]:
            continue
        angle = _ANGLE.fullmatch(cells[row][:40].upper().replace(",", "."))
        parts = [part or "0" for part in angle.groups()[1:4]] if angle else ["?"]
        if not (angle and all(part.replace(".", "", 1).isdecimal() for part in parts)):
            raise LeafcubeError(
                f'{table.where(row)}: "{cells[row]}" under "{name}" is not a coordinate. '
                "Write it as a plain number."
            )
        sign = -1 if {angle[1], angle[5]} & set("SW-") else 1
        values[row] = sign * sum(float(part) / 60**place for place, part in enumerate(parts))
    # Under "Longitude (°W)", 1.4 is -1.4. A minus sign there only says so twice.
    return -np.abs(values) if re.search(r"[\W_](deg)?[SW]\W*$", name, re.IGNORECASE) else values
