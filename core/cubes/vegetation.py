"""Which pixels are vegetation."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..bands import Bands
from ..errors import LeafcubeError

DEFAULT_MIN_NDVI = 0.3


@dataclass(frozen=True, eq=False)
class VegetationTest:
    """Call it on (pixels, bands) reflectance. `needed` are the bands that it looks at."""

    red: Integers
    infrared: Integers
    min_ndvi: float

    @property
    def needed(self) -> Integers:
        return np.union1d(self.red, self.infrared)

    def __call__(self, reflectance: Floats) -> Flags:
        red, infrared = (reflectance[:, each].mean(axis=1) for each in (self.red, self.infrared))
        return (infrared - red >= self.min_ndvi * (infrared + red)) & (infrared > 0.08)


def vegetation_test(bands: Bands, min_ndvi: float | None = None) -> VegetationTest:
    """The test for pixels at `bands`. Raises LeafcubeError where they cannot show vegetation."""
    red, infrared = (np.flatnonzero(bands.between(span)) for span in ((660, 685), (750, 880)))
    if not (len(red) and len(infrared)):
        raise LeafcubeError(f"Bands from {bands} cannot tell vegetation.")
    return VegetationTest(red, infrared, DEFAULT_MIN_NDVI if min_ndvi is None else min_ndvi)
