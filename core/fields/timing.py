"""Whether one image can give the Kc of the days that a map of water demand is for."""

from collections.abc import Sequence
from datetime import date

from .dates import NO_YEAR, day_name, span_name

# A crop's cover changes too much over more days than this for one image to stand for them.
IMAGE_DAYS = 31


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
    if days[0].year == NO_YEAR:
        return f"{opening} on {day_name(taken)}, perhaps in another year. {condition}"
    if min(abs((day - taken).days) for day in days) > IMAGE_DAYS:
        return f"{opening} in another year, on {day_name(taken)}. {condition}"
    return None
