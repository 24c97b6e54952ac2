"""Adapted models, kept so that a sensor's second cube maps at once."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..codec import encode
from ..errors import LeafcubeError
from ..folders import cache_folder
from ..version import VERSION
from .archive import read_archive, write_archive
from .model import Fitted

_MOST_KEPT = 200


def fingerprint(*values: object) -> str:
    """A short text that changes when any of the values does."""

    def digest(array: np.ndarray) -> str:
        return hashlib.sha256(np.ascontiguousarray(array).data).hexdigest()

    return hashlib.sha256(json.dumps(encode(values, digest)).encode()).hexdigest()[:32]


def recall(key: str) -> Fitted | None:
    """What was kept under `key`. A damaged entry counts as none."""
    with suppress(LeafcubeError, OSError):
        return read_archive(_path(key), Fitted)
    return None


def keep(key: str, fitted: Fitted) -> None:
    """Keep it if the cache can be written, and drop the oldest entries. Runs may share it."""
    with suppress(LeafcubeError, OSError):
        write_archive(_path(key), fitted)
        entries = sorted(_path(key).parent.glob("*.zip"), key=lambda each: each.stat().st_mtime)
        for entry in entries[:-_MOST_KEPT]:
            entry.unlink()


def _path(key: str) -> Path:
    return cache_folder() / "adapted" / f"{VERSION}-{key}.zip"
