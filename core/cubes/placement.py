"""Where an ENVI header puts its raster: `map info`, and the coordinate system."""

import math
import re
import uuid

from ..errors import LeafcubeError
from ..spectra.envi_header import Header
from .grid import Grid

_WGS84 = (
    'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],'
    'PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],'
    'AXIS["Latitude",NORTH],AXIS["Longitude",EAST],AUTHORITY["EPSG","4326"]]'
)
_UTM = (
    'PROJCS["WGS 84 / UTM zone {zone}{side}",{base},PROJECTION["Transverse_Mercator"],'
    'PARAMETER["latitude_of_origin",0],PARAMETER["central_meridian",{meridian}],'
    'PARAMETER["scale_factor",0.9996],PARAMETER["false_easting",500000],'
    'PARAMETER["false_northing",{northing}],UNIT["metre",1],'
    'AXIS["Easting",EAST],AXIS["Northing",NORTH],AUTHORITY["EPSG","{code}"]]'
)
# The northings of UTM latitude band S, from 32° to 40° north.
_BAND_S_M = (3_530_000, 4_440_000)


def place(header: Header, width: int, height: int) -> tuple[Grid, tuple[str, ...]]:
    """The grid, and a note where QGIS will draw the cube somewhere else.

    The tie point counts pixels from (1, 1), the outer corner of the first. `rotation` turns the
    raster about it, anticlockwise in degrees.
    """
    items, options = _split(header)
    if not items:
        return Grid(width, height), ()
    try:
        column, row, x, y, x_size, y_size = numbers = [float(each) for each in items[1:7]]
        rotation = float(options.get("rotation", 0))
    except ValueError as error:
        raise header.fault("map info", "must give a tie point and pixel sizes") from error
    if not (all(abs(each) < 1e12 for each in (*numbers, rotation)) and x_size * y_size):
        raise header.fault("map info", "must give a real place and pixel sizes other than 0")

    # These are GDAL's terms, so that a map lies on its cube in QGIS. It writes a raster whose rows
    # run northward as a rotation of 180°.
    cos, sin = math.cos(math.radians(rotation)), math.sin(math.radians(rotation))
    a, b, d, e = cos * x_size, sin * x_size, sin * y_size, -cos * y_size
    if abs(rotation) == 180:
        a, b, d, e = x_size, 0.0, 0.0, y_size
    c, f = x - a * (column - 1) - b * (row - 1), y - d * (column - 1) - e * (row - 1)

    missed = []
    if rotation and not re.search(r",\s*rotation=", header.text("map info")):
        missed.append("does not read its rotation")
    elif rotation and (column, row) != (1, 1):
        missed.append("does not rotate it about its tie point")
    if items[0].upper().startswith("UTM") and len(items) > 8:
        south = _is_south(items[8], y)
        if south and items[8].lower() != "south" and not header.text("coordinate system string"):
            missed.append(f'does not read zone letter "{items[8]}" as the southern hemisphere')
        items[8] = "South" if south else "North"
    note = (
        f"QGIS {' and '.join(missed)}, so it draws this cube in the wrong place. Maps are written "
        "in the right place, so the two will differ."
    )
    crs = _crs(header, items, options.get("units", ""))
    return Grid(width, height, (a, b, c, d, e, f), crs), (note,) if missed else ()


def _split(header: Header) -> tuple[list[str], dict[str, str]]:
    """The items of `map info` that count by position, and its `units` and `rotation`."""
    items, options = [], {}
    for item in header.items("map info"):
        if named := re.match(r"(units|rotation)[\s=]+(.*)", item, re.IGNORECASE):
            options[named[1].lower()] = named[2]
        else:
            items.append(item)
    return items, options


def _is_south(word: str, northing_m: float) -> bool:
    """Resonon gives the latitude band's letter in place of North or South: C to M are south."""
    letter = word.upper()
    if letter == "S":
        return not _BAND_S_M[0] <= northing_m <= _BAND_S_M[1]
    return letter == "SOUTH" or (len(letter) == 1 and "C" <= letter <= "M")


