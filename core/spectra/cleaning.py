"""Cleaning spectra before training: noise, steps between detectors, and repeated measurements."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Flags, Floats, Integers, evenly
from ..bands import Bands

_FIT_NM = 8.0
_FIT_BANDS = 3
_WIDEST_STEP_NM = 5.0
# The outer detectors drift most at the splice, and little at this distance from it.
_TAPER_NM = (275.0, 150.0)
_DEVIANT_TIMES = 5.0
_DEVIANT_REFLECTANCE = 0.01


def noise_of(reflectance: Floats) -> float:
    """The usual noise in (spectra, ascending bands), from fourth differences, which a smooth curve
    hardly has. They hold √70 standard deviations, and their median size is 0.6745 of that."""
    rough = np.abs(np.diff(reflectance[evenly(len(reflectance), 200)], 4, axis=1))
    rough = rough[np.isfinite(rough)]
    return float(np.median(rough) / (0.6745 * np.sqrt(70))) if rough.size else 0.0


def correct_splices(
    bands: Bands, reflectance: Floats, at_nm: Sequence[float] = (1000, 1800)
) -> Floats:
    """Remove the steps where a spectrometer changes detector, from (samples, ascending bands).

    A step is the gap between straight lines fitted to either side of a splice, so a slope across
    it is kept. The detector after the first splice is the steadiest and stays as it is. The others
    are moved to meet it, by an amount that falls as a parabola to nothing away from the splice.
    A splice outside the bands, or among bands too coarse to show one, is left alone.
    """
    corrected = reflectance.astype(np.result_type(reflectance, np.float32))
    centres_nm = bands.centres_nm
    for number, splice_nm in enumerate(sorted(at_nm)):
        after = int(np.searchsorted(centres_nm, splice_nm, side="right"))
        if not _FIT_BANDS <= after <= len(bands) - _FIT_BANDS:
            continue
        if np.diff(centres_nm[after - _FIT_BANDS : after + _FIT_BANDS]).max() > _WIDEST_STEP_NM:
            continue
        offset_nm = centres_nm - centres_nm[after - 1 : after + 1].mean()
        count = max(_FIT_BANDS, int(np.sum(np.abs(offset_nm) <= _FIT_NM)) // 2)
        below, above = (
            reflectance[:, side] @ np.linalg.pinv(np.vander(offset_nm[side], 2))[1]
            for side in (slice(max(after - count, 0), after), slice(after, after + count))
        )
        step = np.nan_to_num(above - below)
        direction = 1 if number else -1
        share = 1 - direction * offset_nm / _TAPER_NM[min(number, 1)]
        moved = (share > 0) & (share < 1)
        corrected[:, moved] -= direction * step[:, None] * share[moved] ** 2
    return corrected


def deviant_replicates(reflectance: Floats, groups: Integers) -> Flags:
    """Which spectra lie far from the other repeats of their leaf, as when the clip slipped.

    A spectrum's distance is the root mean square of its difference from its group's median. It is
    deviant beyond 0.01 and 5 times the usual distance, in its own group and over all groups.
    Groups of fewer than three cannot outvote a member, and no group loses half of its members.
    """
    distance, usual = np.zeros(len(groups)), np.zeros(len(groups))
    judged = [rows for rows in _members(groups) if len(rows) >= 3]
    for rows in judged:
        squares = np.nan_to_num(reflectance[rows] - np.median(reflectance[rows], axis=0)) ** 2
        distance[rows] = np.sqrt(squares.mean(axis=1))
        usual[rows] = np.sort(distance[rows])[len(rows) // 2]
    overall = np.quantile(distance[np.concatenate(judged)], 0.7, method="lower") if judged else 0.0
    return distance > np.maximum(_DEVIANT_TIMES * np.maximum(usual, overall), _DEVIANT_REFLECTANCE)


def average_replicates(reflectance: Floats, groups: Integers) -> Floats:
    """The mean of each group's rows, in the order of `np.unique(groups)`, ignoring NaN.

    It averages targets too: the rows may be numbers or spectra.
    """
    order = np.argsort(groups, kind="stable")
    starts = np.unique(groups[order], return_index=True)[1]
    present = ~np.isnan(reflectance[order])
    totals = np.add.reduceat(np.where(present, reflectance[order], 0), starts)
    counts = np.add.reduceat(present, starts, dtype=totals.dtype)
    return totals / np.where(counts > 0, counts, np.nan)


def _members(groups: Integers) -> list[Integers]:
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
