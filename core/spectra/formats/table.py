"""Spectra in tables: one a row, one a column, or one value a row."""

import re
from dataclasses import replace
from itertools import chain, compress, count
from pathlib import Path

import numpy as np

from ...arrays import Floats
from ...errors import LeafcubeError
from ..assembling import assemble
from ..cells import listing, name_key
from ..columns import numeric_columns
from ..conversion import in_nanometres, with_notes
from ..delimited import JOINT
from ..headings import Wavelengths, find_id, find_wavelengths, is_label, names_wavelength
from ..merging import merge
from ..naming import fully_named
from ..quantities import check_series, check_title, reflectance_only, value_column
from ..samples import Samples, take
from ..tables import SHEET_COLUMN, Table, read_tables
from ..workbooks import MAX_CELLS

SUFFIXES = (
    ".csv",
    ".tsv",
    ".tab",
    ".txt",
    ".dat",
    ".asc",
    ".prn",
    ".xlsx",
    ".xlsm",
    ".xls",
    ".ods",
)

_BAND_FACTS = re.compile(r"(?:band|channel|index)(?:no|number)?|fwhm.*|bbl|bandwidth.*")
_SENSOR_FACTS = re.compile(r"esun|gain$|calibrated$|response$")


class NoSpectraError(LeafcubeError):
    """A sound table of something else, such as a lab sheet."""


def read(path: Path) -> Samples:
    """A table's spectra. Of a workbook, those of each worksheet that brings new samples."""
    tables = sorted(read_tables(path), key=lambda table: "refl" not in table.sheet.lower())
    parts: list[tuple[str, Samples]] = []
    skipped, repeating, faults = [], [], []
    for table in tables:
        try:
            samples = _spectra_in(table)
            if samples is not None:
                check_title(path, table.sheet)
        except LeafcubeError as error:
            samples = None
            faults.append(error)
        if samples is None:
            skipped.append(table.sheet)
        elif _repeats(samples, [part for _, part in parts]):
            repeating.append(table.sheet)
        else:
            parts.append((table.sheet, with_notes(_without_empty(samples), *table.notes)))
    if not parts:
        raise (faults or [_no_spectra(tables[0])])[0]
    samples = parts[0][1]
    if len(parts) > 1:
        named = [
            replace(part, columns={SHEET_COLUMN: (sheet,) * len(part), **part.columns})
            for sheet, part in parts
        ]
        samples = replace(merge(named), files=(path,))
    if repeating:
        samples = with_notes(
            samples,
            f"{path.name}: left out worksheets that repeat earlier samples: {listing(repeating)}. "
            "If they are of other leaves, give those ids of their own.",
        )
    note = f"{path.name}: left out worksheets without spectra: {listing(skipped)}."
    return with_notes(samples, note, *map(str, faults)) if skipped else samples


def _repeats(samples: Samples, earlier: list[Samples]) -> bool:
    """Whether most samples have an earlier one's id and one of its traits, as a processed copy has.

    Worksheets that each number their leaves from 1 share ids too, but not traits.
    """
    traits = [
        name
        for name in numeric_columns(samples.columns)
        if not is_label(name) and 2 * len(set(samples.columns[name])) > len(samples)
    ]
    repeated = np.zeros(len(samples), bool)
    for part in earlier:
        shared = [
            (samples.columns[name], part.columns[name]) for name in traits if name in part.columns
        ]
        for ours, theirs in shared or [(samples.ids, part.ids)]:
            known = set(zip(part.ids, theirs, strict=True))
            repeated |= [pair in known for pair in zip(samples.ids, ours, strict=True)]
    return bool(repeated.mean() > 0.5)


def _no_spectra(table: Table) -> NoSpectraError:
    return NoSpectraError(
        f"{table.path} holds no spectra: neither its headings ({listing(table.header, 5)}) nor a "
        "column list wavelengths, as 400, R400 or 0.4 do. If it is a lab sheet, give it with "
        "--traits."
    )


def _spectra_in(table: Table) -> Samples | None:
    across = find_wavelengths(table.header)
    if not len(table) and (across or names_wavelength(table.header[0])):
        raise LeafcubeError(f"{table.path} has headings but no spectra. Check that it was saved.")
    wide = table.matrix([table.header[place] for place in across.places]) if across else None
    roughness = np.inf if wide is None else _roughness(wide)
    named = [name for name in table.header[:50] if names_wavelength(name)]

    # Sample numbers can pass for wavelengths, but only along true wavelengths are values smooth.
    if across is None or roughness > 0.1 or named:
        tall = table if named else table.headless()
        for name in named or dict.fromkeys([*tall.header[:2], tall.header[-1]]):
            samples = _by_column(tall, name, bool(named), roughness)
            if samples is not None:
                return samples
    if across is None or wide is None:
        return None
    check_series(table.path, table.header[across.places[0]])
    skipped = {*across.places, *across.others}
    others = [name for place, name in enumerate(table.header) if place not in skipped]
    columns = fully_named(table.text_columns(others), table.units)
    samples = assemble(table.path, across.values, wide, columns)
    return _left_out(samples, [table.header[place] for place in across.others])


