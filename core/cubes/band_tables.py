"""A user's table of wavelengths: a row for each band, or all of them in one row."""

import re
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..errors import LeafcubeError
from ..spectra.tables import Table, read_table
from .band_names import declared_centres
from .stored import Labels


def table_labels(path: Path, count: int) -> Labels:
    """Centres and widths from a table's columns, by their headings or else by their size."""
    table = read_table(path).headless()
    if len(table) == 1 and len(table.header) >= max(count, 3):
        row = table.matrix(table.header)[0]
        return Labels(row[np.isfinite(row)])
    table = _in_band_order(table)
    columns = {name.lower(): table.numbers(name) for name in table.header}
    name = _centres_column(table, columns)
    if name is None:
        return Labels()
    widths = [each for each in columns if re.search("fwhm|width", each)]
    if table.header[0] == "column 1":
        widths = list(columns)[list(columns).index(name) + 1 :]
    return Labels(
        centres=columns[name],
        fwhm=columns[widths[0]] if widths else None,
        units=name if re.search("nm|nano|[µμu]m|micro|cm-1|number|ngstr", name) else None,
        good=columns["bbl"] != 0 if "bbl" in columns else None,
    )


def _in_band_order(table: Table) -> Table:
    """The rows that hold numbers, by any column of band numbers: a table may go by wavelength."""
    # A row of units under the headings has no numbers.
    has_numbers = np.isfinite([table.numbers(name) for name in table.header]).any(axis=0)
    table = table.take(np.flatnonzero(has_numbers).tolist())
    for name in table.header:
        found = [re.fullmatch(r"\D{0,8}(\d{1,5})", cell) for cell in table.text(name)]
        numbers = [int(each[1]) for each in found if each]
        if re.search("(?i)band|channel", name) and len(set(numbers)) == len(table):
            return (
                table.take(np.argsort(numbers).tolist()) if min(numbers, default=0) < 250 else table
            )
    return table


def _centres_column(table: Table, columns: dict[str, Floats]) -> str | None:
    fitting = [
        name
        for name, values in columns.items()
        if not re.search(r"fwhm|width|(?<![a-z])(min|max|start|end)", name)
        and declared_centres(Labels(values)) is not None
    ]
    for pattern in ("cent", "wave|lambda|λ|wl|nm|[µμu]m"):
        if named := [name for name in fitting if re.search(pattern, name)]:
            return named[0]
    if len(fitting) > 1 and table.header[0] != "column 1":
        raise LeafcubeError(
            f'{table.path} has several columns of numbers. Head the right one "wavelength", and '
            'any band widths "fwhm".'
        )
    for missing in () if fitting else map(np.isnan, columns.values()):
        if 0 < missing.sum() < len(table) / 2:
            line = table.lines[int(missing.argmax())]
            raise LeafcubeError(f"{table.path}, line {line}: there is no wavelength. Fill it in.")
    return next(iter(fitting), None)
