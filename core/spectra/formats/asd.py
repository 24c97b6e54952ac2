"""ASD FieldSpec binary files, versions 1 to 8.

A header of 484 bytes is followed by the spectrum. From version 2 come a flag, two times, a
description, and the white reference's spectrum.
"""

import re
import struct
from pathlib import Path

import numpy as np

from ...arrays import Floats
from ...errors import LeafcubeError
from ..conversion import one_spectrum, over_reference
from ..samples import Samples
from ..text import read_bytes

_MAX_BYTES = 16_000_000
_HEADER_BYTES = 484
_KIND_AT = 186
_LAYOUT_AT = 191
_LAYOUT = struct.Struct("<ffB4xH")  # first wavelength, step, number type, channels
_REFERENCE = struct.Struct("<H16xH")  # flag, length of the description
_NUMBER_TYPES = {0: "<f4", 1: "<i4", 2: "<f8"}
_REFLECTANCE = 1


def recognises(path: Path, start: bytes) -> bool:
    return bool(re.match(rb"ASD|asd|as[1-9]", start)) and b"\0" in start[:_HEADER_BYTES]


def read(path: Path) -> Samples:
    content = read_bytes(path, _MAX_BYTES)
    version = int(content[2:3]) if content[2:3].isdigit() else 1
    try:
        first_nm, step_nm, number_type, channels = _LAYOUT.unpack_from(content, _LAYOUT_AT)
        stored = np.frombuffer(content, _NUMBER_TYPES[number_type], channels, _HEADER_BYTES)
        reference = _reference(content, stored) if version > 1 else None
    except (struct.error, KeyError, ValueError) as error:
        raise LeafcubeError(
            f"{path} is cut short or damaged. Copy it from the instrument again."
        ) from error

    with np.errstate(all="ignore"):
        wavelengths = np.round(first_nm + step_nm * np.arange(channels), 4)
        values = stored.astype(float)
        is_ratio = content[_KIND_AT] == _REFLECTANCE and np.sum(values > 2) < channels / 2
        if reference is not None and (version >= 6 or not is_ratio):
            values = over_reference(values, reference.astype(float))
        elif not is_ratio:
            raise LeafcubeError(
                f"{path} holds counts and no white reference, so it gives no reflectance. "
                "Leave it out, or divide it by a panel's spectrum and export that as a table."
            )
    return one_spectrum(path, wavelengths, values, 1)


def _reference(content: bytes, stored: Floats) -> Floats | None:
    start = _HEADER_BYTES + stored.nbytes
    if len(content) == start and content[2:3] < b"6":
        return None
    is_set, description_bytes = _REFERENCE.unpack_from(content, start)
    start += _REFERENCE.size + description_bytes
    return np.frombuffer(content, stored.dtype, len(stored), start) if is_set else None
