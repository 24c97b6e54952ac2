"""A cube's bands in nanometres: from its own labels, or from what the user names."""

import re
from pathlib import Path

import numpy as np

from ..arrays import Flags, Floats
from ..bands import Bands
from ..errors import LeafcubeError, blame
from ..spectra.envi_header import read_header
from .readers.envi_labels import header_labels
from .sensors import sensor_bands, sensor_names
from .stored import Labels, Stored

_RANGE_NM = (100.0, 20_000.0)
# A multispectral camera's filters leave gaps, so their spacing says nothing of their width.
_FILTER_NM = 20.0
_NUMBER = r"(?<![\w.])(\d{1,6}(?:\.\d{1,20})?)"
# In order of trust: "418.2 Nanometers", "Resize (Band 1:x) (426.82)", "Wavelength=418", "X418.2".
_IN_NAMES = (
    r"(?<![\d.])(\d{1,6}(?:\.\d{1,20})?)[\s_]?(?:nm|nanomet|[µμu]m|micro)",
    rf"\({_NUMBER}\)$",
    rf"(?:wavelength|wave|wl)[\s_=:]{{1,3}}{_NUMBER}",
    r"^(?:[xr]|wl|wave)?_?(\d{1,6}(?:\.\d{1,20})?)$",
)


def find_bands(stored: Stored, given: str | None) -> tuple[Bands, Flags, list[str]]:
    """The bands, which of them have a real wavelength, and notes on what was assumed."""
    if given is None:
        return _bands_from(stored.labels, stored, stored.path)
    with blame("wavelengths"):
        name, path = re.sub(r"[\s_]", "-", given.strip().lower()), Path(given)
        if name in sensor_names() and not path.is_file():
            bands = sensor_bands(name, stored.count)
            labels = Labels(bands.centres_nm, bands.fwhm_nm, "nm")
        elif not path.is_file():
            raise LeafcubeError(
                f'--wavelengths "{given}" is neither a file nor a sensor. Give a table, an ENVI '
                f"header, or one of {', '.join(sensor_names())}."
            )
        elif path.suffix.lower() == ".hdr":
            labels = header_labels(read_header(path))
        else:
            labels = _table_labels(path, stored.count)
        bands, real, notes = _bands_from(labels, stored, path)
    return bands, real, [f"Wavelengths were taken from {path.name}.", *notes]


def declares_wavelengths(labels: Labels) -> bool:
    """Whether the labels hold wavelengths, in a list of their own or in the bands' names."""
    return _centres(labels) is not None


def _centres(labels: Labels) -> Floats | None:
    """The first list that is not just the bands' numbers."""
    names = [name.strip()[-200:] for name in labels.names or ()]
    lists = [labels.centres]
    for pattern in _IN_NAMES if names else ():
        if all(found := [re.search(pattern, name, re.IGNORECASE) for name in names]):
            lists.append(np.array([float(each[1]) for each in found if each]))
    for values in lists:
        if values is None or not np.isfinite(values).all() or not (values > 0).any():
            continue
        if not (np.all(values % 1 == 0) and values[values > 0].min() < 250):
            return values
    return None


