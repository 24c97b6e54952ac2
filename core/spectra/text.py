"""Files to bytes, and bytes to text."""

import locale
from pathlib import Path

from ..errors import LeafcubeError

# What Windows programs write, here and abroad. Among all code pages, a guess is often exotic.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "cp1251"]


def read_bytes(path: Path, max_bytes: int, only_start: bool = False) -> bytes:
    """A file's content. A larger file is refused unread, unless only its start is wanted."""
    try:
        if not path.is_file():
            what = "is not a file" if path.exists() else "does not exist"
            raise LeafcubeError(f"{path} {what}. Check the path.")
        size = path.stat().st_size
        if size > max_bytes and not only_start:
            raise LeafcubeError(
                f"{path} holds {size / 1e6:,.0f} MB, and the limit for this kind of file is "
                f"{max_bytes / 1e6:,.0f} MB. Check that it is the right file, or split it."
            )
        with path.open("rb") as file:
            return file.read(min(size, max_bytes))
    except OSError as error:
        raise LeafcubeError(
            f"Could not read {path}: {error.strerror or error}. Check that you may read it and "
            "that no other program has it open."
        ) from error


def read_text(path: Path, max_bytes: int) -> str:
    """A text file's content, with no byte-order mark and with "\\n" at the end of its lines."""
    from charset_normalizer import from_bytes

    encodings = [*_ENCODINGS, locale.getencoding()]
    matches = from_bytes(read_bytes(path, max_bytes), cp_isolation=encodings, threshold=100)
    # Bytes are not valid UTF-8 by chance, however odd their text looks to the library.
    match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
    if match is None:
        raise LeafcubeError(f"{path} is not a text file. Save it as UTF-8 text or CSV.")
    return str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
