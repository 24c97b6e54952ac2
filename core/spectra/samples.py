"""Spectra with their names and the other columns that came with them."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..bands import Bands

Level = Literal["leaf", "canopy"]

MAX_SAMPLES = 200_000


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


def take(samples: Samples, rows: Integers | Flags) -> Samples:
    """Some of the samples, by their numbers or by a flag for each."""
    chosen = np.arange(len(samples))[rows].tolist()
    sheet_rows = samples.sheet_rows
    return replace(
        samples,
        ids=tuple(samples.ids[row] for row in chosen),
        reflectance=samples.reflectance[chosen],
        columns={
            name: tuple(column[row] for row in chosen) for name, column in samples.columns.items()
        },
        sheet_rows=None if sheet_rows is None else tuple(sheet_rows[row] for row in chosen),
    )