def _bands_from(labels: Labels, stored: Stored, where: Path) -> tuple[Bands, Flags, list[str]]:
    advice = (
        "Give --wavelengths with a table of one row for each band, an ENVI header, or a sensor's "
        f"name ({', '.join(sensor_names())})."
    )
    centres = _centres(labels)
    if centres is None and tuple(labels.names or ())[:1] == ("value",):
        raise LeafcubeError(f"{where} is a map. Give the cube that it was made from.")
    if centres is None:
        raise LeafcubeError(
            f"{where} has no wavelengths for {'its' if where == stored.path else 'the'} "
            f"{stored.count} band{'s' * (stored.count != 1)}. {advice}",
            "wavelengths",
        )
    if len(centres) != stored.count:
        raise LeafcubeError(
            f"{where} lists {len(centres)} wavelengths, but {stored.path.name} has {stored.count} "
            f"bands. {advice}",
            "wavelengths",
        )
    notes = [] if centres is labels.centres else ["Wavelengths were read from the band names."]
    fwhm = labels.fwhm
    if fwhm is not None and len(fwhm) not in (1, stored.count):
        notes.append(f"The {len(fwhm)} band widths were ignored: there are {stored.count} bands.")
        fwhm = None

    real, units = centres > 0, (labels.units or "").lower()
    with np.errstate(all="ignore"):
        if "wavenumber" in units or "cm-1" in units:
            centres_nm, per_unit = 1e7 / centres, 1e7 / centres**2
        else:
            factor, unit = _unit_of(float(np.median(centres[real])), units)
            centres_nm, per_unit = np.round(centres * factor, 8), np.full(len(centres), factor)
            if centres is labels.centres and not re.search(_SPELLINGS[unit], units):
                said = f'are labelled "{units[:20]}"' if units.strip("unkow") else "have no units"
                notes.append(f"The wavelengths {said}; by their size they are {unit}.")
    if centres_nm[real].min() < _RANGE_NM[0] or centres_nm[real].max() > _RANGE_NM[1]:
        raise LeafcubeError(
            f"The wavelengths in {where} run from {centres.min():g} to {centres.max():g}, which "
            f"fits neither nanometres nor micrometres. {advice}",
            "wavelengths",
        )
    if len(centres) > 1 and len(np.unique(centres_nm)) <= len(centres) // 2:
        raise LeafcubeError(f"Most wavelengths in {where} are repeats. {advice}", "wavelengths")
    if not real.all():
        # Cubert stores its panchromatic image as a band at 0. Bands need a place, though unused.
        centres_nm[~real] = centres_nm[real].min() - 1
        notes.append(f"Band {np.argmin(real) + 1} has no wavelength, and is left out.")
    fwhm_nm = None if fwhm is None else _widths(Bands(centres_nm), fwhm, per_unit)
    if (
        fwhm_nm is None
        and 1 < len(centres_nm) <= 16
        and np.ptp(centres_nm) > 30 * (len(centres_nm) - 1)
    ):
        fwhm_nm = np.full(len(centres_nm), _FILTER_NM)
        notes.append(
            f"No band widths are given, so these few bands were taken as {_FILTER_NM:g} nm wide. "
            'If they are not, give --wavelengths with a table that has a column "fwhm".'
        )
    return Bands(centres_nm, fwhm_nm), real, notes


_SPELLINGS = {
    "nanometres": "nm|nano",
    "micrometres": "[µμu]m|micro",
    "millimetres": "mm|milli",
    "metres": "^m$|^met",
    "ångströms": "ngstr",
}


def _unit_of(typical: float, units: str) -> tuple[float, str]:
    """Nanometres in the unit, and its name. Labels are often wrong, so size decides."""
    if typical > 3000 and re.search(_SPELLINGS["ångströms"], units):
        return 0.1, "ångströms"
    if typical >= 100:
        return 1.0, "nanometres"
    if typical >= 0.1:
        return 1e3, "micrometres"
    return (1e6, "millimetres") if typical >= 1e-4 else (1e9, "metres")


def _widths(bands: Bands, fwhm: Floats, per_unit: Floats) -> Floats | None:
    """Widths in nm, which some files give in other units than the centres, or as 0."""
    fwhm = np.broadcast_to(fwhm, len(bands))
    known = (fwhm > 0) & (fwhm < 1e6)
    if not known.any():
        return None
    for widths_nm in (fwhm * per_unit, fwhm, fwhm * 1e3):
        if 0.1 <= np.median(widths_nm[known]) <= 400:
            known = known & (widths_nm > 0.001) & (widths_nm < 2000)
            return np.where(known, np.round(widths_nm, 8), bands.widths_nm)
    return None


def _table_labels(path: Path, count: int) -> Labels:
    """Centres and widths from a table's columns, by their headings or else by their size."""
    from ..spectra.tables import read_table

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
        if name not in widths and declares_wavelengths(Labels(values))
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
