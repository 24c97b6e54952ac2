"""Samples as one CSV table, which `read_spectra` reads back."""

from pathlib import Path

import numpy as np

from .cells import find_name
from .formats.table import FWHM_COLUMN, LEVEL_COLUMNS
from .samples import Samples
from .tables import write_table


def write_spectra(path: Path, samples: Samples) -> None:
    """One row a sample: `id`, the other columns, then reflectance under each wavelength in nm.

    The level and the band widths, where known, are ordinary columns, so that they outlive a
    spreadsheet's sorting, filtering and saving.
    """
    columns = {"id": samples.ids}
    for name, column in samples.columns.items():
        if name not in ("id", FWHM_COLUMN):
            columns[name] = column
        elif column != samples.ids:
            columns[f"{name} (given)"] = column
    if samples.level:
        spare, usual = LEVEL_COLUMNS
        columns[spare if find_name(columns, usual) else usual] = (samples.level,) * len(samples)
    if samples.bands.fwhm_nm is not None:
        widths = [f"{width:.6g}" for width in samples.bands.fwhm_nm]
        listed = "|".join(widths if len(set(widths)) > 1 else widths[:1])
        columns[FWHM_COLUMN] = (listed,) * len(samples)
    centres = [np.format_float_positional(each, 6, trim="-") for each in samples.bands.centres_nm]
    rows = zip(*columns.values(), strict=True)
    write_table(path, [*columns, *centres], rows, samples.reflectance)
