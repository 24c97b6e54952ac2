"""Samples from arrays, for the Python API."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..bands import Bands
from ..errors import LeafcubeError
from .samples import Samples


def samples_from_arrays(
    reflectance: ArrayLike,
    wavelengths_nm: ArrayLike,
    columns: Mapping[str, ArrayLike],
    fwhm_nm: ArrayLike | None,
) -> Samples:
    """The samples, with their bands put in order. Nothing is guessed: the units are as named."""
    spectra: Floats = np.ma.filled(np.ma.array(reflectance, float, ndmin=2), np.nan)
    centres_nm = np.asarray(wavelengths_nm, float)
    if spectra.ndim != 2 or spectra.shape[1:] != centres_nm.shape or not spectra.size:
        raise LeafcubeError(
            f"Reflectance must be (samples, bands), with a wavelength a band, but its shape is "
            f"{spectra.shape} and the wavelengths' is {centres_nm.shape}."
        )
    if not np.all((centres_nm >= 100) & (centres_nm < 30_000)):
        raise LeafcubeError("Give the wavelengths in nanometres.")
    if np.mean(spectra > 1.5) > 0.25:
        raise LeafcubeError("Give reflectance from 0 to 1: divide percent by 100.")
    cells = {name: np.asarray(values).ravel().tolist() for name, values in columns.items()}
    for name, values in cells.items():
        if len(values) != len(spectra):
            raise LeafcubeError(f'"{name}" has {len(values)} values for {len(spectra)} spectra.')
    texts = {
        name: tuple("" if each is None or str(each) == "nan" else str(each) for each in values)
        for name, values in cells.items()
    }
    ids = texts.pop("id", None) or tuple(map(str, range(1, len(spectra) + 1)))
    centres_nm, order = np.unique(centres_nm, return_index=True)
    widths_nm = None
    if fwhm_nm is not None:
        given = np.ravel(fwhm_nm).astype(float)
        if len(given) not in (1, spectra.shape[1]) or not np.all((given > 0) & (given < 1e4)):
            raise LeafcubeError("Give fwhm_nm as one width above 0, or as one for each band.")
        widths_nm = np.resize(given, spectra.shape[1])[order]
    return Samples(ids, Bands(centres_nm, widths_nm), spectra[:, order], texts)
