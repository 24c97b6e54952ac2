"""Samples from many files as one set, on bands that all of them cover."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..bands import SAME_NM, Bands
from ..errors import LeafcubeError
from .cells import listing, name_key
from .samples import Samples


def merge(parts: Sequence[Samples]) -> Samples:
    """One set of the parts' samples, in order. A mix of instruments gets the coarsest's bands."""
    if len(parts) == 1:
        return parts[0]
    levels = {part.level: part.files[0] for part in parts if part.level}
    if len(levels) > 1:
        raise LeafcubeError(
            f"{levels['leaf']} holds leaf spectra and {levels['canopy']} canopy spectra. "
            "Use one kind at a time."
        )
    instruments: dict[tuple[bytes, ...], list[int]] = defaultdict(list)
    for number, part in enumerate(parts):
        arrays = (part.bands.centres_nm, part.bands.fwhm_nm)
        instruments[tuple(each.tobytes() for each in arrays if each is not None)].append(number)
    notes = _condensed([note for part in parts for note in part.notes])
    bands = parts[0].bands
    if len(instruments) > 1:
        bands = _common_bands([parts[numbers[0]] for numbers in instruments.values()])
        notes.append(
            f"The files have {len(instruments):,} different sets of bands. All were put on "
            f"{len(bands):,} bands from {bands}, the range that they share."
        )
    starts = np.cumsum([0, *map(len, parts)])
    reflectance = np.empty((starts[-1], len(bands)))
    for numbers in instruments.values():
        rows = np.concatenate([np.arange(starts[each], starts[each + 1]) for each in numbers])
        values = np.concatenate([parts[each].reflectance for each in numbers])
        reflectance[rows] = _resampled(parts[numbers[0]].bands, values, bands)
    return Samples(
        ids=tuple(each for part in parts for each in part.ids),
        bands=bands,
        reflectance=reflectance,
        columns=_all_columns(parts),
        level=next(iter(levels), None),
        files=tuple(file for part in parts for file in part.files),
        notes=tuple(notes),
    )


def _common_bands(parts: list[Samples]) -> Bands:
    starts_last = max(parts, key=lambda part: part.bands.centres_nm[0])
    ends_first = min(parts, key=lambda part: part.bands.centres_nm[-1])
    span_nm = (starts_last.bands.centres_nm[0], ends_first.bands.centres_nm[-1])
    coarsest = min((part.bands for part in parts), key=lambda each: each.between(span_nm).sum())
    shared = np.max([part.bands.distance_nm(coarsest.centres_nm) for part in parts], 0) < SAME_NM
    if shared.sum() < 2:
        raise LeafcubeError(
            f"The files share no wavelengths: {ends_first.files[0]} covers {ends_first.bands}, and "
            f"{starts_last.files[0]} covers {starts_last.bands}. Leave one of them out."
        )
    return Bands(coarsest.centres_nm[shared]) if coarsest.fwhm_nm is None else coarsest.take(shared)


def _resampled(bands: Bands, reflectance: Floats, wanted: Bands) -> Floats:
    if np.array_equal(bands.centres_nm, wanted.centres_nm):
        return reflectance
    same = bands.find(wanted)
    if np.all(same >= 0) and np.allclose(bands.widths_nm[same], wanted.widths_nm, rtol=0.1):
        return reflectance[:, same]
    weights, missing = bands.weights(wanted), np.isnan(reflectance)
    if not missing.any():
        return reflectance @ weights
    present = ~missing @ weights
    return np.where(missing, 0, reflectance) @ weights / np.where(present > 0.9, present, np.nan)


def _all_columns(parts: Sequence[Samples]) -> dict[str, tuple[str, ...]]:
    """Every part's columns, those that differ only in case or spacing as one."""
    spellings: dict[str, str] = {}
    columns: dict[str, list[str]] = {}
    start, count = 0, sum(map(len, parts))
    for part in parts:
        taken = set()
        for name, column in part.columns.items():
            first = spellings.setdefault(name_key(name), name)
            name = name if first in part.columns or first in taken else first
            taken.add(name)
            if name not in columns:
                columns[name] = [""] * count
            columns[name][start : start + len(part)] = column
        start += len(part)
    return {name: tuple(column) for name, column in columns.items()}


def _condensed(notes: list[str]) -> list[str]:
    """The notes, with one line for all the files of which the same is said."""
    files: dict[str, list[str]] = defaultdict(list)
    for note in notes:
        name, _, said = note.partition(": ")
        files[said].append(name)
    return [f"{listing(names, 3)}: {said}".removesuffix(": ") for said, names in files.items()]