def _roughness(values: Floats) -> float:
    """The usual step between neighbours in a row, over the row's spread: 1 for noise."""
    ratios = []
    for row in values[:: max(1, len(values) // 20)]:
        row = row[np.abs(row) < 1e30]
        if len(row) > 2 and (spread := np.subtract(*np.percentile(row, [90, 10]))) > 0:
            ratios.append(2.7 * np.median(np.abs(np.diff(row))) / spread)
    return float(np.median(ratios)) if ratios else 1.0


def _by_column(table: Table, axis: str, named: bool, to_beat: float) -> Samples | None:
    """Spectra whose wavelengths run down the column `axis`, if they do."""
    labels = table.text(axis)
    down = find_wavelengths(labels)
    if (
        down is None
        or len(table.header) < 2
        or 2 * len(down.places) < len(table) - len(down.others)
    ):
        return None
    if named and 2 * len(np.unique(down.values)) <= len(down.values):
        return _stacked(table, axis, down)
    body = table.take(down.places)
    names = [
        name
        for name in table.header[2 if not named and table.header[1:-1][:1] == (axis,) else 0 :]
        if name != axis and not _BAND_FACTS.fullmatch(name_key(name)) and not names_wavelength(name)
    ]
    if not names or any(_SENSOR_FACTS.match(name_key(name)) for name in names):
        return None
    candidates, values = names, body.matrix(names).T
    is_counter = np.all(np.diff(values, axis=1) == 1, axis=1)
    measured = ~np.isnan(values).all(axis=1) & ~is_counter
    names, values = list(compress(names, measured)), values[measured]
    if not names:
        return None
    if not named or np.isfinite(to_beat):
        centres_nm, roughness = in_nanometres(down.values), _roughness(values)
        spans = len(centres_nm) >= 5 and np.ptp(centres_nm) >= 100 and centres_nm.min() < 1500
        rising = np.mean(np.diff(centres_nm) > 0)
        if not (spans and abs(rising - 0.5) > 0.4 and roughness < min(0.45, to_beat)):
            return None

    chosen, ids, values = reflectance_only(table.path, names, values)
    columns = {"id": tuple(ids)}
    if not named and not re.fullmatch(r"column \d+", axis):
        columns = {axis: table.spelled(ids, axis)}  # the corner names the variable in the headings
    skipped = {*down.places, *down.others}
    numbers = {name: place for place, name in enumerate(table.header)}
    for row in (row for row in range(len(table)) if row not in skipped and labels[row]):
        cells = table.rows[row].split(JOINT)
        own = [cells[numbers[name]] for name in chosen]
        repeats = (f"{labels[row]} ({number})" for number in count(2))
        label = next(each for each in chain([labels[row]], repeats) if each not in columns)
        columns[label] = table.spelled(own, labels[row])
    samples = assemble(
        table.path, down.values, np.ascontiguousarray(values), fully_named(columns, {})
    )
    kept = set(chosen)
    return _left_out(samples, [name for name in candidates if name not in kept])


def _left_out(samples: Samples, headings: list[str]) -> Samples:
    note = f"{samples.files[0].name}: left out the columns {listing(headings, 4)}."
    return with_notes(samples, note) if headings else samples


def _stacked(table: Table, axis: str, down: Wavelengths) -> Samples | None:
    """Spectra with a row for each sample and wavelength. The other columns tell samples apart."""
    table = table.take(down.places)
    others = [name for name in table.header if name != axis]
    others = [name for name in others if not _BAND_FACTS.fullmatch(name_key(name))]
    if len(others) < 2:
        return None
    value = value_column(table, others)
    wavelengths, bands = np.unique(down.values, return_inverse=True)
    described = table.text_columns([name for name in others if name != value])
    if (name := find_id(described)) is not None:
        # A column that changes at every wavelength, such as an error, describes no sample.
        most = len(table) / 2
        described = {
            each: column
            for each, column in described.items()
            if each == name or len(set(zip(described[name], column, strict=True))) <= most
        }
    numbers: dict[tuple[str, ...], int] = {}
    rows = [numbers.setdefault(key, len(numbers)) for key in zip(*described.values(), strict=True)]
    if len(numbers) * len(wavelengths) > MAX_CELLS:
        return None
    if len(np.unique(np.array(rows) * len(wavelengths) + bands)) < 0.9 * len(rows):
        raise LeafcubeError(
            f"{table.path} has several values for one sample and wavelength. Add a column that "
            "tells the repeats apart."
        )
    values = np.full((len(numbers), len(wavelengths)), np.nan)
    values[rows, bands] = table.matrix([value])[:, 0]
    columns = dict(zip(described, zip(*numbers, strict=True), strict=True))
    named = fully_named(columns, table.units)
    return assemble(table.path, wavelengths, values, named)


def _without_empty(samples: Samples) -> Samples:
    empty = np.isnan(samples.reflectance).all(axis=1)
    if empty.all():
        raise LeafcubeError(f"{samples.files[0]} has wavelengths but no values. Export it again.")
    if not empty.any():
        return samples
    names = listing([samples.ids[row] for row in np.flatnonzero(empty)])
    note = f"{samples.files[0].name}: left out rows without a spectrum: {names}."
    return with_notes(take(samples, np.flatnonzero(~empty)), note)
