"""Writing a raster: a tiled, compressed GeoTIFF that appears whole or not at all."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..outputs import whole_file
from .grid import Grid, Window

Write = Callable[[Window, np.ndarray], None]

# One row of tiles waits in memory until it is whole, so wide rasters get low tiles.
_ROW_OF_TILES_BYTES = 16_000_000


@dataclass(frozen=True)
class Layer:
    """A band of the raster. Readers multiply its stored values by `scale`."""

    name: str
    units: str = ""
    tags: dict[str, str] = field(default_factory=dict)
    scale: float = 1.0


@contextmanager
def write_raster(
    path: Path,
    grid: Grid,
    layers: Sequence[Layer],
    tags: dict[str, str],
    dtype: str = "float32",
    nodata: float | None = np.nan,
    **options: str,
) -> Iterator[Write]:
    """Yield `write(window, values)`, for values of shape (layers, rows, columns).

    Windows must not overlap, and should come roughly row by row, from one thread. Pixels that are
    never written are `nodata`. `options` are further GDAL creation options.
    """
    import rasterio
    from rasterio.errors import NotGeoreferencedWarning

    row_bytes = grid.width * len(layers) * np.dtype(dtype).itemsize
    tile_rows = int(np.clip(_ROW_OF_TILES_BYTES // row_bytes // 16 * 16, 16, 256))
    profile = {
        "driver": "GTiff",
        "width": grid.width,
        "height": grid.height,
        "count": len(layers),
        "dtype": dtype,
        "nodata": nodata,
        "crs": grid.crs,
        "transform": grid.transform and rasterio.Affine(*grid.transform),
        "tiled": True,
        "blockxsize": 256,
        "blockysize": tile_rows,
        "interleave": "band",
        "compress": "deflate",
        "zlevel": 1,
        "bigtiff": "if_safer",
    }
    with whole_file(path) as draft, warnings.catch_warnings():
        warnings.simplefilter("ignore", NotGeoreferencedWarning)
        with rasterio.Env(GDAL_CACHEMAX=32 << 20):
            with rasterio.open(draft, "w", **profile | options) as raster:
                raster.update_tags(**tags)
                raster.descriptions = [layer.name for layer in layers]
                raster.units = [layer.units for layer in layers]
                if any(layer.scale != 1 for layer in layers):
                    raster.scales = [layer.scale for layer in layers]
                for number, layer in enumerate(layers, 1):
                    raster.update_tags(number, **layer.tags)
                rows = _RowsOfTiles(raster, tile_rows)
                # Uncompressed pixels can be written in place, so they need not wait for others.
                yield partial(_put, raster) if options.get("compress") == "none" else rows.write
                rows.flush()
            with rasterio.open(draft) as raster:
                _check_whole(raster, draft.stat().st_size)


class _RowsOfTiles:
    """Gathers windows into whole rows of tiles, so that each tile is compressed once."""

    def __init__(self, raster: Any, tile_rows: int) -> None:
        self._raster, self._tile_rows = raster, tile_rows
        self._waiting: dict[int, np.ndarray] = {}
        self._missing: dict[int, int] = {}

    def write(self, window: Window, values: np.ndarray) -> None:
        raster, end = self._raster, window.row + window.height
        for top in range(window.row - window.row % self._tile_rows, end, self._tile_rows):
            height = min(self._tile_rows, raster.height - top)
            if top not in self._waiting:
                shape = (raster.count, height, raster.width)
                self._waiting[top] = np.full(shape, raster.nodata or 0, raster.dtypes[0])
                self._missing[top] = height * raster.width
            first, last = max(top, window.row), min(top + height, end)
            self._waiting[top][
                :, first - top : last - top, window.column : window.column + window.width
            ] = values[:, first - window.row : last - window.row]
            self._missing[top] -= (last - first) * window.width
            if not self._missing[top]:
                self._send(top)

    def flush(self) -> None:
        for top in sorted(self._waiting):
            self._send(top)

    def _send(self, top: int) -> None:
        values = self._waiting.pop(top)
        _put(self._raster, Window(top, 0, *values.shape[1:]), values)


def _put(raster: Any, window: Window, values: np.ndarray) -> None:
    row, column, height, width = window
    raster.write(values, window=((row, row + height), (column, column + width)))


def _check_whole(raster: Any, size: int) -> None:
    """GDAL reports no error when the disk fills as it closes a file, so look for every tile."""
    for band in raster.indexes:
        for (row, column), _ in raster.block_windows(band):
            offset, length = (
                int(raster.get_tag_item(f"BLOCK_{item}_{column}_{row}", "TIFF", bidx=band) or 0)
                for item in ("OFFSET", "SIZE")
            )
            if not length or offset + length > size:
                raise OSError("it was cut short")
