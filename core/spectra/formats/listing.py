"""What spectrometers' text files share: lines of settings, then lines of numbers."""

import re
from pathlib import Path

import numpy as np

from ...arrays import Floats
from ...errors import LeafcubeError
from ..text import read_text

_MAX_BYTES = 16_000_000
_NUMBERS = re.compile(r"^[ \t]*[0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]+)?[ \t;]+[-+0-9.,]", re.MULTILINE)
_NOT_FINITE = re.compile(r"-?1[.]#[A-Z]+[0-9]*|-?∞|\ufffd")


def mentions(start: bytes, pattern: bytes) -> bool:
    """Whether a file's first bytes match, in any letter case and in UTF-16 too."""
    return bool(re.search(pattern, start.replace(b"\0", b""), re.IGNORECASE))


def read_listing(path: Path, marker: str) -> tuple[str, Floats]:
    """The text above the numbers, and the (lines, columns) of numbers that follow `marker`."""
    text = read_text(path, _MAX_BYTES)
    found = re.search(marker, text, re.IGNORECASE | re.MULTILINE)
    first = found and _NUMBERS.search(text, found.end())
    if not first:
        raise cut_short(path)
    top, body = text[: first.start()], text[first.start() :].partition(">>>")[0].rstrip("\0\x1a")
    body = body.replace(",", ".").replace(";", " ")
    if "#" in body or not body.isascii():
        body = _NOT_FINITE.sub("nan", body)
    lines = body.split("\n")
    try:
        return top, np.loadtxt(lines, comments=None, ndmin=2)
    except ValueError as error:
        width = len(lines[0].split())
        odd = (i for i, line in enumerate(lines) if line.strip() and not _fits(line, width))
        number = top.count("\n") + next(odd, 0) + 1
        raise LeafcubeError(
            f"{path}, line {number}: expected {width} numbers. Export the file again."
        ) from error


def setting(top: str, name: str) -> str:
    """The value on the line `name: value` or `name= value`, or ""."""
    found = re.search(rf"^[ \t]*{name}[ \t]*[:=](.*)", top, re.IGNORECASE | re.MULTILINE)
    return found[1].strip() if found else ""


def check_count(path: Path, numbers: Floats, stated: str) -> None:
    """Refuse a file with fewer lines of numbers than it says that it has."""
    if stated.isdecimal() and len(numbers) < int(stated[:9]):
        raise cut_short(path)


def cut_short(path: Path) -> LeafcubeError:
    return LeafcubeError(f"{path} is cut short: its spectrum is not all there. Copy it again.")


def _fits(line: str, width: int) -> bool:
    try:
        return len([float(word) for word in line.split()]) == width
    except ValueError:
        return False
