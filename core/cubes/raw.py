"""Pixels that lie in a file as a plain array, read straight into a reused buffer.

The file is not memory-mapped: mapped pages count as the process's memory, and touching one that
another program has cut off ends the process.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from ..arrays import Integers
from .blocks import BLOCK_VALUES
from .cube import Read
from .grid import Window
from .stored import unreadable

# For each interleave, which of (bands, rows, columns) changes slowest, next and fastest.
AXES = {"bsq": (0, 1, 2), "bil": (1, 0, 2), "bip": (1, 2, 0)}

# One more call to the system takes about as long as reading this many more bytes.
_CALL_BYTES = 16_000


class Bytes:
    """An unbuffered file that any thread may read at any place."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._lock = file, threading.Lock()

    def fill(self, buffer: memoryview, place: int) -> None:
        """Fill the buffer with the bytes from `place` on."""
        while buffer:
            if hasattr(os, "preadv"):
                count = os.preadv(self._file.fileno(), (buffer,), place)
            else:
                with self._lock:
                    self._file.seek(place)
                    count = self._file.readinto(buffer)  # type: ignore[attr-defined]
            if not count:
                raise OSError("it became shorter while it was being read")
            buffer, place = buffer[count:], place + count


@contextmanager
def open_bytes(path: Path) -> Iterator[Bytes]:
    """A file's bytes, for one reader."""
    try:
        file = path.open("rb", buffering=0)
    except OSError as error:
        raise unreadable(path, error) from error
    with file:
        yield Bytes(file)


@dataclass(frozen=True)
class RawSource:
    """An array of `shape` (bands, rows, columns) that starts at byte `start` of `opener()`."""

    path: Path
    opener: Callable[[], AbstractContextManager[Bytes]]
    shape: tuple[int, int, int]
    dtype: np.dtype
    interleave: str
    start: int = 0

    @property
    def chunk(self) -> tuple[int, int]:
        count, _, width = self.shape
        pieces = -(-count * width // (3 * BLOCK_VALUES))
        return 1, -(-width // pieces)

    @contextmanager
    def open(self) -> Iterator[Read]:
        with self.opener() as file:
            yield partial(self.read, file, [np.empty(0, np.uint8)])

    def read(
        self, file: Bytes, buffer: list[np.ndarray], window: Window, indexes: Integers
    ) -> np.ndarray:
        """A `Read` of `file` into the one array in `buffer`, which is replaced if too small."""
        axes = AXES[self.interleave]
        wanted = (
            np.asarray(indexes, np.int64),
            np.arange(window.row, window.row + window.height, dtype=np.int64),
            np.arange(window.column, window.column + window.width, dtype=np.int64),
        )
        outer, middle, inner = (wanted[axis] for axis in axes)
        _, middle_size, inner_size = (self.shape[axis] for axis in axes)
        size = self.dtype.itemsize
        lines, first, length = _plan(middle, inner, inner_size, size)

        starts = ((outer[:, None] * middle_size + lines) * inner_size + first).ravel()
        edges = _run_edges(starts, length)
        total = len(starts) * length * size
        if len(buffer[0]) < total:
            buffer[0] = np.empty(total, np.uint8)
        memory, cuts = buffer[0].data, (edges * (length * size)).tolist()
        try:
            for i, place in enumerate((self.start + starts[edges[:-1]] * size).tolist()):
                file.fill(memory[cuts[i] : cuts[i + 1]], place)
        except OSError as error:
            raise unreadable(self.path, error) from error

        block = buffer[0][:total].view(self.dtype).reshape(len(outer), len(lines), length)
        block = pick(block, inner - first, 2)
        if lines is not middle:
            block = pick(block, middle - lines[0], 1)
        native = block.astype(self.dtype.newbyteorder("="), copy=False)
        return native.transpose(np.argsort(axes))


def _plan(
    middle: Integers, inner: Integers, inner_size: int, itemsize: int
) -> tuple[Integers, int, int]:
    """The cheapest (lines, first value, values) to read: it may pay to read more in fewer calls."""
    first, length = int(inner.min()), int(np.ptp(inner)) + 1
    span = np.arange(middle.min(), middle.max() + 1)
    line_bytes = inner_size * itemsize
    parts = len(middle) * (_CALL_BYTES + length * itemsize)
    runs = (len(_run_edges(middle, 1)) - 1) * _CALL_BYTES + len(middle) * line_bytes
    # The lines wanted must then be copied out of the span.
    whole = _CALL_BYTES + len(span) * line_bytes + len(middle) * length * itemsize
    if parts < min(runs, whole):
        return middle, first, length
    return middle if runs <= whole else span, 0, inner_size


def _run_edges(values: Integers, step: int) -> Integers:
    """Where each stretch that rises by `step` starts, and the end of the last."""
    return np.concatenate([[0], np.flatnonzero(np.diff(values) != step) + 1, [len(values)]])


def pick(block: np.ndarray, indexes: Integers, axis: int) -> np.ndarray:
    """The block at `indexes` along an axis: a view where they are consecutive."""
    edges = _run_edges(indexes, 1)
    if len(edges) > 2 + len(indexes) // 12:
        return block[(slice(None),) * axis + (indexes,)]
    runs = [
        block[(slice(None),) * axis + (slice(indexes[edges[i]], indexes[edges[i + 1] - 1] + 1),)]
        for i in range(len(edges) - 1)
    ]
    return runs[0] if len(runs) == 1 else np.concatenate(runs, axis)
