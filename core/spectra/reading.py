"""Spectra from any mix of files and folders."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import numpy as np

from ..errors import LeafcubeError
from .cells import listing
from .conversion import with_notes
from .envi_header import find_header
from .formats import asd, ecostress, envi_library, ocean_optics, sed, sig, table
from .merging import merge
from .samples import MAX_SAMPLES, Samples, take
from .text import read_bytes

# Each has `recognises(path, first bytes)` and `read(path)`. What none recognises is a table.
FORMATS = (asd, sig, sed, ocean_optics, ecostress, envi_library)

_START_BYTES = 8192
_MAX_FOLDER_DEPTH = 8
_WHAT_IS_READ = (
    "Spectra are read from tables, ASD, .sed, .sig, ENVI libraries, ECOSTRESS and Ocean Optics "
    "files. Cubes are named one by one."
)


def read_spectra(paths: Sequence[Path]) -> Samples:
    """The spectra in files, and in folders and their subfolders, on common bands.

    A named file must hold spectra. In a folder, the files that do not are skipped and noted.
    """
    if not paths:
        raise LeafcubeError("No spectra were given. Name a table, spectrometer files or a folder.")
    parts: list[Samples] = []
    notes: list[str] = []
    seen: set[Path] = set()
    for path in paths:
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            parts += _read_folder(path, seen, notes)
        elif _real(path) not in seen:
            parts.append((_reader(path) or _read_unknown)(path))
            seen.update(map(_real, parts[-1].files))
    if sum(map(len, parts)) > MAX_SAMPLES:
        raise LeafcubeError(f"There are more than {MAX_SAMPLES:,} spectra. Give fewer files.")
    for fault in _cut_short(parts).values():
        raise LeafcubeError(fault)
    return with_notes(merge(_told_apart(parts)), *notes)


def is_spectra_file(path: Path) -> bool:
    """Whether the file is of a kind that `read_spectra` is for, which a cube's files are not."""
    try:
        reader = _reader(path)
    except LeafcubeError:
        return False
    if reader is not table.read:
        return reader is not None
    start = read_bytes(path, _START_BYTES, only_start=True)
    if path.suffix.lower() == ".dat":
        return b"\0" not in start and find_header(path) is None
    return not start.lstrip().startswith(b"GROUP")  # a Hyperion download's MTL file


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _reader(path: Path) -> Callable[[Path], Samples] | None:
    start = read_bytes(path, _START_BYTES, only_start=True)
    for each in FORMATS:
        if each.recognises(path, start):
            return each.read
    if path.suffix.lower() == ".asd":
        raise LeafcubeError(f"{path} is empty, or is not an ASD file. Copy it again.")
    return table.read if path.suffix.lower() in table.SUFFIXES else None


def _read_unknown(path: Path) -> Samples:
    """A file of no known kind may still be a table."""
    try:
        return table.read(path)
    except LeafcubeError as error:
        if b"\0\0" in read_bytes(path, _START_BYTES, only_start=True):
            raise LeafcubeError(f"{path} holds no spectra. {_WHAT_IS_READ}") from error
        raise


def _read_folder(folder: Path, seen: set[Path], notes: list[str]) -> list[Samples]:
    parts, strays, faults = [], [], {}
    files = list(_files_in(folder))
    known = len(seen)
    for path in files:
        try:
            if _real(path) in seen:
                continue
            if (reader := _reader(path)) is None or _is_other_quantity(path):
                strays.append(path)
                continue
            part = reader(path)
        except table.NoSpectraError:
            strays.append(path)
        except LeafcubeError as error:
            faults[path] = str(error)
        else:
            seen.update(map(_real, part.files))
            if path.parent != folder:
                name = path.parent.relative_to(folder).as_posix()
                part = replace(part, columns={"folder": (name,) * len(part), **part.columns})
            parts.append(part)
    if not parts and not (known and any(_real(path) in seen for path in files)):
        raise LeafcubeError(
            next(iter(faults.values()), None) or f"{folder} holds no spectra. {_WHAT_IS_READ}"
        )
    short = _cut_short(parts)
    faults |= {part.files[0]: fault for part, fault in short.items()}
    parts = [part for part in parts if part not in short]
    if names := [path.name for path in strays if _real(path) not in seen]:
        notes.append(f"Skipped files in {folder} that hold no reflectance: {listing(names)}.")
    notes += [f"Skipped a file: {fault}" for fault in list(faults.values())[:5]]
    if names := [path.name for path in faults][5:]:
        notes.append(f"Skipped more files that could not be read: {listing(names)}.")
    return _without_copies(parts, notes)


