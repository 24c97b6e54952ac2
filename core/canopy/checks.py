"""Whether spectra are those of single leaves, which is all that the lift can start from."""

import numpy as np

from ..arrays import Flags, Floats
from ..bands import Bands
from ..errors import LeafcubeError
from .constants import constants_at
from .inversion import LeafFit, fit_leaves
from .prospect import Prospect

# PROSPECT misses real leaves by 0.003 to 0.012 (root mean square), whatever their colour.
_MOST_MISFIT = 0.035
# A leaf sends on about half of the near infrared. The thickest reflect 0.65 of it.
_MOST_INFRARED = 0.72
_MOST_UNEXPLAINED = 0.3
_SHIFTS_NM = np.arange(-80.0, 81.0, 5.0)
_MOST_SHIFT_NM = 10.0


class NotLeavesError(LeafcubeError):
    """The spectra cannot be lifted."""


def check_leaves(bands: Bands, reflectance: Floats, fit: LeafFit) -> Flags:
    """Which of the (samples, bands) spectra a leaf explains. Raises where too few are leaves."""
    infrared = _level(bands, reflectance, 780, 900)
    misfit = np.sqrt(((fit.reflectance - reflectance) ** 2).mean(axis=1))
    if np.median(infrared) > _MOST_INFRARED:
        raise _refusal(
            f"they reflect {np.median(infrared):.2f} of the near infrared, and a leaf reflects "
            "about 0.5. Were they measured on a white backing, or in a stack? Measure single "
            "leaves on a black backing"
        )
    if signs := _canopy_signs(bands, reflectance, fit.contents[:, 0]):
        raise _refusal(
            f"they look like canopies ({signs}). If they are, train again with --level canopy"
        )
    if abs(shift_nm := _axis_shift(bands, reflectance)) > _MOST_SHIFT_NM:
        raise _refusal(
            f"their pigment and water bands lie about {abs(shift_nm):.0f} nm too "
            f"{'long' if shift_nm > 0 else 'short'}. Check the wavelengths in the file's header, "
            "and the spectrometer's calibration"
        )
    explained = (misfit <= _MOST_MISFIT) & ~too_bright(bands, reflectance)
    if np.mean(~explained) > _MOST_UNEXPLAINED:
        raise _refusal(
            f"no leaf explains {np.mean(~explained):.0%} of them (the best misses by "
            f"{np.median(misfit[~explained]):.2f}). Check that they are reflectance, and of leaves"
        )
    return explained


def too_bright(bands: Bands, reflectance: Floats) -> Flags:
    """Which spectra no single leaf gives, but only one on a white backing or in a stack."""
    return _level(bands, reflectance, 780, 900) > _MOST_INFRARED


def _refusal(reason: str) -> NotLeavesError:
    return NotLeavesError(
        f"The training spectra cannot be lifted to canopy level: {reason}. Close-range images of "
        "single leaves need no lift: map them with --scene leaf.",
        "model",
    )


def _level(bands: Bands, reflectance: Floats, low_nm: float, high_nm: float) -> Floats:
    """Mean reflectance over a span; NaN, which passes every check, where there are no bands."""
    inside = bands.between((low_nm, high_nm))
    return (
        reflectance[:, inside].mean(axis=1) if inside.any() else np.full(len(reflectance), np.nan)
    )


def _canopy_signs(bands: Bands, reflectance: Floats, chlorophyll_ug_cm2: Floats) -> str:
    """What marks the green spectra as canopies, if one strong sign or two weaker ones do.

    PROSPECT fits a canopy as well as a leaf, so the signs are what shade, soil and a stack of
    leaves alone do. The stack shows as about twice one leaf's fitted chlorophyll.
    """
    blue, green, red, edge, shoulder, plateau = (
        _level(bands, reflectance, centre_nm - 12, centre_nm + 12)
        for centre_nm in (485, 550, 670, 700, 795, 880)
    )
    lush = (green > 1.1 * red) & (shoulder > 2 * edge)
    if lush.sum() < max(3, len(lush) / 4):
        return ""
    floor = np.median(np.fmin(blue, red)[lush])
    low, infrared, high = np.percentile(shoulder[lush], (10, 50, 90))
    rise = np.median((plateau / shoulder)[lush]) - 1
    depth = np.median(chlorophyll_ug_cm2[lush])
    weights_and_signs = (
        (int(floor < 0.03) + int(floor < 0.02), f"darker than a leaf's surface, at {floor:.3f}"),
        (int(rise > 0.02), f"rising by {rise:.0%} across the near infrared"),
        (int(high - low > 0.33 * infrared), f"near infrared from {low:.2f} to {high:.2f}"),
        (int(infrared < 0.3) + int(infrared < 0.25), f"a dim near infrared of {infrared:.2f}"),
        (int(depth > 80), f"as deep a green as {depth:.0f} µg/cm² would give"),
    )
    if sum(weight for weight, _ in weights_and_signs) < 2:
        return ""
    return "; ".join(sign for weight, sign in weights_and_signs if weight)


def _axis_shift(bands: Bands, reflectance: Floats) -> float:
    """How far the wavelengths must be off for PROSPECT to fit far better; else 0."""
    some = reflectance[:: max(1, len(reflectance) // 10)]
    inside = bands.between((400 + _SHIFTS_NM[-1], 1700))
    if inside.sum() < 15:
        return 0.0
    some, bands = some[:, inside], bands.take(inside)
    misfits = []
    for shift_nm in _SHIFTS_NM:
        model = Prospect(constants_at(Bands(bands.centres_nm - shift_nm, bands.widths_nm)))
        misfits.append(np.median(((fit_leaves(model, some).reflectance - some) ** 2).mean(axis=1)))
    near = np.abs(_SHIFTS_NM) <= _MOST_SHIFT_NM / 2
    return (
        _SHIFTS_NM[np.argmin(misfits)] if min(misfits) < 0.7 * min(np.array(misfits)[near]) else 0.0
    )
