"""Pixels that are stored in tiles or strips, which must be decoded whole."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

import numpy as np

from ..arrays import Integers
from .blocks import BLOCK_VALUES
from .cube import Read
from .grid import Grid, Window

# The most of one decoded tile that is kept at a time: beside the decoder's own copy of it, and
# where bands are stored apart, so that the decoder keeps none and each slab decodes it again.
_SLAB_BYTES = 36_000_000
BANDWISE_SLAB_BYTES = 150_000_000


class TiledSource:
    """A source over `opener()`, a reader that decodes every `chunk` that a window touches.

    Each thread reads small tiles for itself. A tile of many bands can hold hundreds of megabytes,
    so all threads then share one reader, and take their windows from the tile that it last read.
    """

    def __init__(
        self,
        opener: Callable[[], AbstractContextManager[Read]],
        grid: Grid,
        chunk: tuple[int, int],
        count: int,
        itemsize: int,
        bandwise: bool = False,
    ) -> None:
        self.chunk = (min(chunk[0], grid.height), min(chunk[1], grid.width))
        self._slab_bytes = BANDWISE_SLAB_BYTES if bandwise else _SLAB_BYTES
        self._opener, self._grid, self._itemsize = opener, grid, itemsize
        self._shared = chunk[0] * chunk[1] * count > 3 * BLOCK_VALUES
        self._lock, self._stack, self._users = threading.Lock(), ExitStack(), 0
        self._slab: tuple[Window, bytes, np.ndarray] | None = None

    def open(self) -> AbstractContextManager[Read]:
        return self._share() if self._shared else self._opener()

    @contextmanager
    def _share(self) -> Iterator[Read]:
        with self._lock:
            if not self._users:
                self._decode = self._stack.enter_context(self._opener())
            self._users += 1
        try:
            yield self._read
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._slab = None
                    self._stack.close()

    def _read(self, window: Window, indexes: Integers) -> np.ndarray:
        with self._lock:
            if not (self._slab and self._slab[1] == indexes.tobytes() and self._holds(window)):
                self._slab = None
                area = self._slab_around(window, len(indexes))
                self._slab = (area, indexes.tobytes(), self._decode(area, indexes))
            area, _, values = self._slab
            row, column = window.row - area.row, window.column - area.column
            # A copy, so that no thread keeps an earlier slab alive.
            return values[:, row : row + window.height, column : column + window.width].copy("K")

    def _holds(self, window: Window) -> bool:
        area = self._slab[0] if self._slab else Window(0, 0, 0, 0)
        return (
            0 <= window.row - area.row <= area.height - window.height
            and 0 <= window.column - area.column <= area.width - window.width
        )

    def _slab_around(self, window: Window, count: int) -> Window:
        """The window, and as much of the rest of its tile as may be kept."""
        rows, columns = self.chunk
        left = window.column - window.column % columns
        width = max(min(columns, self._grid.width - left), window.column + window.width - left)
        top = window.row - window.row % rows
        bottom = min(top + rows, self._grid.height)
        most = max(1, self._slab_bytes // (count * width * self._itemsize))
        most -= most % 32 * (most > 32)  # so that no sampled patch lies in two slabs
        top += (window.row - top) // most * most
        bottom = max(min(bottom, top + most), window.row + window.height)
        return Window(top, left, bottom - top, width)
