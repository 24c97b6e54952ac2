"""The columns of the table of fields, and of the table of zones."""

import numpy as np

from ..arrays import Flags, Floats
from ..cubes.vector_files import Features
from .layers import Columns
from .maps import Map
from .naming import feature_names, free_name
from .statistics import Statistics
from .zones import Zones

_M3_PER_MM_M2 = 1e-3
_M2_PER_HECTARE = 1e4


def field_columns(source: Map, found: Statistics, pixel_m2: Floats, poor: Flags) -> Columns:
    """Each field's figures. "volume_m3" is over its mapped part, "whole_field_m3" over it all."""
    columns: Columns = {name: _rounded(values) for name, values in found.figures.items()}
    columns["units"] = np.full(len(poor), source.units, object)
    if source.depth_period:
        for name, depth in (("volume_m3", "mean"), ("volume_uncertainty_m3", "uncertainty")):
            columns[name] = _volumes_m3(found, depth, pixel_m2)
        share = np.where(found.mapped > 0, found.mapped_share, np.nan)
        columns["whole_field_m3"] = _rounded(columns["volume_m3"] / share)
    unlike = found.share(found.unlike) if source.has_statuses else np.full(len(poor), np.nan)
    return columns | {
        "area_m2": np.round(np.where(found.pixels > 0, found.pixels * pixel_m2, np.nan), 4),
        "pixels": np.round(found.mapped, 6),
        "mapped_share": np.round(found.mapped_share, 6),
        "unlike_share": np.round(unlike, 6),
        "poorly_covered": poor,
    }


def with_attributes(features: Features, columns: Columns) -> tuple[Columns, dict[str, str]]:
    """The features' attributes and then `columns`, with the new names of any that clashed."""
    joined: Columns = {}
    names = feature_names(features)
    if all(features.text(name) != names for name in features.attributes):
        joined[free_name("id", features.attributes)] = np.arange(1, len(names) + 1)
    renamed = {}
    for name, column in (*features.attributes.items(), *columns.items()):
        free = free_name(name, joined)
        joined[free] = column
        if free != name:
            renamed[name] = free
    return joined, renamed


def zone_columns(
    source: Map, zones: Zones, found: Statistics, names: tuple[str, ...], pixel_m2: Floats
) -> Columns:
    """Each patch's field, zone and figures, under names that a Shapefile can hold.

    A field's zones are numbered from 1 by their means. All patches of a zone get the zone's mean,
    so that they get one rate.
    """
    keys, zone_of = np.unique([zones.fields, zones.levels], axis=1, return_inverse=True)
    zone_of, fields = zone_of.ravel(), keys[0]
    totals = np.bincount(zone_of, np.nan_to_num(found.figures["mean"]) * found.mapped)
    mapped = np.bincount(zone_of, found.mapped)
    means = totals / np.where(mapped > 0, mapped, np.nan)
    numbers = np.empty(len(fields), np.int32)
    numbers[np.lexsort((means, fields))] = (
        np.arange(len(fields)) - np.searchsorted(fields, fields) + 1
    )
    columns: Columns = {
        "field": np.array(names, object)[zones.fields],
        "zone": numbers[zone_of],
        "mean": _rounded(means[zone_of]),
        "units": np.full(len(zone_of), source.units, object),
        "area_ha": np.round(found.pixels * pixel_m2[zones.fields] / _M2_PER_HECTARE, 8),
        "mapped": np.round(found.mapped_share, 4),
    }
    if source.depth_period:
        columns["volume_m3"] = _volumes_m3(found, "mean", pixel_m2[zones.fields])
    return columns


def _volumes_m3(found: Statistics, depth: str, pixel_m2: Floats) -> Floats:
    return _rounded(found.figures[depth] * found.mapped * pixel_m2 * _M3_PER_MM_M2)


def _rounded(values: Floats) -> Floats:
    """To the seven digits that a map holds, so that an attribute table shows no more."""
    return np.array([float(f"{value:.7g}") for value in values.tolist()])
