"""Outputs appear whole or not at all, never over an input, and over a file only on request."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp

from .errors import LeafcubeError

_DRAFT = ".leafcube-draft-"

while_replacing: Callable[[list[Path]], AbstractContextManager] = nullcontext
"""Surrounds the moment when drafts take these names. The worker has QGIS close them meanwhile."""


def check_output(
    path: Path, inputs: Iterable[Path | None], overwrite: bool, field: str = "output"
) -> None:
    """Refuse an output that may not or cannot be written. Jobs call it before their work."""
    if path.is_dir():
        raise LeafcubeError(f"{path} is a folder. Give the name of a file to write.", field)
    if path.exists():
        if any(each and each.exists() and path.samefile(each) for each in inputs):
            raise LeafcubeError(f"{path} is an input of this job. Choose another output.", field)
        if not overwrite:
            raise LeafcubeError(
                f"{path} already exists. Choose another name, or replace it with --overwrite.",
                field,
            )
    folder = next(each for each in path.absolute().parents if each.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise LeafcubeError(f"Cannot write in {folder}. Choose another folder.", field)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a path of the same name in a hidden folder; on success, move what is there to `path`.

    Files written beside it, such as an ENVI header, move too, and `path` itself moves last.
    """
    folder = None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _remove_old_drafts(path.parent)
        folder = Path(mkdtemp(prefix=_draft_prefix(os.getpid()), dir=path.parent))
        yield folder / path.name
        drafts = sorted(folder.iterdir(), key=lambda each: each.name == path.name)
        with while_replacing([path.parent / draft.name for draft in drafts]):
            for draft in drafts:
                draft.replace(path.parent / draft.name)
            for stale in _sidecars(path):
                if stale.name not in {draft.name for draft in drafts}:
                    stale.unlink(missing_ok=True)
    except OSError as error:
        raise LeafcubeError(
            f"Could not write {path}: {error.strerror or error}. Check that the disk has room and "
            "that no other program has the file open. Any earlier file of that name is unchanged.",
            "output",
        ) from error
    finally:
        if folder is not None:
            rmtree(folder, ignore_errors=True)


def remove_drafts(folder: Path, process_id: int) -> None:
    """Remove the unfinished outputs that a killed process left in `folder`."""
    for draft in folder.glob(_draft_prefix(process_id) + "*"):
        rmtree(draft, ignore_errors=True)


def _sidecars(path: Path) -> list[Path]:
    """What GDAL and SQLite keep beside a file, and would take for those of a new one."""
    indexes = (".qix", ".sbn", ".sbx") if path.suffix.lower() == ".shp" else ()
    beside = [path.with_name(path.name + each) for each in (".aux.xml", ".ovr", "-wal", "-shm")]
    return [*beside, *map(path.with_suffix, indexes)]


def _remove_old_drafts(folder: Path) -> None:
    """A draft that nothing has written to for a day belongs to no living process."""
    for draft in folder.glob(_DRAFT + "*"):
        with suppress(OSError):
            newest = max(each.stat().st_mtime for each in (draft, *draft.iterdir()))
            if newest < time.time() - 86_400:
                rmtree(draft)


def _draft_prefix(process_id: int) -> str:
    return f"{_DRAFT}{process_id}-"
