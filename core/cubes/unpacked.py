"""Pixels that can only be decoded from start to end are unpacked once, to a temporary file."""

import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from ..errors import LeafcubeError
from .raw import Bytes


class Unpacked:
    """The bytes that `decode()` yields, made when they are first read.

    The file has no name, so it goes when this object or the process does, however that ends.
    """

    def __init__(self, path: Path, decode: Callable[[], Iterable[bytes]]) -> None:
        self._path, self._decode = path, decode
        self._bytes: Bytes | None = None
        self._lock = threading.Lock()

    @contextmanager
    def open(self) -> Iterator[Bytes]:
        with self._lock:
            if self._bytes is None:
                self._bytes = Bytes(self._unpack())
        yield self._bytes

    def _unpack(self) -> IO[bytes]:
        try:
            file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
            weakref.finalize(self, file.close)
            for piece in self._decode():
                rest = memoryview(piece)
                while rest:
                    rest = rest[file.write(rest) :]
        except OSError as error:
            raise LeafcubeError(
                f"Could not unpack {self._path} to the temporary folder: "
                f"{error.strerror or error}. Make room there, or set TMPDIR to a folder with more."
            ) from error
        return file
