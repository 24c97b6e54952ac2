"""Joining a lab sheet to samples, by id, file name or a column that both have."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from statistics import fmean

from ..errors import LeafcubeError
from .cells import find_name, is_ambiguous, listing, name_key, to_number
from .columns import Columns
from .headings import find_id
from .samples import Samples
from .tables import Table, read_tables

_MAX_KEY_COLUMNS = 60
_MAX_SHARED_COLUMNS = 6
_EXTENSION = re.compile(r"(\.(asd|sed|sig|txt|csv|ref|rad|spectrum|sco|mn|dat|sli|tif|hdr))+$")
# A number after a separator, ViewSpec's five digits, "rep 2", or a letter after a number.
_REPLICATES = tuple(
    map(
        re.compile,
        (
            r"(?<=.)[\W_]+(?:r|t|rep|scan)?[\W_]?[0-9]{1,5}$",
            r"(?<=.)[\W_]?00[0-9]{3}$|(?<=.)0[0-9]{4}$",
            r"(?<=[0-9])[\W_]?(?:[a-f]|(?:r|rep)[0-9]{1,2})$",
        ),
    )
)
_LABEL = re.compile("id$|name$|file|no$|number$|code$|^(plot|sample|field|tree|plant)$")
_REPEAT = re.compile("(leaf|rep|replicate|reading|measurement|subsample)(no|nr|number)?")


@dataclass(frozen=True)
class Match:
    """Each sample's row in a sheet, or -1; the samples' columns with the sheet's; and notes."""

    rows: tuple[int, ...]
    columns: dict[str, tuple[str, ...]]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Pairing:
    """For each sample, the rows whose `names` in the sheet's `keys` columns fit it."""

    keys: tuple[str, ...]
    names: Sequence[str]
    rows: list[tuple[int, ...]]
    by_id: bool = True

    @property
    def worth(self) -> tuple[int, int]:
        """How many different rows it reaches, then how many samples.

        Other columns than ids agree by chance too, so they must do much better to be believed.
        """
        return len(set(self.rows) - {()}) * (3 if self.by_id else 1), sum(map(bool, self.rows))


def join_sheet(samples: Samples, path: Path) -> Samples:
    """The samples with the columns of a lab sheet. Of a workbook, the first sheet that matches."""
    errors = []
    for table in read_tables(path):
        try:
            match = match_rows(samples.ids, samples.columns, table)
        except LeafcubeError as error:
            errors.append(error)
            continue
        return replace(
            samples,
            columns=match.columns,
            sheet_rows=match.rows,
            files=(*samples.files, path),
            notes=samples.notes + match.notes,
        )
    raise errors[0]


def match_rows(ids: Sequence[str], columns: Columns, table: Table) -> Match:
    """Match samples or plots to a sheet's rows, by whichever columns tell most rows apart."""
    pairing = max(_pairings(ids, columns, table), key=lambda each: each.worth)
    if not any(pairing.rows):
        raise LeafcubeError(
            f"No row of {table.path} matches a sample. The samples are named {listing(ids, 3)}; "
            f'its column "{pairing.keys[0]}" holds {listing(pairing.names, 3) or "nothing"}. '
            "Give the sheet a column with the samples' names."
        )
    repeats = Counter(rows for rows in pairing.rows if len(rows) > 1)
    counter = _counter_of_readings(table, pairing, repeats)
    for rows in () if counter else repeats:
        _check_repeats(table, pairing, rows)
    chosen = tuple(rows[0] if rows else -1 for rows in pairing.rows)

    by = " and ".join(f'"{key}"' for key in pairing.keys)
    matched = sum(map(bool, pairing.rows))
    notes = [
        *table.notes,
        f"Joined {matched:,} of {len(ids):,} samples to {table.path.name} by {by}.",
    ]
    if counter:
        notes.append(f'Each sample has the mean of its rows, which "{counter}" counts.')
    if lone := [name for name, rows in zip(ids, pairing.rows, strict=True) if not rows]:
        notes.append(f"Samples without a row in {table.path.name}: {listing(lone, 20)}.")
    used = {row for rows in set(pairing.rows) for row in rows}
    unused = [row for row in range(len(table)) if row not in used]
    if lone := [pairing.names[row] or f"line {table.lines[row]}" for row in unused]:
        notes.append(f"Rows of {table.path.name} without a sample: {listing(lone, 20)}.")

    joined = dict(columns)
    for name, column in table.columns.items():
        if name == counter:
            continue
        cells = tuple(_pooled([column[row] for row in rows]) for rows in pairing.rows)
        own = next((each for each in columns if each.casefold() == name.casefold()), None)
        if own is None and name.lower() != "id":
            joined[name] = cells
        elif own is None or name in pairing.keys:
            if cells != tuple(ids if own is None else columns[own]):
                joined[f"{name} (sheet)"] = cells
        else:
            pairs = list(zip(cells, columns[own], strict=True))
            if any(new and old and not _equal(new, old) for new, old in pairs):
                notes.append(f'"{own}" comes from {table.path.name}, not from the spectra\'s file.')
                joined[f"{own} (spectra)"], joined[own] = columns[own], cells
            else:
                joined[own] = tuple(new or old for new, old in pairs)
    return Match(chosen, joined, tuple(notes))


