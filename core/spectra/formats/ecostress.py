"""Text files of the ECOSTRESS and ASTER spectral libraries."""

from dataclasses import replace
from pathlib import Path

from ...errors import LeafcubeError
from ..cells import spell
from ..conversion import one_spectrum
from ..samples import Samples
from .listing import check_count, mentions, read_listing, setting

_ATTRIBUTES = ("Name", "Type", "Class", "Subclass", "Genus", "Species", "Sample No.")


def recognises(path: Path, start: bytes) -> bool:
    return mentions(start, rb"[\r\n]\s?X Units ?:") and mentions(start, rb"[\r\n]\s?Y Units ?:")


def read(path: Path) -> Samples:
    top, numbers = read_listing(path, r"^\s?Y Units.*")
    check_count(path, numbers, setting(top, "Number of X Values"))
    x_units, y_units = setting(top, "X Units"), setting(top, "Y Units")
    if "wavenumber" in x_units.lower() or "reflect" not in y_units.lower() or numbers.shape[1] < 2:
        raise LeafcubeError(
            f'{path} holds "{y_units[:40]}" against "{x_units[:40]}". Leafcube needs reflectance '
            "against wavelength: leave the file out."
        )
    scale = 100 if "percent" in y_units.lower() else None
    attributes = {name: spell(setting(top, name), ".") for name in _ATTRIBUTES}
    return replace(
        one_spectrum(path, numbers[:, 0], numbers[:, 1], scale),
        columns={name: (value,) for name, value in attributes.items() if value},
    )
