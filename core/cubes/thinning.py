"""Every nth pixel of part of a cube, as a small cube of its own, for screens."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Integers
from ..errors import LeafcubeError
from .cube import Cube, Read, Source
from .grid import Grid, Window


def thinned(cube: Cube, window: Window | None, size: int) -> Cube:
    """The part of `window` that is on the cube, with at most `size` pixels along a side."""
    grid = cube.grid
    row, column, height, width = window or (0, 0, grid.height, grid.width)
    bottom, right = min(row + height, grid.height), min(column + width, grid.width)
    row, column = max(row, 0), max(column, 0)
    if bottom <= row or right <= column:
        raise LeafcubeError(f"The view lies outside {cube.path.name}. Move to the cube.", "window")
    step = -(-max(bottom - row, right - column) // max(size, 1))
    a, b, c, d, e, f = grid.as_drawn
    corner = (a * column + b * row + c, d * column + e * row + f)
    transform = (a * step, b * step, corner[0], d * step, e * step, corner[1])
    small = Grid(-(-(right - column) // step), -(-(bottom - row) // step), transform, grid.crs)
    return replace(cube, grid=small, source=_Thinned(cube.source, row, column, step))


@dataclass(frozen=True)
class _Thinned:
    source: Source
    row: int
    column: int
    step: int

    @property
    def chunk(self) -> tuple[int, int]:
        rows, columns = self.source.chunk
        return -(-rows // self.step), -(-columns // self.step)

    @contextmanager
    def open(self) -> Iterator[Read]:
        with self.source.open() as read:

            def read_thinned(window: Window, indexes: Integers) -> np.ndarray:
                left, width = (
                    self.column + window.column * self.step,
                    (window.width - 1) * self.step + 1,
                )
                rows = self.row + self.step * np.arange(window.row, window.row + window.height)
                lines = (read(Window(row, left, 1, width), indexes) for row in rows.tolist())
                return np.concatenate([line[:, :, :: self.step].copy() for line in lines], axis=1)

            yield read_thinned
