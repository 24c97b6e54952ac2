"""Spectral Evolution `.sed` files."""

import re
from pathlib import Path

from ...errors import LeafcubeError
from ..conversion import one_spectrum, over_reference, with_notes
from ..samples import Samples
from .listing import check_count, mentions, read_listing, setting


def recognises(path: Path, start: bytes) -> bool:
    return path.suffix.lower() == ".sed" or mentions(start, rb"[\r\n]Data:\s+Wvl\s")


def read(path: Path) -> Samples:
    top, numbers = read_listing(path, r"^\s?Data:")
    check_count(path, numbers, setting(top, "Channels"))
    names = re.split(r"\t+| {2,}", top.strip().rpartition("\n")[2].strip().lower())

    def column(pattern: str) -> int | None:
        matching = (place for place, name in enumerate(names) if re.search(pattern, name))
        return next(matching, None) if len(names) == numbers.shape[1] else None

    wavelengths = numbers[:, column("wvl") or 0]
    if (ratio := column(r"reflect|tgt\./ref")) is not None:
        scale = 100 if "%" in names[ratio] else 1 if "1.0" in names[ratio] else None
        return one_spectrum(path, wavelengths, numbers[:, ratio], scale)
    target, reference = column(r"\(target\)"), column(r"\(ref\.?\)")
    if (
        target is None
        or reference is None
        or ("irr" in names[target]) != ("irr" in names[reference])
    ):
        raise LeafcubeError(
            f"{path} has no column of reflectance, nor a target and a white reference to divide. "
            "Export it as reflectance."
        )
    values = over_reference(numbers[:, target], numbers[:, reference])
    note = f"{path.name}: it holds no reflectance, so its target was divided by its reference."
    return with_notes(one_spectrum(path, wavelengths, values, 1), note)
