"""A cube's bands in nanometres: from its own labels, or from what the user names."""

import re
from pathlib import Path

import numpy as np

from ..arrays import Flags, Floats
from ..bands import Bands
from ..errors import LeafcubeError, blame
from ..spectra.envi_header import read_header
from .band_names import declared_centres
from .readers.envi_labels import header_labels
from .sensors import sensor_bands, sensor_names
from .stored import Labels, Stored

_RANGE_NM = (100.0, 20_000.0)
# A multispectral camera's filters leave gaps, so their spacing says nothing of their width.
_FILTER_NM = 20.0
_SPELLINGS = {
    "nanometres": "nm|nano",
    "micrometres": "[µμu]m|micro",
    "millimetres": "mm|milli",
    "metres": "^m$|^met",
    "ångströms": "ngstr",
}


def find_bands(stored: Stored, given: str | None) -> tuple[Bands, Flags, list[str]]:
    """The bands, which of them their source holds good, and notes on what was assumed."""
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
            from .band_tables import table_labels

            labels = table_labels(path, stored.count)
        bands, real, notes = _bands_from(labels, stored, path)
    if labels.good is not None and len(labels.good) == stored.count and labels.good.any():
        real &= labels.good
    return bands, real, [f"Wavelengths were taken from {path.name}.", *notes]


def _bands_from(labels: Labels, stored: Stored, where: Path) -> tuple[Bands, Flags, list[str]]:
    centres, count = declared_centres(labels), stored.count
    if centres is None and tuple(labels.names or ())[:1] == ("value",):
        raise LeafcubeError(f"{where} is a map. Give the cube that it was made from.")
    if centres is None:
        whose = "its" if where == stored.path else "the"
        raise _unusable(f"{where} has no wavelengths for {whose} {count} band{'s' * (count != 1)}")
    if len(centres) != count:
        raise _unusable(
            f"{where} lists {len(centres)} wavelengths, but {stored.path.name} has {count} bands"
        )
    centres_nm, per_unit, notes = _in_nanometres(centres, labels.units or "")
    if centres is not labels.centres:
        notes = ["Wavelengths were read from the band names."]
    real = centres > 0
    if centres_nm[real].min() < _RANGE_NM[0] or centres_nm[real].max() > _RANGE_NM[1]:
        raise _unusable(
            f"The wavelengths in {where} run from {centres.min():g} to {centres.max():g}, which "
            "fits neither nanometres nor micrometres"
        )
    if count > 1 and len(np.unique(centres_nm)) <= count // 2:
        raise _unusable(f"Most wavelengths in {where} are repeats")
    if not real.all():
        # Cubert stores its panchromatic image as a band at 0. Bands need a place, though unused.
        centres_nm[~real] = centres_nm[real].min() - 1
        notes.append(f"Band {np.argmin(real) + 1} has no wavelength, and is left out.")

    fwhm_nm = None
    if labels.fwhm is not None and len(labels.fwhm) in (1, count):
        fwhm_nm = _widths(Bands(centres_nm), labels.fwhm, per_unit)
    elif labels.fwhm is not None:
        notes.append(f"The {len(labels.fwhm)} band widths were ignored: there are {count} bands.")
    if fwhm_nm is None and 1 < count <= 16 and np.ptp(centres_nm) > 30 * (count - 1):
        fwhm_nm = np.full(count, _FILTER_NM)
        notes.append(
            f"No band widths are given, so these few bands were taken as {_FILTER_NM:g} nm wide. "
            'If they are not, give --wavelengths with a table that has a column "fwhm".'
        )
    return Bands(centres_nm, fwhm_nm), real, notes


def _unusable(problem: str) -> LeafcubeError:
    return LeafcubeError(
        f"{problem}. Give --wavelengths with a table of one row for each band, an ENVI header, or "
        f"a sensor's name ({', '.join(sensor_names())}).",
        "wavelengths",
    )


@np.errstate(all="ignore")
def _in_nanometres(centres: Floats, label: str) -> tuple[Floats, Floats, list[str]]:
    """The centres, the nanometres in one unit at each, and a note if the label did not say so."""
    label = label.lower()
    if "wavenumber" in label or "cm-1" in label:
        return 1e7 / centres, 1e7 / centres**2, []
    factor, unit = _unit_of(float(np.median(centres[centres > 0])), label)
    notes = []
    if not re.search(_SPELLINGS[unit], label):
        said = "have no units" if label in ("", "unknown") else f'are labelled "{label[:20]}"'
        notes.append(f"The wavelengths {said}; by their size they are {unit}.")
    return np.round(centres * factor, 8), np.full(len(centres), factor), notes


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
