"""Water demand, and a map's numbers by field."""

from dataclasses import dataclass
from pathlib import Path

from .inputs import ReadsCubes, Result, Writes, ask
from .mapping import Limits


@dataclass(frozen=True, kw_only=True)
class WaterDemandRequest(ReadsCubes, Limits, Writes):
    """The default Kc line and its error are from Kamble, Kilic and Hubbard (2013)."""

    cube: Path = ask("Cube", "A cube of reflectance or radiance.", role="cube", positional=True)
    output: Path = ask("Map", "The GeoTIFF to write.", role="output", suffixes=(".tif",))
    eto: float | None = ask("ETo (mm/day)", "Reference evapotranspiration, in mm/day.", None)
    weather: Path | None = ask(
        "Weather", "A table of daily weather, from which to compute ETo.", None, role="table"
    )
    days: int | None = ask(
        "Days", "Total this many days: at the given ETo, or from the weather table.", None
    )
    rain: float | None = ask(
        "Effective rain (mm)", "Subtract this much rain, in mm over all the days.", None
    )
    report: Path | None = ask(
        "Report", "An HTML report to write.", None, role="output", suffixes=(".html",)
    )
    start: str | None = ask(
        "First day", "The weather's first day to use, as 2024-07-01.", None, advanced=True
    )
    end: str | None = ask(
        "Last day", "The weather's last day to use, as 2024-07-07.", None, advanced=True
    )
    rain_share: float | None = ask(
        "Effective share of rain",
        "Subtract this share of the weather table's rain, from 0 to 1.",
        None,
        advanced=True,
    )
    latitude: float | None = ask(
        "Latitude (°)", "Degrees north. By default, the cube's.", None, advanced=True
    )
    elevation: float | None = ask(
        "Elevation (m)", "The weather station's metres above sea level.", None, advanced=True
    )
    wind_height: float | None = ask(
        "Wind height (m)",
        "The height at which the wind was measured. By default, as its heading says, or 2 m.",
        None,
        advanced=True,
    )
    kc_slope: float = ask("Kc slope", "Kc is slope × NDVI + intercept.", 1.457, advanced=True)
    kc_intercept: float = ask("Kc intercept", "The Kc at an NDVI of 0.", -0.1725, advanced=True)
    kc_error: float = ask(
        "Kc error", "The RMSE of Kc, which gives the uncertainty.", 0.19, advanced=True
    )
    kc_fields: Path | None = ask(
        "Fields with a Kc",
        "Polygons with their own Kc, or with a class such as a crop or an age.",
        None,
        role="vector",
        advanced=True,
    )
    kc_attribute: str | None = ask(
        "Kc attribute", "The attribute that holds the Kc or the class.", None, advanced=True
    )
    kc_table: Path | None = ask(
        "Kc table",
        'A table of classes, with the Kc of each in a column "kc".',
        None,
        role="table",
        advanced=True,
    )


@dataclass(frozen=True, kw_only=True)
class FieldsRequest(Writes):
    map: Path = ask("Map", "A map, or a VRT mosaic of maps.", role="raster", positional=True)
    polygons: Path = ask("Fields", "Polygons, in any CRS.", role="vector", positional=True)
    output: Path = ask("Table", "The table to write.", role="output", suffixes=(".gpkg", ".csv"))
    zones: int | None = ask("Zones", "Also divide each field into up to this many zones.", None)
    report: Path | None = ask(
        "Report", "An HTML report to write.", None, role="output", suffixes=(".html",)
    )
    buffer: float | None = ask(
        "Buffer (m)",
        "Grow each field by this many metres; a negative number leaves out its edges.",
        None,
        advanced=True,
    )
    min_cover: float | None = ask(
        "Least mapped share",
        "Flag fields with a smaller mapped share. By default 0.5, or 0.9 for water volumes.",
        None,
        advanced=True,
    )
    min_zone_area: float | None = ask(
        "Smallest zone (m²)",
        "The smallest patch of a zone, in m². By default, a fiftieth of its field.",
        None,
        advanced=True,
    )
    zones_output: Path | None = ask(
        "Zones file",
        "Where to write the zones; .shp suits a controller. By default, beside the table.",
        None,
        role="output",
        suffixes=(".gpkg", ".shp", ".geojson"),
        advanced=True,
    )


@dataclass(frozen=True, kw_only=True)
class FieldsResult(Result):
    """`volume_m3` is the sum over the fields, for a map of water depth."""

    output: Path
    fields: int
    poorly_covered: int
    volume_m3: float | None = None
    zones: Path | None = None
    report: Path | None = None
