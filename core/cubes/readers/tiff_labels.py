"""What a GeoTIFF or a VRT declares in its tags."""

from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Floats, Integers
from ...spectra.envi_header import Header
from ..band_names import declared_centres
from ..stored import Labels
from .envi_labels import header_labels


def tag_labels(raster: Any, numbers: Integers) -> Labels:
    """Labels from each band's tags, and from the file's own, which use ENVI's keys."""
    tags = [
        {key.lower(): value for key, value in raster.tags(number).items()}
        for number in numbers.tolist()
    ]
    bbl, centres = _column(tags, "bbl"), _column(tags, "wavelength", "central_wavelength")
    gain, offset = (np.array(each)[numbers - 1] for each in (raster.scales, raster.offsets))
    names = tuple(name or "" for name in np.array(raster.descriptions, object)[numbers - 1])
    own = Labels(
        centres=centres,
        fwhm=_column(tags, "fwhm", "bandwidth"),
        units=tags[0].get("wavelength_units"),
        names=names if any(names) else None,
        good=None if bbl is None else bbl != 0,
        gain=gain if np.any(gain != 1) else None,
        offset=offset if offset.any() else None,
        nodata=raster.nodata,
    )
    fields = {
        key.lower().replace("_", " "): value.strip("{}[] ")
        for key, value in (raster.tags(ns="ENVI") | raster.tags()).items()
    }
    labels = own.over(header_labels(Header(Path(raster.name), fields)))
    # GDAL rounds these to whole nanometres, so they are the last resort.
    imagery = [raster.tags(number, ns="IMAGERY") for number in numbers.tolist()]
    centres, fwhm = (_column(imagery, key) for key in ("CENTRAL_WAVELENGTH_UM", "FWHM_UM"))
    return labels.over(Labels(centres if declared_centres(labels) is None else None, fwhm))


def _column(tags: list[dict[str, str]], *keys: str) -> Floats | None:
    """The number that every band has under one of the keys, with or without units after it."""
    for key in keys:
        try:
            return np.array([float(each[key].split()[0]) for each in tags])
        except (KeyError, IndexError, ValueError):
            continue
    return None
