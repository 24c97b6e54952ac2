"""The two ends of a camera's range: the signal that it gives in the dark, and saturation."""

from dataclasses import replace

import numpy as np

from ...arrays import Flags, Floats
from ...errors import LeafcubeError
from ..cube import Cube
from ..radiometry import RED_NM, level
from ..sampling import affordable_patches, sample_with_share, survey

# Of converters with 8 to 16 bits. Some cameras shift 12 bits to the top of 16.
_CEILINGS = (255, 1023, 4095, 16383, 32767, 65520, 65535)
_SAMPLE_PIXELS = 2000
_BLUE_NM = (410, 495)
# As reflectance in the red. Waxy leaves, which fall through the blue, mimic nearly this much.
_MOST_DARK_SIGNAL = 0.02


def is_saturated(stored: np.ndarray) -> Flags:
    """Which stored values are the highest, where that is a converter's ceiling."""
    highest = np.max(stored, where=np.isfinite(stored), initial=0)
    return (stored == highest) & (highest in _CEILINGS)


def without_saturated_pixels(cube: Cube) -> Cube:
    """The unconverted cube, with no data where a band in use is at the camera's ceiling."""
    patches = affordable_patches(cube.source, len(cube.bands))
    stored = survey(
        cube.source, cube.grid, cube.usable, cube.nodata, _SAMPLE_PIXELS, patches
    ).stored
    # A declared 0 can go: pixels that are 0 throughout have no data in any case.
    if cube.nodata or not stored.size:
        return cube
    saturated = is_saturated(stored)
    if saturated.sum() > 2:
        note = f"Pixels that are saturated, at {stored.max():g}, were left out."
        return replace(cube, nodata=float(stored.max())).noting(note)
    return replace(cube, nodata=65535.0) if stored.dtype == np.uint16 else cube


def check_dark_signal(cube: Cube, light: Floats, advice: str) -> None:
    """Refuse an unconverted cube in which black is not 0. `light` is a white surface's signal.

    Plants and soil are flat or rise through the blue, and a camera's signal rises steeply there.
    So the dark pixels' values lie on a line against the white's, and its intercept is black.
    """
    bands, light = cube.bands.take(cube.usable), light[cube.usable]
    blue = bands.between(_BLUE_NM) & (light > 0)
    if blue.sum() < 5 or light[blue].max() < 1.8 * light[blue].min():
        return
    patches = affordable_patches(cube.source, len(cube.bands))
    pixels = sample_with_share(cube, _SAMPLE_PIXELS, patches)[0][:, blue]
    if not len(pixels):
        return
    darker = pixels[np.argsort(pixels.mean(axis=1))[: len(pixels) // 4 + 1]]
    black = np.polyfit(light[blue], darker.mean(axis=0), 1)[1]
    if black > _MOST_DARK_SIGNAL * level(bands, light, RED_NM):
        raise LeafcubeError(
            f"In {cube.path}, black is about {black:.3g} and not 0, which would make dark leaves "
            f"too bright. {advice}",
            "dark",
        )
