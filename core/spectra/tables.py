"""The one reader of the tables that users save: CSV, other text, and workbooks."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..errors import LeafcubeError
from . import cells
from .delimited import JOINT, split_rows
from .headings import is_label
from .layout import find_table
from .squaring import squared
from .text import read_bytes, read_text
from .workbooks import SIGNATURES, read_sheets

MAX_TABLE_BYTES = 1_000_000_000
# The column that says which worksheet a sample is from, where several were read.
SHEET_COLUMN = "worksheet"

_ROWS_AT_ONCE = 256
_COMMA_DECIMALS = str.maketrans(",.", ".!")


@dataclass(frozen=True, eq=False)
class Table:
    """A header of distinct names over rows of cells.

    Each of `rows` holds one cell for each name, joined by `JOINT`, and `lines` are their line
    numbers in the file. `separator` is "" for a workbook. `notes` say what was left out, and
    `units` holds the cells of a row of units under the header, by heading. `titles` are the lines
    above the header, and `sheet` names the worksheet where the workbook has several.
    """

    path: Path
    header: tuple[str, ...]
    rows: tuple[str, ...]
    lines: tuple[int, ...]
    separator: str = ""
    notes: tuple[str, ...] = ()
    units: dict[str, str] = field(default_factory=dict)
    titles: tuple[str, ...] = ()
    sheet: str = ""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def name(self) -> str:
        """The file's name, with the worksheet's."""
        return f"{self.path.name} ({self.sheet})" if self.sheet else self.path.name

    def where(self, *rows: int) -> str:
        """The file and the lines of one or two rows, to start a message."""
        lines = " and ".join(str(self.lines[row]) for row in rows)
        sheet = f" ({self.sheet})" if self.sheet else ""
        return f"{self.path}{sheet}, line{'s' * (len(rows) > 1)} {lines}"

    def find(self, name: str) -> str | None:
        """The heading that is `name`, whatever its case, spacing or units in brackets."""
        return self._names.find(name)

    def text(self, name: str) -> tuple[str, ...]:
        """A column's cells, with "" for a missing value and numbers as Python reads them."""
        place = self._place(name)
        return self.spelled([row.split(JOINT, place + 1)[place] for row in self.rows], name)

    @cached_property
    def columns(self) -> dict[str, tuple[str, ...]]:
        """The `text` of every column."""
        return self.text_columns(self.header)

    def text_columns(self, names: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """The `text` of several columns, in one pass over the rows."""
        places = [self._place(name) for name in names]
        split = (row.split(JOINT, max(places, default=0) + 1) for row in self.rows)
        chosen = [[row[place] for place in places] for row in split]
        return {
            name: self.spelled([row[i] for row in chosen], name) for i, name in enumerate(names)
        }

    def spelled(self, column: Sequence[str], heading: str) -> tuple[str, ...]:
        """One variable's cells, read with their own decimal mark or else with the table's.

        A number such as -999 is a missing value, unless the heading is that of a label.
        """
        distinct = set(column)
        stripped = [cell.strip() for cell in distinct]
        mark = cells.decimal_mark(stripped)
        if not mark:
            mark = self._decimal_mark
            if mark == self.separator == "," and not any("," in cell for cell in stripped):
                mark = "?"  # the commas elsewhere may be lists, in a table of decimal points
        if not mark and self.separator == ";":
            # Semicolons go with decimal commas, but 950 beside 1.234 hints at thousands.
            whole = any(cell.isdecimal() and len(cell) == 3 for cell in stripped)
            mark = "?" if whole else "," if any("," in cell for cell in stripped) else "."
        spellings = {cell: cells.spell(cell, mark) for cell in distinct}
        if not is_label(heading):
            spellings = {
                cell: "" if cells.is_fill(each) else each for cell, each in spellings.items()
            }
        return tuple(spellings[cell] for cell in column)

    def numbers(self, name: str) -> Floats:
        """A column's values, with NaN where a cell is empty or holds text."""
        column = self.text(name)
        return np.array([self._number(cell, row, name) for row, cell in enumerate(column)], float)

    def matrix(self, names: Sequence[str]) -> Floats:
        """Many columns of one quantity as (rows, names), with NaN as in `numbers`."""
        places = [self._place(name) for name in names]
        values = np.empty((len(self), len(places)))
        for start in range(0, len(self), _ROWS_AT_ONCE):
            rows = self.rows[start : start + _ROWS_AT_ONCE]
            try:
                block = self._parse(rows, places)
            except ValueError:
                block = np.array([self._parse_row(start + i, places) for i in range(len(rows))])
            block[~np.isfinite(block) | np.isin(block, cells.FILL_VALUES)] = np.nan
            values[start : start + len(rows)] = block
        return values

    def headless(self) -> "Table":
        """Where the header is all numbers, the table with that as its first row."""
        first = [name.partition(" (")[0] for name in self.header]
        if not all(map(cells.is_number, first)):
            return self
        names = tuple(f"column {place + 1}" for place in range(len(first)))
        lines = (self.lines[0] - 1 if self.lines else 1, *self.lines)
        return replace(self, header=names, rows=(JOINT.join(first), *self.rows), lines=lines)

    def take(self, rows: Sequence[int]) -> "Table":
        """Some of the rows."""
        lines = tuple(self.lines[row] for row in rows)
        return replace(self, rows=tuple(self.rows[row] for row in rows), lines=lines)

    @cached_property
    def _names(self) -> cells.NameIndex:
        return cells.NameIndex(self.header)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.header)}

    def _place(self, name: str) -> int:
        found = self.find(name)
        if found is None:
            raise LeafcubeError(f"{self.path} has {cells.no_such_column(self.header, name)}")
        return self._places[found]

    @cached_property
    def _decimal_mark(self) -> str:
        rows = self.rows[:: max(1, len(self) // 40)]
        step = max(1, len(self.header) // 50)
        return cells.decimal_mark(cell.strip() for row in rows for cell in row.split(JOINT)[::step])

    def _parse(self, rows: Sequence[str], places: list[int]) -> Floats:
        """Plainly spelled numbers, at numpy's speed. Raises ValueError on any other cell."""
        gap, tidy = JOINT * 2, []
        for row in rows:
            if self._decimal_mark == ",":
                row = row.translate(_COMMA_DECIMALS)
            row = f"{JOINT}{row}{JOINT}".replace("\n", " ")
            for missing in ("#N/A", "N/A", "n/a", "NA", "#DIV/0!"):
                row = row.replace(missing, "nan")
            tidy.append(row.replace(gap, f"{JOINT}nan{JOINT}").replace(gap, f"{JOINT}nan{JOINT}"))
        columns = [place + 1 for place in places]
        return np.loadtxt(tidy, delimiter=JOINT, usecols=columns, comments=None, ndmin=2)

    def _parse_row(self, row: int, places: list[int]) -> Floats:
        try:
            return self._parse(self.rows[row : row + 1], places)[0]
        except ValueError:
            split = self.rows[row].split(JOINT)
            mark = self._decimal_mark or ("," if self.separator == ";" else "")
            spelled = ((cells.spell(split[place], mark), self.header[place]) for place in places)
            return np.array([self._number(cell, row, name) for cell, name in spelled])

    def _number(self, cell: str, row: int, name: str) -> float:
        value = cells.to_number(cell)
        if math.isnan(value) and cells.is_ambiguous(cell):
            raise LeafcubeError(f'{self.where(row)}, column "{name}": {cells.ambiguity(cell)}')
        return value


def read_table(path: Path) -> Table:
    """The table in a text file, or the largest one in a workbook."""
    return max(read_tables(path), key=lambda table: len(table) * len(table.header))


def read_tables(path: Path) -> list[Table]:
    """The table in a text file, or that of each of a workbook's sheets.

    One worksheet can be named as QGIS names it: `lab.xlsx|layername=Results`.
    """
    asked = re.search(r"\|layername=([^|]*)", str(path))
    path = Path(str(path).partition("|")[0]) if asked else path
    if read_bytes(path, 4, only_start=True) in SIGNATURES:
        sheets, separator = read_sheets(path, read_bytes(path, MAX_TABLE_BYTES)), ""
    else:
        rows, separator = split_rows(path, read_text(path, MAX_TABLE_BYTES))
        sheets = {"": rows}
    found = {name: _table_in(path, rows, separator) for name, rows in sheets.items()}
    tables = {name: table for name, table in found.items() if table is not None}
    if not tables:
        raise LeafcubeError(f"{path} is empty. Check that it was saved.")
    if len(sheets) == 1:
        return list(tables.values())
    if asked and asked[1] not in tables:
        raise LeafcubeError(
            f'{path} has no table on a worksheet "{asked[1]}". Name one of: '
            f"{cells.listing(list(tables), 20)}."
        )
    names = [asked[1]] if asked else list(tables)
    return [replace(tables[name], sheet=name if len(tables) > 1 else "") for name in names]


def _table_in(path: Path, rows: list[str], separator: str) -> Table | None:
    """The table among a file's rows, without its empty columns. None if all rows are empty."""
    if (layout := find_table(rows)) is None:
        return None
    header, kept, units = squared(path, rows, layout, separator)
    if not header:
        return None
    totals = layout.totals
    notes = (f"{path.name}: left out the rows {cells.listing(totals)}.",) if totals else ()
    lines = tuple(place + 1 for place in layout.body)
    above = rows[: layout.header]
    titles = tuple(row.replace(JOINT, " ").strip() for row in above if row.strip(JOINT))
    return Table(path, header, kept, lines, separator, notes, units, titles)
