"""From what a file stores to ascending nanometres and reflectance from 0 to 1."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..bands import MAX_BANDS, WATER_VAPOUR_NM, Bands
from ..errors import LeafcubeError
from .cells import listing
from .samples import MAX_SAMPLES, Samples

SHORTEST_NM = 150.0
LONGEST_NM = 30_000.0

_MOST_DETECTORS = 4
_SCALES = {1.0: "fractions", 100.0: "percent", 10_000.0: "reflectance × 10000"}
# Reflectance can pass 1 beside a dirty panel or in glint, but a bright spectrum stays under this.
_BRIGHTEST = 1.6


def in_nanometres(wavelengths: Floats) -> Floats:
    """Wavelengths in nm. Their size tells micrometres from nanometres; labels often lie."""
    return np.round(wavelengths * 1000, 6) if np.median(wavelengths) < 100 else wavelengths


def to_samples(
    path: Path,
    ids: Sequence[str],
    wavelengths: Floats,
    values: Floats,
    scale: float | None = None,
    fwhm_nm: Floats | None = None,
) -> Samples:
    """Samples from (samples, wavelengths) values, of which `scale` means a reflectance of 1.

    Without a `scale`, the values' size decides it. Bands that hold nothing are left out.
    """
    if len(ids) > MAX_SAMPLES or len(wavelengths) > MAX_BANDS:
        raise LeafcubeError(
            f"{path} holds {len(ids):,} spectra of {len(wavelengths):,} bands. The limits are "
            f"{MAX_SAMPLES:,} spectra and {MAX_BANDS:,} bands. Split or resample it."
        )
    if len(wavelengths) == 0 or not np.all((wavelengths > 0) & (wavelengths < 1e6)):
        raise LeafcubeError(f"{path} has no usable wavelengths. Export the file again.")
    centres_nm = in_nanometres(wavelengths)
    if centres_nm.min() < SHORTEST_NM / 10 or not SHORTEST_NM < np.median(centres_nm) < LONGEST_NM:
        raise LeafcubeError(
            f"{path} has wavelengths from {wavelengths.min():g} to {wavelengths.max():g}, which "
            "are neither nanometres nor micrometres. Export it with one of those."
        )
    notes = []
    present = np.abs(values) < 1e30  # libraries mark deleted channels with -1.23e34 and the like
    if not present.all():
        values = np.where(present, values, np.nan)
    used = (present & (values != 0)).any(axis=0)
    if len(ids) < 3:
        used[:] = present.any()  # too few spectra to tell a dead band from a gap in one of them
    if not used.any():
        raise LeafcubeError(f"{path} has wavelengths but no values. Export the file again.")
    if not used.all():
        notes.append(f"{path.name}: left out {np.sum(~used):,} bands that are empty or all zero.")

    order = _ascending(centres_nm, used, trim_overlaps=fwhm_nm is None)
    if len(order) != len(centres_nm) or np.any(np.diff(order) != 1):
        values = values[:, order]
    distinct_nm, starts, counts = np.unique(centres_nm[order], True, return_counts=True)
    if len(distinct_nm) < len(order):
        values = np.add.reduceat(values, starts, axis=1) / counts
    bands = Bands(distinct_nm, None if fwhm_nm is None else fwhm_nm[order][starts])

    scales = np.full(len(ids), scale) if scale else _scales(path, ids, bands, values, notes)
    reflectance = values if np.all(scales == 1) else values / scales[:, None]
    return Samples(tuple(ids), bands, reflectance, files=(path,), notes=tuple(notes))


def one_spectrum(path: Path, wavelengths: Floats, values: Floats, scale: float | None) -> Samples:
    """The sample in a spectrometer's file, named after the file."""
    return to_samples(path, [file_id(path)], wavelengths, values[None], scale)


def file_id(path: Path) -> str:
    """A file's name without its extension, unless that is the spectrum's number (leaf.003)."""
    name = path.name if path.suffix[1:].isdecimal() else path.stem
    return name.removesuffix(".spectrum").removesuffix(".asd")


def with_notes(samples: Samples, *notes: str) -> Samples:
    """The samples with more notes."""
    return replace(samples, notes=samples.notes + notes)


def over_reference(target: Floats, reference: Floats) -> Floats:
    """Reflectance from a target's counts and a white panel's; NaN where the panel gave none."""
    with np.errstate(all="ignore"):
        return np.where(reference != 0, target / reference, np.nan)


def _ascending(centres_nm: Floats, used: Flags, trim_overlaps: bool) -> Integers:
    """The used bands in ascending order, with overlapping detectors each cut at the middle.

    Detectors disagree by a few percent where they overlap, so interleaving them draws a saw.
    """
    order = np.flatnonzero(used)
    if np.sum(np.sign(np.diff(centres_nm[order]))) < 0:
        order = order[::-1]
    turns = np.flatnonzero(np.diff(centres_nm[order]) < 0) + 1
    if trim_overlaps and 0 < len(turns) < _MOST_DETECTORS:
        detectors = np.split(order, turns)
        for index in range(len(turns)):
            low, high = (centres_nm[each] for each in detectors[index : index + 2])
            if low[0] < high[0] < low[-1] < high[-1] and np.sum(high < low[-1]) < len(high) / 2:
                middle_nm = (low[-1] + high[0]) / 2
                detectors[index] = detectors[index][low <= middle_nm]
                detectors[index + 1] = detectors[index + 1][high > middle_nm]
        order = np.concatenate(detectors)
    return order[np.argsort(centres_nm[order], kind="stable")]


def _brightness(bands: Bands, values: Floats) -> Floats:
    """Each spectrum's 80th percentile over the bands where instruments are quiet, or NaN."""
    quiet = bands.between((450, 1750)) & ~bands.between(*WATER_VAPOUR_NM)
    places = np.flatnonzero(quiet if quiet.any() else ~quiet)
    ordered = np.sort(values[:, places[:: max(1, len(places) // 64)]], axis=1)
    counts = np.sum(~np.isnan(ordered), axis=1)
    return ordered[np.arange(len(values)), (0.8 * counts).astype(int)]


def _scales(
    path: Path, ids: Sequence[str], bands: Bands, values: Floats, notes: list[str]
) -> Floats:
    """For each spectrum, the stored value that means a reflectance of 1."""
    brightness = _brightness(bands, values)
    lit = np.sort(brightness[brightness > 0])
    usual = lit[len(lit) // 2] if len(lit) else 0.0
    scale = next((scale for scale in _SCALES if usual <= _BRIGHTEST * scale), None)
    # With the near infrared in view, 500 may be a leaf × 1000 or something black × 10000.
    if scale is None or (scale > 100 and usual < 800 and bands.centres_nm[-1] > 800):
        raise LeafcubeError(
            f"{path} holds values around {usual:.4g}, which are not reflectance as fractions, "
            "percent or × 10000. Divide them by the white reference, or by their scale."
        )
    if scale != 1:
        notes.append(f"{path.name}: read the values as {_SCALES[scale]}.")
    scales = np.full(len(values), scale)
    # Tables pasted together from two exports: some rows are a hundred times off the rest.
    for other, spelling in _SCALES.items():
        ratio = brightness / other / max(usual / scale, 1e-9)
        rows = np.flatnonzero((ratio > 0.5) & (ratio < 2) & (brightness <= _BRIGHTEST * other))
        if other != scale and len(rows):
            scales[rows] = other
            notes.append(
                f"{path.name}: read {listing([ids[i] for i in rows.tolist()])} as {spelling}."
            )
    return scales
