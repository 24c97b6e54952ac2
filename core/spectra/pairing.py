"""Which columns of a lab sheet say what sample each row is of."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from .cells import find_name, name_key, to_number
from .columns import Columns
from .file_numbers import by_file_number
from .headings import find_id, is_label
from .names import file_counts, loose, plain, rows_by_name

_MAX_KEY_COLUMNS = 60
_MAX_SHARED_COLUMNS = 6
_PART = re.compile(
    "(leaf|plant|rep|replicate|reading|measurement|subsample|position)(no|nr|number)?|time"
)
_ROW_COUNT = re.compile("id|(s|sr|sl|serial|lfd)?(no|nr|number)|n?|index|row|record|fid|column1")
# A pairing that reaches this share of the samples or rows reaches nearly all.
_MOST = 0.8


@dataclass(frozen=True)
class Pairing:
    """For each sample, the rows whose `names` in the sheet's `keys` columns fit it."""

    keys: tuple[str, ...]
    names: Sequence[str]
    rows: list[tuple[int, ...]]
    by_id: bool = True

    @property
    def matched(self) -> int:
        """How many samples have a row."""
        return sum(map(bool, self.rows))

    @property
    def reach(self) -> int:
        """How many different sets of rows the samples get."""
        return len(set(self.rows) - {()})

    @property
    def used(self) -> set[int]:
        """The rows that have a sample."""
        return {row for rows in set(self.rows) for row in rows}


def best_pairing(ids: Sequence[str], columns: Columns, given: Columns, title: str) -> Pairing:
    """The way of joining the sheet's columns, `given`, that tells most rows apart.

    `title` is its worksheet's name. Other columns than ids agree by chance too, so they must do
    much better to be believed.
    """
    sheet = dict(list(given.items())[:_MAX_KEY_COLUMNS])
    shared = {name: own for name in sheet if (own := _same_column(columns, name))}
    ranked = sorted(
        _pairings(ids, columns, sheet, shared, title),
        key=lambda each: (-each.reach * (3 if each.by_id else 1), -each.matched),
    )
    best = ranked[0]
    if not _counts_rows(best, sheet):
        return best
    # "No." beside "Plot" only counts the sheet's lines, though it fits plots 1, 2, 3 as well.
    is_partial = best.matched < _MOST * len(ids)
    for each in ranked:
        key = each.keys[0]
        is_rival = is_label(key) and not _counts_rows(each, sheet) and each.reach == each.matched
        if is_rival and len(each.used) >= _MOST * len(best.used):
            is_as_good = each.reach >= best.reach and name_key(best.keys[0]) != "id"
            if is_partial or is_as_good or key in shared:
                return each
    return best


def names_part(heading: str) -> bool:
    """Whether the heading is that of a count within a sample, such as a plot's leaves."""
    return bool(_PART.fullmatch(name_key(heading)))


def _starts_again(name: str, sheet: Columns) -> bool:
    """Whether the column counts leaves, plants or readings anew in each plot."""
    cells = sheet[name]
    plots = (sheet[each] for each in sheet if is_label(each) and not names_part(each))
    return names_part(name) and any(
        len(set(each)) < len(each) and len(set(zip(each, cells, strict=True))) > len(set(cells))
        for each in plots
    )


def _counts_rows(pairing: Pairing, sheet: Columns) -> bool:
    key = pairing.keys[0]
    counted = all(plain(cell) == str(row) for row, cell in enumerate(sheet[key], 1))
    return counted and bool(_ROW_COUNT.fullmatch(name_key(key)))


def _same_column(columns: Columns, heading: str) -> str | None:
    """The samples' column of this heading. "Plot", "Plot no." and "PLOT_ID" are one."""

    def stem(name: str) -> str:
        return re.sub("(?<=...)(id|no|nr|num|number)$", "", name_key(name))

    alike = (name for name in columns if stem(name) == stem(heading) and is_label(name))
    return find_name(columns, heading) or (next(alike, None) if is_label(heading) else None)


