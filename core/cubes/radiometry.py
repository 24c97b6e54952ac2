"""What a cube's values are, judged from the shape and size of its spectra.

Reflectance is what is left once the light source is divided out. So radiance and counts give
themselves away by the light's own features, which every pixel shares whatever it shows.
"""

import numpy as np

from ..arrays import Floats
from ..bands import Bands

# (inside, left shoulder, right shoulder) of the air's absorptions, in nm.
_OXYGEN = ((757, 768), (745, 756), (771, 785))
_WATER_820 = ((812, 828), (785, 805), (843, 875))
_WATER_940 = ((928, 955), (860, 892), (978, 1060))
_WATER_1130 = ((1112, 1145), (1030, 1085), (1210, 1260))

# Reflectance above this is glint or noise, never the bright end of a whole scene.
BRIGHTEST = 1.5


def is_multispectral(bands: Bands) -> bool:
    """Whether they are a few bands far apart."""
    return 1 < len(bands) <= 16 and float(np.ptp(bands.centres_nm)) > 30 * (len(bands) - 1)


def light_in(bands: Bands, values: Floats) -> tuple[str, str] | None:
    """("sun" or "lamp", the evidence) where (pixels, bands) still hold their light, else None."""
    values = _brighter_half(values)
    oxygen, water_820, water_940, water_1130 = (
        _depth(bands, values, spans) for spans in (_OXYGEN, _WATER_820, _WATER_940, _WATER_1130)
    )
    # A correction can leave one absorption behind, but it does not leave several at full depth.
    backed = water_940 > 0.25 or water_1130 > 0.3 or (np.isnan(water_940) and water_820 > 0.06)
    # In dry air there is only oxygen to go by. Wider bands blur its narrow dip.
    width_nm = bands.widths_nm[np.abs(bands.centres_nm - 762).argmin()]
    full = oxygen > np.interp(width_nm, (6, 11), (0.3, 0.23)) and not water_940 < 0.08
    if full or oxygen > 0.4 or (oxygen > 0.12 and backed):
        return "sun", f"oxygen in the air takes {oxygen:.0%} of the signal at 762 nm"
    if water_940 > 0.35 and not (water_1130 < 0.35 or oxygen < 0.04):
        return "sun", f"water vapour takes {water_940:.0%} of the signal at 940 nm"
    if water_1130 > 0.45 and np.isnan(water_940) and not oxygen < 0.04:
        return "sun", f"water vapour takes {water_1130:.0%} of the signal at 1130 nm"

    def level(low_nm: float, high_nm: float) -> Floats:
        return _level(bands, values, (low_nm, high_nm))

    with np.errstate(all="ignore"):
        blue, red, infrared = level(430, 480), level(650, 685), level(775, 810)
        green = infrared > 1.2 * red
        # The sun gives a fifth as much at 1650 nm as at 800 nm, and a third more blue than red.
        solar = (level(1600, 1700) < 0.16 * infrared) & (blue > 1.15 * red)
        if green.mean() > 0.1 and solar[green].mean() > 0.7:
            return "sun", "its spectra fall from blue to infrared as sunlight does"
        # A silicon detector fades towards 1000 nm, where land and leaves stay bright. Water
        # darkens there too, but it is dark at 800 nm already.
        peak = np.fmax(infrared, np.fmax(red, level(540, 600)))
        far, near = level(965, 1000) / infrared, level(880, 905) / infrared
        fades = np.where(np.isnan(far), near < 0.75, (far < 0.35) & (near < 0.8))
        if np.mean(fades & (infrared > 0.6 * peak) & ~(blue > 0.5 * peak)) > 0.7:
            return "lamp", "its spectra rise and fade with the lamp and the detector"
    return None


def _brighter_half(values: Floats) -> Floats:
    """Water and shadow are mostly noise in the infrared, where the evidence lies."""
    brightness = values.mean(axis=1)
    return values[brightness >= np.median(brightness)]


def _level(bands: Bands, values: Floats, span_nm: tuple[float, float]) -> Floats:
    """Each pixel's mean over a span: NaN where there are no bands."""
    inside = bands.between(span_nm)
    return values[:, inside].mean(axis=1) if inside.any() else np.full(len(values), np.nan)


def _depth(bands: Bands, values: Floats, spans_nm: tuple[tuple[int, int], ...]) -> float:
    """The typical share of the signal that an absorption takes at its deepest band, or NaN."""
    inside, left, right = (bands.between(span) for span in spans_nm)
    if not (inside.any() and left.any() and right.any()):
        return np.nan
    left_nm, right_nm = bands.centres_nm[left].mean(), bands.centres_nm[right].mean()
    along = (bands.centres_nm[inside] - left_nm) / (right_nm - left_nm)
    low, high = (values[:, side].mean(axis=1, keepdims=True) for side in (left, right))
    shoulders = low + along * (high - low)
    lit = (shoulders > 0).all(axis=1)
    if not lit.any():
        return np.nan
    ratios = np.median(values[lit][:, inside] / shoulders[lit], axis=0)
    # A shift in wavelength leaves a spike beside the dip, and the two cancel.
    return float(1 - ratios.min() - max(ratios.max() - 1, 0))


def brightness(values: Floats) -> float:
    """The bright end of (pixels, bands), past the reach of a few glints and noisy bands."""
    return float(np.quantile(np.quantile(values, 0.85, axis=1), 0.9))


def guess_scale(bands: Bands, values: Floats, dtype: np.dtype) -> float | None:
    """The usual scale at which (pixels, bands) are reflectance. None if they fit none.

    Vegetation settles what brightness alone cannot: it reflects 10% to 100% of the near infrared.
    """
    level, whole = brightness(values), bool(np.all(values % 1 == 0))
    if level <= BRIGHTEST:
        return 1.0
    if dtype == np.uint8 and whole:
        return 100.0 if level <= 100 else 255.0
    red, infrared = _level(bands, values, (650, 685)), _level(bands, values, (760, 900))
    # Dark water can be all but 0 in the red, which no leaf is.
    green = (infrared > 3 * red) & (infrared > 0.3 * level) & (red > 0.02 * infrared)
    green &= ~(_level(bands, values, (540, 570)) > 0.6 * infrared)
    leaves = float(np.quantile(infrared[green], 0.9)) if green.mean() > 0.02 else np.nan
    if level <= 100 * BRIGHTEST and (not whole or leaves <= 110):
        return 100.0
    if 110 < leaves <= 800 and level <= 1000:
        return 1000.0
    # Mosaics of multispectral cameras are often × 32768, which puts leaves near or over 10,000.
    if leaves > (8000 if is_multispectral(bands) else 12_000):
        return None
    return 10_000.0 if level <= 10_000 * BRIGHTEST else None
