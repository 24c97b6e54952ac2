"""Repeated readings in a lab sheet, down its rows or across its columns, as one value a sample."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import fmean

from ..errors import LeafcubeError
from .cells import NameIndex, is_ambiguous, is_number, listing, no_data_codes, to_number
from .columns import Columns, numeric_columns
from .headings import is_label
from .layout import is_summary
from .pairing import Pairing, names_part
from .tables import Table

_TIME_OF_DAY = re.compile(r"(?<=[0-9])[ T][0-9]{1,2}:[0-9]{2}.*")
_DATE = re.compile(r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}")
_NUMBERED = re.compile(r"(.*?[^\W\d_].*?)[\W_]*([0-9]{1,2})\)?( ?[(\[].*)?")
_FEWEST_ACROSS = 3


def without_summaries(table: Table) -> Table:
    """The table without the rows such as "Mean" and "SD" that follow each plot's readings."""
    dropped: set[int] = set()
    for column in table.columns.values():
        rows = [row for row, cell in enumerate(column) if cell[:1].isalpha() and is_summary(cell)]
        # Among words, "SD" may be a treatment's name.
        if len(rows) <= sum(map(str.isdecimal, column)):
            dropped.update(rows)
    return table.take(sorted(set(range(len(table))) - dropped)) if dropped else table


def filled_down(table: Table) -> Columns:
    """The table's columns, with a plot's name on all its rows where only the first one had it."""
    columns = dict(table.columns)
    first, numeric = table.header[0], numeric_columns(columns)
    for name, column in table.columns.items():
        is_name = is_label(name) or (name == first and (names_part(name) or name not in numeric))
        followed = sum(bool(cell and not below) for cell, below in pairwise(column))
        if is_name and followed >= max(2, 0.7 * sum(map(bool, column))):
            columns[name] = tuple(accumulate(column, lambda above, cell: cell or above))
    return columns


def by_sample(table: Table, sheet: Columns, pairing: Pairing) -> tuple[Columns, list[str]]:
    """The sheet's columns with a cell for each sample, and notes on what was averaged."""
    repeats = Counter(rows for rows in pairing.rows if len(rows) > 1)
    varying = {
        name: rows
        for name, column in sheet.items()
        if name not in pairing.keys and (rows := _disagreeing(column, repeats))
    }
    counters = [name for name in varying if _counts_readings(name, sheet[name], repeats)]
    if varying:
        _check_repeats(table, sheet, pairing, repeats, varying, counters)
    columns = {
        name: tuple(_pooled([column[row] for row in rows]) for rows in pairing.rows)
        for name, column in sheet.items()
        if name not in counters
    }
    notes = [f"Each sample has the mean of its rows in {table.name}."] if varying else []
    for name, members in _series(sheet).items():
        columns[name] = tuple(
            _pooled([sheet[each][row] for each in members for row in rows]) for rows in pairing.rows
        )
        notes.append(f'"{name}" is the mean of {listing(members, 3)}.')
    return columns, notes


def are_equal(one: str, other: str) -> bool:
    """Whether two cells say the same, as 1 and 1.0 do."""
    return one.casefold() == other.casefold() or to_number(one) == to_number(other)


def _disagreeing(column: Sequence[str], repeats: Counter[tuple[int, ...]]) -> tuple[int, ...]:
    """The first two rows of one sample that differ, if any do. An empty cell differs from none."""
    for rows in repeats:
        filled = [row for row in rows if column[row]]
        for row in filled[1:]:
            if not are_equal(column[filled[0]], column[row]):
                return filled[0], row
    return ()


def _counts_readings(name: str, column: Sequence[str], repeats: Counter[tuple[int, ...]]) -> bool:
    # A column called "reading" may hold the readings themselves.
    longest = max(map(len, repeats))
    is_small = not any(to_number(cell) > 2 * longest for cell in column)
    return names_part(name) and is_small


def _check_repeats(
    table: Table,
    sheet: Columns,
    pairing: Pairing,
    repeats: Counter[tuple[int, ...]],
    varying: dict[str, tuple[int, ...]],
    counters: list[str],
) -> None:
    """Refuse rows of one sample that disagree, unless they are plainly its repeated readings.

    They are where a column counts them or most samples have several, and no other column sorts
    them into dates or treatments. Rows that several samples share may each be one sample's own.
    """
    longest = max(map(len, repeats))
    others = [name for name in varying if name not in counters]

    def is_factor(name: str) -> bool:
        cells = {row: _TIME_OF_DAY.sub("", sheet[name][row]) for rows in repeats for row in rows}
        levels = set(cells.values())
        splits = any(len({cells[row] for row in rows}) > 1 for rows in repeats)
        is_few = len(others) > 1 and len(levels) <= longest
        is_text = not (counters or is_label(name) or any(map(is_number, levels)))
        is_date = any(map(_DATE.fullmatch, levels))
        return splits and (is_date or ("" not in levels and (is_few or is_text)))

    is_usual = bool(counters) or len(repeats) >= max(3, pairing.reach / 2)
    factor = next(filter(is_factor, others), None)
    if is_usual and not factor and max(repeats.values()) == 1:
        return
    name = factor or (others or counters)[-1]
    one, other = varying[name]
    advice = f'Keep the rows of one "{name}"' if factor else "Keep one row"
    raise LeafcubeError(
        f'{table.where(one, other)}: "{pairing.names[other]}" is listed twice, with "{name}" as '
        f"{sheet[name][one]} and as {sheet[name][other]}. {advice}, or average them."
    )


def _series(sheet: Columns) -> dict[str, list[str]]:
    """Columns such as SPAD 1, SPAD 2 and SPAD 3, under the name that they share."""
    numbered: dict[str, dict[int, str]] = defaultdict(dict)
    for heading in numeric_columns(sheet):
        if parts := _NUMBERED.fullmatch(heading):
            numbered[parts[1] + (parts[3] or "")][int(parts[2])] = heading
    series, names, neighbours = {}, NameIndex(sheet), set(pairwise(sheet))
    for name, members in numbered.items():
        # One heading that comes again further on belongs to another block of samples or dates.
        is_apart = not set(pairwise(members.values())) <= neighbours
        if names.find(name) or (is_apart and " (1)" in members.get(1, "")):
            continue
        if len(members) >= _FEWEST_ACROSS and list(members) == list(range(1, len(members) + 1)):
            series[name] = list(members.values())
    return series


def _pooled(cells: list[str]) -> str:
    """One sample's value from its cells: what they agree on, or else the mean of their numbers."""
    filled = list(filter(None, cells))
    if all(are_equal(filled[0], cell) for cell in filled[1:]):
        return filled[0] if filled else ""
    if doubtful := next(filter(is_ambiguous, filled), None):
        return doubtful
    numbers = [each for each in map(to_number, filled) if not math.isnan(each)]
    codes = no_data_codes(numbers)
    numbers = [each for each in numbers if each not in codes] or numbers
    return f"{fmean(numbers):.10g}" if numbers else "; ".join(dict.fromkeys(filled))
