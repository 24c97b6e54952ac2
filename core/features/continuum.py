"""Continuum removal's inner loop."""

import numpy as np

from ..arrays import Floats
from ..compiled import compiled


@compiled("void(float32[:, ::1], float64[::1])")
def divide_by_hull(spectra: Floats, centres_nm: Floats) -> None:
    """Divide positive (bands, samples) spectra, in place, by their upper convex hulls.

    The hull is found in one pass over the ascending wavelengths (Andrew's monotone chain).
    """
    bands, samples = spectra.shape
    corner_band = np.empty(bands, np.int64)
    corner_nm = np.empty(bands)
    corner = np.empty(bands)
    for sample in range(samples):
        top = -1
        for band in range(bands):
            nm, value = centres_nm[band], spectra[band, sample]
            while top > 0 and (corner[top] - corner[top - 1]) * (nm - corner_nm[top - 1]) <= (
                value - corner[top - 1]
            ) * (corner_nm[top] - corner_nm[top - 1]):
                top -= 1
            top += 1
            corner_band[top], corner_nm[top], corner[top] = band, nm, value
        for side in range(top):
            run_nm = max(corner_nm[side + 1] - corner_nm[side], 1e-9)
            slope = (corner[side + 1] - corner[side]) / run_nm
            for band in range(corner_band[side], corner_band[side + 1]):
                hull = corner[side] + slope * (centres_nm[band] - corner_nm[side])
                spectra[band, sample] = min(spectra[band, sample] / hull, 1.0)
        spectra[bands - 1, sample] = 1.0