def _pairings(ids: Sequence[str], columns: Columns, table: Table) -> Iterator[_Pairing]:
    """Every way to join, the likeliest first."""
    sheet = table.text_columns(table.header[:_MAX_KEY_COLUMNS])
    first = find_id(sheet) or table.header[0]
    shared = {name: own for name in sheet if (own := find_name(columns, name))}
    # Sample numbers also match a column of counts or readings by chance.
    numbered = all(name.isdecimal() for name in ids)
    for name in dict.fromkeys([first, *sheet]):
        is_label = name == first or _LABEL.search(name_key(name))
        is_other = numbered and name in shared and columns[shared[name]] != tuple(ids)
        if (is_label or not (numbered or _is_measured(sheet[name]))) and not is_other:
            yield _Pairing((name,), sheet[name], _rows_by_name(ids, sheet[name]))
            yield from _by_bare_numbers(ids, name, sheet[name])
            for counter in filter(lambda each: _REPEAT.fullmatch(name_key(each)), sheet):
                theirs = _together([sheet[name], sheet[counter]])
                if counter != name and not numbered:
                    yield _Pairing((name, counter), theirs, _rows_by_name(ids, theirs))
    ours = {name: columns[own] for name, own in shared.items() if not _is_measured(sheet[name])}
    for name, column in ours.items():
        yield _Pairing((name,), sheet[name], _rows_by_name(column, sheet[name]), name == first)
    ours = {first: tuple(ids)} | ours
    for count in (2, 3, 4):
        for names in combinations(list(ours)[:_MAX_SHARED_COLUMNS], count):
            mine, theirs = (_together([side[name] for name in names]) for side in (ours, sheet))
            rows = _rows_by_name(mine, theirs, replicates=False)
            yield _Pairing(names, theirs, rows, first in names)


def _by_bare_numbers(ids: Sequence[str], heading: str, cells: Sequence[str]) -> Iterator[_Pairing]:
    """The pairing in which 7 under "Leaf no." is the sample leaf_7, or "Plot 7" is the sample 7."""
    word = _loose(heading).partition(" ")[0]
    # An instrument's own count of its files, as in leaf00007, is not the leaf's number.
    if not any(re.search(rf"{word}[\W_]?0[0-9]{{4}}$", _plain(name)) for name in ids):
        ours, theirs = (
            [f"{word} {name}" if name.isdecimal() else name for name in side]
            for side in (ids, cells)
        )
        if (ours == list(ids)) != (theirs == list(cells)):
            yield _Pairing((heading,), cells, _rows_by_name(ours, theirs))


def _is_measured(column: Sequence[str]) -> bool:
    return 2 * sum("." in cell and to_number(cell) % 1 > 0 for cell in column) > sum(
        map(bool, column)
    )


def _together(columns: list[tuple[str, ...]]) -> list[str]:
    return [" + ".join(cells) if all(cells) else "" for cells in zip(*columns, strict=True)]


def _plain(name: str) -> str:
    """A name in lower case, without a file's extension or a spreadsheet's ".0"."""
    name = unicodedata.normalize("NFKC", name).casefold().strip().replace("\\", "/")
    return re.sub(r"^([0-9]+)\.0$", r"\1", _EXTENSION.sub("", name))


@lru_cache(maxsize=1 << 16)
def _loose(name: str) -> str:
    """A name's words and numbers, whatever separates them, without leading zeros."""
    words = re.findall(r"[0-9]+|[^\W\d_]+", _plain(name))
    return " ".join(word.lstrip("0") or "0" for word in words)


