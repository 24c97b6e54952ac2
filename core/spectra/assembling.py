"""A table's spectra as samples, with the ids, level and band widths that its columns record."""

from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np

from ..arrays import Floats
from ..errors import LeafcubeError
from .cells import find_name, to_number
from .columns import Columns
from .conversion import file_id, to_samples
from .headings import find_id
from .samples import Level, Samples

# The columns in which a table records what its spectra are. A user's own `level` displaces ours.
LEVEL_COLUMNS = ("spectra_level", "level")
FWHM_COLUMN = "fwhm_nm"


def assemble(path: Path, wavelengths: Floats, values: Floats, given: Columns) -> Samples:
    """Samples from (samples, wavelengths) values. Those without an id are named by their row."""
    columns = dict(given)
    level, fwhm_nm = _pop_level(columns), _pop_widths(path, columns, len(wavelengths))
    name = find_id(columns)
    named = columns[name] if name else [""] * len(values)
    ids = [each or f"{file_id(path)} row{row + 1}" for row, each in enumerate(named)]
    if name and name.lower() in ("id", "column 1"):
        del columns[name]
    samples = to_samples(path, ids, wavelengths, values, fwhm_nm=fwhm_nm)
    return replace(samples, columns=columns, level=level)


def _pop_level(columns: dict[str, tuple[str, ...]]) -> Level | None:
    for name in filter(None, (find_name(columns, each) for each in LEVEL_COLUMNS)):
        levels = {cell.lower() for cell in columns[name] if cell}
        if levels in ({"leaf"}, {"canopy"}):
            del columns[name]
            return cast(Level, levels.pop())
    return None


def _pop_widths(path: Path, columns: dict[str, tuple[str, ...]], count: int) -> Floats | None:
    """The widths in the FWHM column: one for all bands, or one for each, with | between them."""
    name = find_name(columns, FWHM_COLUMN)
    listed = set(columns[name]) - {""} if name else set()
    if name is None or len(listed) != 1:
        return None
    widths = np.array([to_number(each.replace(",", ".")) for each in listed.pop().split("|")])
    if len(widths) not in (1, count) or not np.all((widths > 0) & (widths < 1e4)):
        raise LeafcubeError(
            f'{path} has {count} bands, but its column "{name}" does not list a width for each. '
            "Correct that column, or delete it."
        )
    del columns[name]
    return np.resize(widths, count)
