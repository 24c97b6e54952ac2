"""What the user knows of a reference surface: one reflectance, or a spectrum."""

import re
from pathlib import Path

import numpy as np

from ...arrays import Floats
from ...bands import Bands
from ...errors import LeafcubeError

# A certificate may stop a little short of a camera's range; reference surfaces are flat there.
_REACH_NM = 60.0


def flat_reflectances(texts: list[str]) -> Floats | None:
    """Fractions from numbers that are all fractions or all percent. None if one is no number."""
    found = [re.fullmatch(r"(\d*[.,]?\d+(?:e-?\d+)?)\.?\s*(%?)", text.strip()) for text in texts]
    if not found or not all(found):
        return None
    values = np.array([float(each[1].replace(",", ".")) for each in found if each])
    percent = np.array([bool(each[2]) for each in found if each])
    if np.any(values[~percent] > 1.2):
        if np.any((values[~percent] > 0) & (values[~percent] < 1)):
            raise LeafcubeError(
                f"The reflectances {', '.join(texts)[:80]} mix fractions and percent. Give all of "
                'them from 0 to 1, or each with "%".'
            )
        percent[:] = True
    values = np.where(percent, values / 100, values)
    if values.max() > 1.2 or values.max() == 0:
        raise LeafcubeError(
            f"A reflectance cannot be {texts[int(values.argmax())]}. Give it from 0 to 1, or in "
            "percent."
        )
    return values


def spectral_reflectances(path: Path, bands: Bands) -> tuple[tuple[str, ...], Floats]:
    """The ids in a file of spectra, and (spectra, bands) of them; NaN past their reach."""
    from ...spectra.reading import read_spectra

    samples = read_spectra([path])
    values = samples.reflectance @ samples.bands.weights(bands)
    values[:, samples.bands.distance_nm(bands.centres_nm) > _REACH_NM] = np.nan
    return tuple(samples.ids), values


def is_saturated(stored: np.ndarray) -> np.ndarray:
    """Which stored values are the highest, where that is an 8 to 16 bit converter's ceiling."""
    highest = np.max(stored, where=np.isfinite(stored), initial=0)
    return (stored == highest) & (highest in (255, 1023, 4095, 16383, 32767, 65520, 65535))
