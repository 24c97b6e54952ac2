"""Samples from arrays, for the Python API."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..bands import Bands
from ..errors import LeafcubeError
from .samples import Samples

# How numpy and pandas spell a missing value.
_GAPS = ("nan", "<NA>", "NaT")


def as_numbers(values: ArrayLike, name: str) -> Floats:
    """An argument as floats, with NaN where it is masked."""
    try:
        return np.asarray(np.ma.filled(np.ma.array(values, float), np.nan))
    except (TypeError, ValueError) as error:
        raise LeafcubeError(f"Give {name} as an array of numbers alone: {error}.") from error


def samples_from_arrays(
    reflectance: ArrayLike,
    wavelengths_nm: ArrayLike,
    columns: Mapping[str, ArrayLike],
    fwhm_nm: ArrayLike | None,
) -> Samples:
    """The samples, with their bands put in order. Nothing is guessed: the units are as named."""
    spectra = np.atleast_2d(as_numbers(reflectance, "reflectance"))
    centres_nm = as_numbers(wavelengths_nm, "wavelengths_nm")
    if spectra.ndim != 2 or spectra.shape[1:] != centres_nm.shape or not spectra.size:
        raise LeafcubeError(
            f"Reflectance must be (samples, bands), with a wavelength a band, but its shape is "
            f"{spectra.shape} and the wavelengths' is {centres_nm.shape}."
        )
    if not np.all((centres_nm >= 100) & (centres_nm < 30_000)):
        raise LeafcubeError("Give the wavelengths in nanometres.")
    if np.mean(spectra > 1.5) > 0.25:
        raise LeafcubeError("Give reflectance from 0 to 1: divide percent by 100.")
    # A DataFrame is no Mapping, but it has the same `items`.
    if not hasattr(columns, "items") or getattr(columns, "ndim", 2) != 2:
        raise LeafcubeError('Give columns as a DataFrame, or by name, as {"chl": values}.')
    cells = {str(name): np.asarray(values).ravel().tolist() for name, values in columns.items()}
    if len(cells) < len(list(columns)):
        raise LeafcubeError("Two of the columns have one name. Rename or drop one of them.")
    for name, values in cells.items():
        if len(values) != len(spectra):
            raise LeafcubeError(f'"{name}" has {len(values)} values for {len(spectra)} spectra.')
    texts = {
        name: tuple("" if each is None or str(each) in _GAPS else str(each) for each in values)
        for name, values in cells.items()
    }
    ids = texts.pop("id", None) or tuple(map(str, range(1, len(spectra) + 1)))
    centres_nm, order = np.unique(centres_nm, return_index=True)
    widths_nm = None
    if fwhm_nm is not None:
        given = as_numbers(fwhm_nm, "fwhm_nm").ravel()
        if len(given) not in (1, spectra.shape[1]) or not np.all((given > 0) & (given < 1e4)):
            raise LeafcubeError("Give fwhm_nm as one width above 0, or as one for each band.")
        widths_nm = np.resize(given, spectra.shape[1])[order]
    return Samples(ids, Bands(centres_nm, widths_nm), spectra[:, order], texts)
