"""A satellite's slanted swath, stored one file a band, read as one cube.

The bands of a ZIP can only be inflated from start to end, and a job passes over them more than
once. So they are unpacked once, without the fill on either side, which is three quarters of them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

from ..arrays import Flags, Integers
from ..threads import in_threads
from .cube import Read
from .grid import Window
from .raw import RawSource
from .unpacked import Unpacked


class SwathSource:
    """`read_band(index)` gives (rows, columns). `detectors` list the bands that exist.

    Other bands are 0, and so is any pixel that one of the detectors did not see.
    """

    def __init__(
        self,
        path: Path,
        read_band: Callable[[int], np.ndarray],
        detectors: list[list[int]],
        shape: tuple[int, int, int],
        dtype: np.dtype,
    ) -> None:
        self.chunk = (1, shape[2])
        self._path, self._read_band, self._shape, self._dtype = path, read_band, shape, dtype
        self._detectors = [bands for bands in detectors if bands]
        self._present = [index for bands in detectors for index in bands]
        self._places = np.full(shape[0], -1)
        self._places[self._present] = np.arange(len(self._present))
        self._unpacked = Unpacked(path, self._unpack)

    def _footprint(self) -> Flags:
        """Where every detector has a signal in one of three bands: one may have dead columns."""
        seen = np.ones(self._shape[1:], bool)
        for bands in self._detectors:
            some = {bands[int(len(bands) * share)] for share in (0.05, 0.2, 0.5)}
            seen &= np.any([band != 0 for band in in_threads(self._read_band, some)], axis=0)
        return seen

    def _unpack(self) -> Iterator[bytes]:
        seen, (_, height, width) = self._footprint(), self._shape
        first, last = seen.argmax(axis=1), width - seen[:, ::-1].argmax(axis=1)
        self._width = int(np.max((last - first)[seen.any(axis=1)], initial=1))
        self._lefts = np.minimum(first, width - self._width)
        kept = (np.arange(height) * width + self._lefts)[:, None] + np.arange(self._width)
        inside = seen.ravel()[kept]

        def cut(index: int) -> bytes:
            return (self._read_band(index).ravel().take(kept) * inside).tobytes()

        yield from in_threads(cut, self._present)

    @contextmanager
    def open(self) -> Iterator[Read]:
        with self._unpacked.open():
            shape = (len(self._present), self._shape[1], self._width)
        with RawSource(self._path, self._unpacked.open, shape, self._dtype, "bsq").open() as read:
            yield partial(self._read, read)

    def _read(self, read: Read, window: Window, indexes: Integers) -> np.ndarray:
        values = np.zeros((len(indexes), window.height, window.width), self._dtype)
        places = self._places[indexes]
        exists = slice(None) if places.min() >= 0 else places >= 0
        lefts = self._lefts[window.row : window.row + window.height] - window.column
        if places.max() < 0 or lefts.min() >= window.width or lefts.max() + self._width <= 0:
            return values
        swath = read(Window(window.row, 0, window.height, self._width), places[exists])
        for row, left in enumerate(lefts.tolist()):
            start, end = max(left, 0), min(left + self._width, window.width)
            if start < end:
                values[exists, row, start:end] = swath[:, row, start - left : end - left]
        return values
