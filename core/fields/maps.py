"""A finished map, read back: one that Leafcube wrote, a mosaic of them, or any one-band raster."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
from rasterio.errors import RasterioError

from ..arrays import Flags, Floats
from ..cubes.grid import Grid, Window
from ..cubes.readers.geotiff import raster_grid
from ..cubes.warping import open_plain_raster, read_band
from ..errors import LeafcubeError
from ..mapping.status import BAND_NAMES, Status
from ..mapping.summary import MapSummary
from ..mapping.tally import Tally
from .demand import TRAIT

TILE = 1024

_CACHE_BYTES = 48 << 20
_DAILY_DEPTH = re.compile(r"mm ?(/|per )? ?d(ay)?(\^?-1|⁻¹)?")


@dataclass(frozen=True, eq=False)
class Map:
    """An open map. `layers` counts how many of Leafcube's three bands it has."""

    path: Path
    grid: Grid
    raster: rasterio.DatasetReader
    layers: int
    tags: dict[str, str]
    notes: tuple[str, ...]

    @property
    def trait(self) -> str:
        return self.tags.get("trait") or self.path.stem

    @property
    def units(self) -> str:
        return self.tags.get("units", "")

    @property
    def has_statuses(self) -> bool:
        return self.layers == len(BAND_NAMES)

    @property
    def depth_period(self) -> str | None:
        """For a depth of water, the time that it is for, as "a day"; otherwise None."""
        if _DAILY_DEPTH.fullmatch(self.units.strip().lower()):
            return "a day"
        if self.units == "mm" and "days" in self.tags:
            return f"in {self.tags['days']} days"
        # A model of such a map keeps its trait and units, but not its days.
        return "over the map's days" if (self.trait, self.units) == (TRAIT, "mm") else None

    def values(self, window: Window) -> Floats:
        """(rows, columns), with NaN where there is no value."""
        return read_band(self.raster, 1, window)

    def uncertainty(self, window: Window) -> Floats | None:
        return read_band(self.raster, 2, window) if self.layers > 1 else None

    def is_unlike(self, window: Window) -> Flags | None:
        """Where pixels are unlike the training data, if the map has statuses."""
        if not self.has_statuses:
            return None
        return read_band(self.raster, 3, window) == Status.UNLIKE_TRAINING

    def thinned(self, most_a_side: int) -> tuple[Floats, Floats]:
        """The values and statuses of evenly picked pixels, each as (rows, columns)."""
        step = max(1.0, max(self.raster.shape) / most_a_side)
        shape = tuple(math.ceil(side / step) for side in self.raster.shape)
        try:
            stored = self.raster.read(1, out_shape=shape, masked=True).astype(float).filled(np.nan)
            status = self.raster.read(3, out_shape=shape) if self.has_statuses else np.zeros(shape)
        except RasterioError as error:
            raise LeafcubeError(f"{self.path} cannot be read as a map. Make it again.") from error
        return stored * self.raster.scales[0] + self.raster.offsets[0], status

    def summary(self) -> MapSummary:
        """What the whole map holds."""
        tally = Tally(self.grid.width * self.grid.height)
        for window in tiles(Window(0, 0, self.grid.height, self.grid.width)):
            bands = np.full((len(BAND_NAMES), window.height, window.width), np.nan, np.float32)
            for layer in range(self.layers):
                bands[layer] = read_band(self.raster, layer + 1, window)
            missing = np.where(bands[2] > Status.MAPPED, bands[2], Status.NO_DATA)
            bands[2] = np.where(np.isfinite(bands[0]), Status.MAPPED, missing)
            tally.add(bands)
        cube = Path(self.tags.get("cube") or self.path.name)
        return tally.summary(self.path, cube, self.trait, self.units, self.tags)


def tiles(area: Window) -> Iterator[Window]:
    """Windows that cover `area`, row by row."""
    bottom, right = area.row + area.height, area.column + area.width
    for row in range(area.row, bottom, TILE):
        for column in range(area.column, right, TILE):
            yield Window(row, column, min(TILE, bottom - row), min(TILE, right - column))


@contextmanager
def open_map(path: Path) -> Iterator[Map]:
    """Open a map. A mosaic that does not say what it holds takes that from its files."""
    if path.is_dir():
        mosaic = next(path.glob("mosaic_*.vrt"), None)
        raise LeafcubeError(f"{path} is a folder. Name {mosaic or 'one map in it'}.")
    with rasterio.Env(GDAL_CACHEMAX=_CACHE_BYTES), open_plain_raster(path) as raster:
        names, tags = _labels(raster)
        if raster.driver == "VRT" and "trait" not in tags:
            names, tags = _labels_of_mosaic(raster) or (names, tags)
        ours = names == BAND_NAMES[: len(names)]
        if raster.count > len(BAND_NAMES) + 1 and not ours:
            raise LeafcubeError(
                f"{path} has {raster.count} bands, so it is a cube and not a map. Map it first, or "
                "take its spectra with `leafcube spectra --at`."
            )
        notes = () if ours or raster.count == 1 else (f"Only band 1 of {path.name} was used.",)
        yield Map(path, raster_grid(raster), raster, len(names) if ours else 1, tags, notes)


def _labels(raster: rasterio.DatasetReader) -> tuple[tuple[str, ...], dict[str, str]]:
    return raster.descriptions, {"units": raster.units[0] or ""} | raster.tags()


def _labels_of_mosaic(
    mosaic: rasterio.DatasetReader,
) -> tuple[tuple[str, ...], dict[str, str]] | None:
    labels = []
    for file in mosaic.files[1:]:
        if not file.endswith((".ovr", ".xml", ".msk")):
            with open_plain_raster(Path(file)) as part:
                labels.append(_labels(part))
    kinds = {tuple(tags.get(key, "") for key in ("trait", "units", "days")) for _, tags in labels}
    if len(kinds) > 1:
        raise LeafcubeError(
            f"{mosaic.name} joins maps of different traits, units or periods. Join only like maps."
        )
    return (labels[0][0][: mosaic.count], labels[0][1]) if labels else None
