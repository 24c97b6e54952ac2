"""A table of daily weather, checked and cut to the days that are wanted."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from ..arrays import Flags, Floats
from ..errors import LeafcubeError
from ..spectra.cells import is_number, listing
from ..spectra.tables import Table, read_tables
from .dates import NO_YEAR, day_name, read_days
from .weather_columns import VARIABLES, Column, find_columns, stated_elevation_m
from .weather_faults import false_zeros

MAX_ROWS = 100_000
MAX_DAYS = 366

# Most days outside these spans suggest a unit that the heading left unsaid: °F, km/h or inches.
_USUAL = {"t_max": (-60, 48), "t_min": (-70, 34), "wind": (0, 5), "eto": (0.5, 25)}
# In mph or inches, these can still pass for metric values.
_OFTEN_IMPERIAL = ("wind", "eto", "rain")


@dataclass(frozen=True)
class Period:
    """Which of a table's days to take. `days` count from `start`, or else back from the end."""

    start: date | None = None
    end: date | None = None
    days: int | None = None

    @property
    def year(self) -> int:
        """The year of a table that gives none."""
        day = self.start or self.end
        return day.year if day else NO_YEAR


@dataclass(frozen=True, eq=False)
class Weather:
    """Every day of a period. `values` has all `VARIABLES`, with NaN where the table is silent.

    `lines` gives each day's line in the file, or 0. `columns` are those that the table has.
    `faults` are those of the `notes` that name zeros which were read as missing values.
    """

    path: Path
    days: tuple[date, ...]
    lines: tuple[int, ...]
    values: dict[str, Floats]
    columns: dict[str, Column]
    notes: tuple[str, ...]
    faults: tuple[str, ...]

    def refuse(self, key: str, wrong: Flags, why: str) -> None:
        """Stop at the first day where the variable is `wrong`, and suggest its other units."""
        if not wrong.any():
            return
        day, column = int(wrong.argmax()), self.columns[key]
        others = [unit.label for unit in VARIABLES[key].units if unit != column.unit]
        advice = "Correct it, or leave it empty."
        if others and not column.stated:
            more = f" Other units are {', '.join(others[1:])}." if others[1:] else ""
            advice = (
                f'Correct it, or put its unit in the heading, as "{column.heading} ({others[0]})" '
                f'or "{column.heading} ({column.unit.label})".{more}'
            )
        raise LeafcubeError(
            f'{self.path}, line {self.lines[day]}: "{column.heading}" reads as '
            f"{self.values[key][day]:.4g} {VARIABLES[key].units[0].label}, {why}. {advice}"
        )


def read_weather(path: Path, period: Period) -> Weather:
    """Read the days of `period` from a table with a row a day, in any order.

    Of a workbook, that is the one worksheet that has weather for those days.
    """
    found, errors = {}, []
    for table in read_tables(path):
        try:
            found[table.sheet] = _weather_in(table, period)
        except LeafcubeError as error:
            errors.append(f"{table.sheet}: {error}" if table.sheet else str(error))
    if not found:
        raise LeafcubeError("\n".join(errors[:5]))
    if len(found) > 1:
        raise LeafcubeError(
            f"{path} has weather on several worksheets: {listing(list(found))}. Name one, as "
            f'"{path}|layername={next(iter(found))}".'
        )
    return found.popitem()[1]


def _weather_in(table: Table, period: Period) -> Weather:
    path = table.path
    if not 0 < len(table) <= MAX_ROWS:
        raise LeafcubeError(f"{path} has {len(table):,} rows. Give one row for each day.")
    row_days, date_columns = read_days(table, period.year)
    if len(row_days) >= 4 * len(set(row_days)):
        raise LeafcubeError(
            f"{path} has several rows for each day. Export one station's daily summary: one row "
            'a day, with the lowest and highest temperature or the "eto".'
        )
    days = _days_of(period, min(row_days), max(row_days), path)
    table = table.take([row for row, day in enumerate(row_days) if days[0] <= day <= days[-1]])
    places = [(day - days[0]).days for day in row_days if days[0] <= day <= days[-1]]
    columns = find_columns(table, date_columns)
    if "eto" not in columns and not {"t_min", "t_max"} <= columns.keys():
        raise LeafcubeError(
            f'{path} needs each day\'s lowest and highest temperature, as "tmin" and "tmax", or '
            f'its "eto". The columns are: {listing(table.header, 20)}.'
        )
    values = {key: np.full(len(days), np.nan) for key in VARIABLES}
    values["elevation"][:] = stated_elevation_m(table)
    for key, column in columns.items():
        values[key] = _by_day(table, column, places, days)
    lines = dict(zip(places, table.lines, strict=True))
    notes = _reading_notes(table, date_columns, columns)
    if len(lines) < len(places):
        notes.append(f"{path.name} repeats some days. Each was counted once.")
    faults = _drop_false_zeros(values, columns, days)
    day_lines = tuple(lines.get(place, 0) for place in range(len(days)))
    weather = Weather(path, days, day_lines, values, columns, (*notes, *faults), tuple(faults))
    _check(weather)
    return weather


