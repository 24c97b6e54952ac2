"""Which pixels are vegetation: those with chlorophyll's red absorption, and light enough to see."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..bands import Bands
from ..errors import LeafcubeError

DEFAULT_MIN_NDVI = 0.35
# Water and deep shadow reflect less of the near infrared than this.
_LEAST_INFRARED = 0.08

# Orange, red, the foot and the top of the red edge, and the near infrared: a span, and a wider one.
_SPANS_NM = (
    ((615, 645), (540, 645)),
    ((665, 685), (640, 692)),
    ((698, 715), (695, 725)),
    ((735, 757), (730, 1000)),
    ((775, 880), (730, 1000)),
)


@dataclass(frozen=True, eq=False)
class VegetationTest:
    """Call it on (pixels, bands) reflectance. `groups` are the bands of five means."""

    groups: tuple[Integers, ...]
    min_ndvi: float

    @property
    def needed(self) -> Integers:
        return np.unique(np.concatenate(self.groups))

    def __call__(self, reflectance: Floats) -> Flags:
        with np.errstate(invalid="ignore", over="ignore"):
            return self._judge([_mean(reflectance.T, bands) for bands in self.groups])

    def _judge(self, means: list[Floats]) -> Flags:
        orange, red, foot, edge, infrared = means
        green = infrared - red >= self.min_ndvi * (infrared + red)
        # Red soil, straw and some paints reach such an NDVI too, but by a ramp and not a step.
        green &= edge - red >= 0.7 * self.min_ndvi * (edge + red)
        if self.min_ndvi <= DEFAULT_MIN_NDVI:
            # Yellow and bleached leaves have a low NDVI, and users look for just those. Unlike
            # soil, cloud and roofs they still dip in the red, and unlike a few green or pale leaves
            # among those, they have all but risen by 710 nm and are level after. A looser test
            # would keep just the pale plants of a sparse field, and bias its mean.
            dipped = (orange > 0.97 * red) & (0.4 * orange + 0.6 * foot > 1.018 * red + 0.003)
            dipped &= (foot > 1.045 * red) & (foot > 1.03 * orange) & (red > 0.08)
            green |= dipped & (foot - red > 0.69 * (edge - red)) & (infrared < 1.09 * edge)
        return green & (infrared > _LEAST_INFRARED)


def _mean(by_band: Floats, bands: Integers) -> Floats:
    is_run = bands[-1] - bands[0] == len(bands) - 1
    return (by_band[bands[0] : bands[-1] + 1] if is_run else by_band[bands]).sum(axis=0) / len(
        bands
    )


def shows_vegetation(bands: Bands) -> bool:
    """Whether there is a red band and a near-infrared one."""
    return all(bands.between(_SPANS_NM[which][1]).any() for which in (1, -1))


def vegetation_test(bands: Bands, min_ndvi: float | None = None) -> VegetationTest:
    """The test for pixels at `bands`. Raises LeafcubeError where they cannot show vegetation."""
    if min_ndvi is not None and not -1 <= min_ndvi <= 1:
        raise LeafcubeError(f"NDVI runs from -1 to 1, so {min_ndvi:g} is no threshold.", "min_ndvi")
    if not shows_vegetation(bands):
        raise LeafcubeError(
            f"Bands from {bands} cannot tell vegetation: that takes a red band near 670 nm and a "
            "near-infrared one past 730 nm."
        )
    chosen = [_bands_for(bands, *spans) for spans in _SPANS_NM]
    groups = tuple(np.flatnonzero(each if each.any() else chosen[1]) for each in chosen)
    return VegetationTest(groups, DEFAULT_MIN_NDVI if min_ndvi is None else min_ndvi)


def unmasked(bands: Bands, reflectance: Floats) -> Integers:
    """The simulated (pixels, bands) that a model must learn, since the mask lets them through.

    Where it would stop most of them, it is not meant for this cover, and all are kept.
    """
    if shows_vegetation(bands) and (green := vegetation_test(bands)(reflectance)).mean() > 0.5:
        return np.flatnonzero(green)
    return np.arange(len(reflectance))


def _bands_for(bands: Bands, span_nm: tuple[float, float], wider_nm: tuple[float, float]) -> Flags:
    """The bands in the span, or else the nearest one in the wider span, or else none."""
    inside = bands.between(span_nm)
    if inside.any():
        return inside
    away_nm = np.where(bands.between(wider_nm), np.abs(bands.centres_nm - np.mean(span_nm)), np.inf)
    return np.isfinite(away_nm) & (away_nm == away_nm.min())
