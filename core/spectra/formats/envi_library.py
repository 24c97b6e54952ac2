"""ENVI spectral libraries, with the CSV of attributes that EnMAP-Box and others put beside them."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import LeafcubeError
from ..conversion import in_nanometres, to_samples
from ..envi_header import Header, find_header, read_header
from ..naming import fully_named
from ..samples import Samples
from ..tables import MAX_TABLE_BYTES, read_table
from ..text import read_bytes

_SUFFIXES = (".sli", ".slb", ".esl", ".lib", ".spl")


def recognises(path: Path, start: bytes) -> bool:
    if path.suffix.lower() == ".sli":
        return True
    if path.suffix.lower() not in (".hdr", "", ".dat", ".img", *_SUFFIXES):
        return False
    header = _header_path(path)
    return header is not None and "library" in read_header(header).text("file type").lower()


def read(path: Path) -> Samples:
    header_path = _header_path(path)
    if header_path is None:
        raise LeafcubeError(f"{path} has no header. Put {path.stem}.hdr beside it.")
    header = read_header(header_path)
    data = _data_path(path) if path == header_path else path
    count, band_count = header.integer("lines", least=1), header.integer("samples", least=1)
    wavelengths = header.numbers("wavelength")
    if wavelengths is None or len(wavelengths) != band_count:
        raise header.fault("wavelength", f"must list {band_count} wavelengths")
    content, offset = read_bytes(data, MAX_TABLE_BYTES), header.integer("header offset", 0)
    if len(content) < offset + count * band_count * header.dtype.itemsize:
        raise LeafcubeError(f"{data} is shorter than {header_path.name} says. Copy it again.")
    stored = np.frombuffer(content, header.dtype, count * band_count, offset)

    with np.errstate(all="ignore"):
        values = stored.astype(float).reshape(count, band_count)
        if (ignored := header.number("data ignore value")) is not None:
            values[np.isclose(values, ignored, rtol=1e-6, atol=0)] = np.nan
        if (good := header.numbers("bbl")) is not None and len(good) == band_count:
            values[:, good == 0] = np.nan
        fwhm = header.numbers("fwhm")
        if fwhm is None or len(fwhm) != band_count or not np.all((fwhm > 0) & (fwhm < 1e4)):
            fwhm = None
        elif in_nanometres(wavelengths) is not wavelengths and fwhm.max() < 0.5:
            fwhm = fwhm * 1000
    names = header.items("spectra names")
    if len(names) != count:
        names = [f"{data.stem} row{row + 1}" for row in range(count)]
    samples = to_samples(data, names, wavelengths, values, _scale(header, values), fwhm)
    return _with_attributes(replace(samples, files=(data, header_path)), data.with_suffix(".csv"))


def _header_path(path: Path) -> Path | None:
    return path if path.suffix.lower() == ".hdr" else find_header(path)


def _data_path(header: Path) -> Path:
    for suffix in (*_SUFFIXES, ".SLI", "", ".dat", ".img"):
        if (path := header.with_name(header.stem + suffix)).is_file():
            return path
    raise LeafcubeError(f"{header} has no library. Put {header.stem}.sli beside it.")


def _scale(header: Header, values: np.ndarray) -> float | None:
    """The declared scale, unless it is the 1 that ENVI writes by default or the values belie it."""
    scale = header.number("reflectance scale factor")
    return scale if scale and 1 < scale < 1e9 and np.any(values > 2) else None


def _with_attributes(samples: Samples, path: Path) -> Samples:
    if not path.is_file():
        return samples
    table = read_table(path)
    names = table.find("spectra names") or table.find("name") or table.header[0]
    listed = table.text(names)
    rows = {name: row for row, name in enumerate(listed)}
    if not any(name in rows for name in samples.ids):
        return samples
    places = range(len(listed)) if listed == samples.ids else [*map(rows.get, samples.ids)]
    columns = {
        name: tuple("" if place is None else column[place] for place in places)
        for name, column in fully_named(table.columns, table.units).items()
        if name != names
    }
    return replace(samples, columns=columns, files=(*samples.files, path))
