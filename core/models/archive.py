"""The model file: a ZIP of `model.json` and the `.npy` arrays that it names. It holds no code."""

import io
import json
import math
import zipfile
import zlib
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.lib import format as npy

from ..codec import decode, encode
from ..errors import LeafcubeError
from ..outputs import whole_file
from ..version import VERSION

FORMAT_VERSION = 1
MAX_BYTES, MAX_JSON_BYTES, MAX_ARRAYS = 2_000_000_000, 50_000_000, 50_000
# Leafcube does not compress arrays, and no other program packs real ones as well as this.
_MOST_PACKING, _SMALL_BYTES = 200, 20_000_000
_INDEX = "model.json"

Content = TypeVar("Content")


def write_archive(path: Path, content: object) -> None:
    """Save a model, or a part of one. The same content gives the same bytes."""
    with whole_file(path) as draft, zipfile.ZipFile(draft, "w") as archive:

        def store(array: np.ndarray) -> str:
            name = f"arrays/{len(archive.filelist)}.npy"
            with archive.open(zipfile.ZipInfo(name), "w") as file:
                npy.write_array(file, np.ascontiguousarray(array), (1, 0), allow_pickle=False)
            return name

        index = {
            "format_version": FORMAT_VERSION,
            "written_by": f"Leafcube {VERSION}",
            "content": encode(content, store),
        }
        archive.writestr(zipfile.ZipInfo(_INDEX), json.dumps(index), zipfile.ZIP_DEFLATED)


def read_archive(path: Path, kind: type[Content]) -> Content:
    """What `write_archive` saved. Every part is checked before anything computes with it."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(archive, path.stat().st_size)
            index = json.loads(archive.read(_INDEX))
            _check_version(index, path)
            unread = set(archive.namelist())

            def load(name: Any) -> np.ndarray:
                unread.remove(name)  # An array that is named many times would be loaded as often.
                return _array(archive.read(name))

            return decode(kind, index["content"], load)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
        LookupError,
        TypeError,
        ArithmeticError,
    ) as error:
        raise LeafcubeError(
            f"{path} is damaged, or is not a Leafcube model ({str(error)[:150]}). "
            "Copy it again, or train it again."
        ) from error


def _check_size(archive: zipfile.ZipFile, packed: int) -> None:
    unpacked = sum(each.file_size for each in archive.filelist)
    if (
        unpacked > min(MAX_BYTES, max(_SMALL_BYTES, _MOST_PACKING * packed))
        or len(archive.filelist) > MAX_ARRAYS
        or archive.getinfo(_INDEX).file_size > MAX_JSON_BYTES
    ):
        raise ValueError(f"it would unpack to {unpacked / 1e6:,.0f} MB, which no such model does")


def _check_version(index: Any, path: Path) -> None:
    version = index["format_version"]
    if type(version) is not int or version < 1:
        raise ValueError("it has no format version")
    if version > FORMAT_VERSION:
        raise LeafcubeError(
            f"{path} is from a newer version of Leafcube (format {version}; this one reads up to "
            f"{FORMAT_VERSION}). Update Leafcube to open it."
        )


def _array(content: bytes) -> np.ndarray:
    """The array in a `.npy` file. Its header is not trusted to say how much memory to take."""
    file = io.BytesIO(content)
    npy.read_magic(file)
    shape, by_column, dtype = npy.read_array_header_1_0(file)
    if dtype.kind not in "fiub" or math.prod(shape) * dtype.itemsize != len(content) - file.tell():
        raise ValueError("an array does not hold what its header says")
    values = np.frombuffer(content, dtype, offset=file.tell())
    return values.reshape(shape, order="F" if by_column else "C").astype(dtype.newbyteorder("="))
