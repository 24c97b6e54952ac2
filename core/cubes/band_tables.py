"""A user's table of wavelengths: a row for each band, or all of them in one row."""

import re
from pathlib import Path

import numpy as np

from ..errors import LeafcubeError
from ..spectra.tables import read_table
from .band_names import declared_centres
from .stored import Labels


def table_labels(path: Path, count: int) -> Labels:
    """Centres and widths from a table's columns, by their headings or else by their size."""
    table = read_table(path).headless()
    if len(table) == 1 and len(table.header) >= max(count, 3):
        row = table.matrix(table.header)[0]
        return Labels(row[np.isfinite(row)])
    columns = {name.lower(): table.numbers(name) for name in table.header}
    # A row of units under the headings has no numbers.
    rows = np.flatnonzero(np.isfinite(list(columns.values())).any(axis=0))
    table, columns = table.take(rows.tolist()), {name: each[rows] for name, each in columns.items()}
    widths = [name for name in columns if re.search("fwhm|width", name)]
    fitting = [
        name
        for name, values in columns.items()
        if name not in widths and declared_centres(Labels(values)) is not None
    ]
    named = [name for name in fitting if re.search("wave|cent|lambda|λ|wl|nm|[µμu]m", name)]
    named = [name for name in named if re.search("cent", name)] or named
    if not named and len(fitting) > 1 and table.header[0] != "column 1":
        raise LeafcubeError(
            f'{path} has several columns of numbers. Head the right one "wavelength", and any '
            'band widths "fwhm".'
        )
    if not fitting:
        gaps = [
            values for values in columns.values() if 0 < np.isnan(values).sum() < len(table) / 2
        ]
        if gaps:
            line = table.lines[int(np.argmax(np.isnan(gaps[0])))]
            raise LeafcubeError(f"{path}, line {line}: there is no wavelength. Fill it in.")
        return Labels()
    name = (named or fitting)[0]
    if table.header[0] == "column 1":
        widths = list(columns)[list(columns).index(name) + 1 :]
    return Labels(columns[name], columns[widths[0]] if widths else None, name)