def _without_folder(name: str) -> str:
    return _loose(_plain(name).rpartition("/")[2])


def _rows_by_name(
    ours: Sequence[str], theirs: Sequence[str], replicates: bool = True
) -> list[tuple[int, ...]]:
    """For each of our names, the rows that bear it, by the strictest spelling that finds any."""
    spellings: tuple[Callable[[str], str], ...] = (str, _plain, _loose)
    indexes: list[dict[str, list[int]]] = []
    for spelling in (*spellings, _without_folder):
        indexes.append(defaultdict(list))
        for row, name in enumerate(theirs):
            indexes[-1][spelling(name)].append(row)
        indexes[-1].pop("", None)
    # Files of one name in several folders cannot all be the sheet's one row of that name.
    folders: dict[str, set[str]] = defaultdict(set)
    for name in ours:
        folders[_without_folder(name)].add(_plain(name).rpartition("/")[0])

    def find(name: str) -> tuple[int, ...]:
        for spelling, index in zip(spellings, indexes, strict=False):
            if spelling(name) in index:
                return tuple(index[spelling(name)])
        return () if "/" in name else tuple(indexes[-1].get(_loose(name), ()))

    found = {name: find(name) for name in dict.fromkeys(ours)}
    subdivided = {_loose(name).rpartition(" ")[0] for name in theirs}
    for name in [name for name, rows in found.items() if replicates and not rows]:
        stems = _stems(name, len(folders[_without_folder(name)]) == 1)
        rows = next(filter(None, map(find, stems)), ())
        # In a sheet of 3, 3_1 and 3_2, sample 3_4 has no row: it is not a repeat of 3.
        if rows and _loose(theirs[rows[0]]) not in subdivided:
            found[name] = rows
    return [found[name] for name in ours]


def _stems(name: str, folder_is_optional: bool) -> Iterator[str]:
    """What a sample's name may be without its replicate numbers, the longest first."""
    stems = [_plain(name)]
    folder, _, base = stems[0].rpartition("/")
    if folder and folder_is_optional:
        stems.append(base)
        yield base
    for _ in range(2):
        cut = (pattern.sub("", stem[:200]) for stem in stems for pattern in _REPLICATES)
        stems = [stem for stem in dict.fromkeys(cut) if stem not in stems]
        yield from stems
    if folder:
        yield folder


def _equal(one: str, other: str) -> bool:
    return one.casefold() == other.casefold() or to_number(one) == to_number(other)


def _counter_of_readings(
    table: Table, pairing: _Pairing, repeats: Counter[tuple[int, ...]]
) -> str | None:
    """The column that numbers several readings of one sample, such as a plot's leaves.

    Where several samples share those rows, each may have its own, so none may take their mean.
    """
    if set(repeats.values()) == {1}:
        for name, column in table.columns.items():
            distinct = (len({column[row] for row in rows}) == len(rows) for rows in repeats)
            if _REPEAT.fullmatch(name_key(name)) and name not in pairing.keys and all(distinct):
                # A column called "reading" may hold the readings themselves.
                longest = max(map(len, repeats))
                if not any(to_number(cell) > 2 * longest for cell in column):
                    return name
    return None


def _pooled(cells: list[str]) -> str:
    """One sample's value from its rows: what they agree on, or else the mean of their numbers."""
    filled = list(filter(None, cells))
    if all(_equal(filled[0], cell) for cell in filled[1:]):
        return filled[0] if filled else ""
    if doubtful := next(filter(is_ambiguous, filled), None):
        return doubtful
    numbers = [each for each in map(to_number, filled) if not math.isnan(each)]
    return f"{fmean(numbers):.10g}" if numbers else "; ".join(dict.fromkeys(filled))


def _check_repeats(table: Table, pairing: _Pairing, rows: tuple[int, ...]) -> None:
    """Rows for one sample may repeat or complete each other, but not disagree."""
    for name, column in table.columns.items():
        filled = [row for row in rows if column[row] and name not in pairing.keys]
        for row in filled[1:]:
            if not _equal(column[filled[0]], column[row]):
                raise LeafcubeError(
                    f"{table.path}, lines {table.lines[filled[0]]} and {table.lines[row]}: "
                    f'"{pairing.names[row]}" is listed twice, with "{name}" as '
                    f"{column[filled[0]]} and as {column[row]}. Keep one row, or average them."
                )
