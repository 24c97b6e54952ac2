"""ENVI headers, for cubes and for spectral libraries."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..errors import LeafcubeError
from .text import read_text

MAX_HEADER_BYTES = 16_000_000

# ENVI's codes for the real number types; 6 and 9 are complex.
DATA_TYPES = {
    1: "u1",
    2: "i2",
    3: "i4",
    4: "f4",
    5: "f8",
    12: "u2",
    13: "u4",
    14: "i8",
    15: "u8",
}


@dataclass(frozen=True)
class Header:
    """A header's values as text without their braces, under lower-case, single-spaced keys."""

    path: Path
    fields: dict[str, str]

    def text(self, key: str) -> str:
        """The value, or "" where there is none."""
        return self.fields.get(key, "")

    def items(self, key: str) -> list[str]:
        """The members of a list, without the empty one after a trailing comma."""
        value = self.text(key).rstrip(", \t\n")
        return [item.strip() for item in value.split(",")] if value else []

    def numbers(self, key: str) -> Floats | None:
        """A list of numbers, or one number as a list. None where the key is absent or empty."""
        words = self.text(key).replace(",", " ").split()
        try:
            return np.array([float(word) for word in words]) if words else None
        except ValueError as error:
            raise self.fault(key, "must hold only numbers") from error

    def number(self, key: str) -> float | None:
        """One number, which may be repeated for each band. None where there is none."""
        values = self.numbers(key)
        if values is None:
            return None
        if len(np.unique(values)) > 1:
            raise self.fault(key, "must be one number")
        return float(values[0])

    def integer(self, key: str, default: int | None = None, least: int = 0) -> int:
        """A whole number of at least `least`. Without a `default`, the key must be there."""
        value = self.number(key)
        if value is None:
            if default is None:
                raise self.fault(key, "is missing")
            return default
        if not (value.is_integer() and least <= value < 2**53):
            raise self.fault(key, f"must be a whole number of {least} or more")
        return int(value)

    @property
    def dtype(self) -> np.dtype:
        """The stored number type with its byte order: little-endian where none is given."""
        code, order = self.integer("data type"), self.integer("byte order", 0)
        if code not in DATA_TYPES:
            raise self.fault("data type", f"must be a real type ({str(list(DATA_TYPES))[1:-1]})")
        if order > 1:
            raise self.fault("byte order", "must be 0 or 1")
        return np.dtype("<>"[order] + DATA_TYPES[code])

    def fault(self, key: str, problem: str) -> LeafcubeError:
        """The error for a key whose value cannot be used."""
        value = " ".join(self.text(key)[:200].split())
        found = f", but is {value[:40] + '…' * (len(value) > 40)!r}" if value else ""
        return LeafcubeError(
            f'In {self.path}, "{key}" {problem}{found}. '
            "Correct the header in a text editor, or export the file again."
        )


def read_header(path: Path) -> Header:
    """Parse a header. Of a repeated key, the last value counts."""
    lines = [line.strip() for line in re.split(r"\r\n?|\n", read_text(path, MAX_HEADER_BYTES))]
    lines = [line for line in lines if line and not line.startswith(";")]
    if not (lines and lines[0].upper().startswith("ENVI")):
        raise LeafcubeError(
            f'{path} is not an ENVI header: it does not start with "ENVI". '
            "Give the header that was saved with the data."
        )
    fields = {}
    lines.reverse()
    while lines:
        name, equals, value = lines.pop().partition("=")
        if not equals:
            continue
        key, parts = " ".join(name.lower().split()), [value.strip()]
        if not parts[0] and lines and lines[-1].startswith("{"):
            parts = [lines.pop()]
        if not parts[0].startswith("{"):
            fields[key] = parts[0]
            continue
        while "}" not in parts[-1]:
            if not lines:
                raise Header(path, {}).fault(key[:40], "opens a brace that is never closed")
            parts.append(lines.pop())
        fields[key] = "\n".join(parts)[1:].rpartition("}")[0].strip()
    return Header(path, fields)


def find_header(data: Path) -> Path | None:
    """The header of a data file `x.dat`: `x.dat.hdr` or `x.hdr`, in either letter case."""
    names = (stem + suffix for stem in (data.name, data.stem) for suffix in (".hdr", ".HDR"))
    return next((data.parent / name for name in names if (data.parent / name).is_file()), None)
