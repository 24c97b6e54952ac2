"""A few well-spread pixels of a cube, at a cost that does not grow with it.

Which pixels are taken depends only on the grid and on where the data lie, so a cube gives the same
sample in every file format.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..arrays import Flags, Floats, Integers
from .blocks import BLOCK_VALUES, to_pixels
from .cube import Cube, Read, Source
from .grid import Grid, Window

# Rows are read from patches of this many (rows, columns), which lie inside a file's usual tiles.
_PATCH = (32, 256)
_MOST_VALUES = 9_000_000
_GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True, eq=False)
class Survey:
    """`stored` is (bands, pixels) of pixels that hold data, which `data_share` of those seen did.

    `fill` is (bands, pixels) of a few of the others.
    """

    stored: np.ndarray
    fill: np.ndarray
    data_share: float


def sample_pixels(cube: Cube, count: int) -> Floats:
    """Up to `count` pixels that hold data, scaled, as (pixels, bands) at `cube.usable`."""
    return sample_with_share(cube, count)[0]


def sample_with_share(cube: Cube, count: int, patches: int = 16) -> tuple[Floats, float]:
    """`sample_pixels` from as many places as `patches`, and the share of the cube with data."""
    usable = cube.usable
    count = min(count, _MOST_VALUES // len(usable))
    found = survey(cube.source, cube.grid, usable, cube.nodata, count, patches)
    if not found.stored.size:
        return np.empty((0, len(usable)), np.float32), 0.0
    pixels, valid = to_pixels(cube, usable, found.stored[:, None])
    return pixels[valid], found.data_share * float(valid.mean())


def affordable_patches(source: Source, bands: int, most: int = 16) -> int:
    """How many places to sample. Each costs a whole tile, which can take a second to decode."""
    tile_values = math.prod(source.chunk) * bands
    if tile_values <= 3 * BLOCK_VALUES:
        return most
    return 4 if tile_values <= 10 * BLOCK_VALUES else 2


def survey(
    source: Source, grid: Grid, indexes: Integers, nodata: float | None, count: int, patches: int
) -> Survey:
    """Up to `count` pixels from `patches` places that hold data. Finds none only if none exist."""
    total = -(-grid.height // _PATCH[0]) * -(-grid.width // _PATCH[1])
    quota = -(-count // min(patches, total))
    rows = max(2, -(-2 * quota // min(_PATCH[1], grid.width)))
    with source.open() as read:
        found = _visit(read, _patches(grid), indexes, nodata, patches, rows, quota)
        if not found.stored.size and rows < min(_PATCH[0], grid.height):
            found = _visit(read, _patches(grid), indexes, nodata, patches, _PATCH[0], quota)
    return Survey(_thin(found.stored, count), found.fill, found.data_share)


def _visit(
    read: Read,
    places: Iterator[Window],
    indexes: Integers,
    nodata: float | None,
    patches: int,
    rows: int,
    quota: int,
) -> Survey:
    kept: list[np.ndarray] = []
    fill: list[np.ndarray] = []
    seen = with_data = visited = 0
    while len(kept) < patches and not (kept and visited >= 16 * patches):
        # Patches of one large tile are read together, so that it is decoded once.
        batch = sorted(
            islice(places, patches - len(kept)),
            key=lambda each: (each.row // 512, each.column // 512, each.row // 256, each.column),
        )
        if not batch:
            break
        for patch in batch:
            stored = _read_rows(read, patch, rows, indexes)
            flags = holds_data(stored, nodata)
            seen, with_data, visited = seen + len(flags), with_data + flags.sum(), visited + 1
            if flags.any():
                kept.append(stored[:, _thin(np.flatnonzero(flags), quota)])
            if len(fill) < patches:
                fill.append(stored[:, _thin(np.flatnonzero(~flags), 4)])
    return Survey(np.hstack(kept or [fill[0][:, :0]]), np.hstack(fill), float(with_data / seen))


def _patches(grid: Grid) -> Iterator[Window]:
    """Every patch once, in an order whose every beginning is spread over the grid."""
    down, across = -(-grid.height // _PATCH[0]), -(-grid.width // _PATCH[1])
    row_step, column_step = _coprime(down, _GOLDEN), _coprime(across, math.sqrt(2) - 1)
    for lap in range(across):
        for step in range(down):
            row = (down // 2 + step * row_step) % down * _PATCH[0]
            column = (across // 2 + (lap + step) * column_step) % across * _PATCH[1]
            height, width = min(_PATCH[0], grid.height - row), min(_PATCH[1], grid.width - column)
            yield Window(row, column, height, width)


def _coprime(count: int, share: float) -> int:
    """A step of about `share` of `count` that reaches every place before it repeats."""
    start = max(1, round(count * share))
    return next(step for step in range(start, 2 * count + 1) if math.gcd(step, count) == 1)


def _read_rows(read: Read, patch: Window, rows: int, indexes: Integers) -> np.ndarray:
    """(bands, pixels) of some evenly spaced rows of a patch."""
    if rows >= patch.height:
        return read(patch, indexes).reshape(len(indexes), -1)
    chosen = _thin(np.arange(patch.row, patch.row + patch.height), rows).tolist()
    lines = (read(patch._replace(row=row, height=1), indexes)[:, 0].copy() for row in chosen)
    return np.hstack(list(lines))


def _thin(values: np.ndarray, count: int) -> np.ndarray:
    """No more than `count` of the values along the last axis, evenly spaced."""
    size = values.shape[-1]
    return (
        values if size <= count else values[..., (2 * np.arange(count) + 1) * size // (2 * count)]
    )


def is_missing(stored: np.ndarray, nodata: float | None) -> Flags:
    """Which stored values are the nodata value or not a number."""
    missing = ~np.isfinite(stored)
    if nodata is not None:
        with np.errstate(over="ignore", invalid="ignore"):
            missing |= stored.astype(np.float32, copy=False) == np.float32(nodata)
    return missing


def holds_data(stored: np.ndarray, nodata: float | None) -> Flags:
    """Which of (bands, pixels) are not fill, which is never above 0, or one large value."""
    present = np.where(is_missing(stored, nodata), 0, stored)
    low, high = present.min(axis=0), present.max(axis=0)
    return (high > 0) & ((low < high) | ((high != 255) & (high < 9999)))