def _crs(header: Header, items: list[str], units: str) -> str | None:
    """WKT. The two usual systems are spelled out here, which spares loading GDAL."""
    stated = header.text("coordinate system string")
    name = re.sub(r"[^A-Z0-9]", "", stated.partition(",")[0].upper())
    kind, datum = items[0].upper(), re.sub(r"\W", "", items[-1].upper())
    if datum in ("WGS84", "WGS1984"):
        items = [*items[:-1], "WGS-84"]
        in_degrees = kind.startswith("GEOGRAPHIC") and units.lower() in ("", "degrees")
        if in_degrees and name in ("", "GEOGCSGCSWGS1984", "GEOGCSWGS84"):
            return _WGS84
        in_metres = kind == "UTM" and units.lower() in ("", "meters") and len(items) == 10
        if in_metres and re.fullmatch(r"[1-9]|[1-5][0-9]|60", items[7]):
            zone, south = int(items[7]), items[8] == "South"
            if not stated or re.fullmatch(rf"PROJCSWGS(19)?84UTMZONE{zone}{items[8][0]}", name):
                return _UTM.format(
                    zone=zone,
                    side=items[8][0],
                    base=_WGS84,
                    meridian=6 * zone - 183,
                    northing=10_000_000 * south,
                    code=32600 + 100 * south + zone,
                )
    return _crs_from_gdal(
        {
            "map info": ", ".join(items + [f"units={units}"] * bool(units)),
            "projection info": header.text("projection info"),
            "coordinate system string": stated,
        }
    )


def _crs_from_gdal(fields: dict[str, str]) -> str | None:
    """Let GDAL read the system from a tidy one-pixel copy of the header, as QGIS will."""
    from rasterio.errors import CRSError, RasterioError
    from rasterio.io import MemoryFile

    lines = ["ENVI", "samples = 1", "lines = 1", "bands = 1", "data type = 1"]
    lines += [f"{key} = {{{' '.join(value.split())}}}" for key, value in fields.items() if value]
    folder = uuid.uuid4().hex
    try:
        with (
            MemoryFile("\n".join([*lines, ""]).encode(), folder, "cube.hdr"),
            MemoryFile(bytes(2), folder, "cube.img") as data,
            data.open(driver="ENVI") as raster,
        ):
            crs = raster.crs
    except (RasterioError, CRSError, UnicodeError):
        return None
    return crs.to_wkt() if crs and (crs.is_projected or crs.is_geographic) else None


def place_fields(grid: Grid) -> dict[str, str]:
    """`map info` and `coordinate system string`, the reverse of `place`."""
    if grid.transform is None:
        return {}
    from rasterio.crs import CRS

    a, b, c, d, e, f = grid.transform
    x_size, y_size, turn = math.hypot(a, b), math.hypot(d, e), math.atan2(b, a)
    if (b, d) == (0, 0) and a > 0 and e > 0:
        turn = math.pi
    elif abs(turn) == math.pi or abs(turn - math.atan2(d, -e)) > 1e-7:
        raise LeafcubeError("An ENVI header cannot hold this cube's grid. Write a .tif.", "output")
    crs = CRS.from_wkt(grid.crs) if grid.crs else None
    name, system, code = "Arbitrary", "", (crs and crs.to_epsg()) or 0
    if code == 4326:
        name, system = "Geographic Lat/Lon", ", WGS-84"
    elif code // 100 in (326, 327) and 1 <= code % 100 <= 60:
        name, system = "UTM", f", {code % 100}, {'North' if code < 32700 else 'South'}, WGS-84"
    rotation = f", rotation={math.degrees(turn)!r}" * bool(turn)
    fields = {
        "map info": f"{{{name}, 1, 1, {c!r}, {f!r}, {x_size!r}, {y_size!r}{system}{rotation}}}"
    }
    if crs:
        fields["coordinate system string"] = f"{{{crs.to_wkt(version='WKT1_ESRI')}}}"
    return fields
