"""Whether one image can give the Kc of the days that a map of water demand is for."""

from collections.abc import Sequence
from datetime import date, timedelta

from ..cubes.cube import Cube
from ..spectra.envi_header import read_header
from .dates import NO_YEAR, day_name, span_name

# A crop's cover changes too much over more days than this for one image to stand for them.
IMAGE_DAYS = 31


def taken_on(cube: Cube) -> date | None:
    """The cube's day, if it has one. Without an ENVI header to give the year, it is `NO_YEAR`."""
    if cube.day_of_year is None:
        return None
    for header in (read_header(file) for file in cube.files if file.suffix.lower() == ".hdr"):
        year = (header.text("acquisition time") or header.text("acquisition date"))[:4]
        if year.isdecimal():
            return date(int(year), 1, 1) + timedelta(cube.day_of_year - 1)
    return date(NO_YEAR, 1, 1) + timedelta(min(cube.day_of_year, 365) - 1)


def mismatch(taken: date, days: Sequence[date]) -> str | None:
    """A note, unless the weather of `days` is known to be from about the image's day."""
    opening = f"The weather is of {span_name(days)}, but the cube was taken"
    steps = (abs(day.timetuple().tm_yday - taken.timetuple().tm_yday) for day in days)
    if min(min(step, 366 - step) for step in steps) > IMAGE_DAYS:
        return (
            f"{opening} in another season, on {day_name(taken)}. Its Kc may not hold then. "
            "Check the table, --start and --end."
        )
    condition = "The map holds only if the same crops stand there, at the same stage."
    if NO_YEAR in (taken.year, days[0].year):
        return f"{opening} on {day_name(taken)}, perhaps in another year. {condition}"
    if min(abs((day - taken).days) for day in days) > IMAGE_DAYS:
        return f"{opening} in another year, on {day_name(taken)}. {condition}"
    return None
