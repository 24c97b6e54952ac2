"""Cubes of different dates, which must not be blended where they show the same ground."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import TypeVar

import numpy as np

from ..cubes.cube import Cube
from ..errors import LeafcubeError
from ..mapping.saved import SavedMap
from ..spectra.cells import listing
from .requests.inputs import ReadsPlots

# Neighbouring lines are often flown on the next clear day.
_CAMPAIGN_DAYS = 7

_Dated = TypeVar("_Dated", Cube, SavedMap)


def check_plot_dates(cubes: Sequence[Cube], request: ReadsPlots, ids: Collection[str]) -> None:
    """Refuse to pool the vegetation of any of these plots over cubes of different dates."""
    if not (request.at and (pairs := list(_apart(cubes)))):
        return
    from ..fields.plots import find_plots

    plots = find_plots(cubes, request.at, request.buffer, request.min_ndvi)
    shown = {
        (cubes[each.cube], plots.ids[each.plot]) for each in plots.pieces() if len(each.pixels)
    }
    for first, second, named in pairs:
        if twice := [name for name in ids if {(first, name), (second, name)} <= shown]:
            raise LeafcubeError(
                f"{named} both show {len(twice)} of the plots: {listing(twice)}. One reading "
                "cannot hold for both dates. Give the cubes of one date at a time."
            )


def revisit_among(cubes: Sequence[_Dated]) -> str | None:
    """Two of these georeferenced rasters that overlap but are of different campaigns, in words."""
    for first, second, named in _apart(cubes):
        from ..cubes.projection import footprint, reproject_shapes

        one, other = footprint(first.grid), footprint(second.grid)
        if first.grid.crs and second.grid.crs and first.grid.crs != second.grid.crs:
            (other,) = reproject_shapes(np.array([other]), second.grid.crs, first.grid.crs)
        if one.intersects(other) and not one.touches(other):
            return named
    return None


def _apart(cubes: Sequence[_Dated]) -> Iterator[tuple[_Dated, _Dated, str]]:
    """The pairs that are known to be of different campaigns, each with its names and dates."""
    dated = [(cube, cube.acquired) for cube in cubes if cube.acquired]
    for (first, one), (second, other) in combinations(dated, 2):
        if abs((one - other).days) > _CAMPAIGN_DAYS:
            yield first, second, f"{first.path} ({one}) and {second.path} ({other})"