def _pairings(
    ids: Sequence[str], columns: Columns, sheet: Columns, shared: dict[str, str], title: str
) -> Iterator[Pairing]:
    """Every way to join, the likeliest first."""
    first = find_id(sheet) or next(iter(sheet))
    yield Pairing((first,), sheet[first], [()] * len(ids))
    for keys, rows in by_file_number(ids, sheet):
        yield Pairing(keys, sheet[keys[0]], rows)
    parts = [name for name in sheet if names_part(name)]
    # Sample numbers also match a column of counts or readings by chance.
    numbered = all(plain(name).isdecimal() for name in ids)
    for name in dict.fromkeys([first, *sheet]):
        cells = sheet[name]
        may_name = name == first or is_label(name) or not (numbered or _is_measured(cells))
        is_other = name in shared and columns[shared[name]] != tuple(ids)
        if not may_name or (numbered and (is_other or _starts_again(name, sheet))):
            continue
        yield Pairing((name,), cells, rows_by_name(ids, cells))
        yield from _by_bare_numbers(ids, name, cells)
        if title and not numbered:
            theirs = _together([(title,) * len(cells), cells])
            yield Pairing((name,), theirs, rows_by_name(ids, theirs))
        for part in parts:
            # 1 under "Rep" is the end of T0_1, T0_R1 or T0_rep1.
            word = _first_word(part)
            for label in ("", word[:1], word) if part != name and not numbered else ():
                theirs = _together([cells, _after(label, sheet[part]) if label else sheet[part]])
                yield Pairing((name, part), theirs, rows_by_name(ids, theirs))
    ours = {name: columns[own] for name, own in shared.items() if not _is_measured(sheet[name])}
    for name, column in ours.items():
        yield Pairing((name,), sheet[name], rows_by_name(column, sheet[name]), name == first)
    ours = {first: tuple(ids)} | ours
    for name, column in ours.items():
        counts = file_counts(column, sheet[name])
        ours[name] = tuple("" if cell in counts else cell for cell in column)
    for count in (2, 3, 4):
        for names in combinations(list(ours)[:_MAX_SHARED_COLUMNS], count):
            mine, theirs = (_together([side[name] for name in names]) for side in (ours, sheet))
            rows = rows_by_name(mine, theirs, replicates=False)
            yield Pairing(names, theirs, rows, first in names)


def _by_bare_numbers(ids: Sequence[str], heading: str, cells: Sequence[str]) -> Iterator[Pairing]:
    """The pairings in which 7 under "Leaf no." is leaf_7, or "Plot 7" or P7 is the sample 7."""
    word = _first_word(heading)
    ours, theirs = _after(word, ids), _after(word, cells)
    if (ours == list(ids)) != (theirs == list(cells)):
        yield Pairing((heading,), cells, rows_by_name(ours, theirs))
    # T1 under "Treatment" is no sample's number, nor is P1 beside Q1.
    letters = {loose(cell).rpartition(" ")[0] for cell in cells if cell}
    if is_label(heading) and letters == {word[:1]} and ours != list(ids):
        yield Pairing((heading,), cells, rows_by_name(_after(word[:1], ids), cells))


def _first_word(heading: str) -> str:
    return loose(heading).partition(" ")[0]


def _after(word: str, names: Sequence[str]) -> list[str]:
    """The names, with the word before those that are bare numbers."""
    return [f"{word} {plain(name)}" if plain(name).isdecimal() else name for name in names]


def _is_measured(column: Sequence[str]) -> bool:
    return 2 * sum("." in cell and to_number(cell) % 1 > 0 for cell in column) > sum(
        map(bool, column)
    )


def _together(columns: Sequence[Sequence[str]]) -> list[str]:
    return [" + ".join(cells) if all(cells) else "" for cells in zip(*columns, strict=True)]
