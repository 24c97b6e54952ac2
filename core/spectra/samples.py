"""Spectra with their names and the other columns that came with them."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..arrays import Floats
from ..bands import Bands

Level = Literal["leaf", "canopy"]


@dataclass(frozen=True, eq=False)
class Samples:
    """One row a spectrum.

    `bands` ascend, without repeats. `reflectance` is (samples, bands), from 0 to 1, with NaN
    where a value is missing. `columns` hold text, with "" for a missing value and numbers spelled
    as Python reads them. `level` is set only where the file records it. `sheet_rows` gives each
    sample's row in a joined lab sheet, or -1. `notes` say what the readers assumed or left out.
    """

    ids: tuple[str, ...]
    bands: Bands
    reflectance: Floats
    columns: dict[str, tuple[str, ...]] = field(default_factory=dict)
    level: Level | None = None
    sheet_rows: tuple[int, ...] | None = None
    files: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.ids)
