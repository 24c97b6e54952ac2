"""Writing CSV tables, and samples as one that `read_spectra` reads back."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..outputs import whole_file
from .assembling import FWHM_COLUMN, LEVEL_COLUMNS
from .cells import FORMULA, find_name, to_number
from .samples import Samples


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


def _csv_cell(value: object) -> str:
    """A value as a CSV holds it. An apostrophe keeps a spreadsheet from running text."""
    if isinstance(value, float | np.floating):
        digits = 7 if isinstance(value, np.float32) else 12
        return f"{value:.{digits}g}" if math.isfinite(value) else ""
    text = "" if value is None else str(value)
    is_formula = FORMULA.match(text.lstrip()) and math.isnan(to_number(text))
    return "'" + text.lstrip() if is_formula else text


def write_table(
    path: Path,
    header: Sequence[str],
    rows: Iterable[Iterable[object]],
    numbers: Floats | None = None,
) -> None:
    """Write a UTF-8 CSV file. NaN and None are left empty.

    Each row is continued by its row of `numbers`, which are written many times faster.
    """
    with (
        whole_file(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(map(_csv_cell, header))
        if numbers is None:
            writer.writerows(map(_csv_cell, row) for row in rows)
            return
        pattern = ",%.8g" * numbers.shape[1] + "\r\n"
        for row, values in zip(rows, numbers, strict=True):
            line = io.StringIO()
            csv.writer(line).writerow(map(_csv_cell, row))
            file.write(line.getvalue()[:-2] + (pattern % tuple(values.tolist())).replace("nan", ""))