def _reading_notes(table: Table, date_columns: list[str], columns: dict[str, Column]) -> list[str]:
    """Which worksheet was read, which columns were not, and the units that were assumed."""
    notes = [f"Read the worksheet {table.name}."] if table.sheet else []
    notes += table.notes
    used = [name for each in columns.values() for name in (each.heading, *each.others)]
    if unused := [name for name in table.header if name not in (*date_columns, *used)]:
        notes.append(f"Columns of {table.path.name} that were not used: {listing(unused)}.")
    unsaid = [columns[key] for key in _OFTEN_IMPERIAL if key in columns]
    if taken := [f'"{each.heading}" as {each.unit.label}' for each in unsaid if not each.stated]:
        notes.append(f"Without a unit in the heading, read {listing(taken)}.")
    return notes


def _days_of(period: Period, first: date, last: date, path: Path) -> tuple[date, ...]:
    start, end = period.start, period.end
    if period.days and start:
        end = start + timedelta(period.days - 1)
    elif period.days:
        start = (end or last) - timedelta(period.days - 1)
    start, end = start or first, end or last
    if not first <= start <= end <= last:
        raise LeafcubeError(
            f"{path} runs from {day_name(first)} to {day_name(last)}, but the days asked for are "
            f"{day_name(start)} to {day_name(end)}. Choose days within the table."
        )
    if (end - start).days >= MAX_DAYS:
        raise LeafcubeError(
            f"{path} runs from {day_name(start)} to {day_name(end)}, which is over a year. Choose "
            "the days around the image's date with --start and --end."
        )
    return tuple(start + timedelta(each) for each in range((end - start).days + 1))


def _by_day(table: Table, column: Column, places: list[int], days: tuple[date, ...]) -> Floats:
    """A column's value for each day. Rows for one day may repeat each other, but not disagree."""
    values = np.full(len(days), np.nan)
    rows: dict[int, int] = {}
    cells = table.text(column.heading)
    for row, (place, value) in enumerate(zip(places, column.values, strict=True)):
        if np.isnan(value):
            if any(map(str.isdecimal, cells[row])) and not is_number(cells[row]):
                raise LeafcubeError(
                    f'{table.where(row)}: "{cells[row]}" under '
                    f'"{column.heading}" is not a plain number. Put units in the heading alone.'
                )
        elif place in rows and value != values[place]:
            raise LeafcubeError(
                f"{table.where(rows[place], row)}: "
                f'{day_name(days[place])} is listed twice, with different "{column.heading}". '
                "Give one row for each day, from one station."
            )
        else:
            values[place], rows[place] = value, row
    return values


def _drop_false_zeros(
    values: dict[str, Floats], columns: dict[str, Column], days: tuple[date, ...]
) -> list[str]:
    """Make a logger's zeros missing values, and give a note for each set of days."""
    headings: dict[str, list[str]] = {}
    for key, false in false_zeros(values, columns).items():
        values[key][false] = np.nan
        if when := listing([day_name(days[day]) for day in np.flatnonzero(false)]):
            headings.setdefault(when, []).append(f'"{columns[key].heading}"')
    return [
        f"On {when}, 0 under {listing(names)} was read as a missing value."
        for when, names in headings.items()
    ]


def _check(weather: Weather) -> None:
    """Refuse values that cannot be, and those that suggest units which the table left unsaid."""
    values = weather.values
    for key in weather.columns:
        low, high = VARIABLES[key].span
        weather.refuse(key, (values[key] < low) | (values[key] > high), "which cannot be")
    weather.refuse("t_min", values["t_min"] > values["t_max"], "above the day's highest")
    is_imperial = any(each.unit.label in ("°F", "mph", "in") for each in weather.columns.values())
    for key, column in weather.columns.items():
        if column.stated:
            continue
        if is_imperial and key in _OFTEN_IMPERIAL:
            weather.refuse(key, values[key] > 0, "though other columns are not metric")
        low, high = _USUAL.get(key, (-np.inf, np.inf))
        for odd, side in ((values[key] > high, "high"), (values[key] < low, "low")):
            if 2 * odd.sum() > np.isfinite(values[key]).sum():
                weather.refuse(key, odd, f"which is unusually {side}")
