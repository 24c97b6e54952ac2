"""Uncompressed, pixel-interleaved TIFF, which is GDAL's default.

Its strips and tiles are plain arrays. Reading them directly is several times faster than through
GDAL, which takes each block apart band by band, and needs no whole tile in memory.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Integers
from ...spectra.text import read_bytes
from ..cube import Read, Source
from ..grid import Window
from ..raw import Bytes, RawSource, open_bytes
from ..stored import unreadable

_MOST_BLOCKS = 200_000


def plain_source(path: Path, raster: Any) -> Source | None:
    """The pixels of a rasterio dataset without masks, if they lie in the file as they are."""
    (rows, columns), count = raster.block_shapes[0], raster.count
    down, across = -(-raster.height // rows), -(-raster.width // columns)
    if (
        raster.driver != "GTiff"
        or raster.tags(ns="IMAGE_STRUCTURE") != {"INTERLEAVE": "PIXEL"}
        or raster.tags(1, ns="IMAGE_STRUCTURE")
        or down * across > _MOST_BLOCKS
    ):
        return None
    names = (f"BLOCK_OFFSET_{x}_{y}" for y in range(down) for x in range(across))
    starts = np.array([int(raster.get_tag_item(name, "TIFF", bidx=1) or 0) for name in names])
    if not starts.all():
        return None
    order = "<" if read_bytes(path, 2, only_start=True) == b"II" else ">"
    dtype = np.dtype(raster.dtypes[0]).newbyteorder(order)
    line_bytes = columns * count * dtype.itemsize
    lines = np.minimum(rows, raster.height - np.arange(len(starts)) // across * rows)
    if np.max(starts + lines * line_bytes) > path.stat().st_size:
        raise unreadable(path, "it is truncated")
    block = RawSource(path, partial(open_bytes, path), (count, rows, columns), dtype, "bip")
    if columns == raster.width and np.all(np.diff(starts) == rows * line_bytes):
        return replace(block, shape=(count, raster.height, columns), start=int(starts[0]))
    return _Blocks(block, starts.reshape(down, across))


@dataclass(frozen=True, eq=False)
class _Blocks:
    """Blocks like `block`, which start at the bytes `starts`."""

    block: RawSource
    starts: Integers

    @property
    def chunk(self) -> tuple[int, int]:
        return self.block.shape[1:]

    @contextmanager
    def open(self) -> Iterator[Read]:
        with self.block.opener() as file:
            yield partial(self._read, file, [np.empty(0, np.uint8)])

    def _read(
        self, file: Bytes, buffer: list[np.ndarray], window: Window, indexes: Integers
    ) -> np.ndarray:
        (rows, columns), (row, column, height, width) = self.chunk, window
        parts = []
        for y in range(row // rows, (row + height - 1) // rows + 1):
            top, bottom = max(row - y * rows, 0), min(row + height - y * rows, rows)
            line = []
            for x in range(column // columns, (column + width - 1) // columns + 1):
                left, right = (
                    max(column - x * columns, 0),
                    min(column + width - x * columns, columns),
                )
                block = replace(self.block, start=int(self.starts[y, x]))
                part = block.read(
                    file, buffer, Window(top, left, bottom - top, right - left), indexes
                )
                if part.shape[1:] == (height, width):
                    return part
                line.append(part.copy("K"))
            parts.append(line)
        return np.block(parts)
