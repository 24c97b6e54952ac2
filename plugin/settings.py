"""What is remembered between runs, in QGIS's profile or the desktop program's own settings."""

import json
import os
import re
from itertools import count
from pathlib import Path
from typing import Any

from .qt import QtCore

RECENT_FILES = 8


def recall(key: str, default: Any = None) -> Any:
    """The value last remembered under `key`."""
    # As JSON, since QSettings gives back every type as text on some systems.
    stored = QtCore.QSettings().value(f"leafcube/{key}")
    return default if stored is None else json.loads(stored)


def remember(key: str, value: Any) -> None:
    QtCore.QSettings().setValue(f"leafcube/{key}", json.dumps(value))


def recent(role: str) -> list[str]:
    """The files last used as a `role`, such as "cube" or "model", newest first."""
    return recall(f"recent/{role}", [])


def note_recent(role: str, path: Path | str) -> None:
    others = [each for each in recent(role) if each != str(path)]
    remember(f"recent/{role}", [str(path), *others][:RECENT_FILES])


def results_folder() -> Path:
    """Where an output goes when the user names none. It is never a temporary folder."""
    places = QtCore.QStandardPaths
    documents = places.writableLocation(places.StandardLocation.DocumentsLocation)
    return Path(recall("results") or Path(documents) / "Leafcube")


def free_result(stem: str, suffix: str) -> Path:
    """A path in the results folder that is not taken. `stem` may be any text."""
    stem = re.sub(r"[^\w-]+", "_", stem).strip("_")[:100] or "result"
    return free_path(results_folder(), stem, suffix)


def free_path(folder: Path, stem: str, suffix: str) -> Path:
    """The first of field.tif, field_2.tif and so on that is not taken."""
    names = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    paths = (folder / (name + suffix) for name in names)
    # Path.exists raises for a folder that may not be read. The engine says that in words.
    return next(path for path in paths if not os.access(path, os.F_OK))
