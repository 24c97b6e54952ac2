"""Missing and junk reflectance: what can be bridged, and which samples or bands must go."""

import numpy as np

from ..arrays import Flags, Floats
from ..bands import WATER_VAPOUR_NM, Bands

# Glint and a dirty panel take real reflectance a little past 0 and 1, but not this far.
_BELIEVABLE = (-0.15, 1.5)
_WIDEST_BRIDGE_NM = 12.0
_ROUGH = 0.02


def without_junk(bands: Bands, reflectance: Floats) -> Floats:
    """A copy with NaN for what cannot be reflectance.

    That is any value far outside 0 to 1, a spectrum that is flat or mostly such values, and the
    whole of a water-vapour span that is noise in sunlit spectra.
    """
    believable = (reflectance >= _BELIEVABLE[0]) & (reflectance <= _BELIEVABLE[1])
    junk = ~believable & ~np.isnan(reflectance)
    values = np.where(believable, reflectance, np.nan)
    flat = (np.fmax.reduce(values, axis=1) == np.fmin.reduce(values, axis=1)) & (len(bands) > 3)
    broken = flat | (junk.sum(axis=1) > believable.sum(axis=1))
    values[broken] = np.nan
    if broken.all():
        return values
    elsewhere = _roughness(values[:, ~bands.between(*WATER_VAPOUR_NM)])
    for span_nm in WATER_VAPOUR_NM:
        inside = bands.between(span_nm)
        noisy = junk[:, inside].sum(axis=1) > 0
        if inside.any() and bands.widths_nm[inside].max() < 5:
            noisy |= _roughness(values[:, inside]) > np.maximum(_ROUGH, 10 * elsewhere)
        if noisy[~broken].mean() > 0.1:
            values[:, inside] = np.nan
    return values


def _roughness(values: Floats) -> Floats:
    """Each spectrum's mean absolute second difference."""
    steps = np.nan_to_num(np.abs(np.diff(values, 2, axis=1)))
    return steps.sum(axis=1) / max(steps.shape[1], 1)


def bridge_gaps(bands: Bands, values: Floats) -> int:
    """Fill a sample's short gaps with straight lines, in place, and count the values filled.

    A band that most samples lack is left as it is.
    """
    missing = np.isnan(values)
    usual = missing.mean(axis=0) < 0.5
    centres_nm, filled = bands.centres_nm, 0
    for row in np.flatnonzero((missing & usual).any(axis=1) & ~missing.all(axis=1)):
        known = np.flatnonzero(~missing[row])
        gaps = np.flatnonzero(missing[row] & usual)
        after = np.searchsorted(known, gaps)
        edges_nm = np.r_[-np.inf, centres_nm[known], np.inf]
        short = gaps[edges_nm[after + 1] - edges_nm[after] <= _WIDEST_BRIDGE_NM]
        values[row, short] = np.interp(centres_nm[short], centres_nm[known], values[row, known])
        filled += len(short)
    return filled


def complete_part(missing: Flags) -> tuple[Flags, Flags]:
    """The samples and bands of a large part without gaps, from (samples, bands) flags.

    Bands are admitted from the fullest down, and each costs the samples that lack it. The part
    kept has the most samples × bands; bands that one sample in fifty lacks cost those samples.
    """
    lacking = missing.sum(axis=0)
    order = np.argsort(lacking, kind="stable")
    ordered = missing[:, order]
    first_gap = np.where(ordered.any(axis=1), ordered.argmax(axis=1), len(order))
    counts = np.arange(1, len(order) + 1)
    complete = len(missing) - np.searchsorted(np.sort(first_gap), counts)
    affordable = np.count_nonzero(complete >= complete[0] - max(1, len(missing) // 50))
    admitted = max(int(np.argmax(complete * counts)) + 1, affordable)
    kept = np.zeros(len(order), bool)
    kept[order[:admitted]] = True
    return first_gap >= admitted, kept
