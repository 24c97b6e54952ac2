"""The columns that come with spectra, as text or as numbers."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Floats
from ..errors import LeafcubeError
from .cells import ambiguity, find_name, is_ambiguous, no_such_column, to_number

Columns = Mapping[str, tuple[str, ...]]


def column_name(columns: Columns, name: str) -> str:
    """The column that is `name`, whatever its case, spacing or units in brackets."""
    found = find_name(columns, name)
    if found is None:
        raise LeafcubeError(f"The samples have {no_such_column(list(columns), name)}")
    return found


def column_text(columns: Columns, name: str) -> tuple[str, ...]:
    """A column's cells, with "" for a missing value."""
    return columns[column_name(columns, name)]


def column_numbers(columns: Columns, name: str) -> Floats:
    """A column's values, with NaN where a cell is empty or holds text."""
    column = column_text(columns, name)
    if doubtful := next(filter(is_ambiguous, column), None):
        raise LeafcubeError(f'In the column "{name}", {ambiguity(doubtful)}')
    return np.array([to_number(cell) for cell in column], float)


def numeric_columns(columns: Columns) -> tuple[str, ...]:
    """The columns in which most of the filled cells are numbers."""

    def is_numeric(column: tuple[str, ...]) -> bool:
        filled = [cell for cell in column if cell]
        numbers = sum(is_ambiguous(cell) or not np.isnan(to_number(cell)) for cell in filled)
        return 2 * numbers > len(filled)

    return tuple(name for name, column in columns.items() if is_numeric(column))
