"""A map's numbers by field, and management zones."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from ..arrays import Flags, Floats
from ..cubes import projection
from ..cubes.vector_files import files_of
from ..cubes.vectors import Shapes, read_shapes
from ..errors import LeafcubeError, blame
from ..fields.layers import Columns, write_features
from ..fields.maps import Map, open_map
from ..fields.naming import feature_names
from ..fields.statistics import Statistics, measure
from ..fields.tables import field_columns, with_attributes, zone_columns
from ..progress import Progress
from ..reports.field_tables import field_table, making_tables
from ..reports.wording import figure, with_units
from ..spectra.cells import listing
from ..training.evidence import ResultTable
from .checks import check_needs, check_outputs, check_ranges
from .requests.fields import FieldsRequest, FieldsResult
from .wording import text_table

_RANGES = {"zones": (2, 20), "min_cover": (0, 1), "min_zone_area": (0, 1e10), "buffer": (-1e5, 1e5)}
_NEEDS = {"zones": ("min_zone_area", "zones_output")}

# A mean stands for a field that is half mapped, but a volume falls short by all that is not.
_MIN_COVER, _MIN_COVER_FOR_VOLUMES = 0.5, 0.9
# Pixels unlike the training data are a field's extremes, so a mean without many of them is biased.
_MAX_UNLIKE_PER_MAPPED = 0.25
_ROWS_PRINTED = 12


def run(request: FieldsRequest, progress: Progress) -> FieldsResult:
    check_ranges(request, _RANGES)
    check_needs(request, _NEEDS)
    if request.zones and request.zones_output is None:
        beside = request.output.parent / f"{request.output.stem}_zones.gpkg"
        request = replace(request, zones_output=beside)
    with blame("map"), open_map(request.map) as source:
        check_outputs(request, (*map(Path, source.raster.files), *files_of(request.polygons)))
        with blame("polygons"):
            shapes = _read_fields(request, source)
        return _summarise(request, source, shapes, progress)


def _read_fields(request: FieldsRequest, source: Map) -> Shapes:
    shapes = read_shapes(request.polygons, source.grid)
    if not shapes.on_grid.any():
        raise shapes.off_grid_error(request.map.name)
    if request.buffer:
        shapes = shapes.buffered(request.buffer)
    if not shapely.area(shapes.geometries).any():
        raise LeafcubeError(
            f"Nothing in {request.polygons.name} has an area. Give polygons, or points with a "
            "positive --buffer; a negative one must be less than half a field's width."
        )
    return shapes


def _summarise(
    request: FieldsRequest, source: Map, shapes: Shapes, progress: Progress
) -> FieldsResult:
    names = feature_names(shapes.features)
    measured = 0.2 if request.zones else 0.8
    found = measure(source, shapes.in_pixels, progress.part(0, measured))
    poor, cover_notes = _poorly_covered(source, found, names, request.min_cover)
    columns = field_columns(source, found, shapes.pixel_areas_m2, poor)
    joined, renamed = with_attributes(shapes.features, columns)
    notes = [*source.notes, *shapes.notes, *cover_notes]
    if source.grid.transform is None:
        notes.append("Without georeferencing there are no areas or volumes.")
    if renamed:
        changes = [f'"{old}" as "{new}"' for old, new in renamed.items()]
        notes.append(f"The fields had some of the names already. Wrote {listing(changes, 4)}.")
    tables = [field_table("Fields", {"field": np.array(names, object), **columns})]
    lines = [f"Wrote {request.output}"]
    if request.zones_output:
        zones = _write_zones(request, source, shapes, names, progress.part(measured, 0.8))
        tables.append(field_table("Zones, patch by patch", zones))
        pairs = set(zip(zones["field"], zones["zone"], strict=True))
        if fewer := [n for n in dict.fromkeys(zones["field"]) if (n, request.zones) not in pairs]:
            notes.append(f"Too small or too even for {request.zones} zones: {listing(fewer)}.")
        lines.append(f"Wrote {request.zones_output}: {len(zones['zone']):,} patches")
    write_features(request.output, shapes.features.geometries, shapes.crs, joined)
    if request.report:
        from ..reports.map_report import write_map_report

        progress("Writing the report", 0.8)
        write_map_report(
            request.report, [source.summary()], None, tables + making_tables(source.tags), notes
        )
        lines.append(f"Wrote {request.report}")
    lines.append(_first_rows(source, tables[0], len(names)))
    volume_m3 = None
    if source.depth_period and source.grid.transform:
        volume_m3 = float(np.nansum(columns["volume_m3"]))
        lines.append(_total(volume_m3, source.depth_period, columns["whole_field_m3"]))
    return FieldsResult(
        text="\n".join(lines),
        notes=tuple(notes),
        output=request.output,
        fields=len(names),
        poorly_covered=int(poor.sum()),
        volume_m3=volume_m3,
        zones=request.zones_output,
        report=request.report,
    )


def _poorly_covered(
    source: Map, found: Statistics, names: tuple[str, ...], least: float | None
) -> tuple[Flags, list[str]]:
    """The fields whose mapped part may not stand for them, and a note for each cause."""
    if least is None:
        least = _MIN_COVER_FOR_VOLUMES if source.depth_period else _MIN_COVER
    empty = found.mapped == 0
    little = (np.round(found.mapped_share, 6) < least) | (np.round(found.mapped, 6) < 1)
    biased = found.unlike > _MAX_UNLIKE_PER_MAPPED * found.mapped
    short = " For the unmapped part too, see whole_field_m3." if source.depth_period else ""
    notes = []
    for which, state, ending in (
        (empty, "Without any mapped pixel", ""),
        (little & ~empty, f"Poorly covered (under {least:.0%} or under one pixel mapped)", short),
        (
            biased & ~empty,
            "Poorly covered (many pixels are unlike the training data)",
            " Their figures leave those pixels out; see unlike_share.",
        ),
    ):
        if listed := [names[index] for index in np.flatnonzero(which)]:
            notes.append(f"{state}: {listing(listed, 12)}.{ending}")
    return little | biased, notes


def _first_rows(source: Map, table: ResultTable, fields: int) -> str:
    title = f"{with_units(source.trait, source.units)} in {fields:,} field{'s' * (fields > 1)}"
    title += f"; the first {_ROWS_PRINTED}:" if fields > _ROWS_PRINTED else ":"
    return text_table(title, table.header, table.rows[:_ROWS_PRINTED])


def _total(volume_m3: float, period: str, whole_fields_m3: Floats) -> str:
    line = f"In all, {figure(volume_m3, 'm³')} {period}"
    if (whole_m3 := float(np.nansum(whole_fields_m3))) > 1.005 * volume_m3:
        line += f", or {figure(whole_m3, 'm³')} with the fields' unmapped parts"
    if empty := int(np.isnan(whole_fields_m3).sum()):
        line += f", not counting {empty:,} field{'s' * (empty > 1)} without any mapped pixel"
    return line


def _write_zones(
    request: FieldsRequest, source: Map, shapes: Shapes, names: tuple[str, ...], progress: Progress
) -> Columns:
    from ..fields.zones import find_zones

    path, grid, pixel_m2 = Path(str(request.zones_output)), source.grid, shapes.pixel_areas_m2
    smallest = None
    if request.min_zone_area is not None:
        smallest = request.min_zone_area / np.nan_to_num(pixel_m2, nan=1.0)
    zones = find_zones(
        source, shapes.in_pixels, request.zones or 1, smallest, progress.part(0, 0.8)
    )
    if not len(zones.patches):
        raise LeafcubeError(f"{source.path.name} has no values in any field to zone.", "zones")
    found = measure(source, zones.patches, progress.part(0.8, 1))
    columns = zone_columns(source, zones, found, names, pixel_m2)
    patches, crs = projection.from_pixel_space(zones.patches, grid), grid.crs
    if crs and projection.is_on_earth(crs) and path.suffix.lower() != ".gpkg":
        # Controllers steer by GPS, and take their Shapefiles in its coordinates.
        patches, crs = (
            projection.reproject_shapes(patches, crs, projection.LON_LAT),
            projection.LON_LAT,
        )
    write_features(path, patches, crs, columns)
    return columns
