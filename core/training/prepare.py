"""From samples as they were read to the numbers that a model is trained on."""

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..bands import Bands
from ..errors import LeafcubeError, blame
from ..spectra.cells import listing
from ..spectra.cleaning import correct_splices, deviant_replicates
from ..spectra.columns import column_text
from ..spectra.samples import Samples, take
from .data import MIN_GROUPS, MIN_SAMPLES, TrainingSet
from .gaps import bridge_gaps, complete_part, without_junk
from .recipe import Recipe
from .replicates import labels_of, leaf_means, leaves_of, look_alikes, merged, same_ids, twins
from .target import target_values

BLOCK_COLUMN = "block"


def clean_spectra(bands: Bands, reflectance: Floats, recipe: Recipe) -> Floats:
    """The part of a recipe's cleaning that new spectra must go through too."""
    splices_nm = recipe.cleaning.splices_nm
    return correct_splices(bands, reflectance, splices_nm) if splices_nm else reflectance


def prepare(
    samples: Samples, target: str, group: str | None, recipe: Recipe, units: str = ""
) -> tuple[TrainingSet, tuple[str, ...]]:
    """The usable samples with their replicates grouped, and notes on all that was left out."""
    with blame("target"):
        values, notes = target_values(samples.columns, target, units)
    with blame("group"):
        if group:
            column_text(samples.columns, group)
    measured = np.isfinite(values)
    _note_left_out(notes, samples, measured, "without a number for the target")
    _check_count(int(measured.sum()), "samples with a number for the target", notes, "target")
    samples, values = take(samples, measured), values[measured]

    bands, reflectance, usable = _usable_spectra(samples, notes)
    _check_count(len(reflectance), "samples with a usable spectrum", notes, "spectra")
    samples, values = take(samples, usable), values[usable]
    if np.ptp(values) <= 1e-9 * np.abs(values).max():
        raise LeafcubeError(
            f'The target "{target[:80]}" is constant: it is {values[0]:g} for every sample, so '
            "there is nothing to learn. Choose a column that varies.",
            "target",
        )
    reflectance = clean_spectra(bands, reflectance, recipe)
    replicates, leaves, groups = _groups(samples, reflectance, values, group, notes)
    data = TrainingSet(bands, reflectance, values, groups, samples.ids, leaves)
    return _with_replicates_cleaned(data, replicates, recipe, notes), tuple(notes)


def _note_left_out(notes: list[str], samples: Samples | TrainingSet, kept: Flags, why: str) -> None:
    gone = [samples.ids[row] for row in np.flatnonzero(~kept)]
    if gone:
        notes.append(f"Left out {len(gone):,} of {len(kept):,} samples {why}: {listing(gone, 5)}.")


def _check_count(count: int, what: str, notes: list[str], field: str) -> None:
    if count < MIN_SAMPLES:
        problem = f"Too few samples: there are {count} {what}, and training needs {MIN_SAMPLES}."
        raise LeafcubeError(" ".join([problem, *notes, "Add more samples."]), field)


def _usable_spectra(samples: Samples, notes: list[str]) -> tuple[Bands, Floats, Flags]:
    """The bands and the finite spectra that are left, and which samples those are."""
    bands = samples.bands
    values = without_junk(bands, samples.reflectance)
    if filled := bridge_gaps(bands, values):
        notes.append(f"Filled {filled:,} missing or impossible values from the bands beside them.")
    rows, kept = complete_part(np.isnan(values))
    _note_left_out(notes, samples, rows, "whose spectra have missing or impossible values")
    if not kept.all() and rows.any():
        notes.append(f"Left out {bands.describe(~kept)} of missing values or noise in the spectra.")
        bands = bands.take(kept)
    return bands, values[np.ix_(rows, kept)], rows


def _groups(
    samples: Samples, reflectance: Floats, target: Floats, group: str | None, notes: list[str]
) -> tuple[Integers, Integers, Integers]:
    """Each sample's sure replicates, its likely leaf, and the group that it is validated with."""
    blocks = samples.columns.get(BLOCK_COLUMN, ()) if samples.level == "canopy" else ()
    in_blocks = len(set(blocks)) >= MIN_GROUPS and all(blocks)
    same = [same_ids(samples.ids, reflectance, target)]
    same.append(labels_of(row.tobytes() for row in reflectance))
    if samples.sheet_rows is not None:
        same.append(labels_of(row if row >= 0 else None for row in samples.sheet_rows))
    replicates = groups = merged(same)
    # Pixels share the values of a coarser reference raster, and their blocks hold them together.
    if not in_blocks:
        firsts, which = np.unique(leaves_of(replicates, target), return_inverse=True)
        alike, maybe = look_alikes(reflectance[firsts], target[firsts])
        groups = merged([replicates, maybe[which], twins(reflectance[firsts])[which]])
        replicates = merged([replicates, alike[which]])
    leaves, independent = leaves_of(groups, target), int(groups.max()) + 1
    if independent < len(samples):
        notes.append(
            f"The {len(samples):,} spectra are {independent:,} independent samples. Replicates "
            "(the same id or lab-sheet row, or like spectra) stay together in validation."
        )
    _check_count(int(replicates.max()) + 1, "independent samples", notes, "spectra")
    if in_blocks:
        groups = merged([groups, labels_of(blocks)])
        notes.append(f"Validated on {groups.max() + 1:,} spatial blocks, each held out whole.")
    if group:
        cells = (" ".join(cell.casefold().split()) for cell in column_text(samples.columns, group))
        groups = merged([groups, labels_of(cell or None for cell in cells)])
        notes.append(f'Validated on {groups.max() + 1:,} groups by "{group}", each held out whole.')
    if groups.max() + 1 < MIN_GROUPS:
        raise LeafcubeError(
            f"Too few groups: the samples fall into {groups.max() + 1}, and validation needs "
            f"{MIN_GROUPS}. Group by a column with more values, such as the plant or plot.",
            "group",
        )
    return replicates, leaves, groups


def _with_replicates_cleaned(
    data: TrainingSet, replicates: Integers, recipe: Recipe, notes: list[str]
) -> TrainingSet:
    leaves = leaves_of(replicates, data.target)
    if recipe.cleaning.drop_deviant:
        kept = ~deviant_replicates(data.reflectance, leaves)
        _note_left_out(notes, data, kept, "that lie far from their replicates")
        data, leaves = data.take(np.flatnonzero(kept)), leaves[kept]
    if not recipe.cleaning.average_replicates or len(np.unique(leaves)) == len(data):
        return data
    means = leaf_means(data, leaves)
    notes.append(f"Averaged {len(data):,} spectra into {len(means):,}, one for each leaf.")
    return means
