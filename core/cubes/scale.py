"""The stored value that means a reflectance of 1, where a file does not say or says wrongly."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..bands import Bands
from .radiometry import BRIGHTEST, Plants, brightness, is_lit

# What a scene's brighter plants reflect of the near infrared: as a rule, and at the extremes.
USUAL_INFRARED = (0.2, 0.85)
_POSSIBLE_INFRARED = (0.015, 2 * BRIGHTEST)
# Fewer green pixels than this in a sample may all lie in shade, or on a shore.
_STAND_PIXELS = 30


@dataclass(frozen=True)
class Guess:
    """The likeliest scale, and any `doubt` that keeps it from being taken."""

    scale: float
    doubt: str = ""


def fits(scale: float, values: Floats, plants: Plants) -> bool:
    """Whether (pixels, bands) with these `plants` can be reflectance × `scale`."""
    if plants.pixels >= _STAND_PIXELS:
        return _POSSIBLE_INFRARED[0] < plants.infrared / scale <= _POSSIBLE_INFRARED[1]
    return 2e-4 < brightness(values) / scale <= 2 * BRIGHTEST


def guess_scale(bands: Bands, values: Floats, dtype: np.dtype, plants: Plants) -> Guess:
    """The usual scale at which (pixels, bands), which show no light source, are reflectance."""
    bright, whole = brightness(values), bool(np.all(values % 1 == 0))
    if dtype == np.uint8 and whole:
        if bright <= 100 and plants.infrared > 255 * USUAL_INFRARED[0]:
            return Guess(100, "its bytes fit both percent and reflectance × 255")
        return Guess(100 if bright <= 100 else 255)
    if plants.infrared > 3 * bright:
        bright = plants.infrared  # The shore of a lake, or leaves on black cloth.
    elif not plants.pixels and _is_dark_water(bands, values):
        bright *= 10  # As bright as land would be.
    if bright <= BRIGHTEST and not whole:
        return Guess(1)
    stand = plants.pixels >= _STAND_PIXELS
    if bright <= 100 * BRIGHTEST and (not whole or (stand and 15 < plants.infrared <= 55)):
        return Guess(100)
    if bright <= 100 * BRIGHTEST and 55 < plants.infrared <= 110:
        return Guess(100, "its whole numbers fit both percent and shade × 1000")
    if bright <= 1000 and 110 < plants.infrared <= 800:
        return _thousand_or_shade(plants)
    # Cameras' mosaics fill their 16 bits, with reflectance × 32768 or × 65535.
    most = 10_000 * (USUAL_INFRARED[1] if dtype == np.uint16 else 1.2)
    if brightness(values) > 10_000 * BRIGHTEST or plants.infrared > most:
        return Guess(
            1,
            f"its values reach {brightness(values):,.6g}, which fits no usual scale (a camera's "
            "mosaic may be reflectance × 32768 or × 65535)",
        )
    return Guess(10_000)


def _is_dark_water(bands: Bands, values: Floats) -> bool:
    """Whether all of (pixels, bands) are a few spikes of noise above next to nothing."""
    faint = np.mean(values < 0.1 * values.max(axis=1, keepdims=True), axis=1)
    return bool(np.all(faint > 0.25) and not is_lit(bands, values, 0.4).any())


def _thousand_or_shade(plants: Plants) -> Guess:
    """Sunlit plants × 1,000 are as bright as shaded ones × 10,000, which the sky lights blue."""
    if plants.infrared <= 300 or plants.dense_blue_over_red <= 1:
        return Guess(1000)
    if plants.pixels < _STAND_PIXELS:
        return Guess(10_000)  # They are then too dark to be mapped, so no wrong value comes of it.
    if plants.blue_over_red > 1:
        return Guess(10_000, "its plants fit both reflectance × 1000 and shade × 10000")
    return Guess(1000)


def could_be_light(scale: float, dtype: np.dtype, plants: Plants) -> bool:
    """Whether radiance or counts could pass for reflectance × `scale`, going by their size.

    In any usual unit of radiance, sunlit plants are under 0.2 of some power of ten. That clears
    usual values from 0 to 1. Larger ones may be a camera's counts, but those are never signed.
    """
    usual = USUAL_INFRARED[0] <= plants.infrared / scale <= USUAL_INFRARED[1]
    return plants.pixels > 0 and not (usual and (scale == 1 or dtype.kind == "i"))
