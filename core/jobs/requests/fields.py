"""Water demand, and a map's numbers by field."""

from dataclasses import dataclass
from pathlib import Path

from .inputs import ReadsCubes, Result, Writes, ask
from .mapping import Limits


@dataclass(frozen=True, kw_only=True)
class WaterDemandRequest(ReadsCubes, Limits, Writes):
    cube: Path = ask("Cube", "The cube.", role="cube", positional=True)
    output: Path = ask("Map", "The GeoTIFF to write.", role="output", suffixes=(".tif",))
    eto: float | None = ask("ETo (mm/day)", "Reference evapotranspiration.", None)
    weather: Path | None = ask("Weather", "A table of daily weather.", None, role="table")
    report: Path | None = ask(
        "Report", "An HTML report to write.", None, role="output", suffixes=(".html",)
    )


@dataclass(frozen=True, kw_only=True)
class FieldsRequest(Writes):
    map: Path = ask("Map", "A map that Leafcube made.", role="raster", positional=True)
    polygons: Path = ask("Fields", "Polygons, in any CRS.", role="vector", positional=True)
    output: Path = ask("Table", "The table to write.", role="output", suffixes=(".gpkg", ".csv"))
    zones: int | None = ask("Zones", "Also divide the fields into this many zones.", None)
    report: Path | None = ask(
        "Report", "An HTML report to write.", None, role="output", suffixes=(".html",)
    )


@dataclass(frozen=True, kw_only=True)
class FieldsResult(Result):
    output: Path
    fields: int
    poorly_covered: int
    zones: Path | None = None
    report: Path | None = None
