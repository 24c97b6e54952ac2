"""What a sample of a cube's pixels shows, whatever its units: how bright it is, and its plants.

Green plants are the one reference that every scene worth mapping has. Their reflectance is known
well enough to give away a light source that is still in the values, and the values' scale.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats
from ..bands import Bands

# Reflectance above this is glint or noise, never the bright end of a whole scene.
BRIGHTEST = 1.5

_BLUE_NM, GREEN_NM, RED_NM, _INFRARED_NM = (440, 495), (540, 570), (650, 685), (760, 900)
# The near-infrared plateau, clear of the red edge and of water's absorption at 970 nm.
_PLATEAU_NM = ((770, 895), (1000, 1090))
# Leaves and petals both absorb evenly here.
_LEVEL_BLUE_NM = (430, 480)


@dataclass(frozen=True)
class Plants:
    """A sample's green `pixels`. Each figure is NaN without any, or without the bands for it.

    `infrared` is that of the brightest tenth. `slope` is the plateau's rise in 100 nm, as a share.
    `blue_over_red` is the median, and `dense_blue_over_red` that where no soil shows.
    `blue_slope` is the rise through the blue, as `slope` is measured.
    """

    pixels: int = 0
    infrared: float = np.nan
    slope: float = np.nan
    blue_over_red: float = np.nan
    dense_blue_over_red: float = np.nan
    blue_slope: float = np.nan


def find_plants(bands: Bands, values: Floats) -> Plants:
    """The plants in (pixels, bands), which may be radiance or counts."""
    red_nm = RED_NM if bands.between(RED_NM).any() else (620, 695)
    blue, green, red, infrared = (
        level(bands, values, span) for span in (_BLUE_NM, GREEN_NM, red_nm, _INFRARED_NM)
    )
    plants = (infrared > 2 * red) & (red > 0.01 * infrared) & ~(green > 0.7 * infrared)
    plants &= is_lit(bands, values, 0.4) & (infrared > 0.3 * brightness(values))
    if not plants.any():
        return Plants()
    ratios, dense = blue[plants] / red[plants], (infrared > 6 * red)[plants]
    mean = values[plants].mean(axis=0)
    plateau = bands.between(*_PLATEAU_NM) & (bands.centres_nm - bands.widths_nm / 2 > 765)
    return Plants(
        pixels=int(plants.sum()),
        infrared=float(np.quantile(infrared[plants], 0.9)),
        slope=_slope(bands, mean, plateau, 45),
        blue_over_red=float(np.median(ratios)),
        dense_blue_over_red=float(np.median(ratios[dense])) if dense.any() else np.nan,
        blue_slope=_slope(bands, mean, bands.between(_LEVEL_BLUE_NM), 15),
    )


def _slope(bands: Bands, spectrum: Floats, inside: Flags, least_span_nm: float) -> float:
    inside = inside & (spectrum > 0)
    if not inside.any() or np.ptp(bands.centres_nm[inside]) < least_span_nm:
        return np.nan
    return float(np.polyfit(bands.centres_nm[inside] / 100, np.log(spectrum[inside]), 1)[0])


def is_lit(bands: Bands, values: Floats, least: float = 0.1) -> Flags:
    """Which of (pixels, bands) keep the `least` share of their peak all along the near infrared.

    Dark water is mere noise there.
    """
    inside = values[:, bands.between((745, 756), (770, 890))]
    if not inside.size:
        return np.ones(len(values), bool)
    return inside.min(axis=1) > least * inside.max(axis=1)


def level(bands: Bands, values: Floats, span_nm: tuple[float, float]) -> Floats:
    """The mean of (..., bands) over a span: NaN where there are no bands."""
    inside = bands.between(span_nm)
    return values[..., inside].mean(axis=-1) if inside.any() else np.full(values.shape[:-1], np.nan)


def brightness(values: Floats) -> float:
    """The bright end of (pixels, bands), past the reach of a few glints and noisy bands."""
    return float(np.quantile(np.quantile(values, 0.85, axis=1), 0.9))
