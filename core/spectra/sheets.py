"""Joining a lab sheet, or all the worksheets of a workbook, to samples."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import LeafcubeError
from .cells import NameIndex, listing, name_key, split_bracket
from .columns import Columns
from .names import file_counts, may_count_files
from .naming import fully_named
from .pairing import Pairing, best_pairing
from .readings import are_equal, by_sample, filled_down, without_summaries
from .samples import Samples
from .tables import SHEET_COLUMN, Table, read_tables

_Column = tuple[str, ...]
_FILE_ADVICE = (
    "The samples' numbers look like the instrument's count of its files, which need not be the "
    "leaves' numbers: a repeat or a skipped leaf puts the two out of step. Give the sheet a column "
    "with the files' names. If no two files share a number, their numbers will do, under "
    '"File no", or under "First file" and "Last file".'
)


@dataclass(frozen=True, eq=False)
class _Match:
    """A table, its `columns` as they are typed, and the rows of each sample."""

    table: Table
    columns: Columns
    pairing: Pairing


def join_sheet(samples: Samples, path: Path) -> Samples:
    """The samples with the columns of a lab sheet, from every worksheet that names them."""
    matches = [_match(samples, table) for table in read_tables(path)]
    best = max(matches, key=lambda each: (each.pairing.reach, len(each.table)))
    if not best.pairing.matched:
        advice = _FILE_ADVICE if may_count_files(samples.ids) else ""
        raise LeafcubeError(
            f"No row of {path} matches a sample. The samples are named {listing(samples.ids, 3)}; "
            f'its column "{best.pairing.keys[0]}" holds '
            f"{listing(best.pairing.names, 3) or 'nothing'}. "
            + (advice or "Give the sheet a column with the samples' names.")
        )
    # A summary by species matches the samples too, but does not name them.
    naming = [
        each
        for each in matches
        if each.pairing.matched and (each.pairing.by_id or each.pairing.keys == best.pairing.keys)
    ]
    found, notes = _by_worksheet(naming, best)
    rows, file = _first_rows(found), best.table.path
    lone = [name for name, row in zip(samples.ids, rows, strict=True) if row < 0]
    # Most of a survey's plots have no reading, so those are only counted.
    if lone and samples.level != "canopy":
        notes.append(f"Samples without a row in {file.name}: {listing(lone, 12)}.")
    if not file_counts(samples.ids, best.pairing.names).isdisjoint(lone):
        notes.append(_FILE_ADVICE)
    keys = {key for each in found for key in each.pairing.keys}
    columns = _beside(samples, _combined(found, keys), keys, file, notes)
    return replace(
        samples,
        columns=columns,
        sheet_rows=rows,
        files=(*samples.files, file),
        notes=samples.notes + tuple(notes),
    )


def _match(samples: Samples, table: Table) -> _Match:
    table = without_summaries(table)
    columns = fully_named(filled_down(table), table.units)
    pairing = best_pairing(samples.ids, samples.columns, columns, table.sheet)
    # A worksheet that is named after a species or a folder is about those samples alone.
    title = name_key(table.sheet)
    for column in samples.columns.values() if title.isalpha() else ():
        if own := {cell for cell in set(column) if name_key(cell) == title}:
            pairs = zip(column, pairing.rows, strict=True)
            pairing = replace(pairing, rows=[rows if cell in own else () for cell, rows in pairs])
    return _Match(table, columns, pairing)


def _by_worksheet(matches: list[_Match], best: _Match) -> tuple[list[_Match], list[str]]:
    """The matches with a cell for each sample in their columns, and notes on each.

    A worksheet of other things than the best one, such as a summary, may not stop the join.
    """
    found, notes = [], []
    for match in sorted(matches, key=lambda each: each is not best):
        table, pairing = match.table, match.pairing
        try:
            columns, averaged = by_sample(table, match.columns, pairing)
        except LeafcubeError as error:
            if table.header == best.table.header:
                raise
            notes.append(f"Left out a worksheet: {error}")
            continue
        found.append(replace(match, columns=columns))
        by = " and ".join(f'"{key}"' for key in pairing.keys)
        count = f"{pairing.matched:,} of {len(pairing.rows):,}"
        notes += [f"Joined {count} samples to {table.name} by {by}.", *table.notes, *averaged]
        unused = sorted(set(range(len(table))) - pairing.used)
        if lone := dict.fromkeys(pairing.names[i] or f"line {table.lines[i]}" for i in unused):
            notes.append(f"Rows of {table.name} without a sample: {listing(list(lone), 12)}.")
    return found, notes


def _first_rows(found: list[_Match]) -> tuple[int, ...]:
    """Each sample's first row, counted on through the worksheets, or -1. Repeats share theirs."""
    firsts, start = [-1] * len(found[0].pairing.rows), 0
    for match in found:
        for sample, rows in enumerate(match.pairing.rows):
            if rows and firsts[sample] < 0:
                firsts[sample] = start + rows[0]
        start += len(match.table)
    return tuple(firsts)


def _combined(found: list[_Match], keys: set[str]) -> Columns:
    """The worksheets' columns. Those of one heading are one, unless they differ for a sample.

    Then each has its worksheet's name before it, so that a target must say which is meant.
    """
    if len(found) == 1:
        return found[0].columns
    versions: dict[str, list[tuple[str, str, _Column]]] = defaultdict(list)
    for match in found:
        sheet = match.table.sheet
        origin = tuple(sheet if rows else "" for rows in match.pairing.rows)
        for name, column in ({SHEET_COLUMN: origin} | dict(match.columns)).items():
            versions[name_key(name)].append((sheet, name, column))
    columns = {}
    for alike in versions.values():
        name, cells = alike[0][1], [column for _, _, column in alike]
        if name in keys or not _differ(*cells):
            columns[name] = _completed(*cells)
        elif name != SHEET_COLUMN:
            columns |= {f"{sheet} {own}": column for sheet, own, column in alike}
    return columns


def _beside(
    samples: Samples, sheet: Columns, keys: set[str], file: Path, notes: list[str]
) -> dict[str, _Column]:
    """The samples' own columns and the sheet's. Of two that differ, the sheet's keeps the name."""
    own_names = {name.casefold(): name for name in samples.columns}
    joined = dict(samples.columns)
    # The spectra's "chl" must not hide the sheet's "chl (mg/g)".
    index = NameIndex(sheet)
    for bare in samples.columns:
        name = index.find(bare) or ""
        if split_bracket(name)[1] and name.casefold() not in own_names and name not in keys:
            notes.append(f'"{bare}" comes from {file.name}, not from the spectra\'s file.')
            joined[f"{bare} (spectra)"] = joined.pop(bare)
    for name, cells in sheet.items():
        own = own_names.get(name.casefold())
        if own is None and name.lower() != "id":
            joined[name] = cells
        elif own is None or name in keys:
            if cells != (samples.ids if own is None else samples.columns[own]):
                joined[f"{name} (sheet)"] = cells
        elif _differ(cells, samples.columns[own]):
            notes.append(f'"{own}" comes from {file.name}, not from the spectra\'s file.')
            joined[f"{own} (spectra)"], joined[own] = samples.columns[own], cells
        else:
            joined[own] = _completed(cells, samples.columns[own])
    return joined


def _completed(*columns: _Column) -> _Column:
    """For each sample, the first of its cells that is filled."""
    return tuple(next(filter(None, cells), "") for cells in zip(*columns, strict=True))


def _differ(*columns: _Column) -> bool:
    first = _completed(*columns)
    pairs = (pair for column in columns for pair in zip(first, column, strict=True))
    return any(cell and not are_equal(kept, cell) for kept, cell in pairs)
