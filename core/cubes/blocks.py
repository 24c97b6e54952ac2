"""The block loop: a cube streamed through all cores, in bounded memory."""

import threading
from collections.abc import Callable, Generator, Iterable
from contextlib import ExitStack, closing
from typing import TypeVar

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..threads import in_threads
from .cube import Cube
from .grid import Window

Outcome = TypeVar("Outcome")

# Stored values in a block. More than this falls out of the processor's cache between the read
# and the arithmetic.
BLOCK_VALUES = 2_200_000


def plan_windows(cube: Cube, area: Window | None = None) -> list[Window]:
    """Windows of whole chunks that cover the cube, or `area` of it, row by row."""
    area = area or Window(0, 0, cube.grid.height, cube.grid.width)
    chunk_rows, chunk_columns = cube.source.chunk
    pixels = max(1, BLOCK_VALUES // len(cube.bands))
    width = chunk_columns * max(1, pixels // (chunk_rows * chunk_columns))
    height = chunk_rows * max(1, pixels // (chunk_rows * min(width, cube.grid.width)))
    # A large chunk is cut into strips, which follow each other so that it is decoded once.
    strip = max(1, pixels // width) if chunk_rows * chunk_columns > 3 * pixels else height
    return [
        Window(row, column, rows, columns)
        for top, tall in _spans(area.row, area.height, height)
        for column, columns in _spans(area.column, area.width, width)
        for row, rows in _spans(top, tall, strip)
    ]


def _spans(start: int, length: int, step: int) -> list[tuple[int, int]]:
    """(start, length) of the pieces of a span, cut at the multiples of `step`."""
    cuts = [start, *range((start // step + 1) * step, start + length, step), start + length]
    return [(cuts[i], cuts[i + 1] - cuts[i]) for i in range(len(cuts) - 1)]


def stream(
    cube: Cube,
    indexes: Integers,
    work: Callable[[Window, np.ndarray], Outcome],
    windows: Iterable[Window],
) -> Generator[Outcome, None, None]:
    """Yield `work(window, stored)` for each window, in order, computed on all cores.

    `stored` is (bands, rows, columns) of the bands at `indexes`, and lasts only for the call.
    """
    local, lock = threading.local(), threading.Lock()

    def read_and_work(window: Window) -> Outcome:
        if not hasattr(local, "read"):
            with lock:
                local.read = readers.enter_context(cube.source.open())
        return work(window, local.read(window, indexes))

    with ExitStack() as readers, closing(in_threads(read_and_work, windows)) as outcomes:
        yield from outcomes


@np.errstate(all="ignore")
def to_pixels(cube: Cube, indexes: Integers, stored: np.ndarray) -> tuple[Floats, Flags]:
    """Scaled float32 (pixels, bands) in Fortran order, and which of the pixels hold data.

    A pixel has no data where any band is the nodata value or is not a number, and where all its
    bands are the same value of 0 or less: that is fill, which files often do not declare.
    """
    values = stored.astype(np.float32, order="C").reshape(len(indexes), -1)
    valid = _with_data(stored, cube.nodata)
    # Dividing by 10000 gives the very float that a table's 0.1234 does. Multiplying by 0.0001
    # often gives the next one, which a tree may then put on the other side of a split.
    scale, offset = (1 / cube.gain[indexes]).astype(np.float32), cube.offset[indexes]
    if np.any(scale != 1):
        values /= scale[0] if np.all(scale == scale[0]) else scale[:, None]
    if offset.any():
        values += offset.astype(np.float32)[:, None]
    return values.T, valid


@np.errstate(all="ignore")
def weighted_sums(cube: Cube, indexes: Integers, stored: np.ndarray, weights: Floats) -> Floats:
    """`to_pixels` times one weight a band, flat, with NaN for no data.

    The scale is folded into the weights, so the block is read once, as it lies.
    """
    folded = (weights * cube.gain[indexes]).astype(np.float32)
    sums = np.einsum("b,brc->rc", folded, stored, dtype=np.float32, casting="unsafe").ravel()
    sums += np.float32(weights @ cube.offset[indexes])
    sums[~_with_data(stored, cube.nodata)] = np.nan
    return sums


def _with_data(stored: np.ndarray, nodata: float | None) -> Flags:
    marker = np.float32(np.nan if nodata is None else nodata)
    if stored.dtype.kind != "f" and not marker > 0 and stored.min() > 0:
        return np.ones(stored[0].size, bool)
    low, high = (each(axis=0).astype(np.float32) for each in (stored.min, stored.max))
    valid = np.isfinite(low) & np.isfinite(high) & ((low < high) | (high > 0)) & (low != marker)
    if (doubtful := valid & (low < marker) & (marker <= high)).any():
        valid[doubtful] = (stored[:, doubtful].astype(np.float32) != marker).all(axis=0)
    return valid.ravel()