def _is_other_quantity(path: Path) -> bool:
    """Whether it is a table such as leaves_transmittance.csv, which would pass for reflectance."""
    name = path.name.lower()
    is_named = re.search("transmi(tt|ss)|absor[bp]", name) and "refl" not in name
    return bool(is_named) and path.suffix.lower() in table.SUFFIXES


def _files_in(folder: Path) -> Iterator[Path]:
    """The files that are not hidden, a folder at a time, with leaf2 before leaf10."""
    count = 0
    for parent, folders, names in os.walk(folder):
        deep = len(Path(parent).parts) - len(folder.parts) >= _MAX_FOLDER_DEPTH
        folders[:] = [] if deep else _visible(folders)
        count += len(names) + 1
        if count > MAX_SAMPLES:
            raise LeafcubeError(f"{folder} holds over {MAX_SAMPLES:,} files. Give a subfolder.")
        yield from (Path(parent, name) for name in _visible(names))


def _visible(names: list[str]) -> list[str]:
    shown = (name for name in names if not name.startswith((".", "~$", "__MACOSX")))
    return sorted(shown, key=lambda name: re.sub("[0-9]+", lambda n: n[0].zfill(20), name.lower()))


def _cut_short(parts: list[Samples]) -> dict[Samples, str]:
    """Single spectra that stop partway along the bands that most others have, with a message each.

    Many text formats do not state their length, and one such file would shorten all the spectra.
    """
    counts = Counter(part.bands.centres_nm.tobytes() for part in parts)
    usual = max(parts, key=lambda part: counts[part.bands.centres_nm.tobytes()], default=None)
    if usual is None or counts[whole := usual.bands.centres_nm.tobytes()] < 2:
        return {}
    return {
        part: f"{part.files[0]} looks cut short: it covers {part.bands}, and most files "
        f"{usual.bands}. Copy it again, or leave it out."
        for part in parts
        if len(part) == 1 == counts[own := part.bands.centres_nm.tobytes()]
        and whole.startswith(own)
    }


def _without_copies(parts: list[Samples], notes: list[str]) -> list[Samples]:
    """Leave out spectra that an earlier file holds too, as exports beside their originals do."""
    earlier: dict[str, list[np.ndarray]] = {}
    kept, copies = [], []
    # The instrument's own file is the original: it has one spectrum, and no table's suffix.
    ranked = sorted(parts, key=lambda part: part.files[0].suffix.lower() in table.SUFFIXES)
    fresh = {}
    for part in ranked:
        pairs = list(zip(part.ids, part.reflectance, strict=True))
        fresh[part] = np.array(
            [
                not any(_same(row, other) for other in earlier.get(name, [])[:20])
                for name, row in pairs
            ]
        )
        for name, row in pairs:
            earlier.setdefault(name, []).append(row)
    for part in parts:
        if not fresh[part].all():
            copies.append(part.files[0].name)
        if fresh[part].any():
            kept.append(part if fresh[part].all() else take(part, fresh[part]))
    if copies:
        notes.append(f"Skipped spectra that other files hold too, in {listing(copies)}.")
    return kept


def _same(one: np.ndarray, other: np.ndarray) -> bool:
    return one.shape == other.shape and np.allclose(one, other, 1e-4, 1e-4, equal_nan=True)


def _told_apart(parts: list[Samples]) -> list[Samples]:
    """Put the folder before the ids of files that have the same name in different folders."""
    folders = Counter(name for name, _ in {(part.ids, part.files[0].parent) for part in parts})
    clashing = [part for part in parts if len(part) == 1 and folders[part.ids] > 1]
    parents = [part.files[0].absolute().parts[:-1] for part in clashing]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*parents, strict=False))))
    renamed = {
        part: replace(part, ids=("/".join([*parent[shared:], part.ids[0]]),))
        for part, parent in zip(clashing, parents, strict=True)
    }
    return [renamed.get(part, part) for part in parts]
