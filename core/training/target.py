"""The values to learn: a column, or a formula over columns."""

import numpy as np

from ..arrays import Floats
from ..errors import LeafcubeError
from ..formulas import Formula
from ..spectra.cells import find_name, listing, no_data_codes, no_such_column
from ..spectra.columns import Columns, column_name, column_numbers, column_text, numeric_columns
from .converting import Arithmetic, in_units
from .hints import mean_of_numbered, with_brackets
from .units import name_and_units

_LARGEST = 1e30


def target_values(columns: Columns, target: str, units: str = "") -> tuple[Floats, list[str]]:
    """A value for each sample, NaN where it has none, and notes on how they were read.

    They are converted to `units` from those that the columns state.
    """
    formula = _as_formula(columns, target)
    headings = {name: _heading(columns, name) for name in (formula.names if formula else [target])}
    notes: list[str] = []
    numbers = {heading: _numbers(columns, heading, notes) for heading in headings.values()}
    values, converted = in_units(Arithmetic(target, formula, headings, numbers), units)
    return np.where(np.abs(values) < _LARGEST, values, np.nan), notes + converted


def trait_of(columns: Columns, target: str, units: str) -> tuple[str, str]:
    """The target's name, and its units: as given, or else as its heading has them."""
    if _as_formula(columns, target):
        return target, units
    name, own = name_and_units(_heading(columns, target))
    return name, units or own


def _as_formula(columns: Columns, target: str) -> Formula | None:
    """None for a column. A loosely spelled column yields to a formula that can be worked out."""
    if target in columns or not set(target) & set("+-*/^()[]`×÷−"):
        return None
    is_column = find_name(columns, target) is not None
    try:
        formula = Formula(target)
    except LeafcubeError as error:
        if is_column:
            return None
        if meant := with_brackets(columns, target):
            raise LeafcubeError(
                f'In a formula, a name with spaces or symbols goes in brackets. Write "{meant}".'
            ) from error
        if not set(target) & set("+*^"):
            column_name(columns, target)
        raise LeafcubeError(f"{error} There is {no_such_column(list(columns), target)}") from error
    if is_column and not all(find_name(columns, name) for name in formula.names):
        return None
    if not formula.names:
        raise LeafcubeError(f'The target "{target[:60]}" uses no column. Name one.')
    return formula


def _heading(columns: Columns, name: str) -> str:
    try:
        return column_name(columns, name)
    except LeafcubeError as error:
        if mean := mean_of_numbered(columns, name):
            raise LeafcubeError(f'{error} For a mean, write the formula "{mean}".') from error
        raise


def _numbers(columns: Columns, name: str, notes: list[str]) -> Floats:
    values = column_numbers(columns, name)
    cells = zip(column_text(columns, name), np.isnan(values), strict=True)
    words = [cell for cell, is_missing in cells if cell and is_missing]
    examples = listing([f'"{word}"' for word in dict.fromkeys(words)], 3)
    if words and len(words) >= np.isfinite(values).sum():
        numeric = numeric_columns(columns)
        raise LeafcubeError(
            f'The column "{name}" holds text, such as {examples}. The target must be plain numbers'
            + (f", as in: {listing(numeric, 20)}." if numeric else ", without units.")
        )
    if words:
        notes.append(f'"{name}" holds text in {len(words):,} of its rows: {examples}.')
    coded = np.isin(values, list(no_data_codes(values.tolist())))
    if coded.any():
        notes.append(f'In "{name}", {values[coded][0]:g} was read as a missing value.')
        values[coded] = np.nan
    return values
