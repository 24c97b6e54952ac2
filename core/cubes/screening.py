"""Which bands and values are not to be used, from a sample of a cube's pixels."""

from itertools import pairwise

import numpy as np

from ..arrays import Flags, Floats
from ..bands import WATER_VAPOUR_NM, Bands
from .cube import Cube
from .sampling import Survey, is_missing

_USUAL_FILL = (-9999, -32768, -32767, 65535, 32767)


def find_nodata(found: Survey, declared: float | None) -> tuple[float | None, list[str]]:
    """The value that marks a band of a pixel as missing. Whole pixels of fill need none."""
    stored = found.stored
    if declared == 0 and stored.size:
        zeros = stored == 0
        shares = zeros[zeros.mean(axis=1) <= 0.5].mean(axis=0) if not zeros.all() else np.zeros(1)
        if np.mean((shares > 0) & (shares < 0.25)) > 0.02:
            return None, [
                "Dark pixels are 0 in a few bands, so 0 marks no data only where all bands are 0."
            ]
    if declared is not None:
        return (declared if np.isfinite(declared) else None), []
    highest = float(np.max(found.fill, where=np.isfinite(found.fill), initial=0))
    for value in (*_USUAL_FILL, *[highest] * (highest >= 9999)):
        whole = (found.fill == value).all(axis=0).any()
        if whole or (value < 0 and (stored == value).any()):
            return float(value), [f"{value:g} was taken to mean no data."]
    lowest = float(np.min(stored, where=np.isfinite(stored), initial=0))
    return (lowest, [f"{lowest:g} was taken to mean no data."]) if lowest < -1e30 else (None, [])


def is_byte_swapped(stored: np.ndarray) -> bool:
    """Whether the spectra in (bands, pixels) are far smoother with their bytes turned round."""
    with np.errstate(all="ignore"):
        own, swapped = (
            np.mean(np.abs(np.diff(each, axis=0)) < 0.2 * np.abs(each[1:]))
            for each in (stored.astype(float), stored.byteswap().astype(float))
        )
    return len(stored) > 16 and bool(swapped > 0.75 and own < 0.5)


def empty_bands(stored: np.ndarray, nodata: float | None, bands: Bands) -> Flags:
    """Bands of (bands, pixels) that are mostly missing, or hold one value that is no measurement.

    One value above 0 counts only where the bands on both sides vary and jump to it: a uniform or
    simulated scene is constant too.
    """
    missing = is_missing(stored, nodata)
    empty = missing.mean(axis=1) > 0.5
    low = np.where(missing, np.inf, stored).min(axis=1)
    high = np.where(missing, -np.inf, stored).max(axis=1)
    constant = (low == high) & ~empty
    empty |= constant & ((high <= 0) | np.isin(high, _USUAL_FILL))
    order = np.argsort(bands.centres_nm, kind="stable")
    order = order[~empty[order]]
    if constant[order].any():
        middle = np.nanmedian(np.where(missing, np.nan, stored)[order], axis=1)
        edges = [0, *(np.flatnonzero(np.diff(middle)) + 1), len(order)]
        for first, end in pairwise(edges):
            sides = [side for side in (first - 1, end) if 0 <= side < len(order)]
            jumps = np.abs(middle[sides] / middle[first] - 1) > 0.3 if middle[first] else False
            dense = np.ptp(bands.centres_nm[order[[first, *sides]]]) < 30 * (end - first + 1)
            if sides and dense and np.all(jumps & ~constant[order[sides]]):
                empty[order[first:end]] |= constant[order[first:end]]
    return empty


def water_vapour_bands(cube: Cube, values: Floats) -> Flags:
    """The bands that the air blots out, unless (bands, pixels) show a lamp and a short path."""
    bands, good = cube.bands, cube.good
    wet = bands.between(*WATER_VAPOUR_NM)
    deepest = bands.between((1355, 1400), (1820, 1900))
    if cube.grid.crs or not values.size or not deepest.any() or not good[deepest].all():
        return wet
    spectrum = np.median(values, axis=1)
    for inside, beside in (((1355, 1385), (1250, 1320)), ((1820, 1860), (1700, 1770))):
        band, clear = (good & bands.between(span) for span in (inside, beside))
        if band.any() and clear.any():
            ratios = spectrum[band] / max(spectrum[clear].mean(), 1e-30)
            if ratios.min() < 0.45 or ratios.max() > 1.25:
                return wet
    noise = _noise(cube, values)
    usual = float(np.median(noise[good & ~wet])) if (good & ~wet).any() else 0.0
    floor = max(usual, 0.003 * float(spectrum.max()))
    return wet & (noise[deepest].mean() > 4 * floor)


def dead_ends(cube: Cube, values: Floats) -> Flags:
    """The bands at either end whose reflectance in (bands, pixels) is negative or mostly noise.

    The bar is high, so that the flight lines of one sensor keep the same bands.
    """
    dead, order = np.zeros(len(cube.bands), bool), cube.usable
    if len(order) < 30 or values.shape[1] < 20:
        return dead
    noise = _noise(cube, values)[order]
    weak = (noise > max(0.04, 5 * float(np.median(noise)))) | (
        (values[order] > 0).mean(axis=1) < 0.05
    )
    for step in (1, -1):
        # One better band among the weak ones does not end the stretch.
        inward = weak[::step]
        sound = np.flatnonzero(~(inward[:-1] | inward[1:]))
        dead[order[::step][: sound[0] if len(sound) else 0]] = True
    return dead


def _noise(cube: Cube, values: Floats) -> Floats:
    """Each good band's standard deviation about the line through its neighbours, robustly."""
    noise, order = np.zeros(len(cube.bands)), cube.usable
    if len(order) > 2:
        bend = np.diff(values[order], 2, axis=0)
        spread = np.median(np.abs(bend - np.median(bend, axis=1, keepdims=True)), axis=1)
        # The median absolute deviation is 0.6745 σ, and a second difference has √6 σ.
        noise[order] = np.pad(spread / (0.6745 * np.sqrt(6)), 1, mode="edge")
    return noise
