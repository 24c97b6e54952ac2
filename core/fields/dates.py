"""The day of each row of a weather table."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta

import numpy as np

from ..errors import LeafcubeError
from ..spectra.cells import listing, name_key
from ..spectra.tables import Table

# Stands in where a table gives no year. It is not a leap year.
NO_YEAR = 1901

_HEADINGS = {
    "date": r".*(date|datum|fecha|yyyy?mmdd).*|data|valid",
    "time": r"(local|utc)?time(stamp)?(local|utc)?|zeit",
    "year": r"y(ea)?r|yyyy|jahr",
    "month": r"mo|mon|month|mm|monat",
    "day": r"day|dy|dd|tag|jour|dia|dayofmonth",
    "day of year": r"doy|dayofyear|yday|j|jday|jul(ian)?(day|date)?",
}
_THREE_NUMBERS = re.compile(r"(?<![\d:])(\d{1,4})([-/. ]) ?(\d{1,2})\2 ?(\d{1,4})")
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def day_name(day: date) -> str:
    """A day as 2024-07-31, or as 31 Jul if its year is not known."""
    return f"{day:%d %b}" if day.year == NO_YEAR else day.isoformat()


def span_name(days: Sequence[date]) -> str:
    """The first and the last of the days, or the only one."""
    return " to ".join(dict.fromkeys(map(day_name, (days[0], days[-1]))))


def read_days(table: Table, year: int) -> tuple[list[date], list[str]]:
    """Each row's day, and the columns that say so. `year` is for a table that gives none."""
    named = {
        part: name
        for name in reversed(table.header)
        for part, pattern in _HEADINGS.items()
        if re.fullmatch(pattern, name_key(re.sub(r"[(\[].*", "", name)))
    }
    ordinal = named.get("day of year")
    if "date" in named and named["date"] != ordinal and not {"month", "day"} <= named.keys():
        used = [named["date"]]
    elif {"month", "day"} <= named.keys():
        used = [named[part] for part in ("year", "month", "day") if part in named]
    elif ordinal:
        return _from_ordinals(table, ordinal, named.get("year"), year)
    else:
        used = [named.get("day") or named.get("time") or table.header[0]]
    columns = [table.text(name) for name in used]
    if len(columns) == 2:
        columns.insert(0, (str(year),) * len(table))
    cells = ["-".join(parts) for parts in zip(*columns, strict=True)]
    if not named and not any(_parse(cell, "dmy", year) for cell in cells[:20]):
        raise LeafcubeError(
            f'{table.path} has no column of dates. Add one named "date", as 2024-07-31. '
            f"The columns are: {listing(table.header, 20)}."
        )
    return _from_text(table, cells, year), used


def _from_ordinals(
    table: Table, name: str, year_name: str | None, year: int
) -> tuple[list[date], list[str]]:
    ordinals = table.numbers(name)
    years = table.numbers(year_name) if year_name else np.full(len(table), year)
    bad = ~((ordinals >= 1) & (ordinals <= 366) & (years >= 1800) & (years <= 2200))
    if bad.any():
        raise LeafcubeError(
            f'{table.where(int(bad.argmax()))}: "{name}" needs a day from 1 to 366'
            + (f', and "{year_name}" a year of four digits.' if year_name else ".")
        )
    pairs = zip(years, ordinals, strict=True)
    days = [date(int(each), 1, 1) + timedelta(int(ordinal) - 1) for each, ordinal in pairs]
    return days, [name, year_name] if year_name else [name]


def _from_text(table: Table, cells: list[str], year: int) -> list[date]:
    """The dates in the order of day, month and year that makes a daily series of the column."""
    readings = [[_parse(cell, order, year) for cell in cells] for order in ("dmy", "mdy", "ymd")]
    whole = {tuple(filter(None, days)) for days in readings if all(days)}
    if not whole:
        row = min(readings, key=lambda days: days.count(None)).index(None)
        raise LeafcubeError(
            f'{table.where(row)}: "{cells[row]}" is not a date, or is not '
            "written like the others. Write the dates as 2024-07-31."
        )
    best, *others = sorted(whole, key=lambda days: (_usual_step(days), days))
    if others and _usual_step(others[0]) == _usual_step(best):
        row = next(row for row, day in enumerate(best) if day != others[0][row])
        raise LeafcubeError(
            f'{table.where(row)}: the date "{cells[row]}" is ambiguous: it '
            f"could be {best[row]:%d %B %Y} or {others[0][row]:%d %B %Y}. "
            "Write the dates as year-month-day, as 2024-07-31."
        )
    return list(best)


def _usual_step(days: tuple[date, ...]) -> float:
    steps = np.diff(sorted({day.toordinal() for day in days}))
    return float(np.median(steps)) if len(steps) else 0.0


def _parse(cell: str, order: str, year: int) -> date | None:
    """The date in `cell`, if it is one with its bare numbers in this order."""
    from dateutil import parser

    cell = re.sub("[年月]", "-", cell).removesuffix("日")
    if re.fullmatch(r"[2-6]\d{4}(\.\d*)?", cell):
        return _SPREADSHEET_EPOCH + timedelta(int(cell[:5]))
    if len(cell) > 60 or re.fullmatch(r"\d{0,7}(\.\d*)?", cell):
        return None
    numbers = _THREE_NUMBERS.search(cell)
    if not numbers:
        order = "ymd" if re.match(r"\d{4}", cell) else "dmy"
    elif len(numbers[1]) > 2:
        order = "ymd"
    elif numbers[2] == ".":
        order = "dmy"  # no country writes the month first with dots
    elif order == "ymd" and numbers[2] != "-":
        return None
    try:
        day = parser.parse(
            cell,
            default=datetime(year, 1, 1),
            dayfirst=order == "dmy",
            yearfirst=order == "ymd",
            ignoretz=True,
        )
    except (ValueError, OverflowError):
        return None
    # Where the order that it was asked for is impossible, the library takes another.
    if numbers and day.day != int(numbers.group(1, 3, 4)[order.index("d")]):
        return None
    return day.date()
